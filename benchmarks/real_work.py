"""The speed benchmark's works on texts and sentence vectors, and from file to file."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import file_peers
import numpy as np
import pandas as pd
import pyarrow.csv
from common import names_in, show, timed, without_noise
from measure import measured
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading
from streaming import ROWS, timed_command, write_rows

import protogrove as pg


def vectors(name, data):
    labels = pd.read_csv(data / "text" / f"{name}.csv.gz")["label"].factorize()[0]
    return np.load(data / "text" / f"{name}.npy").astype(np.float32), labels


def many_vectors(data):
    """100,000 rows, each between two texts of one topic, with a little noise."""
    (X, y), rng = vectors("stackoverflow", data), np.random.default_rng(0)
    topic = rng.choice(y, 100_000)
    order, sizes = np.argsort(y), np.bincount(y)
    a, b = (order[(sizes.cumsum() - sizes)[topic] + rng.integers(sizes[topic])] for _ in range(2))
    noise = rng.standard_normal((len(topic), X.shape[1]), np.float32) / 50
    return normalize(X[a] + X[b] / 2 + noise), topic


def by_evoc(X):
    from evoc import EVoC

    return EVoC().fit_predict(X)


def clustering(cluster, source, data):
    """Quality is the ARI on the first 5,000 rows. Noise joins the nearest clustered row."""
    (X, y), rows = source(data), slice(5_000)

    def judge(found):
        return adjusted_rand_score(y[rows], without_noise(X, found, rows))

    return partial(cluster, X), judge


def few_labels(make, source, data):
    """Quality is the accuracy, with five labels a class."""
    X, y = source(data)
    few = np.where(pd.Series(y).groupby(y).cumcount() < 5, y, -1)
    return lambda: make().fit(X, few).transduction_, lambda found: np.mean((found == y)[few < 0])


def sentence_vectors(args):
    """Seconds and quality on sentence vectors"""
    sources = {name: partial(vectors, name) for name in names_in(args.data, "text")}
    clusterers = pg.TreeClustering(random_state=0).fit_predict, by_evoc
    learners = (
        partial(pg.PrototypeClassifier, random_state=0),
        partial(LabelSpreading, "knn", n_neighbors=10, alpha=0.9),
    )
    for peer, work, pair, sets in [
        ("EVoC", clustering, clusterers, sources | {"100,000 vectors": many_vectors}),
        ("LabelSpreading", few_labels, learners, sources),
    ]:
        table = {}
        for name, source in sets.items():
            ours, theirs = (measured(partial(work, one, source), args.data) for one in pair)
            table[name] = ours | {f"{peer}: {key}": value for key, value in theirs.items()}
            table[name]["ratio"] = ours["seconds"] / theirs["seconds"]
        show(pd.DataFrame(table).T)


def on_texts(work, data):
    """5,000 titles, of which 100 have a label and 100 more are an audit."""
    table = pd.read_csv(data / "text" / "stackoverflow.csv.gz", keep_default_na=False)
    sheet = pg.suggest(table[["text"]], n=100, audit=100).table
    sheet["label"] = table["label"].where(sheet["suggested"] != "")
    return partial(work, sheet), lambda _: np.nan


def clustered_and_saved(sheet):
    with tempfile.TemporaryDirectory() as folder:
        pg.cluster(sheet[["text"]]).save(Path(folder, "out"))


def labelled_and_saved(sheet):
    with tempfile.TemporaryDirectory() as folder:
        pg.label(sheet, "label").save(Path(folder, "out"))


def one_fit(estimator, sheet):
    model = make_pipeline(pg.TableEncoder(), estimator(random_state=0))
    model.fit(sheet[["text"]], sheet["label"].factorize()[0])


def whole_jobs(args):
    """Seconds on 5,000 texts with every output written, against the encoding and one fit"""
    table = {}
    for name, job, estimator in [
        ("cluster", clustered_and_saved, pg.TreeClustering),
        ("label", labelled_and_saved, pg.PrototypeClassifier),
    ]:
        works = job, partial(one_fit, estimator)
        whole, fit = (measured(partial(on_texts, work), args.data)["seconds"] for work in works)
        table[name] = {"the job": whole, "one fit": fit, "ratio": whole / fit}
    show(pd.DataFrame(table).T, 2)


def files(args):
    """`protogrove cluster` from file to file, start-up included on both sides"""
    with tempfile.TemporaryDirectory() as scratch:
        file, out, table = Path(scratch, "rows.csv"), Path(scratch, "out"), {}
        telco = pd.read_csv(args.data / "segments" / "telco.csv", dtype=str)
        for title, write, peer in [
            (
                f"{ROWS:,} x 16",
                partial(write_rows, file, pyarrow.csv.CSVWriter, ROWS),
                file_peers.copy_with_pyarrow,
            ),
            (
                "1M rows of telco",
                partial(
                    telco.sample(10**6, replace=True, random_state=0).to_csv, file, index=False
                ),
                file_peers.segment_with_pandas,
            ),
        ]:
            write()
            seconds, peak = timed_command("cluster", file, "--out", out, "--force")
            call = [sys.executable, file_peers.__file__, peer.__name__, file, out / "labels.csv"]
            theirs = timed(partial(subprocess.run, call, check=True))[0]
            (out / "labels.csv").unlink()
            table[title] = {
                "seconds": seconds,
                "MB": peak,
                "peer": theirs,
                "ratio": seconds / theirs,
            }
        show(pd.DataFrame(table).T, 1)

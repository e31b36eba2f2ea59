"""Topics and labels for free text, beside peers: quality, time from file to topics, and memory.

The parts with a sentence model download Xenova/all-MiniLM-L6-v2. ROWS in the environment sets the
size of the file for `memory`.
"""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from clustering import leiden
from common import names_in, run, show, timed, without_noise
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from streaming import timed_command

from protogrove import PrototypeClassifier, TableEncoder, TreeClustering, cluster

MINILM = "Xenova/all-MiniLM-L6-v2"
ROWS = int(os.environ.get("ROWS", 1_000_000))
SEEDS = range(3)


def words(args):
    """By words"""

    def inputs(name, texts):
        counts = TfidfVectorizer(sublinear_tf=True, min_df=2, stop_words="english")
        counts = counts.fit_transform(texts.text)
        reduced = normalize(TruncatedSVD(100, random_state=0).fit_transform(counts))
        return TableEncoder(text=["text"]).fit_transform(texts), reduced, counts

    quality(args, inputs)


def sentences(args):
    """By MiniLM"""

    def inputs(name, texts):
        vectors = stored_vectors(args, name)
        return TableEncoder(text=["text"], embedder=MINILM).fit_transform(texts), vectors, vectors

    quality(args, inputs)


def quality(args, inputs):
    """`inputs` gives our features, those of the peers that cluster, and of those that classify."""
    agreement, errors = {}, {}
    for name, texts, y in collections(args):
        ours, dense, theirs = inputs(name, texts)
        found = {
            "protogrove": [TreeClustering(random_state=seed).fit_predict(ours) for seed in SEEDS],
            "Leiden": [leiden(dense)],
            "UMAP, HDBSCAN": [umap_hdbscan(dense)],
            "k-means, told k": [KMeans(y.max() + 1, n_init=10, random_state=0).fit_predict(dense)],
        }
        agreement[name] = {
            who: np.mean([adjusted_rand_score(y, one) for one in runs])
            for who, runs in found.items()
        }
        errors[name] = pd.DataFrame([few_labels(ours, theirs, y, seed) for seed in SEEDS]).mean()
    show(with_means(agreement, "ARI"))
    show(with_means(errors, "% wrong, five labels a class"), 1)


def few_labels(ours, theirs, y, seed):
    rng, known = np.random.default_rng(seed), np.zeros(len(y), bool)
    for rows in (np.flatnonzero(y == label) for label in np.unique(y)):
        known[rng.choice(rows, min(5, max(len(rows) // 2, 1)), replace=False)] = True
    model = PrototypeClassifier(random_state=seed).fit(ours, np.where(known, y, -1))
    peer = LogisticRegression(C=10, max_iter=1_000).fit(theirs[known], y[known])
    found = {"protogrove": model.predict(ours), "logistic regression": peer.predict(theirs)}
    return {who: 100 * np.mean(guess[~known] != y[~known]) for who, guess in found.items()}


def speed(args):
    """Seconds from a file of texts and their vectors to topics, after a warm-up"""
    os.environ["PROTOGROVE_CACHE"], table = "off", {}
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "texts.parquet"), Path(scratch, "out")

        def ours(**options):
            return cluster(file, **options).save(out, force=True)

        for name, texts, _ in collections(args):
            texts.assign(vector=list(stored_vectors(args, name))).to_parquet(file)
            work = {
                "UMAP, HDBSCAN, keywords": lambda: usual_steps(file),
                "protogrove": lambda: ours(scale="auto", show="text"),
                "protogrove by words": lambda: ours(text=("text",), ignore=("vector",)),
            }
            for task in () if table else work.values():
                task()
            table[name] = {who: timed(task)[0] for who, task in work.items()}
            embedding = TableEncoder(text=["text"], embedder=MINILM)
            table[name]["embedding alone"] = timed(embedding.fit, texts)[0]
    del os.environ["PROTOGROVE_CACHE"]
    table = pd.DataFrame(table).T.rename_axis("seconds")
    show(table.assign(ratio=table["protogrove"] / table["UMAP, HDBSCAN, keywords"]), 2)


def usual_steps(file):
    """BERTopic's, on all cores, with no report and no file written."""
    table = pd.read_parquet(file)
    topics = umap_hdbscan(np.stack(table.vector), seed=None)
    counts = CountVectorizer().fit_transform(table.text.groupby(topics).agg(" ".join))
    return TfidfTransformer().fit_transform(counts).toarray().argsort(axis=1)[:, -10:]


def memory(args):
    """Many short texts, all different, by words"""
    rng = np.random.default_rng(0)
    texts = pd.concat([texts for _, texts, _ in collections(args)]).text.str[:100]
    drawn = [
        rng.choice(pool.to_numpy(object), ROWS) for pool in (texts, texts.str.split().explode())
    ]
    made = [f"{text} {word} #{number}" for number, (text, word) in enumerate(zip(*drawn))]
    with tempfile.TemporaryDirectory() as scratch:
        file, first, second = (Path(scratch, name) for name in ("texts.csv", "first", "second"))
        pd.DataFrame({"text": made}).to_csv(file, index=False)
        figures = {
            "cluster": timed_command("cluster", file, "--text", "text", "--out", first),
            "predict": timed_command("predict", first / "model.npz", file, "--out", second),
        }
    show(pd.DataFrame(figures, ["seconds", "peak MB"]).T.rename_axis(f"{ROWS:,} texts"), 0)


def collections(args):
    for name in names_in(args.data, "text"):
        table = pd.read_csv(args.data / "text" / f"{name}.csv.gz", keep_default_na=False)
        yield name, table[["text"]], table.label.factorize()[0]


def stored_vectors(args, name):
    return np.load(args.data / "text" / f"{name}.npy").astype(np.float32)


def umap_hdbscan(X, seed=0):
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        points = UMAP(n_components=5, metric="cosine", min_dist=0, random_state=seed).fit_transform(
            X
        )
        points = np.nan_to_num(points)  # It leaves out a text that has no known word.
        labels = HDBSCAN(min_cluster_size=15).fit_predict(points)
    return without_noise(points, labels)


def with_means(by_set, title):
    table = pd.DataFrame(by_set).T
    table.loc["mean"] = table.mean()
    return table.rename_axis(title)


if __name__ == "__main__":
    run(__doc__, words, sentences, speed, memory)

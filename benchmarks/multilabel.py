"""PrototypeClassifier with several labels a row, beside a logistic regression for each label.

The part `minilm` downloads Xenova/all-MiniLM-L6-v2.
"""

import time

import numpy as np
import pandas as pd
from common import names_in, on_all_cores, run, show
from families import table_of
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_union

from protogrove import PrototypeClassifier, TableEncoder, label, suggest, suggest_rows

N_LABELLED, N_SEEDS = 200, 3


def collections(data):
    for name in names_in(data, "tags"):
        table, cells = table_of(data, "tags", name, keep_default_na=False)
        yield name, table, cells.str.get_dummies("; ").drop(columns="none", errors="ignore").values


def only(Y, rows):
    shown = np.full(Y.shape, -1)
    shown[rows] = Y[rows]
    return shown


def ours(X, Y, seed, n_rounds):
    rows = []
    for _ in range(n_rounds):
        rows += list(suggest_rows(X, N_LABELLED // n_rounds, only(Y, rows), random_state=seed))
    predicted = PrototypeClassifier(random_state=seed).fit(X, only(Y, rows)).transduction_
    return f1_score(np.delete(Y, rows, 0), np.delete(predicted, rows, 0), average="micro")


def logistic(X, Y, seed):
    """On random rows, with the threshold that gives the labelled rows' number of labels."""
    rows, others = np.split(np.random.default_rng(seed).permutation(len(Y)), [N_LABELLED])
    scores = np.zeros((len(others), Y.shape[1]))
    for one in np.flatnonzero(Y[rows].any(axis=0)):
        model = LogisticRegression(C=10, class_weight="balanced").fit(X[rows], Y[rows, one])
        scores[:, one] = model.predict_proba(X[others])[:, 1]
    return f1_score(Y[others], scores > np.quantile(scores, 1 - Y[rows].mean()), average="micro")


def measure(X, for_peer, Y, seed):
    return {
        "logistic, random rows": logistic(for_peer, Y, seed),
        "ours, one round of 200": ours(X, Y, seed, 1),
        "ours, five rounds of 40": ours(X, Y, seed, 5),
    }


def tabulate(args, features):
    table = {}
    for name, texts, Y in collections(args.data):
        inputs = features(texts)
        runs = on_all_cores(measure, [(*inputs, Y, seed) for seed in range(N_SEEDS)])
        table[name] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(table)
    show(table.assign(mean=table.mean(axis=1)))


def words(args):
    """Micro-F1 by words, with 200 labelled rows"""

    def features(texts):
        letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
        tfidf = make_union(TfidfVectorizer(sublinear_tf=True), letters).fit_transform(texts["text"])
        return TableEncoder(text=["text"]).fit_transform(texts), tfidf

    tabulate(args, features)


def minilm(args):
    """Micro-F1 by MiniLM, with 200 labelled rows"""

    def features(texts):
        X = TableEncoder(text=["text"], embedder="Xenova/all-MiniLM-L6-v2").fit_transform(texts)
        return X, X / np.linalg.norm(X, axis=1, keepdims=True)

    tabulate(args, features)


def one_audit(texts, cells, seed):
    """For each label that was seen, whether its share's interval holds the truth."""
    sheet = suggest(texts[["text"]], n=100, audit=100, random_state=seed).table
    sheet["label"] = cells.where(sheet["suggested"] != "")
    found = label(sheet, "label", n_jobs=1).shares
    true = cells.str.get_dummies("; ").mean()[found["class"]].to_numpy().round(6)
    return ((found["low"] <= true) & (true <= found["high"])).tolist()


def shares(args):
    """Intervals of a label's share, from 100 suggested and 100 audit rows of 1,500"""
    table = {}
    for name in names_in(args.data, "tags"):
        texts, cells = table_of(args.data, "tags", name, keep_default_na=False)
        samples = [texts.sample(min(len(texts), 1_500), random_state=seed) for seed in range(3)]
        jobs = [(some, cells[some.index], seed) for seed, some in enumerate(samples)]
        holds = np.concatenate(on_all_cores(one_audit, jobs))
        table[name] = {"intervals": len(holds), "that hold the truth": holds.sum()}
    show(pd.DataFrame(table).T)


def speed(args):
    """CPU seconds of a fit with 40 labels, and with 40 classes on the same rows"""
    _, texts, Y = next(one for one in collections(args.data) if one[2].shape[1] == 40)
    X, rng = TableEncoder(text=["text"]).fit_transform(texts), np.random.default_rng(0)
    y = (Y / Y.sum(axis=0)).argmax(axis=1)  # each row's rarest label
    table = {}
    for count in (N_LABELLED, N_LABELLED, len(Y)):  # The first warms up.
        rows, times = rng.permutation(len(Y))[:count], {}
        for name, target in {"labels": Y, "classes": y}.items():
            start = time.process_time()
            PrototypeClassifier(random_state=0, n_jobs=1).fit(X, only(target, rows))
            times[name] = time.process_time() - start
        table[f"{count} labelled rows"] = times | {"ratio": times["labels"] / times["classes"]}
    show(pd.DataFrame(table).T, 2)


if __name__ == "__main__":
    run(__doc__, words, minilm, shares, speed)

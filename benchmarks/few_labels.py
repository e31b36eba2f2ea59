"""PrototypeClassifier on the families of data sets, with five labels a class and with all."""

import warnings

import numpy as np
import pandas as pd
from classification import calibration_error, error, only, ours, spreading
from common import names_in, on_all_cores, run, show
from families import Case, held_out, load, table_of
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit

from protogrove import TableEncoder


def own_words(data):
    """The text family, as `--text` encodes it. The peers get the same features."""
    for name in names_in(data, "text"):
        table, label = table_of(data, "text", name, keep_default_na=False)
        X = TableEncoder(text=["text"]).fit_transform(table)
        yield name, Case(X, label.factorize()[0], X)


def tabulate(families, measure, seeds):
    """Each set's mean over the seeds, and then each family's: all, tuning and held-out sets."""
    means = {}
    for family, cases in families.items():
        jobs = [(case, seed) for case in cases.values() for seed in range(seeds)]
        runs = pd.DataFrame(on_all_cores(measure, jobs), np.repeat(list(cases), seeds))
        table, aside = runs.groupby(level=0).mean().rename_axis(family), held_out(cases)
        show(table, 1)
        means[family] = table.mean()
        means[f"{family}, tuning"] = table.drop(aside).mean()
        means[f"{family}, held out"] = table.loc[aside].mean()
    show(pd.DataFrame(means).T, 1)


def five_or_half(y, seed):
    """`y` with five labels a class left, or half of a class of fewer than ten."""
    rng = np.random.default_rng(seed)
    members = (rng.permutation(np.flatnonzero(y == c)) for c in np.unique(y))
    return only(y, np.concatenate([rows[: np.clip(len(rows) // 2, 1, 5)] for rows in members]))


def with_five(case, seed):
    X, y, for_peers = case
    shown = five_or_half(y, seed)
    model, hidden = ours(X, shown), shown < 0
    with warnings.catch_warnings(action="ignore"):
        known = for_peers[~hidden], y[~hidden]
        peers = {
            "logistic": LogisticRegression(C=10).fit(*known),
            "forest": RandomForestClassifier(random_state=0).fit(*known),
            "spreading": spreading(for_peers, shown),
        }
    confidence, right = model.predict_proba(X[hidden]).max(axis=1), model.transduction_ == y
    return {
        **{name: error(peer, for_peers[hidden], y[hidden]) for name, peer in peers.items()},
        "ours": 100 * np.mean(~right[hidden]),
        "calibration error": calibration_error(model, X[hidden], y[hidden]),
        "AUC of confidence": 100 * roc_auc_score(right[hidden], confidence),
    }


def five_labels(args):
    """Error in percent with five labels a class"""
    families = {name: load(args.data, name) for name in ("real", "mixed", "sentence vectors")}
    tabulate(families | {"words": dict(own_words(args.data))}, with_five, 3)


def split(y, seed):
    return list(StratifiedShuffleSplit(5, test_size=0.25, random_state=0).split(y, y))[seed]


def with_all(case, seed):
    (X, y, for_peers), (train, test) = case, split(case.y, seed)
    models = {
        "forest": (RandomForestClassifier(random_state=0).fit, for_peers),
        "boosting": (HistGradientBoostingClassifier(early_stopping=False).fit, for_peers),
        "ours": (ours, X),
    }
    right = {
        name: fit(rows[train], y[train]).predict(rows[test]) == y[test]
        for name, (fit, rows) in models.items()
    }
    rare = y[test] != np.bincount(y).argmax()
    return {name: 100 * np.mean(~hits) for name, hits in right.items()} | {
        f"{name}, recall of smaller classes": 100 * right[name][rare].mean()
        for name in ("forest", "ours")
    }


def all_labels(args):
    """Error in percent on the mixed family, with all labels"""
    tabulate({"mixed": load(args.data, "mixed")}, with_all, 5)


if __name__ == "__main__":
    run(__doc__, five_labels, all_labels)

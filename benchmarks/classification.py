"""PrototypeClassifier and suggest_rows beside their peers."""

import warnings

import numpy as np
import pandas as pd
from common import (
    PAPER_SETS,
    classification_sets,
    names_in,
    on_all_cores,
    paper_splits,
    read,
    run,
    show,
    timed,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from protogrove import PrototypeClassifier, suggest_rows

OURS = "PrototypeClassifier"


def groups_of_sets(data):
    """The eight sets, and ten small ones."""
    small = {}
    for name in names_in(data, "clustering"):
        if name.startswith("uci_"):
            X, y = read(data, "clustering", name)
            common = np.bincount(y)[y] >= 10
            small[name] = X[common], np.unique(y[common], return_inverse=True)[1]
    return {"eight sets": classification_sets(data), "ten small sets": small}


def splits(X, y, count=5):
    for train, test in StratifiedShuffleSplit(count, test_size=0.25, random_state=0).split(X, y):
        scaled = StandardScaler().fit(X[train]).transform(X)
        yield scaled[train], y[train], scaled[test], y[test]


def only(y, rows):
    shown = np.full(len(y), -1)
    shown[rows] = y[rows]
    return shown


def five_a_class(y, seed):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.permutation(np.flatnonzero(y == c))[:5] for c in np.unique(y)])


def ours(X, y, n_jobs=1):
    return PrototypeClassifier(unlabeled=-1, random_state=0, n_jobs=n_jobs).fit(X, y)


def spreading(X, y):
    with warnings.catch_warnings(action="ignore"):
        return LabelSpreading("knn", n_neighbors=10, alpha=0.9).fit(X, y)


def self_training(X, y):
    with warnings.catch_warnings(action="ignore"):
        return SelfTrainingClassifier(LogisticRegression(max_iter=1_000)).fit(X, y)


def svc(X, y):
    return SVC(C=10).fit(X[y >= 0], y[y >= 0])


PEERS = {"LabelSpreading": spreading, "SelfTraining": self_training, "SVC": svc}


def error(model, X, y):
    with warnings.catch_warnings(action="ignore"):
        return 100 * np.mean(model.predict(X) != y)


def calibration_error(model, X, y):
    """The mean gap between confidence and accuracy, in points, over ten bins of confidence."""
    probability = model.predict_proba(X)
    confidence = np.nan_to_num(probability.max(axis=1))
    gap = confidence - (model.classes_[probability.argmax(axis=1)] == y)
    return 100 * np.abs(np.bincount((confidence * 10).astype(int).clip(max=9), gap)).sum() / len(y)


def tabulate(args, measure):
    means = {}
    for title, sets in groups_of_sets(args.data).items():
        jobs = [(*split, seed) for X, y in sets.values() for seed, split in enumerate(splits(X, y))]
        table = pd.DataFrame(on_all_cores(measure, jobs), np.repeat(list(sets), 5))
        show(table.groupby(level=0).mean(), 1)
        means[title] = table.mean()
    show(pd.DataFrame(means), 2)


def with_few(X, y, X_test, y_test, seed):
    drawn = five_a_class(y, seed)
    model = ours(X, only(y, drawn))
    guided = ours(X, only(y, suggest_rows(X, len(drawn), random_state=seed)))
    return {
        **{name: error(peer(X, only(y, drawn)), X_test, y_test) for name, peer in PEERS.items()},
        OURS: error(model, X_test, y_test),
        "with suggest_rows": error(guided, X_test, y_test),
        "calibration error": calibration_error(model, X_test, y_test),
    }


def few_labels(args):
    """Error in percent with five labels a class"""
    tabulate(args, with_few)


def with_all(X, y, X_test, y_test, _):
    model, peer = ours(X, y), svc(X, y)
    return {
        "SVC": error(peer, X_test, y_test),
        OURS: error(model, X_test, y_test),
        "support vectors": float(len(peer.support_)),
        "prototypes": float(len(model.prototypes_)),
        "calibration error": calibration_error(model, X_test, y_test),
    }


def all_labels(args):
    """Error in percent with all labels"""
    tabulate(args, with_all)


def paper_sets(args):
    """Error in percent on the paper's six sets"""
    table = pd.DataFrame(
        {
            name: pd.DataFrame(
                on_all_cores(with_all, [(*split, 0) for split in paper_splits(args.data, name)])
            ).mean()
            for name in PAPER_SETS
        }
    )
    show(table.assign(sum=table.sum(axis=1)).loc[["SVC", OURS]], 1)


BUDGETS = (2, 4, 7, 10, 15, 25)  # labels for each class


def over_rounds(X, y, X_test, y_test, seed):
    drawn, chosen, errors = np.random.default_rng(seed).permutation(len(y)), [], {}
    for budget in BUDGETS:
        count = budget * len(set(y))
        so_far = np.where(only(y, chosen) < 0, np.nan, y)
        chosen += list(suggest_rows(X, count - len(chosen), so_far, random_state=seed))
        models = {
            "LabelSpreading, random rows": spreading(X, only(y, drawn[:count])),
            f"{OURS}, random rows": ours(X, only(y, drawn[:count])),
            f"{OURS}, suggest_rows": ours(X, only(y, chosen)),
        }
        errors |= {(name, budget): error(model, X_test, y_test) for name, model in models.items()}
    return errors


def rounds(args):
    """Error in percent against the labels spent, on the eight sets"""
    sets = classification_sets(args.data).values()
    jobs = [(*split, seed) for X, y in sets for seed, split in enumerate(splits(X, y, 2))]
    table = (
        pd.concat(map(pd.Series, on_all_cores(over_rounds, jobs)), axis=1).mean(axis=1).unstack()
    )
    show(table, 1)


def large(args):
    """The large sets: one 75/25 split"""
    ours(*next(splits(*read(args.data, "paper", "iris")))[:2])  # Compile before timing.
    for name in names_in(args.data, "large"):
        X, y, X_test, y_test = next(splits(*read(args.data, "large", name)))
        rows = {}
        for labels, shown in [("all", y), ("5 a class", only(y, five_a_class(y, 0)))]:
            fits = {OURS: lambda X, y: ours(X, y, None), "SVC": svc, "LabelSpreading": spreading}
            for method, fit in fits.items():
                fitting, model = timed(fit, X, shown)
                predicting, wrong = timed(error, model, X_test, y_test)
                rows[f"{method}, {labels}"] = 100 - wrong, fitting, predicting
        table = pd.DataFrame(rows, ["accuracy (%)", "fit (s)", "predict (s)"]).T
        show(table.rename_axis(name), 2)


if __name__ == "__main__":
    run(__doc__, few_labels, all_labels, paper_sets, rounds, large)

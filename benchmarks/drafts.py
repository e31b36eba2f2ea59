"""`draft`: with 15% of simulated drafts wrong, the checks, the error and the intervals."""

import numpy as np
import pandas as pd
from common import names_in, run, show
from families import table_of
from sklearn.linear_model import LogisticRegression

from protogrove import TableEncoder
from protogrove._labelling.drafts import DraftModel, DraftQuality, most_doubtful
from protogrove._labelling.evaluation import Decisions, Design, evaluate
from protogrove._labelling.learners import Features

WRONG, MOST_ROWS, ROUND, AUDITS = 0.15, 2_000, 50, 5


def at_random(X, y, rng):
    """Each row's wrong class, and how prone it is to get that."""
    return (y + rng.integers(1, y.max() + 1, len(y))) % (y.max() + 1), rng.random(len(y))


def hard_rows(X, y, rng):
    """The errors of a weak model, which has half of the features and few labels."""
    X, rows = X[:, rng.permutation(X.shape[1])[::2]], np.arange(len(y))
    train = rng.permutation(len(y))[: max(100, 8 * y.max())]
    model, p = LogisticRegression(C=3).fit(X[train], y[train]), np.zeros((len(y), y.max() + 1))
    p[:, model.classes_] = model.predict_proba(X)
    own, p[rows, y] = p[rows, y], -1
    return p.argmax(axis=1), p.max(axis=1) - own


def one_region(X, y, rng):
    """Errors gather along one direction, and each class is always mistaken for the same other."""
    count, along = y.max() + 1, X @ rng.normal(size=X.shape[1])
    other = (np.arange(count) + rng.integers(1, count, count)) % count
    return other[y], 2 * along / along.std() + rng.gumbel(size=len(y))


def cases(data):
    for family in ("text", "mixed"):
        for name in names_in(data, family):
            table, label = table_of(data, family, name, keep_default_na=family == "mixed")
            table = table.sample(min(len(table), MOST_ROWS), random_state=1)
            X, y = TableEncoder().fit_transform(table), label[table.index].factorize()[0]
            features = Features.of(X, [table["text"]] if family == "text" else [])
            for errors in (at_random, hard_rows, one_region):
                other, proneness = errors(X, y, np.random.default_rng(1))
                wrong = np.argsort(np.argsort(-proneness)) < WRONG * len(y)
                yield (family, errors.__name__, name), X, features, y, np.where(wrong, other, y)


def checks(X, features, truth, drafts):
    """Two rounds of 50 checks. Errors are of all rows, and checked labels stand."""
    y, none, count = np.full(len(truth), -1), np.zeros(len(truth), bool), truth.max() + 1
    model, offered = DraftModel(features, drafts, y.copy(), none, count, 0), []
    for _ in range(2):
        offered.append(most_doubtful(model.probabilities(), drafts, y < 0, ROUND))
        y[offered[-1]] = truth[offered[-1]]
        model = DraftModel(features, drafts, y.copy(), none, count, 0)
    corrected = np.where(y < 0, drafts, y)
    said = {
        "corrected draft": corrected,
        "logistic regression": LogisticRegression(C=10, max_iter=300).fit(X, corrected).predict(X),
        "protogrove": model.probabilities().argmax(axis=1),
    }
    errors = {name: 100 * np.mean((y < 0) & (own != truth)) for name, own in said.items()}
    return model, {"wrong in the first 50": np.sum((drafts != truth)[offered[0]]), **errors}


def intervals(X, model, truth):
    """Audits of 100 of the unchecked rows."""
    checked, rng, count = model.y, np.random.default_rng(0), truth.max() + 1
    shares, accuracy = [], []
    for _ in range(AUDITS):
        audit = np.isin(np.arange(len(X)), rng.permutation(np.flatnonzero(checked < 0))[:100])
        model.y = y = np.where(audit, truth, checked)
        design = Design(audit, checked >= 0, y < 0, int(np.sum(y < 0)))
        final = Decisions.of(model.probabilities()[y < 0], None)
        sizes = np.bincount(y[y >= 0], minlength=count)
        found = evaluate(model, X, y, sizes, design, final, 0, with_curve=False).shares
        true = np.bincount(truth[y < 0], minlength=count) / design.n_population
        shares.append(np.mean((found.low <= true) & (true <= found.high)))
        stated = DraftQuality("", np.arange(count), model.drafts, y, y, design).accuracy
        accuracy.append(stated.low - 1e-9 <= np.mean(model.drafts == truth) <= stated.high + 1e-9)
    return {"share held": 100 * np.mean(shares), "accuracy held": 100 * np.mean(accuracy)}


def drafts(args):
    """Errors after 100 checks and the coverage of 95% intervals, in percent"""
    found = {}
    for key, X, features, truth, drafted in cases(args.data):
        model, figures = checks(X, features, truth, drafted)
        found[key] = figures | intervals(X, model, truth)
    table = pd.DataFrame(found).T
    for one in (table, table.groupby(level=[0, 1]).mean()):
        show(one.set_axis(one.index.map(", ".join)), 1)


if __name__ == "__main__":
    run(__doc__, drafts)

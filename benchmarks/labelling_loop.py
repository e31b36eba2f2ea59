"""Five rounds of suggest_rows, beside random rows and the strategies of scikit-activeml."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from classification import error, only, ours, spreading, svc
from common import on_all_cores, run, show
from families import held_out, load
from skactiveml import pool
from skactiveml.classifier import SklearnClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from protogrove import suggest_rows

ROUNDS, BATCH = 5, 40
BUDGETS = BATCH * np.arange(1, ROUNDS + 1)
LOGISTIC = partial(LogisticRegression, C=10, max_iter=300)
FOREST = partial(RandomForestClassifier, random_state=0)
LEARNERS = {
    "logistic": lambda X, y: LOGISTIC().fit(X[y >= 0], y[y >= 0]),
    "forest": lambda X, y: FOREST().fit(X[y >= 0], y[y >= 0]),
    "SVC": svc,
    "spreading": spreading,
}
MARGIN = partial(pool.UncertaintySampling, "margin_sampling")
STRATEGIES = {  # and the model that each asks
    "random": (pool.RandomSampling, None),
    "margin, logistic": (MARGIN, LOGISTIC),
    "margin, forest": (MARGIN, FOREST),
    "CLUE": (pool.Clue, LOGISTIC),
    "TypiClust": (pool.TypiClust, None),
}


def labelled_by(strategy, guide, X, y):
    shown = np.full(len(y), np.nan)
    for _ in range(ROUNDS):
        asked = [SklearnClassifier(guide(), classes=np.unique(y))] if guide else []
        rows = strategy.query(X, shown, *asked, batch_size=BATCH)
        shown[rows] = y[rows]
    return only(y, ~np.isnan(shown))


def one_loop(case):
    """Our test error after each round, and each peer's after the last."""
    X, y, for_peers = case
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [3 * len(y) // 4])
    errors, shown = {}, np.full(len(train), np.nan)
    for budget in BUDGETS:
        rows = suggest_rows(X[train], BATCH, shown, random_state=0)
        shown[rows] = y[train][rows]
        errors[budget] = error(ours(X[train], only(y[train], ~np.isnan(shown))), X[test], y[test])
    with warnings.catch_warnings(action="ignore"):
        for name, (strategy, guide) in STRATEGIES.items():
            given = labelled_by(strategy(random_state=0), guide, for_peers[train], y[train])
            for learner, fit in LEARNERS.items():
                model = fit(for_peers[train], given)
                errors[f"{name} + {learner}"] = error(model, for_peers[test], y[test])
    return errors


def labels_needed(errors, goal):
    """Where the line through our errors first falls to the goal."""
    counts = np.arange(BUDGETS[0], BUDGETS[-1] + 1)
    reached = np.interp(counts, BUDGETS, errors) <= goal + 1e-9
    return counts[reached.argmax()] if reached.any() else np.inf


def five_rounds(args):
    """Error in percent over five rounds, and the labels that reach the peers' error at 200"""
    tables = []
    for family in ("real", "mixed", "sentence vectors"):
        cases = load(args.data, family)
        errors = pd.DataFrame(on_all_cores(one_loop, zip(cases.values())), list(cases))
        own, peers = errors[BUDGETS], errors.drop(columns=BUDGETS)
        means = peers.mean()
        best = means.groupby(lambda name: name.split(" + ")[0]).idxmin()
        show(errors[[*BUDGETS, *best]].mean().to_frame(family), 1)
        goals = {"the family's best": peers[means.idxmin()], "the set's best": peers.min(axis=1)}
        table = own.assign(**goals, **{"held out": own.index.isin(held_out(cases))})
        for name, goal in goals.items():
            table[f"labels to {name}"] = list(map(labels_needed, own.to_numpy(), goal))
        show(table, 1)
        tables.append(table)
    table = pd.concat(tables)
    needed, aside = table.filter(like="labels to"), table["held out"]
    parts = {"all": needed, "tuning": needed[~aside], "held out": needed[aside]}
    show(pd.DataFrame({name: part.median() for name, part in parts.items()}), 0)


if __name__ == "__main__":
    run(__doc__, five_rounds)

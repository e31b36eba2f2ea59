"""Whether what `label` says of its own accuracy is true. The results are in docs/labelling.md."""

import numpy as np
import pandas as pd
from common import on_all_cores, run, show
from families import held_out, load

from protogrove import PrototypeClassifier
from protogrove._labelling.acceptance import accept
from protogrove._labelling.evaluation import Accuracy, cross_validated, guessed
from protogrove._workflows.suggest import choose

FAMILIES = ("real", "mixed", "words", "sentence vectors")
ROUNDS, SUGGESTED, AUDIT, LEVEL, SEEDS = 2, 40, 100, 0.9, 2


def one_run(X, truth, seed):
    """With an odd seed the audit comes in the first round, and otherwise in the last."""
    rng, y, audit = np.random.default_rng(seed), np.full(len(X), -1), np.empty(0, int)
    for number in range(ROUNDS):
        seen = np.setdiff1d(np.arange(len(X)), audit)
        chosen = seen[choose(X[seen], y[seen], SUGGESTED, seed)]
        y[chosen] = truth[chosen]
        if number == (0 if seed % 2 else ROUNDS - 1):
            audit = rng.choice(np.flatnonzero(y < 0), AUDIT, replace=False)
            y[audit] = truth[audit]
    model, blank = PrototypeClassifier(random_state=seed, n_jobs=1), np.flatnonzero(y < 0)
    guesses, final = cross_validated(model, X, y, audit, rng), guessed(model, X, y, [], blank)
    found, right = guesses.predicted == truth[audit], final.predicted == truth[blank]
    stated, confidence = Accuracy.of(found, len(blank)), final.confidence.round(4)
    taken = accept(guesses.confidence, found, confidence, LEVEL).takes(confidence)
    return {
        "true accuracy": right.mean(),
        "stated": stated.share,
        "interval holds it": stated.low <= right.mean() <= stated.high,
        "width": stated.high - stated.low,
        "accepted": taken.mean(),
        "promise kept": not taken.any() or right[taken].mean() >= LEVEL,
    }


def summarize(runs):
    figures = runs.drop(columns=["family", "part"])
    for key in ("family", "part", pd.Series("all", runs.index)):
        groups = figures.groupby(runs[key] if isinstance(key, str) else key, sort=False)
        show((100 * groups.mean()).assign(runs=groups.size()), digits=1)


def audit(args):
    """The interval and --accept 0.9, with 80 suggested and 100 audit labels (percent)"""
    runs = []
    for family in FAMILIES:
        cases = load(args.data, family)
        for name, (X, y, _) in cases.items():
            about = {"family": family, "part": "held out" if name in held_out(cases) else "tuning"}
            jobs = [(X, y, seed) for seed in range(SEEDS)]
            runs += [about | found for found in on_all_cores(one_run, jobs)]
    summarize(pd.DataFrame(runs))


if __name__ == "__main__":
    run(__doc__, audit)

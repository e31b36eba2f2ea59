"""What each part of PrototypeClassifier earns: the error in percent with that part taken out."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pandas as pd
from classification import error, ours
from common import classification_sets, run, show
from families import load
from few_labels import five_or_half, split
from sklearn.preprocessing import scale

from protogrove._classify.prototype import mixture, preprocessing, training
from protogrove._classify.prototype import pseudo_labels as ensemble
from protogrove._classify.prototype.graph import Graph


def without_learner(index):
    """The other learners' weights are fitted again."""
    logs, kept = ensemble._logs, (np.arange(4) != index)[:, None, None]
    return patch.object(ensemble, "_logs", lambda probabilities: logs(probabilities) * kept)


OF_PSEUDO_LABELS = {
    "Nothing": nullcontext(),
    "Label spreading": without_learner(0),
    "Discriminant analysis": without_learner(1),
    "Kernel ridge regression": without_learner(2),
    "The forest": without_learner(3),
    "Fitted weights of the learners": patch.object(ensemble, "PRIOR_STRENGTH", 1e4),
    "The second graph's own space": patch.object(ensemble, "discriminant_space", lambda X, _: X),
    "Estimated class proportions": patch.object(
        ensemble, "class_proportions", lambda given, *_: given.sum(axis=0) / given.sum()
    ),
    "Smoothing over the graph": patch.object(ensemble, "GRAPH_SMOOTHING", 0),
}
OF_TRAINING = {
    "Nothing": nullcontext(),
    "Feature weights": patch.object(preprocessing, "MIN_LABELS_TO_WEIGHT", np.inf),
    "Noise on the rows": patch.object(mixture, "NOISE", 0),
    "Decay of the centers": patch.object(mixture, "CENTER_DECAY", 0),
    "Training of the metric": patch.object(
        mixture, "LEARNING_RATES", mixture.LEARNING_RATES * [0, 1, 1, 1]
    ),
    "The model with few prototypes": patch.multiple(training, FEW_PROTOTYPES=4.0, SMOOTH_NOISE=1),
}


def sampled(X, y, size):
    """Less the classes of one row, which cannot be both learned and tested."""
    rows = np.random.default_rng(0).permutation(len(y))[:size]
    rows = rows[np.bincount(y[rows])[y[rows]] > 1]
    return X[rows], np.unique(y[rows], return_inverse=True)[1]


def tables(data, size):
    return {
        "Mixed": [sampled(X, y, size) for X, y, _ in load(data, "mixed").values()],
        "Eight sets": [sampled(scale(X), y, size) for X, y in classification_sets(data).values()],
    }


def tabulate(variants, families, measure):
    table = {}
    for name, variant in variants.items():
        with variant:
            table[name] = {
                family: np.mean([measure(*job) for job in jobs])
                for family, jobs in families.items()
            }
    show(pd.DataFrame(table).T.rename_axis("Without"), 1)


def pseudo_labels(args):
    """Of the pseudo-labels, with five labels a class on up to 1,500 rows"""
    families = tables(args.data, 1_500)
    vectors = load(args.data, "sentence vectors").values()
    families["Sentence vectors"] = [sampled(X, y, 1_500) for X, y, _ in vectors]

    def jobs(X, y, n_seeds):
        scaling = preprocessing.candidate_scalings(X, np.random.default_rng(0), False)[0]
        graph = Graph.of(scaling.transform(X), 1)
        return [(graph, y, seed) for seed in range(n_seeds)]

    def measure(graph, y, seed):
        shown = five_or_half(y, seed)
        found = ensemble.pseudo_labels(graph, shown, y.max() + 1, np.random.default_rng(seed))
        return 100 * np.mean((found[:, 0].argmax(axis=1) != y)[shown < 0])

    for family, n_seeds in zip(families, (8, 3, 1)):
        families[family] = [job for X, y in families[family] for job in jobs(X, y, n_seeds)]
    tabulate(OF_PSEUDO_LABELS, families, measure)


def all_labels(args):
    """With all labels, on one 75/25 split of up to 4,000 rows"""

    def measure(X, y):
        train, test = split(y, 0)
        return error(ours(X[train], y[train]), X[test], y[test])

    tabulate(OF_TRAINING, tables(args.data, 4_000), measure)


if __name__ == "__main__":
    run(__doc__, pseudo_labels, all_labels)

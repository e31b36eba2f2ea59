"""Search the constants that the SCENT paper leaves open.

A setting is scored by SCENT's mean rescaled Gamma less that of Neural Gas at equal size, on up to
800 rows of each of the 40 sets. It must also keep iris and wine at 4 to 9 leaves, recover
the levels of nested blobs, and tell 50 blobs apart in 64 columns.
"""

import numpy as np
import pandas as pd
from common import clustering_sets, on_all_cores, run, show
from generated import nested_blobs
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, homogeneity_score
from sklearn.model_selection import ParameterSampler

from protogrove import SCENT, NeuralGas
from protogrove.metrics import gamma_score

SPACE = {
    "growth_threshold": [0.01, 0.02, 0.05, 0.1],
    "max_attempts": [3, 4, 6, 8],
    "tolerance_ratio": [0.3, 0.35, 0.4, 0.45, 0.5, 0.6],
    "min_gain": [0.02, 0.05, 0.1, 0.2],
    "min_total_gain": [0.01, 0.015, 0.02, 0.03, 0.04],
    "min_rows_to_grow": [16, 24, 30, 36],
    "min_activity": [0.002, 0.005, 0.01],
    "learning_rate": [0.02, 0.05, 0.1],
    "temperature": [0.05, 0.1, 0.2],
    "noise": [0.05, 0.1, 0.2],
}


def rescaled_gamma(X, labels):
    rows = np.random.default_rng(0).permutation(len(X))[:800]
    return (1 + gamma_score(X[rows], labels[rows])) / 2


def finds_levels(setting, seed):
    shape = 2 + seed % 3, 2 + seed % 2, (2, 5, 10, 2)[seed % 4]
    X, coarse, fine = nested_blobs(*shape, seed, ratio=4)
    model = SCENT(**setting, random_state=seed).fit(X)
    steps = [path.split("/") for path in np.array(model.tree_.paths())[model.labels_]]
    return all(
        adjusted_rand_score(truth, ["/".join(path[:depth]) for path in steps]) > 0.99
        for depth, truth in [(1, coarse), (2, fine)]
    )


def judge(sets, setting):
    def leaves(name, seed):
        return SCENT(**setting, random_state=seed).fit(sets[name][0])

    result = dict(setting)
    for name in ("iris", "wine"):
        result[name] = np.median([len(leaves(name, seed).prototypes_) for seed in range(30)])
    result["levels"] = np.mean([finds_levels(setting, seed) for seed in range(12)])
    X, y = make_blobs(10_000, 64, centers=50, cluster_std=2.5, random_state=0)
    result["wide"] = homogeneity_score(y, SCENT(**setting, random_state=0).fit(X).labels_)
    is_sized = all(4 <= result[name] <= 9 for name in ("iris", "wine"))
    if is_sized and min(result["levels"], result["wide"]) > 0.9:
        scores = []
        for name, (X, _) in sets.items():
            tree = leaves(name, 0)
            gas = NeuralGas(len(tree.prototypes_), random_state=0).fit(X)
            scores.append([rescaled_gamma(X, model.labels_) for model in (tree, gas)])
        result["gamma"], gas = np.mean(scores, axis=0)
        result["lead"] = result["gamma"] - gas
    return result


def search(args):
    """The defaults and the random settings that meet the conditions, the best first"""
    sets = clustering_sets(args.data)
    defaults = {name: SCENT().get_params()[name] for name in SPACE}
    settings = [defaults, *ParameterSampler(SPACE, 100, random_state=0)]
    results = pd.DataFrame(on_all_cores(judge, [(sets, setting) for setting in settings]))
    results = results.rename(index={0: "defaults"}).dropna()
    show(results.sort_values("lead", ascending=False), 4)


if __name__ == "__main__":
    run(__doc__, search)

"""What each of TreeClustering's constants earns, on the tuning sets alone."""

from functools import cache
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import run, show
from families import FAMILIES, held_out, load
from generated import beside_unrelated, overlapping, structureless
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from protogrove import TreeClustering
from protogrove._groups import (
    categories,
    cloud,
    evidence,
    graph,
    merging,
    search,
    splitting,
    valley,
)
from protogrove._rows.source import ArrayRows, Block

OF_THE_GRAPH = {
    search: ["SAMPLE_ROWS", "SAMPLE_CELLS"],
    categories: ["RIDGE", "BLUR"],
    cloud: ["COMPONENTS", "LEADING", "WILD", "COPY_GAP"],
    graph: ["SPARE_LINKS"],
}
OF_THE_GROUPS = {
    graph: ["PATCH_ROWS"],
    merging: ["DENSE_FIRST"],
    evidence: [
        *("FEWEST_ROWS", "FEW_DIMENSIONS", "DIP", "VALLEY", "SADDLE", "NEARBY", "ROD"),
        *("LEAST_DIP", "LOOSEST", "ROWS_A_COLUMN", "THIN", "SLIGHT"),
    ],
    valley: ["SHRINKAGE", "WINDOW", "BALL_SHARE"],
    splitting: ["STRAIGHT_VALLEY"],
}


@cache
def tuning_sets(data):
    families = {family: load(data, family) for family in FAMILIES}
    sets = {
        family: [case[:2] for name, case in cases.items() if name not in held_out(cases)]
        for family, cases in families.items()
    }
    whole = [(X, np.zeros(len(X), int)) for X in structureless(1).values()]
    return sets | {
        "no groups": whole,
        "unrelated columns": list(beside_unrelated(1).values()),
        "overlapping": list(overlapping(0).values()),
    }


def surveyed(X, y):
    """The graph of a sample, and the labels of its rows."""
    rows = ArrayRows(Block(X))
    found = search.survey(rows, X.shape[1], 0, np.random.default_rng(0), 1)
    label_of = {row.tobytes(): label for row, label in zip(found.frame.enter(X), y)}
    return found, np.array([label_of[row.tobytes()] for row in found.X])


def score(y, group):
    return adjusted_rand_score(y[y >= 0], group[y >= 0])


def vary(constants, scores):
    """Each row is printed as it comes, since the whole takes minutes."""
    first = scores()
    print("| | " + " | ".join(first) + " |\n" + "|---" * (len(first) + 1) + "|")

    def row(name, values):
        print(f"| {name} | " + " | ".join(f"{v:.2f}" for v in values.values()) + " |", flush=True)

    row("as they are", first)
    for module, names in constants.items():
        for name in names:
            value = getattr(module, name)
            halved = value // 2 if isinstance(value, int) and value > 3 else value / 2
            for changed in (halved, value * 2):
                with patch.object(module, name, changed):
                    row(f"{name} {changed:g}", scores())


def groups(args):
    """Mean adjusted Rand index on the sample, with a constant of the joins halved or doubled"""
    sets = tuning_sets(args.data)
    surveys = {family: [surveyed(*case) for case in cases] for family, cases in sets.items()}

    def scores():
        return {
            family: np.mean([score(y, merging.find_groups(found.graph)) for found, y in own])
            for family, own in surveys.items()
        }

    vary(OF_THE_GROUPS, scores)


def graphs(args):
    """The same for the constants of the sample and its graph"""

    def mean(cases):
        return np.mean([score(y, found.group) for found, y in (surveyed(*c) for c in cases)])

    vary(OF_THE_GRAPH, lambda: {f: mean(cases) for f, cases in tuning_sets(args.data).items()})


def kmeans_leaves(X, count, rng, rounds):
    count = min(count, len(np.unique(X, axis=0)))
    return KMeans(count, n_init=1, random_state=0).fit(X).cluster_centers_


def leaves(args):
    """Leaves grown by SCENT's rules, against those of k-means"""

    def scores():
        table = {}
        for family in FAMILIES:
            cases = tuning_sets(args.data)[family]
            fits = [(TreeClustering(random_state=0, n_jobs=1).fit(X), X, y) for X, y in cases]
            table[family] = np.mean([score(y, model.labels_) for model, _, y in fits])
            errors.extend(np.mean((X - m.prototypes_[m.leaf_labels_]) ** 2) for m, X, _ in fits)
        return table

    errors = []
    table = {"SCENT": scores()}
    with patch("protogrove._groups.leaves.fine_leaves", kmeans_leaves):
        table["k-means"] = scores()
    show(pd.DataFrame(table).T)
    ours, theirs = np.split(np.array(errors), 2)
    print(f"Squared error of the leaves, SCENT over k-means: median {np.median(ours / theirs):.3f}")


if __name__ == "__main__":
    run(__doc__, groups, graphs, leaves)

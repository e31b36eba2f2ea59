"""What each of TreeClustering's constants earns, and the score with them chosen on other sets."""

import pickle
import zlib
from functools import wraps
from unittest.mock import patch

import numpy as np
import pandas as pd
from clustering import UNSEEN, ari, fit
from common import run, show
from families import clustering_families, encoded
from generated import beside_unrelated, structureless
from sklearn.datasets import load_digits, make_blobs, make_moons

from protogrove._geometry.partitions import silhouette
from protogrove._groups import (
    consensus,
    density,
    graph,
    leaves,
    mixture,
    preparation,
    sample,
    segments,
)
from protogrove._rows.source import ArrayRows, Block

ROWS = 2_000  # of each set, since all are clustered some fifty times
MODULES = preparation, graph, density, mixture, consensus, sample, leaves, segments
OF_THE_VIEWS = {
    consensus: ["RESOLUTIONS", "SMALLEST_SHARES", "CATEGORICAL", "SAME", "P_VALUE"],
    density: ["DIP", "VALLEY", "FEW_DIMENSIONS", "ROWS_A_COLUMN", "WINDOW", "BALL_SHARE"],
    mixture: ["MIXTURE_COMPONENTS", "FIT_ROWS"],
}
OF_THE_GRAPH = {
    mixture: ["STARTS", "TOLERANCE"],
    graph: ["SPARE_LINKS", "FEWEST_ROWS", "PATCH_ROWS", "CORE_NEIGHBORS"],
    preparation: ["RIDGE", "BLUR", "COMPONENTS", "LEADING"],
}
OF_SEGMENTS = {
    segments: ["LARGEST_SHARE", "NEAR_BEST", "MOST_SEGMENTS", "FINEST", "STABLE", "FOLDS"]
}


def variants(constants):
    """Each change's name, while it is in force in every module that imports the constant."""
    yield "as they are"
    for module, names in constants.items():
        for name in names:
            value = getattr(module, name)
            for word, factor in ("halved", 0.5), ("doubled", 2):
                changed = np.multiply(value, factor)
                users = [own for own in MODULES if hasattr(own, name)]
                for own in users:
                    setattr(own, name, int(changed) if isinstance(value, int) else changed)
                yield f"{name} {word}"
                for own in users:
                    setattr(own, name, value)


def remembered(function, *modules):
    """Reuses its first result for some arguments, while these modules' constants are the same."""
    results = {}

    @wraps(function)
    def once(rows, *args, **options):
        X = np.ascontiguousarray(getattr(rows, "X", rows))
        values = repr([getattr(own, n) for own in modules for n in vars(own) if n.isupper()])
        key = zlib.crc32(X), zlib.crc32(pickle.dumps((args, options)))
        if key in results and results[key][0] == values:
            return results[key][1]
        results.setdefault(key, (values, result := function(rows, *args, **options)))
        return result

    return once


def sample_score(X, y):
    """The adjusted Rand index of the natural groups, on the rows that the sample keeps."""
    found = sample.sample_of(ArrayRows(Block(X)), X.shape[1], 0, np.random.default_rng(0), 1)
    label_of = dict(zip(map(bytes, found.frame.enter(X)), y))
    y = np.array([label_of[bytes(row)] for row in found.X])
    return ari(y, found.natural.label if found.natural else np.zeros_like(y))


def views(args):
    """Mean adjusted Rand index with a constant of the views halved or doubled"""
    real = clustering_families(args.data)
    generated = {
        "no groups": {n: (X, np.zeros(len(X), int)) for n, X in structureless(1).items()},
        "unrelated": beside_unrelated(1, 6),
    }
    scores = _varied(OF_THE_VIEWS, real | generated, ROWS)
    allowed = scores.loc["no groups"].mean() >= 0.9
    print(f"\nCross-validated over sets: {cross_validated(scores.loc[list(real), allowed]):.3f}")


def of_the_graph(args):
    """The same where little can be reused, on 500 rows of up to six sets of each family"""
    families = {
        family: dict(list(sets.items())[:: -(-len(sets) // 6)])
        for family, sets in clustering_families(args.data).items()
    }
    _varied(OF_THE_GRAPH, families, 500)


def _varied(constants, families, rows):
    cases = {
        (family, name): (X[:rows], y[:rows])
        for family, sets in families.items()
        for name, (X, y) in sets.items()
    }
    slow = {
        "hdbscan": remembered(density.hdbscan, graph),
        "merged_patches": remembered(density.merged_patches, density, graph),
        "gaussian_mixture": remembered(mixture.gaussian_mixture, mixture),
        "kmeans_labels": remembered(mixture.kmeans_labels, mixture),
        "silhouette": remembered(consensus.silhouette),
        "copula_p_value": remembered(mixture.copula_p_value, mixture),
    }
    table = {}
    prepare = remembered(preparation.Prepared.of, preparation, graph)
    with (
        patch.multiple(consensus, **slow),
        patch.object(preparation.Prepared, "of", prepare),
        patch.object(graph.Graph, "communities", remembered(graph.Graph.communities, graph)),
    ):
        for name in variants(constants):
            table[name] = pd.Series({key: sample_score(*case) for key, case in cases.items()})
            means = table[name].groupby(level=0, sort=False).mean()
            print(f"- {name}:", *(f"{f} {v:.3f};" for f, v in means.items()), flush=True)
    return pd.DataFrame(table)


def cross_validated(scores, folds=5, repeats=20):
    """The mean over families, when each set gets the variant that is best on the other folds."""

    def overall(table):
        return table.groupby(level=0).mean().mean()

    rng, results = np.random.default_rng(0), []
    for _ in range(repeats):
        shuffled = scores.iloc[rng.permutation(len(scores))]
        fold = shuffled.groupby(level=0).cumcount() % folds
        tested = [shuffled[fold == f][overall(shuffled[fold != f]).idxmax()] for f in range(folds)]
        results.append(overall(pd.concat(tested)))
    return np.mean(results)


def hard_cases(args):
    """The same for the sample and the leaves, on generated rows"""
    rng = np.random.default_rng(UNSEEN)
    X, y = make_blobs(150, centers=10 * np.eye(3), random_state=UNSEEN)
    copies, rare = X.repeat(10, axis=0), np.arange(100_000) < 100
    tight = make_blobs(200, 3, centers=20, cluster_std=0.02, random_state=UNSEEN)
    many = make_blobs(12_000, 8, centers=300, cluster_std=0.7, random_state=UNSEEN)
    moons = make_moons(30_000, noise=0.12, random_state=UNSEEN)
    outliers = np.vstack([X, 30 * rng.normal(size=(6, 3))]), np.append(y, [-1] * 6)
    cases = [
        (outliers, {preparation: ["OUTLYING"]}),
        ((copies, y.repeat(10)), {preparation: ["CHANCE_DUPLICATES"]}),
        (tight, {preparation: ["MOST_CLUMPS"]}),
        ((rng.normal(size=(len(rare), 4)) + 5 * rare[:, None], rare * 1), {leaves: ["FAR_SHARE"]}),
        (many, {sample: ["SAMPLE_ROWS", "ROWS_A_GROUP", "LARGEST_SAMPLE"]}),
        (moons, {sample: ["SAMPLE_CELLS"]}),
        (load_digits(return_X_y=True), {leaves: ["LEAVES", "LVQ_STEPS"]}),
    ]
    for (X, y), constants in cases:
        for name in variants(constants):
            print(f"- {name}: {ari(y, fit(X).labels_):.3f}", flush=True)


def of_segments(args):
    """Four to eight segments, as the means on 500 rows of five tables"""
    tables = [
        encoded(pd.read_csv(path, sep=None, engine="python", encoding="latin-1"))
        for path in sorted((args.data / "segments").glob("*.csv"))
    ]

    def scores(X):
        X = np.random.default_rng(0).permutation(X)[:500]
        fewer, asked = X[len(X) // 10 :], {"n_clusters": (4, 8), "min_cluster_size": 0.03}
        model = fit(X, **asked)
        return {
            "agreement": ari(model.predict(fewer), fit(fewer, **asked).labels_),
            "silhouette": silhouette(X, model.labels_),
            "segments": model.n_clusters_,
        }

    natural = remembered(consensus.natural_groups)
    with patch.object(sample, "natural_groups", natural):
        table = {name: pd.DataFrame(map(scores, tables)).mean() for name in variants(OF_SEGMENTS)}
    show(pd.DataFrame(table).T)


if __name__ == "__main__":
    run(__doc__, views, of_the_graph, hard_cases, of_segments)

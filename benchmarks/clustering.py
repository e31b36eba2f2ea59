"""TreeClustering beside its peers."""

import random
import warnings
from itertools import repeat

import igraph
import numpy as np
import pandas as pd
from common import clustering_sets, on_all_cores, read, run, show, without_noise
from families import FAMILIES, held_out, load
from generated import beside_unrelated, rounded, skewed, structureless, three_blobs
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

from protogrove import TableEncoder, TreeClustering
from protogrove.metrics import dendrogram_purity

MOST = 60  # components that a mixture tries
UNSEEN = 2026  # No constant was chosen on data generated from this seed.


def mixture_by_bic(X):
    """k rises from 1 until twelve more have brought nothing."""
    models, scores = [], []
    while len(models) < MOST and (not scores or len(scores) - np.argmin(scores) <= 12):
        models.append(GaussianMixture(len(models) + 1, random_state=0).fit(X))
        scores.append(models[-1].bic(X))
    return models[np.argmin(scores)].predict(X)


def kmeans_by_silhouette(X):
    judges = np.random.default_rng(0).permutation(len(X))[:2_000]
    distances = squareform(pdist(X[judges]))
    return max(
        (
            KMeans(k, n_init=5, random_state=0).fit_predict(X)
            for k in (2, 3, 4, 5, 6, 8, 10, 15, 20, 30)
        ),
        key=lambda labels: silhouette_score(distances, labels[judges], metric="precomputed"),
    )


def hdbscan(X):
    labels = HDBSCAN(15, copy=True).fit_predict(X)
    return labels if (labels < 0).all() else without_noise(X, labels)


def leiden(X):
    random.seed(0)
    graph = igraph.Graph(len(X), np.argwhere(kneighbors_graph(X, 15))).simplify()
    return np.array(graph.community_leiden("modularity", n_iterations=-1).membership)


PEERS = {
    "HDBSCAN": lambda X, k: hdbscan(X),
    "Leiden": lambda X, k: leiden(X),
    "Gaussian mixture, best BIC": lambda X, k: mixture_by_bic(X),
    "k-means, best silhouette": lambda X, k: kmeans_by_silhouette(X),
    "k-means, told k": lambda X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
}
ONLY_ON = {  # On wide or long tables these take hours.
    "Gaussian mixture, best BIC": ["40 sets"],
    "HDBSCAN": ["shapes", "real", "mixed", "40 sets"],
}


def fit(X, seed=0, **parameters):
    return TreeClustering(random_state=seed, n_jobs=1, **parameters).fit(X)


def ari(y, labels):
    return adjusted_rand_score(y[y >= 0], labels[y >= 0])


def our_scores(case, _):
    return {"TreeClustering": ari(case.y, fit(case.X).labels_)}


def peer_scores(case, family):
    peers = {name: peer for name, peer in PEERS.items() if family in ONLY_ON.get(name, FAMILIES)}
    with warnings.catch_warnings(action="ignore"):
        X, k = np.ascontiguousarray(case.for_peers), len(set(case.y) - {-1})
        return {name: ari(case.y, peer(X, k)) for name, peer in peers.items()}


def compare(args, scores):
    means = {}
    for family in FAMILIES:
        cases = load(args.data, family)
        table = pd.DataFrame(on_all_cores(scores, zip(cases.values(), repeat(family))), list(cases))
        aside = held_out(cases)
        for method, column in table.items():
            parts = {"tuning": column.drop(aside), "held out": column[aside], "all": column}
            means[f"{family}, {method}"] = {part: own.mean() for part, own in parts.items()}
            weak = column.sort_values().loc[lambda score: score < 0.8]
            print(f"- {method} below 0.8:", *(f"{n} {v:.2f};" for n, v in weak.items()), flush=True)
    print()
    show(pd.DataFrame(means).T)


def ours(args):
    """Mean adjusted Rand index of TreeClustering"""
    compare(args, our_scores)


def peers(args):
    """Mean adjusted Rand index of the peers"""
    compare(args, peer_scores)


def count(X):
    return fit(X).n_clusters_


def no_false_groups(args):
    """Generated samples that get the right number of clusters"""
    for samples in (structureless, rounded, skewed, three_blobs, beside_unrelated):
        sets, right = samples(UNSEEN), 1
        if samples in (three_blobs, beside_unrelated):
            sets, right = {name: X for name, (X, _) in sets.items()}, 3
        found = on_all_cores(count, zip(sets.values()))
        wrong = [name for name, clusters in zip(sets, found) if clusters != right]
        print(f"- {samples.__name__}: {found.count(right)} of {len(found)}", *wrong, sep="; ")


def agreements(X, parameters):
    rng, first = np.random.default_rng(0), fit(X, **parameters)
    order = rng.permutation(len(X))
    others = {"another seed and order": order, "and a tenth fewer rows": order[len(X) // 10 :]}
    return {
        name: adjusted_rand_score(first.labels_[rows], fit(X[rows], 1, **parameters).labels_)
        for name, rows in others.items()
    }


def steady(args):
    """Agreement between two fits, on the real family"""
    jobs = [(case.X, {}) for case in load(args.data, "real").values()]
    show(pd.DataFrame(on_all_cores(agreements, jobs)).mean().to_frame("mean"))


def segment_scores(path):
    table = pd.read_csv(path, sep=None, engine="python", encoding="latin-1")
    X = TableEncoder(use="all", scale="auto").fit_transform(table)
    wishes = {"n_clusters": (4, 8), "min_cluster_size": 0.03}
    labels = fit(X, **wishes).labels_
    shares, theirs = np.bincount(labels) / len(X), PEERS["k-means, told k"](X, labels.max() + 1)
    return {
        "segments": len(shares),
        "smallest": shares.min(),
        "largest": shares.max(),
        "silhouette": silhouette_score(X, labels, sample_size=3_000, random_state=0),
        "of k-means": silhouette_score(X, theirs, sample_size=3_000, random_state=0),
    } | agreements(X, wishes)


def segments(args):
    """Four to eight segments of at least 3%"""
    paths = sorted((args.data / "segments").glob("*.csv"))
    show(pd.DataFrame(on_all_cores(segment_scores, zip(paths)), [path.stem for path in paths]))


def noise(args):
    """Background rows, where a data set marks them"""
    for name in ("other_chameleon_t4_8k", "other_chameleon_t7_10k", "other_hdbscan"):
        X, y = read(args.data, "shapes", name)
        found = fit(X, noise=True).labels_ < 0
        print(
            f"- {name}: recall {found[y == 0].mean():.2f}, precision {np.mean(y[found] == 0):.2f}"
        )


def purities(X, y):
    model = fit(X)
    ours = dendrogram_purity(model.tree_, y, model.leaf_labels_)
    return {"TreeClustering": ours, "Ward": dendrogram_purity(ward(X), y)}


def trees(args):
    """Dendrogram purity on the 40 sets"""
    scores = pd.DataFrame(on_all_cores(purities, clustering_sets(args.data).values()))
    show(scores.mean().to_frame("mean"))


def more_rows(args):
    """Clusters found, by rows"""
    kinds = {
        "8 blobs": lambda n: make_blobs(n, 5, centers=8, cluster_std=1.5, random_state=UNSEEN)[0],
        "2 moons": lambda n: make_moons(n, noise=0.08, random_state=UNSEEN)[0],
        "1 skewed cloud": lambda n: np.random.default_rng(UNSEEN).gamma(2, size=(n, 3)),
    }
    found = {
        f"{rows:,}": {
            name: TreeClustering(random_state=0).fit(draw(rows)).n_clusters_
            for name, draw in kinds.items()
        }
        for rows in (1_000, 10_000, 100_000, 1_000_000)
    }
    show(pd.DataFrame(found))


if __name__ == "__main__":
    run(__doc__, ours, peers, no_false_groups, steady, segments, noise, trees, more_rows)

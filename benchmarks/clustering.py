"""TreeClustering beside its peers."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from betula_cluster import Betula
from common import classification_sets, clustering_sets, is_real, on_all_cores, run, show
from generated import grouped, rounded, skewed, structureless
from genieclust import Genie
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from protogrove import NeuralGas, TreeClustering
from protogrove.metrics import dendrogram_purity, gamma_score

MOST = 60  # clusters that a peer tries
SEEDS = range(3)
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
            for k in range(2, min(MOST, len(X) // 5))
        ),
        key=lambda labels: silhouette_score(distances, labels[judges], metric="precomputed"),
    )


PEERS = {
    "Gaussian mixture, best BIC": lambda X, k: mixture_by_bic(X),
    "k-means, best silhouette": lambda X, k: kmeans_by_silhouette(X),
    "betula-cluster, x-means": lambda X, k: Betula(n_clusters=0, method="xmeans").fit_predict(X),
    "HDBSCAN": lambda X, k: HDBSCAN().fit_predict(X),
    "Genie, told k": lambda X, k: Genie(n_clusters=k).fit_predict(X),
    "k-means, told k": lambda X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
    "Ward, told k": lambda X, k: AgglomerativeClustering(k).fit_predict(X),
}


def fits(X, **parameters):
    return [TreeClustering(random_state=seed, n_jobs=1, **parameters).fit(X) for seed in SEEDS]


def our_scores(X, y):
    told = TreeClustering(len(set(y)), random_state=0, n_jobs=1).fit_predict(X)
    return {
        "TreeClustering": np.mean([adjusted_rand_score(y, model.labels_) for model in fits(X)]),
        "TreeClustering, told k": adjusted_rand_score(y, told),
    }


def peer_scores(X, y):
    with warnings.catch_warnings(action="ignore"):
        X, k = np.ascontiguousarray(X), len(set(y))
        return {name: adjusted_rand_score(y, peer(X, k)) for name, peer in PEERS.items()}


def all_sets(data):
    return {
        "40 sets": clustering_sets(data),
        "generated": grouped(UNSEEN),
        "classification": {
            name: (scale(X), y) for name, (X, y) in classification_sets(data).items()
        },
    }


def compare(args, scores):
    columns = {}
    for title, sets in all_sets(args.data).items():
        table = pd.DataFrame(on_all_cores(scores, sets.values()), list(sets))
        columns[title] = table.mean()
        if title == "40 sets":
            columns["13 real"] = table[table.index.map(is_real)].mean()
        if "TreeClustering" in table:
            weak = table["TreeClustering"].sort_values().loc[lambda ari: ari < 0.8]
            print(f"Below 0.8, {title}:", *(f"{name} {ari:.2f};" for name, ari in weak.items()))
    print()
    show(pd.DataFrame(columns))


def ours(args):
    """Mean adjusted Rand index of TreeClustering"""
    compare(args, our_scores)


def peers(args):
    """Mean adjusted Rand index of the peers"""
    compare(args, peer_scores)


def is_whole(X):
    return TreeClustering(random_state=0, n_jobs=1).fit(X).n_clusters_ == 1


def no_groups(args):
    """Samples that stay one cluster, for three draws of each"""
    for samples in (structureless, rounded, skewed):
        for seed in range(UNSEEN, UNSEEN + 3):
            sets = samples(seed)
            whole = on_all_cores(is_whole, [(X,) for X in sets.values()])
            split = [name for name, is_one in zip(sets, whole) if not is_one]
            print(f"- {samples.__name__}: {sum(whole)} of {len(whole)}", *split, sep="; ")


def tree_scores(X, y):
    models = fits(X)
    first = models[0]
    gas = NeuralGas(len(first.prototypes_), random_state=0, n_jobs=1).fit(X)
    return {
        "Dendrogram purity": np.mean(
            [dendrogram_purity(m.tree_, y, m.leaf_labels_) for m in models]
        ),
        "Dendrogram purity of Ward": dendrogram_purity(ward(X), y),
        "Rescaled Gamma of the leaves": (gamma_score(X, first.leaf_labels_) + 1) / 2,
        "Rescaled Gamma of Neural Gas": (gamma_score(X, gas.labels_) + 1) / 2,
        "ARI between two seeds": np.mean(
            [adjusted_rand_score(a.labels_, b.labels_) for a, b in combinations(models, 2)]
        ),
    }


def trees(args):
    """The tree, the leaves and the seeds, on the 40 sets"""
    scores = pd.DataFrame(on_all_cores(tree_scores, clustering_sets(args.data).values()))
    show(scores.mean().to_frame("mean"), 4)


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
    run(__doc__, ours, peers, no_groups, trees, more_rows)

"""TreeClustering beside its peers."""

import random
import warnings

import igraph
import numpy as np
import pandas as pd
from common import clustering_sets, on_all_cores, read, run, show, without_noise
from families import clustering_families
from generated import beside_unrelated, rounded, skewed, structureless, three_blobs
from scipy.cluster.hierarchy import ward
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

from protogrove import TableEncoder, TreeClustering
from protogrove.metrics import dendrogram_purity

COUNTS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 80)  # that k-means and the mixture try
UNSEEN = 2026  # No constant was chosen on data generated from this seed.


def reduced(X, components, past=40):
    return X if X.shape[1] <= past else PCA(components, random_state=0).fit_transform(X)


def counts(X):
    return [k for k in COUNTS if k <= max(len(X) / 8, 2)]


def mixture_by_icl(X):
    def icl(model):
        return model.bic(X) - 2 * np.log(model.predict_proba(X).max(axis=1)).sum()

    X = reduced(X, 6, past=6).astype(np.float64)
    models = (
        GaussianMixture(k, covariance_type=kind, random_state=0).fit(X)
        for k in counts(X)
        for kind in ("full", "tied")
    )
    return min(models, key=icl).predict(X)


def kmeans(X, k):
    return KMeans(k, n_init=3, random_state=0).fit_predict(X)


def kmeans_by_silhouette(X):
    X = reduced(X, 40)
    distances = pairwise_distances(X[:2_000])  # The rows are in random order.
    return max(
        (kmeans(X, k) for k in counts(X)),
        key=lambda labels: silhouette_score(distances, labels[:2_000], metric="precomputed"),
    )


def by_density(model, X):
    labels = model.fit_predict(X := reduced(X, 10))
    return labels if (labels < 0).all() else without_noise(X, labels)


def plscan(X):
    from fast_hdbscan import PLSCAN  # Importing it compiles for half a minute.

    return by_density(PLSCAN(), X)


def leiden(X, resolution=1):
    random.seed(0)
    graph = igraph.Graph(len(X), np.column_stack(kneighbors_graph(X, 15).nonzero())).simplify()
    return np.array(
        graph.community_leiden("modularity", resolution=resolution, n_iterations=-1).membership
    )


PEERS = {
    "HDBSCAN": lambda X, k: by_density(HDBSCAN(max(len(X) // 50, 5), 5, copy=True), X),
    "PLSCAN": lambda X, k: plscan(X),
    "Leiden": lambda X, k: leiden(X),
    "Leiden, resolution 0.3": lambda X, k: leiden(X, 0.3),
    "Gaussian mixture, best ICL": lambda X, k: mixture_by_icl(X),
    "k-means, best silhouette": lambda X, k: kmeans_by_silhouette(X),
    "k-means, told k": lambda X, k: kmeans(reduced(X, 40), k),
}


def fit(X, seed=0, **parameters):
    return TreeClustering(random_state=seed, n_jobs=1, **parameters).fit(X)


def ari(y, labels):
    return adjusted_rand_score(y[y >= 0], labels[y >= 0])


def our_scores(X, y):
    model = fit(X)
    return {"TreeClustering": ari(y, model.labels_), "clusters": model.n_clusters_}


def peer_scores(X, y):
    with warnings.catch_warnings(action="ignore"):
        X, k = np.ascontiguousarray(X), len(set(y) - {-1})
        return {name: ari(y, peer(X, k)) for name, peer in PEERS.items()}


def by_set(args, scores):
    tables = {
        family: pd.DataFrame(on_all_cores(scores, sets.values()), list(sets))
        for family, sets in clustering_families(args.data).items()
    }
    return pd.concat(tables)


def show_means(table):
    means = table.groupby(level=0, sort=False).mean().T
    show(means.assign(mean=means.mean(axis=1)))


def ours(args):
    """Mean adjusted Rand index of TreeClustering"""
    table = by_set(args, our_scores)
    show_means(table[["TreeClustering"]])
    sets = clustering_families(args.data)
    for family, name in table.index[table["clusters"] == 1]:
        scores = peer_scores(*sets[family][name])
        best = max(score for peer, score in scores.items() if "told" not in peer)
        print(f"- One cluster on {name}, where the best peer has {best:.2f}")


def peers(args):
    """Mean adjusted Rand index of the peers"""
    show_means(by_set(args, peer_scores))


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


def agreements(X, parameters, dropped=0, n_draws=1):
    """Of a fit with others that have another seed and order, less a share of the rows."""
    rng, first = np.random.default_rng(0), fit(X, **parameters)
    draws = (rng.permutation(len(X))[int(dropped * len(X)) :] for _ in range(n_draws))
    return [
        adjusted_rand_score(first.labels_[rows], fit(X[rows], 1, **parameters).labels_)
        for rows in draws
    ]


def steady(args):
    """Agreement between two fits, on the real family"""
    jobs = [(X, {}) for X, _ in clustering_families(args.data)["real"].values()]
    show(pd.DataFrame(on_all_cores(agreements, jobs), columns=["ARI"]).describe())


def segment_scores(path):
    table = pd.read_csv(path, sep=None, engine="python", encoding="latin-1")
    X = TableEncoder().fit_transform(table)
    asked = {"n_clusters": (4, 8), "min_cluster_size": 0.03}
    labels = fit(X, **asked).labels_
    shares, theirs = np.bincount(labels) / len(X), kmeans(X, labels.max() + 1)
    return {
        "segments": len(shares),
        "smallest": shares.min(),
        "largest": shares.max(),
        "silhouette": silhouette_score(X, labels, sample_size=3_000, random_state=0),
        "of k-means": silhouette_score(X, theirs, sample_size=3_000, random_state=0),
        "with a tenth fewer rows": np.mean(fewer := agreements(X, asked, 0.1, 4)),
        "the lowest of four": min(fewer),
    }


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

"""The works of the speed benchmark. Each function sets one contender up, and imports only it."""

from functools import partial

import numpy as np
from common import read
from measure import blobs
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin_min
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import protogrove as pg


def large(name, data):
    X, y = read(data, "large", name)
    return scale(X).astype(np.float32), y


def clustering(cluster, source):
    """Quality is the adjusted Rand index."""

    def set_up(data):
        X, y = source(data)
        return partial(cluster, X, len(set(y))), partial(adjusted_rand_score, y)

    return set_up


def by_betula(X, _):
    from betula_cluster import Betula

    return Betula(n_clusters=0, method="xmeans").fit_predict(X)


def by_faiss(X, k):
    import faiss

    model = faiss.Kmeans(X.shape[1], k)
    model.train(X)
    return model.assign(X)[1]


def with_stability(X, _=None):
    model = pg.TreeClustering(random_state=0).fit(X)
    assert len(model.cluster_stability_)
    return model.labels_


CLUSTERERS = {
    "TreeClustering": lambda X, _: pg.TreeClustering(random_state=0).fit_predict(X),
    "and its stability": with_stability,
    "betula-cluster": by_betula,
    "faiss, told k": by_faiss,
    "KMeans, told k": lambda X, k: KMeans(k, random_state=0).fit_predict(X),
}


def searching(searcher):
    """Quality is the share of rows that get the prototype that float64 gives them."""

    def set_up(_):
        X = blobs()[0]
        exact = pairwise_distances_argmin_min(X.astype(float), X[:256].astype(float))[0]
        return partial(searcher(X[:256]), X), lambda found: np.mean(found == exact)

    return set_up


def our_search(points):
    model = pg.NeuralGas(len(points), n_epochs=1).fit(points)
    model.prototypes_ = points.astype(float)
    return model.predict


def faiss_search(points):
    import faiss

    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return lambda X: index.search(X, 1)[1][:, 0]


def quantizing(train):
    """On 100,000 rows. Quality is the mean distance to the nearest prototype."""

    def set_up(_):
        X, y = (part[:100_000].copy() for part in blobs())

        def judge(prototypes):
            return pairwise_distances_argmin_min(X, np.reshape(prototypes, (-1, 16)))[1].mean()

        return partial(train, X, y), judge

    return set_up


def ours(name, *args, **parameters):
    def train(X, y):
        return getattr(pg, name)(*args, random_state=0, **parameters).fit(X, y).prototypes_

    return quantizing(train)


def gas_in_numpy(X, _):
    rng = np.random.default_rng(0)
    neurons = X[rng.permutation(len(X))[:100]]
    pulls, pull = 0.01 * np.exp(-np.arange(100, dtype=np.float32)), np.empty((100, 1), np.float32)
    for row in X[rng.permutation(len(X))]:
        offsets = row - neurons
        pull[np.einsum("ij,ij->i", offsets, offsets).argsort(), 0] = pulls
        neurons += pull * offsets
    return neurons


def by_numbasom(X, _):
    from numbasom import SOM

    return SOM((10, 10)).train(X, len(X))


def by_minisom(X, _):
    from minisom import MiniSom

    model = MiniSom(10, 10, X.shape[1], sigma=2, random_seed=0)
    model.pca_weights_init(X)
    model.train(X, len(X), random_order=True)
    return model.get_weights()


def by_python_som(X, _):
    from python_som import SOM

    model = SOM(10, 10, X.shape[1], random_seed=0)
    model.weight_initialization("linear", data=X)
    model.train(X, 10, "batch")
    return model.get_weights()


def classifying(make, what):
    """On 45,000 rows, with 15,000 to predict. Quality is the accuracy on 2,000 of those."""

    def set_up(data):
        X, X_test, y, y_test = train_test_split(*large("fashion_mnist_14x14", data), random_state=0)
        if what == "fit":
            return lambda: make().fit(X, y), lambda model: model.score(
                X_test[:2_000], y_test[:2_000]
            )
        return partial(make().fit(X, y).predict, X_test), lambda found: np.mean(
            (found == y_test)[:2_000]
        )

    return set_up


CLASSIFIERS = {
    "PrototypeClassifier": lambda: pg.PrototypeClassifier(random_state=0),
    "SVC": partial(SVC, C=10),
}
SOURCES = {
    "1M x 16": lambda _: blobs(),
    "shuttle": partial(large, "shuttle"),
    "Fashion-MNIST": partial(large, "fashion_mnist_14x14"),
}
CLUSTERINGS = {
    title: {name: clustering(how, source) for name, how in CLUSTERERS.items()}
    for title, source in SOURCES.items()
}
WORKS = {
    "Nearest of 256, 1M rows": {"predict": searching(our_search), "faiss": searching(faiss_search)},
    "Online gas, 100 x 16": {
        "WTANeuralGas": ours("WTANeuralGas", 100, n_epochs=1),
        "NumPy": quantizing(gas_in_numpy),
        "HesitantNeuralGas": ours("HesitantNeuralGas", 100, n_epochs=1),
    },
    "Online SOM, 10 x 10": {
        "SelfOrganizingMap": ours("SelfOrganizingMap", n_epochs=1),
        "numbasom": quantizing(by_numbasom),
        "MiniSom": quantizing(by_minisom),
    },
    "Batch SOM, 10 epochs": {
        "SelfOrganizingMap": ours("SelfOrganizingMap", n_epochs=10, algorithm="batch"),
        "python-som": quantizing(by_python_som),
    },
    **{
        f"Fashion-MNIST, {what}": {
            name: classifying(make, what) for name, make in CLASSIFIERS.items()
        }
        for what in ("fit", "predict")
    },
}


def fitting(name, **parameters):
    def set_up(_):
        X, y = blobs(4_000_000)
        return partial(getattr(pg, name)(random_state=0, **parameters).fit, X, y), lambda _: 0

    return set_up


FITS = {
    "TreeClustering": fitting("TreeClustering"),
    "SCENT": fitting("SCENT"),
    "NeuralGas": fitting("NeuralGas"),
    "SelfOrganizingMap, batch": fitting("SelfOrganizingMap", algorithm="batch"),
    "HesitantNeuralGas": fitting("HesitantNeuralGas"),
    "PrototypeClassifier": fitting("PrototypeClassifier"),
}

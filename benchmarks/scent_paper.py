"""Table 1 and Figures 5, 7, 8 and 9 of the SCENT paper, and the flat methods beside peers."""

from statistics import median_low

import numpy as np
import pandas as pd
from common import clustering_sets, is_real, on_all_cores, run, save, show, timed
from generated import nested_blobs
from matplotlib import pyplot
from minisom import MiniSom
from scent_constants import finds_levels
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from protogrove import CENT, SCENT, NeuralGas, SelfOrganizingMap
from protogrove.metrics import gamma_score, quantization_error, topographic_error
from protogrove.plots import plot_dendrogram, plot_prototypes, plot_tree, plot_u_matrix

RUNS = 30
CLASSES = {
    "iris": ["setosa", "versicolor", "virginica"],
    "wine": ["cultivar 1", "cultivar 2", "cultivar 3"],
}


def rivals(X, seed):
    """SCENT, and the flat methods at its size."""
    scent = SCENT(random_state=seed).fit(X)
    size = len(scent.prototypes_)
    side = int(np.ceil(np.sqrt(size)))
    return {
        "SCENT": scent,
        "Neural Gas": NeuralGas(size, random_state=seed).fit(X),
        "SOM": SelfOrganizingMap((side, side), random_state=seed).fit(X),
    }


def gammas(X, seed):
    models = rivals(X, seed) | {"CENT": CENT(random_state=seed).fit(X)}
    size = len(models["SCENT"].prototypes_)
    published = NeuralGas(size, relocate=False, random_state=seed)
    models["Neural Gas, relocate=False"] = published.fit(X)
    loose = clone(models["SOM"]).set_params(final_neighborhood=0.1)
    models["SOM, final_neighborhood=0.1"] = loose.fit(X)
    # Each run measures Gamma exactly on its own 1,000 rows, the same for every method.
    rows = np.random.default_rng(seed).permutation(len(X))[:1_000]
    return {
        name: ((1 + gamma_score(X[rows], model.labels_[rows])) / 2, len(model.prototypes_))
        for name, model in models.items()
    }


def table_1(args):
    """Table 1: rescaled Gamma on the 40 sets, 30 runs each"""
    sets = clustering_sets(args.data)
    runs = on_all_cores(gammas, [(X, seed) for X, _ in sets.values() for seed in range(RUNS)])
    values = np.reshape([list(one.values()) for one in runs], (len(sets), RUNS, -1, 2))
    by_set = pd.DataFrame(values[..., 0].mean(axis=1), sets, runs[0])
    summary = {
        "mean": by_set.mean(),
        "standard deviation across sets": by_set.std(),
        "mean on the real sets": by_set[list(map(is_real, sets))].mean(),
        "mean prototypes": values[..., 1].mean(axis=(0, 1)),
    }
    show(pd.DataFrame(summary), 4)
    print("SCENT is ahead of Neural Gas on", (by_set["SCENT"] > by_set["Neural Gas"]).sum(), "sets")
    for name in ("iris", "wine"):
        print(f"Median leaves on {name}:", np.median(values[list(sets).index(name), :, 0, 1]))


def levels(args):
    """Share of 120 nested samples in which the tree's first two levels are the data's"""
    print(np.mean([finds_levels({}, seed) for seed in range(100, 220)]))


def scaling(args):
    """Seconds to fit SCENT to 50 blobs in 16 columns"""
    X = make_blobs(1_000_000, 16, centers=50, cluster_std=2.5, random_state=0)[0].astype(np.float32)
    model = SCENT(random_state=0).fit(X[:1_000])
    seconds = {f"{n:,} rows": timed(model.fit, X[:n])[0] for n in (10_000, 100_000, 1_000_000)}
    show(pd.Series(seconds, name="seconds").to_frame(), 2)


def typical_seed(X):
    """The first seed that gives the median number of leaves."""
    leaves = [len(SCENT(random_state=seed).fit(X).prototypes_) for seed in range(RUNS)]
    return leaves.index(median_low(leaves))


def figures(args):
    """Figures 5, 7, 8 and 9, and a U-matrix"""
    X, _, fine = nested_blobs(2, 3, 2, seed=3, ratio=3.5)
    figure, ax = pyplot.subplots(figsize=(7.6, 3.8), layout="constrained")
    plot_tree(SCENT(random_state=0).fit(X), X, fine, max_depth=2, ax=ax).set_aspect(
        "equal", "datalim"
    )
    shapes = [entry[fine.max() + 1 :] for entry in ax.get_legend_handles_labels()]
    ax.legend(*shapes, fontsize="small", loc="upper left")
    save(figure, args, "scent-figure-5")
    trees, tree_axes = pyplot.subplots(2, 2, figsize=(9.6, 6.6), layout="constrained")
    sets = clustering_sets(args.data)
    for number, (name, classes), (left, right) in zip((7, 8), CLASSES.items(), tree_axes):
        X, y = sets[name][0], np.array(classes)[sets[name][1]]
        models = rivals(X, typical_seed(X))
        figure, axes = pyplot.subplots(1, 3, figsize=(10, 3.3), layout="constrained", sharey=True)
        for ax, (method, model) in zip(axes, models.items()):
            plot_prototypes(model, X, y, ax=ax).set_title(
                f"{method}, {len(model.prototypes_)} nodes"
            )
            ax.get_legend().remove()
            ax.label_outer()
        figure.legend(*ax.get_legend_handles_labels(), loc="outside right center", frameon=False)
        save(figure, args, f"scent-figure-{number}")
        plot_tree(models["SCENT"], X, y, ax=left).set_title(name)
        left.legend(fontsize="small", frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
        plot_dendrogram(models["SCENT"], ax=right).set_title(name)
    save(trees, args, "scent-figure-9")
    figure, ax = pyplot.subplots(figsize=(5.6, 3), layout="constrained")
    som = SelfOrganizingMap((8, 12), topology="hexagonal", random_state=0).fit(sets["iris"][0])
    plot_u_matrix(som, ax=ax)
    save(figure, args, "u-matrix")


def error_ratios(X, k, seed):
    kmeans = KMeans(k, n_init=1, random_state=seed).fit(X).inertia_
    settings = [{}, {"algorithm": "batch"}, {"relocate": False}]
    return [-NeuralGas(k, random_state=seed, **s).fit(X).score(X) / kmeans for s in settings]


def gas(args):
    """Neural Gas's squared error at the true k, as a ratio to KMeans with one start"""
    sets = clustering_sets(args.data).values()
    ratios = on_all_cores(error_ratios, [(X, y.max() + 1, s) for X, y in sets for s in range(5)])
    names = ["defaults", 'algorithm="batch"', "relocate=False"]
    show(pd.DataFrame({"geometric mean": gmean(ratios)}, names))


def map_errors(X):
    errors = {}
    for sigma in (1, 2, 3):
        peer = MiniSom(10, 10, X.shape[1], sigma=sigma, random_seed=0)
        centered = X - X.mean(axis=0)
        peer.pca_weights_init(centered)
        peer.train(centered, 50_000, random_order=True)
        scores = peer.quantization_error(centered), peer.topographic_error(centered)
        errors[f"MiniSom, sigma={sigma}"] = scores
    for setting in [{}, {"algorithm": "batch"}, {"neighborhood": 1, "final_neighborhood": 0.3}]:
        som = SelfOrganizingMap(random_state=0, **setting).fit(X)
        name = ", ".join(f"{key}={value}" for key, value in setting.items()) or "defaults"
        errors[f"protogrove, {name}"] = quantization_error(X, som), topographic_error(X, som)
    return errors


def som(args):
    """A 10 x 10 map beside MiniSom's, both after 50,000 rows, on the 40 sets"""
    runs = on_all_cores(map_errors, [(X,) for X, _ in clustering_sets(args.data).values()])
    errors = np.array([list(one.values()) for one in runs])
    columns = {
        "quantization error, as a ratio to the first": gmean(errors[..., 0] / errors[:, :1, 0]),
        "topographic error": errors[..., 1].mean(axis=0),
    }
    show(pd.DataFrame(columns, runs[0]))


PARTS = table_1, levels, scaling, figures, gas, som

if __name__ == "__main__":
    run(__doc__, *PARTS)

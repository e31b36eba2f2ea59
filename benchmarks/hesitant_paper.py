"""Table 2 and Figures 1 and 2 of the Hesitant Neural Gas paper."""

import numpy as np
import pandas as pd
from common import PAPER_SETS, on_all_cores, paper_splits, run, save, show
from matplotlib import pyplot
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from protogrove import LVQ, ClassNeuralGas, FuzzyNeuralGas, HesitantNeuralGas, WTANeuralGas
from protogrove._describe.colors import COLORS

METHODS = {
    "LVQ": LVQ,
    "WTA": WTANeuralGas,
    "Fuzzy": FuzzyNeuralGas,
    "Class": ClassNeuralGas,
    "Hesitant": HesitantNeuralGas,
}
PUBLISHED = [73.92, 97.95, 91.39, 67.91, 63.06]
RHOS = [0.05, 0.25, 0.5, 0.75, 1.0]
SHARES = [12.5, 25, 37.5, 50, 75, 87.5, 100]


def make(method, name, seed, **settings):
    neurons, rho = PAPER_SETS[name]
    settings |= {"rho": rho} if method == "Hesitant" else {}
    return METHODS[method](neurons, n_epochs=200, random_state=seed, **settings)


def error(data, method, name, share=100, init="classwise"):
    errors = []
    for seed, (X, y, X_test, y_test) in enumerate(paper_splits(data, name)):
        hidden = np.random.default_rng(seed).permutation(len(y))[round(len(y) * share / 100) :]
        y[hidden] = -1
        model = make(method, name, seed, init=init, unlabeled=-1).fit(X, y)
        errors.append(100 * (1 - model.score(X_test, y_test)))
    return np.mean(errors)


def table_2(args):
    """Table 2: test error in percent, over 30 splits"""

    def errors(init):
        jobs = [(args.data, method, name, 100, init) for name in PAPER_SETS for method in METHODS]
        values = np.reshape(on_all_cores(error, jobs), (len(PAPER_SETS), -1))
        return pd.DataFrame(values, PAPER_SETS, METHODS)

    table = errors("classwise")
    table.loc["sum"] = table.sum()
    table.loc['sum with init="random"'] = errors("random").sum()
    table.loc["the paper's sum"] = PUBLISHED
    show(table, 1)


def figure_1(args):
    """Figure 1: positive decisions on iris, by rho"""
    X, y, _, _ = next(paper_splits(args.data, "iris"))
    figure, ax = pyplot.subplots(figsize=(6.4, 3.6), layout="constrained")
    counts = {}
    for rho, color in zip(RHOS, pyplot.cm.viridis(np.linspace(0.85, 0, 5))):
        model = make("Hesitant", "iris", 0).set_params(rho=rho).fit(X, y)
        counts[rho] = model.positive_decisions_[[0, 9, 49, 199]]
        ax.plot(range(1, 201), model.positive_decisions_, color=color, label=f"rho = {rho}")
    ax.set(xlabel="epoch", ylabel="positive decisions", xscale="log", xlim=(1, 200), ylim=(0, None))
    ax.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100, 200], map(str, ticks))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend()
    save(figure, args, "hesitant-figure-1")
    show(pd.DataFrame(counts, [f"epoch {epoch}" for epoch in (1, 10, 50, 200)]).add_prefix("rho "))


def figure_2(args):
    """Figure 2: mean error with fewer than half of the labels"""
    methods = list(METHODS)[1:]
    jobs = [(args.data, m, name, share) for name in PAPER_SETS for m in methods for share in SHARES]
    errors = np.reshape(on_all_cores(error, jobs), (len(PAPER_SETS), len(methods), -1))
    figure, axes = pyplot.subplots(2, 3, figsize=(10, 5.6), layout="constrained", sharex=True)
    for ax, name, curves in zip(axes.flat, PAPER_SETS, errors):
        for method, curve, marker, color in zip(methods, curves, "s^Do", COLORS[3::-1]):
            ax.plot(SHARES, curve, marker=marker, markersize=4, color=color, label=method)
        ax.set(title=name, xticks=[12.5, 25, 50, 75, 100])
        ax.xaxis.set_major_formatter("{x:g}")
        ax.spines[["top", "right"]].set_visible(False)
    axes[0, 0].legend()
    figure.supxlabel("training rows that are labelled, %")
    figure.supylabel("test error, %")
    save(figure, args, "hesitant-figure-2")
    show(pd.DataFrame(errors[:, :, :3].mean(axis=2), PAPER_SETS, methods), 1)


def searched(data, name):
    chosen, errors = [], []
    for seed, (X, y, X_test, y_test) in enumerate(paper_splits(data, name)):
        folds = StratifiedKFold(3, shuffle=True, random_state=seed)
        search = GridSearchCV(make("Hesitant", name, seed), {"rho": RHOS}, cv=folds).fit(X, y)
        chosen.append(search.best_params_["rho"])
        errors.append(100 * (1 - search.score(X_test, y_test)))
    return [max(RHOS, key=chosen.count), PAPER_SETS[name][1], np.mean(errors)]


def rho(args):
    """rho by three-fold cross-validation within each training part"""
    rows = on_all_cores(searched, [(args.data, name) for name in PAPER_SETS])
    table = pd.DataFrame(rows, PAPER_SETS, ["chosen most often", "the paper's", "test error"])
    table.loc["sum"] = [np.nan, np.nan, table["test error"].sum()]
    show(table, 2)


PARTS = table_2, figure_1, figure_2, rho

if __name__ == "__main__":
    run(__doc__, *PARTS)

"""Figures of fitted models. They need matplotlib, which the extra `plot` installs.

Each function draws on `ax`, or on a new figure, and returns the axes. Data of more than two
columns is shown on its first two principal components.
"""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from ._cluster.base import Clusterer, clusterer_view
from ._describe.colors import COLORS
from ._geometry.projection import Projection
from ._rows.labels import as_labels, is_labelled
from ._rows.sampling import subset
from ._tree.tree import Tree

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection, PolyCollection
except ImportError as error:
    raise ImportError("protogrove.plots needs matplotlib: install the extra `plot`.") from error

__all__ = ["plot_dendrogram", "plot_prototypes", "plot_tree", "plot_u_matrix"]

_MOST_ROWS = 5_000
_MOST_NAMED_LEAVES = 15
_LEVEL_MARKERS = "os^Dv"
_INK, _UNLABELLED = "#222222", "#c4c4c4"
_ROW_STYLE = {"s": 14, "alpha": 0.7, "linewidths": 0}


def plot_prototypes(
    model: Any, X: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """The prototypes over the rows, which take their colors from `y` or else from the model.

    Parameters
    ----------
    model : fitted estimator
    X : array of shape (n_rows, n_features)
    y : array of shape (n_rows,), optional
        Labels that color the rows.
    ax : matplotlib Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import NeuralGas
    >>> from protogrove.plots import plot_prototypes
    >>> X, y = load_iris(return_X_y=True)
    >>> plot_prototypes(NeuralGas(9, random_state=0).fit(X), X, y).get_xlabel()
    'component 1 (92% of variance)'
    """
    ax, project, color_of = _draw_rows(model, X, y, ax)
    points = project(model.prototypes_)
    labels = model.prototype_labels_ if is_classifier(model) else [None] * len(points)
    if not is_classifier(model) and (grid := clusterer_view(model).grid):
        ax.add_collection(LineCollection(list(points[grid.adjacent]), colors=_INK, linewidths=0.6))
    _scatter(
        ax,
        points,
        s=70 if len(points) < 30 else 24,
        c=[color_of.get(label, "white") for label in labels],
        edgecolors=_INK,
        linewidths=1.3,
        zorder=3,
    )
    return ax


def plot_tree(
    model: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    max_depth: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The tree over the rows, down to `max_depth`, with a marker for each level.

    Parameters
    ----------
    model : fitted TreeClustering, SCENT or CENT
    X : array of shape (n_rows, n_features)
    y : array of shape (n_rows,), optional
        Labels that color the rows.
    max_depth : int, optional
    ax : matplotlib Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import SCENT
    >>> from protogrove.plots import plot_tree
    >>> X, y = load_iris(return_X_y=True)
    >>> plot_tree(SCENT(random_state=0).fit(X), X, max_depth=2).figure.savefig("tree.png")
    """
    tree = _tree_of(model)
    ax, project, _ = _draw_rows(model, X, y, ax)
    points = project(tree.prototype)
    depth = np.array([path.count("/") + bool(path) for path in tree.paths()])
    for level in range(depth.max() + 1)[: None if max_depth is None else max_depth + 1]:
        nodes = np.flatnonzero(depth == level)
        if level:
            edges = np.stack([points[nodes], points[tree.parent[nodes]]], axis=1)
            ax.add_collection(LineCollection(list(edges), colors=_INK, linewidths=1.6 / level**0.7))
        _scatter(
            ax,
            points[nodes],
            s=max(90 - 18 * level, 16),
            marker=_LEVEL_MARKERS[min(level, 4)],
            c="white" if level else _INK,
            edgecolors=_INK,
            zorder=10 - min(level, 7),
            label=["root", "level 1", "level 2", "level 3", "deeper", None][min(level, 5)],
        )
    _legend(ax)
    return ax


def plot_dendrogram(model: Any, *, ax: Axes | None = None) -> Axes:
    """The tree by height.

    Parameters
    ----------
    model : Tree, or a fitted estimator that has one
    ax : matplotlib Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import TreeClustering
    >>> from protogrove.plots import plot_dendrogram
    >>> X, y = load_iris(return_X_y=True)
    >>> plot_dendrogram(TreeClustering(random_state=0).fit(X)).get_ylabel()
    'height'
    """
    tree, ax = _tree_of(model), ax or _new_axes()
    cluster = np.full(tree.n_nodes, -1)
    if model is not tree and (grouping := clusterer_view(model)).evidence:
        cluster[: tree.n_leaves] = grouping.leaf_groups
    children, order, pending = tree.children(), [], [tree.root]
    while pending:
        node = pending.pop()
        pending += children[node][::-1]
        order += [] if children[node] else [node]
    x = np.concatenate([np.argsort(order), np.zeros(tree.n_nodes - tree.n_leaves)])
    lines, colors = [], []
    for node in range(tree.n_leaves, tree.n_nodes):
        below, top = children[node], tree.height[node]
        x[node] = (x[below].min() + x[below].max()) / 2
        cluster[node] = cluster[below[0]] if np.ptp(cluster[below]) == 0 else -1
        for child in below:
            lines.append([(x[child], tree.height[child]), (x[child], top), (x[node], top)])
            colors.append(COLORS[cluster[child] % len(COLORS)] if cluster[child] >= 0 else _INK)
    ax.add_collection(LineCollection(lines, colors=colors, linewidths=1.3))
    named = order if len(order) <= _MOST_NAMED_LEAVES else []
    ax.set_xticks(range(len(named)), [f"{leaf}\n({tree.weight[leaf]:,.0f})" for leaf in named])
    ax.set_xlabel("leaf (rows)" if named else f"{len(order):,} leaves")
    ax.set(xlim=(-0.7, len(order) - 0.3), ylim=(0, 1.05 * tree.height[-1] or 1), ylabel="height")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_u_matrix(som: Any, *, ax: Axes | None = None) -> Axes:
    """A `SelfOrganizingMap`'s units, darker where their neighbors are farther away.

    Parameters
    ----------
    som : fitted SelfOrganizingMap
    ax : matplotlib Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from protogrove import SelfOrganizingMap
    >>> from protogrove.plots import plot_u_matrix
    >>> X, y = load_iris(return_X_y=True)
    >>> plot_u_matrix(SelfOrganizingMap((6, 6), random_state=0).fit(X)).figure.savefig("map.png")
    """
    distances, ax = som.u_matrix().ravel(), ax or _new_axes()
    sides, radius = (6, 3**-0.5) if som.topology == "hexagonal" else (4, 2**-0.5)
    angles = np.pi * (2 * np.arange(sides) + 1) / sides
    corners = som.positions_[:, None] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    units = PolyCollection(list(corners), array=distances, cmap="cividis_r", edgecolors="white")
    ax.add_collection(units)
    ax.autoscale()
    ax.invert_yaxis()
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.figure.colorbar(units, ax=ax, label="mean distance to adjacent units", shrink=0.8)
    return ax


def _new_axes() -> Axes:
    return pyplot.subplots(layout="constrained")[1]


def _tree_of(model: Any) -> Tree:
    if isinstance(model, Tree):
        return model
    check_is_fitted(model)
    tree = clusterer_view(model).tree if isinstance(model, Clusterer) else None
    if tree is None:
        raise TypeError(f"{type(model).__name__} has no tree. Use TreeClustering, SCENT or CENT.")
    return tree


def _draw_rows(
    model: Any, X: Any, y: Any, ax: Axes | None
) -> tuple[Axes, Projection, dict[Any, str]]:
    """Scatter the rows. Returns the axes, the projection and each label's color."""
    check_is_fitted(model)
    table = validate_data(model, X, reset=False)
    labels = as_labels(model.predict(X) if y is None else y, len(table))
    given = is_labelled(labels, model.unlabeled_ if is_classifier(model) else None)
    groups = pd.factorize(labels[given], sort=True)[1].tolist()
    color_of = dict(zip(groups, cycle(COLORS)))
    shown = subset(len(table), _MOST_ROWS, np.random.default_rng(0))
    project = Projection.of(table[shown], getattr(model, "feature_names_in_", None))
    points, labels, given, ax = (
        project(table[shown]),
        labels[shown],
        given[shown],
        ax or _new_axes(),
    )
    is_named = len(groups) <= len(COLORS) and (y is not None or is_classifier(model))
    if not given.all():
        _scatter(ax, points[~given], c=_UNLABELLED, label="unlabelled", **_ROW_STYLE)
    for label, color in color_of.items():
        name = str(label) if is_named else None
        _scatter(ax, points[given][labels[given] == label], c=color, label=name, **_ROW_STYLE)
    if is_named:
        _legend(ax)
    ax.set_xlabel(project.titles[0], parse_math=False)
    ax.set_ylabel(project.titles[1], parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax, project, color_of


def _scatter(ax: Axes, points: np.ndarray, **style: Any) -> None:
    ax.scatter(points[:, 0], points[:, 1], **style)


def _legend(ax: Axes) -> None:
    legend = ax.legend(fontsize="small", framealpha=0.8, handletextpad=0.2)
    for text in legend.get_texts():
        text.set_parse_math(False)  # A label such as "$5 to $9" is no formula.

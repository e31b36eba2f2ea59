import io

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError

from protogrove import SCENT, ClassNeuralGas, NeuralGas, SelfOrganizingMap
from protogrove.plots import plot_dendrogram, plot_prototypes, plot_tree, plot_u_matrix
from tests.estimators import ESTIMATORS, make

X, Y = load_iris(return_X_y=True)


@pytest.fixture(autouse=True)
def every_figure_renders():
    pyplot.switch_backend("agg")
    yield
    try:
        for number in pyplot.get_fignums():
            pyplot.figure(number).savefig(io.BytesIO(), dpi=20)
    finally:
        pyplot.close("all")


def dots(ax):
    return [drawn for drawn in ax.collections if isinstance(drawn, PathCollection)]


def lines(ax):
    found = (drawn for drawn in ax.collections if isinstance(drawn, LineCollection))
    return [segment for drawn in found for segment in drawn.get_segments()]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_rows_and_prototypes_lie_on_the_first_two_components(estimator):
    model = make(estimator, n_epochs=5).fit(X, Y)
    *rows, prototypes = dots(plot_prototypes(model, X, Y))
    assert [len(group.get_offsets()) for group in rows] == [50, 50, 50]
    expected = PCA(2).fit(X).transform(model.prototypes_)
    assert_allclose(np.abs(prototypes.get_offsets()), np.abs(expected), atol=1e-6)


def test_two_columns_are_shown_as_they_are_under_their_names_on_the_given_axes():
    frame = pd.DataFrame(X[:, :2], columns=["from $a_ to $b", "width"])
    model, ax = NeuralGas(3, random_state=0).fit(frame), pyplot.subplots()[1]
    assert plot_prototypes(model, frame, ax=ax) is ax
    assert [ax.get_xlabel(), ax.get_ylabel()] == frame.columns.tolist()
    assert_allclose(dots(ax)[-1].get_offsets(), model.prototypes_)


@pytest.mark.parametrize("marker", [-1, None, np.nan, pd.NA])
def test_a_prototype_has_its_class_color_and_unlabelled_rows_are_drawn_apart(marker):
    names = ["$1_ to $5", "large", "medium"]
    y = [marker if row % 2 else names[label] for row, label in enumerate(Y)]
    model = ClassNeuralGas(3, n_epochs=5, random_state=0).fit(X, y)
    ax = plot_prototypes(model, X, y)
    unlabelled, *classes, prototypes = dots(ax)
    assert legend(ax) == ["unlabelled", *names]
    assert len(unlabelled.get_offsets()) == 75
    colors = [to_hex(group.get_facecolor()[0]) for group in classes]
    assert list(map(to_hex, prototypes.get_facecolor())) == colors


def test_a_map_is_drawn_with_its_grid():
    som = SelfOrganizingMap((3, 4), n_epochs=2, random_state=0).fit(X)
    assert len(lines(plot_prototypes(som, X))) == 3 * 3 + 2 * 4


def test_a_large_table_is_sampled():
    rows = np.random.default_rng(0).normal(size=(20_000, 1))
    *groups, _ = dots(plot_prototypes(NeuralGas(2, random_state=0).fit(rows), rows))
    assert sum(len(group.get_offsets()) for group in groups) == 5_000


def test_the_tree_has_an_edge_for_each_node_down_to_the_depth_asked():
    model = SCENT(random_state=0).fit(X)
    tree = model.tree_
    assert len(lines(plot_tree(model, X))) == tree.n_nodes - 1
    top = plot_tree(model, X, max_depth=1)
    assert len(lines(top)) == len(tree.children()[tree.root])
    assert legend(top) == ["root", "level 1"]


def test_the_dendrogram_joins_each_node_at_its_parents_height():
    tree = SCENT(random_state=0).fit(X).tree_
    ax = plot_dendrogram(tree)
    drawn = sorted((line[0, 1], line[-1, 1]) for line in lines(ax))
    assert drawn == sorted(zip(tree.height[:-1], tree.height[tree.parent[:-1]]))
    leaves = [int(label.get_text().split()[0]) for label in ax.get_xticklabels()]
    assert leaves == sorted(range(tree.n_leaves), key=tree.paths().__getitem__)


def test_a_tree_of_one_leaf():
    model = SCENT().fit(X[:1])
    assert lines(plot_tree(model, X[:1])) == lines(plot_dendrogram(model)) == []


@pytest.mark.parametrize(("topology", "sides"), [("rectangular", 4), ("hexagonal", 6)])
def test_the_units_of_a_u_matrix_tile_the_map(topology, sides):
    som = SelfOrganizingMap((3, 4), topology=topology, n_epochs=2, random_state=0).fit(X)
    (units,) = plot_u_matrix(som).collections
    assert_allclose(units.get_array(), som.u_matrix().ravel())
    corners = [path.vertices[:sides] for path in units.get_paths()]
    assert_allclose(np.mean(corners, axis=1), som.positions_, atol=1e-12)
    assert np.sum(pdist(np.vstack([corners[0], corners[4]])) < 1e-9) == 2  # A shared side.


def test_a_model_that_cannot_be_drawn_is_refused():
    with pytest.raises(NotFittedError):
        plot_tree(SCENT(), X)
    with pytest.raises(TypeError, match="NeuralGas has no tree"):
        plot_dendrogram(NeuralGas(2).fit(X))

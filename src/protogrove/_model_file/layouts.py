"""What format version 1 stores of each estimator.

The names on the left are the file's, and never change. If an attribute is renamed, only the name
on the right follows it. A field that is added later must be optional, or needs a new version.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .fields import (
    Field,
    Floats,
    Integers,
    Labels,
    Length,
    Marks,
    Value,
    between,
    dict_of,
    is_count,
    is_scalar,
    is_text,
    is_texts,
    require,
)


class Layout(NamedTuple):
    fields: dict[str, Field]
    # What no single field can tell. Kernels check no bounds, so they rely on this.
    check: Callable[[Any], None] = lambda model: None


def _check_tree(model: Any) -> None:
    parent, n_leaves = model.tree_.parent, len(model.prototypes_)
    nodes = np.arange(len(parent))
    require(parent[-1] == -1 and (parent > nodes)[:-1].all(), "a node stands after its parent")
    require(
        n_leaves <= len(nodes) and np.array_equal(np.unique(parent[:-1]), nodes[n_leaves:]),
        "the tree's leaves are not its prototypes",
    )


def _check_clusters(model: Any) -> None:
    _check_tree(model)
    count, clusters = model.n_clusters_, model.leaf_clusters_
    require(
        count == len(np.unique(clusters)) == len(set(zip(clusters, model.tree_.cut(count)))),
        "the clusters are not a cut of the tree",
    )


def _check_grid(model: Any) -> None:
    x, y = model.positions_.T
    columns = int(np.count_nonzero(y == 0)) or 1
    row, column = np.divmod(np.arange(len(x)), columns)
    rectangular = np.array_equal(x, column) and np.array_equal(y, row)
    hexagonal = np.array_equal(x, column + row % 2 / 2) and np.allclose(y, row * np.sqrt(3) / 2)
    require(len(x) % columns == 0 and (rectangular or hexagonal), "the map's units are no grid")


def _check_class_order(model: Any) -> None:
    require((np.diff(model._codes) >= 0).all(), "the prototypes are not in the order of classes")


def _check_columns(encoder: Any) -> None:
    columns, categories, widths = encoder.columns_, encoder.categories_, encoder._widths
    counts = [len(categories[c]) if c in categories else widths.get(c, 1) for c in columns]
    require(
        all(counts) and sum(counts) == len(encoder.medians_) and len(set(columns)) == len(columns),
        "the encoder's columns do not make up its features",
    )
    require(
        all(len(set(values)) == len(values) for values in categories.values()),
        "a category is listed twice",
    )


_ABOVE_ZERO = 5e-324

_PROTOTYPES = {
    "n_features": Length("n_features_in_", "features"),
    "feature_names": Labels("feature_names_in_", "features", optional=True),
    "prototypes": Floats("prototypes_", ("prototypes", "features")),
}
_TREE = _PROTOTYPES | {
    "tree_parent": Integers("tree_.parent", ("nodes",), below="nodes", least=-1),
    "tree_prototype": Floats("tree_.prototype", ("nodes", "features")),
    "tree_radius": Floats("tree_.radius", ("nodes",), least=0),
    "tree_height": Floats("tree_.height", ("nodes",), least=0),
    "tree_weight": Floats("tree_.weight", ("nodes",), least=_ABOVE_ZERO),
}
_CLUSTERS = _TREE | {
    "n_clusters": Length("n_clusters_", "clusters"),
    "leaf_clusters": Integers("leaf_clusters_", ("prototypes",), below="clusters"),
    "cluster_strength": Floats("cluster_strength_", ("clusters",), least=0),
    "usual_distance": Floats("_usual", ("prototypes",), least=_ABOVE_ZERO),
}
_QUANTIZER = _PROTOTYPES | {
    "n_epochs": Value("n_epochs_", is_count, optional=True),
    "n_rows_seen": Value("n_rows_seen_", is_count),
    "progress": Value("progress_", between(0, 1)),
}
_MAP = _QUANTIZER | {"positions": Floats("positions_", ("prototypes", 2))}
_CLASSIFIER = _PROTOTYPES | {
    "classes": Labels("classes_", "classes"),
    "prototype_classes": Integers("_codes", ("prototypes",), below="classes"),
    "unlabeled": Value("unlabeled_", is_scalar),
}
_ONLINE = _CLASSIFIER | {
    "n_epochs": Value("n_epochs_", is_count),
    "sharpness": Value("_sharpness", between(0, 1e9)),
}
_FUZZY = _ONLINE | {"memberships": Floats("memberships_", ("prototypes", "classes"))}
_HESITANT = _FUZZY | {"positive_decisions": Integers("positive_decisions_", ("epochs",))}
_BELLS = _CLASSIFIER | {
    "center": Floats("_center", ("features",)),
    "low": Floats("_low", ("features",)),
    "high": Floats("_high", ("features",)),
    "metric": Floats("metric_", ("features", "rank")),
    "sharpness": Floats("_sharpness", ("prototypes",), least=_ABOVE_ZERO),
    "height": Floats("_height", ("prototypes",)),
    "temperature": Value("_temperature", between(1e-3, 1e3)),
    "feature_importances": Floats("feature_importances_", ("features",), least=0),
}
_ENCODER = {
    "n_columns": Length("n_features_in_", "columns"),
    "column_names": Labels("feature_names_in_", "columns", optional=True),
    "columns": Value("columns_", is_texts),
    "ignored": Value("ignored_", dict_of(is_text)),
    "categories": Value("categories_", dict_of(is_texts)),
    "vector_widths": Value("_widths", dict_of(is_count)),
    "medians": Floats("medians_", ("features",)),
    "center": Floats("_center", ("features",)),
    "spread": Floats("_spread", ("features",), least=_ABOVE_ZERO),
    "quantiles": Marks("_marks", ("features", 257)),
}

LAYOUTS = {
    "CENT": Layout(_TREE, _check_tree),
    "ClassNeuralGas": Layout(_ONLINE),
    "FuzzyNeuralGas": Layout(_FUZZY),
    "HesitantNeuralGas": Layout(_HESITANT),
    "LVQ": Layout(_ONLINE),
    "NeuralGas": Layout(_QUANTIZER),
    "PrototypeClassifier": Layout(_BELLS, _check_class_order),
    "SCENT": Layout(_TREE, _check_tree),
    "SelfOrganizingMap": Layout(_MAP, _check_grid),
    "TableEncoder": Layout(_ENCODER, _check_columns),
    "TreeClustering": Layout(_CLUSTERS, _check_clusters),
    "WTANeuralGas": Layout(_ONLINE),
}

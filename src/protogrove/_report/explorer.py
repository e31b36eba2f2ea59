"""The data behind the linked tree, scatter plot and profile, which every report has."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._describe.traits import Profiler
from .._geometry.layout import Layout
from .._geometry.neighbors import nearest_others
from .._geometry.projection import Projection
from .._kernels.frame import Frame
from .._rows.threads import in_background, serial_blas
from .columns import as_feature, as_json, chosen_features, other_columns, rounded, short, title
from .data import PredictedRows, ReportData, highest, topics_of, variables_of
from .hierarchy import Hierarchy, NodeDescriber

_ROWS = 10_000
_ROW_BYTES = 1_300_000  # With all else, a page then stays under 3 MB.
_NODE_BYTES = 60
_DESCRIBED_NODES = 1_000
_PICKING_GROUPS = 24
_TYPICAL_ROWS = 5
_NEIGHBORS = 10
_WORTH_A_MAP = 0.05  # of the rows' neighbors. Short of that, axes that mean something are better.
_LISTED_BYTES = 650_000


class Explorer:
    """Settles which rows and features the page holds, and describes each node by them."""

    def __init__(
        self, report: ReportData, sample: PredictedRows, hierarchy: Hierarchy, wanted: np.ndarray
    ):
        self.report, self.hierarchy = report, hierarchy
        self.variables, self.owners = variables_of(report)
        self.names = [title(variable.name) for variable in self.variables]
        self.separation = self._separation(sample)
        self.topics, self._shown = topics_of(report, sample), np.arange(len(self.variables))
        # Numbered columns beside prose may be its vector, but may as well be sensors, so they stay.
        elements = np.array([variable.kind == "element" for variable in self.variables])
        if self.topics and elements.any():
            self._fold(elements, ", ".join(self.topics.columns))
        self.features = self._shown[chosen_features(self.separation[:, self._shown])]
        shown = sample.without_noise()._replace(values=sample.values[:, self.features])
        variables = [self.variables[f] for f in self.features]
        self._describer = NodeDescriber(shown, variables, hierarchy, self.topics)
        count = min(_ROWS, len(sample.X))
        room = max(_ROW_BYTES - _NODE_BYTES * len(hierarchy.parent), _ROW_BYTES // 8)
        while True:
            self.sample = sample.thinned(count, hierarchy.leaf_groups[sample.leaf], wanted)
            self.cells = self._cells()
            excess = len(as_json(self.cells)) / room
            if excess <= 1 or count == 1:
                break
            count = max(int(count / excess * 0.95), 1)
        with serial_blas(), in_background(partial(Projections, self.sample), None) as overview:
            self.sample = self.sample.without_noise()
            self._nodes, self._overview = self._described_nodes(), overview()

    def data(self) -> dict[str, Any]:
        sample, tree = self.sample, self.hierarchy
        return self.cells | {
            "nFeatures": len(self._shown),
            # Noise lies past the last leaf.
            "places": np.where(
                sample.noise, len(tree.leaf_sizes), tree.places(sample.leaf)
            ).tolist(),
            "fair": sample.fair.astype(int).tolist(),
            "overview": self._overview.rows(),
            "mapFirst": self._overview.needs_map(tree.leaf_groups[sample.leaf]),
            "everyRow": _every_row(self.report.predicted.every_row),
            "axes": self._axes(),
            "nodes": self._nodes,
            "groups": tree.groups,
        }

    def projected(self, X: np.ndarray) -> list[list[float | None]]:
        return self._overview.others(X)

    def by_variable(self, scores: np.ndarray) -> np.ndarray:
        """Scores of the features, summed for each variable."""
        return np.bincount(self.owners, scores, len(self.variables))

    def _fold(self, elements: np.ndarray, name: str) -> None:
        """A text's elements say nothing to a reader. The first stands for all, under its name."""
        first, best = int(elements.argmax()), self.separation[:, elements].max(axis=1)
        self._shown, self.names[first] = np.flatnonzero(~elements), title(name)
        self.owners = np.where(elements[self.owners], first, self.owners)
        self.separation[:, elements] = 0
        self.separation[:, first] = best

    def _separation(self, sample: PredictedRows) -> np.ndarray:
        """For each of the largest groups, how well each feature tells it from the rest."""
        profiler, groups = Profiler(sample.values, self.variables), self.hierarchy.leaf_groups
        sizes = np.bincount(groups, self.hierarchy.leaf_sizes)
        if len(sizes) == 1:
            return np.sqrt(self.by_variable(sample.X.var(axis=0)))[None]
        largest = np.argsort(-sizes, kind="stable")[:_PICKING_GROUPS]
        return np.array([profiler.strengths(groups[sample.leaf] == g)[0] for g in largest])

    def _cells(self) -> dict[str, Any]:
        values = self.sample.values
        return {
            "ids": [short(label, 40) for label in self.sample.rows.index],
            "features": [as_feature(self.variables[f], values[:, f]) for f in self.features],
            "columns": other_columns(
                self.report, self.sample, self.topics.columns if self.topics else []
            ),
        }

    def _axes(self) -> list[tuple[str, list[int]]]:
        """Each component's title, and the page's features that lead it. Two features need none."""
        if len(self.owners) <= 2:
            return []
        projection = self._overview.projection
        loads = (self.by_variable(axis**2)[self.features] for axis in projection.axes.T)
        leaders = ([int(f) for f in highest(own, 2) if own[f] >= 0.1] for own in loads)
        return list(zip(projection.titles, leaders))

    def _described_nodes(self) -> list[dict[str, Any]]:
        tree, counted = self.hierarchy, np.flatnonzero(self.sample.fair)
        nodes = [
            {"parent": parent, "size": size, "span": span}
            for parent, size, span in zip(
                tree.parent.tolist(), rounded(tree.sizes, 6), tree.spans.tolist()
            )
        ]
        sample = self.sample.take(counted)
        places, gaps = tree.places(sample.leaf), np.isnan(sample.values).sum(axis=1)
        is_group = np.isin(np.arange(len(nodes)), tree.groups)
        is_root = tree.parent < 0
        for node in np.lexsort((-tree.sizes, ~is_group, ~is_root))[:_DESCRIBED_NODES]:
            nodes[node] |= self._describer.of(node)
            if len(rows := np.flatnonzero(tree.holds(node, places))):
                typical = rows[_typical(sample.X[rows], gaps[rows])]
                nodes[node]["typical"] = counted[typical].tolist()
        return nodes


def _typical(X: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The rows nearest to the middle. Filled gaps would make a row look more typical than it is."""
    distance = ((X - np.median(X[:: len(X) // 200 + 1], axis=0)) ** 2).sum(axis=1)
    order = np.lexsort((distance, gaps > np.median(gaps)))
    # Copies of a row, which are common among texts, come last.
    is_copy = np.diff(distance[order], prepend=-1) == 0
    return order[np.argsort(is_copy, kind="stable")[:_TYPICAL_ROWS]]


class Projections:
    """All features in two dimensions, twice: on principal components, and by nearest neighbors."""

    def __init__(self, sample: PredictedRows) -> None:
        self.projection = _projection(sample.X[sample.fair])
        self._flat = self.projection(sample.X)
        # Up to two features are a picture as they are.
        self._layout = Layout.of(sample.X) if sample.X.shape[1] > 2 else None

    def rows(self) -> list[list[float | None]]:
        """The two components, and then the map's two directions."""
        layout = self._layout
        return _listed(self._flat, layout.points[layout.places]) if layout else []

    def others(self, X: np.ndarray) -> list[list[float | None]]:
        """The same for points that are no rows, such as prototypes."""
        return _listed(self.projection(X), self._layout(X)) if self._layout else []

    def needs_map(self, groups: np.ndarray) -> bool:
        """Whether the components mix the rows' groups noticeably more than the map does."""
        if self._layout is None:
            return False
        rows = np.unique(self._layout.places, return_index=True)[1]
        if len(rows) <= _NEIGHBORS:
            return False
        flat, mapped = (_mixing(P, groups[rows]) for P in (self._flat[rows], self._layout.points))
        return flat - mapped > _WORTH_A_MAP


def _projection(X: np.ndarray) -> Projection:
    """Made without the wildest rows, each of which could claim an axis for itself."""
    distance = np.linalg.norm(X - np.median(X, axis=0), axis=1)
    return Projection.of(X[distance <= 3 * np.quantile(distance, 0.95)])


def _listed(flat: np.ndarray, mapped: np.ndarray) -> list[list[float | None]]:
    return [*(rounded(axis, 4) for axis in flat.T), *mapped.T.round(2).tolist()]


def _mixing(points: np.ndarray, groups: np.ndarray) -> float:
    neighbors = nearest_others(Frame.around(points).enter(points), _NEIGHBORS).prototype
    return float(np.mean(groups[neighbors] != groups[:, None]))


def _every_row(rows: pd.DataFrame | None) -> dict[str, Any] | None:
    """For the download. None if there is no room. Row numbers come in runs, as for `range`."""
    if rows is None:
        return None
    if rows.index.dtype.kind in "iu" and abs(ids := rows.index.to_numpy()).max() < 2**53:
        starts = np.flatnonzero(np.append(True, np.diff(ids) != 1))
        runs: list[Any] = np.column_stack([ids[starts], ids[np.roll(starts, -1) - 1] + 1]).tolist()
    else:
        runs = list(map(str, rows.index))
    noise = np.flatnonzero(rows["noise"]).tolist()
    listed = {"runs": runs, "leaves": rows["leaf"].tolist(), "noise": noise}
    return listed if len(as_json(listed)) <= _LISTED_BYTES else None

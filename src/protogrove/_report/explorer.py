"""The data behind the linked tree, projection and profile, which every report has."""

from typing import Any

import numpy as np

from .._describe.traits import Profiler
from .columns import as_feature, as_json, chosen_features, other_columns, rounded, short, title
from .every_row import every_row
from .hierarchy import Hierarchy
from .overview import Overview
from .portraits import Portraits
from .sample import Sample, aspects_of, highest, topics_of
from .study import Study

_ROWS = 10_000
_ROW_BYTES = 1_300_000  # With all else, a page then stays under 3 MB.
_NODE_BYTES = 60
_DESCRIBED_NODES = 1_000
_PICKING_GROUPS = 24
_TYPICAL_ROWS = 5


class Explorer:
    """Settles which rows and features the page holds, and describes each node by them."""

    def __init__(self, study: Study, sample: Sample, hierarchy: Hierarchy, wanted: np.ndarray):
        self.study, self.hierarchy = study, hierarchy
        self.aspects, self.owners = aspects_of(study)
        self.names = [title(aspect.name) for aspect in self.aspects]
        self.separation = self._separation(sample)
        self.topics, self._told = topics_of(study, sample), np.arange(len(self.aspects))
        # Numbered columns beside prose may be its vector, but may as well be sensors, so they stay.
        elements = np.array([aspect.kind == "element" for aspect in self.aspects])
        if self.topics and elements.any():
            self._fold(elements, ", ".join(self.topics.columns))
        self.features = self._told[chosen_features(self.separation[:, self._told])]
        shown = sample.without_noise()._replace(values=sample.values[:, self.features])
        aspects = [self.aspects[f] for f in self.features]
        self._portraits = Portraits(shown, aspects, hierarchy, self.topics)
        count = min(_ROWS, len(sample.X))
        room = max(_ROW_BYTES - _NODE_BYTES * len(hierarchy.parent), _ROW_BYTES // 8)
        while True:
            self.sample = sample.thinned(count, hierarchy.leaf_groups[sample.leaf], wanted)
            self.cells = self._cells()
            excess = len(as_json(self.cells)) / room
            if excess <= 1 or count == 1:
                break
            count = max(int(count / excess * 0.95), 1)
        self._overview = Overview(self.sample)
        self.sample = self.sample.without_noise()

    def data(self) -> dict[str, Any]:
        sample, tree = self.sample, self.hierarchy
        return self.cells | {
            "nFeatures": len(self._told),
            # Noise lies past the last leaf.
            "places": np.where(
                sample.noise, len(tree.leaf_sizes), tree.places(sample.leaf)
            ).tolist(),
            "fair": sample.fair.astype(int).tolist(),
            "overview": self._overview.rows(),
            "mapFirst": self._overview.needs_map(tree.leaf_groups[sample.leaf]),
            "everyRow": every_row(self.study.units),
            "axes": self._axes(),
            "nodes": self._nodes(),
            "groups": tree.groups,
        }

    def projected(self, X: np.ndarray) -> list[list[float | None]]:
        return self._overview.others(X)

    def by_aspect(self, scores: np.ndarray) -> np.ndarray:
        """Scores of the features, summed for each aspect."""
        return np.bincount(self.owners, scores, len(self.aspects))

    def _fold(self, elements: np.ndarray, name: str) -> None:
        """A text's elements say nothing to a reader. The first stands for all, under its name."""
        first, best = int(elements.argmax()), self.separation[:, elements].max(axis=1)
        self._told, self.names[first] = np.flatnonzero(~elements), title(name)
        self.owners = np.where(elements[self.owners], first, self.owners)
        self.separation[:, elements] = 0
        self.separation[:, first] = best

    def _separation(self, sample: Sample) -> np.ndarray:
        """For each of the largest groups, how well each feature tells it from the rest."""
        profiler, groups = Profiler(sample.values, self.aspects), self.hierarchy.leaf_groups
        sizes = np.bincount(groups, self.hierarchy.leaf_sizes)
        if len(sizes) == 1:
            return np.sqrt(self.by_aspect(sample.X.var(axis=0)))[None]
        largest = np.argsort(-sizes, kind="stable")[:_PICKING_GROUPS]
        return np.array([profiler.strengths(groups[sample.leaf] == g)[0] for g in largest])

    def _cells(self) -> dict[str, Any]:
        values = self.sample.values
        return {
            "ids": [short(label, 40) for label in self.sample.rows.index],
            "features": [as_feature(self.aspects[f], values[:, f]) for f in self.features],
            "columns": other_columns(
                self.study, self.sample, self.topics.columns if self.topics else []
            ),
        }

    def _axes(self) -> list[tuple[str, list[int]]]:
        """Each component's title, and the page's features that lead it. Two features need none."""
        if len(self.owners) <= 2:
            return []
        projection = self._overview.projection
        loads = (self.by_aspect(axis**2)[self.features] for axis in projection.axes.T)
        leaders = ([int(f) for f in highest(own, 2) if own[f] >= 0.1] for own in loads)
        return list(zip(projection.titles, leaders))

    def _nodes(self) -> list[dict[str, Any]]:
        tree, counted = self.hierarchy, np.flatnonzero(self.sample.fair)
        nodes = [
            {"parent": parent, "size": size, "span": span}
            for parent, size, span in zip(
                tree.parent.tolist(), rounded(tree.sizes, 6), tree.spans.tolist()
            )
        ]
        sample = self.sample.take(counted)
        places = tree.places(sample.leaf)
        is_group = np.isin(np.arange(len(nodes)), tree.groups)
        is_root = tree.parent < 0
        for node in np.lexsort((-tree.sizes, ~is_group, ~is_root))[:_DESCRIBED_NODES]:
            nodes[node] |= self._portraits.of(node)
            if (inside := tree.holds(node, places)).any():
                nodes[node]["typical"] = counted[_typical(sample, inside)].tolist()
        return nodes


def _typical(sample: Sample, inside: np.ndarray) -> np.ndarray:
    """The rows nearest to the middle. Filled gaps would make a row look more typical than it is."""
    rows = np.flatnonzero(inside)
    X = sample.X[rows]
    distance = ((X - np.median(X[:: len(X) // 200 + 1], axis=0)) ** 2).sum(axis=1)
    gaps = np.isnan(sample.values[rows]).sum(axis=1)
    order = np.lexsort((distance, gaps > np.median(gaps)))
    # Copies of a row, which are common among texts, come last.
    is_copy = np.diff(distance[order], prepend=-1) == 0
    return rows[order[np.argsort(is_copy, kind="stable")[:_TYPICAL_ROWS]]]

"""The data behind the linked tree, projection and profile, which every report has."""

from typing import Any

import numpy as np

from .._describe.traits import Profiler, Trait
from .._geometry.projection import Projection
from .._rows.sampling import subset
from .columns import as_json, cell_values, chosen_features, other_columns, rounded, short
from .hierarchy import Hierarchy
from .sample import Sample, aspects_of, highest
from .study import Study

_ROWS = 10_000
_ROW_BYTES = 1_400_000  # With d3 and the descriptions, a page then stays under 3 MB.
_NODE_BYTES = 60
_DESCRIBED_NODES = 1_000
_PICKING_GROUPS = 24
_PROFILED_FEATURES = 8
_TYPICAL_ROWS = 5
_SIBLING_ROWS = 300


class Explorer:
    """Settles which rows and features the page holds, and describes each node by them."""

    def __init__(self, study: Study, sample: Sample, hierarchy: Hierarchy, wanted: np.ndarray):
        self.study, self.hierarchy = study, hierarchy
        self.aspects, self.owners = aspects_of(study)
        self.names = [short(aspect.name) for aspect in self.aspects]
        self.separation = self._separation(sample)
        self.features = chosen_features(self.separation)
        count = min(_ROWS, len(sample.X))
        room = max(_ROW_BYTES - _NODE_BYTES * len(hierarchy.parent), _ROW_BYTES // 8)
        while True:
            self.sample = sample.thinned(count, hierarchy.leaf_groups[sample.leaf], wanted)
            self.cells = self._cells()
            excess = len(as_json(self.cells)) / room
            if excess <= 1 or count == 1:
                break
            count = max(int(count / excess * 0.95), 1)
        self.projection = _projection(self.sample.X[self.sample.fair])

    def data(self) -> dict[str, Any]:
        sample = self.sample
        return self.cells | {
            "nFeatures": len(self.names),
            "places": self.hierarchy.places(sample.leaf).tolist(),
            "fair": sample.fair.astype(int).tolist(),
            "overview": self.projected(sample.X),
            "axes": self._axes(),
            "nodes": self._nodes(),
            "groups": self.hierarchy.groups,
        }

    def projected(self, X: np.ndarray) -> list[list[float | None]]:
        return [rounded(axis, 4) for axis in self.projection(X).T]

    def by_aspect(self, scores: np.ndarray) -> np.ndarray:
        """Scores of the features, summed for each aspect."""
        return np.bincount(self.owners, scores, len(self.aspects))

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
            "features": [
                {
                    "name": self.names[f],
                    "kind": self.aspects[f].kind,
                    "levels": [short(level) for level in self.aspects[f].levels],
                    "values": cell_values(values[:, f]),
                }
                for f in self.features
            ],
            "columns": other_columns(self.study, self.sample),
        }

    def _axes(self) -> list[str]:
        """The titles of the projection's axes. Up to two features need no projection."""
        if len(self.owners) <= 2:
            return []
        titles = []
        for title, axis in zip(self.projection.titles, self.projection.axes.T):
            loads = self.by_aspect(axis**2)
            main = [short(self.names[f], 24) for f in highest(loads, 2) if loads[f] >= 0.1]
            titles.append(f"{title}, led by {' and '.join(main)}" if main else title)
        return titles

    def _nodes(self) -> list[dict[str, Any]]:
        tree, counted = self.hierarchy, np.flatnonzero(self.sample.fair)
        nodes = [
            {"parent": parent, "size": size, "span": span}
            for parent, size, span in zip(
                tree.parent.tolist(), rounded(tree.sizes, 6), tree.spans.tolist()
            )
        ]
        sample = self.sample.take(counted)
        profiler = Profiler(
            sample.values[:, self.features], [self.aspects[f] for f in self.features]
        )
        places = tree.places(sample.leaf)
        is_group = np.isin(np.arange(len(nodes)), tree.groups)
        is_root = tree.parent < 0
        for node in np.lexsort((-tree.sizes, ~is_group, ~is_root))[:_DESCRIBED_NODES]:
            inside = tree.holds(node, places)
            if not inside.any():
                continue
            strength = profiler.strengths(inside)[0]
            nodes[node] |= {
                "traits": _brief(profiler.traits(inside)),
                "ranking": np.argsort(-strength, kind="stable")[:_PROFILED_FEATURES].tolist(),
                "typical": counted[_typical(sample, inside)].tolist(),
            }
            if not is_root[node]:
                siblings = tree.holds(tree.parent[node], places) & ~inside
                # Where the siblings are the rest, all rows count, so that the figures agree.
                if is_root[tree.parent[node]]:
                    nodes[node]["split"] = nodes[node]["traits"][:1]
                else:
                    nodes[node]["split"] = _brief(profiler.traits(_few(inside), _few(siblings), 1))
        return nodes


def _brief(traits: list[Trait]) -> list[tuple[int, str, str, str]]:
    return [
        (trait.feature, trait.level, trait.figures, short(trait.phrase, 160)) for trait in traits
    ]


def _few(mask: np.ndarray) -> np.ndarray:
    """Some of a mask's rows, at random: every n-th might fall in step with a cycle in the table."""
    rows, few = np.flatnonzero(mask), np.zeros_like(mask)
    few[rows[subset(len(rows), _SIBLING_ROWS, np.random.default_rng(0))]] = True
    return few


def _typical(sample: Sample, inside: np.ndarray) -> np.ndarray:
    """The rows nearest to the middle. Filled gaps would make a row look more typical than it is."""
    rows = np.flatnonzero(inside)
    X = sample.X[rows]
    distance = ((X - np.median(X[:: len(X) // 200 + 1], axis=0)) ** 2).sum(axis=1)
    gaps = np.isnan(sample.values[rows]).sum(axis=1)
    return rows[np.lexsort((distance, gaps > np.median(gaps)))[:_TYPICAL_ROWS]]


def _projection(X: np.ndarray) -> Projection:
    """Made without the wildest rows, each of which could claim an axis for itself."""
    distance = np.linalg.norm(X - np.median(X, axis=0), axis=1)
    return Projection.of(X[distance <= 3 * np.quantile(distance, 0.95)])

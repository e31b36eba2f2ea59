"""Carrying the groups of an earlier model forward, with their numbers and names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from .._cluster.base import clusterer_view
from .._cluster.tree_clustering import TreeClustering, continuing
from .._core.errors import Option, OptionError
from .._core.estimator import annotate, notes_of
from .._describe.novelty import Novelty
from .._groups.continuation import Changes, Earlier, match
from .._rows.sampling import subset
from .dataset import Dataset
from .models import checked_model, estimator_of, reader_for

_ROWS = 20_000
_CLEAR = 0.9  # of a cluster's strength


def previous_model(model: Any) -> Any:
    model = checked_model(model)
    if not isinstance(estimator := estimator_of(model), TreeClustering):
        kind = type(estimator).__name__
        raise OptionError(Option("previous"), f" takes a model of `cluster`, and not a {kind}.")
    return model


class Previous:
    """What an earlier model says of a sample of the new rows."""

    def __init__(self, model: Any, dataset: Dataset) -> None:
        rows, table = dataset.sample.fair_rows, dataset.table
        rng = np.random.default_rng(0)
        rows = rows.iloc[rng.permutation(subset(len(rows), _ROWS, rng))]
        reader = reader_for(model, table, dataset.options, lambda: dataset.sample)
        parsed, (_, usable, block, _) = reader.read(table.respelled(rows)), dataset.encode(rows)
        if not (both := usable & parsed.usable).any():
            raise OptionError("No row has any feature of the model in ", Option("previous"), ".")
        X = reader.encoding.features(parsed.values[both])
        self._view, self._notes = clusterer_view(estimator_of(model)), notes_of(estimator_of(model))
        new_group = Novelty(self._notes, self._view, X).assess(X)[1]
        assert self._view.evidence
        was_clear = self._view.evidence.strength > _CLEAR
        cluster = self._view.leaf_groups[self._view.leaves(X)]
        self._earlier = Earlier(block.X[both[usable]], cluster, new_group, was_clear)

    @contextmanager
    def guiding(self, estimator: TreeClustering) -> Iterator[None]:
        """Around a fit. Afterwards the estimator has the numbers, and `changes` is known."""
        with continuing(estimator, self._earlier):
            yield
        X, cluster, new_group, _ = self._earlier
        numbers, notes = self._view.numbers, self._notes
        old = np.where(new_group >= 0, -1, numbers[cluster])
        unused = notes.next_number or len(numbers)
        now = estimator.leaf_clusters_[estimator.predict_leaf(X)]
        self.changes = match(old, now, numbers.tolist(), estimator.n_clusters_, unused)
        unused = max(unused, max(self.changes.numbers) + 1)
        known = replace(notes_of(estimator), numbers=self.changes.numbers, next_number=unused)
        annotate(estimator, known)
        if hasattr(estimator, "labels_"):
            labels = estimator.labels_
            estimator.labels_ = np.append(self.changes.numbers, -1)[labels]

    @property
    def names(self) -> dict[int, str]:
        """Of the groups that go on: those that people gave them, or else their default ones."""
        known = self._notes.names or self._notes.default_names or []
        pairs = zip(self._view.numbers.tolist(), known)
        return {number: name for number, name in pairs if number in self.changes.kept}

    @property
    def has_given_names(self) -> bool:
        return self._notes.names is not None


def change_sentences(changes: Changes) -> Iterator[str]:
    def listed(numbers: list[int]) -> str:
        return ", ".join(map(str, numbers)) or "none"

    yield f"Kept: {listed(changes.kept)}. New: {listed(changes.new)}. Gone: {listed(changes.gone)}."
    for new, source in changes.split.items():
        yield f"Cluster {new} split from cluster {source}."
    for gone, heir in changes.merged.items():
        yield f"Cluster {gone} merged into cluster {heir}."


def change_facts(changes: Changes) -> dict[str, Any]:
    facts = {"kept": changes.kept, "new": changes.new, "gone": changes.gone}
    split = [{"cluster": new, "from": source} for new, source in changes.split.items()]
    merged = [{"cluster": gone, "into": heir} for gone, heir in changes.merged.items()]
    return facts | {"split": split, "merged": merged}

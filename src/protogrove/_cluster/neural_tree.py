"""What SCENT and CENT share: growing a tree on a table, and going on with it on a stream."""

from dataclasses import fields, replace
from functools import partial
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike

from .._core import parameters
from .._core.records import Floats, Inner, Record, Value, is_count
from .._geometry.assignment import assigned
from .._kernels.branch import descend
from .._kernels.frame import Frame
from .._rows.source import ArrayRows, Block, Rows
from .._rows.threads import serial_blas
from .._tree.growth import EPOCH_ROWS, Grower, Rules
from .._tree.nodes import flatten, from_tree, synthetic_rows, to_tree
from .._tree.outliers import without_outliers
from .._tree.tree import Tree
from .base import Assign, Clusterer, TreeState
from .view import ClustererView

_SAMPLE_CELLS = 4_000_000
_EPOCHS = 100
_NEWS = 0.05  # The tree changes once this share of the remembered rows is new to it.


class Stream(Record):
    latest: Annotated[np.ndarray, Floats("remembered", "features")]
    seen: Annotated[int, Value(is_count)]
    waiting: Annotated[int, Value(is_count)]  # rows since the tree last changed


class _StreamState(TreeState):
    stream: Annotated[Stream | None, Inner(Stream)] = None


class NeuralTree(Clusterer):
    _State = _StreamState
    _stream: Stream | None
    n_epochs: int | None
    memory: int

    def partial_fit(
        self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Go on growing and pruning, so that the tree fits the latest `memory` rows.

        A group that appears gets leaves, and one that has not come for so long loses them, so
        leaves are numbered anew. After `fit`, rows drawn around the leaves stand in for the past.
        `labels_` are those of this chunk.
        """
        parameters.check(**self.get_params())
        tree = self.tree_ if hasattr(self, "tree_") else None
        rows = ArrayRows(self._training_block(X, sample_weight, reset=not tree), self.n_jobs)
        stream = self._stream if tree else None
        seen, waiting = (stream.seen, stream.waiting) if stream else (0, 0)
        seed = parameters.generator(self.random_state).integers(2**63)
        rng = np.random.default_rng([int(seed), seen])
        latest = rows.sample(self.memory, rng).X.astype(np.float64)
        waiting += len(latest)
        if tree:
            past = stream.latest if stream else synthetic_rows(tree, self.memory, rng)
            latest = np.concatenate([past, latest])[-self.memory :]
        if waiting >= _NEWS * len(latest):
            with serial_blas():
                self._grow(latest, ArrayRows(Block(latest), self.n_jobs), tree, rng)
            self._notes, waiting = None, 0
        self._stream = Stream(latest=latest, seen=seen + rows.n_rows, waiting=waiting)
        self.labels_ = self._in_chunks(self._assigner(), rows.block.X)
        return self

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        sample = rows.sample(max(EPOCH_ROWS[1], _SAMPLE_CELLS // self.n_features_in_), rng).X
        self._stream = None
        self._grow(sample, rows, None, rng)

    def _grow(
        self, sample: np.ndarray, rows: Rows, start: Tree | None, rng: np.random.Generator
    ) -> None:
        names = {field.name for field in fields(Rules)}
        rules = Rules(**{name: value for name, value in self.get_params().items() if name in names})
        frame = Frame.around(sample)
        inside = without_outliers((sample - frame.center) * frame.scale, rules.min_activity)
        root = from_tree(start, frame, rules.tolerance_ratio) if start else None
        grower = Grower(inside, rules, rng, root)
        root = grower.grow(self._track(range(self.n_epochs or _EPOCHS), "Growing the tree"))
        while True:
            nodes, parent, position = flatten(root)
            position = frame.leave(position)
            n_leaves = len(root.leaves())
            task = partial(_descended, parent, position)
            moments, labels, _ = assigned(rows, task, position[:n_leaves])
            if moments.weight.all():
                break
            nodes[int(moments.weight.argmin())].remove()
        self.tree_ = to_tree(parent, position, moments)
        self.prototypes_ = position[:n_leaves]
        if labels is not None:
            self.labels_ = labels

    def _view(self) -> ClustererView:
        return replace(super()._view(), tree=self.tree_)

    def _assigner(self) -> Assign:
        return partial(descend, parent=self.tree_.parent, position=self.tree_.prototype)


def _descended(
    parent: np.ndarray, position: np.ndarray, block: Block
) -> tuple[np.ndarray, np.ndarray]:
    return descend(block.X, parent, position), np.empty(0)

"""How a competitive evolutionary neural tree grows and is pruned (Pensuwon, Adams and Davey).

The structure changes between epochs. Errors are compared as ratios, so units do not matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._rows.sampling import draw
from .nodes import Node, run_epoch

# An epoch repeats a small table and samples a large one.
EPOCH_ROWS = (2_000, 20_000)
# The learning rate falls to this share of its start within each epoch.
_RATE_FALL = 0.1
_SETTLING_EPOCHS = 3
# A split fits a few rows by luck alone, so more is asked of it in tables smaller than this.
_SMALL_TABLE = 600


@dataclass(frozen=True)
class Rules:
    """The constants that the paper leaves open. `SCENT` documents them."""

    growth_threshold: float
    max_attempts: int
    tolerance_ratio: float
    min_gain: float
    min_total_gain: float
    min_activity: float
    min_rows_to_grow: int
    learning_rate: float
    temperature: float = 0.0
    noise: float = 0.0
    max_leaves: int | None = None


class Trial(NamedTuple):
    """New growth that has one epoch to prove itself."""

    grower: Node
    grower_error: float  # before it grew
    born: list[Node]
    judged: list[Node]  # the nodes whose error is compared with `error`
    error: float
    positions: list[tuple[Node, np.ndarray]]  # to go back to if it fails


class Grower:
    def __init__(
        self, X: np.ndarray, rules: Rules, rng: np.random.Generator, root: Node | None = None
    ) -> None:
        self.X, self.rules, self.rng = X, rules, rng
        self.shown = X[draw(len(X), None, int(np.clip(len(X), *EPOCH_ROWS)), rng)]
        self.rate = rules.learning_rate * np.geomspace(1, _RATE_FALL, len(self.shown))
        self.idle = len(self.shown) * rules.min_activity
        self.crowd = len(self.shown) * min(rules.min_rows_to_grow / len(X), 0.25)
        self.total_gain = rules.min_total_gain * max(_SMALL_TABLE / len(X), 1)
        self.root = root or self.plant()

    def grow(self, epochs: Iterable[int]) -> Node:
        """Alternate learning with pruning and growth, until no leaf has an attempt left."""
        trials: list[Trial] = []
        for _ in epochs:
            self.learn(self.rate)
            changed = self.prune_unhelpful(trials) | self.prune_idle()
            if changed:
                self.learn(self.rate)  # Growth is judged against counters of the tree as it is.
            trials = self.attempt_growth()
            if not trials and not any(map(self.is_candidate, self.root.leaves())):
                break
        else:
            self.learn(self.rate)
            self.prune_unhelpful(trials)
        for epoch in range(1, _SETTLING_EPOCHS + 1):
            self.learn(self.rate * _RATE_FALL ** (epoch / 2))
        return self.root

    def plant(self) -> Node:
        """A root at the mean, with the data's standard deviation as tolerance, and two children."""
        mean = self.X.mean(axis=0)
        deviation = float(np.sqrt(self.X.var(axis=0).sum()))
        root = Node(mean, deviation, inner=1, error=deviation**2, rows=np.arange(len(self.shown)))
        if self.has_spread(root) and self.rules.max_leaves != 1:
            self.grow_down(root)
        return root

    def learn(self, rate: np.ndarray) -> None:
        if len(self.X) > len(self.shown):
            self.shown = self.X[draw(len(self.X), None, len(self.shown), self.rng)]
        else:
            self.shown = self.shown.take(self.rng.permutation(len(self.shown)), axis=0)
        run_epoch(self.root, self.shown, rate)

    # The two kinds of stochasticity. At zero temperature and zero noise this is CENT.

    def exceeds(self, value: float, threshold: float) -> bool:
        """A decision: sharp, or a draw against the logistic of log(value / threshold)."""
        if not self.rules.temperature or value <= 0 or threshold <= 0:
            return value > threshold
        return bool(np.log(value / threshold) > self.rng.logistic(scale=self.rules.temperature))

    def blur(self, value: float) -> float:
        """A generated value, with Gaussian noise in proportion to it."""
        return abs(value * self.rng.normal(1, self.rules.noise)) if self.rules.noise else value

    # Growth

    def is_candidate(self, leaf: Node) -> bool:
        is_mature = leaf.age >= 1
        return is_mature and leaf.attempts < self.rules.max_attempts and leaf.error > 0

    def has_spread(self, leaf: Node) -> bool:
        rows = self.shown[leaf.rows]
        return bool((rows != rows[:1]).any())

    def may_grow(self, leaf: Node) -> bool:
        share = self.rules.growth_threshold * leaf.parent.wins if leaf.parent else 0
        return self.exceeds(leaf.wins, max(share, self.crowd))

    def is_dense(self, leaf: Node) -> bool:
        """A root that pruning has left alone counts as dense, since it can have no sibling."""
        return leaf is self.root or self.exceeds(leaf.inner, leaf.outer)

    def attempt_growth(self) -> list[Trial]:
        """Let the leaves try, the largest error first.

        A sibling takes rows from its whole family, so it is that family's only growth in the
        epoch: the change in error then has one cause.
        """
        leaves = self.root.leaves()
        room = (self.rules.max_leaves or np.inf) - len(leaves)
        trials: list[Trial] = []
        growing: dict[Node | None, bool] = {}  # for each family, whether it gains a sibling
        for leaf in sorted(filter(self.is_candidate, leaves), key=lambda leaf: -leaf.error):
            if any(growing.get(node) for node in _ancestors(leaf)):
                continue
            if len(trials) >= room or not (self.may_grow(leaf) and self.has_spread(leaf)):
                leaf.attempts += 1
            elif self.is_dense(leaf):
                trials.append(self.grow_down(leaf))
                growing.update(dict.fromkeys(_ancestors(leaf), False))
            elif leaf.parent not in growing:
                trials.append(self.grow_sideways(leaf))
                growing.update(dict.fromkeys(_ancestors(leaf), False) | {leaf.parent: True})
        return trials

    def grow_down(self, leaf: Node) -> Trial:
        """Two children, on either side of the leaf, with a tolerance taken from its error."""
        tolerance = self.rules.tolerance_ratio * np.sqrt(leaf.error / leaf.wins)
        offset = self.random_offset(leaf)
        born = [
            leaf.adopt(leaf.position + side * self.blur(0.5) * offset, self.blur(tolerance))
            for side in (1, -1)
        ]
        return Trial(leaf, leaf.error, born, born, leaf.error, [])

    def grow_sideways(self, leaf: Node) -> Trial:
        """A sibling among the leaf's rows, with the leaf's tolerance."""
        parent = leaf.parent
        assert parent is not None
        error = sum(node.error for node in parent.children)
        positions = [(node, node.position) for node in parent.walk()]
        position = leaf.position + self.blur(0.5) * self.random_offset(leaf)
        sibling = parent.adopt(position, self.blur(leaf.tolerance))
        return Trial(leaf, leaf.error, [sibling], list(parent.children), error, positions)

    def random_offset(self, leaf: Node) -> np.ndarray:
        """From the leaf to one of its rows, drawn in proportion to the row's error."""
        offsets = self.shown[leaf.rows] - leaf.position
        errors = np.cumsum(np.einsum("ij,ij->i", offsets, offsets))
        return offsets[np.searchsorted(errors, self.rng.random() * errors[-1])]

    # Pruning

    def prune_unhelpful(self, trials: list[Trial]) -> bool:
        """Short-term pruning: undo the growth that did not lower the error enough."""
        total = sum(leaf.error for leaf in self.root.leaves())
        pruned = False
        for trial in trials:
            gain = trial.error - sum(node.error for node in trial.judged)
            asked = max(self.rules.min_gain * trial.grower_error, self.total_gain * total)
            activity = min(node.wins for node in [trial.grower, *trial.born])
            if self.exceeds(gain, asked) and activity > self.idle:
                continue
            trial.born[0].remove()
            trial.grower.attempts += 1
            for node, position in trial.positions:
                node.position = position
            pruned = True
        return pruned

    def prune_idle(self) -> bool:
        """Long-term pruning: remove the leaves whose activity is not above the threshold."""
        pruned = False
        for leaf in self.root.leaves():
            family = leaf.parent.children if leaf.parent else []
            if leaf in family and leaf.age > 1 and not self.exceeds(leaf.wins, self.idle):
                leaf.remove()
                pruned = True
        return pruned


def _ancestors(node: Node) -> Iterable[Node]:
    while node.parent:
        node = node.parent
        yield node

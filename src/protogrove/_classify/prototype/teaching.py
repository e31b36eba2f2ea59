"""Fit bells to scaled rows, with few labels or with many, and find how far to trust them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from ..._rows.labels import folds
from ..._rows.source import Block, Rows, joined
from .bells import Bells
from .cloud import Cloud
from .guessing import guess
from .tuning import Start, place, tune
from .voters import as_shares

STEPS = 600  # of tuning, for a table of usual size
_LARGE = 20_000
_MANY, _FEW = 4.0, 0.3  # prototypes, as multiples of the root of the rows
_JUDGES = 500  # hidden labels that are enough to calibrate on
_MISTAKES = 20_000  # About this many are gathered from the rows outside the sample.


Enter = Callable[[Any], np.ndarray]  # from rows as they are given to scaled ones


class _Trial(NamedTuple):
    last: Start | None
    temperature: float
    loss: float


class Teacher:
    def __init__(
        self, count: int | None, n_classes: int, rng: np.random.Generator, verbose: bool
    ) -> None:
        self.count, self.n_classes, self.rng, self.verbose = count, n_classes, rng, verbose

    def from_few_labels(self, block: Block, cloud: Cloud) -> tuple[Bells, float]:
        given = block.labels >= 0
        belief = guess(cloud, block.labels, self.n_classes, self.rng)
        # The given labels together count for at least 15% of the rows.
        weight = np.where(given, max(0.15 / given.mean(), 1), 1)
        weight = weight * (1 if block.weight is None else block.weight)
        block = Block(block.X, weight, belief.argmax(axis=1))
        # The fewer the labels, the more often all voters share a mistake and so feel no doubt.
        error = (1 + 2 / given.sum()) * (1 - belief[~given].max(axis=1).mean())
        # The bells learn the doubts too, but the borders between the classes come first.
        bells = self.fitted(block, _MANY / 2, 1, as_shares(belief**1.5)).bells
        logs = bells.log_odds(block.X[~given] @ bells.metric, self.n_classes)
        temperature = _best_temperature(
            lambda t: (1 - error - softmax(logs / t, axis=1).max(axis=1).mean()) ** 2
        )
        return bells, temperature

    def from_many_labels(self, block: Block) -> tuple[Start, float]:
        """Hidden labels choose between many prototypes and few, and set the temperature."""
        n_rows = len(block.X)
        if n_rows >= _LARGE:  # Many prototypes are safe, and a few rows can stay hidden for good.
            trial = self.trial(block, folds(block.labels, 20, self.rng)[:1], _MANY, 1)
            assert trial.last is not None
            return trial.last, trial.temperature
        hidden = folds(block.labels, 5, self.rng)[: min(_JUDGES * 5 // n_rows + 1, 3)]
        densities = [_MANY] if self.count else [_MANY, _FEW]
        trials = {density: self.trial(block, hidden, density, 0.6) for density in densities}
        density = min(trials, key=lambda density: trials[density].loss)
        return self.fitted(block, density, 1), trials[density].temperature

    def trial(
        self, block: Block, hidden: list[np.ndarray], density: float, effort: float
    ) -> _Trial:
        logs, truth, last = [np.zeros((0, self.n_classes))], [block.labels[:0]], None
        for rows in hidden:
            last = self.fitted(
                block.take(np.delete(np.arange(len(block.X)), rows)), density, effort
            )
            logs.append(last.bells.log_odds(block.X[rows] @ last.bells.metric, self.n_classes))
            truth.append(block.labels[rows])
        surprise = partial(_surprise, np.vstack(logs), np.concatenate(truth))
        temperature = _best_temperature(surprise)
        return _Trial(last, temperature, surprise(temperature))

    def fitted(
        self, block: Block, density: float, effort: float, belief: np.ndarray | None = None
    ) -> Start:
        n_rows = len(block.X)
        count = self.count or int(min(density * np.sqrt(n_rows), n_rows / 4, 400))
        start = place(block, self.count or max(count, self.n_classes), self.n_classes, self.rng)
        steps = int(effort * np.clip(n_rows / 16, min(100 + 4 * n_rows, STEPS), 5 * STEPS))
        return start._replace(bells=tune(start, block, steps, self.rng, self.verbose, belief))

    def refined(self, start: Start, block: Block, rows: Rows, enter: Enter) -> Start:
        """Go on with the mistakes on all labelled rows in place of those on the sample."""
        wrong = _is_wrong(start.bells, self.n_classes, block)
        stride = int(wrong.mean() * rows.n_rows / _MISTAKES) + 1
        task = partial(_mistakes, start.bells, self.n_classes, enter, stride)
        right_weight, found = zip(*rows.map(task))
        right = _weighted(block.take(~wrong))
        right = right._replace(
            weight=right.weight * sum(right_weight) / max(right.weight.sum(), 1e-300)
        )
        mixed = joined([right, *found])
        gentle = start._replace(span=start.span / 3)
        return start._replace(bells=tune(gentle, mixed, STEPS, self.rng, self.verbose))


def _is_wrong(bells: Bells, n_classes: int, block: Block) -> np.ndarray:
    return bells.log_odds(block.X @ bells.metric, n_classes).argmax(axis=1) != block.labels


def _weighted(block: Block) -> Any:
    return block._replace(weight=np.ones(block.n_rows)) if block.weight is None else block


def _mistakes(
    bells: Bells, n_classes: int, enter: Enter, stride: int, block: Block
) -> tuple[float, Block]:
    """The weight of the labelled rows that are right, and every `stride`th that is wrong."""
    block = _weighted(block.take(block.labels >= 0))
    block = block._replace(X=enter(block.X))
    wrong = _is_wrong(bells, n_classes, block)
    kept = block.take(np.flatnonzero(wrong)[::stride])
    return block.weight[~wrong].sum(), kept._replace(
        weight=kept.weight * wrong.sum() / max(len(kept.X), 1)
    )


def _surprise(logs: np.ndarray, truth: np.ndarray, temperature: float) -> float:
    """The log loss, with no single row worth much, and a pull towards the usual temperature."""
    own = log_softmax(logs / temperature, axis=1)[np.arange(len(truth)), truth]
    return float(-np.logaddexp(own, -7).sum() + 2 * np.log(temperature / 1.5) ** 2)


def _best_temperature(loss: Callable[[float], float]) -> float:
    return float(np.exp(minimize_scalar(lambda log: loss(np.exp(log)), bounds=(-1.5, 4)).x))

"""The steps by which `PrototypeClassifier` learns its bells and how far to trust them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from ..._rows.array import ArrayRows
from ..._rows.labels import folds
from ..._rows.source import Block, Rows, joined
from .bells import Bells
from .cloud import Cloud
from .guessing import guess
from .scaling import Scaling
from .territory import Territory
from .tuning import Start, place, tune
from .voters import as_shares

_SAMPLE_ROWS, _SAMPLE_CELLS = 100_000, 2**24
_GUESSED_ROWS = 4_000
_ENOUGH_LABELS = 2_000  # With more than this, unlabelled rows add nothing that can be measured.
_MODESTY = 1.15  # Guesses are wrong this many times as often as the voters believe.
_LARGE = 20_000
_MANY, _FEW = 4.0, 0.3  # prototypes, as multiples of the root of the rows
_JUDGES = 500  # hidden labels that are enough to calibrate on
_MISTAKES = 20_000  # About this many are gathered from the rows outside the sample.


class Lesson(NamedTuple):
    bells: Bells  # in the coordinates of `scaling`
    temperature: float
    scaling: Scaling
    territory: Territory
    block: Block  # the rows that it was learned from, in those coordinates, all with a class


class _Trial(NamedTuple):
    last: Start | None
    temperature: float
    loss: float


class Learner:
    def __init__(
        self, count: int | None, n_classes: int, rng: np.random.Generator, verbose: bool
    ) -> None:
        self.count, self.n_classes, self.rng, self.verbose = count, n_classes, rng, verbose

    def learn(self, rows: Rows, n_columns: int) -> Lesson:
        block = rows.sample(min(_SAMPLE_ROWS, _SAMPLE_CELLS // n_columns), self.rng)
        plain = Scaling.of(block, self.rng)
        scaling = plain.sifted(block, self.rng)
        labelled = block.labels >= 0
        n_labelled = int(labelled.sum())
        has_few = n_labelled < min(_ENOUGH_LABELS, 2 * len(labelled) / 3)
        few = ArrayRows(block).sample(max(_GUESSED_ROWS, 3 * n_labelled * has_few), self.rng)
        cloud = Cloud.of(plain.enter(few.X))
        X = few.X.clip(plain.low, plain.high)
        territory = Territory.of(X, plain.unit, few.labels >= 0, cloud, self.rng)
        if has_few:
            few = few._replace(X=scaling.enter(few.X))
            cloud = cloud if scaling is plain else Cloud.of(few.X)
            return Lesson(*self.from_few_labels(few, cloud), scaling, territory, few)
        is_whole = len(block.X) == rows.n_rows
        block = block._replace(X=scaling.enter(block.X))
        block = block if labelled.all() else block.take(labelled)
        start, temperature = self.from_many_labels(block)
        if not is_whole:
            start = self.refined(start, block, rows, scaling)
        return Lesson(start.bells, temperature, scaling, territory, block)

    def from_few_labels(self, block: Block, cloud: Cloud) -> tuple[Bells, float]:
        given = block.labels >= 0
        belief = guess(cloud, block.labels, self.n_classes, self.rng)
        # The given labels together count for at least 15% of the rows.
        weight = np.where(given, max(0.15 / given.mean(), 1), 1)
        weight = weight * (1 if block.weight is None else block.weight)
        block = Block(block.X, weight, belief.argmax(axis=1))
        error = _MODESTY * (1 - belief[~given].max(axis=1).mean())
        # The bells learn the doubts too, but the borders between the classes come first.
        bells = self.fitted(block, _MANY / 2, 1, as_shares(belief**1.5)).bells
        logs = bells.log_odds(block.X[~given], self.n_classes)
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
            logs.append(last.bells.log_odds(block.X[rows], self.n_classes))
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
        steps = int(effort * np.clip(n_rows / 16, min(100 + 4 * n_rows, 600), 3_000))
        return start._replace(bells=tune(start, block, steps, self.rng, self.verbose, belief))

    def refined(self, start: Start, block: Block, rows: Rows, scaling: Scaling) -> Start:
        """Go on with the mistakes on all labelled rows in place of those on the sample."""
        wrong = _is_wrong(start.bells, self.n_classes, block)
        stride = int(wrong.mean() * rows.n_rows / _MISTAKES) + 1
        task = partial(_mistakes, start.bells, self.n_classes, scaling, stride)
        right_weight, found = zip(*rows.map(task))
        right = _weighted(block.take(~wrong))
        right = right._replace(
            weight=right.weight * sum(right_weight) / max(right.weight.sum(), 1e-300)
        )
        mixed = joined([right, *found])
        gentle = start._replace(span=start.span / 3)
        return start._replace(bells=tune(gentle, mixed, 600, self.rng, self.verbose))


def _is_wrong(bells: Bells, n_classes: int, block: Block) -> np.ndarray:
    return bells.log_odds(block.X, n_classes).argmax(axis=1) != block.labels


def _weighted(block: Block) -> Any:
    return block._replace(weight=np.ones(len(block.X))) if block.weight is None else block


def _mistakes(
    bells: Bells, n_classes: int, scaling: Scaling, stride: int, block: Block
) -> tuple[float, Block]:
    """The weight of the labelled rows that are right, and every `stride`th that is wrong."""
    block = _weighted(block.take(block.labels >= 0))
    block = block._replace(X=scaling.enter(block.X))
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

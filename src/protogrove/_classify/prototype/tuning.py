"""Place the bells with Hesitant Neural Gas, then tune them and the metric together."""

import warnings
from typing import NamedTuple

import numpy as np

from ..._core.progress import track
from ..._kernels.descent import Adam
from ..._rows.sampling import draw
from ..._rows.source import Block
from ..published.hesitant import HesitantNeuralGas
from .bells import Bells, expanded
from .relevance import class_scatter, whitening

_HOLD = 0.004  # Each step draws the centers this far back to their start, and so to the rows.
_FLAT = 1e-4  # A slope well below this moves nothing, where plain Adam would wander.
_RANK = 64
_NOISE = 0.55  # as a share of the distance from a row to its prototype
_NOISE_ROWS = 2_048


class Start(NamedTuple):
    bells: Bells
    span: float  # the root mean square of a mapped coordinate
    blur: float  # a row's usual distance from its prototype, as a share of that from the mean


def place(block: Block, count: int, n_classes: int, rng: np.random.Generator) -> Start:
    """At most `count` bells of one size, for float32 rows that all have a label."""
    few = block.take(draw(len(block.X), block.weight, min(len(block.X), 10_000), rng))
    metric = _first_metric(few, n_classes)
    Z = block.X @ metric
    epochs = int(np.clip(20_000 // len(Z), 1, 30))
    gas = HesitantNeuralGas(count, rho=0.05, n_epochs=epochs, random_state=rng, n_jobs=1)
    with warnings.catch_warnings(action="ignore"):  # of too few distinct rows
        gas.fit(
            Z, block.labels, None if block.weight is None else block.weight / block.weight.max()
        )
    order = np.argsort(gas.prototype_labels_, kind="stable")
    centers, codes = gas.prototypes_[order].astype(np.float32), gas.prototype_labels_[order]
    ones = np.ones(len(codes), np.float32)

    judges = few.take(slice(min(2_000, 2**20 // len(codes))))
    squared = -Bells(metric, centers, ones, 0 * ones, codes).scores(judges.X @ metric)
    own = judges.labels[:, None] == codes
    near, rival = (np.where(side, squared, np.inf).min(axis=1) for side in (own, ~own))
    size = float((Z**2).mean()) * Z.shape[1] or 1.0
    margin = min(float(np.median(np.abs(rival - near))), 100 * size)
    # In this unit, the typical row's own class leads its rival by 2 in the log of the odds.
    unit = np.float32(np.sqrt(max(margin / 2, size * 1e-5)))
    bells = Bells(metric / unit, centers / unit, ones, 0 * ones, codes)
    blur = np.sqrt(np.clip(np.median(near) / size, 0, 1))
    return Start(bells, float(np.sqrt(size / Z.shape[1]) / unit), float(blur))


def tune(
    start: Start,
    block: Block,
    n_steps: int,
    rng: np.random.Generator,
    verbose: bool = False,
    belief: np.ndarray | None = None,
) -> Bells:
    """Adam's stochastic gradient descent on the log-likelihood of the labels, or of a `belief`.

    Noise on the rows, and steps that are small and fall to zero, hold the model near its start.
    """
    n_rows, n_columns = block.X.shape
    batch = min(n_rows, 128 if n_rows < 20_000 else 256)
    boost = _boost(block, batch)
    weight = boost[block.labels] * (1 if block.weight is None else block.weight)
    order = draw(n_rows, weight, n_steps * batch, rng).reshape(n_steps, batch)
    noise = rng.standard_normal((_NOISE_ROWS + batch, n_columns), np.float32)
    noise *= _NOISE * start.blur
    offsets = rng.integers(_NOISE_ROWS, size=n_steps)
    bells, classes = start.bells, np.arange(start.bells.codes.max() + 1)
    lift = np.log(boost, dtype=np.float32)[bells.codes]
    metric, centers, height = bells.metric.copy(), bells.centers.copy(), bells.height + lift
    values = [metric, centers, log_sharpness := np.log(bells.sharpness), height]
    rates = [0.02 * start.span / np.sqrt(n_columns), 0.05 * start.span, 0.04, 0.04]
    adams = [Adam(value, _FLAT) for value in values]
    for step in track(range(n_steps), "Tuning the prototypes", verbose):
        X = block.X[order[step]] + noise[offsets[step] : offsets[step] + batch]
        rows = order[step]
        target = block.labels[rows, None] == classes if belief is None else belief[rows]
        slopes = gradient(bells, X, target)
        pace = min((step + 1) / 20, 1) * (1 - step / n_steps) * np.sqrt(1 - 0.99 ** (step + 1))
        for adam, slope, rate in zip(adams, slopes, rates):
            adam.step(slope, rate * pace)
        centers += np.float32(_HOLD * pace) * (start.bells.centers - centers)
        bells = Bells(metric, centers, np.exp(log_sharpness.clip(-10, 10)), height, bells.codes)
    return bells._replace(height=height - lift)


def _boost(block: Block, batch: int) -> np.ndarray:
    """How many times more often to show each class, so that even a rare one is in most batches.

    Bayes' rule takes the boost out of the heights afterwards.
    """
    mass = np.bincount(block.labels, block.weight)
    least = mass.sum() * min(1 / batch, 0.25 / len(mass))
    return (least / np.where(mass > 0, mass, least)).clip(1, 1e9)


def gradient(bells: Bells, X: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
    """Of the cross-entropy with `target`, by the metric, centers, log sharpness and heights."""
    Z = X @ bells.metric
    terms = expanded(Z)
    scores = terms @ bells.coefficients()
    scores -= scores.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(scores, -40, out=scores), out=scores)
    of_class = odds @ (bells.codes[:, None] == np.arange(target.shape[1])).astype(odds.dtype)
    # Each prototype's share among all, less its part of its class's due share.
    rate = 1 / of_class.sum(axis=1, keepdims=True) - target / (of_class + np.float32(1e-30))
    excess = odds * (rate / len(X))[:, bells.codes]
    sums = excess.T @ terms
    first, second, total = sums[:, :-2], sums[:, -2], sums[:, -1]
    sharp = bells.sharpness[:, None]
    by_rows = 2 * (excess @ (sharp * bells.centers) - (excess @ sharp) * Z)
    squared = second + (bells.centers * (total[:, None] * bells.centers - 2 * first)).sum(axis=1)
    by_centers = 2 * sharp * (first - total[:, None] * bells.centers)
    return [X.T @ by_rows, by_centers, -bells.sharpness * squared, total]


def _first_metric(block: Block, n_classes: int) -> np.ndarray:
    """Classes made a little rounder, along the directions that vary and part them most."""
    belief = block.labels[:, None] == np.arange(n_classes)
    means, within = class_scatter(block.X, belief)
    axes = whitening(within, 4)
    between = (means.T * belief.mean(axis=0)) @ means
    turn = np.linalg.eigh(axes.T @ (within + 4 * between) @ axes)[1]
    return (axes @ turn[:, ::-1][:, :_RANK]).astype(np.float32)

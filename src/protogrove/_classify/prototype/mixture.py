"""The model: a Gaussian around each prototype, under a learned metric, and its training.

A model has outputs, each with a softmax over its classes. With one class a row there is one
output. With several labels a row, each label is an output with the classes 0 and 1. Targets are
probabilities of shape (rows, outputs, classes), and all zero where an output is not known.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._core.progress import track
from ..._kernels.descent import Adam
from ..._rows.sampling import draw, with_labels
from ..._rows.source import Block
from ..published.hesitant import HesitantNeuralGas

MAX_RANK = 64
INIT_ROWS = 10_000
GAS_ROWS = 20_000  # that Neural Gas is shown, over all epochs
BATCH_ROWS = 128  # and twice as many from `LARGE` rows on
LARGE = 20_000
LEARNING_RATES = np.array([0.02, 0.05, 0.04, 0.04])  # of metric, centers, precisions and weights
NOISE = 0.55  # added to the rows, as a share of their distance from their prototypes
CENTER_DECAY = 0.004  # Each step draws the centers this far back to their start.
ADAM_EPSILON = 1e-4


class GaussianMixture(NamedTuple):
    """Prototype j scores `log_weight[j] - precision[j] * |x @ metric - centers[j]|^2`.

    A class's odds are the summed exponentials of its prototypes' scores. Every output has the
    same number of prototypes. Methods take mapped rows, `Z = X @ metric`.
    """

    metric: np.ndarray
    centers: np.ndarray
    precision: np.ndarray
    log_weight: np.ndarray
    codes: np.ndarray  # `output * classes + class` for each prototype, in rising order
    shape: tuple[int, int]  # the outputs, and the classes of each

    def coefficients(self) -> np.ndarray:
        """Of `_quadratic` rows, so that all scores are one matrix product."""
        lengths = np.einsum("ij,ij->i", self.centers, self.centers)
        last = [-self.precision, self.log_weight - self.precision * lengths]
        return np.concatenate([2 * self.precision * self.centers.T, last])

    def scores(self, Z: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """For slices of the rows that are small enough to stay in the processor's cache."""
        terms, coefficients = _quadratic(Z), self.coefficients()
        step = max(2**16 // len(self.codes), 16)
        for start in range(0, len(Z), step):
            yield (rows := slice(start, start + step)), terms[rows] @ coefficients

    def class_odds(self, scores: np.ndarray) -> np.ndarray:
        """Turns scores into odds in place, and returns their sum for each output and class."""
        by_output = scores.reshape(len(scores), self.shape[0], -1)
        by_output -= by_output.max(axis=2, keepdims=True)
        np.exp(np.maximum(scores, -80 if scores.itemsize > 4 else -40, out=scores), out=scores)
        count = np.bincount(self.codes, minlength=self.shape[0] * self.shape[1])
        first = count.cumsum() - count
        if count.min() > 1:
            return np.add.reduceat(scores, first, axis=1).reshape(-1, *self.shape)
        # Of very many classes most have one prototype, on which `reduceat` is slow.
        odds, several = scores.take(first, axis=1, mode="clip"), count[count > 1]
        odds[:, count == 0] = 0
        shared = scores.compress(count[self.codes] > 1, axis=1)
        odds[:, count > 1] = np.add.reduceat(shared, several.cumsum() - several, axis=1)
        return odds.reshape(-1, *self.shape)

    def log_odds(self, Z: np.ndarray) -> np.ndarray:
        """Of shape (rows, outputs, classes), and -inf for a class with no prototype."""
        logs = np.empty((len(Z), *self.shape))
        with np.errstate(divide="ignore"):
            for rows, scores in self.scores(Z):
                logs[rows] = np.log(self.class_odds(scores))
        return logs

    def winner_and_rival(self, Z: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's best prototype with that code, and the best of another class of its output.

        Where there is only one of the two, both are that one.
        """
        winner, rival = np.empty((2, len(Z)), np.intp)
        outputs = self.codes // self.shape[1]
        for rows, scores in self.scores(Z):
            own = codes[rows, None] == self.codes
            other = (codes[rows, None] // self.shape[1] == outputs) & ~own
            best, second = (np.where(side, scores, -np.inf).argmax(axis=1) for side in (own, other))
            winner[rows] = np.where(own.any(axis=1), best, second)
            rival[rows] = np.where(other.any(axis=1), second, best)
        return winner, rival


class Estimate(NamedTuple):
    """A mixture, with the scales that further training needs."""

    mixture: GaussianMixture
    scale: float  # the root mean square of a mapped coordinate
    residual: float  # a row's typical distance from its prototype, over that from the mean


def initialize(
    block: Block, count: int, shape: tuple[int, int], rng: np.random.Generator
) -> Estimate:
    """At most `count` prototypes of one precision for each output."""
    few = block.take(draw(block.n_rows, block.weight, min(block.n_rows, INIT_ROWS), rng))
    metric = _initial_metric(few.X, one_hot(few.labels.reshape(few.n_rows, -1), shape[1]))
    Z, centers = block.X @ metric, []
    codes: list[int] = []
    for output, y in enumerate(block.labels.reshape(block.n_rows, -1).T):
        y = y if (y >= 0).any() else np.zeros_like(y)
        rows = np.flatnonzero(y >= 0)
        rows = rows[with_labels(y[rows], max(GAS_ROWS // shape[0], 50 * count), rng)]
        points, classes = _neural_gas(Block(Z, block.weight, y).take(rows), count, shape[0], rng)
        # Repeats give every output the same number.
        order = np.arange(count if shape[0] > 1 else len(classes)) % len(classes)
        order = order[np.argsort(classes[order], kind="stable")]
        centers.append(points[order].astype(np.float32))
        codes.extend(output * shape[1] + classes[order].astype(np.intp))
    ones = np.ones(len(codes), np.float32)
    mixture = GaussianMixture(metric, np.vstack(centers), ones, 0 * ones, np.array(codes), shape)

    few = few.take(slice(max(2**19 // len(codes), 1)))
    squared = -np.vstack([scores for _, scores in mixture.scores(few.X @ metric)])
    outputs, classes = np.divmod(mixture.codes, shape[1])
    own = few.labels.reshape(few.n_rows, -1)[:, outputs] == classes
    near, rival = (
        np.where(side, squared, np.inf).reshape(few.n_rows, shape[0], -1).min(axis=2)
        for side in (own, ~own)
    )
    size = float((Z**2).mean()) * Z.shape[1] or 1.0
    margin = min(float(np.median(np.abs(rival - near))), 100 * size)
    # In this unit, the typical row's own class leads its rival by 2 in the log of the odds.
    unit = np.float32(np.sqrt(max(margin / 2, size * 1e-5)))
    return Estimate(
        mixture._replace(metric=metric / unit, centers=mixture.centers / unit),
        float(np.sqrt(size / Z.shape[1]) / unit),
        float(np.sqrt(np.clip(np.median(near) / size, 0, 1))),
    )


def _neural_gas(
    block: Block, count: int, n_outputs: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Prototypes and their classes. On small tables, k-means would start them too near to rows."""
    epochs = int(np.clip(GAS_ROWS // (n_outputs * block.n_rows), 1, 30))
    gas = HesitantNeuralGas(count, rho=0.05, n_epochs=epochs, random_state=rng, n_jobs=1)
    weight = None if block.weight is None else block.weight / block.weight.max()
    with warnings.catch_warnings(action="ignore"):  # of too few distinct rows
        gas.fit(block.X, block.labels, weight)
    return gas.prototypes_, gas.prototype_labels_


def descend(
    start: Estimate,
    block: Block,
    n_steps: int,
    rng: np.random.Generator,
    verbose: bool = False,
    targets: np.ndarray | None = None,
) -> Estimate:
    """Adam on the cross-entropy with the labels, or with soft `targets`.

    Noise on the rows, and small steps that fall to zero, keep the model near its start.
    """
    (n_rows, n_columns), mixture = block.X.shape, start.mixture
    batch = min(n_rows, BATCH_ROWS * (1 if n_rows < LARGE else 2))
    y, weight, offset = block.labels.reshape(n_rows, -1), block.weight, np.float32(0)
    if mixture.shape[0] == 1:
        factor = oversampling(block, batch)
        weight = factor[block.labels] * (1 if weight is None else weight)
        offset = np.log(factor, dtype=np.float32)[mixture.codes]
    order = draw(n_rows, weight, n_steps * batch, rng).reshape(n_steps, batch)
    noise = NOISE * start.residual * rng.standard_normal((16 * batch, n_columns), np.float32)
    starts = rng.integers(len(noise) - batch, size=n_steps)
    metric, centers = mixture.metric.copy(), mixture.centers.copy()
    log_precision, log_weight = np.log(mixture.precision), mixture.log_weight + offset
    adams = [Adam(value, ADAM_EPSILON) for value in (metric, centers, log_precision, log_weight)]
    rates = (LEARNING_RATES * [start.scale / np.sqrt(n_columns), start.scale, 1, 1]).tolist()
    for step in track(range(n_steps), "Training the prototypes", verbose):
        precision = np.exp(log_precision.clip(-10, 10))
        mixture = GaussianMixture(metric, centers, precision, log_weight, *mixture[4:])
        rows, at = order[step], starts[step]
        target = one_hot(y[rows], mixture.shape[1]) if targets is None else targets[rows]
        slopes = gradient(mixture, block.X.take(rows, axis=0) + noise[at : at + batch], target)
        pace = min((step + 1) / 20, 1) * (1 - step / n_steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        for adam, slope, rate in zip(adams, slopes, rates):
            adam.step(slope, rate * pace)
        centers += np.float32(CENTER_DECAY * pace) * (start.mixture.centers - centers)
    return start._replace(mixture=mixture._replace(log_weight=log_weight - offset))


def oversampling(block: Block, batch: int) -> np.ndarray:
    """How many times more often to draw each class, so that even a rare one is in most batches.

    Bayes' rule takes the factor out of the weights afterwards.
    """
    mass = np.bincount(block.labels, block.weight)
    least = mass.sum() * min(1 / batch, 0.25 / len(mass))
    return (least / np.where(mass > 0, mass, least)).clip(1, 1e9)


def gradient(mixture: GaussianMixture, X: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
    """Of the mean cross-entropy, by the metric, centers, log precisions and log weights."""
    Z, centers, precision = X @ mixture.metric, mixture.centers, mixture.precision[:, None]
    terms = _quadratic(Z)
    excess = terms @ mixture.coefficients()
    odds, ones = mixture.class_odds(excess), np.ones((mixture.shape[1], 1), X.dtype)
    # Each prototype's share of its output, less its part of its class's target
    odds, target = odds.reshape(-1, len(ones)), target.reshape(-1, len(ones))
    rate = (target @ ones) / (odds @ ones) - target / (odds + np.float32(1e-30))
    excess *= (rate / len(X)).reshape(len(X), -1).take(mixture.codes, axis=1)
    sums = excess.T @ terms
    first, second, total = sums[:, :-2], sums[:, -2], sums[:, -1]
    by_rows = 2 * (excess @ (precision * centers) - (excess @ precision) * Z)
    offsets = first - total[:, None] * centers
    squared = second - np.einsum("ij,ij->i", centers, first + offsets)
    return [X.T @ by_rows, 2 * precision * offsets, -mixture.precision * squared, total]


def _quadratic(Z: np.ndarray) -> np.ndarray:
    """The rows, with their squared length and a 1."""
    terms = np.ones((len(Z), Z.shape[1] + 2), Z.dtype)
    terms[:, :-2], terms[:, -2] = Z, np.einsum("ij,ij->i", Z, Z)
    return terms


def _initial_metric(X: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Classes partly whitened, along the directions that vary most and separate them best."""
    means, mass = class_means(X, targets.reshape(len(X), -1))
    between = (means.T * mass) @ means
    within = X.T @ X / len(X) - between
    axes = whitening(within, 4)
    turn = np.linalg.eigh(axes.T @ (within + 4 * targets.shape[1] * between) @ axes)[1]
    return (axes @ turn[:, ::-1][:, :MAX_RANK]).astype(np.float32)


def one_hot(y: np.ndarray, n_classes: int) -> np.ndarray:
    """With one more axis, which is all zero for -1."""
    hot = np.zeros((y.size, n_classes), np.float32)
    hot[np.arange(y.size), y.ravel()] = y.ravel() >= 0
    return hot.reshape(*y.shape, n_classes)


def class_means(X: np.ndarray, membership: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each row's weight for each class: the classes' means, and their shares of the weight."""
    weight = (np.ones(len(X), np.float32) @ membership).astype(np.float64) + 1e-9
    return membership.T @ X / weight[:, None], weight / weight.sum()


def whitening(covariance: np.ndarray, shrinkage: float) -> np.ndarray:
    """The whitening matrix, after adding that share of the mean variance to every variance."""
    variance, axes = np.linalg.eigh(covariance)
    variance = variance.clip(min=0)
    return axes / np.sqrt(variance + max(shrinkage * variance.mean(), 1e-6))

"""The steps from a source of rows to a fitted model: sample, scale, train, calibrate, refine."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import issparse
from scipy.special import log_softmax, softmax

from ..._rows.labels import folds, strata
from ..._rows.sampling import subset, with_labels
from ..._rows.source import ArrayRows, Block, Rows, joined
from ..._rows.threads import in_background, thread_count
from .graph import Cells, Graph
from .mixture import LARGE, Estimate, GaussianMixture, descend, initialize
from .novelty import Support
from .preprocessing import (
    N_COMPONENTS,
    Reduction,
    Scaling,
    best_scaling,
    candidate_scalings,
    is_wide,
    weighted_scaling,
)
from .pseudo_labels import normalized, pseudo_labels

SAMPLE_ROWS, SAMPLE_CELLS = 100_000, 2**24
GRAPH_ROWS = 4_000
SEMI_SUPERVISED_LIMIT = 2_000  # With more, unlabelled rows add nothing that can be measured.
STEPS = 600  # of gradient descent, for a table of usual size
PSEUDO_LABEL_STEPS = 0.5  # as a share of that
MANY_PROTOTYPES, FEW_PROTOTYPES = 4.0, 0.3  # times the root of the rows
MAX_PROTOTYPES = 400
SMOOTH_NOISE = 1.7  # The model with few prototypes is the smooth one, and gets more noise.
MIN_LABEL_WEIGHT = 0.15  # of the given labels together, as a share of the rows
SHARPENING = 1.5  # the power to which the pseudo-labels are raised
CALIBRATION_ROWS = 500
MAX_MISTAKES = 20_000  # About this many are gathered from the rows outside the sample.


class Fitted(NamedTuple):
    """A model in the units of the table."""

    mixture: GaussianMixture  # for rows that are clipped to `limits`, less `center`
    prototypes: np.ndarray
    center: np.ndarray
    limits: np.ndarray  # the low ones, and the high ones
    temperature: float
    support: Support
    threshold: float | None  # with several labels a row, the probability from which one applies


class Sample:
    """A bounded sample of the rows. It keeps what does not depend on the labels between fits."""

    def __init__(self, rows: Rows, n_columns: int, rng: np.random.Generator, n_jobs: int | None):
        self.block, self.n_jobs = _draw(rows, n_columns, rng), thread_count(n_jobs)
        self.reduction = Reduction.of(self.block.X, rng)
        self.X = self.reduction.transform(self.block.X)
        self.scalings = candidate_scalings(self.X, rng, self.reduction.axes is not None)
        self._seed = rng.integers(2**32)
        self._graph_rows = np.zeros(0, np.intp)
        self._structures: dict[bytes, tuple[Graph, Cells]] = {}
        self._building = threading.Lock()

    def graph_rows(self, labelled: np.ndarray) -> np.ndarray:
        """The indices of the graph's rows. They include all labelled rows, if those are few."""
        count, has_few = labelled.sum(), has_few_labels(labelled)
        if labelled[self._graph_rows].sum() < (count if has_few else 1):
            size, rng = max(GRAPH_ROWS, 3 * count * has_few), np.random.default_rng(self._seed)
            self._graph_rows, self._structures = with_labels(labelled - 1, size, rng), {}
        return self._graph_rows

    def structure(self, scaling: Scaling) -> tuple[Graph, Cells]:
        """Of the last `graph_rows`, under one of `scalings`."""
        with self._building:
            if (key := scaling.unit.tobytes()) not in self._structures:
                graph = Graph.of(scaling.transform(self.X[self._graph_rows]), self.n_jobs)
                self._structures[key] = graph, Cells.of(graph, np.random.default_rng(self._seed))
        return self._structures[key]

    def support(self, scaling: Scaling, limits: np.ndarray, labelled: np.ndarray) -> Support:
        """Of the last `graph_rows`, in the table's own columns."""
        some, cells = self._graph_rows, self.structure(scaling)[1]
        if self.reduction.axes is None:
            return Support.of(self.X[some].clip(*limits), scaling.unit, labelled[some], cells)
        return Support.of(self.block.X[some], self.reduction.unit, labelled[some], cells)


def _draw(rows: Rows, n_columns: int, rng: np.random.Generator) -> Block:
    if not isinstance(rows, ArrayRows):
        return rows.sample(min(SAMPLE_ROWS, SAMPLE_CELLS // n_columns), rng)
    block = rows.block
    indices = sample_indices(block.X, strata(block.labels), block.weight, rng)
    return block if len(indices) == block.n_rows else block.take(indices)


def sample_indices(
    X: Any, codes: np.ndarray, weight: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """The rising indices of a sample of rows in memory, with room for every class."""
    width = N_COMPONENTS if issparse(X) and is_wide(X) else X.shape[1]
    indices = ArrayRows(Block(np.arange(len(codes)), weight, codes))
    return indices.sample(min(SAMPLE_ROWS, SAMPLE_CELLS // width), rng).X


def has_few_labels(labelled: np.ndarray) -> bool:
    return bool(labelled.sum() < min(SEMI_SUPERVISED_LIMIT, 2 * len(labelled) / 3))


class Trainer(NamedTuple):
    n_prototypes: int | None
    shape: tuple[int, int]  # the outputs, and the classes of each
    rng: np.random.Generator
    verbose: bool = False

    def fit(self, sample: Sample, y: np.ndarray, rows: Rows | None = None) -> Fitted:
        """On the labels `y` of the sample, and then on the mistakes on all `rows`."""
        codes, reduction = strata(y), sample.reduction
        labelled = codes >= 0
        unweighted = best_scaling(sample.scalings, sample.X, codes, self.rng)
        scaling = weighted_scaling(unweighted, sample.X, codes, self.rng)
        some = sample.graph_rows(labelled)
        if reduction.axes is None:
            limits = np.array([scaling.low, scaling.high])
        else:
            limits = np.outer([-1e150, 1e150], np.ones(len(reduction.unit)))

        has_few, block = has_few_labels(labelled), Block(sample.X, sample.block.weight, y)
        measure_support = partial(sample.support, unweighted, limits, labelled)
        with in_background(measure_support, sample.n_jobs) as support:
            if has_few or not labelled.all():
                block = block.take(some if has_few else labelled)
            block = block._replace(X=scaling.transform(block.X))
            if has_few:
                kept = scaling is unweighted
                graph = sample.structure(scaling)[0] if kept else Graph.of(block.X, sample.n_jobs)
                estimate, temperature = self.semi_supervised(block, graph)
            else:
                estimate, temperature = self.supervised(block)
        if not has_few and rows is not None and len(y) < rows.n_rows:
            estimate = self.refine(estimate, block, rows, partial(_transform, reduction, scaling))

        mixture, X = estimate.mixture, block.X[subset(block.n_rows, GRAPH_ROWS, self.rng)]
        return Fitted(
            mixture._replace(
                metric=reduction.compose(mixture.metric / scaling.unit[:, None]),
                precision=mixture.precision.astype(float),
                log_weight=mixture.log_weight.astype(float),
            ),
            reduction.inverse_transform(scaling.center + scaling.unit * _preimages(mixture, X)),
            reduction.inverse_transform(scaling.center),
            limits,
            temperature,
            support(),
            None
            if y.ndim == 1
            else _f1_threshold(mixture.log_odds(X @ mixture.metric) / temperature),
        )

    def semi_supervised(self, block: Block, graph: Graph) -> tuple[Estimate, float]:
        """Trains on pseudo-labels, and sets the temperature that matches their confidence."""
        y = block.labels
        given, unknown = strata(y) >= 0, y.reshape(len(y), -1) < 0
        probability = pseudo_labels(graph, y, self.shape[1], self.rng)
        weight = np.where(given, max(MIN_LABEL_WEIGHT / given.mean(), 1), 1)
        weight = weight * (1 if block.weight is None else block.weight)
        guessed = probability.argmax(axis=2).reshape(y.shape)
        if y.ndim > 1:  # A rare label is seldom the likelier outcome, so its top rows stand for it.
            applies = probability[:, :, 1]
            guessed = (-applies).argsort(axis=0).argsort(axis=0) < applies.sum(axis=0).round()
        block = Block(block.X, weight, guessed.astype(np.intp))
        targets = probability if y.ndim > 1 else normalized(probability**SHARPENING)
        estimate = self.train(block, MANY_PROTOTYPES / 2, PSEUDO_LABEL_STEPS, targets)
        # The fewer the labels, the more often all learners share a mistake.
        error = (1 + 2 / given.sum()) * (1 - probability[unknown].max(axis=1).mean())
        logs = estimate.mixture.log_odds(block.X @ estimate.mixture.metric)[unknown]
        logs = logs[subset(len(logs), 2**17 // logs.shape[1] + 1, self.rng)]
        return estimate, _best_temperature(
            lambda t: (1 - error - softmax(logs / t, axis=1).max(axis=1).mean()) ** 2
        )

    def supervised(self, block: Block) -> tuple[Estimate, float]:
        """Cross-validation chooses between many prototypes and few, and sets the temperature."""
        tests = folds(block.X, block.labels, 20 if block.n_rows >= LARGE else 5, self.rng)
        if block.n_rows >= LARGE and tests:  # One small test set is enough, with no second fit.
            return self.validate(block, tests[:1], MANY_PROTOTYPES, 1)[1:]
        tests = tests[: min(CALIBRATION_ROWS * 5 // block.n_rows + 1, 3)]
        densities = {
            self.prototype_count(block.n_rows, density): density
            for density in (FEW_PROTOTYPES, MANY_PROTOTYPES)
        }
        trials = {one: self.validate(block, tests, one, 0.6) for one in densities.values()}
        density = min(trials, key=lambda density: trials[density][0])
        return self.train(block, density, 1), trials[density][2]

    def validate(
        self, block: Block, tests: list[np.ndarray], density: float, effort: float
    ) -> tuple[float, Any, float]:
        """The loss on the test rows, the last fold's estimate, and the best temperature."""
        logs, truth, estimate = [np.zeros((0, self.shape[1]))], [np.zeros(0, np.intp)], None
        for rows in tests:
            if len(rest := np.delete(np.arange(block.n_rows), rows)):
                estimate = self.train(block.take(rest), density, effort)
                y, mixture = block.labels[rows].reshape(len(rows), -1), estimate.mixture
                logs.append(mixture.log_odds(block.X[rows] @ mixture.metric)[y >= 0])
                truth.append(y[y >= 0])
        loss = partial(_log_loss, np.vstack(logs), np.concatenate(truth))
        temperature = _best_temperature(loss)
        return loss(temperature), estimate, temperature

    def prototype_count(self, n_rows: int, density: float) -> int:
        """The number of prototypes of each output."""
        total = self.n_prototypes or int(min(density * np.sqrt(n_rows), n_rows / 4, MAX_PROTOTYPES))
        return max(total // self.shape[0], self.shape[1])

    def train(
        self, block: Block, density: float, effort: float, targets: np.ndarray | None = None
    ) -> Estimate:
        n_rows = block.n_rows
        start = initialize(block, self.prototype_count(n_rows, density), self.shape, self.rng)
        if density == FEW_PROTOTYPES:
            start = start._replace(residual=SMOOTH_NOISE * start.residual)
        n_steps = int(effort * np.clip(n_rows / 16, min(100 + 4 * n_rows, STEPS), 5 * STEPS))
        return descend(start, block, n_steps, self.rng, self.verbose, targets)

    def refine(
        self, estimate: Estimate, block: Block, rows: Rows, transform: Callable[[Any], np.ndarray]
    ) -> Estimate:
        """Trains on, with the mistakes on all labelled rows in place of those on the sample."""
        wrong = _is_wrong(estimate.mixture, block)
        stride = int(wrong.mean() * rows.n_rows / MAX_MISTAKES) + 1
        task = partial(_mistakes, estimate.mixture, transform, stride)
        right_weight, found = zip(*rows.map(task))
        right = _weighted(block.take(~wrong))
        factor = sum(right_weight) / max(right.weight.sum(), 1e-300)
        mixed = joined([right._replace(weight=right.weight * factor), *found])
        start = estimate._replace(scale=estimate.scale / 3)
        return descend(start, mixed, STEPS, self.rng, self.verbose)


def _transform(reduction: Reduction, scaling: Scaling, X: Any) -> np.ndarray:
    return scaling.transform(reduction.transform(X))


def _is_wrong(mixture: GaussianMixture, block: Block) -> np.ndarray:
    y = block.labels.reshape(block.n_rows, mixture.shape[0])
    return ((mixture.log_odds(block.X @ mixture.metric).argmax(axis=2) != y) & (y >= 0)).any(axis=1)


def _weighted(block: Block) -> Any:
    return block._replace(weight=np.ones(block.n_rows)) if block.weight is None else block


def _mistakes(
    mixture: GaussianMixture, transform: Callable[[Any], np.ndarray], stride: int, block: Block
) -> tuple[float, Block]:
    """The weight of the labelled rows that are right, and every `stride`th that is wrong."""
    block = _weighted(block.take(strata(block.labels) >= 0))
    block = block._replace(X=transform(block.X))
    wrong = _is_wrong(mixture, block)
    kept = block.take(np.flatnonzero(wrong)[::stride])
    weight = kept.weight * wrong.sum() / max(kept.n_rows, 1)
    return block.weight[~wrong].sum(), kept._replace(weight=weight)


def _log_loss(logs: np.ndarray, truth: np.ndarray, temperature: float) -> float:
    """With each row's loss bounded, and a log-normal prior on the temperature."""
    own = log_softmax(logs / temperature, axis=1)[np.arange(len(truth)), truth]
    return float(-np.logaddexp(own, -7).sum() + 2 * np.log(temperature / 1.5) ** 2)


def _best_temperature(loss: Callable[[float], float]) -> float:
    best = minimize_scalar(lambda log: loss(np.exp(log)), bounds=(-1.5, 4), options={"xatol": 0.01})
    return float(np.exp(best.x))


def _f1_threshold(logs: np.ndarray) -> float:
    """Half of the best expected micro-F1, which is the best threshold (Lipton and others)."""
    applies = -np.sort(-softmax(logs, axis=2)[:, :, 1], axis=None)
    return float((applies.cumsum() / (np.arange(1, len(applies) + 1) + applies.sum())).max())


def _preimages(mixture: GaussianMixture, X: np.ndarray) -> np.ndarray:
    """Points that the metric maps to the centers. In its null space, they are regressed on X."""
    metric, X = mixture.metric.astype(np.float64), X.astype(np.float64)
    Z = X @ metric
    points = mixture.centers @ np.linalg.lstsq(Z.T @ Z, Z.T @ X, rcond=1e-6)[0]
    return points + (mixture.centers - points @ metric) @ np.linalg.pinv(metric)

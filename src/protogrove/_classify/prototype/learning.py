"""The steps from a source of rows to all that `PrototypeClassifier` keeps."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from ..._rows.sampling import subset, with_labels
from ..._rows.source import ArrayRows, Rows
from .bells import Bells
from .cells import Cells
from .cloud import Cloud
from .narrowing import WIDTH, Narrowing, is_wide
from .scaling import Scaling
from .teaching import Teacher
from .territory import Territory

_SAMPLE_ROWS, _SAMPLE_CELLS = 100_000, 2**24
_GUESSED_ROWS = 4_000
_ENOUGH_LABELS = 2_000  # With more than this, unlabelled rows add nothing that can be measured.
_NO_LIMIT = 1e150


class Lesson(NamedTuple):
    """In the units of the table."""

    bells: Bells  # for rows that are held within `limits`, less `center`
    prototypes: np.ndarray
    center: np.ndarray
    limits: np.ndarray  # the low ones, and the high ones
    temperature: float
    territory: Territory
    examples: Any  # a few of the rows


def learn(rows: Rows, n_columns: int, teacher: Teacher, n_jobs: int | None) -> Lesson:
    rng = teacher.rng
    sample = rows.sample(min(_SAMPLE_ROWS, _SAMPLE_CELLS // _width(rows, n_columns)), rng)
    narrowing = Narrowing.of(sample.X, rng)
    block = sample._replace(X=narrowing.enter(sample.X))
    plain = Scaling.of(block, rng, one_unit=narrowing.axes is not None)
    scaling = plain.sifted(block, rng)

    labelled = block.labels >= 0
    has_few = labelled.sum() < min(_ENOUGH_LABELS, 2 * len(labelled) / 3)
    some = with_labels(block.labels, max(_GUESSED_ROWS, 3 * labelled.sum() * has_few), rng)
    cloud = Cloud.of(plain.enter(block.X[some]), n_jobs)
    if narrowing.axes is None:
        limits, unit = np.array([plain.low, plain.high]), plain.unit
        seen = block.X[some].clip(*limits)
    else:
        limits, unit = np.outer([-_NO_LIMIT, _NO_LIMIT], np.ones(n_columns)), narrowing.unit
        seen = sample.X[some]
    territory = Territory.of(seen, unit, labelled[some], Cells.of(cloud, rng))

    if has_few or not labelled.all():
        block = block.take(some if has_few else labelled)
    block = block._replace(X=scaling.enter(block.X))
    if has_few:
        cloud = cloud if scaling is plain else Cloud.of(block.X, n_jobs)
        bells, temperature = teacher.from_few_labels(block, cloud)
    else:
        start, temperature = teacher.from_many_labels(block)
        if sample.n_rows < rows.n_rows:
            start = teacher.refined(start, block, rows, partial(_entered, narrowing, scaling))
        bells = start.bells

    points = _in_full_space(bells, block.X[subset(block.n_rows, _GUESSED_ROWS, rng)])
    return Lesson(
        bells._replace(
            metric=narrowing.widened(bells.metric / scaling.unit[:, None]),
            sharpness=bells.sharpness.astype(float),
            height=bells.height.astype(float),
        ),
        narrowing.leave(scaling.center + scaling.unit * points),
        narrowing.leave(scaling.center),
        limits,
        temperature,
        territory,
        seen[subset(len(some), max(2 * _SAMPLE_CELLS // n_columns, 1), rng)],
    )


def _width(rows: Rows, n_columns: int) -> int:
    """The cells that a row takes in a sample."""
    if isinstance(rows, ArrayRows) and issparse(rows.block.X) and is_wide(rows.block.X):
        return WIDTH
    return n_columns


def _entered(narrowing: Narrowing, scaling: Scaling, X: Any) -> np.ndarray:
    return scaling.enter(narrowing.enter(X))


def _in_full_space(bells: Bells, X: np.ndarray) -> np.ndarray:
    """Points that the metric maps to the centers. Where it is blind, they follow the rows of X."""
    metric, X = bells.metric.astype(np.float64), X.astype(np.float64)
    Z = X @ metric
    guessed = bells.centers @ np.linalg.lstsq(Z.T @ Z, Z.T @ X, rcond=1e-6)[0]
    return guessed + (bells.centers - guessed @ metric) @ np.linalg.pinv(metric)

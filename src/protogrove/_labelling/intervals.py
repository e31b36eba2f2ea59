"""95% intervals from a random sample of labelled rows: for a proportion, and for class shares."""

from bisect import bisect_left
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

_TAIL = 0.025
# A class that the audit never saw the model get wrong is given this many errors.
_PSEUDO_ERRORS = 0.1


class Proportion(NamedTuple):
    """Such as an accuracy, a precision or a recall."""

    right: int
    tried: int
    low: float
    high: float
    corrected: float | None = None  # the estimate, where that is not the sample's own share

    @classmethod
    def of(cls, right: np.ndarray, others: int = 0, tail: float = _TAIL) -> Self:
        """From a random sample, for `others` further rows; or with 0, for endlessly many.

        The interval is exact: Clopper and Pearson's, or the inverse of the hypergeometric test.
        """
        k, n = int(right.sum()), len(right)
        if not others:
            return cls(k, n, *map(float, stats.binomtest(k, n).proportion_ci(1 - 2 * tail)))

        def fewest(count: int) -> float:
            """The least share of the others with which so many in the sample are plausible."""

            def is_plausible(more: int) -> bool:
                return stats.hypergeom.sf(count - 1, n + others, count + more, n) > tail

            return bisect_left(range(others), True, key=is_plausible) / others

        return cls(k, n, min(fewest(k), k / n), max(1 - fewest(n - k), k / n))

    @property
    def share(self) -> float:
        return self.right / self.tried if self.corrected is None else self.corrected

    def scaled(self, factor: float, offset: float) -> Self:
        """For a linear function of the proportion, such as that of more rows or of fewer."""
        ends = (factor * np.array([self.low, self.high, self.share]) + offset).clip(0, 1)
        return type(self)(self.right, self.tried, *ends.tolist())

    def percents(self) -> list[str]:
        """The share and its bounds, with as many digits as the sample bears."""
        digits = 0 if self.tried < 500 else 1 if self.tried < 10_000 else 2
        return [f"{value:.{digits}%}" for value in (self.share, self.low, self.high)]


class Estimate(NamedTuple):
    """For each class, its share of some rows. The bounds are NaN where there is no interval."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


class MeanPrediction(NamedTuple):
    """For each class, over a random sample of the unlabelled rows."""

    probability: np.ndarray
    bernoulli_variance: np.ndarray  # the mean of p (1 - p)
    n_rows: int


def corrected_shares(
    truth: np.ndarray, probabilities: np.ndarray, others: MeanPrediction, n_others: int
) -> Estimate:
    """Of the unlabelled rows, by prediction-powered inference (Angelopoulos and others, 2023).

    The mean probability on those rows is corrected by the mean error on the audit rows, whose
    `truth` is 0, 1, or -1 for not known. The variance of the errors is the mean of the audit's
    and the model's own estimate, since an audit holds few rows of a rare class.
    """
    unknown = truth < 0
    y, p = (np.ma.masked_array(a, unknown, np.float64) for a in (truth, probabilities))
    n = np.ma.masked_less((~unknown).sum(axis=0), 2)
    # A model that predicts poorly gets less weight, down to the audit alone.
    covariance, spread = ((y - y.mean(axis=0)) * p).mean(axis=0).sum(), p.var(axis=0).sum()
    weight = float(np.clip(covariance / spread, 0, 1)) if spread > 0 else 0.0
    errors = y - weight * p
    share = (weight * others.probability + errors.mean(axis=0)).clip(0, 1)
    expected = others.bernoulli_variance + (1 - weight) ** 2 * p.var(axis=0)
    observed = errors.var(axis=0, ddof=1)
    if observed.sum() > expected.sum() > 0:  # The model is surer than the audit bears out.
        expected = expected * observed.sum() / expected.sum()
    variance = (observed + expected) / 2 + _PSEUDO_ERRORS / n
    sampling = p.var(axis=0) * max(1 / others.n_rows - 1 / n_others, 0)
    error = np.sqrt(variance * (1 / n + 1 / n_others) + sampling)
    half = stats.t.isf(_TAIL, n.filled(2) - 1) * error
    bounds = share + 0 * half, share - half, share + half
    return Estimate(*(one.clip(0, 1).filled(np.nan) for one in bounds))


class RowCounts(NamedTuple):
    """By class, over the rows that have a label or a prediction."""

    given: np.ndarray  # rows that were given it as a label
    predicted: np.ndarray  # rows that the model gave it
    outside: np.ndarray  # rows where it is not known, and that the audit does not stand for
    predicted_outside: np.ndarray  # those of them that the model gave it
    n_inside: int  # unlabelled rows that the audit stands for
    n_rows: int


def table_shares(counts: RowCounts, inside: Estimate | None, exclusive: bool) -> Estimate:
    """Of all rows. Any of those outside the audit may be of any class."""
    nothing = np.full(len(counts.given), np.nan)
    share, low, high = (counts.n_inside * one for one in inside or (nothing,) * 3)
    if exclusive and share.sum() > 0:
        share = (share * counts.n_inside / share.sum()).clip(low, high)
    filled = np.where(np.isnan(share), counts.predicted, share + counts.predicted_outside)
    is_exact = counts.n_inside + counts.outside == 0
    bounds = (np.where(is_exact, 0, one) for one in (low, high + counts.outside))
    return Estimate(*((counts.given + one) / counts.n_rows for one in (filled, *bounds)))

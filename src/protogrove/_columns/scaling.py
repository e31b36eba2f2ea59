"""Learn a `Scale` from features."""

from typing import NamedTuple, Self

import numpy as np

from .codec import Codec
from .scale import QUANTILES, Scale, bend, unranked
from .tails import Bend, bend_for

_RANK_SPREAD = 12**-0.5  # of ranks from 0 to 1


class Plan(NamedTuple):
    """The features' roles."""

    measured: np.ndarray
    weight: np.ndarray
    blocks: list[slice]

    @classmethod
    def of(cls, spans: list[tuple[Codec, slice]], method: str) -> Self:
        measured, weight, _ = map(np.array, zip(*(r for codec, _ in spans for r in codec.roles())))
        blocks = [span for codec, span in spans if codec.is_block(method)]
        for span in blocks:
            measured[span] = False
        return cls(measured, weight, blocks)


def known(column: np.ndarray) -> np.ndarray:
    return column[~np.isnan(column)]


def bends_for(X: np.ndarray, plan: Plan) -> np.ndarray | None:
    bends = [bend_for(known(x)) if own else Bend(0, 0) for x, own in zip(X.T, plan.measured)]
    return np.array(bends, float) if any(knee for _, knee in bends) else None


def fit_scale(X: np.ndarray, plan: Plan, method: str, bends: np.ndarray | None) -> Scale:
    """X may have gaps, though no feature is all gaps. It is overwritten."""
    center, spread, quantiles = np.zeros(X.shape[1]), np.ones(X.shape[1]), None
    if method in ("none", "unit"):
        if plan.blocks:
            _balance(plan, *_moments(X), np.zeros_like(center), spread, method)
        return Scale(center=center, spread=spread, unit_rows=method == "unit")
    bend(X, bends)
    mean, deviation = _moments(X)
    weight, extent = plan.weight.copy(), np.nanmax(X, axis=0) - np.nanmin(X, axis=0)
    if method == "quantile":
        quantiles = unranked(np.nanquantile(X, QUANTILES, axis=0).T, ~plan.measured)
        weight = np.where(plan.measured, 1, np.where(weight == 1, 1, weight * _RANK_SPREAD))
    else:
        center, spread = mean, deviation
        if method == "robust":
            low, center, high = np.nanquantile(X, [0.25, 0.5, 0.75], axis=0)
            spread = np.where(high > low, high - low, spread)
        if method == "auto":  # Two values are a flag, whose rare side must not stand far out.
            spread = np.where([len(np.unique(known(x))) == 2 for x in X.T], extent / 2, spread)
        center = np.where(plan.measured, center, 0)
        spread = np.where(plan.measured & (extent > 0), spread, 1)
    spread = spread / weight
    _balance(plan, mean, deviation, center, spread, method)
    return Scale(bends=bends, center=center, spread=spread, quantiles=quantiles)


def _balance(
    plan: Plan,
    mean: np.ndarray,
    deviation: np.ndarray,
    center: np.ndarray,
    spread: np.ndarray,
    method: str,
) -> None:
    """Center each block, and give it its weight times the variance of all other columns."""
    most = np.inf if method in ("none", "unit") else 10
    ranked = plan.measured & (method == "quantile")
    variance = np.where(ranked, _RANK_SPREAD, np.minimum(deviation / spread, most)) ** 2
    for span in plan.blocks:
        variance[span] = 0
    for span in plan.blocks:
        center[span] = mean[span]
        spread[span] = (np.hypot.reduce(deviation[span]) or 1) / np.sqrt(variance.sum() or 1)
        spread[span] /= plan.weight[span]


def _moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Squares of a code such as 1e308 would overflow. Dividing by a power of two is exact.
    unit = np.ldexp(0.5, np.frexp(np.nanmax(np.abs(X), axis=0))[1])
    return np.nanmean(X / unit, axis=0) * unit, np.nanstd(X / unit, axis=0) * unit

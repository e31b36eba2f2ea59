"""Making features comparable: centering, scaling, transforms for long tails, and outliers."""

from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np

from .._core.records import ABOVE_ZERO, Floats, Record, Value, is_flag
from .codec import FeatureLayout, FeatureSpec

QUANTILES = np.linspace(0, 1, 257)
_FARTHEST = 1e100  # An outlier is scaled by the others' spread, and must stay finite.

_INDICATOR_WEIGHT = 2.0  # as for a flag
_RANK_SPREAD = 12**-0.5  # of ranks from 0 to 1

_LEAST_GAIN = 0.15  # in log-likelihood a row. A log-normal column has that from sigma = 0.45.
_COMPONENTS, _VALUES = 3, 2_000
_OUTLIER_GAP = 10  # times the range of all nearer values
_MOST_OUTLIERS = 0.02  # as a share of the cells, at either end
_FEWEST_CELLS = 20
_LARGEST = float(np.finfo(np.float64).max)


class Scale(Record):
    # Each feature's `Arcsinh`, which comes first.
    arcsinh: Annotated[np.ndarray | None, Floats("features", 2, key="bends")] = None
    center: Annotated[np.ndarray, Floats("features")]
    spread: Annotated[np.ndarray, Floats("features", least=ABOVE_ZERO)]
    # Where features then become ranks. One whose quantiles fall is left as it is.
    quantiles: Annotated[np.ndarray | None, Floats("features", len(QUANTILES))] = None
    unit_rows: Annotated[bool, Value(is_flag)] = False

    def apply(self, X: np.ndarray) -> np.ndarray:
        """In place. Gaps stay gaps."""
        with np.errstate(over="ignore"):
            apply_arcsinh(X, self.arcsinh)
            X -= self.center
            X /= self.spread
        if X.size and not -_FARTHEST < X.min() <= X.max() < _FARTHEST:
            X.clip(-self._reach, self._reach, out=X)
        for feature, quantiles in self._ranked():
            # From both ends, so that tied values land in the middle of their ranks.
            falling = np.interp(-X[:, feature], -quantiles[::-1], QUANTILES[::-1])
            X[:, feature] = (np.interp(X[:, feature], quantiles, QUANTILES) + falling) / 2
        if self.unit_rows:
            to_unit_length(X)
        return X

    def undo(self, X: np.ndarray) -> np.ndarray:
        X = X * self.spread + self.center
        for feature, quantiles in self._ranked():
            X[:, feature] = np.interp(X[:, feature], QUANTILES, quantiles)
        for feature, origin, knee in arcsinh_features(self.arcsinh):
            X[:, feature] = origin + knee * np.sinh(X[:, feature])
        return X

    @cached_property
    def _reach(self) -> np.ndarray:
        return np.where(self.spread == 1, np.inf, _FARTHEST)

    def _ranked(self) -> list[tuple[int, np.ndarray]]:
        if self.quantiles is None:
            return []
        return [
            (at, quantiles)
            for at, quantiles in enumerate(self.quantiles)
            if quantiles[0] <= quantiles[-1]
        ]


def to_unit_length(X: np.ndarray) -> None:
    length = np.linalg.norm(np.nan_to_num(X), axis=1, keepdims=True)
    X /= np.where(length > 0, length, 1)


def arcsinh_features(transforms: np.ndarray | None) -> list[tuple[int, float, float]]:
    """The features that have an `Arcsinh`, each with its origin and knee."""
    pairs = [] if transforms is None else transforms.tolist()
    return [(feature, origin, knee) for feature, (origin, knee) in enumerate(pairs) if knee > 0]


def apply_arcsinh(X: np.ndarray, transforms: np.ndarray | None) -> None:
    for feature, origin, knee in arcsinh_features(transforms):
        X[:, feature] = np.arcsinh((X[:, feature] - origin) / knee)


def unranked(quantiles: np.ndarray, which: np.ndarray) -> np.ndarray:
    """The quantiles, with those features marked to stay as they are."""
    return np.where(which[:, None], -QUANTILES, quantiles)


class ScalePlan(NamedTuple):
    """The `FeatureSpec` of each feature, as arrays."""

    measured: np.ndarray
    weight: np.ndarray
    blocks: list[tuple[slice, bool]]  # each with whether it counts as one column
    n_others: int  # the columns that are no blocks

    @classmethod
    def of(cls, layout: FeatureLayout, method: str) -> Self:
        spans = layout.feature_spans
        specs = [spec for codec, _ in spans for spec in codec.feature_specs()]
        specs += [FeatureSpec(False, _INDICATOR_WEIGHT)] * len(layout.indicated)
        measured, weight, _ = map(np.array, zip(*specs))
        blocks = [(span, codec.counts_as_one) for codec, span in spans if codec.is_block(method)]
        for span, _ in blocks:
            measured[span] = False
        return cls(measured, weight, blocks, len(spans) - len(blocks))


def known(column: np.ndarray) -> np.ndarray:
    return column[~np.isnan(column)]


def transforms_for(X: np.ndarray, plan: ScalePlan) -> np.ndarray | None:
    transforms = [
        arcsinh_for(known(x)) if own else Arcsinh(0, 0) for x, own in zip(X.T, plan.measured)
    ]
    return np.array(transforms, float) if any(knee for _, knee in transforms) else None


def fit_scale(X: np.ndarray, plan: ScalePlan, method: str, transforms: np.ndarray | None) -> Scale:
    """X may have gaps, though no feature is all gaps. It is overwritten."""
    center, spread, quantiles = np.zeros(X.shape[1]), np.ones(X.shape[1]), None
    if method in ("none", "unit"):
        if plan.blocks:
            _balance(plan, *_moments(X), np.zeros_like(center), spread, method)
        return Scale(center=center, spread=spread, unit_rows=method == "unit")
    apply_arcsinh(X, transforms)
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
    return Scale(arcsinh=transforms, center=center, spread=spread, quantiles=quantiles)


def _balance(
    plan: ScalePlan,
    mean: np.ndarray,
    deviation: np.ndarray,
    center: np.ndarray,
    spread: np.ndarray,
    method: str,
) -> None:
    """Center each block, and give it its weight times the variance of one or all other columns."""
    most = np.inf if method in ("none", "unit") else 10
    ranked = plan.measured & (method == "quantile")
    variance = np.where(ranked, _RANK_SPREAD, np.minimum(deviation / spread, most)) ** 2
    for span, _ in plan.blocks:
        variance[span] = 0
    for span, as_one in plan.blocks:
        wanted = (variance.sum() or 1) / (max(plan.n_others, 1) if as_one else 1)
        center[span] = mean[span]
        spread[span] = (np.hypot.reduce(deviation[span]) or 1) / np.sqrt(wanted)
        spread[span] /= plan.weight[span]


def _moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Squares of a code such as 1e308 would overflow. Dividing by a power of two is exact.
    unit = np.ldexp(0.5, np.frexp(np.nanmax(np.abs(X), axis=0))[1])
    return np.nanmean(X / unit, axis=0) * unit, np.nanstd(X / unit, axis=0) * unit


class Arcsinh(NamedTuple):
    """arcsinh((x - origin) / knee): straight within a knee of the origin, a logarithm beyond."""

    origin: float
    knee: float  # 0 for no transform


_STRAIGHT = Arcsinh(0, 0)


def arcsinh_for(values: np.ndarray) -> Arcsinh:
    """Of none, a logarithm and both tails drawn in, the one that leaves the values most normal."""
    values = np.sort(values)[len(values) // _VALUES // 2 :: len(values) // _VALUES + 1]
    if np.count_nonzero(np.diff(values)) < 2:
        return _STRAIGHT
    middle = float(np.median(values))
    transforms = [Arcsinh(middle, float(np.quantile(np.abs(values - middle), 0.75)))]
    if values[0] >= 0:
        transforms.append(Arcsinh(0, float(np.quantile(values[values > 0], 0.01))))
    # Groups of unequal size look like a long tail, so the gain must also hold for a mixture.
    likely = [
        transform
        for transform in transforms
        if transform.knee > 0 and _gain(values, transform, 1) > _LEAST_GAIN
    ]
    gains = {transform: _gain(values, transform, _COMPONENTS) for transform in likely}
    return max([_STRAIGHT, *gains], key=lambda transform: gains.get(transform, _LEAST_GAIN))


def _gain(values: np.ndarray, transform: Arcsinh, components: int) -> float:
    """The Box-Cox gain in log-likelihood of the sorted values, under so many Gaussians."""
    with np.errstate(all="ignore"):
        inside = (values - transform.origin) / transform.knee
        before, after = (
            max(_log_likelihood(x, count) for count in range(1, components + 1))
            for x in (inside, np.arcsinh(inside))
        )
        gain = after - np.log(np.hypot(1, inside)).mean() - before
    return float(gain) if np.isfinite(gain) else 0.0


def _log_likelihood(values: np.ndarray, count: int) -> float:
    """The log-likelihood a row, less a constant, of k-means as components of one width."""
    means, component = np.linspace(values[0], values[-1], count), np.zeros(len(values), np.intp)
    for _ in range(1 if count == 1 else 10):
        component = np.searchsorted((means[1:] + means[:-1]) / 2, values)
        sizes = np.bincount(component, minlength=count)
        means = np.where(sizes, np.bincount(component, values, count) / sizes, means)
    return float(
        np.log(sizes[component] / len(values)).mean() - np.log((values - means[component]).std())
    )


def fences_for(values: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest value that would be no outlier."""
    if len(values) < _FEWEST_CELLS:
        return -_LARGEST, _LARGEST
    ordered, most = np.sort(values), int(np.ceil(_MOST_OUTLIERS * len(values)))
    if ordered[most] == ordered[-1 - most]:  # There is no bulk to measure by.
        return -_LARGEST, _LARGEST
    low = -_fence(-ordered[most::-1], -ordered[-1 - most])
    return low, _fence(ordered[-1 - most :], ordered[most])


def _fence(tail: np.ndarray, start: float) -> float:
    """Each value of a rising tail moves the fence out, until the next lies beyond it."""
    with np.errstate(over="ignore"):
        fences = np.minimum(tail + _OUTLIER_GAP * (tail - start), _LARGEST)
    return float(fences[np.append(tail[1:] > fences[:-1], True).argmax()])

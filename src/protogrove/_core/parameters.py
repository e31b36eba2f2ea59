"""What each constructor parameter may be. A name means the same in every estimator."""

from collections.abc import Callable
from math import inf
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class _Rule(NamedTuple):
    allows: Callable[[Any], bool]
    wording: str

    def or_none(self) -> "_Rule":
        return _Rule(lambda value: value is None or self.allows(value), f"{self.wording} or None")


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _one_of(*choices: str) -> _Rule:
    wording = "one of " + ", ".join(map(repr, choices))
    return _Rule(lambda value: isinstance(value, str) and value in choices, wording)


def _is_pair(value: Any) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and all(map(_COUNT.allows, value))


_COUNT = _Rule(lambda v: _is(v, Integral) and v >= 1, "a whole number from 1 up")
_POSITIVE = _Rule(lambda v: _is(v, Real) and 0 < v < inf, "a number above 0")
_NOT_NEGATIVE = _Rule(lambda v: _is(v, Real) and 0 <= v < inf, "a number from 0 up")
_SHARE = _Rule(lambda v: _is(v, Real) and 0 <= v <= 1, "a number from 0 to 1")
_RATE = _Rule(lambda v: _is(v, Real) and 0 < v <= 1, "a number above 0, up to 1")

_RULES = {
    "algorithm": _one_of("online", "batch"),
    "dayfirst": _Rule(lambda v: isinstance(v, bool | np.bool_), "True, False").or_none(),
    "final_learning_rate": _RATE,
    "final_neighborhood": _POSITIVE,
    "gamma": _RATE,
    "grid": _Rule(_is_pair, "a pair (rows, columns) of whole numbers from 1 up"),
    "growth_threshold": _SHARE,
    "init": _one_of("classwise", "random"),
    "learning_rate": _RATE,
    "max_attempts": _COUNT,
    "max_leaves": _COUNT.or_none(),
    "memory": _COUNT,
    "min_activity": _SHARE,
    "min_cluster_size": _Rule(
        lambda v: _COUNT.allows(v) or (_is(v, Real) and 0 < v < 1),
        "a whole number of rows from 1 up, a share between 0 and 1",
    ).or_none(),
    "min_gain": _SHARE,
    "min_rows_to_grow": _COUNT,
    "min_total_gain": _SHARE,
    "n": _COUNT,
    "n_clusters": _Rule(
        lambda v: _COUNT.allows(v) or (_is_pair(v) and v[0] <= v[1]),
        "a whole number from 1 up, a pair (fewest, most) of such",
    ).or_none(),
    "n_epochs": _COUNT.or_none(),
    "n_jobs": _Rule(lambda v: _is(v, Integral) and v != 0, "a whole number other than 0").or_none(),
    "n_prototypes": _COUNT.or_none(),
    "neighborhood": _POSITIVE.or_none(),
    "noise": _NOT_NEGATIVE,
    "random_state": _Rule(
        lambda v: (
            isinstance(v, np.random.Generator | np.random.RandomState)
            or (_is(v, Integral) and v >= 0)
        ),
        "a whole number from 0 up, a NumPy generator",
    ).or_none(),
    "rho": _SHARE,
    "scale": _one_of("standard", "auto", "robust", "quantile", "unit", "none"),
    "temperature": _NOT_NEGATIVE,
    "tolerance_ratio": _POSITIVE,
    "topology": _one_of("rectangular", "hexagonal"),
    "use": _one_of("numeric", "all"),
}


def check(**parameters: Any) -> None:
    for name, value in parameters.items():
        if name in _RULES and not _RULES[name].allows(value):
            raise ValueError(f"{name} must be {_RULES[name].wording}, not {value!r}.")


def generator(random_state: Any) -> np.random.Generator:
    """A generator of our own. NumPy's global state is neither read nor changed."""
    check(random_state=random_state)
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(random_state)

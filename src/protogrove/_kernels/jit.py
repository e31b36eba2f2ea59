"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be regrouped and fused. NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract"},
    # Kernels allocate nothing, so they need not count references at every call of a step.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}


_njit: Any = numba.njit  # Its type stubs lack some of the options.


def kernel(function: F) -> F:
    """Compile a loop that Python calls, and keep the machine code for the next run."""
    try:
        return _njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return _njit(**_OPTIONS)(function)


def step(function: F) -> F:
    """Compile a piece that only kernels call."""
    return _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def readonly(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A C-ordered, read-only view, so that one compilation serves every kind of input."""
    view = np.require(np.asarray(array), dtype, ["C", "A"]).view()
    view.flags.writeable = False
    return view

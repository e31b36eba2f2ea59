"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .cache import KernelCache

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
    if vars(numba.config)["DISABLE_JIT"]:
        return cast(F, _refuse)
    compiled = _njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder can be written.
        KernelCache(function).serve(compiled)
    return compiled


def _refuse(*_: Any) -> None:
    raise ValueError(
        "NUMBA_DISABLE_JIT is set, but protogrove's kernels use vector instructions that plain "
        "Python cannot run. Unset it."
    )


def step(function: F) -> F:
    """Compile a piece that only kernels call."""
    return _njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def readonly(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A C-ordered, read-only view, so that one compilation serves every kind of input."""
    view = np.require(np.asarray(array), dtype, ["C", "A"]).view()
    view.flags.writeable = False
    return view

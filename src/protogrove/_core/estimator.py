"""What all estimators share: checking input, and fitting from any source of rows."""

import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._rows.array import ArrayRows
from .._rows.source import FLOATS, Block, Rows, gather
from .._rows.threads import serial_blas
from . import parameters
from .progress import track

T = TypeVar("T")
Seed = int | np.random.Generator | np.random.RandomState | None


class PrototypeEstimator(BaseEstimator):
    random_state: Seed
    n_jobs: int | None
    verbose: bool
    n_features_in_: int
    prototypes_: np.ndarray

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        """Set the fitted attributes."""
        raise NotImplementedError

    def _fit_rows(self, rows: Rows) -> Self:
        parameters.check(**self.get_params())
        with serial_blas():
            self._learn(rows, parameters.generator(self.random_state))
        return self

    def _features(self, X: ArrayLike, reset: bool) -> np.ndarray:
        with advice_on_raw_tables(X):
            return validate_data(self, X, dtype=FLOATS, reset=reset)

    def _training_block(
        self, X: ArrayLike, sample_weight: ArrayLike | None, reset: bool = True
    ) -> Block:
        table = self._features(X, reset)
        return Block(table, checked_weight(sample_weight, len(table)))

    def _for_each_row(self, X: ArrayLike, task: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Check new rows against the fitted ones, and run a task on them chunk by chunk."""
        table = self._features(X, False)
        with serial_blas():
            return gather(ArrayRows(Block(table), self.n_jobs), lambda block: task(block.X))

    def _track(self, items: Iterable[T], what: str) -> Iterator[T]:
        return track(items, what, self.verbose)

    def _check_fitted(self) -> None:
        check_is_fitted(self, "prototypes_")


@contextmanager
def advice_on_raw_tables(X: Any) -> Iterator[None]:
    """Where scikit-learn refuses text or gaps, name the columns and the way out."""
    try:
        yield
    except ValueError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        if not cause.startswith(("could not convert string", "Input X contains NaN")):
            raise
        if isinstance(X, pd.DataFrame):
            raw = X.loc[:, X.isna().any() | ~X.dtypes.map(pd.api.types.is_numeric_dtype)]
            cause += f". Columns with text or gaps: {reprlib.repr(list(raw))}"
        raise ValueError(
            f"{cause}. protogrove.TableEncoder leaves out text and fills gaps; apply it first."
        ) from None


def checked_weight(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weight = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weight.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weight.shape}, but X has {n_rows} rows.")
    if (weight < 0).any():
        raise ValueError("sample_weight must not be negative.")
    if not weight.any():
        raise ValueError("sample_weight is zero for every row.")
    return None if (weight == 1).all() else weight


def distinct_rows(
    X: np.ndarray,
    count: int,
    rng: np.random.Generator,
    warn: bool = False,
    among: np.ndarray | None = None,
) -> np.ndarray:
    """The places of `count` random rows that all differ, or of as many as there are."""
    found: dict[bytes, int] = {}
    for row in rng.permutation(len(X) if among is None else among):
        found.setdefault((X[row] + 0.0).tobytes(), row)  # Adding zero makes -0.0 equal 0.0.
        if len(found) == count:
            break
    if warn and len(found) < count:
        warnings.warn(
            f"X has only {len(found)} distinct rows, so there are {len(found)} prototypes and "
            f"not {count}.",
            stacklevel=2,
        )
    return np.fromiter(found.values(), np.intp)

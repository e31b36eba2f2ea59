"""What all estimators share: checking input, fitting from any source of rows, and fitted state."""

import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._rows.labels import check_pairing
from .._rows.source import FLOATS, ArrayRows, Block, Rows, check_magnitude, gather
from .._rows.threads import serial_blas
from . import parameters
from .progress import track
from .records import Floats, Inner, Labels, Length, Record, slots
from .view import ModelNotes, ModelView

E = TypeVar("E", bound="Stateful")
T = TypeVar("T")
Seed = int | np.random.Generator | np.random.RandomState | None


class Stateful(BaseEstimator):
    """The field `size_` of its `_State` is the attribute `size_`, and `size` is `_size`.

    Results for the training rows, such as `labels_`, are no part of the state.
    """

    _State: ClassVar[type[Record]]

    def _state(self) -> Record:
        held = vars(self)
        names = (slot.name for slot in slots(self._State))
        return self._State(**{n: held[_attribute(n)] for n in names if _attribute(n) in held})

    def _adopt(self, state: Record) -> None:
        for name, _, _, default in slots(self._State):
            # A public attribute that a model lacks is absent, as scikit-learn has it.
            if (value := getattr(state, name)) is None is default and name.endswith("_"):
                self.__dict__.pop(name, None)
            else:
                setattr(self, _attribute(name), value)


def state_kind(estimator: Stateful) -> type[Record]:
    return estimator._State


def state_of(estimator: Stateful) -> Record:
    check_is_fitted(estimator)
    return estimator._state()


def with_state(estimator: E, state: Record) -> E:
    """The estimator, now fitted."""
    estimator._adopt(state)
    return estimator


def lean_copy(estimator: E) -> E:
    """A fitted copy with no results for the training rows."""
    return with_state(clone(estimator), state_of(estimator))


def _attribute(name: str) -> str:
    return name if name.endswith("_") else f"_{name}"


class Schema(NamedTuple):
    """What an estimator must be told of rows that it cannot look over first."""

    n_features: int
    names: np.ndarray | None = None
    classes: np.ndarray | None = None  # that the rows' class numbers stand for
    unlabeled: Any = None


class PrototypeState(Record):
    n_features_in_: Annotated[int, Length("features", key="n_features")]
    feature_names_in_: Annotated[np.ndarray | None, Labels("features", key="feature_names")] = None
    prototypes_: Annotated[np.ndarray, Floats("prototypes", "features")]
    notes: Annotated[ModelNotes | None, Inner(ModelNotes)] = None


class PrototypeEstimator(Stateful):
    random_state: Seed
    n_jobs: int | None
    verbose: bool
    n_features_in_: int
    prototypes_: np.ndarray
    _notes: ModelNotes | None = None

    def _view(self) -> ModelView:
        raise NotImplementedError

    def _why_not_on_workers(self) -> str | None:
        """Advice, unless it learns from a sample and from sums over chunks."""
        return "Fit it on a sample"

    def _expect(self, schema: Schema) -> None:
        """Forget an earlier fit, and note what `fit` would have seen in X and y."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.n_features_in_ = schema.n_features
        if schema.names is not None:
            self.feature_names_in_ = schema.names

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        """Set the fitted attributes."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        parameters.check(**self.get_params())

    def _fit_rows(self, rows: Rows) -> Self:
        self._check_parameters()
        self._notes = None
        with serial_blas():
            self._learn(rows, parameters.generator(self.random_state))
        return self

    def _features(self, X: ArrayLike, reset: bool) -> Any:
        """An array of floats, or a `csr_array` if X is sparse and the tags allow that."""
        forms = ["csr"] if get_tags(self).input_tags.sparse else False
        with advice_on_raw_tables(X):
            table = validate_data(self, X, dtype=FLOATS, accept_sparse=forms, reset=reset)
        if sparse.issparse(table):
            table = sparse.csr_array(table, copy=not table.has_canonical_format)
            table.sum_duplicates()
        return table

    def _training_block(
        self, X: ArrayLike, sample_weight: ArrayLike | None, reset: bool = True
    ) -> Block:
        table = self._features(X, reset)
        check_magnitude(table)
        check_pairing(X, sample_weight, "sample_weight")
        return Block(table, checked_weight(sample_weight, table.shape[0]))

    def _for_each_row(self, X: ArrayLike, task: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Check new rows against the fitted ones, and run a task on them chunk by chunk."""
        return self._in_chunks(task, self._features(X, False))

    def _in_chunks(self, task: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
        with serial_blas():
            return gather(ArrayRows(Block(X), self.n_jobs), lambda block: task(block.X))

    def _track(self, items: Iterable[T], what: str) -> Iterator[T]:
        return track(items, what, self.verbose)

    def _check_fitted(self) -> None:
        check_is_fitted(self, "prototypes_")


def learn(estimator: PrototypeEstimator, rows: Rows, schema: Schema) -> None:
    """Fit from any source of rows."""
    if isinstance(rows, ArrayRows):
        check_magnitude(rows.block.X)
    estimator._expect(schema)
    estimator._fit_rows(rows)


def check_parameters(estimator: PrototypeEstimator) -> None:
    estimator._check_parameters()


def view_of(estimator: PrototypeEstimator) -> ModelView:
    estimator._check_fitted()
    return estimator._view()


def notes_of(estimator: PrototypeEstimator) -> ModelNotes:
    return estimator._notes or ModelNotes()


def annotate(estimator: PrototypeEstimator, notes: ModelNotes) -> None:
    """They last until it is fitted again."""
    estimator._notes = notes


def check_divisible(estimator: PrototypeEstimator) -> None:
    if advice := estimator._why_not_on_workers():
        raise ValueError(
            f"{type(estimator).__name__} learns from one row after another, which workers cannot "
            f"share. {advice} and pass it to protogrove.distributed.predict."
        )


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
    if not 1e-100 <= weight.max() <= 1e100:
        raise ValueError(
            f"The largest sample_weight is {weight.max():.0e}, which is out of range for sums in "
            "floating point. Rescale the weights."
        )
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

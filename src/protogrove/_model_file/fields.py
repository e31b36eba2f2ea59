"""The kinds of field in a model file: how each is stored, and checked on its way back."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from math import inf, isfinite
from typing import Any

import numpy as np
import pandas as pd

from .archive import Damaged


class Sizes(dict[str, int]):
    """Named lengths, such as "features". The first field to use one settles it for the rest."""

    def agree(self, names: Iterable[str | int], lengths: Iterable[int]) -> bool:
        return all(
            length > 0 and length == (self.setdefault(name, length) if type(name) is str else name)
            for name, length in zip(names, lengths)
        )


@dataclass(frozen=True)
class Field:
    attribute: str  # A dot reaches into `tree_`.
    _: KW_ONLY
    optional: bool = False  # Not every fitted estimator has it.

    def store(self, value: Any) -> Any:
        """An array for the archive, or anything else for the header."""
        return plain(value)

    def restore(self, stored: Any, sizes: Sizes) -> Any:
        """The attribute's value. Raises `Unfit` if it cannot be one."""
        raise NotImplementedError


class Unfit(Exception):
    """What is wrong with a field, worded to follow its name."""


@dataclass(frozen=True)
class Value(Field):
    """A JSON value that passes a test."""

    allows: Callable[[Any], bool]

    def restore(self, stored: Any, sizes: Sizes) -> Any:
        if isinstance(stored, np.ndarray) or not self.allows(stored):
            raise Unfit("has a value that it cannot have")
        return stored


@dataclass(frozen=True)
class Length(Field):
    """A number that other fields have as a length."""

    size: str

    def restore(self, stored: Any, sizes: Sizes) -> int:
        if not (is_count(stored) and sizes.agree([self.size], [stored])):
            raise Unfit(f"is not the number of {self.size}")
        return int(stored)


@dataclass(frozen=True)
class Floats(Field):
    """An array of finite numbers."""

    shape: tuple[str | int, ...]
    least: float = -inf

    def store(self, value: Any) -> np.ndarray:
        return np.asarray(value, "<f8")

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        array = _shaped(stored, "f", self.shape, sizes).astype(np.float64, order="C")
        if not (np.isfinite(array) & (array >= self.least)).all():
            raise Unfit("holds a number that is out of range")
        return array


@dataclass(frozen=True)
class Integers(Field):
    """An array of counts, or of indices that stay `below` a named length."""

    shape: tuple[str | int, ...]
    below: str | None = None
    least: int = 0

    def store(self, value: Any) -> np.ndarray:
        return np.asarray(value, "<i8")

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        array = _shaped(stored, "i", self.shape, sizes)
        if array.min() < self.least or (self.below and array.max() >= sizes[self.below]):
            raise Unfit("holds an index that is out of range")
        return array.astype(np.intp, order="C")


@dataclass(frozen=True)
class Labels(Field):
    """Different names or classes: Python strings go in the header, NumPy's types in an array."""

    size: str

    def store(self, value: np.ndarray) -> Any:
        if value.dtype != object:
            return value
        if not is_texts(value.tolist()):
            kind = type(value[0]).__name__
            raise ValueError(f"Labels of type {kind} cannot be saved. Use strings or numbers.")
        return value.tolist()

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        labels = np.array(stored, object) if is_texts(stored) else stored
        if len(set(_shaped(labels, "ObiufUSMm", (self.size,), sizes).tolist())) < len(labels):
            raise Unfit("holds a label twice")
        return labels


@dataclass(frozen=True)
class Marks(Floats):
    """The encoder's quantiles, which have no columns unless it scales by rank."""

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        empty = np.zeros((sizes["features"], 0))
        if isinstance(stored, np.ndarray) and (stored.shape, stored.dtype) == (empty.shape, "<f8"):
            return empty
        return super().restore(stored, sizes)


def _shaped(stored: Any, kinds: str, shape: tuple[str | int, ...], sizes: Sizes) -> np.ndarray:
    if not isinstance(stored, np.ndarray) or stored.dtype.kind not in kinds:
        raise Unfit("is not an array of the right type")
    if stored.ndim != len(shape) or not sizes.agree(shape, stored.shape):
        wanted = ", ".join(str(sizes.get(str(name), name)) for name in shape)
        raise Unfit(f"has the shape {stored.shape} and not ({wanted})")
    return stored


def plain(value: Any) -> Any:
    """A parameter or a small attribute, as JSON can hold it."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if value is pd.NA or isinstance(value, np.random.Generator | np.random.RandomState):
        return None
    if isinstance(value, float) and not isfinite(value):
        return str(value)  # As a code for a missing value, the word means the same.
    if is_scalar(value):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range | np.ndarray | pd.Index | pd.Series):
        return [plain(item) for item in value]
    raise ValueError(f"{value!r} cannot be saved. Use strings, numbers or lists of them.")


def require(condition: Any, detail: str) -> None:
    if not condition:
        raise Damaged(detail)


def is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(map(is_text, value))


def between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and low <= value <= high


def dict_of(allows: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, dict) and all(map(allows, value.values()))

"""Fitted state as typed records, and the kinds of field by which it is stored and checked.

    class Grid(Record):
        positions: Annotated[np.ndarray, Floats("units", 2)]

A field is stored under its name, less a last underscore. One with a default may be absent from a
file, and one that defaults to None is left out while it is None. Released names never change.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from math import inf, isfinite
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar, dataclass_transform

import numpy as np
import pandas as pd

ABOVE_ZERO = 5e-324

Stored = dict[str, Any]  # JSON values and arrays
R = TypeVar("R", bound="Record")


class InvalidState(Exception):
    """What is wrong with stored state."""


class Sizes(dict[str, int]):
    """Named lengths, such as "features". The first field to use one settles it for the rest."""

    def agree(self, names: Iterable[str | int], lengths: Iterable[int]) -> bool:
        return all(
            length > 0 and length == (self.setdefault(name, length) if type(name) is str else name)
            for name, length in zip(names, lengths)
        )


class Field:
    """`key` is the name in the file, where that is not the field's own."""

    def __init__(self, *, key: str | None = None) -> None:
        self.key = key

    def store(self, value: Any) -> Any:
        return plain(value)

    def restore(self, stored: Any, sizes: Sizes) -> Any:
        """The value, or else `InvalidState`, worded to follow the field's name."""
        raise NotImplementedError

    def put(self, key: str, value: Any) -> Stored:
        return {key: self.store(value)}

    def get(self, key: str, stored: Stored, sizes: Sizes) -> Any:
        require(key in stored, f"{key!r} is missing")
        try:
            return self.restore(stored[key], sizes)
        except InvalidState as error:
            raise InvalidState(f"{key!r} {error}") from None

    def is_in(self, key: str, stored: Stored) -> bool:
        return key in stored


class Value(Field):
    """A JSON value that passes a test."""

    def __init__(self, allows: Callable[[Any], bool], *, key: str | None = None) -> None:
        self.allows, self.key = allows, key

    def restore(self, stored: Any, sizes: Sizes) -> Any:
        fits = not isinstance(stored, np.ndarray) and self.allows(stored)
        require(fits, "has a value that it cannot have")
        return stored


class Length(Field):
    """A number that other fields have as a length."""

    def __init__(self, size: str, *, key: str | None = None) -> None:
        self.size, self.key = size, key

    def restore(self, stored: Any, sizes: Sizes) -> int:
        fits = is_count(stored) and sizes.agree([self.size], [stored])
        require(fits, f"is not the number of {self.size}")
        return int(stored)


class Floats(Field):
    """An array of finite numbers."""

    def __init__(
        self, *shape: str | int, least: float = -inf, dtype: str = "<f8", key: str | None = None
    ) -> None:
        self.shape, self.least, self.dtype, self.key = shape, least, dtype, key

    def store(self, value: Any) -> np.ndarray:
        return np.asarray(value, self.dtype)

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        array = _shaped(stored, "f", self.shape, sizes).astype(self.dtype, order="C")
        fits = np.isfinite(array) & (array >= self.least)
        require(fits.all(), "holds a number that is out of range")
        return array


class Integers(Field):
    """An array of counts, or of indices that stay `below` a named length."""

    def __init__(
        self, *shape: str | int, below: str | None = None, least: int = 0, key: str | None = None
    ) -> None:
        self.shape, self.below, self.least, self.key = shape, below, least, key

    def store(self, value: Any) -> np.ndarray:
        return np.asarray(value, "<i8")

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        array = _shaped(stored, "i", self.shape, sizes)
        fits = array.min() >= self.least and not (self.below and array.max() >= sizes[self.below])
        require(fits, "holds an index that is out of range")
        return array.astype(np.intp, order="C")


class Labels(Field):
    """Different names or classes: Python strings are stored as JSON, NumPy's types as an array."""

    def __init__(self, size: str, *, key: str | None = None) -> None:
        self.size, self.key = size, key

    def store(self, value: np.ndarray) -> Any:
        if value.dtype != object:
            return value
        if not is_texts(value.tolist()):
            kind = type(value[0]).__name__
            raise ValueError(f"Labels of type {kind} cannot be saved. Use strings or numbers.")
        return value.tolist()

    def restore(self, stored: Any, sizes: Sizes) -> np.ndarray:
        labels = np.array(stored, object) if is_texts(stored) else stored
        different = set(_shaped(labels, "ObiufUSMm", (self.size,), sizes).tolist())
        require(len(different) == len(labels), "holds a label twice")
        return labels


def _shaped(stored: Any, kinds: str, shape: tuple[str | int, ...], sizes: Sizes) -> np.ndarray:
    if not isinstance(stored, np.ndarray) or stored.dtype.kind not in kinds:
        raise InvalidState("is not an array of the right type")
    if stored.ndim != len(shape) or not sizes.agree(shape, stored.shape):
        wanted = ", ".join(str(sizes.get(str(name), name)) for name in shape)
        raise InvalidState(f"has the shape {stored.shape} and not ({wanted})")
    return stored


def plain(value: Any) -> Any:
    """A parameter or a small attribute, as JSON can hold it."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, PurePath):
        return str(value)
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
        raise InvalidState(detail)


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


def is_flag(value: Any) -> bool:
    return type(value) is bool


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def check(self) -> None:
        """`require` what no single field can tell. Kernels check no bounds, so they rely on it."""


class Slot(NamedTuple):
    name: str
    key: str  # in the file
    field: Field
    default: Any


def slots(kind: Any) -> list[Slot]:
    found = ((own, own.type.__metadata__[0]) for own in fields(kind))  # type: ignore[union-attr]
    return [Slot(own.name, f.key or own.name.rstrip("_"), f, own.default) for own, f in found]


def to_stored(record: Record) -> Stored:
    stored: Stored = {}
    for name, key, field, default in slots(type(record)):
        if (value := getattr(record, name)) is not None or default is not None:
            stored |= field.put(key, value)
    return stored


def from_stored(kind: type[R], stored: Stored, sizes: Sizes | None = None) -> R:
    """The checked record. Raises `InvalidState`."""
    sizes = Sizes() if sizes is None else sizes
    values = {
        name: field.get(key, stored, sizes)
        for name, key, field, default in slots(kind)
        if default is MISSING or field.is_in(key, stored)
    }
    record = kind(**values)
    record.check()
    return record


class Parts(Field):
    """An object whose attributes are stored one by one, as `KEY_ATTRIBUTE`."""

    def __init__(self, make: Callable[..., Any], **parts: Field) -> None:
        self.make, self.parts, self.key = make, parts, None

    def put(self, key: str, value: Any) -> Stored:
        return {f"{key}_{n}": part.store(getattr(value, n)) for n, part in self.parts.items()}

    def get(self, key: str, stored: Stored, sizes: Sizes) -> Any:
        parts = self.parts.items()
        return self.make(**{n: part.get(f"{key}_{n}", stored, sizes) for n, part in parts})

    def is_in(self, key: str, stored: Stored) -> bool:
        return any(f"{key}_{name}" in stored for name in self.parts)


class Inner(Field):
    """A record within another. The two share their named lengths."""

    def __init__(self, kind: type[Record], *, key: str | None = None) -> None:
        self.kind, self.key = kind, key

    def store(self, value: Record) -> Stored:
        return to_stored(value)

    def restore(self, stored: Any, sizes: Sizes) -> Record:
        require(isinstance(stored, dict), "is not a record")
        return from_stored(self.kind, stored, sizes)


class Several(Field):
    """A list of records of the named kinds, each with lengths of its own."""

    def __init__(self, kinds: Mapping[str, type[Record]], *, key: str | None = None) -> None:
        self.kinds, self.key = kinds, key

    def store(self, value: list[Record]) -> list[Stored]:
        names = {kind: name for name, kind in self.kinds.items()}
        return [{"kind": names[type(record)], **to_stored(record)} for record in value]

    def restore(self, stored: Any, sizes: Sizes) -> list[Record]:
        if not (isinstance(stored, list) and all(isinstance(one, dict) for one in stored)):
            raise InvalidState("is not a list of records")
        known = all(str(one.get("kind")) in self.kinds for one in stored)
        require(known, "holds a kind of record that this release does not know")
        return [from_stored(self.kinds[one["kind"]], one) for one in stored]

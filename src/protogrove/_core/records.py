"""Fitted state as typed records, which know their own saved form.

    class Grid(Record):
        positions: Annotated[np.ndarray, Floats("units", 2)]

A field is stored under its name, less a last underscore. One with a default may be absent from a
file, and one that defaults to None is left out while it is None. Released names never change.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from .fields import Field, Sizes, Stored, Unfit, require

R = TypeVar("R", bound="Record")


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
    """The checked record. Raises `Unfit`."""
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

    def __init__(self, kind: type[Record]) -> None:
        self.kind, self.key = kind, None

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
            raise Unfit("is not a list of records")
        known = all(str(one.get("kind")) in self.kinds for one in stored)
        require(known, "holds a kind of record that this release does not know")
        return [from_stored(self.kinds[one["kind"]], one) for one in stored]

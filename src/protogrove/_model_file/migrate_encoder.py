"""A `TableEncoder` of an older format, as today's records store it."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from .._columns.scaling import QUANTILES, Scale, unranked
from .._core.records import (
    Floats,
    Inner,
    Record,
    Stored,
    Value,
    dict_of,
    from_stored,
    is_count,
    is_texts,
    require,
)


class _Columns(Record):
    columns: Annotated[list[str], Value(is_texts)]
    categories: Annotated[dict[str, list[str]], Value(dict_of(is_texts))]
    vector_widths: Annotated[dict[str, int], Value(dict_of(is_count))]
    medians: Annotated[np.ndarray, Floats("features")]
    quantiles: Annotated[np.ndarray | None, Floats("features", len(QUANTILES))] = None

    def check(self) -> None:
        total = sum(map(self.width, self.columns))
        require(total == len(self.medians), "the encoder's columns do not make up its features")

    def width(self, name: str) -> int:
        return len(self.categories.get(name, ())) or self.vector_widths.get(name, 1)

    def codec(self, name: str) -> Stored:
        if name in self.categories:
            return {"kind": "one-hot", "name": name, "values": self.categories[name]}
        if name in self.vector_widths:
            return {"kind": "vector", "name": name, "length": self.vector_widths[name]}
        return {"kind": "number", "name": name}


class _Medians(Record):
    medians: Annotated[np.ndarray, Floats("features")]
    scale: Annotated[Scale, Inner(Scale)]


def upgraded(version: int, parameters: dict[str, Any], stored: Stored) -> Stored:
    parameters.setdefault("use", "numeric")
    parameters.setdefault("scale", "standard")
    if version == 1:
        stored = _from_version_1(parameters, stored)
    return stored if "centers" in stored else _with_one_center(stored)


def _with_one_center(stored: Stored) -> Stored:
    """A gap took its median, before a row was scaled to length 1. That is one center."""
    old = from_stored(_Medians, stored)
    center = replace(old.scale, unit_rows=False).apply(old.medians[None].copy())
    scale = stored["scale"] | {"unit_rows": False}
    return stored | {"centers": center, "scale": scale, "unit_rows": old.scale.unit_rows}


def _from_version_1(parameters: dict[str, Any], stored: Stored) -> Stored:
    old = from_stored(_Columns, _without_empty_quantiles(stored))
    scale: Stored = {name: stored[name] for name in ("center", "spread") if name in stored}
    scale["unit_rows"] = parameters.get("scale") == "unit"
    if old.quantiles is not None:
        is_hot = [name in old.categories for name in old.columns for _ in range(old.width(name))]
        scale["quantiles"] = unranked(old.quantiles, np.array(is_hot))
    return stored | {"codecs": list(map(old.codec, old.columns)), "scale": scale}


def _without_empty_quantiles(stored: Stored) -> Stored:
    """Quantiles were always stored, with no columns unless the encoder scaled by rank."""
    require("quantiles" in stored, "'quantiles' is missing")
    quantiles, empty = stored["quantiles"], (*getattr(stored.get("medians"), "shape", ()), 0)
    if isinstance(quantiles, np.ndarray) and (quantiles.shape, quantiles.dtype) == (empty, "<f8"):
        return {name: value for name, value in stored.items() if name != "quantiles"}
    return stored

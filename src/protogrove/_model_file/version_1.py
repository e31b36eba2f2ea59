"""Files of format 1, as what today's records store. Only its encoder had another form."""

from typing import Annotated, Any

import numpy as np

from .._columns.scale import QUANTILES, unranked
from .._core.fields import Floats, Stored, Value, dict_of, is_count, is_texts, require
from .._core.records import Record, from_stored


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


def upgraded(kind: str, parameters: dict[str, Any], stored: Stored) -> Stored:
    if kind != "TableEncoder":
        return stored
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
    marks, empty = stored["quantiles"], (*getattr(stored.get("medians"), "shape", ()), 0)
    if isinstance(marks, np.ndarray) and (marks.shape, marks.dtype) == (empty, "<f8"):
        return {name: value for name, value in stored.items() if name != "quantiles"}
    return stored

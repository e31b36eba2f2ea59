"""A column of embeddings, with a feature for each element."""

from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._core.fields import Value, is_count
from .._tables import cells
from .._tables.vectors import vector_width
from .aspect import Aspect
from .codec import Codec, Read, Role, Spelling, Wishes


class Elements(Codec):
    """A column whose features mean something only together."""

    kind: ClassVar = "element"

    def feature_names(self) -> list[str]:
        return [f"{self.name}[{place}]" for place in range(self.width)]

    def aspects(self) -> list[Aspect]:
        return [Aspect(name, self.name, self.kind) for name in self.feature_names()]

    def roles(self) -> list[Role]:
        return [Role(aspect=place) for place in range(self.width)]


class Vector(Elements):
    length: Annotated[int, Value(is_count)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | None:
        length = vector_width(column)
        return cls(name=str(column.name), length=length) if length else None

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        return Read(_vectors(column, self.length))

    @property
    def width(self) -> int:
        return self.length

    def is_block(self, scale: str) -> bool:
        return scale == "auto"

    def summary(self) -> str:
        return f"{self.name} ({self.length:,} numbers)"

    def count_gaps(self, gaps: np.ndarray) -> int:
        return int(np.count_nonzero(gaps))


def _vectors(column: pd.Series, width: int) -> np.ndarray:
    """The column as rows of `width` numbers, with NaN where there are none."""
    if pd.api.types.is_string_dtype(column.dropna()):
        text = cells.as_text(column)
        given = ~cells.is_missing(text)
        lists = pc.split_pattern(pc.utf8_trim(text.filter(given), "[] "), ",")
    else:
        given = column.notna().to_numpy()
        lists = pa.array(column[given])
    values = np.full((len(column), width), np.nan)
    if not given.any():
        return values
    lengths = pc.list_value_length(lists).to_numpy()
    if (lengths != width).any():
        at = (lengths != width).argmax()
        raise ValueError(
            f"Column {column.name!r} holds vectors of {width} numbers, but the one in row "
            f"{column.index[given][at]} has {lengths[at]}."
        )
    flat = pc.list_flatten(lists)
    if pa.types.is_large_string(flat.type):
        flat = cells.numbers(pc.utf8_trim_whitespace(flat).to_pandas()).values
    values[given] = np.asarray(flat, np.float64).reshape(-1, width)
    values[np.isinf(values)] = np.nan
    return values

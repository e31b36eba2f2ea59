"""What the codecs for free text share."""

from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd

from ..._core.fields import ABOVE_ZERO, Value, between
from ..._tables import cells
from ..codec import Read, Role, Spelling
from ..vector import Elements


class FreeText(Elements):
    """Each text becomes a vector of length 1."""

    noun: ClassVar = "text"

    # Its variance, as a multiple of that of all other columns together.
    weight: Annotated[float, Value(between(ABOVE_ZERO, np.inf))] = 1.0

    def embed(self, texts: Any) -> np.ndarray:
        """For different texts, as Arrow strings. One of which nothing is known gets zeros."""
        raise NotImplementedError

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        texts, which = distinct_texts(column, spelling)
        vectors = np.full((len(texts) + 1, self.width), np.nan, np.float32)
        if len(texts):
            vectors[:-1] = self.embed(texts)
        return Read(vectors[which], new=(np.count_nonzero(vectors, axis=1) == 0)[which])

    def roles(self) -> list[Role]:
        return [Role(False, self.weight**0.5, place) for place in range(self.width)]

    def is_block(self, scale: str) -> bool:
        return True


def distinct_texts(column: pd.Series, spelling: Spelling) -> tuple[Any, np.ndarray]:
    """Each text once, and every cell's place among them, which is -1 for a missing one."""
    if cells.holds_objects(column):
        raise ValueError(f"Column {column.name!r} holds bytes, lists or records, and not text.")
    encoded = cells.as_text(column).dictionary_encode()
    given = ~cells.is_missing(encoded.dictionary, spelling.na_values, cells.MISSING - {"none"})
    places = np.where(given, np.cumsum(given) - 1, -1)
    return encoded.dictionary.filter(given), places[encoded.indices.to_numpy()]

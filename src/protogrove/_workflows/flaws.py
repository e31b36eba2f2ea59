"""What was wrong with the cells of the features, over one pass through a table."""

from collections import Counter

import numpy as np
import pandas as pd

from .._columns.encoding import Encoding, Reading
from .._tables.table import Tally

_EXAMPLES = 3


class Flaws:
    def __init__(self) -> None:
        self.missing: Counter[str] = Counter()
        self.bounds: dict[str, OddCells] = {}
        self.words: dict[str, OddCells] = {}
        self.new: dict[str, OddCells] = {}  # categories that the model does not know
        self.wild: dict[str, OddCells] = {}
        self.empty_rows = Tally()

    def add(self, encoding: Encoding, reading: Reading, chunk: pd.DataFrame) -> None:
        gaps = np.isnan(reading.values)
        self.empty_rows.add(chunk.index[gaps.all(axis=1)])
        wild = encoding.wild(reading.values)
        for codec, span in encoding.layout.value_spans:
            name = codec.name
            self.missing[name] += codec.count_gaps(gaps[:, span])
            if (odd := reading.odd.get(name)) is not None:
                own = encoding.column_of(codec, chunk).loc[odd.index]  # as the user spelled them
                _note(self.bounds, name, own[is_bound := codec.is_bound(odd)])
                _note(self.words, name, own[~is_bound])
            if name in reading.new:
                _note(self.new, name, reading.new[name])
            if (far := wild[:, span.start]).any():
                _note(self.wild, name, encoding.column_of(codec, chunk)[far])


def _note(kind: dict[str, "OddCells"], name: str, found: pd.Series) -> None:
    if len(found):
        kind.setdefault(name, OddCells()).add(found)


class OddCells:
    def __init__(self) -> None:
        self.count = 0
        self.examples: dict[str, int] = {}  # each with the place where it first stands

    def add(self, found: pd.Series) -> None:
        self.count += len(found)
        for place, cell in found.drop_duplicates().head(_EXAMPLES).items():
            if len(self.examples) < _EXAMPLES:
                self.examples.setdefault(str(cell), int(place))

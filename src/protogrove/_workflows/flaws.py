"""What was wrong with the cells of the features, over one pass through a table."""

from collections import Counter

import numpy as np
import pandas as pd

from .._columns.encoding import Encoding, Reading
from .._tables import cells
from .._tables.table import Tally

_EXAMPLES = 3


class Flaws:
    def __init__(self) -> None:
        self.missing: Counter[str] = Counter()
        self.bounds: dict[str, OddCells] = {}
        self.words: dict[str, OddCells] = {}
        self.empty_rows = Tally()

    def add(self, encoding: Encoding, reading: Reading, chunk: pd.DataFrame) -> None:
        gaps = np.isnan(reading.values)
        self.empty_rows.add(chunk.index[gaps.all(axis=1)])
        for codec, span in encoding.spans:
            self.missing[codec.name] += codec.count_gaps(gaps[:, span])
        for name, found in reading.odd.items():
            read = ~np.isnan(cells.numbers(found).values)
            own = chunk.get(found.name, found).loc[found.index]  # as the user spelled them
            for kind, which in [(self.bounds, read), (self.words, ~read)]:
                if which.any():
                    kind.setdefault(name, OddCells()).add(own[which])


class OddCells:
    def __init__(self) -> None:
        self.count = 0
        self.examples: dict[str, int] = {}  # each with the place where it first stands

    def add(self, found: pd.Series) -> None:
        self.count += len(found)
        for place, cell in found.drop_duplicates().head(_EXAMPLES).items():
            if len(self.examples) < _EXAMPLES:
                self.examples.setdefault(str(cell), int(place))

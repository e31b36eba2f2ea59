"""Some rows of every group, by lot: a sample of the whole table has too few of a small one."""

import numpy as np
import pandas as pd

from .._rows.sampling import turns


class Reserves:
    """Every row draws a lot, and each group keeps its `size` lowest."""

    def __init__(self, n_groups: int, size: int) -> None:
        self.rows: pd.DataFrame | None = None
        self._size, self._rng = size, np.random.default_rng(0)
        self._lots, self._groups = np.empty(0), np.empty(0, np.intp)
        self._bars = np.ones(n_groups)

    def add(self, rows: pd.DataFrame, groups: np.ndarray) -> None:
        """A row in no group has -1."""
        lots = self._rng.random(len(rows))
        new = np.flatnonzero((groups >= 0) & (lots < self._bars[groups]))
        if not len(new):
            return
        lots, groups = np.append(self._lots, lots[new]), np.append(self._groups, groups[new])
        order = np.argsort(lots)
        turn = turns(groups[order])
        kept, last = order[turn < self._size], order[turn == self._size - 1]
        self.rows = pd.concat([self.rows, rows.iloc[new]]).iloc[kept]
        self._lots, self._groups = lots[kept], groups[kept]
        self._bars[groups[last]] = lots[last]

"""Keeping the audit one random sample, though rows are added to the table after it began.

Rows that came together are a batch. The audit is a sample stratified by batch, with proportional
allocation. Until a batch has its part, the audit stands for only a random share of its rows.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from .labels import LabelState

_KEY_RANGE = 2**62  # Keys are hashes, and so uniform in it.


class Stratum(NamedTuple):
    audited: int  # audit rows that were labelled or skipped
    size: int  # those, and the rows that could still be drawn


class Batches:
    def __init__(self, keys: pd.Series, batches: np.ndarray) -> None:
        self.of_keys = pd.Series(batches, keys.to_numpy())
        self._sizes = Counter(batches.tolist())

    def strata(self, state: LabelState) -> dict[int, Stratum]:
        """By batch, the earliest first. It is empty where there is only one."""
        if len(self._sizes) < 2:
            return {}
        closed = [key for key in state.labels.keys() | state.marks if not state.is_open(key)]
        audited = Counter(self.of_keys.reindex([*filter(state.is_audit, closed)]).tolist())
        gone = Counter(self.of_keys.reindex(closed).tolist())
        return {
            batch: Stratum(audited[batch], size - gone[batch] + audited[batch])
            for batch, size in sorted(self._sizes.items())
        }

    def outside(self, strata: dict[int, Stratum]) -> np.ndarray:
        """The keys of the rows that the audit does not stand for yet."""
        first = next((stratum for stratum in strata.values() if stratum.audited), None)
        if first is None:
            return np.empty(0, np.int64)
        # The halves are the slack of `in_proportion`.
        rate = (first.audited - 0.5) / first.size
        shares = {b: (k + 0.5) / size / rate if k else 0 for b, (k, size) in strata.items()}
        keys = self.of_keys.index.to_numpy()
        return keys[keys / _KEY_RANGE >= self.of_keys.map(shares).to_numpy()]


def in_proportion(strata: dict[int, Stratum], rows: dict[int, Iterator[int]]) -> Iterator[int]:
    """Takes each row from the batch that is furthest behind, by the Sainte-Lague method."""
    taken = {batch: stratum.audited for batch, stratum in strata.items() if stratum.size}
    while taken:
        batch = min(taken, key=lambda one: (taken[one] + 0.5) / strata[one].size)
        if (row := next(rows[batch], None)) is None:
            del taken[batch]
        else:
            taken[batch] += 1
            yield row

"""The leaf of every row of the table, from which the page makes its download."""

from typing import Any

import numpy as np
import pandas as pd

from .columns import as_json

_BYTES = 650_000


def every_row(units: pd.Series | None) -> dict[str, Any] | None:
    """None if there is no room. Row numbers are given in runs, each as for `range`."""
    if units is None:
        return None
    if units.index.dtype.kind in "iu" and abs(ids := units.index.to_numpy()).max() < 2**53:
        starts = np.flatnonzero(np.append(True, np.diff(ids) != 1))
        runs: list[Any] = np.column_stack([ids[starts], ids[np.roll(starts, -1) - 1] + 1]).tolist()
    else:
        runs = list(map(str, units.index))
    listed = {"runs": runs, "units": units.tolist()}
    return listed if len(as_json(listed)) <= _BYTES else None

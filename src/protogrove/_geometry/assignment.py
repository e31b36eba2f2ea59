"""One pass over all rows, which assigns each to a prototype."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._kernels.moments import Moments
from .._rows.source import ArrayRows, Block, Rows

# Each row's prototype, and any rows that the caller wants back.
Task = Callable[[Block], tuple[np.ndarray, np.ndarray]]


class Assignment(NamedTuple):
    moments: Moments  # of each prototype's rows
    owners: np.ndarray | None  # the prototype of each row, for rows in memory
    picked: np.ndarray  # the rows that the task gave back


def assigned(rows: Rows, task: Task, prototypes: np.ndarray) -> Assignment:
    owners = np.empty(rows.n_rows, np.intp) if isinstance(rows, ArrayRows) else None
    moments, picked, filled = None, [], 0
    for part, owner, some in rows.map(partial(_in_block, task, prototypes, owners is not None)):
        moments = part if moments is None else moments + part
        picked.append(some)
        if owners is not None:
            owners[filled : filled + len(owner)] = owner
            filled += len(owner)
    assert moments is not None
    return Assignment(moments, owners, np.concatenate(picked))


def _in_block(
    task: Task, prototypes: np.ndarray, keep_owners: bool, block: Block
) -> tuple[Moments, np.ndarray, np.ndarray]:
    owner, picked = task(block)
    moments = Moments.of(block.X, block.weight, owner, prototypes)
    return moments, owner if keep_owners else owner[:0], picked

"""The order and the pace at which online methods see their rows."""

from collections.abc import Iterator

import numpy as np

from .._kernels.frame import Frame
from .._rows.sampling import draw
from .._rows.source import Block

# Rows go to a kernel in pieces, which bounds memory and returns to Python for Ctrl-C.
_PIECE_CELLS = 2**18


def default_epochs(n_rows: int, presentations: int, most: int) -> int:
    """Enough epochs to show about `presentations` rows."""
    return int(np.clip(-(-presentations // n_rows), 1, most))


def annealed(start: float, end: float, progress: float) -> float:
    """The value on an exponential path, at a progress from 0 to 1."""
    return float(start * (end / start) ** min(progress, 1))


def shuffled(
    block: Block, frame: Frame, rng: np.random.Generator, pieces: int = 1
) -> Iterator[Block]:
    """One epoch: the rows in random order, as often as their weights say, inside the frame."""
    n_rows = len(block.X)
    size = n_rows if block.weight is None else np.count_nonzero(block.weight)
    order = draw(n_rows, block.weight, int(size), rng)
    pieces = min(max(pieces, -(-block.X.size // _PIECE_CELLS)), len(order))
    for part in np.array_split(order, pieces) if pieces > 1 else [order]:
        # `take` is faster than indexing, but would copy a strided table whole.
        X = block.X.take(part, axis=0) if block.X.flags.c_contiguous else block.X[part]
        yield Block(frame.enter(X), None, None if block.y is None else block.y[part])

"""Rows kept on disk between passes, since reading numbers back is quicker than parsing them."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO

import numpy as np

from .source import Block


class Spill:
    """Gives the blocks of `read`, which have no labels or weights: from `file` after one pass."""

    def __init__(self, read: Callable[[], Iterable[Block]], file: IO[bytes]) -> None:
        self._read, self._file = read, file
        self._count: int | None = None

    def blocks(self) -> Iterator[Block]:
        self._file.seek(0)
        if self._count is not None:
            yield from (Block(np.load(self._file)) for _ in range(self._count))
            return
        count = 0
        for block in self._read():
            np.save(self._file, block.X)
            count += 1
            yield block
        self._count = count

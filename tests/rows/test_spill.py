import tempfile

import numpy as np
from numpy.testing import assert_array_equal

from protogrove._rows.source import Block, Spill


def test_the_source_is_read_until_one_pass_is_whole():
    X, passes = np.arange(12.0).reshape(6, 2), []

    def read():
        passes.append(1)
        return map(Block, np.split(X, [4, 4]))

    with tempfile.TemporaryFile() as file:
        spill = Spill(read, file)
        next(spill.blocks())
        for _ in range(3):
            assert_array_equal(np.vstack([block.X for block in spill.blocks()]), X)
    assert len(passes) == 2

"""Sparse rows, for estimators whose tags allow them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from protogrove import NeuralGas
from protogrove._core.estimator import PrototypeEstimator
from protogrove._rows.source import ArrayRows, Block, gather, joined

X = sparse.random(300, 50_000, density=1e-4, format="csr", random_state=np.random.default_rng(0))


class TakesSparse(PrototypeEstimator):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def test_the_tags_decide():
    block = TakesSparse()._training_block(X.tocoo(), np.arange(300))
    assert isinstance(block.X, sparse.csr_array)
    assert (block.X != X).nnz == 0
    with pytest.raises(TypeError, match="dense data is required"):
        NeuralGas().fit(X)


def test_chunks_are_small_enough_to_be_made_dense():
    block = Block(sparse.csr_array(X))
    assert max(np.prod(chunk.X.shape) for chunk in block.chunks()) <= 2**22
    assert (joined(block.chunks()).X != X).nnz == 0
    sums = gather(ArrayRows(block, 2), lambda chunk: chunk.X.toarray().sum(axis=1))
    assert_allclose(sums, block.X.sum(axis=1))


@pytest.mark.parametrize("y", [None, np.arange(300) % 3 - 1])
def test_a_sample_stays_sparse(y):
    sample = ArrayRows(Block(sparse.csr_array(X), None, y)).sample(100, np.random.default_rng(0))
    assert sparse.issparse(sample.X)
    assert sample.n_rows == 100

"""The quick learners by which rows are ranked: ridge regression, and a random forest."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from .._columns.text.tokens import tokens_of
from .._rows.threads import serial_blas
from .._tables import cells

_PENALTY = 2.0
_BESIDE_WORDS = 0.05  # of their variance, which the dense features keep where there is text
_MOST_MEASURES = 100  # More continuous features than this are an embedding, which suits no forest.
_TREES, _TREE_ROWS = 60, 10_000


class Features(NamedTuple):
    """Of some rows, as the two learners take them."""

    dense: np.ndarray  # centered, with a total variance of 1
    linear: Any  # the same or, with text, a sparse matrix that also has its TF-IDF
    suits_forest: bool

    @classmethod
    def of(cls, X: np.ndarray, texts: Sequence[pd.Series] = ()) -> Self:
        """From the encoder's features, and the cells of each column of free text."""
        X = (X - X.mean(axis=0)).astype(np.float32)
        dense = X / (np.sqrt(X.var(axis=0).sum()) or 1)
        if len(texts):
            parts = [sparse.csr_array(X * _BESIDE_WORDS**0.5), *map(_tf_idf, texts)]
            return cls(dense, sparse.hstack(parts, "csr", np.float32), False)
        is_continuous = (np.diff(np.sort(X[:1_000], axis=0), axis=0) > 0).sum(axis=0) > 10
        return cls(dense, dense, bool(is_continuous.sum() <= _MOST_MEASURES))

    def ridge(
        self, train: np.ndarray, targets: np.ndarray, weight: np.ndarray | None = None
    ) -> Any:
        """Fitted to the rows `train` of `linear`."""
        from sklearn.linear_model import Ridge  # Most runs are spared this import, and the next.

        with serial_blas():
            return Ridge(_PENALTY, tol=1e-3).fit(self.linear[train], targets, weight)

    def forest(
        self, train: np.ndarray, y: np.ndarray, seed: int, weight: np.ndarray | None = None
    ) -> Any:
        """Fitted to the rows `train` of `dense`."""
        from sklearn.ensemble import RandomForestClassifier

        size = _TREE_ROWS if len(train) > _TREE_ROWS else None
        forest = RandomForestClassifier(_TREES, max_samples=size, random_state=seed)
        return forest.fit(self.dense[train], y, weight)


def _tf_idf(column: pd.Series) -> sparse.csr_array:
    """Of the words, and the pairs of neighboring words, that are in more than one text."""
    tokens = tokens_of(cells.as_text(column))
    text = np.repeat(np.arange(len(column)), np.diff(tokens.starts))
    within = text[1:] == text[:-1]
    pair, pairs = pd.factorize((tokens.word[:-1] * len(tokens.words) + tokens.word[1:])[within])
    ones, shape = np.ones(len(pair), np.float32), (len(column), len(pairs))
    counts = sparse.hstack(
        [tokens.counts(), sparse.csr_array((ones, (text[1:][within], pair)), shape)], "csr"
    )
    counts = counts[:, np.bincount(counts.indices, minlength=counts.shape[1]) > 1]
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts) if counts.nnz else counts

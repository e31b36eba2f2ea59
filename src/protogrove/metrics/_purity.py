"""Dendrogram purity (Heller and Ghahramani, 2005)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import is_valid_linkage

from .._tree.tree import Tree, subtree_sums
from ._labels import label_codes


def dendrogram_purity(
    tree: Tree | ArrayLike, labels: ArrayLike, leaf_labels: ArrayLike | None = None
) -> float:
    """How well a tree keeps each class together, from 0 to 1.

    For two rows of one class, take the smallest subtree that holds both, and the share of its
    rows that are of that class. Purity is the mean of that share over all such pairs.

    Parameters
    ----------
    tree : Tree or SciPy linkage matrix
    labels : array of shape (n_rows,)
        The true class of each row.
    leaf_labels : array of shape (n_rows,), optional
        The leaf that each row hangs below. Without it, row `i` is leaf `i`.

    Returns
    -------
    float

    Examples
    --------
    >>> from scipy.cluster.hierarchy import ward
    >>> from protogrove.metrics import dendrogram_purity
    >>> dendrogram_purity(ward([[0], [1], [10], [11]]), ["a", "a", "b", "b"])
    1.0
    """
    parent = tree.parent if isinstance(tree, Tree) else _parents(np.asarray(tree, np.float64))
    n_leaves = int(parent[:-1].min(initial=len(parent)))
    leaf = np.arange(n_leaves) if leaf_labels is None else np.asarray(leaf_labels)
    if leaf.ndim != 1 or leaf.dtype.kind not in "iu" or not np.isin(leaf, range(n_leaves)).all():
        raise ValueError(f"leaf_labels must be whole numbers from 0 to {n_leaves - 1}.")
    codes = label_codes(labels, len(leaf))
    counts = np.zeros((n_leaves, codes.max() + 1))
    np.add.at(counts, (leaf, codes), 1)
    counts = subtree_sums(parent, counts)
    below = counts * (counts - 1) / 2
    if not below[-1].any():
        raise ValueError("Dendrogram purity needs a class of two rows or more.")
    meeting = below.copy()
    np.subtract.at(meeting, parent[:-1], below[:-1])
    share = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    return float((meeting * share).sum() / below[-1].sum())


def _parents(linkage: np.ndarray) -> np.ndarray:
    if linkage.shape != (0, 4):
        is_valid_linkage(linkage, throw=True, name="tree")
    parent = np.full(2 * len(linkage) + 1, -1)
    parent[linkage[:, :2].astype(np.intp)] = len(linkage) + 1 + np.arange(len(linkage))[:, None]
    return parent

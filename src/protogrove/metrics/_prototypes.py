"""How well prototypes stand for rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._core.estimator import checked_weight
from .._kernels.nearest import Codebook
from .._rows.source import FLOATS, ArrayRows, Block, gather


def quantization_error(
    X: ArrayLike, prototypes: Any, *, squared: bool = False, sample_weight: ArrayLike | None = None
) -> float:
    """The mean distance from a row to its nearest prototype.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    prototypes : array or fitted estimator
    squared : bool
        Give the mean squared distance: k-means' inertia for each row.
    sample_weight : array of shape (n_rows,), optional

    Returns
    -------
    float

    Examples
    --------
    >>> from protogrove.metrics import quantization_error
    >>> quantization_error([[0], [4], [10]], [[2], [8]])
    2.0
    """
    if hasattr(prototypes, "fit"):
        check_is_fitted(prototypes)
        X = validate_data(prototypes, X, dtype=FLOATS, reset=False)
        prototypes = prototypes.prototypes_
    table, points = check_array(X, dtype=FLOATS), check_array(prototypes, dtype=np.float64)
    if table.shape[1] != points.shape[1]:
        raise ValueError(f"X has {table.shape[1]} columns, the prototypes {points.shape[1]}.")
    codebook = Codebook(points)
    errors = gather(ArrayRows(Block(table), None), lambda block: codebook.nearest(block.X).squared)
    weight = checked_weight(sample_weight, len(table))
    return float(np.average(errors if squared else np.sqrt(errors), weights=weight))


def topographic_error(X: ArrayLike, som: Any, *, sample_weight: ArrayLike | None = None) -> float:
    """The share of rows whose two nearest units are not neighbors on a `SelfOrganizingMap`.

    A unit has eight neighbors on a rectangular map, as in MiniSom, and six on a hexagonal one.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    som : fitted SelfOrganizingMap
    sample_weight : array of shape (n_rows,), optional

    Returns
    -------
    float

    Examples
    --------
    >>> import numpy as np
    >>> from protogrove import SelfOrganizingMap
    >>> from protogrove.metrics import topographic_error
    >>> X = np.random.default_rng(0).random((500, 2))
    >>> topographic_error(X, SelfOrganizingMap((5, 5), random_state=0).fit(X)) < 0.1
    True
    """
    check_is_fitted(som, "positions_")
    table = validate_data(som, X, dtype=FLOATS, reset=False)
    codebook = Codebook(som.prototypes_)

    def is_torn(block: Block) -> np.ndarray:
        positions = som.positions_[codebook.neighbors(block.X, 2).prototype]
        return np.linalg.norm(positions[:, 0] - positions[:, -1], axis=1) > 1.5

    torn = gather(ArrayRows(Block(table), None), is_torn)
    return float(np.average(torn, weights=checked_weight(sample_weight, len(table))))

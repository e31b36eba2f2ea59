"""Extreme but finite numbers give a finite model or a plain refusal."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from protogrove import NeuralGas
from tests.estimators import ESTIMATORS, make

pytestmark = pytest.mark.usefixtures("hurried")

X, Y = make_blobs(60, 3, random_state=0)


def with_cell(value, dtype=np.float64):
    changed = X.astype(dtype)
    changed[3, 1] = value
    return changed


CASES = [
    *((X * unit, None) for unit in (1e300, 1e145, 1e130, 1e-130, 1e-300, [1e60, 1, 1e-200])),
    *((with_cell(value), None) for value in (-1e308, 1e100)),
    *(((X * unit).astype(np.float32), None) for unit in (1e37, 1e-40)),
    (with_cell(3e38, np.float32), None),
    (np.column_stack([X, np.full(60, 1e308)]), None),
    *((X, np.full(60, weight)) for weight in (1e308, 1e99, 1e-99, 1e-320)),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_finite_model_or_a_plain_refusal(estimator):
    for rows, weight in CASES:
        model = make(estimator, n_epochs=2)
        try:
            model.fit(rows, Y, sample_weight=weight)
        except ValueError as error:
            assert "Rescale the" in str(error)
            continue
        answer = getattr(model, "predict_proba", model.predict)
        assert all(
            np.isfinite(a).all() for a in (model.prototypes_, answer(rows), answer(X * 1e300))
        )


def test_distances_that_would_overflow_are_refused():
    with pytest.raises(ValueError, match="Rescale the columns"):
        NeuralGas(3, n_epochs=2).fit(X).transform(X * 1e300)

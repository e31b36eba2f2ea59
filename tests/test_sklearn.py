"""The estimators keep scikit-learn's contract, and work inside its tools."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.metrics import homogeneity_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from protogrove import NeuralGas, SelfOrganizingMap
from tests.estimators import CLASSIFIERS, ESTIMATORS

pytestmark = pytest.mark.usefixtures("hurried")

CHECKED = [
    *(estimator() for estimator in ESTIMATORS),
    NeuralGas(algorithm="batch"),
    SelfOrganizingMap((3, 3), algorithm="batch", topology="hexagonal"),
]


def expected_failures(estimator):
    reason = "As for KMeans, weights and repeats lead to different random draws."
    forms = "dense", "sparse"
    failures = {f"check_sample_weight_equivalence_on_{form}_data": reason for form in forms}
    if isinstance(estimator, SelfOrganizingMap):
        failures["check_clustering"] = "The labels are map units, and a unit may have no row."
    return failures


@pytest.mark.filterwarnings("ignore:.*distinct rows", "ignore:y holds -1")
@parametrize_with_checks(CHECKED, expected_failed_checks=expected_failures)
def test_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_grid_search_over_a_pipeline(estimator):
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = Pipeline([("scale", StandardScaler()), ("model", estimator())])
    search = GridSearchCV(
        pipeline,
        {"scale": ["passthrough", StandardScaler()], "model__random_state": [0]},
        scoring=None if estimator in CLASSIFIERS else make_scorer(homogeneity_score),
        cv=KFold(2, shuffle=True, random_state=0),
        error_score="raise",
    ).fit(X, y)
    assert search.best_score_ > (0.9 if estimator in CLASSIFIERS else 0.5)
    assert search.predict(X).shape == y.shape


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("wrong", [{"n_jobs": 0}, {"random_state": -1}, {"random_state": "one"}])
def test_a_wrong_parameter_is_refused_by_name(estimator, wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} must be"):
        estimator(**wrong).fit(np.eye(4), [0, 0, 1, 1])

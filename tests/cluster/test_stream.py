import numpy as np
import pytest
from numpy.testing import assert_array_equal

from protogrove import CENT, SCENT, load, save

CENTERS = np.array([[0, 0, 0], [20, 0, 0], [0, 20, 0], [-30, -30, 30]])
pytestmark = pytest.mark.parametrize("kind", [SCENT, CENT])


def chunks(groups, count, size=500, seed=0):
    rng = np.random.default_rng(seed)
    return [CENTERS[rng.choice(groups, size)] + rng.normal(size=(size, 3)) for _ in range(count)]


def fed(model, parts):
    for part in parts:
        model.partial_fit(part)
    return model


def covered(model):
    """The groups that have leaves. No leaf lies between groups."""
    distances = np.linalg.norm(model.prototypes_[:, None] - CENTERS, axis=2)
    assert distances.min(axis=1).max() < 4
    return sorted(set(distances.argmin(axis=1)))


def test_a_late_group_gets_leaves_and_one_that_stops_loses_them(kind):
    model = fed(kind(random_state=0, memory=2_000), chunks([0, 1, 2], 4))
    assert covered(model) == [0, 1, 2]
    assert covered(fed(model, chunks([0, 1, 2, 3], 2))) == [0, 1, 2, 3]
    assert covered(fed(model, chunks([0, 2, 3], 4))) == [0, 2, 3]
    assert model.tree_.weight[-1] == 2_000


def test_it_goes_on_from_a_fit_and_starts_from_one_row(kind):
    model = kind(random_state=0).fit(chunks([0, 1], 1, 2_000)[0])
    assert covered(fed(model, chunks([3], 1, 300))) == [0, 1, 3]
    model = fed(kind(random_state=0), [*chunks([0], 3, 1), *chunks([0, 1], 6, 100)])
    assert covered(model) == [0, 1]


def test_a_saved_model_resumes(kind, tmp_path):
    model = fed(kind(random_state=0), [*chunks([0, 1], 2), *chunks([0], 1, 7)])
    save(model, tmp_path / "model.npz")
    later = chunks([0, 1, 3], 2, seed=1)
    resumed = fed(load(tmp_path / "model.npz"), later)
    assert_array_equal(resumed.prototypes_, fed(model, later).prototypes_)
    assert_array_equal(resumed.labels_, model.predict(later[-1]))

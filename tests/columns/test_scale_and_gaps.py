import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from protogrove import TableEncoder, TreeClustering, suggest_rows

GROUP = np.arange(600) % 3


def groups(seed=0):
    centers = np.array([[0, 0, 8, 8], [8, 0, 0, 4], [4, 8, 4, 0]])
    noise = np.random.default_rng(seed).normal(size=(len(GROUP), 4)) * 0.7
    return pd.DataFrame(centers[GROUP] + noise, columns=list("abcd"))


def found(frame, **parameters):
    model = make_pipeline(TableEncoder(**parameters), TreeClustering(random_state=0))
    labels = model.fit_predict(frame)
    assert len(set(labels)) == 3
    return adjusted_rand_score(GROUP, labels)


def test_exponentiated_groups_are_the_same_groups():
    assert found(np.exp(groups()), scale="auto") > 0.99


def test_rows_with_gaps_go_with_their_group():
    frame = groups().mask(np.random.default_rng(1).random((len(GROUP), 4)) < 0.15)
    assert found(frame) > 0.95


def test_unrelated_columns_make_no_clusters():
    rng = np.random.default_rng(1)
    frame = groups().assign(
        color=rng.choice(["red", "green", "blue", "gray"], len(GROUP)),
        member=rng.random(len(GROUP)) < 0.5,
        day=pd.Timestamp("2024") + pd.to_timedelta(rng.integers(300, size=len(GROUP)), "D"),
    )
    assert found(frame) > 0.97


def test_a_gap_takes_one_groups_value_and_not_one_between_them():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.normal(size=400), "b": rng.normal(size=400) + 20 * (np.arange(400) % 2)}
    )
    encoder = TableEncoder(use="all", scale="none").fit(frame)
    filled = encoder.transform(frame.assign(b=np.nan))
    assert (abs(filled[:, 1] - 10) > 6).all()
    assert_array_equal(encoder.transform(frame.assign(b=np.nan)[7:8]), filled[7:8])


@given(st.integers(0, 100), st.sampled_from(["lognormal", "standard_cauchy", "poisson", "normal"]))
def test_auto_is_inverted_and_keeps_the_order(seed, kind):
    X = getattr(np.random.default_rng(seed), kind)(size=(200, 1)) * 1.5
    features = (encoder := TableEncoder(scale="auto")).fit_transform(X)
    assert_allclose(encoder.inverse_transform(features), X, rtol=1e-7, atol=1e-9)
    assert (np.diff(features[X[:, 0].argsort(), 0]) >= 0).all()


def test_auto_bends_long_tails_alone():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(50, 5, 999), rng.uniform(size=999), rng.lognormal(5, 2, 999)])
    features = TableEncoder(scale="auto").fit_transform(X)
    assert_allclose(features[:, :2], scale(X[:, :2]))
    assert np.corrcoef(features[:, 2], np.log(X[:, 2]))[0, 1] > 0.99


def test_auto_lets_a_vector_count_as_much_as_the_other_columns():
    vectors = np.random.default_rng(0).normal(size=(len(GROUP), 30)) * np.arange(1, 31)
    variance = (
        TableEncoder(scale="auto").fit_transform(groups().assign(v=list(vectors))).var(axis=0)
    )
    assert variance[4:].sum() == pytest.approx(variance[:4].sum())
    assert variance[-1] > 100 * variance[4]


@pytest.mark.parametrize("method", ["standard", "auto"])
@pytest.mark.parametrize("wild", [999, -1e308])
def test_a_wild_cell_does_not_squash_its_column(method, wild):
    frame = groups()
    frame.loc[0, "a"] = wild
    features = TableEncoder(scale=method).fit_transform(frame)
    assert np.isfinite(features).all()
    assert features[1:, 0].std() == pytest.approx(1)


def test_suggest_rows_takes_a_raw_table():
    frame = pd.DataFrame({"plan": np.array(list("abc"))[GROUP], "size": groups()["a"], "y": None})
    frame.loc[5, "size"] = np.nan
    assert sorted(GROUP[suggest_rows(frame, 3, frame["y"], random_state=0)]) == [0, 1, 2]


def indicators(frame, y=None):
    names = TableEncoder().fit(frame, y).get_feature_names_out()
    return [name for name in names if name.endswith("=(empty)")]


def test_a_blank_that_goes_with_the_label_is_evidence():
    renter = np.random.default_rng(2).random(len(GROUP)) < 0.4
    frame = groups().assign(loan=np.where(renter, np.nan, groups(1)["a"] % 1))
    assert indicators(frame) == []
    assert indicators(frame, np.where(frame.index < 20, renter, -1)) == ["loan=(empty)"]
    assert_array_equal(TableEncoder().fit_transform(frame, renter)[:, -1] > 0, renter)


def test_a_blank_that_goes_with_another_column_is_evidence():
    frame = groups().assign(loan=groups(1)["a"] % 1, bank=np.resize(["p", "q"], len(GROUP)))
    frame.loc[GROUP == 1, ["loan", "bank"]] = None
    assert indicators(frame) == ["bank=(empty)", "loan=(empty)"]


@pytest.mark.parametrize("seed", range(5))
def test_gaps_at_random_are_no_evidence_even_if_they_come_together(seed):
    rng, frame = np.random.default_rng(seed), groups().assign(e=np.resize(["p", "q"], len(GROUP)))
    frame.loc[rng.random(len(GROUP)) < 0.3, ["a", "b"]] = np.nan
    frame.loc[rng.random(len(GROUP)) < 0.6, "e"] = None
    assert indicators(frame, GROUP) == []

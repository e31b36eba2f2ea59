"""The figures on a model's labels, against simulations in which the truth is known."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

from protogrove._labelling.acceptance import accept
from protogrove._labelling.advice import Diagnostics
from protogrove._labelling.evaluation import Decisions, Design, evaluate
from protogrove._labelling.intervals import MeanPrediction, Proportion, corrected_shares
from protogrove._labelling.typos import typos


class Memory(BaseEstimator):
    """Right on every row whose label it has seen, so that any leak shows."""

    def __init__(self, unlabeled=None, n_jobs=None):
        self.unlabeled, self.n_jobs = unlabeled, n_jobs

    def fit(self, X, y):
        nearest = KNeighborsClassifier(1).fit(X[y >= 0], y[y >= 0])
        self.classes_, self.predict_proba = nearest.classes_, nearest.predict_proba
        return self


@pytest.mark.parametrize("right", [0, 1, 37, 100])
def test_the_interval_is_clopper_and_pearsons(right):
    found = Proportion.of(np.arange(100) < right)
    assert found[2:4] == pytest.approx(binomtest(right, 100).proportion_ci(0.95, "exact"), abs=1e-4)


@pytest.mark.parametrize("others", [4, 60, 5_000])
def test_it_holds_the_accuracy_of_the_other_rows_however_few(others):
    rng = np.random.default_rng(0)
    by_count = {k: Proportion.of(np.arange(100) < k, others) for k in range(50, 90)}
    found = [by_count[k] for k in rng.binomial(100, 0.7, 2_000).clip(50, 89)]
    truths = rng.binomial(others, 0.7, len(found)) / others
    held = np.mean([one.low <= truth <= one.high for one, truth in zip(found, truths)])
    assert 0.95 < held < (0.98 if others > 10 else 1.01)


@pytest.mark.parametrize("sharpness", [0, 1, 3])
def test_a_shares_interval_holds_though_the_model_is_biased(sharpness):
    rng = np.random.default_rng(0)
    truth = np.eye(3)[rng.choice(3, 3_000, p=[0.7, 0.25, 0.05])]
    p = np.exp(sharpness * (2 * truth + rng.normal(size=truth.shape)) + [1, 0, 0])
    p /= p.sum(axis=1, keepdims=True)
    mean, held, widths = MeanPrediction(p.mean(0), (p * (1 - p)).mean(0), 3_000), [], []
    for audit in rng.integers(3_000, size=(200, 100)):
        _, low, high = corrected_shares(truth[audit], p[audit], mean, 3_000)
        held.append((low <= truth.mean(axis=0)) & (truth.mean(axis=0) <= high))
        widths.append(high[0] - low[0])
    assert np.mean(held, axis=0).min() > 0.92
    assert np.mean(widths) < (0.15 if sharpness else 0.2)


def trial(rng, chance, n_others, n_audit=100):
    """The rule, and which of the other rows that it takes are right."""
    confidence = rng.random(n_audit + n_others)
    right = rng.random(len(confidence)) < chance(confidence)
    rule = accept(confidence[:n_audit], right[:n_audit], confidence[n_audit:], 0.9)
    return rule, right[n_audit:][rule.takes(confidence[n_audit:])]


@pytest.mark.parametrize("n_others", [40, 3_000])
@pytest.mark.parametrize(
    "chance", [lambda c: 0.88, lambda c: 0.78 + 0.14 * c, lambda c: 0.95 - 0.2 * c]
)
def test_the_promise_holds_even_where_confidence_misleads(chance, n_others):
    rng = np.random.default_rng(0)
    taken = [trial(rng, chance, n_others)[1] for _ in range(60)]
    assert np.mean([len(right) and right.mean() < 0.9 for right in taken]) <= 0.1


def test_the_promise_holds_at_every_look():
    rng, broken = np.random.default_rng(0), []
    for right in rng.random((100, 200)) < 0.89:
        looks = (right[:count] for count in range(30, 201, 10) if right[:count].mean() > 0.92)
        rules = (accept(np.ones(len(own)), own, np.ones(9), 0.9, 10**5) for own in looks)
        broken.append(any(rule.threshold is not None for rule in rules))
    assert np.mean(broken) <= 0.1


def test_it_takes_the_good_half_and_all_where_all_are_good():
    rng = np.random.default_rng(0)
    half = [len(trial(rng, lambda c: 0.5 + 0.5 * (c > 0.5), 1_000)[1]) for _ in range(30)]
    assert 340 < np.mean(half) < 620
    assert trial(rng, lambda c: 1, 1_000)[0].threshold == 0


def test_rows_of_one_confidence_are_judged_together():
    right = np.arange(100) < 70
    assert accept(np.ones(100), right, np.ones(500), 0.9).threshold is None


def test_the_audit_rows_that_it_asks_for_would_be_enough():
    def rule(count):
        return accept(np.ones(count), np.arange(count) % 20 > 0, np.ones(10**5), 0.9)

    assert (rule(40).threshold, rule(40).in_reach) == (None, True)
    assert rule(40 + rule(40).needed).threshold == 0
    assert rule(0).needed == 100
    assert not trial(np.random.default_rng(0), lambda c: 0.5, 1_000)[0].in_reach


def evaluated(X, y, audit, recent):
    final = Decisions.of(Memory().fit(X, y).predict_proba(X[y < 0]), None)
    design = Design(audit, recent, y < 0, sum(y < 0))
    return evaluate(Memory(), X, y, np.bincount(y[y >= 0]), design, final, 0)


def test_audit_labels_teach_without_flattering():
    rng = np.random.default_rng(0)
    X, place = rng.normal(size=(1_000, 2)), np.arange(1_000)
    y = np.where(place < 300, rng.integers(2, size=1_000), -1)
    X[:100] += 50 + 10 * y[:100, None]  # Chosen rows that are easy, and so no fair sample.
    audit = (place >= 100) & (place < 300)
    found = evaluated(X, y, audit, place < 0)
    assert (found.audited, found.accuracy.tried, found.recall[1].sum()) == (True, 200, 200)
    assert found.accuracy.low < 0.5 < found.accuracy.high
    assert evaluated(X, y, place < 0, place < 0).accuracy.low > 0.5


@pytest.mark.parametrize(("stripes", "advice"), [(2, "You can stop"), (60, "Go on")])
def test_the_advice_follows_the_learning_curve(stripes, advice):
    X, place = np.random.default_rng(0).random((2_000, 1)), np.arange(2_000)
    truth = (X[:, 0] * stripes).astype(int) % 2
    y = np.where(place < 240, truth, -1)
    found = evaluated(X, y, place >= 40, place < 40)
    assert [count for count, _ in found.curve] == [60, 120, 240]
    assert Diagnostics(
        found, np.array(["a", "b"]), found.rows, "row", 1_760, 0, []
    ).advice.startswith(advice)
    before, now = (
        Memory().fit(X, np.where(place < first, -1, y)).predict_proba(X[240:]) for first in (40, 0)
    )
    assert found.changed == pytest.approx((40, (before != now).any(axis=1).mean()))


@pytest.mark.parametrize(
    ("rare", "common", "is_slip"),
    [
        ("biling", "billing", True),
        ("oka", "oak", True),
        ("Refunf", "refund", True),
        ("notspam", "not spam", True),
        ("spam.", "spam", True),
        ("male", "female", False),
        ("type b", "type a", False),
        ("grade 12", "grade 1", False),
        ("HER2-", "HER2+", False),
        ("b", "a", False),
        (11, 1, False),
    ],
)
def test_typing_slips(rare, common, is_slip):
    assert typos([rare, "other", common], np.array([1, 30, 9])) == ({0: 2} if is_slip else {})
    assert typos([rare, common], np.array([8, 9])) == {}

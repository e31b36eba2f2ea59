"""One test for each mechanism of the SCENT paper, which fails when it is taken out."""

from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from protogrove import CENT
from protogrove._tree.growth import Grower, Rules


def blobs(*centers, rows=200, spread=0.1):
    """Groups along a line."""
    middles = np.repeat(np.array(centers, np.float64), rows)
    return np.random.default_rng(0).normal(middles, spread)[:, None]


FOUR = blobs(-11, -9, 9, 11)


def planted(X=FOUR, seed=0, **changes):
    names = {field.name for field in fields(Rules)}
    defaults = {name: value for name, value in CENT().get_params().items() if name in names}
    return Grower(X, Rules(**defaults | changes), np.random.default_rng(seed))


def grower_of(X=FOUR, at=(-10, 10), tolerance=5.0, **changes):
    """A root whose children stand where the test wants them, after one epoch."""
    grower = planted(X, **changes)
    grower.root.children.clear()
    for place in at:
        grower.root.adopt(np.array([place], np.float64), tolerance)
    grower.learn(grower.rate)
    return grower


def line_numbers(nodes):
    return sorted(round(node.position[0]) for node in nodes)


def one_trial(grower):
    trials = grower.attempt_growth()
    grower.learn(grower.rate)
    if grower.prune_unhelpful(trials):
        grower.learn(grower.rate)
    return trials


def share_of_yes(decision):
    return np.mean([decision() for _ in range(1_000)])


# The start, and learning


def test_the_root_starts_at_the_mean_with_the_standard_deviation_as_tolerance():
    X = blobs(3, 4, 20)
    root = planted(X).root
    assert_allclose(root.position, X.mean(axis=0))
    assert root.tolerance == pytest.approx(X.std())


def test_the_root_starts_with_two_random_children():
    starts = [[node.position[0] for node in planted(seed=seed).root.children] for seed in range(4)]
    assert np.shape(starts) == (4, 2)
    assert len(np.unique(starts)) == 8


def test_every_node_of_the_winning_branch_moves_and_no_other():
    grower = planted(blobs(10))
    grower.root.children.clear()
    near, far = (grower.root.adopt(np.array([place]), 1) for place in (7.0, -50.0))
    winner, loser = (near.adopt(np.array([place]), 1) for place in (8.0, -20.0))
    grower.root.position = np.array([0.0])
    grower.learn(grower.rate)
    assert line_numbers([grower.root, near, winner]) == [10, 10, 10]
    assert line_numbers([far, loser]) == [-50, -20]


def test_a_busy_inner_node_holds_still():
    grower = grower_of()
    seen = []
    for _ in range(20):
        grower.learn(grower.rate)
        seen.append(grower.root.position[0])
    assert np.std(seen[10:]) < 0.1


def test_the_counters_tell_rows_within_tolerance_from_those_outside():
    grower = grower_of(blobs(-13, -10, -10, -10, -7, 10), tolerance=2.0)
    left = grower.root.children[0]
    assert left.inner / left.outer == pytest.approx(3 / 2, rel=0.1)
    assert grower.root.wins == len(grower.shown)


# Growth


def test_a_leaf_grows_only_once_it_has_lived_an_epoch():
    grower = grower_of()
    young, mature = grower.root.children
    young.age = 0
    assert [trial.grower for trial in grower.attempt_growth()] == [mature]


@pytest.mark.parametrize(("threshold", "growing"), [(0.2, [-10, 10]), (0.3, [10]), (0.8, [])])
def test_a_leaf_grows_only_above_a_share_of_its_parents_wins(threshold, growing):
    grower = grower_of(blobs(-10, 10, 10, 10), growth_threshold=threshold)
    assert line_numbers(trial.grower for trial in grower.attempt_growth()) == growing


def test_a_leaf_of_few_rows_does_not_grow():
    grower = grower_of(blobs(-10, *[10] * 9, rows=20))
    assert line_numbers(trial.grower for trial in grower.attempt_growth()) == [10]


@pytest.mark.parametrize("limit", [1, 3])
def test_attempts_at_growth_are_limited(limit):
    grower = grower_of(blobs(-10, 10), max_attempts=limit, min_gain=1)
    assert [len(one_trial(grower)) for _ in range(5)] == [2] * limit + [0] * (5 - limit)


def test_a_dense_leaf_grows_two_children_with_a_tolerance_from_its_error():
    grower = grower_of(tolerance=5.0, tolerance_ratio=0.5)
    one_trial(grower)
    assert [line_numbers(node.children) for node in grower.root.children] == [[-11, -9], [9, 11]]
    assert_allclose([leaf.tolerance for leaf in grower.root.leaves()], 0.5, rtol=0.1)


def test_a_sparse_leaf_grows_a_sibling_with_its_own_tolerance():
    grower = grower_of(blobs(-10, 9, 11), tolerance=0.5)
    one_trial(grower)
    assert line_numbers(grower.root.children) == [-10, 9, 11]
    assert {node.tolerance for node in grower.root.children} == {0.5}


def test_a_leaf_with_no_spread_does_not_grow():
    grower = grower_of(blobs(-10, 10, spread=0), at=(-5, 5))
    assert grower.attempt_growth() == []


def test_a_root_that_is_left_alone_grows_again():
    grower = grower_of(blobs(-10, 10), at=())
    grower.root.tolerance = 0.1
    one_trial(grower)
    assert line_numbers(grower.root.children) == [-10, 10]


# Pruning


@pytest.mark.parametrize(
    ("asked", "leaves"),
    [
        ({"min_gain": 0.8, "min_total_gain": 0}, [-12, -8, 10]),
        ({"min_gain": 0, "min_total_gain": 1}, [-12, -8, 10]),
        ({"min_gain": 0, "min_total_gain": 0}, [-12, -8, 10, 10]),
    ],
)
def test_growth_that_does_not_lower_the_error_enough_is_undone(asked, leaves):
    grower = grower_of(blobs(-12, -8, 10), **asked)
    one_trial(grower)
    assert line_numbers(grower.root.leaves()) == leaves


def test_more_is_asked_of_growth_in_a_small_table():
    for rows, leaves in [(300, 4), (30, 2)]:
        grower = grower_of(blobs(-10, 10, rows=rows), min_total_gain=0.3, min_rows_to_grow=1)
        one_trial(grower)
        assert len(grower.root.leaves()) == leaves


def test_a_family_goes_back_to_its_places_when_a_sibling_fails():
    grower = grower_of(blobs(-10, 9, 11), tolerance=0.5, min_total_gain=1e3)
    before = [node.position.copy() for node in grower.root.children]
    trials = grower.attempt_growth()
    grower.learn(grower.rate)
    assert grower.prune_unhelpful(trials)
    assert_array_equal([node.position for node in grower.root.children], before)


def test_a_leaf_that_is_idle_is_pruned():
    X = np.vstack([blobs(-10, 10), blobs(50, rows=8)])
    for min_activity, leaves in [(0.01, [-10, 10, 50]), (0.03, [-10, 10])]:
        grower = grower_of(X, at=(-10, 10, 50), min_activity=min_activity)
        grower.learn(grower.rate)
        grower.prune_idle()
        assert line_numbers(grower.root.leaves()) == leaves


def test_both_kinds_of_pruning_are_part_of_growing():
    grower = grower_of(blobs(-10, 10), at=(-10, 10, 99), min_gain=1)
    assert line_numbers(grower.grow(range(20)).leaves()) == [-10, 10]


def test_an_only_child_is_removed_and_its_children_move_up():
    grower = grower_of()
    one_trial(grower)
    left, right = grower.root.children
    left.children[0].remove()
    assert left.children == []
    left.remove()
    assert line_numbers(grower.root.children) == [9, 11]
    assert right not in grower.root.walk()
    assert all(node.parent is grower.root for node in grower.root.children)


# Stochasticity


@pytest.mark.parametrize("ratio", [0.7, 1.0, 1.5])
def test_a_decision_is_a_draw_against_the_logistic(ratio):
    soft, sharp = planted(temperature=0.3), planted()
    chance = expit(np.log(ratio) / 0.3)
    assert share_of_yes(lambda: soft.exceeds(8 * ratio, 8)) == pytest.approx(chance, abs=0.07)
    assert share_of_yes(lambda: sharp.exceeds(8 * ratio, 8)) == (ratio > 1)


def whether_to_grow(temperature):
    grower = grower_of(growth_threshold=0.55, temperature=temperature)
    return lambda: grower.may_grow(grower.root.children[0])


def which_way(temperature):
    grower = grower_of(temperature=temperature)
    leaf = grower.root.children[0]
    leaf.inner, leaf.outer = 450, 550
    return lambda: grower.is_dense(leaf)


def whether_to_keep_growth(temperature):
    grower = grower_of(temperature=temperature, min_gain=1, max_leaves=3)
    (trial,) = grower.attempt_growth()
    grower.learn(grower.rate)

    def decide():
        trial.grower.children = list(trial.born)
        return not grower.prune_unhelpful([trial])

    return decide


def whether_to_keep_an_idle_leaf(temperature):
    grower = grower_of(blobs(-10, -10, 10), temperature=temperature, min_activity=0.35)
    grower.learn(grower.rate)
    children = list(grower.root.children)

    def decide():
        grower.root.children = list(children)
        return not grower.prune_idle()

    return decide


@pytest.mark.parametrize(
    "decision", [whether_to_grow, which_way, whether_to_keep_growth, whether_to_keep_an_idle_leaf]
)
def test_just_below_its_threshold_a_decision_is_sometimes_yes(decision):
    assert share_of_yes(decision(temperature=0)) == 0
    assert 0.15 < share_of_yes(decision(temperature=0.2)) < 0.55


@pytest.mark.parametrize("direction", ["grow_down", "grow_sideways"])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_new_tolerances_and_offsets_carry_gaussian_noise(direction, noise):
    grower = grower_of(blobs(-11, -9, 9, 11, spread=0), noise=noise)
    leaf = grower.root.children[0]
    leaf.position = np.array([-10.0])  # Every row is then 1 away.
    born = [getattr(grower, direction)(leaf).born[0] for _ in range(300)]
    for values in [node.tolerance for node in born], [abs(node.position + 10) for node in born]:
        assert np.std(values) / np.mean(values) == pytest.approx(noise, abs=0.03)

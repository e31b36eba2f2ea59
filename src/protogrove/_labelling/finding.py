"""Screening for a rare class: which rows to read next, how much has been found, and when to stop.

If the ranking is no worse than chance, the latest rows that were read hold at least as many finds
as a random sample of the rows that were left then. So a long stretch with few finds rules out that
many remain, by the hypergeometric test of Callaghan and Müller-Hansen (2020).
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import Any

import numpy as np
from scipy import stats

from .._core.wording import counted
from .._tables.names import listed
from .learners import Features
from .selection import most_useful

_FIND_WEIGHT = 3  # times that of the other rows, in all
_FEWEST_OTHERS = 100  # Up to so many, random unread rows stand in for rows that are no finds.
_BESIDE_FOREST = 0.3  # the weight of the linear scores
_RISK = 0.05
# Any find may begin a stretch that is tested, so the bound's risk is divided by the number of finds
# and by this. In a random order, the bound then fails at some look in under 5% of searches.
_STRETCHES_A_FIND = 6
_BEATS_CHANCE = 0.01  # the p-value at which the finds are taken to have come early
_MOST_STRETCHES = 500


def likeliest(
    features: Features, y: np.ndarray, free: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """The indices of at most `count` of the `free` rows, the likeliest find first.

    `y` is 1 for a find, 0 for another label and -1 for an unread row. Until there is a find, they
    are the rows that stand for the most others.
    """
    if not (count and free.any()):
        return np.empty(0, np.intp)
    if not (y > 0).any():
        rows = np.flatnonzero(free | (y == 0))
        return rows[most_useful(features.dense[rows], y[rows], np.full(len(rows), ""), count, seed)]
    rng, candidates = np.random.default_rng([seed, int(np.sum(y >= 0))]), np.flatnonzero(free)
    others = rng.permutation(np.flatnonzero(y < 0))[: max(_FEWEST_OTHERS - np.sum(y == 0), 0)]
    train = np.concatenate([np.flatnonzero(y >= 0), others])
    is_find = y[train] > 0
    weight = np.where(is_find, _FIND_WEIGHT / is_find.sum(), 1 / np.sum(~is_find))
    weight /= weight.mean()
    score = features.ridge(train, is_find, weight).predict(features.linear)[candidates]
    if features.suits_forest:
        forest = features.forest(train, is_find, seed, weight)
        score = _BESIDE_FOREST * score + forest.predict_proba(features.dense[candidates])[:, 1]
    # Ties go at random, since a table may be sorted by anything.
    return candidates[np.lexsort((rng.random(len(score)), -score))[:count]]


@dataclass(frozen=True, eq=False)
class Search:
    """How far a search has come, from what was read and in which order."""

    name: str  # of the class
    sequence: np.ndarray  # for the rows that were offered and read, in order: whether a find
    n_unread: int  # without those that were passed over
    recall: float = 0.95  # that is wanted
    # Labels that were not given in that order. They count, but tell nothing of the unread rows.
    n_known: int = 0
    n_known_finds: int = 0
    n_passed_over: int = 0  # rows that were offered and left blank. Any of them may be a find.
    labels: tuple[str, ...] = ()  # all that have been given

    @property
    def found(self) -> int:
        return self.n_known_finds + int(self.sequence.sum())

    @property
    def n_read(self) -> int:
        return self.n_known + len(self.sequence)

    @property
    def n_rows(self) -> int:
        return self.n_read + self.n_unread + self.n_passed_over

    @cached_property
    def missed_at_most(self) -> int:
        """With 95% confidence, however often one looks."""

        def is_ruled_out(missed: int) -> bool:
            return self._p_value(missed) < _RISK / (_STRETCHES_A_FIND * (self.found + missed))

        most = _first(is_ruled_out, self.n_unread) - 1
        # The wanted recall is one hypothesis, which is tested as published once the ranking is
        # seen to work. That test errs too often in a random order.
        allowed = self._allowed - self.n_passed_over
        if 0 <= allowed < most and self._beats_chance and self._p_value(allowed + 1) < _RISK:
            most = allowed
        return most + self.n_passed_over

    @property
    def recall_at_least(self) -> float:
        return self.found / (self.found + self.missed_at_most) if self.missed_at_most else 1.0

    @property
    def stop(self) -> bool:
        return self.missed_at_most <= self._allowed

    @cached_property
    def rows_to_stop(self) -> int | None:
        """How many more it takes if none is a find. None if reading on cannot get there."""
        allowed = self._allowed - self.n_passed_over
        if self.stop or allowed < 0:
            return 0 if self.stop else None

        def is_enough(more: int) -> bool:
            sequence = np.append(self.sequence, np.zeros(more, bool))
            strict = _STRETCHES_A_FIND * (self.found + allowed + 1)
            risk = _RISK if _come_early(sequence) else _RISK / strict
            return _p_value(sequence, self.n_unread - more, allowed + 1) < risk

        return _first(is_enough, self.n_unread)

    def curve(self) -> np.ndarray:
        """The rows read and the finds, at the start, at each find and now."""
        read = np.array([0, *(np.flatnonzero(self.sequence) + 1), len(self.sequence)])
        finds = np.append(0, np.cumsum(self.sequence))[read]
        return np.unique(np.column_stack([read + self.n_known, finds + self.n_known_finds]), axis=0)

    @property
    def _allowed(self) -> int:
        """The most finds that may be missed at the wanted recall."""
        return floor(self.found / self.recall + 1e-9) - self.found

    @property
    def _beats_chance(self) -> bool:
        return _come_early(self.sequence)

    def _p_value(self, missed: int) -> float:
        return _p_value(self.sequence, self.n_unread, missed)

    def headline(self) -> tuple[str, str]:
        """The figure, and the rest of its sentence."""
        return (
            f"{counted(self.found, 'row')} of {self.name!r} found",
            f", after reading {self.n_read:,} of {counted(self.n_rows, 'row')}",
        )

    def sentences(self) -> Iterator[str]:
        if not self.found:
            given = f" The labels so far are {listed(map(repr, self.labels))}." * bool(self.labels)
            yield f"No row has the label {self.name!r}.{given}"
        elif self.missed_at_most:
            yield (
                f"That is at least {floor(100 * self.recall_at_least + 1e-9)}% of them: with 95% "
                f"confidence, no more than {self.missed_at_most:,} of the unread rows "
                f"{'is a find' if self.missed_at_most == 1 else 'are finds'}."
            )
        if self.sequence.any() and (since := int(self.sequence[::-1].argmax())):
            yield f"The last find came {counted(since, 'row')} ago."
        if self.n_known > len(self.sequence) and self.n_unread:
            yield (
                f"The search did not offer {counted(self.n_known, 'labelled row')}. Only the rows "
                "that it offers, or that an audit draws, show how many finds are left."
            )
        if self.n_passed_over:
            yield (
                f"{counted(self.n_passed_over, 'offered row')} got no label, and may be finds. "
                "Give a label to every row that you read, also to those that are no finds."
            )

    @property
    def advice(self) -> str:
        wanted = f"{100 * self.recall:g}%"
        if not self.n_unread + self.n_passed_over:
            return "You can stop: every row has been read."
        if not self.found:
            return "Go on until the first find. If you know of one, label it: that saves reading."
        if self.stop:
            return f"You can stop: with 95% confidence, {wanted} or more have been found."
        if self.rows_to_stop is None:
            return (
                f"Go on: a recall of {wanted} cannot be shown until the skipped rows have labels."
            )
        more = counted(self.rows_to_stop, "more row")
        return f"Go on: to show a recall of {wanted} takes {more}, if none of them is a find."

    def facts(self) -> dict[str, Any]:
        return {
            "class": self.name,
            "found": self.found,
            "read": self.n_read,
            "recall_at_least": self.recall_at_least,
            "missed_at_most": self.missed_at_most,
            "recall_wanted": self.recall,
            "stop": self.stop,
            "rows_to_stop": self.rows_to_stop,
            "skipped": self.n_passed_over,
            "curve": self.curve().tolist(),
        }


def passed_over(order: np.ndarray, is_read: np.ndarray) -> np.ndarray:
    """The unread rows that came before one that was read. `order` is NaN if a row was not offered.

    The rows after the last that was read have only not been reached.
    """
    return ~is_read & (order < np.nanmax(order[is_read], initial=-np.inf))


def _p_value(sequence: np.ndarray, n_unread: int, missed: int) -> float:
    """Of so many finds among the unread rows: the least, over the stretches that end now.

    For a given number of finds in it, the longest stretch has the least.
    """
    if missed > n_unread:
        return 0.0
    starts = np.append(0, np.flatnonzero(sequence) + 1)[::-1][:_MOST_STRETCHES]
    finds, lengths = np.arange(len(starts)), len(sequence) - starts
    return float(stats.hypergeom.cdf(finds, n_unread + lengths, missed + finds, lengths).min())


def _come_early(sequence: np.ndarray) -> bool:
    """Whether the finds are nearer to the start than chance has them, by Wilcoxon's rank sum."""
    if sequence.all() or not sequence.any():
        return False
    test = stats.ranksums(np.flatnonzero(sequence), np.flatnonzero(~sequence), "less")
    return bool(test.pvalue < _BEATS_CHANCE)


def _first(holds: Callable[[int], bool], last: int) -> int:
    """The first number from 1 to `last` from which something holds, or else `last + 1`."""
    return 1 + bisect_left(range(1, last + 1), True, key=holds)

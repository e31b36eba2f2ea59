"""A study's rows, with what the model makes of each."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from .._cluster.grouping import Grouping
from .._columns.aspect import Aspect, plain_aspects
from .._columns.codec import Wishes
from .._columns.encoder import Reader
from .._columns.number import Number
from .._core.judge import Judge
from .._describe.topics import Topics
from .._rows.sampling import turns
from .study import Study

STANDOUTS = 20
ENOUGH_ROWS = 20  # With fewer, a sample does not tell what a group is like.
PLENTY_ROWS = 100  # A share of so many is within about five points.
_RESERVE_ROWS = 3_000  # for all groups together


class Sample(NamedTuple):
    rows: pd.DataFrame
    values: np.ndarray  # one for each aspect, with NaN for a missing cell
    X: np.ndarray  # the features, as the model takes them
    leaf: np.ndarray  # each row's prototype or, for a classifier, its predicted class
    oddness: np.ndarray  # how far out it lies, or how unsure the classifier is
    fair: np.ndarray  # whether it was drawn at random, and so may count towards a figure
    drawn: np.ndarray  # the same, or at random from its own group
    noise: np.ndarray  # whether it is in no cluster, though it has a leaf

    @classmethod
    def of(cls, model: Judge, reader: Reader | None, rows: pd.DataFrame) -> Self:
        """The rows that have any feature."""
        if reader is None:
            X = values = check_array(rows, dtype=np.float64)
        else:
            reading = reader.read(rows)
            rows, values = rows[reading.usable], reading.values[reading.usable]
            X = reader.encoding.features(values)
        leaf, oddness = model.verdicts(X) if len(X) else (np.empty(0, np.intp), np.empty(0))
        findings = model.findings if isinstance(model, Grouping) and len(X) else None
        noise = findings.is_noise(X) if findings and findings.is_noise else np.zeros(len(X), bool)
        fair, drawn = np.ones((2, len(X)), bool)
        return cls(rows, values, X, leaf, oddness, fair, drawn, noise)

    @classmethod
    def of_study(cls, study: Study) -> Self:
        chosen = [study.rows, study.reserves]
        rows = pd.concat([*chosen, study.standouts])
        sample = cls.of(study.model, study.reader, rows[~rows.index.duplicated()])
        fair, reserve = (sample.rows.index.isin([] if c is None else c.index) for c in chosen)
        # In a table of nearly nothing but blank rows, the others may be all that there is.
        fair |= ~fair.any()
        return sample._replace(fair=fair, drawn=fair | reserve)

    def take(self, which: np.ndarray) -> "Sample":
        return Sample(self.rows.iloc[which], *(array[which] for array in self[1:]))

    def without_noise(self) -> "Sample":
        """The same rows, of which the noise counts towards no figure."""
        if (self.fair <= self.noise).all():
            return self
        return self._replace(fair=self.fair & ~self.noise, drawn=self.drawn & ~self.noise)

    def by_lot(self) -> np.ndarray:
        """The places of the fair rows in random order, and then those of the other drawn ones."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.drawn))
        return order[np.argsort(~self.fair[order], kind="stable")]

    def thinned(self, count: int, group: np.ndarray, wanted: np.ndarray) -> "Sample":
        """`count` fair rows, the `wanted` ones, and enough of each small group to draw it.

        Those of a small group then count as fair, since the page weighs rows by their groups.
        """
        order, counted = self.by_lot(), np.zeros(len(group), bool)
        counted[order[: min(count, self.fair.sum())]] = True
        counted[order[turns(group[order]) < reserve_size(group.max() + 1, count)]] = True
        kept = counted.copy()
        kept[wanted] = True
        return self._replace(fair=counted).take(np.flatnonzero(kept))


def reserve_size(n_groups: int, room: int = _RESERVE_ROWS) -> int:
    """How many rows of each group to have at hand."""
    return int(np.clip(min(room, _RESERVE_ROWS) // n_groups, 1, PLENTY_ROWS))


def highest(scores: np.ndarray, count: int = STANDOUTS) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]


def aspects_of(study: Study) -> tuple[list[Aspect], np.ndarray]:
    """What the values are, and which of them each feature stands for."""
    if study.reader is None:
        aspects = plain_aspects(map(str, study.rows.columns))
        for at in np.flatnonzero(study.rows.iloc[0].to_numpy(np.float64) >= 1_000):  # Years?
            codec = Number.fit(study.rows.iloc[:, at], Wishes(study.rows, insisted=True))
            aspects[at] = codec.aspects()[0] if isinstance(codec, Number) else aspects[at]
        return aspects, np.arange(len(aspects))
    return study.reader.encoding.layout.aspects, study.reader.encoding.layout.owners


def topics_of(study: Study, sample: Sample) -> Topics | None:
    return Topics.of(study.reader.encoding, sample.rows, sample.values) if study.reader else None


def in_table_units(study: Study, points: np.ndarray) -> np.ndarray:
    return points if study.reader is None else study.reader.encoding.values(points)

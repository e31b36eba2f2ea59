"""What a report is made from: a model, a sample of rows, and a summary of all predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from .._columns.codec import ColumnOptions, Variable, numeric_variables
from .._columns.encoder import Reader
from .._columns.numeric import Number
from .._core.view import ModelView, Predictions
from .._describe.topics import Topics
from .._labelling.advice import Diagnostics
from .._rows.sampling import rank_in_group, subset

LISTED_ROWS = 150_000  # Up to so many, the page has the leaf of every row.
TOP_ROWS = 20  # in a list of outliers, or of uncertain rows
ENOUGH_ROWS = 20  # With fewer, a sample does not tell what a group is like.
PLENTY_ROWS = 100  # A share of so many is within about five points.
_STRATIFIED_ROWS = 3_000  # for all groups together
_EXTREME_ROWS = 200


class PredictionSummary:
    """Given a table's predictions chunk by chunk, it keeps what a random sample would miss.

    Attributes
    ----------
    sizes
        The rows of each leaf or class, without noise.
    n_noise, n_rows
        The latter counts all rows that got a prediction.
    extremes
        The rows with the highest scores: outliers, or those of least confidence.
    stratified
        Some rows of each cluster or class, drawn at random, so that a small one can be described.
    """

    def __init__(self, model: ModelView, n_rows: int) -> None:
        self._groups = model.leaf_groups
        self.sizes, self.n_noise, self.n_rows = np.zeros(len(self._groups), np.int64), 0, 0
        n_groups = self._groups.max() + 1
        self._extremes = TopRows(1, _EXTREME_ROWS)
        self._stratified = TopRows(n_groups, rows_per_group(n_groups))
        self._rng = np.random.default_rng(0)
        is_listed = model.classes is None and n_rows <= LISTED_ROWS
        self._listed: list[pd.DataFrame] | None = [] if is_listed else None

    def add(
        self, rows: pd.DataFrame, predictions: Predictions, sizes: np.ndarray | None = None
    ) -> None:
        """`sizes` has the rows of each label, where a row may have several."""
        leaf, score, noise = predictions
        counted = (leaf >= 0) & ~noise
        self.sizes += np.bincount(leaf[counted], None, len(self.sizes)) if sizes is None else sizes
        self.n_rows += int(np.count_nonzero(leaf >= 0))
        self.n_noise += int(noise.sum())
        self._extremes.add(rows, np.where(leaf >= 0, 0, -1), score)
        groups = np.where(counted, self._groups[leaf], -1)
        self._stratified.add(rows, groups, -self._rng.random(len(rows)))
        if self._listed is not None:
            self._listed.append(pd.DataFrame({"leaf": leaf, "noise": noise}, rows.index))

    @property
    def group_sizes(self) -> list[int]:
        return np.bincount(self._groups, self.sizes).astype(int).tolist()

    @property
    def extremes(self) -> pd.DataFrame | None:
        return self._extremes.rows

    @property
    def stratified(self) -> pd.DataFrame | None:
        return self._stratified.rows

    @property
    def every_row(self) -> pd.DataFrame | None:
        """Each row's `leaf` and `noise`. None for a classifier, or for too many rows."""
        return pd.concat(self._listed) if self._listed else None


class TopRows:
    """Of each group, the `size` rows with the highest scores so far."""

    def __init__(self, n_groups: int, size: int) -> None:
        self.rows: pd.DataFrame | None = None
        self._size, self._scores, self._groups = size, np.empty(0), np.empty(0, np.intp)
        self._thresholds = np.full(n_groups, -np.inf)

    def add(self, rows: pd.DataFrame, groups: np.ndarray, scores: np.ndarray) -> None:
        """A row in no group has -1."""
        new = np.flatnonzero((groups >= 0) & (scores > self._thresholds[groups]))
        if not len(new):
            return
        scores, groups = np.append(self._scores, scores[new]), np.append(self._groups, groups[new])
        order = np.argsort(-scores, kind="stable")
        rank = rank_in_group(groups[order])
        kept, last = order[rank < self._size], order[rank == self._size - 1]
        self.rows = pd.concat([self.rows, rows.iloc[new]]).iloc[kept]
        self._scores, self._groups = scores[kept], groups[kept]
        self._thresholds[groups[last]] = scores[last]


class GivenLabels(NamedTuple):
    target: str  # the name of their column
    values: pd.Series  # of the labelled rows only, indexed like the table
    rows: pd.DataFrame  # those rows
    predicted: pd.Series | None = None  # for them, by the final model
    diagnostics: Diagnostics | None = None  # from `label`, with out-of-fold predictions


class OutputRows(NamedTuple):
    """Where rows stand in the written table, whose header is row 1."""

    file: str
    shifts: pd.Series  # from each line of the input on, what to add to its number


@dataclass(frozen=True, eq=False)
class ReportData:
    """A fitted model and what is known about the table that it describes.

    Attributes
    ----------
    reader
        What turns rows into the model's features. None if they are the features already.
    rows
        A random sample of the table, and any further rows that the page must hold, as the reader
        takes them. The index has the number by which the user knows each row.
    notes
        Plain sentences on what was read and what was left out, shown as they are.
    place
        What the index counts: "row" or "line".
    names
        For a clusterer, the name of each cluster. None means names made from `rows`.
    shown
        The columns that are no features, and that the page may hold all the same.
    """

    model: ModelView
    reader: Reader | None
    rows: "SampledRows"
    predicted: PredictionSummary
    title: str
    notes: Sequence[str] = ()
    place: str = "row"
    names: Mapping[int, str] | None = None
    labels: GivenLabels | None = None
    output: OutputRows | None = None
    shown: Sequence[str] = ()
    changes: Sequence[str] = ()  # sentences on the groups since an earlier model

    @property
    def n_rows(self) -> int:
        return self.predicted.n_rows

    @property
    def diagnostics(self) -> Diagnostics | None:
        return self.labels.diagnostics if self.labels else None

    @property
    def given(self) -> pd.Series | None:
        return self.labels.values if self.labels else None


class SampledRows(NamedTuple):
    random: pd.DataFrame
    stratified: pd.DataFrame | None = None  # drawn at random from each group
    listed: pd.DataFrame | None = None  # such as outliers; they count towards no figure


def random_rows(rows: pd.DataFrame, n_features: int) -> pd.DataFrame:
    """As many as a report can put to use. More only cost time."""
    size = int(np.clip(2_000_000 // n_features, 1_000, 20_000))
    return rows.iloc[subset(len(rows), size, np.random.default_rng(0))]


class PredictedRows(NamedTuple):
    """Rows of the table, with their features and predictions."""

    rows: pd.DataFrame
    values: np.ndarray  # one for each variable, with NaN for a missing cell
    X: np.ndarray  # the features, as the model takes them
    leaf: np.ndarray  # each row's prototype or, for a classifier, its predicted class
    score: np.ndarray  # its outlier score, or one minus its confidence
    noise: np.ndarray
    fair: np.ndarray  # whether it was drawn at random, and so may count towards a figure
    drawn: np.ndarray  # the same, or at random from its own group

    @classmethod
    def of(cls, model: ModelView, reader: Reader | None, rows: pd.DataFrame) -> Self:
        """The rows that have any feature."""
        if reader is None:
            X = values = check_array(rows, dtype=np.float64)
        else:
            reading = reader.read(rows)
            rows, values = rows[reading.usable], reading.values[reading.usable]
            X = reader.encoding.features(values)
        predictions = model.predict(X) if len(X) else Predictions.none(0)
        fair, drawn = np.ones((2, len(X)), bool)
        return cls(rows, values, X, *predictions, fair, drawn)

    @classmethod
    def of_report(cls, data: ReportData) -> Self:
        rows = pd.concat(data.rows)
        sample = cls.of(data.model, data.reader, rows[~rows.index.duplicated()])
        fair, stratified = (
            sample.rows.index.isin([] if part is None else part.index) for part in data.rows[:2]
        )
        # In a table of nearly nothing but blank rows, the others may be all that there is.
        fair |= ~fair.any()
        return sample._replace(fair=fair, drawn=fair | stratified)

    def take(self, which: np.ndarray) -> "PredictedRows":
        return PredictedRows(self.rows.iloc[which], *(array[which] for array in self[1:]))

    def without_noise(self) -> "PredictedRows":
        """The same rows, of which the noise counts towards no figure."""
        if (self.fair <= self.noise).all():
            return self
        return self._replace(fair=self.fair & ~self.noise, drawn=self.drawn & ~self.noise)

    def random_order(self) -> np.ndarray:
        """The indices of the fair rows in random order, and then those of the other drawn ones."""
        order = np.random.default_rng(0).permutation(np.flatnonzero(self.drawn))
        return order[np.argsort(~self.fair[order], kind="stable")]

    def thinned(self, count: int, group: np.ndarray, wanted: np.ndarray) -> "PredictedRows":
        """`count` fair rows, the `wanted` ones, and enough of each small group to draw it.

        Those of a small group then count as fair, since the page weighs rows by their groups.
        """
        order, counted = self.random_order(), np.zeros(len(group), bool)
        counted[order[: min(count, self.fair.sum())]] = True
        counted[order[rank_in_group(group[order]) < rows_per_group(group.max() + 1, count)]] = True
        kept = counted.copy()
        kept[wanted] = True
        return self._replace(fair=counted).take(np.flatnonzero(kept))


def rows_per_group(n_groups: int, room: int = _STRATIFIED_ROWS) -> int:
    return int(np.clip(min(room, _STRATIFIED_ROWS) // n_groups, 1, PLENTY_ROWS))


def highest(scores: np.ndarray, count: int = TOP_ROWS) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]


def variables_of(data: ReportData) -> tuple[list[Variable], np.ndarray]:
    """What the values are, and which of them each feature stands for."""
    if data.reader is None:
        rows = data.rows.random
        variables = numeric_variables(map(str, rows.columns))
        for at in np.flatnonzero(rows.iloc[0].to_numpy(np.float64) >= 1_000):  # Years?
            codec = Number.fit(rows.iloc[:, at], ColumnOptions(rows, required=True))
            variables[at] = codec.variables()[0] if isinstance(codec, Number) else variables[at]
        return variables, np.arange(len(variables))
    return data.reader.encoding.layout.variables, data.reader.encoding.layout.feature_variables


def topics_of(data: ReportData, sample: PredictedRows) -> Topics | None:
    if data.reader is None:
        return None
    return Topics.of(data.reader.encoding, sample.rows, sample.values, data.shown)


def in_table_units(data: ReportData, points: np.ndarray) -> np.ndarray:
    return points if data.reader is None else data.reader.encoding.values(points)

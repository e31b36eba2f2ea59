"""Everything that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._columns.encoder import Reader
from .._core.judge import Judge
from .._describe.trust import Trust

LISTED_ROWS = 150_000


@dataclass(frozen=True, eq=False)
class Study:
    """A fitted model and what is known about the table that it describes.

    Attributes
    ----------
    model
        A clusterer's `Grouping` or a classifier's `Labelling`.
    reader
        What turns `rows` into the model's features. None if they are the features already.
    rows
        A fair sample of the table with all its columns, as the reader takes them, or the whole of
        a small table. `sample_size` says how many are of use. The index holds the number by which
        the reader knows each row, with no repeats. Rows with no feature at all are passed over.
    n_rows
        How many rows of the whole table got a result.
    title
        Usually the file's name.
    notes
        Plain sentences on what was read and what was left out, shown as they are.
    place
        What the index counts: "row" or "line".
    sizes
        Over the whole table, the rows of each of a clusterer's `prototypes_`, or of each of a
        classifier's `classes_` (given or else predicted). None means `tree_.weight` where there is
        a tree, and otherwise the sample's counts, scaled up to `n_rows`.
        With noise, a second half has each leaf's rows of noise, which the first leaves out.
    standouts
        Rows like `rows` that a fair sample may miss, such as the table's worst outliers or its
        least certain rows. They are shown, and count towards no figure.
    reserves
        Rows like `rows`, drawn at random from each cluster or class, so that a small one can be
        described. `reserve_size` says how many of each are of use.
    units
        For a clusterer, the leaf of every row of the table or -1, indexed like `rows`; for
        noise, that plus the number of leaves. None if there are more than `LISTED_ROWS`.
    names
        For a clusterer, the name of each cluster. None means names made from `rows`.
    target
        The name of the column of labels.
    given
        For a classifier, the labels as in `classes_`, indexed like `rows`, of labelled rows only.
        It may hold rows that the sample does not.
    labelled
        Rows like `rows` that have a label in `given`, among which the nearest text is looked for.
    checked
        Cross-validated predictions for some or all of `given`, indexed alike. Without them, the
        confusion matrix shows the model's own predictions, and says so.
    cross_validated
        False if `checked` holds the model's own predictions.
    trust
        What `label` found out about the model. It takes the place of `checked`.
    shifts
        From each place in the index on, what to add to get the row of the written table, whose
        header is row 1. Its name is that file's.
    """

    model: Judge
    reader: Reader | None
    rows: pd.DataFrame
    n_rows: int
    title: str
    notes: Sequence[str] = ()
    place: str = "row"
    sizes: np.ndarray | None = None
    standouts: pd.DataFrame | None = None
    reserves: pd.DataFrame | None = None
    units: pd.Series | None = None
    names: Mapping[int, str] | None = None
    target: str = "label"
    given: pd.Series | None = None
    checked: pd.Series | None = None
    cross_validated: bool = True
    trust: Trust | None = None
    shifts: pd.Series | None = None
    labelled: pd.DataFrame | None = None


def sample_size(n_features: int) -> int:
    """How many rows a report can put to use. More only cost time."""
    return int(np.clip(2_000_000 // n_features, 1_000, 20_000))

"""Giving every row of a table its class or its labels, for `label` and `predict`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from .._classify.view import ClassifierView
from .._core.view import Predictions
from .._labelling.evaluation import Decisions, indicator
from .._labelling.selection import is_labelled
from .._report.data import PredictionSummary
from .._rows.source import Block
from .._tables import names
from .._tables.target import label_cells
from .dataset import Dataset

CONFIDENCE_DECIMALS = 4  # Acceptance goes by the figure that the table shows.


@dataclass(frozen=True, eq=False)
class ClassifiedRows:
    """A chunk of a table. The matrices have a column for each class."""

    cells: pd.DataFrame
    usable: np.ndarray  # which rows have any feature
    X: np.ndarray  # of those
    classes: np.ndarray
    given: np.ndarray  # 1, 0, or -1 for not known
    decisions: Decisions  # the model's own

    @cached_property
    def is_blank(self) -> np.ndarray:
        """The rows with features and no label."""
        return self.usable & ~is_labelled(self.given)

    @cached_property
    def labels(self) -> np.ndarray:
        """What was given stands, even in a row with no feature."""
        return np.where(self.given >= 0, self.given > 0, self.decisions.chosen)

    @cached_property
    def confidence(self) -> np.ndarray:
        belief = np.where(self.usable, self.decisions.belief_in(self.labels), np.nan)
        return belief.round(CONFIDENCE_DECIMALS)

    def columns(self) -> dict[str, pa.Array]:
        texts = label_cells(self.labels, self.classes, self.decisions.multilabel)
        predicted = pa.array(texts, mask=~self.usable & ~is_labelled(self.given))
        confidence = pa.array(self.confidence, from_pandas=True)
        return dict(zip(names.LABEL_COLUMNS, (predicted, confidence)))

    def label_columns(self) -> dict[str, pa.Array]:
        """With several labels a row, the probability of each."""
        if not self.decisions.multilabel:
            return {}
        return {
            f"{names.LABEL_CONFIDENCE}{name}": pa.array(own.round(4), mask=~self.usable)
            for name, own in zip(self.classes, self.decisions.probabilities.T)
        }


def classified(
    dataset: Dataset,
    model: ClassifierView,
    predicted: PredictionSummary,
    known: pd.DataFrame | None = None,
) -> Iterator[ClassifiedRows]:
    """One pass over the table. `predicted` sees every chunk.

    `known` has probabilities for all rows with features, which stand in place of the model's.
    """
    count = len(model.classes)
    for (cells, usable, block, _), found in dataset.map(partial(_task, model), "Writing", count):
        probabilities = np.zeros((len(cells), count))
        probabilities[usable] = 0 if found is None else found
        if known is not None:
            probabilities[usable] = known.loc[cells.index[usable]]
        decisions = Decisions.of(probabilities, model.threshold)
        decisions.chosen[~usable] = False
        y = dataset.target.codes(cells) if dataset.target else np.full(len(cells), -1)
        part = ClassifiedRows(cells, usable, block.X, model.classes, indicator(y, count), decisions)
        first = np.where(usable, part.labels.argmax(axis=1), -1)
        doubt = np.where(usable, 1 - decisions.belief_in(part.labels), np.nan)
        sizes = part.labels[usable].sum(axis=0)
        predicted.add(cells, Predictions(first, doubt, np.zeros(len(cells), bool)), sizes)
        yield part


def _task(model: ClassifierView, block: Block) -> np.ndarray:
    return model.probabilities(block.X)

"""Saving a table to label: its large vectors, and the labels in the file that it replaces."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from .._columns.codec import ParseOptions
from .._columns.numeric import Vector
from .._core.errors import Option, OptionError
from .._core.progress import track
from .._results.folder import Ledger
from .._tables import names
from .._tables.target import Target
from .._tables.vectors import references, save_vectors, vector_width
from .dataset import Dataset, as_table
from .options import Options
from .rounds import round_columns

# Vectors with more numbers than this, in a column or in a cell, go into a file of their own.
_INLINE_NUMBERS, _INLINE_LENGTH = 100_000, 1_000


def check_no_labels_are_lost(
    earlier: Path, name: str, target: Target | None, options: Options
) -> None:
    """An edited file is kept in any case. But a round that overlooks labels is a mistake."""
    if not Ledger.of(earlier.parent).may_be_edited(earlier):
        return
    elsewhere = Option("folder"), ", or delete it."
    try:
        table = as_table(earlier, Options(decimal="."))  # Only the labels matter.
        column = round_columns(table).label or names.lookup(name, table.names)
        columns = [one for one in target.columns if one in table.names] if target else []
        typed = Target(columns if column in columns else column or "", labels=options.labels)
        for chunk in table.chunks() if column else ():
            typed.count(chunk)
    except ValueError as error:
        raise OptionError(
            f"{earlier} cannot be read, and may hold labels. Choose another ", *elsewhere
        ) from error
    if _by_class(typed) - _by_class(target):
        raise OptionError(
            f"{earlier} holds labels that the input lacks. Give it to `suggest` for another round, "
            "choose another ",
            *elsewhere,
        )


def _by_class(target: Target | None) -> Counter[str]:
    pairs = zip(target.classes, target.counts) if target else ()
    return Counter({names.folded(str(name)): count for name, count in pairs})


# The name of a file of vectors, and the function from the rows' index to their references.
_VectorFile = tuple[str, Callable[[pd.Index], list[str]]]


def save_large_vectors(dataset: Dataset, folder: Path) -> dict[str, _VectorFile]:
    """Of each column whose vectors would make the table unwieldy."""
    found = {}
    for name, column in dataset.sample.rows.items():
        length = vector_width(column)
        if length > _INLINE_LENGTH or length * dataset.n_rows > _INLINE_NUMBERS:
            with suppress(ValueError):  # Lists of several lengths stay where they are.
                found[name] = _save_column(dataset, Vector(name=name, length=length), folder)
    return found


def _save_column(dataset: Dataset, codec: Vector, folder: Path) -> _VectorFile:
    indexes = []

    def blocks() -> Iterator[np.ndarray]:
        for chunk in track(dataset.chunks(), "Saving vectors"):
            indexes.append(chunk.index)
            yield codec.read(chunk[codec.name], ParseOptions()).values

    file = save_vectors(blocks(), (dataset.n_rows, codec.length), folder)
    order = np.concatenate(indexes)
    return file, lambda index: references(file, np.searchsorted(order, index))

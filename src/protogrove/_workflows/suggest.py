"""Mark the rows of a table that are most worth labelling."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._classify.prototype.suggest import suggest_rows
from .._tables import names
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.target import Target
from .choosing import features_of
from .features import Features
from .job import start
from .result import Result
from .settings import Settings, Source

TO_LABEL = "to-label.csv"
_MARK = "yes"


@dataclass(frozen=True, eq=False)
class Suggested(Result):
    row_column: str
    target_column: str
    numbers: list[Any]  # of the chosen rows, as the row column has them
    meant: str | None  # a column whose name is close to that of a new target
    passed_over: str | None  # the column that held the labels of the last round, if not the target

    def findings(self) -> dict[str, Any]:
        return {"target": self.target_column, "suggested": self.numbers}


def suggest(source: Source, settings: Settings, count: int, target: str | None = None) -> Suggested:
    with start("suggest", source, settings, [TO_LABEL]) as job:
        present = job.table.names
        earlier = names.suggest_columns(present)
        wanted = target or (earlier[2] if earlier[2:] else "label")
        known = names.find(wanted, present) if wanted.isdecimal() else names.lookup(wanted, present)
        features, _ = features_of(job, Target(known, settings.na) if known else None)
        _protect_labels(job.out / TO_LABEL, features)
        chosen = _choose(features, count, settings.seed)
        row, mark = earlier[:2] or names.unused(names.SUGGEST_COLUMNS, [*present, wanted])
        titles = row, mark, known or wanted
        job.write_table(_marked(features, chosen, titles))
    top = _with_columns(features.survey.rows.iloc[chosen], features.survey.number[chosen], titles)
    return Suggested(
        job,
        features,
        row,
        titles[2],
        [int(cell) if str(cell).isdecimal() else cell for cell in top[row]],
        names.nearest(target, present) if target and not known else None,
        earlier[2] if earlier[2:] and earlier[2] != titles[2] else None,
    )


def _protect_labels(earlier: Path, features: Features) -> None:
    """Labels that someone typed are no result, so not even --force replaces them."""
    if not earlier.is_file():
        return
    try:
        table = open_table(earlier, ReadOptions(decimal="."))  # Only the labels matter.
        count = sum(
            int(typed.count(chunk)[0].sum())
            for typed in map(Target, names.suggest_columns(table.names)[2:])
            for chunk in table.chunks()
        )
    except ValueError as error:
        raise ValueError(
            f"{earlier} cannot be read, and may hold labels. Choose another --out, or delete it."
        ) from error
    if count > (features.target.counts.sum() if features.target else 0):
        raise ValueError(
            f"{earlier} holds labels that the input lacks. Give it to `suggest` for another round, "
            "choose another --out, or delete it."
        )


def _choose(features: Features, count: int, seed: int) -> np.ndarray:
    """Places in the survey's sample."""
    _, usable, block = features.of(features.survey.rows)
    free = len(block.X) if block.y is None else int(np.count_nonzero(block.y < 0))
    if not free:
        name = features.target.name if features.target else ""
        raise ValueError(
            f"Every row has a label in {name!r} already. To start afresh, name a new column with "
            "--target."
        )
    # NaN, because -1 and 1 alone would be taken for two classes.
    y = np.where(block.labels < 0, np.nan, block.labels) if free < len(block.X) else None
    return np.flatnonzero(usable)[suggest_rows(block.X, min(count, free), y, random_state=seed)]


def _marked(
    features: Features, chosen: np.ndarray, titles: tuple[str, str, str]
) -> Iterator[pd.DataFrame]:
    """The chosen rows, then all others in their order."""
    numbers, done = features.survey.number[chosen], 0
    yield _with_columns(features.survey.rows.iloc[chosen], numbers, titles, _MARK)
    for cells, _, _ in features.batches("Writing"):
        number = done + 1 + np.arange(len(cells))
        others = ~np.isin(number, numbers)
        yield _with_columns(cells[others], number[others], titles)
        done += len(cells)


def _with_columns(
    cells: pd.DataFrame, number: np.ndarray, titles: tuple[str, str, str], mark: str = ""
) -> pd.DataFrame:
    """The three columns come first. Row numbers of an earlier round and given labels stay."""
    row, suggested, target = titles
    front = {row: cells.get(row, number), suggested: mark, target: cells.get(target, "")}
    rest = cells.drop(columns=list(titles), errors="ignore")
    return pd.concat([pd.DataFrame(front, cells.index), rest], axis=1)

"""`protogrove suggest`: mark the rows that are most worth labelling."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .._classify.prototype.suggest import suggest_rows
from .._tables import names
from .._tables.formats.grid import ReadOptions
from .._tables.opening import open_table
from .._tables.target import Target
from .._workflows.features import Features
from .choosing import features_of, repeated_options
from .job import start
from .options import Settings
from .printing import Printer, summarize
from .wording import counted

TO_LABEL = "to-label.csv"
_MARK = "yes"


def run(file: Path, settings: Settings, count: int, target: str | None) -> None:
    with start("suggest", file, settings, [TO_LABEL]) as job:
        present = job.table.names
        earlier = names.suggest_columns(present)
        wanted = target or (earlier[2] if earlier[2:] else "label")
        known = names.find(wanted, present) if wanted.isdecimal() else names.lookup(wanted, present)
        features = features_of(job, Target(known, settings.na) if known else None)
        _protect_labels(job.out / TO_LABEL, features)
        chosen = _choose(features, count, settings.seed)
        row, mark = earlier[:2] or names.unused(names.SUGGEST_COLUMNS, [*present, wanted])
        titles = row, mark, known or wanted
        job.write_table(_marked(features, chosen, titles))
    top = _with_columns(features.survey.rows.iloc[chosen], features.survey.number[chosen], titles)
    numbers = [int(cell) if str(cell).isdecimal() else cell for cell in top[row]]

    def findings(printer: Printer) -> None:
        printer.heading(f"{counted(len(chosen), 'row')} to label", f", at the top of {TO_LABEL}")
        if len(chosen) < count:
            printer.line(f"  That is fewer than {count:,}, since no others were found blank.")
        printer.table([[row, names.listed(numbers, 40)]], "dl")
        if not known and target and (near := names.nearest(target, present)):
            printer.line(f"  The column {target!r} is new. Did you mean {near!r}?")
        if earlier[2:] and earlier[2] != titles[2]:
            printer.line(f"  The labels of the last round, in {earlier[2]!r}, play no part.")

    again = [str(job.out / TO_LABEL), "--target", titles[2], *repeated_options(job, features)]
    advice = [
        f"fill in the column {titles[2]!r} of those rows, save the file, and run",
        shlex.join(["protogrove", "label", *again]),
        "or, for another round,",
        shlex.join(["protogrove", "suggest", *again, "--out", _next_round(job.out)]),
    ]
    summarize(job, features, {"target": titles[2], "suggested": numbers}, findings, advice)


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


def _next_round(out: Path) -> str:
    """`trees-suggest` is followed by `trees-suggest-2`, and `round-2` by `round-3`."""
    stem = str(out) if out.name else str(out / "round")
    numbered = re.fullmatch(r"(.*-)(\d+)", stem)
    return f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else f"{stem}-2"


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

"""Protogrove's own columns in a table, known by name and contents wherever a person moved them."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from . import cells
from .names import (
    ACCEPTED,
    CLUSTER_COLUMNS,
    LABEL_COLUMNS,
    LABEL_CONFIDENCE,
    READING_ORDER,
    SUGGEST_COLUMNS,
    SUSPECT,
    UNFAMILIAR,
    folded,
)

# What the column `suggested` says of a row.
CHOSEN, SKIPPED, AUDIT, AUDIT_SKIPPED = "yes", "skipped", "audit", "audit skipped"
ADDED = "added"  # after the audit was drawn
MARKS = ("", CHOSEN, SKIPPED, AUDIT, AUDIT_SKIPPED, ADDED)
AUDIT_MARKS = [AUDIT, AUDIT_SKIPPED]
DEFAULT_TARGET = "label"
_COMPARED_ROWS, _UNCHANGED = 20_000, 0.95  # A few labels may have been added or corrected since.
_UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")  # as protogrove and pandas call an inserted one


class RoundColumns(NamedTuple):
    """Those of `suggest` that a table has."""

    row: str | None = None
    mark: str | None = None
    label: str | None = None


def added(frame: pd.DataFrame, ignored: Collection[str] = ()) -> set[str]:
    """The columns that protogrove wrote. The one of labels may be among the `ignored`."""
    found = {name for name in round_columns(frame, ignored) if name}
    if (
        len(found) == 1
        and pd.Index(cells.numbers(frame[min(found)]).values).is_monotonic_increasing
    ):
        found.clear()  # A `row` that stands alone and in order is the user's own counter.
    results = cluster_columns(frame).union(prediction_columns(frame))
    marks = _named(list(frame.columns), UNFAMILIAR) if results else []
    return found.union(results, marks, order_columns(frame))


def order_columns(names: Iterable[str]) -> list[str]:
    """Those in which `suggest` numbers the rows that it offers, with `find` or `draft`."""
    return [name for name in names if folded(name).startswith(READING_ORDER)]


def cluster_columns(frame: pd.DataFrame) -> set[str]:
    """All three that `cluster` wrote, or two of which the later settles the earlier."""
    present = list(frame.columns)
    found = set().union(*_groups(present, CLUSTER_COLUMNS))
    for stems in combinations(CLUSTER_COLUMNS, 2):
        for coarse, fine in _groups(present, stems):
            pairs = pd.DataFrame({name: marks_of(frame[name]) for name in (coarse, fine)})
            pairs = pairs[pairs[coarse] != "-1"].drop_duplicates()  # Noise has a leaf too.
            if pairs[fine].is_unique and pairs.stack().str.fullmatch(r"[\d/.]*").all():
                found |= {coarse, fine}
    if found and (names := _named(present, "name")):
        cluster = next((name for name in _named(present, "cluster") if name in found), None)
        if cluster and frame[[cluster, names[0]]].drop_duplicates()[cluster].is_unique:
            found.add(names[0])
    return found


def prediction_columns(frame: pd.DataFrame) -> list[str]:
    """Those that `label` wrote. Of two runs' columns, the later come first."""
    present = list(frame.columns)
    found = [
        name
        for group in _groups(present, LABEL_COLUMNS)
        if _side_by_side(group, present) or _are_shares(frame[group[1]])
        for name in group
    ]
    found += [n for n in _named(present, LABEL_COLUMNS[0]) if n not in found and _repeats(frame, n)]
    if not found:
        return []
    accepted = (n for n in _named(present, ACCEPTED) if set(marks_of(frame[n])) <= {"", CHOSEN})
    suspect = (n for n in _named(present, SUSPECT) if present.index(n) > present.index(found[-1]))
    return [*found, *accepted, *suspect, *(n for n in present if n.startswith(LABEL_CONFIDENCE))]


def _repeats(frame: pd.DataFrame, name: str) -> bool:
    """Whether a column fills the gaps of an earlier one and otherwise repeats it, as ours does."""

    def spelled(column: pd.Series) -> np.ndarray:
        return pd.Series(marks_of(column)).str.removesuffix(".0").to_numpy(object)

    frame = frame.head(_COMPARED_ROWS)
    own = spelled(frame[name])
    for _, column in frame.loc[:, :name].iloc[:, :-1].items():
        given = cells.is_filled(column)
        has_gaps = 0 < given.sum() < np.count_nonzero(own != "")
        if has_gaps and np.mean(spelled(column[given]) == own[given]) >= _UNCHANGED:
            return True
    return False


def round_columns(frame: pd.DataFrame, ignored: Collection[str] = ()) -> RoundColumns:
    present = list(frame.columns)
    row, mark = next(iter(_groups(present, SUGGEST_COLUMNS)), (None, None))
    if not (row and mark and _side_by_side([row, mark], present)):
        row = next((name for name in _named(present, "row") if _numbers_rows(frame[name])), None)
        mark = next(
            (name for name in _named(present, "suggested") if _are_marks(frame[name])), None
        )
        if mark and not row and (marks_of(frame[mark]) == "").mean() < 0.5:
            mark = None  # Alone, it may be the user's own flag.
    if not mark:
        return RoundColumns(row)
    return RoundColumns(row, mark, _label_column(frame, row, mark, ignored))


def marks_of(column: pd.Series) -> np.ndarray:
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.as_text(column)))
    return text.to_numpy(zero_copy_only=False)


def _label_column(
    frame: pd.DataFrame, row: str | None, mark: str, ignored: Collection[str]
) -> str | None:
    """Labels are a column that is blank in most rows, and filled in the marked ones."""
    ours = row, mark, *order_columns(frame)
    others = [name for name in frame if name not in ours and not _UNNAMED.fullmatch(name)]
    present, marked = list(frame.columns), marks_of(frame[mark]) != ""
    beside = next((n for n in present[present.index(mark) :] if n in others), None)
    filled = {name: cells.is_filled(frame[name]) for name in others}

    def typed(name: str) -> float:
        if marked.all() or not marked.any():
            return 0.0
        return float(filled[name][marked].mean() - filled[name][~marked].mean())

    def signs(name: str) -> tuple[Any, ...]:
        """From the most telling to the least."""
        rest = filled[name][~marked]
        sparse = not marked.all() and rest.mean() < 0.5
        return (
            name == beside and sparse and filled[name].any(),
            folded(name) == DEFAULT_TARGET and not filled[name].all(),
            typed(name) if sparse and typed(name) > 0.25 else 0,
            name == beside and sparse,
            name in ignored and not filled[name].all(),
            not filled[name].any(),
            name == beside and not ignored and _could_be_classes(frame[name][filled[name]]),
        )

    best = max(others, key=signs, default=None)
    return best if best and any(signs(best)) else None


def _could_be_classes(column: pd.Series) -> bool:
    values = cells.numbers(column).values
    return not (values % 1 > 0).any() and 2 * column.nunique() <= len(column)


def _named(present: Sequence[str], stem: str) -> list[str]:
    """Such as `row_2` and `row`, in that order: where a name was taken, ours has the suffix."""
    found = {name: re.fullmatch(rf"{stem}(?:_(\d+))?", folded(name)) for name in present}
    suffix = {name: int(match[1] or 1) for name, match in found.items() if match}
    return sorted(suffix, key=suffix.__getitem__, reverse=True)


def _groups(present: Sequence[str], stems: Sequence[str]) -> list[tuple[str, ...]]:
    """One such name alone is the user's own."""
    return list(zip(*(_named(present, stem) for stem in stems)))


def _side_by_side(group: Sequence[str], present: list[str]) -> bool:
    first = present.index(group[0])
    return present[first : first + len(group)] == list(group)


def _are_marks(column: pd.Series) -> bool:
    """A note in a cell or two does not make it the user's column."""
    marks = marks_of(column)
    return bool(np.isin(marks, MARKS)[marks != ""].sum() >= 0.75 * (marks != "").sum())


def _are_shares(column: pd.Series) -> bool:
    values = cells.numbers(column).values
    return not ((values < 0) | (values > 1)).any()


def _numbers_rows(column: pd.Series) -> bool:
    """A row of seats or of vines repeats, and ours never does."""
    values = cells.numbers(column).values
    values = values[~np.isnan(values)]
    whole = not ((values % 1 > 0) | (values < 1)).any()
    return whole and len(np.unique(values)) == len(values) > 2

"""The columns and cells that go into the page, which has room for only so many."""

import json
from itertools import islice
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from .._columns.codec import Variable
from .._columns.frames import as_frame
from .._columns.text.tokens import without_markup
from .._tables import cells
from .data import PredictedRows, ReportData

_FEATURES = 48
_OTHER_COLUMNS = 16
_CHARACTERS = 80
_CATEGORIES = 60
_TITLE_CHARACTERS = 1_000
_LEVEL_CHARACTERS = 200


def short(text: Any, most: int = _CHARACTERS) -> str:
    text = str(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def title(name: Any) -> str:
    """A name as good as whole: the page shortens it, knowing which others it must differ from."""
    return short(name, _TITLE_CHARACTERS)


def as_json(data: Any) -> str:
    """JSON with no "<", so that no text in it can end the element that holds it."""
    return json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def rounded(values: np.ndarray, digits: int) -> list[float | None]:
    """Numbers that are short in JSON, with None for a missing one. Whole parts stay exact."""
    given = values[np.isfinite(values)]
    if len(given) and (spread := np.ptp(given)) > 0:
        # Values far from zero differ in their later digits only.
        digits += int(np.log10(max(np.abs(given).min() / spread, 1)))
    with np.errstate(invalid="ignore"):
        whole = (values % 1 == 0) | (abs(values) >= 10.0**digits)
    whole &= abs(values) < 2**53
    if whole.all():
        return values.round().astype(np.int64).tolist()
    return [
        round(value) if is_whole else float(f"{value:.{digits}g}") if isfinite(value) else None
        for value, is_whole in zip(values.tolist(), whole.tolist())
    ]


def cell_values(values: np.ndarray) -> list[float | None]:
    """Numbers that someone typed stay as they are. Computed ones lose their last digits."""
    given = values[np.isfinite(values)][:200].tolist()
    return rounded(values, 10 if all(float(f"{v:.10g}") == v for v in given) else 5)


def as_feature(variable: Variable, values: np.ndarray) -> dict[str, Any]:
    is_number = variable.kind in ("number", "element", "duration")
    return {
        "name": title(variable.name),
        "column": title(variable.column),
        "kind": _kind(variable),
        "levels": [short(level, _LEVEL_CHARACTERS) for level in variable.levels],
        "values": cell_values(values) if is_number else computed_values(variable, values),
    }


def computed_values(variable: Variable, values: np.ndarray) -> list[float | None]:
    """With the digits that the variable's kind calls for."""
    if decimals := {"date": 6, "hour": 4}.get(_kind(variable)):  # Days and hours, to the second.
        return rounded(values.round(decimals), 15)
    return rounded(np.floor(values) if variable.levels else values, 4)


def _kind(variable: Variable) -> str:
    """Which of the page's ways to write a value agrees with the variable's own."""
    match variable.kind:
        case "number" if variable.describe(2_007, 4) == "2007":
            return "year"
        case "duration" if ":" in variable.describe(60, 3):
            return "span"
        case "cycle" if len(variable.levels) == 24:
            return "hour"
    return variable.kind


def chosen_features(scores: np.ndarray) -> np.ndarray:
    """The features to show, in the table's order: each row of `scores` picks its best in turn."""
    picks = np.argsort(-scores, axis=1, kind="stable")
    return np.sort(pd.unique(picks.T.ravel())[:_FEATURES])


def other_columns(
    report: ReportData, sample: PredictedRows, prose: list[str]
) -> list[dict[str, Any]]:
    """The columns of free text that the model read, and those that the user asked to show."""
    frame = _beside_features(report, sample, prose)
    names = sorted(frame, key=lambda name: name not in prose)
    columns = (_as_prose(frame[n]) if n in prose else _as_levels(frame[n]) for n in names)
    return list(islice(filter(None, columns), _OTHER_COLUMNS))


def _as_prose(column: pd.Series) -> dict[str, Any] | None:
    bare = without_markup(cells.as_text(column)).to_pandas().str.strip().rename(column.name)
    return _as_levels(bare, is_prose=True)


def _as_levels(column: pd.Series, is_prose: bool = False) -> dict[str, Any] | None:
    """None for a column with nothing to read: an empty one, or one of bytes such as images."""
    if cells.holds_objects(column):
        return None
    text = cells.as_text(column)
    blank = cells.is_missing(text, usual=cells.MISSING - {"none"})
    codes, levels = pd.factorize(text.to_pandas().mask(blank))
    if not len(levels):
        return None
    categorical = 1 < len(levels) <= min(_CATEGORIES, int((~blank).sum()) // 2)
    kind = "prose" if is_prose else "category" if categorical else "text"
    return {
        "name": title(column.name),
        "kind": kind,
        "levels": [
            short(one, _CHARACTERS if kind == "text" else _LEVEL_CHARACTERS) for one in levels
        ],
        "values": [None if code < 0 else code for code in codes.tolist()],
    }


def _beside_features(report: ReportData, sample: PredictedRows, prose: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(index=sample.rows.index)
    if report.reader is not None:
        used = {column.name for column in report.reader.encoding.matched(sample.rows)}
        frame = as_frame(sample.rows)
        frame = frame[[n for n in frame if n in prose or (n in report.shown and n not in used)]]
    if (labels := report.labels) is None:
        return frame
    frame = frame.drop(columns=labels.target, errors="ignore")
    if report.model.classes is None:  # A classifier's report shows labels in its own way.
        frame.insert(0, labels.target, labels.values.astype(object).reindex(frame.index))
    return frame

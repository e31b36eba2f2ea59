"""Categories that have an order: rating scales, numeric ranges, and types that declare one."""

import re
from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from .._core.records import Value, between
from .._tables import cells
from .._tables.spelling import canonical
from .categorical import Levels, spellings_of
from .codec import ColumnOptions, FeatureSpec, ParsedColumn, ParseOptions

_FEWEST_LEVELS, _MOST_LEVELS = 3, 30
# Each scale from low to high. Words that a slash parts have the same rank.
_SCALES = [
    {word: rank for rank, words in enumerate(scale.split(", ")) for word in words.split("/")}
    for scale in (
        "never, almost never/very rarely/hardly ever, rarely/seldom, occasionally, sometimes, "
        "about half the time, often/frequently, usually/very often/very frequently/most of the "
        "time, almost always, always/all the time",
        "never, yearly/annually, quarterly, monthly, weekly, daily, hourly",
        "terrible/awful, very poor/very bad, poor/bad, below average, fair, average/ok/okay/"
        "neutral/acceptable/satisfactory, above average, good, very good/great, excellent, "
        "outstanding",
        "none, very low, low, medium/med/mid/middle/moderate/normal/average, high, very high",
        "none, mild, moderate, severe, very severe",
        "very small/extra small/xs, small/s, medium/m, large/big/l, very large/extra large/xl, xxl",
        "not at all, a little/slightly, somewhat, moderately, quite a bit, a lot/very/very much, "
        "a great deal/extremely",
        "much worse, worse, somewhat worse, the same/about the same/same, somewhat better, better, "
        "much better",
    )
]
_DEGREES = {"slightly": 1, "somewhat": 2, "tend to": 2, "moderately": 3, "fairly": 3, "": 4}
_DEGREES |= {"mostly": 4, "quite": 4, "very": 5, "strongly": 5, "highly": 5}
_DEGREES |= {"extremely": 6, "completely": 6, "totally": 6}
_GRADED = re.compile(rf"({'|'.join(_DEGREES)}) ?(not at all |not very |not so |not |dis|un)?(\w+)")
_NEGATIONS = {"not at all ": -7, "not very ": -1, "not so ": -1}
_MIDDLE = re.compile(r"neutral|undecided|neither .*")
_NO_ANSWER = re.compile(
    r"(i )?(don'?t know|do not know|prefer not to \w+)|not (sure|applicable)|unsure|unknown|"
    r"no (opinion|answer)|refused|other"
)
_AMOUNT = r"[$€£¥]?(\d+(?:[.,]\d+)*) ?(k|m\b)?"
_BELOW = r"<=?|≤|under|below|less than|fewer than|up to|younger than"
_ABOVE = r">=?|≥|over|above|more than|older than"
_RANGE = re.compile(
    rf"(?:({_BELOW})|({_ABOVE}))? ?[(\[]?{_AMOUNT}( ?(?:-|\u2013|to|, ) ?{_AMOUNT}|\+)?[\D]*"
)


class Ordinal(Levels):
    """One feature, the rank in `values`. Any other answer, such as "Don't know", is a gap."""

    noun = "ranked answer"

    weight: Annotated[float, Value(between(0, 2))]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | None:
        declared = _declared_order(column)
        if not options.all_kinds or (options.categorical and options.required and not declared):
            return None
        spellings = spellings_of(column, options.parsing)[1]
        if len(spellings) > 4 * _MOST_LEVELS:
            return None
        shown = {canonical(cell): " ".join(cell.split()) for cell in sorted(spellings)[::-1]}
        keys = [key for key in shown if key and not _NO_ANSWER.fullmatch(key)]
        ordered = [key for key in declared if key in shown] or _in_order(keys)
        if not _FEWEST_LEVELS <= len(ordered) <= _MOST_LEVELS:
            return None
        codec = cls(name=str(column.name), values=[shown[key] for key in ordered], weight=1)
        spread = np.nanstd(codec.read(column, options.parsing).values)
        # For a variance of 1. A lopsided column gets less, as a flag does.
        return cls(name=codec.name, values=codec.values, weight=float(1 / max(spread, 0.5)))

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        which, spellings = spellings_of(column, parsing)
        keys = list(map(canonical, spellings))
        ranks = self.indices(keys, list(map(canonical, self.values)))
        ranks[ranks == len(self.values)] = np.nan
        answered = np.array([bool(key) and not _NO_ANSWER.fullmatch(key) for key in keys])
        return ParsedColumn(ranks[which, None], (np.isnan(ranks) & answered)[which])

    @property
    def width(self) -> int:
        return 1

    def transform(self, values: np.ndarray) -> np.ndarray:
        return values

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features.round().clip(0, len(self.values) - 1)

    def feature_names(self) -> list[str]:
        return [self.name]

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(False, self.weight)]

    def summary(self) -> str:
        return f"{self.name} (in order, {self.values[0]} to {self.values[-1]})"


def _declared_order(column: pd.Series) -> list[str]:
    if getattr(getattr(column.dtype, "pyarrow_dtype", None), "ordered", False):
        column = pa.array(column).to_pandas()
    if not (isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered):
        return []
    categories = cells.as_text(column.dtype.categories.to_series()).to_pylist()
    return list(dict.fromkeys(map(canonical, categories)))


def _in_order(keys: list[str]) -> list[str]:
    """The answers from low to high, if one scale gives each a rank of its own."""
    rankers: list[Callable[[str], float | None]] = [scale.get for scale in _SCALES]
    if len({found[3] for key in keys if (found := _graded(key))}) == 1:
        rankers.append(_degree)
    if 2 * sum(bool((m := _RANGE.fullmatch(key)) and m[5]) for key in keys) >= len(keys) - 2 > 0:
        rankers.append(_lower_end)
    for ranker in rankers:
        ranks = {rank: key for key in keys if (rank := ranker(key)) is not None}
        if len(ranks) == len(keys):
            return [ranks[rank] for rank in sorted(ranks)]
    return []


def _graded(key: str) -> re.Match[str] | None:
    return None if _MIDDLE.fullmatch(key) else _GRADED.fullmatch(key)


def _degree(key: str) -> float | None:
    """For answers that grade one word, from "very dissatisfied" to "extremely satisfied"."""
    if found := _graded(key):
        return _NEGATIONS.get(found[2], _DEGREES[found[1]] * (-1 if found[2] else 1))
    return 0 if _MIDDLE.fullmatch(key) else None


def _lower_end(key: str) -> float | None:
    """For "under 18", "18-24" and "65+"."""
    if not (found := _RANGE.fullmatch(key)):
        return -np.inf if key == "none" else None
    digits = re.sub(r"[.,](?=\d{3}(\D|$))", "", found[3]).replace(",", ".")
    if digits.count(".") > 1:
        return None
    amount = float(digits) * {"k": 1e3, "m": 1e6}.get(found[4] or found[7], 1)
    below = found[1] or re.search(r"(or|and) (less|under|below|younger|fewer)", key)
    return float(np.nextafter(amount, -np.inf if below else np.inf if found[2] else amount))

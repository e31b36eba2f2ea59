"""Columns of categories, of flags, and of several choices in a cell."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.records import Value, between, is_count, is_texts, require
from .._tables import cells, limits
from .._tables.names import folded
from .._tables.spelling import ANSWERS, are_answers, canonical, canonical_spellings
from .codec import (
    Codec,
    ColumnOptions,
    FeatureSpec,
    ParsedColumn,
    ParseOptions,
    Variable,
    VariableKind,
)
from .identifiers import names_an_identifier
from .text.tokens import is_prose

OTHER, EMPTY = "(other)", "(empty)"

_MOST_VALUES = 100  # that get a feature each
_RARE_SHARE = 0.001  # A value with fewer of the rows than this, or with one row, is rare.
_MOST_RARE = 1_000  # With more rare values than this, a new one is no news, so none is kept.
_LEAST_COVER = 0.1  # The values that are not rare must fill this share of the cells.
_MOST_CODES = 20  # A column with an identifier's name and more values than this is one.
_SEPARATORS = (";", "|", ",", "\n")  # between the choices in one cell


class Levels(Codec):
    """A cell's value is its index in `values`. The index after the last stands for any other."""

    kind: ClassVar[VariableKind] = "category"
    noun: ClassVar = "category"

    values: Annotated[list[str], Value(is_texts)]

    def check(self) -> None:
        require(len(set(self.values)) == len(self.values), "a category is listed twice")

    @property
    def levels(self) -> list[str]:
        return [*(value or EMPTY for value in self.values), OTHER]

    @property
    def width(self) -> int:
        return len(self.values)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), np.nan, values == np.arange(self.width))

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features.argmax(axis=1)[:, None]

    def describe(self, value: float, digits: int = 3) -> str:
        return self.levels[int(value)]

    def variables(self) -> list[Variable]:
        return [super().variables()[0]._replace(levels=self.levels)]

    def feature_names(self) -> list[str]:
        return [f"{self.name}={level}" for level in self.levels[: self.width]]

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(measured=False)] * self.width  # Scaling would blow up rare categories.

    def summary(self) -> str:
        return f"{self.name} ({len(self.values):,} values)"

    def indices(self, keys: Sequence[str], known: Sequence[str]) -> np.ndarray:
        found = pd.Index(known, dtype=object).get_indexer(pd.Index(keys, dtype=object))
        return np.where(found < 0, len(self.values), found).astype(float)


def spellings_of(
    column: pd.Series, parsing: ParseOptions, na_is_value: bool = False
) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's different spellings, where "" is any missing cell."""
    encoded = cells.as_text(column).dictionary_encode()
    usual = cells.MISSING - ({"none", "na"} if na_is_value else {"none"})
    missing = cells.is_missing(encoded.dictionary, parsing.na_values, usual)
    spellings = ["" if gap else cell for cell, gap in zip(encoded.dictionary.to_pylist(), missing)]
    return encoded.indices.to_numpy(), spellings


def _na_is_value(column: pd.Series, parsing: ParseOptions) -> bool:
    """Whether `NA` stands among codes such as `EU` and `APAC`, with no other missing cell."""
    others = {cell.strip() for cell in spellings_of(column, parsing, True)[1]}
    if "NA" not in others or "" in others or are_answers(map(canonical, others - {"NA"})):
        return False
    return 2 * sum(bool(re.fullmatch("[A-Z]{2,5}", cell)) for cell in others) > len(others) + 1


class Category(Levels):
    """Rare values share one feature. Just two values need only one between them."""

    weight: Annotated[float, Value(between(0.5, 4))]
    n_rare: Annotated[int, Value(is_count)] = 0
    rare: Annotated[list[str], Value(is_texts)]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if not (options.all_kinds or options.categorical):
            return None
        if not options.categorical and is_prose(column):
            return "text"
        counts, shown = cls._tally(column, options.parsing)
        blank = counts.pop("", 0)
        if not counts:
            return "empty"
        if not options.required and (reason := _why_no_category(str(column.name), counts)):
            return reason
        # One value or nothing is a box that is ticked or not.
        if options.blank_is_value or (len(counts) == 1 and min(blank, counts.total()) > 1):
            counts[""], shown[""] = blank, ""
        if len(counts) == 1 and not options.required:
            return "constant"
        common = _common(counts) or [key for key, _ in counts.most_common(_MOST_VALUES)]
        rare = sorted(set(counts) - set(common))
        if len(rare) == 1:  # A bucket for one would only hide its name.
            common, rare = common + rare, []
        sizes = np.array([*map(counts.get, common), sum(map(counts.__getitem__, rare))])
        impurity = 1 - ((sizes / sizes.sum()) ** 2).sum()
        return cls(
            name=str(column.name),
            values=[shown[key] for key in sorted(common)],
            # For a variance of 1. A lopsided column gets less, or its rare rows would lie far out.
            weight=float(max(impurity, 0.5) ** -0.5),
            n_rare=len(rare),
            rare=rare if len(rare) <= _MOST_RARE else [],
        )

    @staticmethod
    def key(cell: str) -> str:
        """The spelling by which a cell is looked up first."""
        return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", folded(cell))

    @classmethod
    def _tally(
        cls, column: pd.Series, parsing: ParseOptions
    ) -> tuple[Counter[str], dict[str, str]]:
        """By canonical spelling: the number of cells, and the commonest spelling."""
        which, spellings = spellings_of(column, parsing, _na_is_value(column, parsing))
        keys = canonical_spellings(spellings)
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for cell, count in sorted(zip(spellings, np.bincount(which).tolist())):
            seen[keys[cell]][" ".join(cell.split())] += count
        shown = {key: own.most_common(1)[0][0] for key, own in seen.items()}
        whole = {key: key for key in seen if key.lstrip("-").isdecimal()}
        return Counter({key: own.total() for key, own in seen.items()}), shown | whole

    def check(self) -> None:
        require(len(set(map(self.key, self.values))) == len(self.values), "a category is twice")

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        which, spellings = spellings_of(column, parsing, "NA" in self.values)
        found = np.array([self._index(cell) for cell in spellings])
        new = (found < 0) & (self.n_rare == len(self.rare))
        return ParsedColumn(
            np.where(found < 0, len(self.values), found)[which, None], new=new[which]
        )

    def _index(self, cell: str) -> float:
        """NaN for a gap, and -1 for a value that `fit` did not see."""
        if (found := self._indices.get(self.key(cell))) is not None:
            return found
        if not (key := canonical(cell)):
            return np.nan
        answer = ANSWERS.get(key, key) if key in ("y", "n", "true", "false") else key
        return self._indices.get(key, self._indices.get(answer, -1))

    @cached_property
    def _indices(self) -> dict[str, int]:
        canonicals = canonical_spellings(self.values)
        indices = {canonicals[value]: at for at, value in enumerate(self.values)}
        indices |= {canonical(value): at for at, value in enumerate(self.values)}
        indices |= dict.fromkeys(self.rare, len(self.values))
        return indices | {self.key(value): at for at, value in enumerate(self.values)}

    @property
    def _is_pair(self) -> bool:
        return len(self.values) == 2 and not self.n_rare

    @property
    def width(self) -> int:
        return 1 if self._is_pair else len(self.values) + bool(self.n_rare)

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.where(values == 2, 0.5, values) if self._is_pair else super().transform(values)

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features > 0.5 if self._is_pair else super().inverse(features)

    def feature_names(self) -> list[str]:
        return [f"{self.name}={self.levels[1]}"] if self._is_pair else super().feature_names()

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(False, self.weight * (2**0.5 if self._is_pair else 1))] * self.width

    def summary(self) -> str:
        rare = f", and {self.n_rare:,} rare ones as one" if self.n_rare else ""
        return f"{self.name} ({len(self.values):,} values{rare})"


def _common(counts: Counter[str]) -> list[str]:
    fewest = max(_RARE_SHARE * counts.total(), 2)
    by_count = sorted(counts, key=lambda key: (-counts[key], key))
    return [key for key in by_count[:_MOST_VALUES] if counts[key] >= fewest]


def _why_no_category(name: str, counts: Counter[str]) -> str | None:
    cover = sum(map(counts.__getitem__, _common(counts))) / counts.total()
    mostly_different = len(counts) > max(counts.total() / 2, 2)
    if len(counts) > _MOST_CODES and names_an_identifier(name):
        return "identifier"
    if len(counts) > 2 and (cover < _LEAST_COVER or (mostly_different and cover < 0.5)):
        return "identifier (its values hardly repeat)"
    return None


class Flag(Category):
    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if not (options.all_kinds or options.categorical):
            return None
        spellings = spellings_of(column, options.parsing)[1]
        if len(spellings) > 100:
            return None
        return super().fit(column, options) if are_answers(map(canonical, spellings)) else None

    @staticmethod
    def key(cell: str) -> str:
        return ANSWERS.get(key := canonical(cell), key)

    def summary(self) -> str:
        return f"{self.name} (flag)"


class Choices(Codec):
    """Several choices in one cell, as forms write ticked boxes. Each option is a flag."""

    kind: ClassVar[VariableKind] = "category"
    noun: ClassVar = "choice"

    separator: Annotated[str, Value(lambda value: value in _SEPARATORS)]
    options: Annotated[list[str], Value(is_texts)]
    weight: Annotated[float, Value(between(0, 2))]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | None:
        if not options.all_kinds or (options.categorical and options.required):
            return None
        which, spellings = spellings_of(column, options.parsing)
        given = Counter({cell: n for cell, n in zip(spellings, np.bincount(which)) if cell})
        for separator in _SEPARATORS:
            if found := _options_in(given, separator):
                shares = np.array(list(found.values())) / given.total()
                weight = max((shares * (1 - shares)).sum(), 0.25) ** -0.5  # For a variance of 1.
                name = str(column.name)
                return cls(
                    name=name, separator=separator, options=list(found), weight=float(weight)
                )
        return None

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        which, spellings = spellings_of(column, parsing)
        keys = list(map(canonical, self.options))
        ticked = (set(map(canonical, _split(cell, self.separator))) for cell in spellings)
        values = np.array([[key in own for key in keys] for own in ticked], float)
        values[[not cell for cell in spellings]] = np.nan
        return ParsedColumn(values[which])

    def inverse(self, features: np.ndarray) -> np.ndarray:
        return features > 0.5

    def describe(self, value: float, digits: int = 3) -> str:
        return "yes" if value > 0.5 else "no"

    def variables(self) -> list[Variable]:
        names, levels = (f"{self.name}: {option}" for option in self.options), ["no", "yes", OTHER]
        return [Variable(name, self.name, self.kind, self.describe, levels) for name in names]

    @property
    def width(self) -> int:
        return len(self.options)

    def feature_names(self) -> list[str]:
        return [f"{self.name}={option}" for option in self.options]

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(False, self.weight, at) for at in range(self.width)]

    def summary(self) -> str:
        return f"{self.name} (any of {self.width:,} options)"


def _split(cell: str, separator: str) -> list[str]:
    """A separator within brackets belongs to its option."""
    parts = re.split(re.escape(separator) + r"(?![^()]*\))", cell)
    return [option for part in parts if (option := " ".join(part.split()))]


def _options_in(given: Counter[str], separator: str) -> dict[str, int]:
    """The options, each with its number of rows, if the cells are lists of a few of them."""
    if sum(separator in cell for cell in given) < 3:
        return {}
    counts: Counter[str] = Counter()
    shown: dict[str, str] = {}
    first, later = set(), set()
    for cell in sorted(given)[:: len(given) // _MOST_RARE + 1]:
        keys = {canonical(option): option for option in _split(cell, separator)}
        shown |= keys
        first.update(list(keys)[:1])
        later.update(list(keys)[1:])
        if len(shown) > _MOST_RARE:
            return {}
    # In "Austin, TX" each part keeps its position. An option is first in some cells only.
    if not first & later:
        return {}
    for cell, count in given.items():
        counts.update(dict.fromkeys(map(canonical, _split(cell, separator)), int(count)))
    common = [key for key in sorted(_common(counts)) if key in shown]
    covered = sum(counts[key] for key in common) >= 0.8 * counts.total()
    moves = 4 * len(first & later) >= len(common)
    return {shown[key]: counts[key] for key in common} if covered and moves else {}


class OneHot(Levels):
    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self:
        values = sorted(set(_lowered(column, options.parsing)[1]) - {""})
        if len(values) > limits.CATEGORIES:
            raise ValueError(
                f"Column {column.name!r} is not numeric and has {len(values):,} different values; "
                f"one-hot encoding is limited to {limits.CATEGORIES:,}."
            )
        return cls(name=str(column.name), values=values)

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        which, keys = _lowered(column, parsing)
        values = np.where([not key for key in keys], np.nan, self.indices(keys, self.values))[which]
        return ParsedColumn(values[:, None], new=values == len(self.values))


def _lowered(column: pd.Series, parsing: ParseOptions) -> tuple[np.ndarray, list[str]]:
    which, spellings = spellings_of(column, parsing)
    return which, [cell.strip().lower() for cell in spellings]

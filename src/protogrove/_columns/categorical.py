"""Columns of categories and flags."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np
import pandas as pd

from .._core.records import Value, between, is_count, is_texts, require
from .._tables import cells, limits
from .._tables.names import folded
from .codec import (
    Codec,
    ColumnOptions,
    FeatureSpec,
    ParsedColumn,
    ParseOptions,
    Variable,
    VariableKind,
)

OTHER, EMPTY = "(other)", "(empty)"

_MOST_VALUES = 100  # that get a feature each
_RARE_SHARE = 0.001  # A value with fewer of the rows than this, or with one row, is rare.
_MOST_RARE = 1_000  # With more rare values than this, a new one is no news, so none is kept.
_LEAST_COVER = 0.1  # The values that are not rare must fill this share of the cells.
_PROSE_WORDS = 4

_ANSWERS = dict.fromkeys(["false", "f", "no", "n", "0", "off"], "no") | dict.fromkeys(
    ["true", "t", "yes", "y", "1", "on"], "yes"
)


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


def spellings_of(column: pd.Series, parsing: ParseOptions) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's different spellings, where "" is any missing cell."""
    encoded = cells.as_text(column).dictionary_encode()
    missing = cells.is_missing(encoded.dictionary, parsing.na_values, cells.MISSING - {"none"})
    spellings = ["" if gap else cell for cell, gap in zip(encoded.dictionary.to_pylist(), missing)]
    return encoded.indices.to_numpy(), spellings


class Category(Levels):
    """Rare values share one feature. Just two values need only one between them."""

    weight: Annotated[float, Value(between(0.5, 4))]
    n_rare: Annotated[int, Value(is_count)] = 0
    rare: Annotated[list[str], Value(is_texts)]

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if not (options.all_kinds or options.categorical):
            return None
        counts, shown = cls._tally(column, options.parsing)
        blank = counts.pop("", 0)
        if not counts:
            return "empty"
        if not options.required and (reason := _why_no_category(counts)):
            return reason
        # Where most cells are empty, that is what they say: no deck, no tick, no complaint.
        if blank > counts.total():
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
        """Case and spacing make no new value, and pandas writes the 3 among gaps as 3.0."""
        return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", folded(cell))

    @classmethod
    def _tally(
        cls, column: pd.Series, parsing: ParseOptions
    ) -> tuple[Counter[str], dict[str, str]]:
        """By key: the number of cells, and the commonest spelling."""
        which, spellings = spellings_of(column, parsing)
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for cell, count in sorted(zip(spellings, np.bincount(which).tolist())):
            seen[cls.key(cell)][" ".join(cell.split())] += count
        shown = {key: own.most_common(1)[0][0] for key, own in seen.items()}
        whole = {key: key for key in seen if key.lstrip("-").isdecimal()}
        return Counter({key: own.total() for key, own in seen.items()}), shown | whole

    def check(self) -> None:
        require(len(set(map(self.key, self.values))) == len(self.values), "a category is twice")

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        which, spellings = spellings_of(column, parsing)
        keys = pd.Index(map(self.key, spellings), dtype=object)
        indices = self.indices(keys, list(map(self.key, self.values)))
        is_other = indices == len(self.values)
        indices[is_other & (keys == "")] = np.nan
        new = is_other & ~keys.isin(["", *self.rare]) & (self.n_rare == len(self.rare))
        return ParsedColumn(indices[which, None], new=new[which])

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


def _why_no_category(counts: Counter[str]) -> str | None:
    cover = sum(map(counts.__getitem__, _common(counts))) / counts.total()
    mostly_different = len(counts) > max(counts.total() / 2, 2)
    is_prose = np.mean([len(key.split()) for key in counts]) >= _PROSE_WORDS
    if is_prose and (mostly_different or len(counts) > _MOST_VALUES):
        return "text"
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
        keys = set(map(Category.key, spellings)) - {""}
        # Among letters that are codes, "t" and "y" are not the same.
        letters = {key for key in keys if key.isalpha() and len(key) == 1}
        if not (keys <= set(_ANSWERS) and (letters <= {"y", "n"} or letters <= {"t", "f"})):
            return None
        return super().fit(column, options)

    @staticmethod
    def key(cell: str) -> str:
        return _ANSWERS.get(key := Category.key(cell), key)

    def summary(self) -> str:
        return f"{self.name} (flag)"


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

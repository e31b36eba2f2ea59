"""A column of categories, which counts as much as one number however many values it has."""

import re
from collections import Counter, defaultdict
from typing import Annotated, Self

import numpy as np
import pandas as pd

from .._core.fields import Value, between, is_count, is_texts, require
from .._tables.names import folded
from .codec import Read, Role, Spelling, Wishes
from .levels import Levels, spellings_of

_MOST_VALUES = 100  # that get a feature each
_RARE_SHARE = 0.001  # A value with fewer of the rows than this, or with one row, is rare.
_MOST_RARE = 1_000  # With more rare values than this, a new one is no news, so none is kept.
_LEAST_COVER = 0.1  # The values that are not rare must fill this share of the cells.
_PROSE_WORDS = 4


class Category(Levels):
    """Rare values share one feature. Just two values need only one between them."""

    weight: Annotated[float, Value(between(0.5, 4))]
    n_rare: Annotated[int, Value(is_count)] = 0
    rare: Annotated[list[str], Value(is_texts)]

    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if not (wishes.everything or wishes.categorical):
            return None
        counts, shown = cls._tally(column, wishes.spelling)
        blank = counts.pop("", 0)
        if not counts:
            return "empty"
        if not wishes.insisted and (reason := _why_no_category(counts)):
            return reason
        # Where most cells are empty, that is what they say: no deck, no tick, no complaint.
        if blank > counts.total():
            counts[""], shown[""] = blank, ""
        if len(counts) == 1 and not wishes.insisted:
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
            # For a variance of 1. A lopsided column gets less, or its odd rows would stand far out.
            weight=float(max(impurity, 0.5) ** -0.5),
            n_rare=len(rare),
            rare=rare if len(rare) <= _MOST_RARE else [],
        )

    @staticmethod
    def key(cell: str) -> str:
        """Case and spacing make no new value, and pandas writes the 3 among gaps as 3.0."""
        return re.sub(r"^(-?[0-9]+)\.0+$", r"\1", folded(cell))

    @classmethod
    def _tally(cls, column: pd.Series, spelling: Spelling) -> tuple[Counter[str], dict[str, str]]:
        """By key: the number of cells, and the commonest spelling."""
        which, spellings = spellings_of(column, spelling)
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for cell, count in sorted(zip(spellings, np.bincount(which).tolist())):
            seen[cls.key(cell)][" ".join(cell.split())] += count
        shown = {key: own.most_common(1)[0][0] for key, own in seen.items()}
        whole = {key: key for key in seen if key.lstrip("-").isdecimal()}
        return Counter({key: own.total() for key, own in seen.items()}), shown | whole

    def check(self) -> None:
        require(len(set(map(self.key, self.values))) == len(self.values), "a category is twice")

    def read(self, column: pd.Series, spelling: Spelling) -> Read:
        which, spellings = spellings_of(column, spelling)
        keys = pd.Index(map(self.key, spellings), dtype=object)
        places = self.places(keys, list(map(self.key, self.values)))
        is_other = places == len(self.values)
        places[is_other & (keys == "")] = np.nan
        new = is_other & ~keys.isin(["", *self.rare]) & (self.n_rare == len(self.rare))
        return Read(places[which, None], new=new[which])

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

    def roles(self) -> list[Role]:
        return [Role(False, self.weight * (2**0.5 if self._is_pair else 1))] * self.width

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

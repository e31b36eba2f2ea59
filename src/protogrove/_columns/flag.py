"""A column of yes and no, however they are spelled."""

from typing import Self

import pandas as pd

from .category import Category
from .codec import Wishes
from .levels import spellings_of

_ANSWERS = dict.fromkeys(["false", "f", "no", "n", "0", "off"], "no") | dict.fromkeys(
    ["true", "t", "yes", "y", "1", "on"], "yes"
)


class Flag(Category):
    @classmethod
    def fit(cls, column: pd.Series, wishes: Wishes) -> Self | str | None:
        if not (wishes.everything or wishes.categorical):
            return None
        spellings = spellings_of(column, wishes.spelling)[1]
        if len(spellings) > 100:
            return None
        keys = set(map(Category.key, spellings)) - {""}
        # Among letters that are codes, "t" and "y" are not the same.
        letters = {key for key in keys if key.isalpha() and len(key) == 1}
        if not (keys <= set(_ANSWERS) and (letters <= {"y", "n"} or letters <= {"t", "f"})):
            return None
        return super().fit(column, wishes)

    @staticmethod
    def key(cell: str) -> str:
        return _ANSWERS.get(key := Category.key(cell), key)

    def summary(self) -> str:
        return f"{self.name} (flag)"

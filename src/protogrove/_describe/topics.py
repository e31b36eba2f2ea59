"""What the texts of a group are about: its keywords, and its most typical texts."""

import re
from collections import Counter
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.preprocessing import normalize

from .._columns.aspect import Aspect
from .._columns.encoding import Encoding
from .._columns.frames import as_frame
from .._columns.text.tokens import is_prose, without_markup
from .._core.wording import share, shortened
from .._tables import cells
from .keywords import Keywords
from .traits import KEYWORD, Trait

_KEYWORDS, _TYPICAL = 6, 3
_CHARACTERS = 300  # that are shown of a text
_READ_CHARACTERS = 2**23  # of all texts together, for their keywords
_SERIES = 32  # So many columns such as v_0, v_1, ... beside prose are taken for its vector.
_VARIETY = 0.5  # how much it counts against a typical text to be like an earlier one
_ALIKE = 0.99999  # A text with this cosine to a typical one is a copy of it.


class Topics:
    def __init__(self, columns: list[pd.Series], values: np.ndarray, mute: np.ndarray) -> None:
        """`mute` marks the aspects that stand for the texts, and say nothing to a reader."""
        self.columns, self.mute = [str(column.name) for column in columns], mute
        self.texts, self._values = _joined(columns), values
        self._lengths = pc.utf8_length(self.texts).to_numpy()
        self._given = self._lengths > 0

    @classmethod
    def of(cls, encoding: Encoding, rows: pd.DataFrame, values: np.ndarray) -> Self | None:
        """For the columns of text that are features, or else for prose beside vectors."""
        aspects = encoding.layout.aspects
        mute = np.array([aspect.kind == "element" for aspect in aspects])
        if encoding.texts:
            return cls([encoding.column_of(text, rows) for text in encoding.texts], values, mute)
        mute |= _in_series(aspects)
        unwanted = ("ignored on request", "the target", "added by protogrove")
        frame = as_frame(rows)
        beside = [n for n, why in encoding.ignored.items() if n in frame and why not in unwanted]
        prose = [frame[name] for name in beside if mute.any() and is_prose(frame[name])]
        return cls(prose, values, mute) if prose else None

    def keywords(self, inside: np.ndarray, rest: np.ndarray) -> list[Trait]:
        """What the texts of one group say more often than those of another; both are masks."""
        name, place = ", ".join(self.columns), int(self.mute.argmax())
        found = self._keywords.of(inside & self._given, rest & self._given, _KEYWORDS)
        return [
            Trait(place, name, KEYWORD, phrase, share(own, 1), share(other, 1), own - other, phrase)
            for phrase, own, other in found
        ]

    def typical(self, inside: np.ndarray) -> list[str]:
        """A few different texts from the middle of a group."""
        rows = np.flatnonzero(inside & self._given)
        if not len(rows):
            return []
        middle, lengths = self._vectors[rows].mean(axis=0), self._lengths[rows]
        # A long text is near the middle because it has a little of everything.
        rows = rows[lengths <= np.quantile(lengths, 0.75, method="higher")]
        vectors = self._vectors[rows]
        nearness, likeness = vectors @ middle, np.zeros(len(rows))
        chosen: list[str] = []
        while len(chosen) < _TYPICAL and np.isfinite(nearness).any():
            best = (nearness - _VARIETY * likeness * np.linalg.norm(middle)).argmax()
            chosen.append(self.text(rows[best]))
            likeness = np.maximum(likeness, vectors @ vectors[best])
            nearness[likeness > _ALIKE] = nearness[best] = -np.inf
        return list(dict.fromkeys(chosen))

    def text(self, row: int) -> str:
        """On one line, with no markup, and cut short."""
        (bare,) = without_markup(self.texts.take([row])).to_pylist()
        return shortened(" ".join(bare.split()), _CHARACTERS)

    @cached_property
    def _keywords(self) -> Keywords:
        each = max(_READ_CHARACTERS // len(self.texts), _CHARACTERS)
        return Keywords(pc.utf8_slice_codeunits(without_markup(self.texts), 0, each), self._vectors)

    @cached_property
    def _vectors(self) -> np.ndarray:
        vectors = normalize(np.nan_to_num(self._values[:, self.mute]), copy=False)
        return normalize(vectors - vectors.mean(axis=0), copy=False).astype(np.float32)


def _joined(columns: list[pd.Series]) -> Any:
    """Each row's texts as one, which is empty if they are all missing."""
    texts = [cells.as_text(column) for column in columns]
    none, bar = (pa.scalar(value, pa.large_string()) for value in ("", " | "))
    given = [
        pc.if_else(cells.is_missing(t, usual=cells.MISSING - {"none"}), none, t) for t in texts
    ]
    joined = given[0]
    for text in given[1:]:
        both = cells.matches(joined, ".") & cells.matches(text, ".")
        joined = pc.binary_join_element_wise(joined, text, pc.if_else(both, bar, none))
    return joined


def _in_series(aspects: list[Aspect]) -> np.ndarray:
    stems = [re.sub(r"\d+$", "", aspect.name) for aspect in aspects]
    counts = Counter(stems)
    return np.array([counts[stem] >= _SERIES for stem in stems])

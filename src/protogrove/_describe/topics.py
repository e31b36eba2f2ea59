"""What the texts of a group are about: its keywords, and its most typical texts."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from .._columns.codec import Variable
from .._columns.encoding import Encoding
from .._columns.frames import as_frame
from .._columns.text.tokens import is_dense, is_prose, tokens_of, without_markup, without_private
from .._core.wording import share, shortened
from .._kernels.nearest import Codebook
from .._tables import cells
from .traits import KEYWORD, Trait

_LEAST_RATIO = 2.5  # A word that is less than this much commoner in the group is not its own.
_WEAKEST = 0.05  # as a share of the best word's score
_FOCUS = (0.01, 0.2)  # Past that, a word is simply one that has a subject.
_TRIED, _SEEDS_AT_ONCE = 30, 10_000
_BOUND = 0.7  # A phrase grows by a neighbor that stands beside so many of its occurrences.
_MOST_WORDS, _MOST_DENSE = 3, 10  # in a phrase
_STEM, _ENDING = 4, 3  # Words that share so many letters, and differ in no more, are one.
_BREAK = 0  # the unit between texts, and after a run of dense script
_KEYWORDS, _TYPICAL = 6, 3
_CHARACTERS = 300  # that are shown of a text
_READ_CHARACTERS = 2**23  # of all texts together, for their keywords
_SERIES = 32  # So many columns such as v_0, v_1, ... beside prose are taken for its vector.
_VARIETY = 0.5  # how much it counts against a typical text to be like an earlier one
_ALIKE = 0.99999  # A text with this cosine to a typical one is a copy of it.
# scikit-learn's list has nouns too, which can name a subject, and lacks some forms of verbs.
_SUBJECTS = "amount bill call computer detail empty fire front interest mill move name system top"
_VERBS = "did does doing just got get im ive dont cant didnt ve ll don didn doesn isn wasn really"
_STOP_WORDS = ENGLISH_STOP_WORDS - set(_SUBJECTS.split()) | set(_VERBS.split())
_PARTICLES = ("up", "out", "off")  # which may end a phrase, as in "top up"


class Keyword(NamedTuple):
    phrase: str
    inside: float  # the share of the group's texts that hold it
    outside: float


class Keywords:
    """Texts as a row of *units*: words or, in a script without spaces, characters.

    A keyword starts from a *seed*, which is a word or two such characters, and grows to a phrase.
    """

    def __init__(self, texts: Any, vectors: np.ndarray) -> None:
        """`vectors` are the texts', centered and of length 1."""
        tokens, positions = tokens_of(texts), {"": _BREAK}
        spelled = [
            [
                positions.setdefault(unit, len(positions))
                for unit in ([*w, ""] if is_dense(w) else [w])
            ]
            for w in tokens.words
        ]
        units, ends = [_BREAK], []
        for words in np.split(tokens.word, tokens.starts[1:-1]):
            units += [unit for word in words.tolist() for unit in spelled[word]] + [_BREAK]
            ends.append(len(units))
        self._names, self._units = list(positions), np.array(units)
        self._text = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        self._dense = np.array([bool(is_dense(name)) for name in self._names])
        self._seed, self._positions = self._seeds()
        holds = _marked(self._text[self._seed >= 0], self._seed[self._seed >= 0], len(ends))
        self._holders = holds.T.tocsr().astype(np.float32)  # the texts of each seed
        self._focus = _focus(self._holders, vectors)
        self._is_stop = np.array(list(map(_is_stop_word, self._names)))
        self._focus[self._seed[self._is_stop[self._units] & (self._seed >= 0)]] = 0

    def of(self, inside: np.ndarray, rest: np.ndarray, limit: int) -> list[Keyword]:
        """The best first. Both groups are masks over the texts."""
        if not (inside.any() and rest.any() and self._focus.size):
            return []
        own, other = (self._holders @ side.astype(np.float32) for side in (inside, rest))
        size, n_rest = int(np.count_nonzero(inside)), int(np.count_nonzero(rest))
        repeated = np.flatnonzero(own > 1)
        scores = np.zeros(len(own))
        scores[repeated] = _scores(own[repeated], size, other[repeated], n_rest)
        merit = scores[repeated] * self._focus[repeated] ** 2
        best = np.argsort(-merit, kind="stable")[:_TRIED]
        found: list[Keyword] = []
        taken: set[int] = set()
        for seed in repeated[best[merit[best] > _WEAKEST * merit.max(initial=0)]]:
            starts = self._positions.indices[slice(*self._positions.indptr[seed : seed + 2])]
            within = starts[inside[self._text[starts]]]
            if 2 * len(taken.intersection(within.tolist())) >= len(within):
                continue
            starts, length = self._grown(starts, inside, scores)
            phrase = self._spelled(self._units[starts[0] : starts[0] + length])
            holds = np.zeros_like(inside)
            holds[self._text[starts]] = True
            here, there = np.count_nonzero(holds & inside), np.count_nonzero(holds & rest)
            found = _with(found, Keyword(phrase, float(here / size), float(there / n_rest)))
            within = starts[inside[self._text[starts]]]
            # A dense seed that starts one character earlier overlaps the phrase too.
            reach = np.arange(-int(self._dense[self._units[starts[0]]]), length)
            taken.update((within[:, None] + reach).ravel().tolist())
            if len(found) == limit:
                break
        return found

    def _seeds(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The seed that starts at each position or -1, and the positions of each seed."""
        units, dense = self._units, self._dense[self._units]
        following = np.where(dense, np.roll(units, -1), _BREAK)
        telling = np.array(list(map(_can_seed, self._names)))
        starts = np.flatnonzero(telling[units] & ~(dense & (following == _BREAK)))
        seed = np.full(len(units), -1)
        seed[starts] = np.unique((units * len(telling) + following)[starts], return_inverse=True)[1]
        return seed, _marked(seed[starts], starts, seed.max() + 1)

    def _grown(
        self, starts: np.ndarray, inside: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, int]:
        """Where the phrase starts in all texts, and its units."""
        dense = self._dense[self._units[starts[0]]]
        length = 2 if dense else 1
        for backward in (False, True):
            while length < (_MOST_DENSE if dense else _MOST_WORDS):
                beside = starts - 1 if backward else starts + length
                own = beside[inside[self._text[starts]]]
                units = self._units[own]
                middle = units.argsort()[len(own) // 2]  # A majority includes the median.
                unit, seed = units[middle], self._seed[own[middle]]
                if np.count_nonzero(units == unit) < _BOUND * len(own):
                    break
                # "the" stands before many a keyword, so a word must be the group's own as well.
                fits = self._dense[unit] if dense else seed >= 0 and scores[seed] > 0
                fits &= not self._is_stop[unit] or (
                    not backward and self._names[unit] in _PARTICLES
                )
                if not fits or self._dense[unit] != dense:
                    break
                starts, length = starts[self._units[beside] == unit] - backward, length + 1
        return starts, length

    def _spelled(self, units: np.ndarray) -> str:
        return ("" if self._dense[units[0]] else " ").join([self._names[u] for u in units.tolist()])


def _can_seed(unit: str) -> bool:
    return not unit.isdecimal() and (len(unit) > 1 or not unit.isascii())


def _is_stop_word(unit: str) -> bool:
    return unit.endswith("n't") or unit.partition("'")[0] in _STOP_WORDS


def _scores(own: np.ndarray, size: int, other: np.ndarray, rest: int) -> np.ndarray:
    """High where many of the group's texts hold a seed, and a far smaller share of the others."""
    # Half a text more on each side, so that a word seen twice is not infinitely telling.
    doubt = 0.5 / size + 0.5 / rest
    ratio = (own / size + doubt) / (other / rest + doubt)
    return (ratio >= _LEAST_RATIO) * (own / size - other / rest) * np.log(ratio.clip(min=1)) ** 1.5


def _focus(by_seed: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """The mean cosine between the texts that hold each seed. It is near 0 for "the" and "was"."""
    counts, squared = np.diff(by_seed.indptr), np.zeros(by_seed.shape[0])
    repeated = np.flatnonzero(counts > 1)
    for part in np.array_split(repeated, len(repeated) // _SEEDS_AT_ONCE + 1):
        squared[part] = ((by_seed[part] @ vectors) ** 2).sum(axis=1)
    return ((squared - counts) / (counts * (counts - 1.0)).clip(min=1)).clip(*_FOCUS)


def _marked(rows: np.ndarray, columns: np.ndarray, count: int) -> sparse.csr_array:
    shape = count, columns.max(initial=-1) + 1
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def _with(found: list[Keyword], new: Keyword) -> list[Keyword]:
    """Say nothing twice. "exchange rate" takes the place of "exchange" if it is most of that."""
    for position, earlier in enumerate(found):
        if _is_variant(new.phrase, earlier.phrase):
            return found
        if _is_variant(earlier.phrase, new.phrase):
            is_better = 2 * new.inside >= earlier.inside
            return [*found[:position], new, *found[position + 1 :]] if is_better else found
    return [*found, new]


def _is_variant(phrase: str, earlier: str) -> bool:
    """Such as "transfers" after "transfer", or "rates" after "exchange rate"."""
    if is_dense(phrase):
        return phrase in earlier
    return all(any(_is_form(word, known) for known in earlier.split()) for word in phrase.split())


def _is_form(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    stem = max(len(long) - _ENDING, _STEM)
    return short in (long, long[:-1]) or short[:stem] == long[:stem]


class Topics:
    def __init__(self, columns: list[pd.Series], values: np.ndarray, is_vector: np.ndarray) -> None:
        """`is_vector` marks the variables that stand for the texts, and say nothing to a reader."""
        self.columns, self.is_vector = [str(column.name) for column in columns], is_vector
        self.texts, self._values = _joined(columns), values
        self._lengths = pc.utf8_length(self.texts).to_numpy()
        self._given = self._lengths > 0

    @classmethod
    def of(
        cls, encoding: Encoding, rows: pd.DataFrame, values: np.ndarray, shown: Sequence[str] = ()
    ) -> Self | None:
        """For the columns of text that are features, or else for `shown` prose beside vectors."""
        variables = encoding.layout.variables
        is_vector = np.array([variable.kind == "element" for variable in variables])
        is_vector |= _in_series(variables)
        if encoding.texts:
            texts = [encoding.column_of(text, rows) for text in encoding.texts]
            return cls(texts, values, is_vector)
        frame = as_frame(rows)
        beside = [name for name in shown if name in frame]
        prose = [frame[name] for name in beside if is_vector.any() and is_prose(frame[name])]
        return cls(prose, values, is_vector) if prose else None

    def keywords(self, inside: np.ndarray, rest: np.ndarray, limit: int = _KEYWORDS) -> list[Trait]:
        """What the texts of one group say more often than those of another; both are masks."""
        name, position = ", ".join(self.columns), int(self.is_vector.argmax())
        found = self._keywords.of(inside & self._given, rest & self._given, min(limit, _KEYWORDS))
        return [
            Trait(
                position, name, KEYWORD, phrase, share(own, 1), share(other, 1), own - other, phrase
            )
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
        return Keywords(
            pc.utf8_slice_codeunits(without_private(self.texts), 0, each), self._vectors
        )

    @cached_property
    def _vectors(self) -> np.ndarray:
        vectors = normalize(np.nan_to_num(self._values[:, self.is_vector]), copy=False)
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


def _in_series(variables: list[Variable]) -> np.ndarray:
    stems = [re.sub(r"\d+$", "", variable.name) for variable in variables]
    counts = Counter(stems)
    return np.array([counts[stem] >= _SERIES for stem in stems])


def nearest_labelled(X: np.ndarray, labelled: np.ndarray, own: np.ndarray) -> np.ndarray:
    """For each row of X an index into `labelled`, other than its `own` there; -1 for none."""
    if len(labelled) < 2:
        return np.where(own < 0, len(labelled) - 1, -1)
    nearest = Codebook(labelled).neighbors(X, 2).prototype
    return np.where(nearest[:, 0] == own, nearest[:, 1], nearest[:, 0])

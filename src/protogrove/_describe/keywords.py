"""The words and phrases that tell one group of texts from another, with no stop list."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._columns.text.tokens import is_dense, tokens_of

_LEAST_RATIO = 2.5  # A word that is less than this much commoner in the group is not its own.
_WEAKEST = 0.05  # as a share of the best word's score
_FOCUS = (0.01, 0.2)  # Past that, a word is simply one that has a subject.
_TRIED, _SEEDS_AT_ONCE = 30, 10_000
_BOUND = 0.7  # A phrase grows by a neighbor that stands beside so many of its occurrences.
_MOST_WORDS, _MOST_DENSE = 3, 10  # in a phrase
_STEM, _ENDING = 4, 3  # Words that share so many letters, and differ in no more, are one.
_BREAK = 0  # the unit between texts, and after a run of dense script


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
        tokens, places = tokens_of(texts), {"": _BREAK}
        spelled = [
            [places.setdefault(unit, len(places)) for unit in ([*w, ""] if is_dense(w) else [w])]
            for w in tokens.words
        ]
        units, ends = [_BREAK], []
        for words in np.split(tokens.word, tokens.starts[1:-1]):
            units += [unit for word in words.tolist() for unit in spelled[word]] + [_BREAK]
            ends.append(len(units))
        self._names, self._units = list(places), np.array(units)
        self._text = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        self._dense = np.array([bool(is_dense(name)) for name in self._names])
        self._seed, self._places = self._seeds()
        self._holds = _marked(self._text[self._seed >= 0], self._seed[self._seed >= 0], len(ends))
        self._whole = self._holds.sum(axis=0)
        self._focus = _focus(self._holds, vectors)

    def of(self, inside: np.ndarray, rest: np.ndarray, limit: int) -> list[Keyword]:
        """The best first. Both groups are masks over the texts."""
        if not (inside.any() and rest.any() and self._whole.size):
            return []
        own = self._holds[np.flatnonzero(inside)].sum(axis=0)
        is_all = (inside | rest).all()
        other = self._whole - own if is_all else self._holds[np.flatnonzero(rest)].sum(axis=0)
        scores = _scores(own, inside.sum(), other, rest.sum())
        merit = scores * self._focus**2
        strong = np.flatnonzero(merit > _WEAKEST * merit.max())
        found: list[Keyword] = []
        taken: set[int] = set()
        for seed in strong[np.argsort(-merit[strong], kind="stable")[:_TRIED]]:
            starts = self._places.indices[slice(*self._places.indptr[seed : seed + 2])]
            within = starts[inside[self._text[starts]]]
            if 2 * len(taken.intersection(within.tolist())) >= len(within):
                continue
            starts, length = self._grown(starts, inside, scores)
            phrase = self._spelled(self._units[starts[0] : starts[0] + length])
            holders = np.unique(self._text[starts])
            shares = (float(side[holders].sum() / side.sum()) for side in (inside, rest))
            found = _with(found, Keyword(phrase, *shares))
            within = starts[inside[self._text[starts]]]
            # A dense seed that starts one character earlier overlaps the phrase too.
            reach = np.arange(-int(self._dense[self._units[starts[0]]]), length)
            taken.update((within[:, None] + reach).ravel().tolist())
            if len(found) == limit:
                break
        return found

    def _seeds(self) -> tuple[np.ndarray, sparse.csr_array]:
        """The seed that starts at each place or -1, and the places of each seed."""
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
                units, first, counts = np.unique(self._units[own], True, return_counts=True)
                unit, seed = units[counts.argmax()], self._seed[own[first[counts.argmax()]]]
                # "the" stands before many a keyword, so a word must be the group's own as well.
                fits = self._dense[unit] if dense else seed >= 0 and scores[seed] > 0
                if not fits or self._dense[unit] != dense or counts.max() < _BOUND * len(own):
                    break
                starts, length = starts[self._units[beside] == unit] - backward, length + 1
        return starts, length

    def _spelled(self, units: np.ndarray) -> str:
        return ("" if self._dense[units[0]] else " ").join(self._names[unit] for unit in units)


def _can_seed(unit: str) -> bool:
    return not unit.isdecimal() and (len(unit) > 1 or not unit.isascii())


def _scores(own: np.ndarray, size: int, other: np.ndarray, rest: int) -> np.ndarray:
    """High where many of the group's texts hold a seed, and a far smaller share of the others."""
    # Half a text more on each side, so that a word seen twice is not infinitely telling.
    doubt = 0.5 / size + 0.5 / rest
    ratio = (own / size + doubt) / (other / rest + doubt)
    fit = (ratio >= _LEAST_RATIO) & (own > 1)
    return fit * (own / size - other / rest) * np.log(ratio.clip(min=1)) ** 1.5


def _focus(holds: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """The mean cosine between the texts that hold each seed. It is near 0 for "the" and "was"."""
    by_seed = holds.T.tocsr().astype(np.float32)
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
    for place, earlier in enumerate(found):
        if _is_variant(new.phrase, earlier.phrase):
            return found
        if _is_variant(earlier.phrase, new.phrase):
            is_better = 2 * new.inside >= earlier.inside
            return [*found[:place], new, *found[place + 1 :]] if is_better else found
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

"""Free text as features, with vectors for its words learned from the column itself."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ..._core.records import ABOVE_ZERO, Floats, Value, between, is_flag, is_texts, require
from ..._rows.threads import serial_blas
from ..._tables import cells
from ..._tables.spelling import canonical
from ..codec import ColumnOptions, FeatureSpec, ParsedColumn, ParseOptions
from ..numeric import Elements
from .tokens import MOST_CHARACTERS, parts_of, tokens_of, without_private

_WIDTH = 128
_MOST_TERMS = 20_000  # which makes 5 MB in a model file
_RARITY = 2  # the power of a term's inverse frequency. It does a stop list's work.
_WHOLE = 2.0  # A word counts as much as four of its parts.
_ROUNDING, _LARGEST = 1e-3, 1e3  # Only directions matter, so the vectors are sized for float16.
_ROUNDS = 2  # Each draws like texts closer. A third can melt fine topics into one.
_LEARNING_CHARACTERS, _BATCH_CHARACTERS = 2**23, 2**21
_SHORT_WORDS, _STOCK_SHARE, _STOCK_ROWS = 3, 0.02, 5  # A stock answer is so short and so common.
_NO_ANSWER = re.compile(
    r"no(ne|pe|thing)?( (comments?|idea|opinion|thanks|answer|else|really|to (add|say)))?!?"
    r"|not (sure|really|applicable)|(i )?don'?t know|idk"
)
_KEPT_BYTES = 2**25
# A job reads its texts for the fit, the table and the report. They stand apart from the codec, so
# that no copy or pickle of a model holds them.
_last_embedded: WeakKeyDictionary["Words", tuple[Any, np.ndarray]] = WeakKeyDictionary()


class FreeText(Elements):
    """Each text becomes a vector of length 1."""

    noun: ClassVar = "text"

    # Its variance, as a multiple of that of all other columns together or, unless it was named
    # as text, of one.
    weight: Annotated[float, Value(between(ABOVE_ZERO, np.inf))] = 1.0
    named: Annotated[bool, Value(is_flag)] = True

    def embed(self, texts: Any) -> np.ndarray:
        """For different texts, as Arrow strings. One of which nothing is known gets zeros."""
        raise NotImplementedError

    def read(self, column: pd.Series, parsing: ParseOptions) -> ParsedColumn:
        texts, which = distinct_texts(column, parsing)
        vectors = np.full((len(texts) + 1, self.width), np.nan, np.float32)
        if len(texts):
            vectors[:-1] = self.embed(texts)
        return ParsedColumn(vectors[which], new=(np.count_nonzero(vectors, axis=1) == 0)[which])

    def feature_specs(self) -> list[FeatureSpec]:
        return [FeatureSpec(False, self.weight**0.5, position) for position in range(self.width)]

    def is_block(self, scale: str) -> bool:
        return True

    @property
    def counts_as_one(self) -> bool:
        return not self.named


def distinct_texts(column: pd.Series, parsing: ParseOptions) -> tuple[Any, np.ndarray]:
    """Each text once, and every cell's position among them, which is -1 for a missing one."""
    if cells.holds_objects(column):
        raise ValueError(f"Column {column.name!r} holds bytes, lists or records, and not text.")
    encoded = cells.as_text(column).dictionary_encode()
    given = ~cells.is_missing(encoded.dictionary, parsing.na_values, cells.MISSING - {"none"})
    indices = np.where(given, np.cumsum(given) - 1, -1)
    return encoded.dictionary.filter(given), indices[encoded.indices.to_numpy()]


class Words(FreeText):
    terms: Annotated[list[str], Value(is_texts)]  # parts, and whole words behind a space
    vectors: Annotated[np.ndarray, Floats("terms", "elements", dtype="<f2")]
    # Answers such as "no comment", in canonical spelling. The last feature is theirs alone.
    stock_answers: Annotated[list[str] | None, Value(is_texts)] = None

    @classmethod
    def fit(cls, column: pd.Series, options: ColumnOptions) -> Self | str | None:
        if options.text is None or options.text.embedder is not None:
            return None
        texts, which = distinct_texts(column, options.parsing)
        sizes = np.bincount(which[which >= 0], minlength=len(texts))
        stock = _stock_answers(texts, sizes)
        chosen = _sample(texts)
        chosen = chosen[~_are_among(texts.take(chosen), stock)]
        indices: dict[str, int] = {}
        counts, words = _counts(without_private(texts.take(chosen)))
        counts = counts @ _terms(words, lambda term: indices.setdefault(term, len(indices)))
        spread = np.bincount(counts.indices, minlength=len(indices))
        rows = sizes[chosen] @ (counts > 0)
        kept = np.lexsort((-spread, -rows))[: np.count_nonzero(rows > 1) or None][:_MOST_TERMS]
        if not len(kept) and not options.text.named:
            return "identifier"
        if not len(kept):
            raise ValueError(f"Column {column.name!r} was named as text, but has no words.")
        rarity = (1 + np.log((1 + len(chosen)) / (1 + spread[kept]), dtype="f4")) ** _RARITY
        weighted = normalize(counts[:, kept] @ sparse.diags_array(rarity))
        of_terms, held_out = _term_vectors(weighted)
        vectors, terms = rarity[:, None] * of_terms, list(indices)
        if np.abs(vectors).max() < _ROUNDING:
            return "constant"
        codec = cls(
            name=str(column.name),
            weight=options.text.weight,
            named=options.text.named,
            terms=[terms[at] for at in kept],
            vectors=(vectors * (_LARGEST / np.abs(vectors).max())).astype(np.float16),
            stock_answers=stock or None,
        )
        once = sizes[chosen] == 1
        codec.held_out.append((_hashes(texts.take(chosen[once])), held_out[once]))
        return codec

    def check(self) -> None:
        fit = len(set(self.terms)) == len(self.terms) == len(self.vectors)
        require(fit, "a text's terms do not match their vectors")

    @property
    def width(self) -> int:
        return self.vectors.shape[1] + bool(self.stock_answers)

    def embed(self, texts: Any) -> np.ndarray:
        if self in _last_embedded:
            known, vectors = _last_embedded[self]
            if not (at := pc.index_in(texts, known)).null_count:
                return vectors[at.to_numpy()]
        vectors = self._embed(texts)
        if vectors.nbytes + texts.nbytes <= _KEPT_BYTES:
            _last_embedded[self] = texts, vectors.copy()
        return vectors

    def _embed(self, texts: Any) -> np.ndarray:
        found = np.zeros((len(texts), self.width), np.float32)
        batch = np.cumsum(_lengths(texts)) // _BATCH_CHARACTERS
        for rows in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(batch)) + 1):
            counts, words = _counts(texts.take(rows))
            terms = _terms(words, self._indices.get, len(self.terms))
            # In float64, so that the order of the sum, which the batch decides, leaves no trace.
            found[rows, : self.vectors.shape[1]] = normalize(counts @ (terms @ self._exact))
        found[_are_among(texts, self.stock_answers or [])] = np.arange(self.width) == self.width - 1
        return found

    @cached_property
    def held_out(self) -> list[tuple[pd.Index, np.ndarray]]:
        """After `fit`, the hashes of its texts and their vectors, had each been left out."""
        return []

    def as_if_unseen(self, column: pd.Series, values: np.ndarray) -> np.ndarray:
        """The `values` of training texts. They lie nearer to their topics than new texts do."""
        values = values.copy()
        for hashes, vectors in self.held_out:
            at = hashes.get_indexer(_hashes(cells.as_text(column)))
            values[at >= 0, : vectors.shape[1]] = vectors[at[at >= 0]]
        return values

    def summary(self) -> str:
        return f"{self.name} (text, by its words)"

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {term: position for position, term in enumerate(self.terms)}

    @cached_property
    def _exact(self) -> np.ndarray:
        return self.vectors.astype(np.float64)


def _stock_answers(texts: Any, sizes: np.ndarray) -> list[str]:
    """Short answers that name no subject, where most texts are longer and many rows give them.

    In any language, one that is common has no subject if no longer text uses one of its words.
    """
    is_short = _are_short(texts)
    if 2 * is_short.sum() > len(texts) or not is_short.any():
        return []
    keys = list(map(canonical, texts.filter(is_short).to_pylist()))
    counts = pd.Series(sizes[is_short]).groupby(keys).sum()
    longer = texts.filter(~is_short)
    used = set(tokens_of(longer.take(_sample(longer))).words)
    common = counts.index[counts >= max(_STOCK_SHARE * sizes.sum(), _STOCK_ROWS)]
    stock = [key for key in counts.index if _NO_ANSWER.fullmatch(key)]
    for key in common.difference(stock):
        own = pa.array([key], pa.large_string())
        if without_private(own).equals(own) and set(tokens_of(own).words) - used:
            stock.append(key)
    return sorted(stock) if counts[stock].sum() >= _STOCK_ROWS else []


def _are_short(texts: Any) -> np.ndarray:
    short = cells.matches(texts, rf"^\s*(\S+\s+){{0,{_SHORT_WORDS - 1}}}\S+\s*$")
    return short & (_lengths(texts) <= 10 * _SHORT_WORDS)


def _are_among(texts: Any, answers: list[str]) -> np.ndarray:
    found = _are_short(texts).copy() if answers else np.zeros(len(texts), bool)
    found[found] = [canonical(text) in answers for text in texts.filter(found).to_pylist()]
    return found


def _hashes(texts: Any) -> pd.Index:
    return pd.Index(pd.util.hash_array(texts.to_numpy(zero_copy_only=False)))


def _term_vectors(weighted: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """A term's vector is the sum of those of the texts that hold it, on their main components.

    A text then lies where the texts that share its terms do, and so near one of the same topic
    with which it has no word in common. Also returns each text's vector without its own part.
    """
    with serial_blas():
        axes, lengths, _ = randomized_svd(weighted, _WIDTH, n_iter=4, random_state=0)
    texts = normalize(axes * lengths)
    for _ in range(_ROUNDS):
        centered = texts - texts.mean(axis=0)
        terms = weighted.T @ centered
        texts = normalize(weighted @ terms)
    # A term that only two texts have would be none without one of them.
    shared = weighted @ sparse.diags_array(
        (np.bincount(weighted.indices, None, len(terms)) > 2) * 1.0
    )
    own = np.asarray(shared.power(2).sum(axis=1)).reshape(-1, 1) * centered
    others = shared @ terms - own
    return terms, normalize(
        others * (np.abs(others).max(axis=1, keepdims=True) > _ROUNDING / 100)
    ).astype(np.float16)


def _lengths(texts: Any) -> np.ndarray:
    return pc.utf8_length(texts).to_numpy().clip(max=MOST_CHARACTERS)


def _sample(texts: Any) -> np.ndarray:
    """The indices of as many as are learned from, whatever the order of the rows."""
    order = np.random.default_rng(0).permutation(pc.sort_indices(texts).to_numpy().astype(np.intp))
    return order[np.cumsum(_lengths(texts)[order]) <= _LEARNING_CHARACTERS]


def _counts(texts: Any) -> tuple[sparse.csr_array, list[str]]:
    """Texts by words, where a word said again adds ever less."""
    tokens = tokens_of(texts)
    counts = tokens.counts()
    counts.data = 1 + np.log(counts.data)
    return counts, tokens.words


def _terms(
    words: list[str], position: Callable[[str], int | None], width: int | None = None
) -> sparse.csr_array:
    """Words by those of their terms that have a position."""
    indices, weights, starts = [], [], [0]
    for word in words:
        if (whole := position(f" {word}")) is not None:
            indices.append(whole)
            weights.append(_WHOLE)
        parts = {at for at in map(position, parts_of(word)) if at is not None}
        indices += parts
        weights += [1.0] * len(parts)
        starts.append(len(indices))
    shape = len(words), max(indices, default=-1) + 1 if width is None else width
    return sparse.csr_array((np.array(weights, "f4"), np.array(indices, np.intp), starts), shape)

"""From texts to words and parts of words, with no knowledge of any language."""

import html
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ..._tables import cells

MOST_CHARACTERS = 20_000  # that are read of one text
_PART = 4  # letters, with the word's ends marked
_DENSE_PARTS = (1, 2, 3)
_PROSE_ROWS = 2_000

# Scripts that have no spaces, or a syllable in each character: Thai, Lao, Tibetan, Burmese, Khmer,
# kana, Han and Hangul. A whole run of them counts as one word, which only its parts can match.
_DENSE = (
    "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3005\u3041-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff"
)
_LETTERS = rf"[^\PL{_DENSE}][\p{{Mn}}\p{{Mc}}]*|\pN"
_SYMBOL = "[^\\P{So}\u2500-\u259f\ufffd]"  # such as an emoji, but no line of a drawn table
# A word as in "can't", "c++" and "c#".
_WORD = rf"([a-z]#|[{_DENSE}]+|(?:{_LETTERS})+(?:'\p{{Latin}}+|\+\+)?|{_SYMBOL})"
_MARKUP = (
    r"(?is)<!--.*?-->|<style\b.*?</style>|<script\b.*?</script>"
    r"|</?[a-z][a-z0-9:]*(\s[^<>]*=[^<>]*)?\s*/?>|https?://[!#-;=?-~]+"
)
# E-mail, web and street addresses, and whatever holds five digits or more.
_PRIVATE = (
    r"\S+@\S+|(?i:www\.)\S+|(?i:https?://)\S+"
    r"|\b\d+\w? (\p{Lu}\S* ){1,3}(?i:st(reet)?|r(oa)?d|ave(nue)?|lane|drive|way|blvd|court|place)\b"
    r"|[A-Za-z]*(\p{Nd}([A-Za-z]{0,4}|[ ().:/-]{1,2})){4,}\p{Nd}[A-Za-z0-9]*"
)
is_dense = re.compile(f"[{_DENSE}]").match


def without_markup(texts: Any) -> Any:
    """Less HTML and links, unless a text is nothing else, and cut to the length that is read."""
    bare = pc.replace_substring_regex(texts, _MARKUP, " ")
    bare = pc.if_else(cells.matches(bare, r"\S"), bare, texts)
    bare = pc.utf8_slice_codeunits(bare, 0, MOST_CHARACTERS)
    escaped = cells.matches(bare, r"&#?\w+;")
    unescaped = [html.unescape(text) for text in bare.filter(escaped).to_pylist()]
    return pc.replace_with_mask(bare, pa.array(escaped), pa.array(unescaped, bare.type))


def without_private(texts: Any) -> Any:
    """Less addresses and long numbers, which must not reach a vocabulary or a keyword."""
    return pc.replace_substring_regex(without_markup(texts), _PRIVATE, " ")


class Tokens(NamedTuple):
    """Every word of some texts, in order."""

    words: list[str]  # each once
    word: np.ndarray  # indices in those
    starts: np.ndarray  # of each text in `word`, and the end of the last

    def counts(self) -> sparse.csr_array:
        """Texts by words."""
        shape, ones = (len(self.starts) - 1, len(self.words)), np.ones(len(self.word), np.float32)
        counts = sparse.csr_array((ones, self.word, self.starts), shape, copy=True)
        counts.sum_duplicates()
        return counts


def tokens_of(texts: Any) -> Tokens:
    # The slow steps see each stretch between spaces once, however often it stands in the texts.
    stretches = pc.utf8_split_whitespace(without_markup(texts))
    distinct, stretch = _encoded(stretches)
    folded = pc.replace_substring(pc.utf8_lower(_composed(distinct)), "\u2019", "'")
    mixed = pc.invert(pc.ascii_is_alnum(folded))  # Any other is one word as it stands.
    parted = pc.replace_substring_regex(folded.filter(mixed), rf"(?s){_WORD}|.", r"\1 ")
    marked = pc.replace_with_mask(folded, mixed, parted)
    split = pc.split_pattern(marked, " ")
    words, word = _encoded(split)
    is_word = cells.matches(words, ".")
    first = np.append(0, np.cumsum(is_word[word]))[split.offsets.to_numpy()]
    word = (np.cumsum(is_word) - 1)[word[is_word[word]]]
    lengths = np.diff(first)[stretch]
    ends = np.append(0, np.cumsum(lengths))
    indices = np.repeat(first[stretch] - ends[:-1], lengths) + np.arange(ends[-1])
    starts = ends[stretches.offsets.to_numpy()]
    return Tokens(words.filter(is_word).to_pylist(), word[indices], starts)


def _composed(texts: Any) -> Any:
    """In the form NFKC. Arrow's own function leaves accents apart in its older versions."""
    foreign = pc.invert(pc.string_is_ascii(texts))
    composed = [unicodedata.normalize("NFKC", text) for text in texts.filter(foreign).to_pylist()]
    return pc.replace_with_mask(texts, foreign, pa.array(composed, texts.type))


def _encoded(lists: Any) -> tuple[Any, np.ndarray]:
    encoded = pc.list_flatten(lists).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def parts_of(word: str) -> list[str]:
    """By which "transfer" is like "transferred", and like "tranfer"."""
    if is_dense(word):
        return [word[at : at + n] for n in _DENSE_PARTS for at in range(len(word) - n + 1)]
    if word.isdecimal():
        return []
    marked = f"<{word}>"
    return [marked[at : at + _PART] for at in range(len(marked) - _PART + 1)]


def is_prose(column: pd.Series, fewest_words: int = 4) -> bool:
    """Whether the cells are sentences, and not names, addresses, codes or a few fixed answers."""
    column = column.iloc[:: len(column) // _PROSE_ROWS + 1]
    if not pd.api.types.is_string_dtype(column.dropna()) or cells.holds_objects(column):
        return False
    text = cells.as_text(column)
    distinct = pc.unique(given := text.filter(~cells.is_missing(text)))
    if len(distinct) <= min(len(given) / 2, 20):
        return False
    head = pc.utf8_slice_codeunits(distinct, 0, 200)
    words = pc.count_substring_regex(head, rf"[{_DENSE}]{{2}}|(^|\s)\pL[\pL\pM']*")
    capitalized = pc.count_substring_regex(head, r"(^|\s)\p{Lu}")
    words, capitalized = pc.mean(words).as_py(), pc.mean(capitalized).as_py()
    # Names and addresses are capitalized throughout. So are headlines, but they are longer.
    return bool(words >= fewest_words and (capitalized < 0.8 * words or words >= 6))

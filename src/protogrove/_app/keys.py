"""A row's key, which it keeps when the table is sorted, extended, or saved by a spreadsheet.

A new row's key is a hash of its cells. A row whose hash is unknown is linked to a known row that
has gone, if their cells differ only as a spreadsheet would change them.

Stores hold keys and fingerprints, so a change to either is a change of the store's format.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
import pyarrow as pa

from .._columns import time_parsing
from .._columns.codec import ParseOptions
from .._columns.numeric import Vector
from .._core.errors import Option, OptionError
from .._core.progress import track
from .._tables import cells, names
from .._tables.table import Table
from .._tables.vectors import vector_width
from .store import KnownRows

_EXACT = 1e15  # Whole numbers from here on are codes, which a float would round.
# In a CSV file, Excel writes the whole part of a number below this, and 6 digits of any.
_WHOLE, _DIGITS = 1e11, 6
_SLOTS = 16  # fingerprints of a row. In a wider table, several columns share one.
# A fingerprint's low byte is its cell's type. A spreadsheet turns a type only into a lower one.
_NUMBER, _MOMENT, _WORDS = range(3)
_ERROR = r"^(#[a-z/0]+[!?]|err:\d+)$"  # what becomes of text that is taken for a formula


class RowKeys(NamedTuple):
    keys: pd.Series  # by the rows' index
    batches: np.ndarray  # for each of those rows
    known: KnownRows  # with the new rows


def keys_of(
    table: Table, known: KnownRows, answered: Collection[int] = (), batch: int = 0
) -> RowKeys:
    """New rows join `batch`. The `answered` keys are known too, as format 1 has no others."""
    found = [names.lookup(name, table.names) for name in known.columns]
    if absent := [repr(name) for name, match in zip(known.columns, found) if match is None]:
        raise OptionError(
            f"The table has lost columns by which your labels know their rows: "
            f"{names.listed(absent)}. The labels are safe. Put the columns back to go on, or "
            "start afresh with another name for the file or another ",
            Option("folder"),
            ".",
        )

    def chunks(what: str) -> Iterator[pd.DataFrame]:
        return (table.respelled(chunk)[found] for chunk in track(table.chunks(), what))

    hashes = pd.concat(pd.Series(_hashes(c), c.index, np.int64) for c in chunks("Identifying rows"))
    keys = hashes + hashes.groupby(hashes.to_numpy()).cumcount()
    if len(unknown := keys.index[~keys.isin(known.keys)]):
        parts = (chunk[chunk.index.isin(unknown)] for chunk in chunks("Linking rows"))
        prints = np.concatenate([fingerprints(part) for part in parts if len(part)])
        gone = np.flatnonzero(~pd.Index(known.keys).isin(keys))
        free = np.flatnonzero(~keys[unknown].isin(answered))
        old, new = _links(known.fingerprints[gone], prints[free])
        keys[unknown[free[new]]] = known.keys[gone[old]]
        added = np.setdiff1d(np.arange(len(unknown)), free[new])
        known = known.with_rows(keys[unknown[added]].to_numpy(), prints[added], batch)
    return RowKeys(keys, known.batches[pd.Index(known.keys).get_indexer(keys)], known)


def _hashes(chunk: pd.DataFrame) -> list[int]:
    numbers, words = zip(*(_contents(column) for _, column in chunk.items()))
    values = np.column_stack(numbers) + 0.0  # -0 is 0.
    values = np.where(np.isnan(values), np.inf, values).astype("<f8")
    digests = (
        blake2b(row.tobytes() + "\0".join(texts).encode(), digest_size=8).digest()
        for row, texts in zip(values, zip(*words))
    )
    return [int.from_bytes(digest) >> 2 for digest in digests]


def _contents(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Numbers count by value, since a spreadsheet saves 1.50 as 1.5. Other cells count as text."""
    if (vectors := _vectors(column)) is not None:
        return vectors, [""] * len(column)
    read = cells.numbers(column)
    is_number = (np.abs(read.values) < _EXACT) & ~read.invalid
    words = np.full(len(column), "", object)
    words[~is_number] = [" ".join(w.split()) for w in cells.as_text(column[~is_number]).to_pylist()]
    return np.where(is_number, read.values, np.nan), words.tolist()


def _vectors(column: pd.Series) -> np.ndarray | None:
    if length := vector_width(column):
        with suppress(ValueError):  # Lists of several lengths count as text.
            return Vector(name="", length=length).read(column, ParseOptions()).values
    return None


def fingerprints(chunk: pd.DataFrame) -> np.ndarray:
    """For each cell, a hash of what a spreadsheet keeps of it, and its type."""
    hashes, types = np.zeros((2, len(chunk), min(chunk.shape[1], _SLOTS)), np.uint32)
    for at, (_, column) in enumerate(chunk.items()):
        if (vectors := _vectors(column)) is not None:
            column = pd.Series(vectors[:, 0])
        own, kind = _fingerprint(column)
        hashes[:, at % _SLOTS] = hashes[:, at % _SLOTS] * np.uint32(1_000_003) + own
        types[:, at % _SLOTS] += kind
    return hashes << 8 | types.clip(max=255)


def _fingerprint(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    values = cells.numbers(column).values
    types, others = np.full(len(values), _NUMBER, np.uint32), np.isnan(values)
    with np.errstate(all="ignore"):
        scale = np.floor(np.log10(np.abs(values))) - _DIGITS + 1
        # A little over the value, so that a 5 is rounded up whichever float stands for it.
        digits = np.round(values / 10.0**scale * (1 + 1e-12))
        carries = np.abs(digits) >= 10**_DIGITS
        digits, scale = np.where(carries, digits / 10, digits), scale + carries
        is_long = (scale > 0) & (np.abs(values) < _WHOLE)
        codes = np.where(is_long, values.round(), digits * 1000 + scale + 2**40)
    codes = np.nan_to_num(codes, posinf=0, neginf=0).astype(np.int64)
    if others.any():
        text = time_parsing.prepared(column[others], ParseOptions())[0].dictionary_encode()
        which = text.indices.to_numpy()
        codes[others], types[others] = (part[which] for part in _spelled(text.dictionary))
    return (codes.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> 40).astype(np.uint32), types


def _spelled(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Dates and times count to the minute, with no century, and with day and month in any order."""
    words = ("" if word in cells.MISSING else " ".join(word.split()) for word in text.to_pylist())
    codes = np.array([crc32(word.lstrip("'").encode()) for word in words], np.int64)
    types = np.where(cells.matches(text, _ERROR), _NUMBER, _WORDS)
    dated = np.flatnonzero(cells.matches(text, r"^.{0,20}\d.{0,40}$"))
    if len(dated):
        text = text.take(dated)
        seconds = np.fmin(time_parsing.stamps(text, True), time_parsing.stamps(text, False))
        seconds = np.where(np.isnan(seconds), time_parsing.clocks(text), seconds)
        at = pd.DatetimeIndex(seconds[~np.isnan(seconds)].astype("datetime64[s]"))
        parts = at.year % 100, np.minimum(at.day, at.month), np.maximum(at.day, at.month)
        moments = dated[~np.isnan(seconds)]
        codes[moments] = np.ravel_multi_index((*parts, at.hour, at.minute), (100, 32, 32, 24, 60))
        types[moments] = _MOMENT
        # Excel writes a date that it made of "SEPT2" or "1-2" with no year.
        types[dated[cells.matches(text, r"^(\d\d?[-. ]+\pL{3}|\pL{3}[-. ]+\d\d)$")]] = _MOMENT
    return codes, types


def _links(old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of pairs of rows, from their fingerprints."""
    if not (len(old) and len(new)):
        return np.empty(0, int), np.empty(0, int)
    first, second = _pairs(old, new, in_order=True)
    rest = [np.setdiff1d(np.arange(len(a)), b) for a, b in [(old, first), (new, second)]]
    old, new = old[rest[0]], new[rest[1]]
    if not (len(old) and len(new)):
        return first, second
    # Text that became a date or a number has lost its value. The other columns must then tell.
    intact = (new & 255).mean(axis=0) >= (old & 255).mean(axis=0)
    if intact.all() or not intact.any():
        return first, second
    one, other = _pairs(old[:, intact], new[:, intact], in_order=False)
    fits = ((old[one] == new[other]) | (new[other] & 255 < old[one] & 255)).all(axis=1)
    return np.append(first, rest[0][one[fits]]), np.append(second, rest[1][other[fits]])


def _pairs(old: np.ndarray, new: np.ndarray, in_order: bool) -> tuple[np.ndarray, np.ndarray]:
    """Of equal rows. Where there are several, they are paired `in_order` or not at all."""

    def numbered(prints: np.ndarray) -> pd.DataFrame:
        hashes = pd.util.hash_pandas_object(pd.DataFrame(prints), index=False)
        hashes = hashes if in_order else hashes.drop_duplicates(keep=False)
        copy = hashes.groupby(hashes.to_numpy()).cumcount()
        return pd.DataFrame({"hash": hashes, "copy": copy}).reset_index()

    both = numbered(old).merge(numbered(new), on=["hash", "copy"])
    return both["index_x"].to_numpy(), both["index_y"].to_numpy()

"""Cells as the fields of a CSV file, in which none can run as a formula."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from .cells import NUMBER, matches, plain_numbers

_FORMULA = r"(?s)^'*(?:[=@\t\r]|[-+].*[^-])"
_MAY_START_FORMULA = np.isin(np.arange(256), list(b"'=@+-\t\r"))


def _runs_as_formula(text: Any) -> np.ndarray:
    return matches(text, _FORMULA) & ~matches(text, NUMBER)


def packed(text: Any) -> tuple[bytes, np.ndarray]:
    """The bytes of all cells, end to end, and the first byte of each cell that has any."""
    if not len(text):
        return b"", np.empty(0, np.uint8)
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    starts = edges[:-1][edges[:-1] < edges[1:]]
    return data[edges[0] : edges[-1]].to_pybytes(), np.frombuffer(data, np.uint8)[starts]


def csv_fields(text: Any) -> Any:
    """Cells as CSV fields: formulas behind an apostrophe, and quotes where they are needed."""
    data, firsts = packed(text)
    if _MAY_START_FORMULA[firsts].any() and plain_numbers(text) is None:
        guarded = pc.utf8_replace_slice(text, 0, 0, "'")
        text = pc.if_else(_runs_as_formula(text), guarded, text)
    # A spreadsheet may split at semicolons or tabs, so those are quoted too.
    if not any(mark in data for mark in b'",;\t\r\n'):
        return text
    quoted = pc.replace_substring_regex(
        pc.replace_substring(text, '"', '""'), "(?s)^(.+)$", r'"\1"'
    )
    return pc.if_else(matches(text, '[",;\t\r\n]'), quoted, text)


def unguarded(text: Any) -> Any:
    """Take off the apostrophes that `csv_fields` put before formulas."""
    guarded = pc.starts_with(text, "'")
    if not guarded.true_count:
        return text
    rest = pc.utf8_slice_codeunits(text, 1)
    return pc.if_else(pc.and_(guarded, _runs_as_formula(rest)), rest, text)

"""Telling measurements from identifiers, codes and dates that are written as numbers."""

import re

import numpy as np
import pandas as pd

from .._tables import cells

_COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?$"
_ID_NAME = re.compile(r"(?i:(^|[\W_])id([\W_]|$)|^unnamed: 0$|^__index_level_)|[a-z](Id|ID)$")
_COUNTER_NAME = re.compile(r"(?i)(index|idx|row|no\.?|nr\.?|#|key)$")
_CODE_NAME = re.compile(
    r"(.* )?(code|zip(code)? ?\d?|post(al)?code|plz|sku|barcode|\w{4,}nr|\w*nummer)|.+ (key|ref|cd)"
    r"|(.* )?(mrn|ssn|npi|isbn\d*|ean\d*|upc|fips|iban|imei|e ?mail)"
    r"|(.* )?\w*([^\Ws]|ss|us) (no|nr|#)"  # but "rooms no" and "votes no" are counts
    # Mach numbers and cell numbers are measured, so these two words need a thing that is numbered.
    r"|(.* )?(account|batch|card|case|client|contract|customer|employee|invoice|item|key|member"
    r"|order|part|patient|phone|policy|product|reference|sample|serial|store|student|ticket"
    r"|tracking|transaction) ?(number|num|no|code)"
)
_JOINED_ID_NAME = re.compile(r"(.* )?\w+id")  # as in "customerid"
_WORD_IN_ID = re.compile(
    r"(acid|paid|oid|wid|lipid|valid|solid|fluid|liquid|humid|rapid|hybrid|covid|orid|oxid|amid|cerid"
    r"|\b(a|b|k|l|m|gr|sa|la|ar|v|ra|ma|rig|turb|morb|aph)id)$"
)
_PHONE_NAME = re.compile(r"(.* )?(\w*phone|tel|telefon|mobile|cell|fax)( ?(\d|no|number))?")
_DATE_NAME = re.compile(
    r"^(day|date|datum|fecha|dob|timestamp|datetime|created|updated|joined)$|^date |(?<! to) date$"
    r"|ed (at|on)$|^(birth|start|end|order)(date|day)$"
)
_AMOUNT_NAME = re.compile(r"\b(of|per|total|count|mean|avg|pct|percent)\b")
_MONEY_NAME = re.compile("salary|income|wage|pay|price|cost|amount|revenue|sales|balance|value")
_CYCLE_NAME = re.compile(r"hour|\bhr\b|minute|day|week|month|mnth|quarter|season|\bage\b|year")


def why_no_measurement(column: pd.Series, read: cells.Numbers) -> str | None:
    """The reason to leave a numeric column out, if there is one."""
    given = ~np.isnan(read.values)
    values, name = read.values[given], str(column.name)
    if values.min() == values.max():
        return "constant"
    if (values % 1).any():
        return None
    text = cells.as_text(column[given].head(10_000))
    if cells.matches(text, r"^\s*0\d+\s*$").any():
        return "identifier (zero-padded codes)"
    if cells.matches(text, _COMPACT_DATE).all():
        return "dates or times"
    if holds_serial_dates(name, values):
        return "dates or times, as a spreadsheet's serial numbers"
    if _ID_NAME.search(name) or _names_a_code(name, values):
        return "identifier"
    if _are_long_codes(values):
        return "identifier (long codes)"
    index = column.index[given]
    if index.dtype.kind in "iu":  # The rows may have been sorted since they were numbered.
        values, index = values[np.argsort(index, kind="stable")], index.sort_values()
    if _counts_rows(values, index, name):
        return "identifier (counts the rows)"
    if _counts_in_batches(values, index) and not _CYCLE_NAME.search(_words(name)):
        return "identifier (counts the rows of each batch)"
    return None


def holds_serial_dates(name: str, values: np.ndarray) -> bool:
    """Under a date's name; or else whole days from 2010 to 2030, not rounded and not money."""
    if _DATE_NAME.search(_words(name)):
        return are_serial_dates(values)
    is_recent = ((values > 40_178) & (values < 47_849) & (values % 1 == 0)).all()
    is_amount = _AMOUNT_NAME.search(_words(name)) or _MONEY_NAME.search(_words(name))
    varied = len(np.unique(values)) >= 10 and np.mean(values % 10 == 0) < 0.5
    return bool(is_recent and varied and not is_amount and not names_an_identifier(name))


def are_serial_dates(values: np.ndarray) -> bool:
    """Whether they can be a spreadsheet's days since 1900, from 1968 to 2064."""
    return bool(((values > 25_000) & (values < 60_000)).all())


def _words(name: str) -> str:
    """`StoreNo`, `STORE_NO` and `Store No.` are all "store no"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _names_a_code(name: str, values: np.ndarray) -> bool:
    is_flag = values.min() == 0 and values.max() == 1  # as `smoker_no` is, from one-hot encoding
    is_gas = name.endswith(" NO") and not name.isupper()
    if is_flag or is_gas or values.min() < -1 or _AMOUNT_NAME.search(_words(name)):
        return False
    return names_an_identifier(name) and (values.min() >= 1e5 or not _names_a_phone(name))


def names_an_identifier(name: str) -> bool:
    words = _words(name)
    is_joined = _JOINED_ID_NAME.fullmatch(words) and not _WORD_IN_ID.search(words)
    return bool(_ID_NAME.search(name) or _CODE_NAME.fullmatch(words) or is_joined) or (
        _names_a_phone(name)
    )


def _names_a_phone(name: str) -> bool:
    return bool(_PHONE_NAME.fullmatch(_words(name)))


def _counts_in_batches(values: np.ndarray, index: pd.Index) -> bool:
    """Each row has one more than the last, or starts again. A sample shows that in neighbors."""
    adjoining = np.diff(index) == 1 if index.dtype.kind in "iu" else np.zeros(0, bool)
    pairs = np.flatnonzero(adjoining) if adjoining.sum() >= 20 else np.arange(len(values) - 1)
    before, after = values[pairs], values[pairs + 1]
    rises, restarts = after == before + 1, after == values.min()
    long = len(pairs) >= 10 and values.min() in (0, 1) and rises.mean() > 0.7
    return bool(long and (rises | restarts).mean() > 0.95)


def _are_long_codes(values: np.ndarray) -> bool:
    """Account numbers and timestamps all differ, and have one length. Large amounts do not."""
    if len(values) < 20 or values.min() < 1e8 or values.max() >= 1e20:
        return False
    one_length = len(f"{values.min():.0f}") == len(f"{values.max():.0f}")
    return one_length and len(np.unique(values)) == len(values)


def _counts_rows(values: np.ndarray, index: pd.Index, name: str) -> bool:
    if len(np.unique(values)) < len(values):
        return False
    steps = np.diff(values)
    if _COUNTER_NAME.match(name) and (steps > 0).all():
        return True
    if len(values) < 10:
        return len(values) > 2 and values[0] in (0, 1) and bool((steps == 1).all())
    # A counter may be shuffled, may have lost some rows, or may be seen through a sample.
    in_step = index.dtype.kind in "iu" and (steps == np.diff(index)).mean() > 0.9
    return bool(np.ptp(values) == len(values) - 1 or (steps == 1).mean() > 0.7 or in_step)

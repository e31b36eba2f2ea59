"""Columns that someone filled in with the answer in view, such as a note beside each label.

Nothing but the label may tell the rows that a person has seen from the others. So each column's
cells are compared between the two, by Fisher's exact test.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.stats import hypergeom

from .._rows.sampling import subset
from .._tables import cells
from .._tables.vectors import vector_width

_ALPHA = 1e-4  # the chance that any honest column is left out
_STRAY = 0.1  # A column of notes may have this part of its cells in rows that nobody saw.
_COMMON, _RARER = 0.3, 0.25  # a share of the audit rows, and a part of that share
_COMPARED_ROWS, _COMPARED_VALUES = 2_000, 10


def leaking_columns(
    rows: pd.DataFrame,
    seen: np.ndarray,
    audit: np.ndarray,
    population: np.ndarray,
    ranked: bool = False,
) -> dict[str, str]:
    """The reason for each. The masks mark the rows that were labelled or offered, the audit rows
    among those, and the unseen rows that the audit stands for.

    If the rows were `ranked` and read from the top, an honest sign of a class gathers in the seen
    ones too. A column is then taken for notes only if it is blank in all others.
    """
    if seen.all() or not seen.any():
        return {}
    rng, alpha = np.random.default_rng(0), _ALPHA / max(rows.shape[1], 1)
    groups = [seen, ~seen, audit, population, ~audit & (seen | population)]
    indices = [own[subset(len(own), _COMPARED_ROWS, rng)] for own in map(np.flatnonzero, groups)]
    some = np.unique(np.concatenate(indices))
    labelled, others, drawn, *rest = (np.searchsorted(some, own) for own in indices)
    unseen_per_seen, reasons = np.count_nonzero(~seen) / np.count_nonzero(seen), {}
    for name, column in rows.iloc[some].items():
        if vector_width(column) or cells.holds_objects(column):
            continue
        values, numbers = _comparable(column)
        # Without an audit, a default such as 0 is known by having no exception in unseen rows.
        is_default = not (len(drawn) or ranked) and np.ptp(values[others]) == 0
        filled = values != values[others[0]] if is_default else values >= 0
        stray = filled[others].mean() * max(unseen_per_seen, 1)
        is_local = filled.any() and stray <= (0 if ranked else _STRAY) * filled[labelled].mean()
        if is_local and _chance(filled[labelled, None], filled[others, None])[0] < alpha:
            reasons[name] = "filled in only beside the labels, so it may give them away"
        # Rounds that followed the audit took rows from the population, so both must differ.
        if name not in reasons and len(drawn) and len(rest[0]):
            events = np.column_stack(list(_events(values, numbers, drawn, rest[0])))
            if all(_is_peculiar(events[drawn], events[own], alpha) for own in rest):
                reasons[name] = "unusual in the audit rows, so it may give the labels away"
    return reasons


def _comparable(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A code for each cell, which equal cells share and which is -1 for a blank; and its number."""
    numbers = cells.numbers(column).values
    codes, distinct = pd.factorize(numbers)
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.as_text(column[codes < 0])))
    words = len(distinct) + text.dictionary_encode().indices.to_numpy()
    codes[codes < 0] = np.where(cells.is_missing(text), -1, words)
    return codes, numbers


def _events(codes: np.ndarray, numbers: np.ndarray, *groups: np.ndarray) -> Iterator[np.ndarray]:
    """Being blank, having one of the commonest values, and lying above each decile."""
    yield codes < 0
    for group in groups:
        for code in pd.Series(codes[group]).value_counts().index[:_COMPARED_VALUES]:
            yield codes == code
    if len(known := numbers[~np.isnan(numbers)]):
        yield from (numbers > decile for decile in np.quantile(known, np.linspace(0.1, 0.9, 9)))


def _is_peculiar(drawn: np.ndarray, others: np.ndarray, alpha: float) -> bool:
    """Whether an event is common in the audit rows, and rare in the others.

    Rows that were added after the audit do not make it so: they only dilute the others.
    """
    drawn, others = np.hstack([drawn, ~drawn]), np.hstack([others, ~others])
    own, usual = drawn.mean(axis=0), others.mean(axis=0)
    large = (own >= _COMMON) & (usual <= _RARER * own)
    return bool((_chance(drawn[:, large], others[:, large]) < alpha / len(large)).any())


def _chance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The two-sided p-value of each column of events."""
    count = first.sum(axis=0)
    urn = len(first) + len(second), count + second.sum(axis=0), len(first)
    return 2 * np.minimum(hypergeom.cdf(count, *urn), hypergeom.sf(count - 1, *urn))

"""Which rows to ask about: those most worth a label, and a random sample for the audit."""

import numpy as np

from .._classify.prototype.suggest import suggest_rows
from .._tables.own import AUDIT, AUDIT_MARKS, AUDIT_SKIPPED, CHOSEN, SKIPPED


def settled_marks(marks: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The marks of earlier rounds, now that their rows have been labelled or passed over."""
    audit, offered = np.isin(marks, AUDIT_MARKS), np.isin(marks, [CHOSEN, SKIPPED])
    return np.select(
        [audit & labelled, audit, offered & ~labelled, labelled & (marks == CHOSEN)],
        [AUDIT, AUDIT_SKIPPED, SKIPPED, CHOSEN],
        "",
    ).astype(object)


def most_useful(
    X: np.ndarray, y: np.ndarray, marks: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """The indices of at most `count` rows with no label and no mark, the most useful first."""
    # Audit labels steer no choice. If they did, the model would be fitted around those rows.
    seen = np.flatnonzero(~np.isin(marks, [*AUDIT_MARKS, SKIPPED]))
    X, y = X[seen], y[seen]
    if not (count := min(count, int(np.count_nonzero(y < 0)))):
        return np.empty(0, np.intp)
    # NaN, because -1 and 1 alone would be taken for two classes.
    labels = np.where(y < 0, np.nan, y) if (y >= 0).any() else None
    return seen[suggest_rows(X, count, labels, random_state=seed)]


def audit_sample(candidates: np.ndarray, count: int, seed: int) -> np.ndarray:
    """In random order, so that someone who stops halfway has still labelled a random sample."""
    return np.random.default_rng([seed, 2]).permutation(np.flatnonzero(candidates))[:count]

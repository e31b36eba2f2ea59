"""Which rows to ask about: those most worth a label, and a random sample for the audit."""

import numpy as np

from .._classify.prototype.suggest import suggest_rows
from .._tables.own import ADDED, AUDIT, AUDIT_MARKS, AUDIT_SKIPPED, CHOSEN, SKIPPED

_IMPLAUSIBLE = 1e-3


def is_labelled(y: np.ndarray) -> np.ndarray:
    """`y` has class numbers, or is a matrix of 0 and 1. In both, -1 is not known."""
    return y >= 0 if y.ndim == 1 else y.max(axis=1) >= 0


def settled_marks(marks: np.ndarray, labelled: np.ndarray, is_added: np.ndarray) -> np.ndarray:
    """The marks of earlier rounds, now that their rows have been labelled or passed over."""
    audit, offered = np.isin(marks, AUDIT_MARKS), np.isin(marks, [CHOSEN, SKIPPED])
    added = (is_added | (marks == ADDED)) & ~labelled
    return np.select(
        [audit & labelled, audit, offered & ~labelled, labelled & (marks == CHOSEN), added],
        [AUDIT, AUDIT_SKIPPED, SKIPPED, CHOSEN, ADDED],
        "",
    ).astype(object)


def in_population(marks: np.ndarray) -> np.ndarray:
    """Of unlabelled rows, those that the audit was drawn from, and so stands for."""
    return ~np.isin(marks, [ADDED, SKIPPED])


def audit_would_have_met(share: float, n_audit: int) -> bool:
    """Whether this share of the unlabelled rows is too large to have no audit row by chance."""
    return (1 - share) ** n_audit < _IMPLAUSIBLE


def last_audited_number(numbers: np.ndarray, is_audit: np.ndarray, n_audit: int) -> float:
    """Where the rows that were added after the audit begin, if someone numbered them on."""
    last = np.nanmax(numbers[is_audit], initial=-np.inf)
    later = float(np.mean(numbers > last))
    return last if np.isfinite(last) and audit_would_have_met(later, n_audit) else np.inf


def since_audit(order: np.ndarray, audit: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """For each other labelled row, the share of the audit rows that were drawn before it.

    Those stand for it too. `order` is NaN for a row that came before any was numbered.
    """
    drawn = np.sort(np.nan_to_num(order[audit]))
    before = np.searchsorted(drawn, np.nan_to_num(order)) / max(len(drawn), 1)
    return np.where(labelled & ~audit, before, 0)


def most_useful(
    X: np.ndarray, y: np.ndarray, marks: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """The indices of at most `count` rows with no label and no mark, the most useful first."""
    # Audit labels steer no choice. If they did, the model would be fitted around those rows.
    seen = np.flatnonzero(~np.isin(marks, [*AUDIT_MARKS, SKIPPED]))
    X, y = X[seen], y[seen]
    if not (count := min(count, int(np.count_nonzero(~is_labelled(y))))):
        return np.empty(0, np.intp)
    # NaN, because -1 and 1 alone would be taken for two classes.
    labels = np.where(y < 0, np.nan, y) if (y >= 0).any() else None
    return seen[suggest_rows(X, count, labels, random_state=seed)]


def share_to_admit(marks: np.ndarray, free: np.ndarray, count: int) -> float:
    """Of the added rows, the share that `count` more audit rows can sample at the earlier rate."""
    needed = _audit_rate(marks, free) * np.count_nonzero(free & (marks == ADDED))
    return min(count / needed, 1) if needed else float(count > 0)


def audit_sample(
    marks: np.ndarray, free: np.ndarray, admitted: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """The indices of `count` of the `free` rows, so that all audit rows make one random sample.

    Added rows that are `admitted` are first sampled at the rate of the earlier audit. The order is
    random, so that someone who stops halfway has still labelled a random sample.
    """
    rng = np.random.default_rng([seed, 2])
    new = rng.permutation(np.flatnonzero(free & admitted))
    first = new[: min(round(_audit_rate(marks, free) * len(new)), count)]
    rest = np.setdiff1d(np.flatnonzero(free & ((marks != ADDED) | admitted)), first)
    drawn = rng.permutation(rest)[: count - len(first)]
    return rng.permutation(np.concatenate([first, drawn])) if len(first) else drawn


def _audit_rate(marks: np.ndarray, free: np.ndarray) -> float:
    n_audit = int(np.isin(marks, AUDIT_MARKS).sum())
    return n_audit / max(n_audit + int(np.sum(free & (marks != ADDED))), 1)

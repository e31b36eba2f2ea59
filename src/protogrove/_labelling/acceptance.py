"""Which predictions can be taken at a promised accuracy, on the evidence of audit rows.

Each threshold of confidence is a test of "the rows above it fall short". The tests run from a high
threshold to lower ones, and stop at the first that fails. Since their order owes nothing to which
audit rows were right, all of them together err no more often than one does.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.stats import binom, hypergeom

_RISK = 0.1  # that the accepted rows fall short of the promise
_FIRST_SHARE = 0.2  # of the audit rows, at the least, in the first test
_FEWEST_MORE = 20


class Acceptance(NamedTuple):
    level: float
    threshold: float | None = None  # the least confidence that is accepted; None accepts nothing
    needed: int = 0  # in that case, about how many more audit rows it would take
    in_reach: bool = True  # False if not even the surest audit rows were right often enough

    def takes(self, confidence: np.ndarray) -> np.ndarray:
        return confidence >= (np.inf if self.threshold is None else self.threshold)


def accept(
    confidence: np.ndarray,
    right: np.ndarray,
    others: np.ndarray,
    level: float,
    n_others: int | None = None,
) -> Acceptance:
    """From the audit rows' predictions, and the confidences of the others or of a sample."""
    if not len(others):
        return Acceptance(level)
    order = np.argsort(-confidence, kind="stable")
    # Rows of one confidence go together, and the last test is of all rows.
    ranked, wrong = confidence[order].round(4), np.cumsum(~right[order])
    ends = np.flatnonzero(np.diff(ranked, append=-1))
    thresholds, counts, errors = np.append(ranked[ends[:-1]], 0), ends + 1, wrong[ends]
    if len(ends):
        above = len(others) - np.searchsorted(np.sort(others), thresholds)
        sizes = np.maximum(above * (n_others or len(others)) // len(others), 1)
        # Start where one stray error would not end the sequence.
        roomy = _passes(1, counts, sizes, level) & (counts >= _FIRST_SHARE * len(right))
        first = int(roomy.argmax()) if roomy.any() else len(ends) - 1
        passed = int(np.cumprod(_passes(errors, counts, sizes, level)[first:]).sum())
        if passed:
            return Acceptance(level, float(thresholds[first + passed - 1]))
    return _shortfall(counts, errors, level)


def _passes(
    errors: np.ndarray | int, counts: np.ndarray, sizes: np.ndarray, level: float
) -> np.ndarray:
    """Had `sizes` other rows one error too many, would a random audit rarely get so few?"""
    too_many = np.floor((1 - level) * sizes + 1e-9) + 1
    return hypergeom.cdf(errors, counts + sizes, errors + too_many, counts) <= _RISK


def _shortfall(counts: np.ndarray, errors: np.ndarray, level: float) -> Acceptance:
    """If further audit rows went as these did; or, with none to go by, if half were all right."""
    n_audit, sizes = counts.max(initial=0), np.unique(np.geomspace(1, 1e6, 400).astype(int))

    def enough(rate: float) -> float:
        passes = binom.cdf(np.maximum(np.ceil(rate * sizes), 1), sizes, 1 - level) <= _RISK
        return float(sizes[passes.argmax()]) if passes.any() else np.inf

    telling = counts >= min(_FEWEST_MORE, n_audit)
    tried = np.flatnonzero(telling)[:: len(counts) // 100 + 1]
    total = min(
        (enough(errors[at] / counts[at]) * n_audit / counts[at] for at in tried), default=np.inf
    )
    in_reach = bool(np.isfinite(total)) or n_audit < _FEWEST_MORE
    total = total if np.isfinite(total) else min(2 * enough(0), 1e7)
    return Acceptance(level, None, max(10 * ceil((total - n_audit) / 10), _FEWEST_MORE), in_reach)

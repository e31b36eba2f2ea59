"""Which predictions can be taken at a promised accuracy, on the evidence of audit rows.

Each share of the most confident rows is a test of "these fall short". The tests run from a small
share to larger ones and stop at the first that fails, so together they err no more often than one.
Each is a mixture likelihood ratio test, which by Ville's inequality holds at every look.

The audit rows were predicted by models that had not seen them. The final model has more labels and
other confidences, so what carries over to it is the share, and not a threshold.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, logsumexp

_RISK = 0.1  # that the accepted rows fall short of the promise, at any look
# The mixture: rates of error as parts of the allowed one, and their weights.
_RATES, _WEIGHTS = np.array([0.25, 0.5, 0.75]), np.array([0.8, 0.15, 0.05])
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
    ends = np.flatnonzero(np.diff(confidence[order], append=-1))
    counts, errors = ends + 1, np.cumsum(~right[order])[ends]
    if len(ends):
        sizes = np.maximum(counts * (n_others or len(others)) // len(right), 1)
        # Start where one stray error would not end the sequence.
        roomy = _passes(1, counts, sizes, level) & (counts >= _FIRST_SHARE * len(right))
        first = int(roomy.argmax()) if roomy.any() else len(ends) - 1
        if passed := int(np.cumprod(_passes(errors, counts, sizes, level)[first:]).sum()):
            left_out = ceil(len(others) * (1 - counts[first + passed - 1] / len(right)))
            threshold = np.sort(others)[min(left_out, len(others) - 1)] if left_out else 0
            return Acceptance(level, float(threshold))
    return _shortfall(counts, errors, level)


def _passes(
    errors: np.ndarray | int, counts: np.ndarray, sizes: np.ndarray | int, level: float
) -> np.ndarray:
    """Whether an audit of `counts` rows rules out one error too many in `sizes` other rows."""
    too_many = np.floor((1 - level) * sizes + 1e-9) + 1
    null = _log_choose(sizes, too_many) - _log_choose(counts + sizes, errors + too_many)
    rates = (1 - level) * _RATES[:, None]
    likelihoods = errors * np.log(rates) + (counts - errors) * np.log1p(-rates)
    ratio = logsumexp(likelihoods, axis=0, b=_WEIGHTS[:, None]) - null
    return (ratio >= -np.log(_RISK)) & (errors * sizes < counts * too_many)


def _log_choose(n: np.ndarray | int, k: np.ndarray) -> np.ndarray:
    return -np.log1p(n) - betaln(n - k + 1, k + 1)


def _shortfall(counts: np.ndarray, errors: np.ndarray, level: float) -> Acceptance:
    """If further audit rows went as these did; or, with none to go by, if half were all right."""
    n_audit, sizes = counts.max(initial=0), np.unique(np.geomspace(1, 1e6, 400).astype(int))

    def enough(rate: float) -> float:
        passes = _passes(np.maximum(np.ceil(rate * sizes), 1), sizes, 10**9, level)
        return float(sizes[passes.argmax()]) if passes.any() else np.inf

    telling = counts >= min(_FEWEST_MORE, n_audit)
    tried = np.flatnonzero(telling)[:: len(counts) // 20 + 1]
    total = min(
        (enough(errors[at] / counts[at]) * n_audit / counts[at] for at in tried), default=np.inf
    )
    in_reach = bool(np.isfinite(total)) or n_audit < _FEWEST_MORE
    total = total if np.isfinite(total) else min(2 * enough(0), 1e7)
    return Acceptance(level, None, max(10 * ceil((total - n_audit) / 10), _FEWEST_MORE), in_reach)

"""Many small leaves, grown by SCENT's rules with nothing to stop them but a limit."""

import numpy as np

from .growth import Grower, Rules
from .polish import polish

_EPOCHS = 12
_ROWS_A_LEAF = 16  # Growth only places the leaves roughly, so it needs few rows.


def fine_leaves(X: np.ndarray, count: int, rng: np.random.Generator, rounds: int) -> np.ndarray:
    """`count` polished prototypes for rows in a frame (float32), or one for each distinct row."""
    rules = Rules(
        growth_threshold=0,
        max_attempts=3,
        tolerance_ratio=1e6,  # Every leaf is dense, so it grows down, and all can at once.
        min_gain=0,
        min_total_gain=0,
        min_activity=0,
        min_rows_to_grow=1,
        learning_rate=0.1,
        max_leaves=count,
    )
    few = X[rng.permutation(len(X))[: _ROWS_A_LEAF * max(count, 64)]].astype(np.float64)
    root = Grower(few, rules, rng).grow(range(_EPOCHS))
    return polish(X, np.array([leaf.position for leaf in root.leaves()], np.float32), rng, rounds)

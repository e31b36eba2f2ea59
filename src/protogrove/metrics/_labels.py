"""Labels as the metrics take them."""

from typing import Any

import numpy as np
import pandas as pd


def label_codes(labels: Any, n_rows: int) -> np.ndarray:
    """Labels of any type as the numbers from 0 up."""
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"Expected one label for each of {n_rows} rows, not {np.shape(labels)}.")
    codes = pd.Series(labels).factorize()[0]
    if (codes < 0).any():
        raise ValueError(f"The label of row {codes.argmin()} is missing.")
    return codes

"""From the evidence of features to the columns of the user's table that speak most."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

REASONS = 3
_VALUE = re.compile(r"(?<=[^<>!=])=.*", re.DOTALL)
_PART = re.compile(r"(?<=.)\[[^\[]*\]$")


class Columns:
    """`TableEncoder` names the features of a column `column=value` or `column[part]`."""

    def __init__(self, features: Sequence[str]) -> None:
        names = [_VALUE.sub("", name) for name in features]
        stems = [_PART.sub("", name) for name in names]
        # Brackets on one column alone are the user's own, as in "mass[kg]".
        shared = Counter(stem for stem, _ in set(zip(stems, names)))
        names = [stem if shared[stem] > 1 else name for stem, name in zip(stems, names)]
        owner, self.names = pd.factorize(np.array(names, object))
        self._sums = csr_array((np.ones(len(owner)), (np.arange(len(owner)), owner)))

    def strongest(self, evidence: np.ndarray) -> np.ndarray:
        """For each row, the places of the columns with the most evidence, or -1 if none is left."""
        left, rows = evidence @ self._sums, np.arange(len(evidence))
        reasons = np.empty((len(left), REASONS), np.intp)
        for reason in reasons.T:
            best = left.argmax(axis=1)
            reason[:] = np.where(left[rows, best] > 0, best, -1)
            left[rows, best] = 0
        return reasons

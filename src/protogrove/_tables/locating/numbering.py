"""Each row's number, from the line on which it starts."""

import numpy as np


class Numbering:
    """Keeps only the lines at which the two counts part further, so it stays small."""

    def __init__(self) -> None:
        self._lines, self._leads = [np.zeros(1, np.intp)], [np.zeros(1, np.intp)]
        self._count = self._last_line = 0

    def add(self, lines: np.ndarray) -> None:
        """The lines of the next records that count. Those of an earlier pass change nothing."""
        lines = lines[lines > self._last_line]
        if len(lines):
            leads = lines - (self._count + 1 + np.arange(len(lines)))
            changes = np.diff(leads, prepend=self._last_line - self._count) != 0
            self._lines.append(lines[changes])
            self._leads.append(leads[changes])
            self._count, self._last_line = self._count + len(lines), lines[-1]

    def of(self, lines: np.ndarray) -> np.ndarray:
        self._lines, self._leads = [np.concatenate(self._lines)], [np.concatenate(self._leads)]
        return lines - self._leads[0][np.searchsorted(self._lines[0], lines, "right") - 1]

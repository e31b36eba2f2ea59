"""How often a classifier is right, and where it goes wrong."""

from typing import Any

import numpy as np
import pandas as pd

from .._describe.trust import Trust
from .sample import highest

_CONFUSED_CLASSES = 20


def trust_data(trust: Trust) -> dict[str, Any]:
    accepted = [". ".join(trust.on_acceptance())] if trust.acceptance else []
    return {
        "audited": trust.assessment.audited,
        "sentences": [*trust.on_accuracy(), *accepted, *trust.warnings()],
        "curve": trust.assessment.curve,
        "progress": [*trust.on_last_round(), trust.advice] if trust.n_blank else [],
    }


def confusion(classes: pd.Index, truth: pd.Series, guess: pd.Series) -> dict[str, Any]:
    """Counts by given and predicted class. The class -1 gathers the least confused and unknown."""
    codes = [classes.get_indexer(labels) for labels in (truth, guess)]
    both, wrong = np.concatenate(codes), np.tile(codes[0] != codes[1], 2)
    mistakes = np.bincount(both[wrong & (both >= 0)], minlength=len(classes))
    shown = np.sort(highest(mistakes, _CONFUSED_CLASSES))
    places = [pd.Index(shown).get_indexer(own) for own in codes]
    if any((own < 0).any() for own in places):
        shown = np.append(shown, -1)
    matrix = np.zeros((len(shown), len(shown)), np.int64)
    np.add.at(matrix, tuple(places), 1)
    return {"classes": shown.tolist(), "counts": matrix.tolist(), "recall": _recall(*codes)}


def _recall(given: np.ndarray, guess: np.ndarray) -> list[dict[str, int]]:
    """For each class, the worst first: its rows, those found, and what most others were called."""
    found = []
    for code, said in pd.Series(guess).groupby(given):
        wrong = said[said != code]
        rival = int(wrong.mode()[0]) if len(wrong) else -1
        found += [
            {"given": code, "rows": len(said), "right": len(said) - len(wrong), "rival": rival}
        ]
    return sorted(
        (one for one in found if one["given"] >= 0), key=lambda one: one["right"] / one["rows"]
    )

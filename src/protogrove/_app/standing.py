"""The figures of the screen that says when to stop."""

from typing import Any

import numpy as np

from .._classify.trust.slips import slips
from .._workflows.session.desk import Desk
from .._workflows.session.standing import Standing

_MOST_SUSPECTS = 30


def standing_of(standing: Standing, desk: Desk, n_unreached: int) -> dict[str, Any]:
    """It may be of earlier labels, so names are brought up to date."""
    trust, found = standing.trust, standing.trust.assessment
    accuracy = found.accuracy
    classes = list(map(desk.book.current, trust.classes))
    return {
        "advice": found.advice(classes, n_unreached),
        "accuracy": accuracy
        and {
            "values": [accuracy.share, accuracy.low, accuracy.high],
            "texts": accuracy.percents(),
            "audited": found.audited,
            "remarks": list(trust.on_accuracy()),
        },
        "curve": found.curve,
        "changed": found.changed,
        "recall": list(zip(classes, *(counts.tolist() for counts in found.recall))),
        "accepted": [
            {
                "level": one.level,
                "share": share,
                "needed": one.needed,
                "inReach": bool(one.in_reach and one.needed < trust.n_blank),
            }
            for one, share in standing.accepted
        ],
        "suspects": _suspects(standing, desk, classes)[:_MOST_SUSPECTS],
        "slips": _slips(desk),
    }


def _suspects(standing: Standing, desk: Desk, classes: list[str]) -> list[dict[str, Any]]:
    """Not audit rows: to correct only those that the model disputes would flatter it."""
    found, pool, suspects = standing.trust.assessment, desk.pool, []
    for at in found.suspects():
        key, given = pool.keys[found.rows[at]], classes[found.given[at]]
        if desk.book.labels.get(key) == given and not desk.book.is_audit(key):
            suspects.append(
                {
                    "key": str(key),
                    "number": pool.numbers[found.rows[at]],
                    "given": given,
                    "predicted": classes[found.predicted[at]],
                    "confidence": float(found.confidence[at]),
                }
            )
    return suspects


def _slips(desk: Desk) -> list[tuple[str, str]]:
    counts = {name: count for name, count in desk.book.counts.items() if count}
    names = list(counts)
    found = slips(names, np.array(list(counts.values()), int))
    return [(names[slip], names[meant]) for slip, meant in found.items()]

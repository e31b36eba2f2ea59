"""A `TreeClustering` of an older format, as today's records store it."""

from typing import Annotated, Any

import numpy as np

from .._core.records import Floats, Record, Stored, from_stored


class _Strength(Record):
    cluster_strength: Annotated[np.ndarray, Floats("clusters", least=0)]


def upgraded(version: int, parameters: dict[str, Any], stored: Stored) -> Stored:
    """Formats 1 and 2 hold no separation, so it is judged by the weakest cluster's strength."""
    strength = from_stored(_Strength, stored).cluster_strength
    is_division = parameters.get("n_clusters") is not None and strength.min() < 0.5
    if len(strength) == 1 or is_division:
        return stored | {"separation": "none"}
    return stored | {"separation": "separate" if strength.min() > 0.9 else "overlapping"}

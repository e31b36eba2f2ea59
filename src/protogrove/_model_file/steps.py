"""One estimator to its entry in the header and its arrays, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np

import protogrove

from .._core.fields import Stored, is_scalar, plain, require
from .._core.parameters import check
from .._core.records import from_stored, to_stored
from .._core.state import state_kind, state_of, with_state
from . import version_1
from .archive import BadFile, Damaged

Arrays = dict[str, np.ndarray]

ESTIMATORS = (
    *("CENT", "ClassNeuralGas", "FuzzyNeuralGas", "HesitantNeuralGas", "LVQ", "NeuralGas"),
    *("PrototypeClassifier", "SCENT", "SelfOrganizingMap", "TableEncoder", "TreeClustering"),
    "WTANeuralGas",
)
# For each older version: from an estimator's name, parameters and fields, to today's fields.
_ADAPTERS: dict[int, Callable[[str, dict[str, Any], Stored], Stored]] = {1: version_1.upgraded}


def pack(estimator: Any) -> tuple[dict[str, Any], Arrays]:
    kind = type(estimator).__name__
    if kind not in ESTIMATORS or type(estimator) is not getattr(protogrove, kind):
        raise TypeError(
            "A model file holds one of protogrove's estimators, or a Pipeline of a TableEncoder "
            f"and one. It cannot hold {kind}."
        )
    state, parameters = state_of(estimator), estimator.get_params(deep=False)
    check(**parameters)
    arrays: Arrays = {}
    values = _without_arrays(to_stored(state), "", arrays)
    return {"estimator": kind, "parameters": plain(parameters), "values": values}, arrays


def unpack(entry: dict[str, Any], arrays: Arrays, version: int) -> Any:
    kind, parameters, values = (entry.get(key) for key in ("estimator", "parameters", "values"))
    if not (isinstance(kind, str) and isinstance(parameters, dict) and isinstance(values, dict)):
        raise Damaged("a step in its header is incomplete")
    estimator, stored = _constructed(kind, parameters), values
    for path, array in arrays.items():
        stored = _with_array(stored, path.split("."), array)
    if version in _ADAPTERS:
        stored = _ADAPTERS[version](kind, parameters, stored)
    return with_state(estimator, from_stored(state_kind(estimator), stored))


def _without_arrays(stored: Any, path: str, arrays: Arrays) -> Any:
    """The JSON part. Arrays go into `arrays` by their path, such as "scale.center"."""
    if isinstance(stored, list) and stored and isinstance(stored[0], dict):
        return [_without_arrays(one, f"{path}{at}.", arrays) for at, one in enumerate(stored)]
    if not isinstance(stored, dict):
        return stored
    own = {key: value for key, value in stored.items() if isinstance(value, np.ndarray)}
    arrays |= {path + key: array for key, array in own.items()}
    return {k: _without_arrays(v, f"{path}{k}.", arrays) for k, v in stored.items() if k not in own}


def _with_array(stored: Any, path: list[str], array: np.ndarray) -> Any:
    """A copy that holds the array at the end of the path."""
    key, *rest = path
    if isinstance(stored, list) and rest and key in map(str, range(len(stored))):
        at = int(key)
        return [*stored[:at], _with_array(stored[at], rest, array), *stored[at + 1 :]]
    require(isinstance(stored, dict) and (key in stored or not rest), "an array has no place")
    return stored | {key: _with_array(stored[key], rest, array) if rest else array}


def _constructed(kind: str, parameters: dict[str, Any]) -> Any:
    if kind not in ESTIMATORS:
        raise _unknown(f"the estimator {kind!r:.60}")
    estimator = getattr(protogrove, kind)()
    defaults = estimator.get_params(deep=False)
    for name, value in parameters.items():
        if name not in defaults:
            raise _unknown(f"the parameter {name!r:.60} of {kind}")
        items = value if isinstance(value, list) else [value]
        require(all(map(is_scalar, items)), f"the parameter {name!r} is not a plain value")
        was_tuple = name in ("grid", "n_clusters") and isinstance(value, list)
        estimator.set_params(**{name: tuple(value) if was_tuple else value})
    try:
        check(**estimator.get_params(deep=False))
    except ValueError as error:
        raise Damaged(f"{error!s:.200}".rstrip(".")) from None
    return estimator


def _unknown(what: str) -> BadFile:
    return BadFile(f"protogrove {protogrove.__version__} does not know {what}. A newer one may")

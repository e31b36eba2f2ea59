"""One estimator to its entry in the header and its arrays, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import preprocessing

import protogrove

from .._core.estimator import PrototypeEstimator, check_parameters, state_kind, state_of, with_state
from .._core.parameters import check
from .._core.records import Stored, from_stored, is_scalar, plain, require, to_stored
from . import migrate_classifier, migrate_clusterer, migrate_encoder
from .archive import VERSION, BadFile, Damaged
from .scalers import SCALERS, fitted_scaler, is_scaler, scaler_state

Arrays = dict[str, np.ndarray]

ESTIMATORS = (
    *("CENT", "ClassNeuralGas", "FuzzyNeuralGas", "HesitantNeuralGas", "LVQ", "NeuralGas"),
    *("PrototypeClassifier", "SCENT", "SelfOrganizingMap", "TableEncoder", "TreeClustering"),
    "WTANeuralGas",
)
_PAIRS = ("grid", "n_clusters", "feature_range", "quantile_range")
# From an older file's version, parameters and fields to today's fields. Each may set parameters.
_MIGRATIONS: dict[str, Callable[[int, dict[str, Any], Stored], Stored]] = {
    "TableEncoder": migrate_encoder.upgraded,
    "TreeClustering": migrate_clusterer.upgraded,
    "PrototypeClassifier": migrate_classifier.upgraded,
}


def pack(estimator: Any) -> tuple[dict[str, Any], Arrays]:
    kind = type(estimator).__name__
    if is_scaler(estimator):
        state = scaler_state(estimator)
    elif kind in ESTIMATORS and type(estimator) is getattr(protogrove, kind):
        state = state_of(estimator)
    else:
        raise TypeError(
            "A model file holds one of protogrove's estimators, or a Pipeline of a TableEncoder "
            f"or a scaler ({', '.join(SCALERS)}) and one. It cannot hold {kind}."
        )
    _check(estimator)
    parameters = {name: _stored(value) for name, value in estimator.get_params(deep=False).items()}
    arrays: Arrays = {}
    values = _without_arrays(to_stored(state), "", arrays)
    return {"estimator": kind, "parameters": parameters, "values": values}, arrays


def unpack(entry: dict[str, Any], arrays: Arrays, version: int) -> Any:
    kind, parameters, values = (entry.get(key) for key in ("estimator", "parameters", "values"))
    if not (isinstance(kind, str) and isinstance(parameters, dict) and isinstance(values, dict)):
        raise Damaged("a step in its header is incomplete")
    stored = values
    for path, array in arrays.items():
        stored = _with_array(stored, path.split("."), array)
    if version < VERSION and kind in _MIGRATIONS:
        stored = _MIGRATIONS[kind](version, parameters, stored)
    estimator = _constructed(kind, parameters)
    if kind in SCALERS:
        return fitted_scaler(estimator, from_stored(SCALERS[kind], stored))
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
    if kind not in (*ESTIMATORS, *SCALERS):
        raise _unknown(f"the estimator {kind!r:.60}")
    estimator = getattr(preprocessing if kind in SCALERS else protogrove, kind)()
    defaults = estimator.get_params(deep=False)
    for name, value in parameters.items():
        if name not in defaults:
            raise _unknown(f"the parameter {name!r:.60} of {kind}")
        estimator.set_params(**{name: _parameter(name, value)})
    try:
        _check(estimator)
    except ValueError as error:
        raise Damaged(f"{error!s:.200}".rstrip(".")) from None
    return estimator


def _stored(parameter: Any) -> Any:
    """The keys of JSON are strings, but classes may be numbers."""
    if isinstance(parameter, dict):
        return {"keys": plain(list(parameter)), "values": plain(list(parameter.values()))}
    return plain(parameter)


def _parameter(name: str, stored: Any) -> Any:
    lists = [stored.get("keys"), stored.get("values")] if isinstance(stored, dict) else [stored]
    is_plain = all(isinstance(items, list) and all(map(is_scalar, items)) for items in lists)
    require(is_plain or is_scalar(stored), f"the parameter {name!r} is not a plain value")
    if isinstance(stored, dict):
        require(name == "n_prototypes", f"the parameter {name!r} is not a plain value")
        return dict(zip(*lists))
    return tuple(stored) if name in _PAIRS and isinstance(stored, list) else stored


def _check(estimator: Any) -> None:
    if isinstance(estimator, PrototypeEstimator):
        check_parameters(estimator)
    elif not is_scaler(estimator):
        check(**estimator.get_params(deep=False))


def _unknown(what: str) -> BadFile:
    return BadFile(f"protogrove {protogrove.__version__} does not know {what}. A newer one may")

"""scikit-learn's scalers as the first step of a saved Pipeline, by their public attributes."""

from typing import Annotated, Any

import numpy as np
from sklearn import preprocessing
from sklearn.utils.validation import check_is_fitted

from .._core.records import Floats, InvalidState, Labels, Length, Record, slots

_Vector = Annotated[np.ndarray, Floats("features")]
_IfFitted = Annotated[np.ndarray | None, Floats("features")]


class _Scaler(Record):
    n_features_in_: Annotated[int, Length("features", key="n_features")]
    feature_names_in_: Annotated[np.ndarray | None, Labels("features", key="feature_names")] = None


class _Standard(_Scaler):
    mean_: _IfFitted = None
    var_: _IfFitted = None
    scale_: _IfFitted = None


class _Robust(_Scaler):
    center_: _IfFitted = None
    scale_: _IfFitted = None


class _MinMax(_Scaler):
    min_: _Vector
    scale_: _Vector
    data_min_: _Vector
    data_max_: _Vector
    data_range_: _Vector


class _MaxAbs(_Scaler):
    scale_: _Vector
    max_abs_: _Vector


class _Quantile(_Scaler):
    n_quantiles_: Annotated[int, Length("quantiles", key="count")]
    quantiles_: Annotated[np.ndarray, Floats("quantiles", "features")]
    references_: Annotated[np.ndarray, Floats("quantiles")]


SCALERS: dict[str, type[Record]] = {
    "MaxAbsScaler": _MaxAbs,
    "MinMaxScaler": _MinMax,
    "Normalizer": _Scaler,
    "QuantileTransformer": _Quantile,
    "RobustScaler": _Robust,
    "StandardScaler": _Standard,
}


def is_scaler(step: Any) -> bool:
    kind = type(step).__name__
    return kind in SCALERS and type(step) is getattr(preprocessing, kind)


def scaler_state(scaler: Any) -> Record:
    check_is_fitted(scaler)
    kind = SCALERS[type(scaler).__name__]
    return kind(**{slot.name: getattr(scaler, slot.name, None) for slot in slots(kind)})


def fitted_scaler(scaler: Any, state: Record) -> Any:
    numbers = dict(vars(state))
    names = numbers.pop("feature_names_in_")
    vars(scaler).update(numbers)
    try:
        scaler.transform(np.zeros((1, scaler.n_features_in_)))
    except (TypeError, ValueError, IndexError):
        raise InvalidState("its scaler's parameters do not go with its numbers") from None
    if names is not None:
        scaler.feature_names_in_ = names
    return scaler

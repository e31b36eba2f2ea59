"""One estimator to its entry in the header and its arrays, and back."""

from operator import attrgetter
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

import protogrove

from .._core.parameters import check
from .._tree.tree import Tree
from .archive import BadFile, Damaged
from .fields import Sizes, Unfit, is_scalar, plain, require
from .layouts import LAYOUTS

Arrays = dict[str, np.ndarray]


def pack(estimator: Any) -> tuple[dict[str, Any], Arrays]:
    kind = type(estimator).__name__
    if kind not in LAYOUTS or type(estimator) is not getattr(protogrove, kind):
        raise TypeError(
            "A model file holds one of protogrove's estimators, or a Pipeline of a TableEncoder "
            f"and one. It cannot hold {kind}."
        )
    check_is_fitted(estimator)
    parameters = estimator.get_params(deep=False)
    check(**parameters)
    stored = {
        name: field.store(attrgetter(field.attribute)(estimator))
        for name, field in LAYOUTS[kind].fields.items()
        if not field.optional or hasattr(estimator, field.attribute)
    }
    arrays = {name: value for name, value in stored.items() if isinstance(value, np.ndarray)}
    values = {name: value for name, value in stored.items() if name not in arrays}
    return {"estimator": kind, "parameters": plain(parameters), "values": values}, arrays


def unpack(entry: dict[str, Any], arrays: Arrays) -> Any:
    kind, parameters, values = (entry.get(key) for key in ("estimator", "parameters", "values"))
    if not (isinstance(kind, str) and isinstance(parameters, dict) and isinstance(values, dict)):
        raise Damaged("a step in its header is incomplete")
    estimator = _constructed(kind, parameters)
    stored, sizes, tree = values | arrays, Sizes(), {}
    for name, field in LAYOUTS[kind].fields.items():
        if name not in stored:
            require(field.optional, f"{name!r} is missing")
            continue
        try:
            value = field.restore(stored[name], sizes)
        except Unfit as error:
            raise Damaged(f"{name!r} {error}") from None
        if field.attribute.startswith("tree_."):
            tree[field.attribute.removeprefix("tree_.")] = value
        else:
            setattr(estimator, field.attribute, value)
    if tree:
        estimator.tree_ = Tree(**tree)
    LAYOUTS[kind].check(estimator)
    return estimator


def _constructed(kind: str, parameters: dict[str, Any]) -> Any:
    if kind not in LAYOUTS:
        raise _unknown(f"the estimator {kind!r:.60}")
    estimator = getattr(protogrove, kind)()
    defaults = estimator.get_params(deep=False)
    for name, value in parameters.items():
        if name not in defaults:
            raise _unknown(f"the parameter {name!r:.60} of {kind}")
        items = value if isinstance(value, list) else [value]
        require(all(map(is_scalar, items)), f"the parameter {name!r} is not a plain value")
        was_tuple = isinstance(defaults[name], tuple) and isinstance(value, list)
        setattr(estimator, name, tuple(value) if was_tuple else value)
    try:
        check(**estimator.get_params(deep=False))
    except ValueError as error:
        raise Damaged(f"{error!s:.200}".rstrip(".")) from None
    return estimator


def _unknown(what: str) -> BadFile:
    return BadFile(f"protogrove {protogrove.__version__} does not know {what}. A newer one may")

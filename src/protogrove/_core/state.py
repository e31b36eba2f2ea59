"""How an estimator hands over its fitted state, and takes it back."""

from typing import ClassVar, TypeVar

from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from .records import Record, slots

E = TypeVar("E", bound="Stateful")


class Stateful(BaseEstimator):
    """The field `size_` of its `_State` is the attribute `size_`, and `size` is `_size`.

    Results for the training rows, such as `labels_`, are no part of the state.
    """

    _State: ClassVar[type[Record]]

    def _state(self) -> Record:
        held = vars(self)
        names = (slot.name for slot in slots(self._State))
        return self._State(**{n: held[_attribute(n)] for n in names if _attribute(n) in held})

    def _adopt(self, state: Record) -> None:
        for name, _, _, default in slots(self._State):
            # A public attribute that a model lacks is absent, as scikit-learn has it.
            if (value := getattr(state, name)) is None is default and name.endswith("_"):
                self.__dict__.pop(name, None)
            else:
                setattr(self, _attribute(name), value)


def state_kind(estimator: Stateful) -> type[Record]:
    return estimator._State


def state_of(estimator: Stateful) -> Record:
    check_is_fitted(estimator)
    return estimator._state()


def with_state(estimator: E, state: Record) -> E:
    """The estimator, now fitted."""
    estimator._adopt(state)
    return estimator


def lean_copy(estimator: E) -> E:
    """A fitted copy with no results for the training rows."""
    return with_state(clone(estimator), state_of(estimator))


def _attribute(name: str) -> str:
    return name if name.endswith("_") else f"_{name}"

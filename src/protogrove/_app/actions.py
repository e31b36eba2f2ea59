"""What the page can ask for. An action is the function of its name, with arguments from JSON."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .groups import Group, Naming
from .labeller import Offer, Reply
from .session import Session, Workspace
from .state import cards, columns_of, state_of

_MOST_ROWS = 50
_ACTIONS: dict[str, Callable[..., Any]] = {}


def perform(workspace: Workspace, name: str, given: Any) -> dict[str, Any]:
    """The action's result, and the state after it."""
    with workspace.lock:
        try:
            edition, session, result = given.pop("edition", None), workspace.session, None
            if name == "open":
                workspace.open(workspace.uploads.take(**given))
            elif session and session.edition == edition:
                result = _ACTIONS[name](session, **given)
            else:
                raise ValueError("That was not done: another tab has read a table anew.")
        except (TypeError, LookupError, AttributeError) as error:
            raise ValueError(f"The app does not understand that request ({error!r}).") from error
        return {"result": result, "state": state_of(workspace)}


def _action(function: Callable[..., Any]) -> Callable[..., Any]:
    _ACTIONS[function.__name__] = function
    return function


@_action
def columns(session: Session) -> Any:
    return columns_of(session)


@_action
def read(session: Session, reset: bool = False) -> None:
    if reset:
        session.settings.reset()
    session.read()


@_action
def set_option(session: Session, name: str, value: Any) -> None:
    session.settings.change(name, value)
    session.read()


@_action
def set_role(session: Session, column: str, role: str) -> None:
    session.settings.give_role(column, role)
    session.read()


@_action
def cancel(session: Session, job: str) -> None:
    if job in session.jobs:
        session.jobs[job].cancel()


@_action
def explore(session: Session) -> None:
    session.explore()


@_action
def learn(session: Session) -> None:
    session.learn()


@_action
def export(session: Session, kind: str, format: str, accept: float | None = None) -> None:
    session.export(kind, format, accept)


@_action
def choose_level(session: Session, groups: list[Any]) -> None:
    level = [Group(group["name"], list(map(int, group["leaves"]))) for group in groups]
    _naming(session).choose_level(level)


@_action
def name_group(session: Session, leaves: list[int], name: str) -> None:
    _naming(session).name(list(map(int, leaves)), name)


@_action
def next_rows(session: Session, tab: str, count: int, only: Any = None) -> Any:
    """`only` is "audit", or the leaves of a group."""
    if isinstance(only, list):
        only = np.isin(_naming(session).explored.leaves, only)
    labeller = session.ready
    return cards(labeller, labeller.next_rows(tab, min(max(count, 1), _MOST_ROWS), only))


@_action
def rows(session: Session, keys: list[str], audit: Sequence[str] = ()) -> Any:
    """`audit` has the keys that were offered as audit rows, which the state knows only later."""
    labeller = session.ready
    offers = [
        Offer(labeller.indices[int(key)], key in audit or labeller.state.is_audit(int(key)))
        for key in keys[:_MOST_ROWS]
    ]
    return cards(labeller, offers)


@_action
def answer(session: Session, replies: list[Any], next: Any = None) -> Any:
    """`next` has the arguments of `next_rows`, which saves the page a second request."""
    given = [
        Reply(int(one["key"]), one["label"], bool(one["audit"]), one["before"], one["isNew"])
        for one in replies
    ]
    step = session.ready.answer(given)
    return _then_learn(session, {"step": step, "next": next and next_rows(session, **next)})


@_action
def add_class(session: Session, name: str) -> Any:
    return _then_learn(session, {"step": session.ready.add_class(name)})


@_action
def rename_class(session: Session, old: str, new: str) -> Any:
    return _then_learn(session, {"step": session.ready.rename(old, new)})


@_action
def undo(session: Session, step: int) -> Any:
    """Returns the rows of that step, as they were offered."""
    labeller = session.ready
    answers = [answer for answer in labeller.undo(step).answers if answer.key in labeller.indices]
    offers = [Offer(labeller.indices[answer.key], bool(answer.audit)) for answer in answers]
    return _then_learn(session, cards(labeller, offers))


def _then_learn(session: Session, result: Any) -> Any:
    session.learn()
    return result


def _naming(session: Session) -> Naming:
    if session.naming is None:
        raise ValueError("The groups have not been found yet.")
    return session.naming

"""What the page can ask for. An action is the function of its name, with arguments from JSON."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.wording import counted
from .._tables.names import listed
from .groups import SEGMENTS, Group, Naming
from .labeller import Offer, Reply
from .labels import NAME_CHARACTERS
from .listing import Query
from .session import Session, Workspace
from .settings import CHOICES
from .state import cards, columns_of, page_of, state_of
from .store import Step

_MOST_ROWS = 50
_ACTIONS: dict[str, Callable[..., Any]] = {}


def perform(workspace: Workspace, name: str, given: Any) -> dict[str, Any]:
    """The action's result, and the state after it."""
    with workspace.lock:
        try:
            edition, tab = given.pop("edition", None), str(given.pop("tab", ""))
            session, result = workspace.session, None
            if name == "open":
                workspace.reopen(**given)
            elif session and session.edition == edition:
                last, session.tab = session.store.last_step, tab
                result = _ACTIONS[name](session, **given)
                session.steps_of_tab[tab].extend(range(last + 1, session.store.last_step + 1))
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
    session.settings.give_role(column, role, session.preview.label if session.preview else "")
    session.read()


@_action
def cancel(session: Session, job: str) -> None:
    if job in session.jobs:
        session.jobs[job].cancel()


@_action
def explore(session: Session) -> None:
    session.show_groups()


@_action
def set_segments(
    session: Session, n_clusters: Any = None, min_cluster_size: Any = None, noise: bool = False
) -> None:
    asked = {"n_clusters": n_clusters, "min_cluster_size": min_cluster_size, "noise": bool(noise)}
    session.store.change_note(SEGMENTS, {name: own for name, own in asked.items() if own})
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
    session.show_groups()


@_action
def merge_groups(session: Session, parts: list[list[int]]) -> None:
    _naming(session).merge(parts)
    session.show_groups()


@_action
def name_group(session: Session, leaves: list[int], name: str) -> None:
    _naming(session).name(list(map(int, leaves)), name)


@_action
def groups_to_classes(session: Session) -> None:
    session.ready.add_classes([group.name[:NAME_CHARACTERS] for group in _naming(session).named()])
    session.learn()


@_action
def next_rows(session: Session, count: int, only: Any = None) -> Any:
    """`only` is "audit", "skipped", or the leaves of a group."""
    if isinstance(only, list):
        only = np.isin(_naming(session).explored.leaves, only)
    count = min(max(count, 1), _MOST_ROWS)
    offers = session.ready.next_rows(session.tab, count, only)
    in_order = only is None or (isinstance(only, str) and only == "audit")
    return cards(session, [offer._replace(in_order=in_order) for offer in offers])


@_action
def rows(session: Session, keys: list[str], audit: Sequence[str] = ()) -> Any:
    """`audit` has the keys that were offered as audit rows, which the state knows only later."""
    labeller = session.ready
    offers = [
        Offer(labeller.indices[int(key)], key in audit or labeller.state.is_audit(int(key)))
        for key in keys[:_MOST_ROWS]
    ]
    return cards(session, offers)


@_action
def find_rows(session: Session, query: dict[str, Any], start: int = 0) -> Any:
    return page_of(session, Query(**query), max(start, 0))


@_action
def label_rows(
    session: Session,
    query: dict[str, Any],
    keys: list[str] | None,
    label: str,
    is_new: bool = False,
    add: bool = False,
) -> str:
    """The rows of these keys, or all that the query finds. Returns what was done, in words."""
    chosen = None if keys is None else list(map(int, keys))
    count, leaving = session.listing().label(Query(**query), chosen, label, is_new, add)
    session.learn()
    audit = f" The audit no longer counts the {counted(leaving, 'row')} that it had among them."
    return f"{counted(count, 'row')} labelled.{audit if leaving else ''}"


@_action
def answer(session: Session, replies: list[Any], next: Any = None) -> Any:
    """Returns what `next_rows` does for the arguments in `next`, which saves the page a request."""
    session.ready.answer(
        [
            Reply(
                int(one["key"]),
                one["label"],
                bool(one["audit"]),
                one["before"],
                one["isNew"],
                bool(one.get("inOrder")),
            )
            for one in replies
        ]
    )
    session.learn()
    return next and next_rows(session, **next)


@_action
def add_class(session: Session, name: str) -> None:
    session.ready.add_classes([name])
    session.learn()


@_action
def delete_class(session: Session, name: str) -> None:
    session.ready.delete_class(name)
    session.learn()


@_action
def rename_class(session: Session, old: str, new: str, merge: bool = False) -> None:
    session.ready.rename(old, new, merge)
    session.learn()


@_action
def undo(session: Session, redo: bool = False) -> Any:
    """Returns what the step was in words, and its rows as they were offered if they are few."""
    step, sheet = session.undo(bool(redo)), None
    if isinstance(step, Step) and 0 < len(step.answers) <= _MOST_ROWS:
        indices = session.ready.indices
        offers = [
            Offer(indices[a.key], bool(a.audit), bool(a.job))
            for a in step.answers
            if a.key in indices
        ]
        sheet = cards(session, offers)
    return {"step": _in_words(step), "sheet": sheet}


def _in_words(step: Step | str) -> str:
    if isinstance(step, str):
        return "a change to how the table is read" if step == CHOICES else "a change to the groups"
    if step.answers[1:]:
        return f"the labels of {counted(len(step.answers), 'row')}"
    if step.answers:
        return f"the {'label' if step.answers[0].label else 'skip'} of row {step.answers[0].row}"
    if step.added_classes:
        return f"adding {listed(map(repr, step.added_classes), 3)}"
    if step.new_class:
        return f"changing {step.old_class!r} to {step.new_class!r}"
    return f"deleting {step.old_class!r}"


def _naming(session: Session) -> Naming:
    if session.naming is None:
        raise ValueError("The groups have not been found yet.")
    return session.naming

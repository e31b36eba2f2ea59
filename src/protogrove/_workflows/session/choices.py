"""How a table is read: by the options of the command, and by what was changed since."""

import codecs
from dataclasses import asdict, replace
from typing import Any

from ..settings import Settings
from .roles import ROLES
from .store import Store

_FREE = ("target", "sheet", "encoding")
_POSSIBLE = {
    "use": ("numeric", "all"),
    "sep": (",", ";", "\t", "|", " "),
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
}
_CHANGEABLE = (*_FREE, *_POSSIBLE, "header", "na")


class Choices:
    def __init__(self, store: Store, settings: Settings, target: str | None) -> None:
        self._store, self._settings = store, settings
        given = asdict(settings) | {"target": target, "na": list(settings.na)}
        self._options = {name: given[name] for name in _CHANGEABLE}
        before = store.note("choices", {"options": {}, "changes": {}, "roles": {}})
        self.roles: dict[str, str] = before["roles"]
        # An option that the command did not have last time is the later word.
        self._changes = {
            name: value
            for name, value in before["changes"].items()
            if before["options"][name] == self._options[name]
        }

    @property
    def values(self) -> dict[str, Any]:
        return self._options | self._changes

    @property
    def settings(self) -> Settings:
        """Before the roles of single columns count."""
        fields: dict[str, Any] = self.values | {"na": tuple(self.values["na"])}
        del fields["target"]
        return replace(self._settings, **fields)

    @property
    def are_changed(self) -> bool:
        return bool(self.roles) or self.values != self._options

    def change(self, name: str, value: Any) -> None:
        if not _is_possible(name, value):
            raise ValueError(f"{value!r} is not possible as the {name}.")
        self._changes[name] = value

    def give_role(self, column: str, role: str) -> None:
        if role not in (*ROLES, "auto", "target"):
            raise ValueError(f"A column cannot be read as {role!r}.")
        self.roles.pop(column, None)
        if self.values["target"] == column:
            self.change("target", None)
        if role == "target":
            self.change("target", column)
        elif role != "auto":
            self.roles[column] = role

    def reset(self) -> None:
        self.roles, self._changes = {}, {}

    def save(self) -> None:
        kept = {"options": self._options, "changes": self._changes, "roles": self.roles}
        self._store.set_note("choices", kept)


def _is_possible(name: str, value: Any) -> bool:
    if name == "na":
        return isinstance(value, list) and all(isinstance(code, str) for code in value)
    if value is None:
        return name in _CHANGEABLE
    if name == "header":
        return isinstance(value, int) and value >= 0
    if name == "encoding":
        try:
            "a".encode(value)
        except LookupError:
            return False
        return codecs.lookup(value).name == value
    return isinstance(value, str) and (name in _FREE or value in _POSSIBLE.get(name, ()))

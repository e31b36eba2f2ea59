"""How a table is read: by the options of the command, and by what was changed since."""

import codecs
from dataclasses import asdict, replace
from typing import Any

from .._core.errors import Option
from .._workflows.options import FILE_OPTIONS, Options
from .store import Store

# What a person can say of a column, and the option that lists such columns.
ROLES = {"use": "columns", "category": "categorical", "text": "text", "ignore": "ignore"}
# By option, the control on the page that sets it.
_CONTROLS = {
    "sep": "Separator",
    "decimal": "Decimal mark",
    "dayfirst": "Dates",
    "encoding": "Encoding",
    "header": "Header line",
    "sheet": "Sheet",
    "na_values": "Codes for missing",
    "target": "Column of labels",
    "use": "Use categories and dates too",
    "columns": "Use it anyway",
    "categorical": "Category",
    "text": "Free text",
    "ignore": "Leave out",
}
_DATES = {None: None, True: "day-first", False: "month-first"}
_FREE = ("target", "sheet", "encoding")
_POSSIBLE = {
    "use": ("numeric", "all"),
    "sep": (",", ";", "\t", "|", " "),
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
}
_CHANGEABLE = (*_FREE, *_POSSIBLE, "header", "na")


def as_control(option: Option) -> str:
    """An option that the page lacks is set when the app starts."""
    if option.name in _CONTROLS:
        return f'"{_CONTROLS[option.name]}"'
    return "--out" if option.name == "folder" else f"--{option.name.replace('_', '-')}"


class TableSettings:
    """They have the names that the store gives them."""

    def __init__(self, store: Store, options: Options, target: str | None) -> None:
        self._store, self._given = store, options
        given = asdict(options) | {"target": target, "na": list(options.na_values)}
        given["dates"] = _DATES[options.dayfirst]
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
    def options(self) -> Options:
        """Before the roles of single columns count."""
        fields = {name: self.values[name] for name in ("use", *FILE_OPTIONS)}
        dates, na_values = self.values["dates"], tuple(self.values["na"])
        dayfirst = dates and dates == "day-first"
        return replace(self._given, **fields, labels="one", na_values=na_values, dayfirst=dayfirst)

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

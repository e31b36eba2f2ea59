"""How a table is read: by the options of the command, and by what was changed since."""

import codecs
from dataclasses import asdict, replace
from typing import Any

from .._cli.options import as_flag
from .._core.errors import Option
from .._workflows.options import FILE_OPTIONS, Options
from .store import Store

CHOICES = "choices"  # the note in the store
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
    "labels": "Labels a row",
    "n_clusters": "Number of groups",
    "min_cluster_size": "Smallest size",
    "noise": "Set noise apart",
    "find": "Class to find",
    "draft": "Draft labels",
    "audit": "Audit rows only",
}
_DATES = {None: None, True: "day-first", False: "month-first"}
_FREE = ("target", "sheet", "encoding", "find", "draft")
_POSSIBLE = {
    "use": ("numeric", "all"),
    "sep": (",", ";", "\t", "|", " "),
    "decimal": (".", ","),
    "dates": ("day-first", "month-first"),
    "labels": ("one", "several"),
}
_CHANGEABLE = (*_FREE, *_POSSIBLE, "header", "na")


def as_control(option: Option) -> str:
    """An option that the page lacks is a flag of the command that starts the app."""
    if option.name not in _CONTROLS:
        return as_flag(option)
    has_choice = option.name == "labels" and option.value
    return f'"{_CONTROLS[option.name]}{f": {option.value}" if has_choice else ""}"'


class TableSettings:
    """The command's options with the page's changes. Each change is a step in the store."""

    def __init__(self, store: Store, options: Options, target: str | None) -> None:
        self._store, self._given = store, options
        given = asdict(options) | {"target": target, "na": list(options.na_values)}
        given["dates"] = _DATES[options.dayfirst]
        self._options = {name: given[name] for name in _CHANGEABLE}
        self.load()

    def load(self) -> None:
        before = self._store.note(CHOICES, {"options": {}, "changes": {}, "roles": {}})
        self.roles: dict[str, str] = before["roles"]
        # An option that the command did not have last time overrides the page's.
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
        fields = {
            name: self.values[name] for name in ("use", "labels", "find", "draft", *FILE_OPTIONS)
        }
        if fields["find"] is None and self._given.find is not None:
            fields["recall"] = Options.recall
        dates, na_values = self.values["dates"], tuple(self.values["na"])
        dayfirst = dates and dates == "day-first"
        return replace(self._given, **fields, na_values=na_values, dayfirst=dayfirst)

    @property
    def are_changed(self) -> bool:
        return bool(self.roles) or self.values != self._options

    def change(self, name: str, value: Any) -> None:
        if not _is_possible(name, value):
            raise ValueError(f"{value!r} is not possible as the {name}.")
        self._take(self._changes | {name: value}, self.roles)

    def give_role(self, column: str, role: str, target: str) -> None:
        """`target` is the column of labels that is in use."""
        if role not in (*ROLES, "auto", "target", "draft"):
            raise ValueError(f"A column cannot be read as {role!r}.")
        roles = {name: own for name, own in self.roles.items() if name != column}
        changes = dict(self._changes)
        for name in ("target", "draft"):
            if role == name or self.values[name] == column:
                changes[name] = column if role == name else None
        if role == "draft" and column == target:
            changes["target"] = f"checked {column}"
        self._take(changes, roles | ({column: role} if role in ROLES else {}))

    def reset(self) -> None:
        self._take({}, {})

    def save(self) -> None:
        self._store.set_note(CHOICES, self._note(self._changes, self.roles))

    def _take(self, changes: dict[str, Any], roles: dict[str, str]) -> None:
        self._store.change_note(CHOICES, self._note(changes, roles))
        self.load()

    def _note(self, changes: dict[str, Any], roles: dict[str, str]) -> dict[str, Any]:
        return {"options": self._options, "changes": changes, "roles": roles}


def last_file_options(store: Store) -> Options:
    """How the store's file was read last."""
    kept = store.note(CHOICES, {"options": {}, "changes": {}})
    values = kept["options"] | kept["changes"]
    return Options(**{name: values.get(name) for name in FILE_OPTIONS})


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

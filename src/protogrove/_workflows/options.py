"""The options that all four functions share. This module loads no numerical library."""

import difflib
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

CLUSTERERS = {
    "tree": "TreeClustering",
    "scent": "SCENT",
    "cent": "CENT",
    "gas": "NeuralGas",
    "som": "SelfOrganizingMap",
}
CLASSIFIERS = {
    "prototype": "PrototypeClassifier",
    "hesitant": "HesitantNeuralGas",
    "class": "ClassNeuralGas",
    "fuzzy": "FuzzyNeuralGas",
    "wta": "WTANeuralGas",
    "lvq": "LVQ",
}
# The options that say how a file is read.
FILE_OPTIONS = ("sep", "decimal", "header", "sheet", "encoding")
_LISTS = ("columns", "ignore", "show", "categorical", "text", "na_values")


@dataclass(frozen=True)
class Options:
    """docs/api.md describes them. None leaves an option to be worked out from the table."""

    columns: tuple[Any, ...] = ()
    ignore: tuple[Any, ...] = ()
    show: tuple[Any, ...] = ()
    use: str | None = None
    categorical: tuple[Any, ...] = ()
    scale: str | None = None
    text: tuple[Any, ...] = ()
    embedder: str | os.PathLike[str] | None = None
    text_weight: float = 1.0
    na_values: tuple[Any, ...] = ()
    dayfirst: bool | None = None
    sep: str | None = None
    decimal: str | None = None
    header: int | None = None  # its line, from 1; 0 for none
    sheet: str | None = None
    encoding: str | None = None
    labels: str | None = None  # whether a cell of the target holds "one" or "several"
    find: Any = None  # the class that a search is for
    recall: float = 0.95  # at which that search may stop
    draft: Any = None  # the column of labels that nobody has checked
    random_state: Any = 0
    client: Any = None  # of Dask

    @classmethod
    def split(
        cls, given: dict[str, Any], more: Collection[str] = ()
    ) -> tuple[Self, dict[str, Any]]:
        """The options among the keywords, and the rest, whose names must be in `more`."""
        own = [field.name for field in fields(cls)]
        for name in given.keys() - {*own, *more}:
            near = difflib.get_close_matches(name, [*own, *more], 1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"There is no option {name!r}.{hint}")
        values = {name: value for name, value in given.items() if name in own}
        values |= {name: _as_tuple(values[name]) for name in _LISTS if name in values}
        values["random_state"] = _as_seed(values.get("random_state", 0))
        return cls(**values), {name: value for name, value in given.items() if name not in own}

    def keywords(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}


def _as_tuple(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _as_seed(random_state: Any) -> int:
    """One number, from which every step seeds a generator of its own."""
    if isinstance(random_state, int) and random_state >= 0:
        return random_state
    from .._core.parameters import check, generator

    check(random_state=random_state)
    is_number = hasattr(random_state, "__index__")
    return int(random_state if is_number else generator(random_state).integers(2**31))

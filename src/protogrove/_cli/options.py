"""The flags that commands share, and the flag for each option of the Python functions."""

import codecs
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from .._core.errors import Option
from .._results.formats import FORMATS
from .._workflows.options import Options

# Those that are not the option's name with dashes.
_FLAGS = {
    "n_clusters": "--clusters",
    "min_cluster_size": "--min-size",
    "na_values": "--na",
    "dayfirst": "--dates",
    "random_state": "--seed",
    "folder": "--out",
    "previous": "--from",
    "n": "-n",
}
_VALUES: dict[str, dict[Any, str]] = {
    "sep": {"\t": "tab", " ": "space"},
    "decimal": {".": "point", ",": "comma"},
    "header": {0: "none"},
    "dayfirst": {True: "day-first", False: "month-first"},
}


@dataclass(frozen=True)
class Settings:
    """The `options` of a Python function, and what only the command has."""

    options: Options
    out: Path | None = None
    format: str | None = None
    force: bool = False
    json: bool = False
    workers: int | None = None
    scheduler: str | None = None


def flag_words(option: Option) -> list[str]:
    name, value = option
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    value = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
    value = _VALUES.get(name, {}).get(value, value)
    if value is None or value is True:
        return [flag]
    return [flag, f"{value:g}" if isinstance(value, float) else str(value)]


def as_flag(option: Option) -> str:
    return shlex.join(flag_words(option))


def _separator(text: str) -> str:
    words = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
    mark = words.get(text.lower(), text)
    if len(mark) != 1 or mark in '"\r\n':
        raise ValueError("give one character, or 'tab' or 'space'.")
    return mark


def _decimal(text: str) -> str:
    mark = {"point": ".", "comma": ","}.get(text.lower(), text)
    if mark not in (".", ","):
        raise ValueError("give 'point' or 'comma'.")
    return mark


def _header(text: str) -> int:
    if text.lower() == "none":
        return 0
    if not text.isdecimal() or not int(text):
        raise ValueError("give the header's line, counted from 1, or 'none'.")
    return int(text)


def _encoding(text: str) -> str:
    try:
        "a".encode(text)
    except LookupError:
        raise ValueError(f"there is no text encoding {text!r}.") from None
    return codecs.lookup(text).name


def proportion(text: str) -> float:
    number = text.removesuffix("%").replace(",", ".")
    share = (
        float(number) / (100 if "%" in text else 1) if number.replace(".", "").isdecimal() else 0
    )
    if not 0 < share < 1:
        raise ValueError("give a share between 0 and 1, such as 0.95 or 95%.")
    return share


def cluster_count(text: str) -> int | tuple[int, int]:
    ends = [int(end) if end.strip().isdecimal() else 0 for end in text.split("-")]
    if len(ends) > 2 or not 1 <= ends[0] <= ends[-1]:
        raise ValueError("give a number from 1 up, or a range such as 4-8.")
    return ends[0] if ends[0] == ends[-1] else (ends[0], ends[1])


def cluster_size(text: str) -> float:
    if text.isdecimal() and int(text):
        return int(text)
    with suppress(ValueError):
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
        if 0 < share < 1:
            return share
    raise ValueError("give a number of rows such as 50, or a share of them such as 3%.")


_GROUPS = {
    "folder": [
        click.option(
            "--out",
            type=click.Path(path_type=Path),
            metavar="DIR",
            help="The folder for the results.  [default: the file's stem, a dash and the command]",
        ),
        click.option("--force", is_flag=True, help="Replace earlier results."),
        click.option("--json", is_flag=True, help="Print one JSON object instead of the summary."),
    ],
    "output": [
        click.option(
            "--format",
            type=click.Choice(FORMATS),
            help="The form of the resulting table. xlsx opens right in any spreadsheet.  "
            "[default: csv, or parquet for the labels of a Parquet table]",
        ),
        click.option(
            "--seed",
            "random_state",
            type=click.IntRange(min=0),
            default=0,
            metavar="N",
            help="The same seed gives the same result.  [default: 0]",
        ),
    ],
    "features": [
        click.option(
            "--columns",
            multiple=True,
            metavar="A,B",
            help="Use only these columns.",
        ),
        click.option(
            "--ignore",
            multiple=True,
            metavar="A,B",
            help="Leave these columns out, also of the report.",
        ),
        click.option(
            "--show",
            multiple=True,
            metavar="A,B",
            help="Let the report hold these columns, such as names, which are then no features.",
        ),
        click.option(
            "--use",
            type=click.Choice(["numeric", "all"]),
            help="Columns of every kind, or only numbers and vectors.  [default: all]",
        ),
        click.option(
            "--categorical", multiple=True, metavar="A,B", help="Read these columns as categories."
        ),
        click.option(
            "--text",
            multiple=True,
            metavar="A,B",
            help="Read these columns as free text, each to count as much as all others together.",
        ),
        click.option(
            "--embedder",
            metavar="NAME|DIR",
            help="A sentence model for text, such as Xenova/all-MiniLM-L6-v2, which is "
            "downloaded.  [default: none; words are counted]",
        ),
        click.option(
            "--text-weight",
            type=click.FloatRange(min=0, min_open=True),
            default=1.0,
            metavar="X",
            help="A factor on how much each text counts.  [default: 1]",
        ),
        click.option(
            "--scale",
            type=click.Choice(["standard", "auto", "robust", "quantile", "unit", "none"]),
            help="How to make columns comparable. 'auto' draws in long tails, and 'unit' is for "
            "embeddings.  [default: auto]",
        ),
    ],
    "labels": [
        click.option(
            "--labels",
            type=click.Choice(["one", "several"]),
            help="Whether a cell such as 'food, service' is one class or several labels.  "
            "[default: worked out from the cells]",
        ),
    ],
    "jobs": [
        click.option(
            "--find",
            metavar="CLASS",
            help="Search for a rare class: its likeliest rows come first, and you are told when "
            "to stop.",
        ),
        click.option(
            "--recall",
            type=proportion,
            default="0.95",
            metavar="SHARE",
            help="The share of that class which you want to find.  [default: 0.95]",
        ),
        click.option(
            "--draft",
            metavar="COLUMN",
            help="A column of labels that nobody has checked, as from a language model. The "
            "doubtful ones come first.",
        ),
    ],
    "embedder": [
        click.option(
            "--embedder",
            metavar="NAME|DIR",
            help="The model's sentence model, if it has moved or must be downloaded.",
        ),
    ],
    "file": [
        click.option(
            "--sep", type=_separator, metavar="CHAR", help="The separator, or 'tab' or 'space'."
        ),
        click.option("--decimal", type=_decimal, metavar="point|comma", help="The decimal mark."),
        click.option("--header", type=_header, metavar="N|none", help="The line of the header."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
        click.option("--encoding", type=_encoding, metavar="NAME", help="The text's encoding."),
        click.option(
            "--na",
            "na_values",
            multiple=True,
            metavar="CODE",
            help="A code that means 'missing', such as -200. Repeat it for more.",
        ),
        click.option(
            "--dates",
            "dayfirst",
            type=click.Choice(["day-first", "month-first"]),
            callback=lambda _, __, order: order and order == "day-first",
            help="How to read a date such as 01/02/2024.",
        ),
    ],
    "workers": [
        click.option(
            "--workers",
            type=click.IntRange(min=1),
            metavar="N",
            help="Share the work among N local Dask processes.",
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Share it on this Dask cluster."),
    ],
}


def with_settings(*groups: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add these groups of options to a command, and pass them to it as `settings`."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def gathering(**given: Any) -> None:
            options, own = (
                {f.name: given.pop(f.name) for f in fields(kind) if f.name in given}
                for kind in (Options, Settings)
            )
            function(settings=Settings(Options(**options), **own), **given)

        decorated: Callable[..., None] = gathering
        for option in reversed([option for group in groups for option in _GROUPS[group]]):
            decorated = option(decorated)
        return decorated

    return decorate

"""Which of a table's columns are used, and as what."""

import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from .._tables import limits, names, own
from .codec import AsText, Codec, Spelling, Wishes
from .kinds import codec_for
from .text.tokens import is_prose

_KINDS_LEFT_OUT = ("text", "dates or times", "categories")


class Choices(NamedTuple):
    """The parameters of `TableEncoder`, with every list a list."""

    columns: Sequence[Any] = ()
    ignore: Sequence[Any] = ()
    scale: str = "standard"
    spelling: Spelling = Spelling()
    use: str = "numeric"
    categorical: Sequence[Any] = ()
    text: Sequence[Any] = ()
    as_text: AsText = AsText()


class NoColumns(ValueError):
    """Every column is left out."""


def choose(frame: pd.DataFrame, choices: Choices) -> tuple[list[Codec], dict[str, str]]:
    """The codecs of the columns to use, and the reason for each that is left out."""
    present = list(frame.columns)
    asked, unwanted, categorical, text = (
        {names.find(str(name), present) for name in given}
        for given in (choices.columns, choices.ignore, choices.categorical, choices.text)
    )
    if torn := text & (unwanted | categorical):
        other = "left out" if min(torn) in unwanted else "a category"
        raise ValueError(f"Column {min(torn)!r} cannot be both text and {other}.")
    if choices.as_text.embedder is not None and not text:
        raise ValueError("An embedder needs a column to read: name it with --text, or text=[...].")
    ours, everything = own.added(frame, unwanted), choices.use == "all"
    named = asked | categorical | text

    def verdict(name: str) -> Codec | str:
        if name in unwanted:
            return "ignored on request"
        if asked and name not in named:
            return "not among the chosen columns"
        if name in ours and name not in named:
            return "added by protogrove"
        if name in text:
            return codec_for(frame[name], Wishes(frame, choices.spelling, text=choices.as_text))
        declared = everything and _is_categorical(frame[name].dtype)
        wishes = Wishes(frame, choices.spelling, everything, name in named)
        return codec_for(frame[name], wishes._replace(categorical=declared or name in categorical))

    verdicts = {name: verdict(name) for name in present}
    ignored = {name: reason for name, reason in verdicts.items() if isinstance(reason, str)}
    codecs = [codec for codec in verdicts.values() if not isinstance(codec, str)]
    if len(frame) == 1 and not codecs:
        raise ValueError("The table has only one row (1 sample), so no column varies.")
    if not codecs:
        reasons = names.listed(f"{name!r} ({why})" for name, why in ignored.items())
        kind = "" if everything else "numeric "
        more = not everything and further_columns(frame, ignored, choices.spelling)
        advice = ' Categories and dates count too with use="all", or --use all.' if more else ""
        if prose := prose_columns(frame, ignored):
            advice += f" For topics, give --text {shlex.quote(prose[0])}, or text=[{prose[0]!r}]."
        raise NoColumns(f"There is no {kind}column to use. Left out: {reasons}.{advice}")
    limits.check_columns(sum(codec.width for codec in codecs))
    return codecs, ignored


def _is_categorical(dtype: Any) -> bool:
    return dtype.type is pd.CategoricalDtype.type  # So it is for Arrow's dictionaries too.


def further_columns(frame: pd.DataFrame, ignored: dict[str, str], spelling: Spelling) -> list[str]:
    """Of the columns that are left out as no numbers, those that `use="all"` would take."""
    wishes = Wishes(frame, spelling._replace(dayfirst=True), everything=True)
    return [
        name
        for name, reason in ignored.items()
        if reason.startswith((*_KINDS_LEFT_OUT, "numbers with units"))
        and not isinstance(codec_for(frame[name], wishes), str)
    ]


def prose_columns(frame: pd.DataFrame, ignored: dict[str, str]) -> list[str]:
    """Of the columns that are left out for what they hold, those that look like free text."""
    unasked = [name for name, reason in ignored.items() if reason.startswith(("text", "identi"))]
    return [name for name in unasked if is_prose(frame[name])]

"""Which of a table's columns are used, and with which codec."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from .._core.errors import Option, OptionError
from .._tables import limits, names, own
from .categorical import Category, Choices, Flag, OneHot
from .codec import Codec, ColumnOptions, ParseOptions, TextOptions
from .numeric import Number, Vector
from .ordinal import Ordinal
from .temporal import Clock, Date, Duration
from .text.sentences import Sentences
from .text.tokens import is_prose
from .text.words import Words

# By their names in the model file, and in the order in which they are offered a column.
KINDS: dict[str, type[Codec]] = {
    "words": Words,
    "sentences": Sentences,
    "vector": Vector,
    "date": Date,
    "clock": Clock,
    "duration": Duration,
    "number": Number,
    "flag": Flag,
    "ordinal": Ordinal,
    "choices": Choices,
    "category": Category,
    "one-hot": OneHot,
}

_KINDS_LEFT_OUT = ("text", "dates or times", "categories")


def codec_for(column: pd.Series, options: ColumnOptions) -> Codec | str:
    """The codec, or the reason to leave the column out."""
    return next(filter(None, (kind.fit(column, options) for kind in KINDS.values())))


class EncoderOptions(NamedTuple):
    """The parameters of `TableEncoder`, with every list a list."""

    columns: Sequence[Any] = ()
    ignore: Sequence[Any] = ()
    scale: str = "auto"
    parsing: ParseOptions = ParseOptions()
    use: str = "all"
    categorical: Sequence[Any] = ()
    text: Sequence[Any] = ()
    text_options: TextOptions = TextOptions()
    as_given: bool = False  # for an estimator of bare numbers: no fill values, and no indicators


class NoColumns(OptionError):
    """Every column is left out."""


def choose(frame: pd.DataFrame, options: EncoderOptions) -> tuple[list[Codec], dict[str, str]]:
    """The codecs of the columns to use, and the reason for each that is left out."""
    present = list(frame.columns)
    asked, unwanted, categorical, text = (
        {names.find(str(name), present) for name in given}
        for given in (options.columns, options.ignore, options.categorical, options.text)
    )
    if torn := text & (unwanted | categorical):
        other = "left out" if min(torn) in unwanted else "a category"
        raise ValueError(f"Column {min(torn)!r} cannot be both text and {other}.")
    ours, all_kinds = own.added(frame, unwanted), options.use == "all"
    named = asked | categorical | text

    def outcome(name: str) -> Codec | str:
        if name in unwanted:
            return "ignored on request"
        if asked and name not in named:
            return "not among the chosen columns"
        if name in ours and name not in named:
            return "added by protogrove"
        if name in text:
            return codec_for(
                frame[name], ColumnOptions(frame, options.parsing, text=options.text_options)
            )
        declared = all_kinds and _is_categorical(frame[name].dtype)
        own_options = ColumnOptions(frame, options.parsing, all_kinds, name in named)
        own_options = own_options._replace(categorical=declared or name in categorical)
        found = codec_for(frame[name], own_options)
        return as_prose(name) if all_kinds and found == "text" else found

    def as_prose(name: str) -> Codec | str:
        unnamed = options.text_options._replace(named=False)
        return codec_for(frame[name], ColumnOptions(frame, options.parsing, text=unnamed))

    outcomes = {name: outcome(name) for name in present}
    if all_kinds and all(isinstance(found, str) for found in outcomes.values()):
        # With nothing else to go by, answers of two or three words are text too.
        unique = (name for name, why in outcomes.items() if str(why).startswith("identifier ("))
        outcomes |= {name: as_prose(name) for name in unique if is_prose(frame[name], 2)}
    ignored = {name: reason for name, reason in outcomes.items() if isinstance(reason, str)}
    codecs = [codec for codec in outcomes.values() if not isinstance(codec, str)]
    if len(frame) == 1 and not codecs:
        raise ValueError("The table has only one row (1 sample), so no column varies.")
    if not codecs:
        reasons = names.listed(f"{name!r} ({why})" for name, why in ignored.items())
        kind = "" if all_kinds else "numeric "
        more = not all_kinds and further_columns(frame, ignored, options.parsing)
        advice: list[str | Option] = [
            " Categories, dates and text count too with ",
            Option("use", "all"),
            ".",
        ]
        raise NoColumns(
            f"There is no {kind}column to use. Left out: {reasons}.", *(advice if more else [])
        )
    if options.text_options.embedder and not any(isinstance(c, Sentences) for c in codecs):
        raise OptionError("An embedder needs a column to read: name it in ", Option("text"), ".")
    limits.check_columns(sum(codec.width for codec in codecs))
    return codecs, ignored


def _is_categorical(dtype: Any) -> bool:
    return dtype.type is pd.CategoricalDtype.type  # So it is for Arrow's dictionaries too.


def further_columns(
    frame: pd.DataFrame, ignored: dict[str, str], parsing: ParseOptions
) -> list[str]:
    """Of the columns that are left out as no numbers, those that `use="all"` would take."""
    options = ColumnOptions(frame, parsing._replace(dayfirst=True), all_kinds=True)
    return [
        name
        for name, reason in ignored.items()
        if reason.startswith(_KINDS_LEFT_OUT)
        and (is_prose(frame[name]) or not isinstance(codec_for(frame[name], options), str))
    ]


def prose_columns(frame: pd.DataFrame, ignored: dict[str, str]) -> list[str]:
    """Of the columns that are left out for what they hold, those that look like free text."""
    unasked = [name for name, reason in ignored.items() if reason.startswith(("text", "identi"))]
    return [name for name in unasked if is_prose(frame[name])]

"""Choose a table's columns, and learn how to encode them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._tables import limits, names
from .codec import Codec, Wishes
from .encoding import Encoding, filled, read
from .frames import as_frame, has_names
from .kinds import codec_for
from .scale import Scale


class Choices(NamedTuple):
    """The parameters of `TableEncoder`, with every list a list."""

    columns: Sequence[Any] = ()
    ignore: Sequence[Any] = ()
    scale: str = "standard"
    na_values: Sequence[Any] = ()


def fit_encoding(X: Any, choices: Choices) -> Encoding:
    """For a table whose numbers have decimal points."""
    frame = as_frame(X)
    codecs, ignored = _choose(frame, choices)
    reading = read(codecs, [frame[codec.name] for codec in codecs], choices.na_values)
    medians = np.array([_median(column) for column in reading.values.T])
    measured = np.repeat([c.is_measured for c in codecs], [c.width for c in codecs])
    features = filled(reading.values[reading.usable], medians)
    return Encoding(
        n_columns=frame.shape[1],
        column_names=np.array(frame.columns, dtype=object) if has_names(X) else None,
        ignored=ignored,
        codecs=codecs,
        medians=medians,
        scale=Scale.fit(features, medians, measured, choices.scale),
    )


def _choose(frame: pd.DataFrame, choices: Choices) -> tuple[list[Codec], dict[str, str]]:
    """The codecs of the columns to use, and the reason for each that is left out."""
    present = list(frame.columns)
    asked = {names.find(str(name), present) for name in choices.columns}
    unwanted = {names.find(str(name), present) for name in choices.ignore}
    ours = names.added(present)

    def verdict(name: str) -> Codec | str:
        if name in unwanted:
            return "ignored on request"
        if asked and name not in asked:
            return "not among the chosen columns"
        if name in ours and name not in asked:
            return "added by protogrove"
        return codec_for(frame[name], Wishes(name in asked, choices.na_values))

    verdicts = {name: verdict(name) for name in present}
    ignored = {name: reason for name, reason in verdicts.items() if isinstance(reason, str)}
    codecs = [codec for codec in verdicts.values() if not isinstance(codec, str)]
    if len(frame) == 1 and not codecs:
        raise ValueError("The table has only one row (1 sample), so no column varies.")
    if not codecs:
        reasons = names.listed(f"{name!r} ({why})" for name, why in ignored.items())
        raise ValueError(f"There is no numeric column to use. Left out: {reasons}.")
    limits.check_columns(sum(codec.width for codec in codecs))
    return codecs, ignored


def _median(values: np.ndarray) -> float:
    given = values[~np.isnan(values)]
    return float(np.median(given)) if len(given) else 0.0

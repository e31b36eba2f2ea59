"""The kinds of column, and which one a column is."""

import pandas as pd

from .category import Category
from .clock import Clock
from .codec import Codec, Wishes
from .date import Date
from .duration import Duration
from .flag import Flag
from .number import Number
from .one_hot import OneHot
from .text.sentences import Sentences
from .text.words import Words
from .vector import Vector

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
    "category": Category,
    "one-hot": OneHot,
}


def codec_for(column: pd.Series, wishes: Wishes) -> Codec | str:
    """The codec, or the reason to leave the column out."""
    return next(filter(None, (kind.fit(column, wishes) for kind in KINDS.values())))

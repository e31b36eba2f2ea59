"""The kinds of column, and which one a column is."""

import pandas as pd

from .category import OneHot
from .codec import Codec, Wishes
from .number import Number
from .vector import Vector

# By their names in the model file, and in the order in which they are offered a column.
KINDS: dict[str, type[Codec]] = {"vector": Vector, "number": Number, "one-hot": OneHot}


def codec_for(column: pd.Series, wishes: Wishes) -> Codec | str:
    """The codec, or the reason to leave the column out."""
    return next(filter(None, (kind.fit(column, wishes) for kind in KINDS.values())))

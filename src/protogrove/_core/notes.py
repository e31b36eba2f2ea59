"""What a workflow learned of a fitted model, and keeps with it."""

from typing import Annotated

from .fields import Value, between, is_count, is_texts
from .records import Record


def _are_counts(value: object) -> bool:
    return isinstance(value, list) and all(map(is_count, value))


class Notes(Record):
    # Of the table that it learned from: the rows of each cluster or class,
    sizes: Annotated[list[int] | None, Value(_are_counts)] = None
    # and a distance from the prototypes that only `far_share` of the rows passed.
    reach: Annotated[float | None, Value(between(0, 1e300))] = None
    far_share: Annotated[float, Value(between(0, 1))] = 0.0
    names: Annotated[list[str] | None, Value(is_texts)] = None  # that people gave to the clusters

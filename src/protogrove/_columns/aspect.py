"""The ways in which a column can be told of. Most have one; a date also has its hour and so on."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from .._core.wording import number

Kind = Literal["number", "element", "date", "duration", "category", "cycle"]


class Aspect(NamedTuple):
    name: str  # such as "mass", "vector[3]" or "pickup (hour)"
    column: str
    kind: Kind = "number"
    describe: Callable[[float, int], str] = number  # a value, to so many digits
    # A category's value is a place in these. So is the whole part of a cycle's, which wraps around.
    levels: Sequence[str] = ()


def plain_aspects(names: Iterable[str]) -> list[Aspect]:
    return [Aspect(name, name) for name in names]

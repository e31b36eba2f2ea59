"""Which line of words holds the names."""

from itertools import pairwise

from .likeness import likeness
from .lines import Lines, count_filled, is_comment


def among_words(top: Lines, wide: list[int], body: list[list[str]]) -> tuple[int, int]:
    """With no numbers to go by, the header is unlike the rows, and titles are sparse or apart."""
    wide = [line for line in wide if not is_comment(top[line][0])] or wide
    above: list[int] = []
    for line in wide[:12]:
        alike = likeness(
            top[line], body[body.index(top[line]) + 1 :] if top[line] in body else body
        )
        if alike is not None and alike >= (0.5 if above else 0.75):
            break
        above.append(line)
    else:
        above = above[:1]  # No row shows where the data starts.
    if not above:
        return 0, wide[0]
    first = above[0]
    for earlier, line in pairwise(above):
        apart = line - earlier > 1 + "".join(top[earlier]).count("\n")
        if likeness(top[line], body[len(body) // 2 :]) == 0 and (
            apart
            or count_filled(top[line]) > count_filled(top[first]) + (not top[first][0].strip())
        ):
            first = line
    return first, first + 1


def names_among(titles: list[int], top: Lines, width: int) -> int:
    """A line of groups may stand above the names, and a line of units below them."""
    adjoining = [
        line for at, line in enumerate(titles) if titles[-1] - line == len(titles) - 1 - at
    ]
    fitting = [line for line in adjoining if len(top[line]) <= width + 1] or adjoining[:1]
    names = fitting[0]
    for line in fitting[1:]:
        names = line if _are_groups(top[names], top[line]) else names
    return names


def _are_groups(upper: list[str], lower: list[str]) -> bool:
    """Groups are fewer than their names. But a name may come twice, above wordier questions."""
    few, many = (len({cell for cell in row if cell.strip()}) for row in (upper, lower))
    if count_filled(upper) < count_filled(lower) or 3 * few < 2 * many:
        return few < many
    return (
        few < many and len("".join(lower)) <= 2 * len("".join(upper)) and not _is_bracketed(lower)
    )


def _is_bracketed(row: list[str]) -> bool:
    return all(cell.strip()[:1] in "([" for cell in row)

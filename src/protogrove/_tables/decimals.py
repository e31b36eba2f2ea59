"""Whether a comma in a number marks decimals or thousands."""

import pandas as pd

from . import cells


def decimal_commas(frame: pd.DataFrame, decimal: str | None, sep: str) -> list[str]:
    """The columns whose numbers have a decimal comma.

    `1,234` can be read both ways. Other cells of its column settle it, or else other columns.
    """
    if decimal == ".":
        return []
    lead, unsure = {}, {}  # by column: how many more cells a comma explains; a cell in doubt
    for name in frame:
        text = cells.as_text(frame[name])
        marked = text.filter(cells.matches(text, "[.,]"))
        point = cells.matches(marked, cells.WITH_POINT)
        comma = cells.matches(marked, cells.WITH_COMMA)
        if 2 * (point | comma).sum() >= len(marked):  # Dates such as 1.2.2020 are neither.
            lead[name] = int(comma.sum() - point.sum())
            if not lead[name] and (point & comma).any():
                unsure[name] = marked.filter(point & comma)[0].as_py()
    commas, points = max(lead.values(), default=0) > 0, min(lead.values(), default=0) < 0
    if decimal == "," or (commas and not points):
        return [name for name in frame if lead.get(name, 0) >= 0]
    for name, cell in unsure.items():
        # A lone point is a decimal point, except beside semicolons, as in much of Europe.
        if (commas or not points) and ("," in cell or sep == ";"):
            line = frame.index[frame[name] == cell][0]
            raise ValueError(
                f"Line {line:,}, column {name!r}: in {cell!r} the mark may part thousands or "
                "decimals. Name the decimal mark with --decimal point or --decimal comma."
            )
    return [name for name, value in lead.items() if value > 0]

"""Whether a comma in a number marks decimals or thousands."""

from typing import Any, NamedTuple

import pandas as pd

from . import cells

_CELLS = 200_000  # that are looked at


class Marks(NamedTuple):
    commas: list[Any]  # the columns whose numbers have a decimal comma
    unsure: dict[Any, str]  # by column, a cell that nothing settles


def decimal_marks(frame: pd.DataFrame, decimal: str | None = None, sep: str = ",") -> Marks:
    """`1,234` can be read both ways. Other cells of its column settle it, or else other columns."""
    if decimal == ".":
        return Marks([], {})
    lead, unsure = {}, {}  # by column: how many more cells a comma explains; a cell in doubt
    for name in frame:
        text = cells.as_text(frame[name].head(max(_CELLS // frame.shape[1], 100)))
        marked = text.filter(cells.matches(text, "[.,]"))
        point = cells.matches(marked, cells.WITH_POINT)
        comma = cells.matches(marked, cells.WITH_COMMA)
        if 2 * (point | comma).sum() >= len(marked):  # Dates such as 1.2.2020 are neither.
            lead[name] = int(comma.sum() - point.sum())
            if not lead[name] and (point & comma).any():
                unsure[name] = marked.filter(point & comma)[0].as_py()
    commas, points = max(lead.values(), default=0) > 0, min(lead.values(), default=0) < 0
    if decimal == "," or (commas and not points):
        return Marks([name for name in frame if lead.get(name, 0) >= 0], {})
    # A lone point is a decimal point, except beside semicolons, as in much of Europe.
    unsure = {name: cell for name, cell in unsure.items() if "," in cell or sep == ";"}
    return Marks([name for name in lead if lead[name] > 0], unsure if commas or not points else {})


def with_decimal_points(X: Any) -> tuple[Any, dict[str, str]]:
    """A DataFrame with the decimal commas in its text respelled, and the cells in doubt."""
    if not isinstance(X, pd.DataFrame):
        return X, {}
    other = [at for at, dtype in enumerate(X.dtypes) if not pd.api.types.is_numeric_dtype(dtype)]
    text = [at for at in other if pd.api.types.infer_dtype(X.iloc[:, at]) == "string"]
    commas, unsure = decimal_marks(X.iloc[:, text].set_axis(text, axis=1))
    X = X.copy(deep=False)
    for at in commas:
        X.isetitem(at, cells.with_decimal_point(cells.as_text(X.iloc[:, at])).to_pandas().array)
    return X, {str(X.columns[at]): cell for at, cell in unsure.items()}

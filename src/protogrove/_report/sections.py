"""Parts of a page that need no script: sections, tables and bar charts. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

import numpy as np
import pandas as pd

from .._core.wording import percent
from .._labelling.advice import Diagnostics
from .._tables import cells
from .._tables.vectors import vector_width
from .columns import short
from .data import ReportData

_CHARTED_CLASSES, _COLUMNS, _CELL_CHARACTERS = 40, 16, 300


class Html(str):
    """Markup. Any other string is text."""


def element(tag: str, *children: str, **attributes: str) -> Html:
    """`tag` may end in classes, as "p.hint" does."""
    name, *classes = tag.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    opening = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    return Html(f"<{name}{opening}>{inner}</{name}>")


def section(id: str, title: str, explanation: str, *content: str) -> Html:
    heading = element("h2", title), element("p.hint", explanation)
    return element("section", *heading, element("div.panel", *content), id=id)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], layout: str) -> Html:
    """`layout` has a letter for each column: left, right, or prose, which wraps."""
    kinds = [{"l": "", "r": ".numeric", "p": ".prose"}[letter] for letter in layout]
    head = (element(f"th{kind}", name, scope="col") for kind, name in zip(kinds, header))
    lines = (
        element("tr", *(element(f"td{kind}", cell) for kind, cell in zip(kinds, row)))
        for row in rows
    )
    whole = element("table", element("thead", element("tr", *head)), element("tbody", *lines))
    return element("div.scroller", whole, tabindex="0", role="group", **{"aria-label": title})


def bar(length: float, low: float = np.nan, high: float = np.nan) -> Html:
    """With a whisker from `low` to `high`. All are shares of the full width."""
    parts = [element("span.bar", style=f"width: {length:.2%}")]
    if high > low:
        parts.append(element("span.whisker", style=f"left: {low:.2%}; width: {high - low:.2%}"))
    return element("span.track", *parts)


def shares_section(diagnostics: Diagnostics) -> Html:
    shares = diagnostics.share_table().sort_values("share", ascending=False, kind="stable")
    widest, parts = np.nanmax(shares[["share", "high"]].to_numpy()) or 1, []
    for name, own, low, high in shares.iloc[:_CHARTED_CLASSES, :4].itertuples(index=False):
        interval = f" {percent(low)} to {percent(high)}" if high > low else ""
        parts += [
            element("span", short(name, 60), title=short(name, 1_000)),
            bar(own / widest, low / widest, high / widest),
            element("span.numeric", percent(own), element("span.size", interval)),
        ]
    whiskers = " The whiskers are 95% intervals." * bool((shares["high"] > shares["low"]).any())
    more = f" These are the {_CHARTED_CLASSES} largest." * (len(shares) > _CHARTED_CLASSES)
    noun = "label" if diagnostics.multilabel else "class"
    explanation = diagnostics.on_shares() + whiskers + more
    return section("shares", f"The share of each {noun}", explanation, element("div.bars", *parts))


def rows_table(
    title: str, report: ReportData, rows: pd.DataFrame, extra: dict[str, Sequence[str]]
) -> Html:
    """Rows of the table: their number, the `extra` columns, and the cells that a page may hold."""
    assert report.reader
    encoding = report.reader.encoding
    texts = [encoding.column_of(text, rows) for text in encoding.texts]
    others = [*(rows[name] for name in report.shown), *encoding.matched(rows)]
    own = {str(column.name): column for column in [*texts, *others] if not vector_width(column)}
    columns = {
        name: [short(cell, _CELL_CHARACTERS) for cell in cells.as_text(column).to_pylist()]
        for name, column in islice(own.items(), _COLUMNS)
    }
    header = [report.place.capitalize(), *extra, *(short(name, 40) for name in columns)]
    layout = "l" * (1 + len(extra)) + "p" * len(texts) + "l" * len(columns)
    return table(
        title, header, zip(map(str, rows.index), *extra.values(), *columns.values()), layout
    )

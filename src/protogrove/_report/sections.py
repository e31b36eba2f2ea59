"""Parts of a page that need no script: sections, tables and bar charts. All text is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice

import numpy as np
import pandas as pd

from .._core.wording import percent
from .._labelling.advice import Diagnostics
from .._labelling.finding import Search
from .._tables import cells
from .._tables.vectors import vector_width
from .columns import short
from .data import ReportData

_FITTED_COLUMNS = 6  # A table of fewer wraps its text, and needs no scrolling.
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
    return element(
        "div.scroller" + ".fitted" * (len(header) < _FITTED_COLUMNS),
        whole,
        tabindex="0",
        role="group",
        **{"aria-label": title},
    )


def bar(length: float, low: float = np.nan, high: float = np.nan) -> Html:
    """With a whisker from `low` to `high`. All are shares of the full width."""
    parts = [element("span.bar", style=f"width: {length:.2%}")]
    if high > low:
        parts.append(element("span.whisker", style=f"left: {low:.2%}; width: {high - low:.2%}"))
    return element("span.track", *parts)


def shares_section(diagnostics: Diagnostics) -> Html:
    shares = diagnostics.share_table().sort_values("share", ascending=False, kind="stable")
    widest, parts = np.nanmax(shares[["share", "high"]].to_numpy()) or 1, []
    for at, name, own, low, high in shares.iloc[:_CHARTED_CLASSES, :4].itertuples():
        interval = f" {percent(low)} to {percent(high)}" if high > low else ""
        interval += (
            f" (drafts: {percent(draft.shares[at])})" if (draft := diagnostics.draft) else ""
        )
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


def search_section(search: Search) -> Html:
    """Finds against rows read."""
    left, right, top, bottom = 56, 704, 14, 264
    most = max(search.found, 1) * 1.1

    def x(read: float) -> str:
        return f"{left + (right - left) * read / search.n_rows:.1f}"

    def y(finds: float) -> str:
        return f"{bottom - (bottom - top) * finds / most:.1f}"

    def text(words: str, x: float | str, y: float | str, anchor: str, **more: str) -> Html:
        return element("text", words, x=str(x), y=str(y), **{"text-anchor": anchor}, **more)

    (read, finds), *rest = search.curve()
    steps = f"M{x(read)},{y(finds)}" + "".join(f"H{x(read)}V{y(finds)}" for read, finds in rest)
    parts = [
        element("path.rule", d=f"M{left},{top}V{bottom}H{right}"),
        *(element("path.grid", d=f"M{left},{y(at)}H{right}") for at in _ticks(most)[1:]),
        *(text(f"{at:,}", left - 8, y(at), "end", dy="4") for at in _ticks(most)),
        *(text(f"{at:,}", x(at), bottom + 18, "middle") for at in _ticks(search.n_rows)),
        text("Rows read", (left + right) / 2, bottom + 38, "middle"),
        text("Finds", -(top + bottom) / 2, 14, "middle", transform="rotate(-90)"),
        element("path.chance", d=f"M{left},{bottom}L{right},{y(search.found)}"),
        element("path.finds", d=steps),
        element("circle", cx=x(search.n_read), cy=y(search.found), r="4"),
    ]
    described = {"aria-label": "".join(search.headline())}
    chart = element("svg.search", *parts, viewBox="0 0 720 310", role="img", **described)
    explanation = (
        "The curve flattens as the finds run out. In a random order, as many finds would have come "
        "along the dashed line."
    )
    return section("search", "Finds against rows read", explanation, chart)


def _ticks(most: float) -> range:
    steps = (first * 10**power for power in range(12) for first in (1, 2, 5))
    return range(0, int(most) + 1, next(step for step in steps if most <= 7 * step))


def rows_table(
    title: str, report: ReportData, rows: pd.DataFrame, extra: Mapping[str, Sequence[str]]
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

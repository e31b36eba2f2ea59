"""The report on new rows: then against now, what moved, and what is new."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._core.wording import counted, percent, share
from .._describe.drift import Drift
from .columns import short
from .data import ReportData
from .headlines import Opening
from .page import render_static
from .sections import Html, bar, element, rows_table, section, table

_MOST_GROUPS, _MOST_COLUMNS, _MOST_NEW = 60, 20, 10
_METHOD = (
    "The model keeps counts and a blurred sample of the rows that it learned from. A change is "
    "reported if an exact test is sure of it and it is large enough to matter. About one in a "
    "hundred rows of the old kind is marked unfamiliar by chance."
)


def render_new_rows(
    report: ReportData, drift: Drift, names: Sequence[str], before: Sequence[int] | None
) -> str:
    """`names` and the sizes `before` are those of the clusters or classes."""
    noun = "cluster" if report.model.classes is None else "class"
    sections = [
        *(_new_group(report, drift, at) for at in range(min(len(drift.new_groups), _MOST_NEW))),
        _groups(report, drift, noun, names, before),
        _columns(drift),
        _unfamiliar(report, drift),
    ]
    heading, sentence = drift.headline()
    more = list(drift.on_new_rows())
    opening = Opening(
        f"{heading} in {counted(report.n_rows, 'row')}",
        " ".join([f"{sentence.capitalize()}.", *more]),
        _METHOD,
    )
    held = "those that it lists. Share it only as you would share them."
    return render_static(report, opening, sections, held)


def _new_group(report: ReportData, drift: Drift, at: int) -> Html:
    group = drift.new_groups[at]
    title = f"New group {at + 1}: {counted(group.rows, 'row')} ({share(group.rows, report.n_rows)})"
    examples = rows_table(title, report, group.examples, {})
    return section(f"new-{at + 1}", title, group.description, examples)


def _groups(
    report: ReportData, drift: Drift, noun: str, names: Sequence[str], before: Sequence[int] | None
) -> Html:
    sizes = np.array(report.predicted.group_sizes)
    now = sizes / max(report.n_rows, 1)
    then = np.array(before) / max(sum(before), 1) if before else np.full(len(now), np.nan)
    widest, changed = np.nanmax([now, then]) or 1, {change.at for change in drift.groups}
    lines = [
        [
            short(names[at]),
            f"{sizes[at]:,}",
            percent(then[at]) if before else "",
            percent(now[at]),
            element(
                "span",
                *[element("span.then", bar(then[at] / widest))] * bool(before),
                bar(now[at] / widest),
            ),
            ("grew" if now[at] > then[at] else "shrank") * (at in changed),
        ]
        for at in np.argsort(-np.fmax(now, then), kind="stable")[:_MOST_GROUPS]
    ]
    header = [noun.capitalize(), "Rows", "Then", "Now", "", ""]
    explanation = "Each one's share of the rows. The gray bars are then." if before else ""
    return section("groups", "Then and now", explanation, table("Groups", header, lines, "lrrrll"))


def _columns(drift: Drift) -> str:
    lines = [
        [short(one.name), short(one.what), share(one.before, 1), share(one.now, 1)]
        for one in drift.columns[:_MOST_COLUMNS]
    ]
    content = table("Columns", ["Column", "Rows that are", "Then", "Now"], lines, "llrr")
    explanation = "The most changed first. Look for a changed unit or code."
    return section("columns", "Columns that moved", explanation, content) if lines else ""


def _unfamiliar(report: ReportData, drift: Drift) -> str:
    rows: pd.DataFrame | None = drift.unfamiliar_examples
    if rows is None or rows.empty:
        return ""
    title = "Other unfamiliar rows" if drift.new_groups else "Unfamiliar rows"
    explanation = "Some of the rows that lie far from all that the model learned from."
    return section("unfamiliar", title, explanation, rows_table(title, report, rows, {}))

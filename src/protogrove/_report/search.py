"""The report on a search for one class."""

import pandas as pd

from .._labelling.advice import Diagnostics
from .data import ReportData
from .headlines import Opening
from .page import render_static
from .sections import element, rows_table, search_section, section, shares_section

_METHOD = (
    "After each round, a model of the labels so far ranks the unread rows, and the likeliest are "
    "read next. A long stretch with few finds then rules out that many are left, by a "
    "hypergeometric test. That holds if the ranking is no worse than chance and the labels are "
    "right. A kind of find that is unlike all known ones may still come last."
)


def render_search(report: ReportData, found: Diagnostics, likeliest: pd.DataFrame) -> str:
    """`likeliest` are the unread rows that would be offered next."""
    search = found.search
    assert search
    sections = [search_section(search)]
    if warnings := list(found.warnings()):
        sections.append(
            section("quality", "Look at this", "", *(element("p", w) for w in warnings))
        )
    if len(likeliest):
        title, explanation = "The next rows to read", "They have no label yet."
        sections.append(
            section("next", title, explanation, rows_table(title, report, likeliest, {}))
        )
    if found.evaluation.audited:
        sections.append(shares_section(found))
    summary = " ".join([*search.sentences(), search.advice])
    held = "those that it lists. Share it only as you would share them."
    return render_static(
        report, Opening("".join(search.headline()), summary, _METHOD), sections, held
    )

"""The report on drafts: how many are right, what they confuse, and the corrected shares."""

import pandas as pd

from .._core.wording import share
from .._labelling.advice import Diagnostics
from .columns import short
from .data import ReportData
from .headlines import Opening
from .page import render_static
from .sections import element, rows_table, section, shares_section, table

_METHOD = (
    "Models that never saw a row say which class its features suggest. That is weighed against its "
    "draft, and corrected by what the checked rows show of the drafts' errors. A checked label "
    "always stands. The accuracy and the shares rest on the audit rows, which were drawn at random."
)


def render_drafts(
    report: ReportData, found: Diagnostics, doubtful: pd.DataFrame, said: pd.DataFrame
) -> str:
    """`doubtful` are the rows to check next, and `said` their `Diagnostics.comparison`."""
    quality = found.draft
    assert quality
    sections = []
    if len(pairs := quality.confusion_table()):
        header = [name.capitalize() for name in pairs]
        listed = table("Confusions", header, pairs.map(short, most=60).to_numpy().tolist(), "llrr")
        explanation = "The corrections so far. Those that are commonest in the audit come first."
        sections.append(section("confusions", "What the drafts confuse", explanation, listed))
    sections.append(shares_section(found))
    accuracy = [f"{''.join(found.headline())}.", *found.on_accuracy()] * found.evaluation.audited
    accepted = [". ".join(found.on_acceptance())] if found.acceptance else []
    paragraphs = (element("p", s) for s in [*accuracy, *accepted, *found.warnings(), found.advice])
    sections.append(section("quality", "How far to trust the predictions", "", *paragraphs))
    if len(doubtful):
        extra = {
            "Draft": list(map(short, said["given"])),
            "Predicted": list(map(short, said["predicted"])),
            "Confidence": [share(min(own, 0.999), 1) for own in said["confidence"]],
        }
        title, explanation = "The next drafts to check", "They are the likeliest to be wrong."
        sections.append(
            section("next", title, explanation, rows_table(title, report, doubtful, extra))
        )
    opening = Opening("".join(quality.headline()), " ".join(quality.sentences()), _METHOD)
    held = "those that it lists. Share it only as you would share them."
    return render_static(report, opening, sections, held)

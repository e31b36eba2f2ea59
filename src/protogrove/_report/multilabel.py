"""The report on a model with several labels a row."""

import numpy as np
import pandas as pd

from .._classify.view import ClassifierView
from .._core.wording import counted, share
from .._describe.outline import GroupDescriber
from .._describe.traits import KEYWORD
from .._labelling.advice import Diagnostics
from .._labelling.evaluation import Decisions
from .._tables.target import label_cells
from .columns import short
from .data import TOP_ROWS, PredictedRows, ReportData, highest, topics_of, variables_of
from .headlines import Opening
from .page import render_static
from .sections import Html, bar, element, rows_table, section, shares_section, table

_MOST_LABELS, _MOST_PAIRS, _FEWEST_TOGETHER = 60, 12, 5


def render_multilabel(report: ReportData, model: ClassifierView, found: Diagnostics) -> str:
    rows = PredictedRows.of_report(report)
    said = Decisions.of(model.probabilities(rows.X), model.threshold)
    chosen, known = said.chosen.copy(), found.index.get_indexer(rows.rows.index)
    given = found.evaluation.given[known[known >= 0]]
    chosen[known >= 0] = np.where(given >= 0, given > 0, chosen[known >= 0])
    sample = rows.take(np.flatnonzero(rows.fair))
    sections = [
        shares_section(found),
        _labels(report, found, sample, chosen[rows.fair]),
        _pairs(model.classes, chosen[rows.fair]),
        _accuracy(found),
        _uncertain(report, model, rows.rows[known < 0], said.take(known < 0)),
        _suspects(report, found, rows.rows),
    ]
    held = "those that it lists. Share it only as you would share them."
    return render_static(report, _opening(report, model, found), sections, held)


def _opening(report: ReportData, model: ClassifierView, found: Diagnostics) -> Opening:
    given, labels = report.n_rows - found.n_blank, counted(len(model.classes), "label")
    headline = f"{counted(found.n_blank, 'row')} labelled from {counted(given, 'example')}"
    method = (
        f"{model.method} sums up the rows with each label, and those without it, in prototypes. A "
        f"row gets each label whose probability is above {model.threshold:.0%}, which balances "
        "missed labels against wrong ones."
    )
    summary = f"Each row has any of {labels}, or none. {''.join(found.headline())}."
    summary += " A row counts as right only if all of its labels are."
    return Opening(headline if found.n_blank else f"{given:,} rows with {labels}", summary, method)


def _labels(
    report: ReportData, found: Diagnostics, sample: PredictedRows, chosen: np.ndarray
) -> Html:
    variables, topics = variables_of(report)[0], topics_of(report, sample)
    describer = GroupDescriber(sample.rows, sample.values, variables, sample.leaf, topics)
    scores, lines = found.class_table(_MOST_LABELS), []
    for at, line in scores.iterrows():
        inside = chosen[:, at]
        traits = describer.traits(inside, ~inside) if 0 < inside.sum() < len(inside) else []
        words = ", ".join(one.phrase if one.level == KEYWORD else str(one) for one in traits)
        lines.append([short(line["label"]), words, line["precision"], line["recall"]])
    source = "audit rows" if found.evaluation.audited else "given labels"
    explanation = (
        "Precision is how often a predicted label is right, and recall how often a true one is "
        f"found. Both are measured on the {source}, while those were hidden."
    ) + " In brackets are 95% intervals." * (found.evaluation.audited or not found.n_blank)
    header = ["Label", "What sets its rows apart", "Precision", "Recall"]
    return section("labels", "The labels", explanation, table("Labels", header, lines, "lprr"))


def _pairs(classes: np.ndarray, chosen: np.ndarray) -> Html:
    """The pairs with the highest correlation."""
    both, sizes = chosen.T.astype(float) @ chosen, chosen.sum(axis=0)
    spread = np.sqrt(np.maximum(sizes * (len(chosen) - sizes), 1.0))
    correlation = (len(chosen) * both - np.outer(sizes, sizes)) / np.outer(spread, spread)
    correlation = np.triu(correlation * (both >= _FEWEST_TOGETHER), 1).ravel()
    lines = []
    for at in highest(correlation, min(_MOST_PAIRS, int(np.sum(correlation > 0)))):
        rare, common = sorted(divmod(at, len(classes)), key=sizes.__getitem__)
        together = both[rare, common]
        without = share(sizes[common] - together, len(chosen) - sizes[rare])
        names = short(classes[rare]), short(classes[common])
        lines.append([*names, bar(together / sizes[rare]), share(together, sizes[rare]), without])
    header = ["Rows with", "also have", "", "in", "and other rows in"]
    content = table("Pairs", header, lines, "lllrr") if lines else element("p", "No two labels do.")
    return section("pairs", "Labels that go together", "By given and predicted labels.", content)


def _accuracy(found: Diagnostics) -> Html:
    accepted = [". ".join(found.on_acceptance())] if found.acceptance else []
    advice = [*found.on_last_round(), found.advice] if found.n_blank else []
    sentences = [*found.on_accuracy(), *accepted, *found.warnings(), *advice]
    paragraphs = (element("p", sentence) for sentence in sentences)
    return section("quality", "How far to trust the labels", "", *paragraphs)


def _uncertain(
    report: ReportData, model: ClassifierView, rows: pd.DataFrame, said: Decisions
) -> str:
    if rows.empty:
        return ""
    least = said.take(at := highest(-said.confidence))
    extra = {
        "Predicted": label_cells(least.chosen, model.classes, True).tolist(),
        "Confidence": [share(own, 1) for own in least.confidence],
    }
    title, explanation = "The least certain rows", "They are the ones to check first."
    return section("uncertain", title, explanation, rows_table(title, report, rows.iloc[at], extra))


def _suspects(report: ReportData, found: Diagnostics, rows: pd.DataFrame) -> str:
    suspects = found.suspects[found.suspects.index.isin(rows.index)].head(TOP_ROWS)
    if suspects.empty:
        return ""
    extra = {"Given": suspects["given"].tolist(), "Looks like": suspects["predicted"].tolist()}
    title = "Given labels worth a second look"
    explanation = (
        "With their labels hidden, the model firmly gave these rows others. The result keeps their "
        f"labels, and marks {counted(len(found.suspects), 'row')} in the column suspect."
    )
    listed = rows_table(title, report, rows.loc[suspects.index], extra)
    return section("disputed", title, explanation, listed)

"""The report on a classifier."""

from typing import Any

import numpy as np
import pandas as pd

from .._classify.view import ClassifierView
from .._describe.topics import nearest_labelled
from .._labelling.advice import Diagnostics
from .._rows.sampling import rank_in_group, subset
from . import headlines
from .columns import computed_values, short, title
from .data import TOP_ROWS, PredictedRows, ReportData, highest, in_table_units, topics_of
from .explorer import Explorer
from .headlines import Opening
from .hierarchy import Hierarchy

_PROTOTYPES = 300
_IMPORTANCES = 15
_NEAREST_CHARACTERS, _LABELLED_ROWS = 200, 20_000
_CONFUSED_CLASSES = 20


def of_classes(report: ReportData, model: ClassifierView) -> tuple[Opening, dict[str, Any]]:
    sample = PredictedRows.of_report(report)
    (truth, guess), held_out = _checked(report), report.diagnostics is not None
    judged = report.diagnostics.evaluation.scored if report.diagnostics else slice(None)
    given = _codes(model, report.given, sample)
    sample = sample._replace(leaf=np.where(given >= 0, given, sample.leaf))
    hierarchy = Hierarchy.of_classes(report.predicted.sizes.astype(float))
    wanted = np.concatenate(
        [_least_certain(report, model, sample), _disputed(report, model, sample, guess)]
    )
    explorer = Explorer(report, sample, hierarchy, wanted)
    sample = explorer.sample
    checked = _codes(model, guess, sample)
    uncertain, disputed = (
        _least_certain(report, model, sample),
        _disputed(report, model, sample, guess),
    )
    data = explorer.data() | {
        "noun": "class",
        "target": title(report.labels.target if report.labels else "label"),
        "classes": [title(name) for name in model.classes],
        "given": (_codes(model, report.given, sample) >= 0).astype(int).tolist(),
        "confusion": confusion(pd.Index(model.classes), truth[judged], guess[judged])
        | {"heldOut": held_out},
        "trust": report.diagnostics and _diagnostics_data(report.diagnostics),
        "importances": _importances(model, explorer),
        "prototypes": _prototypes(report, model, explorer),
        "uncertain": _uncertain(model, explorer, uncertain),
        "nearest": _nearest_texts(explorer, model, [*uncertain, *disputed]),
        "disputed": [
            {"row": row, "guess": int(checked[row]), "belief": belief}
            for row, belief in zip(disputed.tolist(), _belief(model, sample, disputed).tolist())
        ],
        "nSuspects": len(report.diagnostics.suspects) if report.diagnostics else 0,
        "result": _in_result(report, sample, np.concatenate([uncertain, disputed])),
    }
    right = truth.to_numpy(object) == guess.to_numpy(object)
    return headlines.of_labels(report, model, right), data


def _checked(report: ReportData) -> tuple[pd.Series, pd.Series]:
    """Given labels, and the predictions for the same rows: out of fold, if there are such."""
    if report.diagnostics:
        guesses = report.diagnostics.guesses()
        return guesses["given"], guesses["predicted"]
    if report.labels and report.labels.predicted is not None:
        return report.labels.values, report.labels.predicted
    return (pd.Series([], dtype=object),) * 2


def _codes(model: ClassifierView, labels: pd.Series | None, sample: PredictedRows) -> np.ndarray:
    """The class number that `labels` has for each row of the sample, or -1."""
    if labels is None:
        return np.full(len(sample.X), -1)
    own = labels[labels.index.isin(sample.rows.index)]
    codes = pd.Series(pd.Index(model.classes).get_indexer(own), own.index)
    return codes.reindex(sample.rows.index, fill_value=-1).to_numpy()


def _least_certain(report: ReportData, model: ClassifierView, sample: PredictedRows) -> np.ndarray:
    """Among the rows with no label, if there are any."""
    blank = _codes(model, report.given, sample) < 0
    among = np.flatnonzero(blank | ~blank.any())
    return among[highest(sample.score[among])]


def _disputed(
    report: ReportData, model: ClassifierView, sample: PredictedRows, guess: pd.Series
) -> np.ndarray:
    """Rows whose labels look wrong or, with no evaluation, that the model would label otherwise."""
    if report.diagnostics:  # in the order of the printed summary
        rows = sample.rows.index.get_indexer(report.diagnostics.held_out_suspects().index)
        return rows[rows >= 0][:TOP_ROWS]
    given, checked = _codes(model, report.given, sample), _codes(model, guess, sample)
    rows = np.flatnonzero((given >= 0) & (checked >= 0) & (given != checked))
    return rows[highest(-_belief(model, sample, rows))]


def _belief(model: ClassifierView, sample: PredictedRows, rows: np.ndarray) -> np.ndarray:
    """In the rows' own labels: the `confidence` of the written table."""
    if not len(rows):
        return np.empty(0)
    return model.probabilities(sample.X[rows])[np.arange(len(rows)), sample.leaf[rows]].round(4)


def _in_result(
    report: ReportData, sample: PredictedRows, rows: np.ndarray
) -> dict[str, Any] | None:
    """Titles, skipped lines and cells of several lines put a row elsewhere than in the input."""
    if report.output is None:
        return None
    (file, shifts), lines = report.output, sample.rows.index[rows]
    found = lines + shifts.to_numpy()[shifts.index.searchsorted(lines, "right") - 1]
    numbers = dict(zip(rows.tolist(), found.tolist()))
    return {"file": file, "rows": numbers, "differ": bool(shifts.any())}


def _uncertain(model: ClassifierView, explorer: Explorer, rows: np.ndarray) -> list[dict[str, Any]]:
    """Each row's two likeliest classes and, if the model can say, the feature that tipped it."""
    X = explorer.sample.X[rows]
    found = [
        {"row": row, "guesses": [(int(c), round(float(p[c]), 6)) for c in highest(p, 2)]}
        for row, p in zip(rows.tolist(), model.probabilities(X))
    ]
    if model.reasons:
        for entry, evidence in zip(found, map(explorer.by_variable, model.reasons.evidence(X))):
            entry["why"] = explorer.names[at := evidence.argmax()] if evidence.max() > 0 else ""
            if entry["why"] and np.isnan(explorer.sample.values[entry["row"], at]):
                entry["isBlank"] = True
    return found


def _nearest_texts(
    explorer: Explorer, model: ClassifierView, rows: list[int]
) -> dict[int, tuple[int, str]]:
    """By row, the class and the text of the nearest other row that has a label."""
    report, sample = explorer.report, explorer.sample
    if explorer.topics is None or report.labels is None or report.labels.rows.empty:
        return {}
    some = subset(len(report.labels.rows), _LABELLED_ROWS, np.random.default_rng(0))
    labelled = PredictedRows.of(model, report.reader, report.labels.rows.iloc[some])
    if (topics := topics_of(report, labelled)) is None:
        return {}
    own = labelled.rows.index.get_indexer(sample.rows.index[rows])
    nearest = nearest_labelled(sample.X[rows], labelled.X, own).tolist()
    classes = _codes(model, report.given, labelled).tolist()
    return {
        int(row): (classes[at], short(topics.text(at), _NEAREST_CHARACTERS))
        for row, at in zip(rows, nearest)
        if at >= 0
    }


def _importances(model: ClassifierView, explorer: Explorer) -> dict[str, Any]:
    scores = (
        explorer.by_variable(model.reasons.importances)
        if model.reasons
        else explorer.separation.mean(axis=0)
    )
    shares = scores / (scores.sum() or 1)
    shown = [f for f in highest(shares, _IMPORTANCES) if shares[f] > 0]
    top = [(explorer.names[f], round(float(shares[f]), 4)) for f in shown]
    return {"learned": model.reasons is not None, "shares": top}


def _prototypes(report: ReportData, model: ClassifierView, explorer: Explorer) -> dict[str, Any]:
    """Where there are too many to show, every class gets the same room."""
    codes = model.prototype_classes
    shown = np.argsort(rank_in_group(codes), kind="stable")[:_PROTOTYPES]
    shown = shown[np.lexsort((shown, codes[shown]))]
    values = in_table_units(report, model.prototypes[shown])
    return {
        "count": len(codes),
        "numbers": shown.tolist(),
        "classes": codes[shown].tolist(),
        "overview": explorer.projected(model.prototypes[shown]),
        "values": [computed_values(explorer.variables[f], values[:, f]) for f in explorer.features],
    }


def _diagnostics_data(diagnostics: Diagnostics) -> dict[str, Any]:
    accepted = [". ".join(diagnostics.on_acceptance())] if diagnostics.acceptance else []
    return {
        "audited": diagnostics.evaluation.audited,
        "sentences": [*diagnostics.on_accuracy(), *accepted, *diagnostics.warnings()],
        "curve": diagnostics.evaluation.curve,
        "progress": [*diagnostics.on_last_round(), diagnostics.advice]
        if diagnostics.n_blank
        else [],
    }


def confusion(classes: pd.Index, truth: pd.Series, guess: pd.Series) -> dict[str, Any]:
    """Counts by given and predicted class. The class -1 gathers the least confused and unknown."""
    codes = [classes.get_indexer(labels) for labels in (truth, guess)]
    both, wrong = np.concatenate(codes), np.tile(codes[0] != codes[1], 2)
    mistakes = np.bincount(both[wrong & (both >= 0)], minlength=len(classes))
    shown = np.sort(highest(mistakes, _CONFUSED_CLASSES))
    places = [pd.Index(shown).get_indexer(own) for own in codes]
    if any((own < 0).any() for own in places):
        shown = np.append(shown, -1)
    matrix = np.zeros((len(shown), len(shown)), np.int64)
    np.add.at(matrix, tuple(places), 1)
    return {"classes": shown.tolist(), "counts": matrix.tolist(), "recall": _recall(*codes)}


def _recall(given: np.ndarray, guess: np.ndarray) -> list[dict[str, int]]:
    """For each class, the worst first: its rows, those found, and what most others were called."""
    found = []
    for code, said in pd.Series(guess).groupby(given):
        wrong = said[said != code]
        rival = int(wrong.mode()[0]) if len(wrong) else -1
        found += [
            {"given": code, "rows": len(said), "right": len(said) - len(wrong), "rival": rival}
        ]
    return sorted(
        (one for one in found if one["given"] >= 0), key=lambda one: one["right"] / one["rows"]
    )

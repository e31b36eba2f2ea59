"""The report on a classifier."""

from typing import Any

import numpy as np
import pandas as pd

from .._classify.labelling import Labelling
from .._describe.likeness import nearest_labelled
from .._rows.sampling import subset, turns
from . import wording
from .columns import computed_values, short, title
from .explorer import Explorer
from .hierarchy import Hierarchy
from .mistakes import confusion, trust_data
from .sample import Sample, highest, in_table_units, topics_of
from .study import Study
from .wording import Finding

_PROTOTYPES = 300
_IMPORTANCES = 15
_NEAREST_CHARACTERS, _LABELLED_ROWS = 200, 20_000


def of_classes(study: Study, model: Labelling) -> tuple[Finding, dict[str, Any]]:
    sample = Sample.of_study(study)
    truth, guess, held_out = _checked(study, model, sample)
    judged = study.trust.assessment.judges if study.trust else slice(None)
    given = _codes(model, study.given, sample)
    sample = sample._replace(leaf=np.where(given >= 0, given, sample.leaf))
    hierarchy = Hierarchy.of_classes(_sizes(study, model, sample))
    wanted = np.concatenate(
        [_least_certain(study, model, sample), _disputed(study, model, sample, guess)]
    )
    explorer = Explorer(study, sample, hierarchy, wanted)
    sample = explorer.sample
    checked = _codes(model, guess, sample)
    uncertain, disputed = (
        _least_certain(study, model, sample),
        _disputed(study, model, sample, guess),
    )
    data = explorer.data() | {
        "noun": "class",
        "target": title(study.target),
        "classes": [title(name) for name in model.classes],
        "given": (_codes(model, study.given, sample) >= 0).astype(int).tolist(),
        "confusion": confusion(pd.Index(model.classes), truth[judged], guess[judged])
        | {"heldOut": held_out},
        "trust": study.trust and trust_data(study.trust),
        "importances": _importances(model, explorer),
        "prototypes": _prototypes(study, model, explorer),
        "uncertain": _uncertain(model, explorer, uncertain),
        "nearest": _nearest_texts(explorer, model, [*uncertain, *disputed]),
        "disputed": [
            {"row": row, "guess": int(checked[row]), "belief": belief}
            for row, belief in zip(disputed.tolist(), _belief(model, sample, disputed).tolist())
        ],
        "result": _in_result(study, sample, np.concatenate([uncertain, disputed])),
    }
    right = truth.to_numpy(object) == guess.to_numpy(object)
    return wording.of_labels(study, model, right, held_out), data


def _checked(study: Study, model: Labelling, sample: Sample) -> tuple[pd.Series, pd.Series, bool]:
    """Given labels, the predictions for the same rows, and whether those rows were held out."""
    if study.trust:
        guesses = study.trust.guesses()
        return guesses["given"], guesses["predicted"], True
    given = pd.Series([], dtype=object) if study.given is None else study.given
    if study.checked is not None:
        guess, held_out = study.checked.dropna(), study.cross_validated
    else:
        guess, held_out = pd.Series(model.classes[sample.leaf], sample.rows.index), False
    both = given.index.intersection(guess.index)
    return given.loc[both], guess.loc[both], held_out


def _codes(model: Labelling, labels: pd.Series | None, sample: Sample) -> np.ndarray:
    """The class number that `labels` has for each row of the sample, or -1."""
    if labels is None:
        return np.full(len(sample.X), -1)
    own = labels[labels.index.isin(sample.rows.index)]
    codes = pd.Series(pd.Index(model.classes).get_indexer(own), own.index)
    return codes.reindex(sample.rows.index, fill_value=-1).to_numpy()


def _sizes(study: Study, model: Labelling, sample: Sample) -> np.ndarray:
    if study.sizes is not None:
        return np.asarray(study.sizes, np.float64)
    counts = np.bincount(sample.leaf[sample.fair], minlength=len(model.classes))
    return counts * study.n_rows / counts.sum()


def _least_certain(study: Study, model: Labelling, sample: Sample) -> np.ndarray:
    """Among the rows with no label, if there are any."""
    blank = _codes(model, study.given, sample) < 0
    among = np.flatnonzero(blank | ~blank.any())
    return among[highest(sample.oddness[among])]


def _disputed(study: Study, model: Labelling, sample: Sample, guess: pd.Series) -> np.ndarray:
    """Rows for which the check gave another class than their label."""
    given, checked = _codes(model, study.given, sample), _codes(model, guess, sample)
    rows = np.flatnonzero((given >= 0) & (checked >= 0) & (given != checked))
    if study.trust:  # in the order of the printed summary
        return rows[
            highest(study.trust.guesses()["confidence"][sample.rows.index[rows]].to_numpy())
        ]
    return rows[highest(-_belief(model, sample, rows))]


def _belief(model: Labelling, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """In the rows' own labels: the `confidence` of the written table."""
    if not len(rows):
        return np.empty(0)
    return model.probabilities(sample.X[rows])[np.arange(len(rows)), sample.leaf[rows]].round(4)


def _in_result(study: Study, sample: Sample, rows: np.ndarray) -> dict[str, Any] | None:
    """Titles, skipped lines and cells of several lines put a row elsewhere than in the input."""
    if study.shifts is None:
        return None
    places = sample.rows.index[rows]
    found = places + study.shifts.to_numpy()[study.shifts.index.searchsorted(places, "right") - 1]
    numbers = dict(zip(rows.tolist(), found.tolist()))
    return {"file": study.shifts.name, "rows": numbers, "differ": bool(study.shifts.any())}


def _uncertain(model: Labelling, explorer: Explorer, rows: np.ndarray) -> list[dict[str, Any]]:
    """Each row's two likeliest classes and, if the model can say, the feature that tipped it."""
    X = explorer.sample.X[rows]
    found = [
        {"row": row, "guesses": [(int(c), round(float(p[c]), 6)) for c in highest(p, 2)]}
        for row, p in zip(rows.tolist(), model.probabilities(X))
    ]
    if model.reasons:
        for entry, evidence in zip(found, map(explorer.by_aspect, model.reasons.evidence(X))):
            entry["why"] = explorer.names[evidence.argmax()] if evidence.max() > 0 else ""
    return found


def _nearest_texts(
    explorer: Explorer, model: Labelling, rows: list[int]
) -> dict[int, tuple[int, str]]:
    """By row, the class and the text of the nearest other row that has a label."""
    study, sample = explorer.study, explorer.sample
    if explorer.topics is None or study.labelled is None or study.labelled.empty:
        return {}
    some = subset(len(study.labelled), _LABELLED_ROWS, np.random.default_rng(0))
    labelled = Sample.of(model, study.reader, study.labelled.iloc[some])
    if (topics := topics_of(study, labelled)) is None:
        return {}
    own = labelled.rows.index.get_indexer(sample.rows.index[rows])
    nearest = nearest_labelled(sample.X[rows], labelled.X, own).tolist()
    classes = _codes(model, study.given, labelled).tolist()
    return {
        int(row): (classes[at], short(topics.text(at), _NEAREST_CHARACTERS))
        for row, at in zip(rows, nearest)
        if at >= 0
    }


def _importances(model: Labelling, explorer: Explorer) -> dict[str, Any]:
    scores = (
        explorer.by_aspect(model.reasons.importances)
        if model.reasons
        else explorer.separation.mean(axis=0)
    )
    shares = scores / (scores.sum() or 1)
    shown = [f for f in highest(shares, _IMPORTANCES) if shares[f] > 0]
    top = [(explorer.names[f], round(float(shares[f]), 4)) for f in shown]
    return {"learned": model.reasons is not None, "shares": top}


def _prototypes(study: Study, model: Labelling, explorer: Explorer) -> dict[str, Any]:
    """Where there are too many to show, every class gets the same room."""
    codes = model.prototype_classes
    shown = np.argsort(turns(codes), kind="stable")[:_PROTOTYPES]
    shown = shown[np.lexsort((shown, codes[shown]))]
    values = in_table_units(study, model.prototypes[shown])
    return {
        "count": len(codes),
        "numbers": shown.tolist(),
        "classes": codes[shown].tolist(),
        "overview": explorer.projected(model.prototypes[shown]),
        "values": [computed_values(explorer.aspects[f], values[:, f]) for f in explorer.features],
    }

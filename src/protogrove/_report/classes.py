"""The report on a classifier."""

from typing import Any

import numpy as np
import pandas as pd

from .._rows.sampling import turns
from . import wording
from .columns import rounded, short
from .explorer import Explorer
from .hierarchy import Hierarchy
from .sample import STANDOUTS, Sample, highest, in_table_units, named_for
from .study import Study
from .wording import Finding

_CONFUSED_CLASSES = 20
_PROTOTYPES = 300
_IMPORTANCES = 15


def of_classes(study: Study) -> tuple[Finding, dict[str, Any]]:
    model, sample = study.model, Sample.of_study(study)
    classes = pd.Index(model.classes_)
    truth, guess, held_out = _checked(study, sample)
    given = _codes(study, study.given, sample)
    sample = sample._replace(leaf=np.where(given >= 0, given, sample.leaf))
    hierarchy = Hierarchy.of_classes(_sizes(study, sample))
    wanted = np.concatenate([_least_certain(study, sample), _disputed(study, sample, guess)])
    explorer = Explorer(study, sample, hierarchy, wanted)
    sample = explorer.sample
    checked = _codes(study, guess, sample)
    data = explorer.data() | {
        "noun": "class",
        "target": short(study.target),
        "classes": [short(name) for name in model.classes_],
        "given": (_codes(study, study.given, sample) >= 0).astype(int).tolist(),
        "confusion": _confusion(classes, truth, guess) | {"heldOut": held_out},
        "importances": _importances(model, explorer),
        "prototypes": _prototypes(study, explorer),
        "uncertain": _uncertain(explorer, _least_certain(study, sample)),
        "disputed": [
            {"row": row, "guess": int(checked[row])}
            for row in _disputed(study, sample, guess).tolist()
        ],
    }
    right = truth.to_numpy(object) == guess.to_numpy(object)
    return wording.of_labels(study, right, held_out), data


def _checked(study: Study, sample: Sample) -> tuple[pd.Series, pd.Series, bool]:
    """Given labels, the predictions for the same rows, and whether those rows were held out."""
    given = pd.Series([], dtype=object) if study.given is None else study.given
    if study.checked is not None:
        guess, held_out = study.checked.dropna(), study.cross_validated
    else:
        guess, held_out = pd.Series(study.model.classes_[sample.leaf], sample.rows.index), False
    both = given.index.intersection(guess.index)
    return given.loc[both], guess.loc[both], held_out


def _codes(study: Study, labels: pd.Series | None, sample: Sample) -> np.ndarray:
    """The class number that `labels` has for each row of the sample, or -1."""
    if labels is None:
        return np.full(len(sample.X), -1)
    own = labels[labels.index.isin(sample.rows.index)]
    codes = pd.Series(pd.Index(study.model.classes_).get_indexer(own), own.index)
    return codes.reindex(sample.rows.index, fill_value=-1).to_numpy()


def _sizes(study: Study, sample: Sample) -> np.ndarray:
    if study.sizes is not None:
        return np.asarray(study.sizes, np.float64)
    counts = np.bincount(sample.leaf[sample.fair], minlength=len(study.model.classes_))
    return counts * study.n_rows / counts.sum()


def _least_certain(study: Study, sample: Sample) -> np.ndarray:
    """Among the rows with no label, if there are any."""
    blank = _codes(study, study.given, sample) < 0
    among = np.flatnonzero(blank | ~blank.any())
    return among[highest(sample.oddness[among])]


def _disputed(study: Study, sample: Sample, guess: pd.Series) -> np.ndarray:
    """Rows for which the check gave another class than their label."""
    given, checked = _codes(study, study.given, sample), _codes(study, guess, sample)
    rows = np.flatnonzero((given >= 0) & (checked >= 0) & (given != checked))
    if not len(rows):
        return rows
    belief = study.model.predict_proba(named_for(study.model, sample.X[rows]))
    return rows[highest(-belief[np.arange(len(rows)), given[rows]], STANDOUTS)]


def _uncertain(explorer: Explorer, rows: np.ndarray) -> list[dict[str, Any]]:
    """Each row's two likeliest classes and, if the model can say, the feature that tipped it."""
    model = explorer.study.model
    X = named_for(model, explorer.sample.X[rows])
    found = [
        {"row": row, "guesses": [(int(c), round(float(p[c]), 6)) for c in highest(p, 2)]}
        for row, p in zip(rows.tolist(), model.predict_proba(X))
    ]
    if hasattr(model, "explain"):
        numbered = [f"x{place}" for place in range(len(explorer.names))]
        names = dict(zip(getattr(model, "feature_names_in_", numbered), explorer.names))
        for entry, feature in zip(found, model.explain(X)["feature_1"]):
            entry["why"] = names.get(feature, "")
    return found


def _confusion(classes: pd.Index, truth: pd.Series, guess: pd.Series) -> dict[str, Any]:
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
    return {"classes": shown.tolist(), "counts": matrix.tolist()}


def _importances(model: Any, explorer: Explorer) -> dict[str, Any]:
    learned = hasattr(model, "feature_importances_")
    scores = model.feature_importances_ if learned else explorer.separation.mean(axis=0)
    shares = scores / (scores.sum() or 1)
    top = [(explorer.names[f], round(float(shares[f]), 4)) for f in highest(shares, _IMPORTANCES)]
    return {"learned": learned, "shares": top}


def _prototypes(study: Study, explorer: Explorer) -> dict[str, Any]:
    """Where there are too many to show, every class gets the same room."""
    model = study.model
    codes = pd.Index(model.classes_).get_indexer(model.prototype_labels_)
    shown = np.argsort(turns(codes), kind="stable")[:_PROTOTYPES]
    shown = shown[np.lexsort((shown, codes[shown]))]
    values = in_table_units(study, model.prototypes_[shown])
    return {
        "count": len(codes),
        "numbers": shown.tolist(),
        "classes": codes[shown].tolist(),
        "overview": explorer.projected(model.prototypes_[shown]),
        "values": [rounded(values[:, feature], 4) for feature in explorer.features],
    }

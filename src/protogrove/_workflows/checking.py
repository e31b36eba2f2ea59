"""How far to trust a classifier on a table: from its cells to the arrays of `_classify.trust`."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._classify.trust.assessment import assess
from .._classify.trust.unreached import unreached
from .._core.progress import track
from .._describe.sample import Sample
from .._describe.topics import Topics
from .._describe.trust import Trust, Unreached
from .._rows.sampling import subset
from .._tables import own
from .._tables.target import Target
from .features import Features
from .rounds import settled_marks

_UNLABELLED_ROWS = 20_000  # More would slow the folds, and teach them little.
_DESCRIBED_ROWS = 5_000


class Check(NamedTuple):
    trust: Trust
    labelled: pd.DataFrame  # the sample's rows that have a label
    given: pd.Series  # their labels
    blank: np.ndarray  # the features of a fair sample of the others


def check(model: Any, features: Features, target: Target, mark: str | None, seed: int) -> Check:
    """Try the model on the survey's sample, and on all audit rows."""
    rows = _with_audit_rows(features, mark)
    marks = settled_marks(rows, mark, target)
    skipped = int(np.count_nonzero(marks == own.AUDIT_SKIPPED))
    _, usable, sample = features.of(rows)
    rows, marks, labelled = rows[usable], marks[usable], sample.labels >= 0
    if not labelled.any():
        raise ValueError(
            f"No row has both features and a label in {target.name!r}. `protogrove suggest` says "
            "which rows to label first."
        )
    blank = np.flatnonzero(~labelled & rows.index.isin(features.survey.fair_rows.index))
    blank = blank[subset(len(blank), _UNLABELLED_ROWS, np.random.default_rng(seed))]
    kept = np.union1d(np.flatnonzero(labelled), blank)
    rows, marks, X, y = rows.iloc[kept], marks[kept], sample.X[kept], sample.labels[kept]
    n_blank = features.survey.n_rows - int(target.counts.sum()) - int(np.count_nonzero(~usable))
    n_blank = max(n_blank, len(blank))
    assessment = assess(model, X, y, marks == own.AUDIT, marks == own.CHOSEN, seed, n_blank)
    trust = Trust(
        replace(assessment, counts=target.counts),
        target.classes,
        rows.index[assessment.rows],
        features.table.place,
        n_blank,
        skipped,
        [
            _described(features, rows, cluster, n_blank / len(blank))
            for cluster in unreached(X, y >= 0, seed)
        ],
    )
    given = pd.Series(target.classes[y[y >= 0]], rows.index[y >= 0])
    return Check(trust, rows[y >= 0], given, X[y < 0])


def _with_audit_rows(features: Features, mark: str | None) -> pd.DataFrame:
    """The sample of a long table lacks the skipped ones, and of many labels it has only some."""
    rows = features.survey.rows
    if not mark or len(rows) == features.survey.n_rows:
        return rows
    audit = [
        chunk[np.isin(own.marks_of(chunk[mark]), [own.AUDIT, own.AUDIT_SKIPPED])]
        for chunk in track(
            features.table.chunks(), "Finding audit rows", total=features.survey.n_chunks
        )
    ]
    rows = pd.concat([rows, *audit])
    return rows[~rows.index.duplicated()].sort_index()


def _described(
    features: Features, rows: pd.DataFrame, cluster: np.ndarray, stands_for: float
) -> Unreached:
    some = subset(len(rows), _DESCRIBED_ROWS, np.random.default_rng(0))
    cells, inside, encoding = rows.iloc[some], np.isin(some, cluster), features.encoding
    values = features.reader.read(features.table.respelled(cells)).values
    topics = Topics.of(encoding, cells, values)
    sample = Sample(cells, values, encoding.layout.aspects, inside, topics)
    traits = sample.traits(inside, ~inside)[: 3 if topics else 2]
    size = round(len(cluster) * stands_for)
    return Unreached(size, list(map(str, traits)), rows.index[cluster[:3]].tolist())

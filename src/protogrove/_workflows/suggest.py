"""Mark the rows of a table that are most worth labelling, and others that are drawn by lot."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._classify.prototype.suggest import suggest_rows
from .._tables import names, own
from .._tables.own import AUDIT, AUDIT_SKIPPED, CHOSEN, SKIPPED
from .._tables.target import Target
from . import rounds
from .choosing import features_of
from .features import Features
from .job import TO_LABEL, start
from .result import Result
from .settings import Settings, Source
from .to_label import Layout, write_to_label


@dataclass(frozen=True, eq=False)
class Suggested(Result):
    row_column: str
    target_column: str
    numbers: list[Any]  # of the chosen rows, as the row column has them
    audit: list[Any]  # likewise, of those drawn by lot
    meant: str | None  # a column whose name is close to that of a new target
    passed_over: str | None  # the column that held the labels of the last round, if not the target

    def findings(self) -> dict[str, Any]:
        return {"target": self.target_column, "suggested": self.numbers, "audit": self.audit}


def suggest(source: Source, settings: Settings, count: int, target: str | None = None) -> Suggested:
    with start("suggest", source, settings, [TO_LABEL]) as job:
        present = job.table.names
        earlier = rounds.columns_of(job.table, source.path, target and _known(target, present))
        wanted = target or earlier.label or own.DEFAULT_TARGET
        known = _known(wanted, present)
        features, _ = features_of(job, Target(known, settings.na) if known else None)
        rounds.check_no_labels_are_left(job.out / job.files[0], wanted, features.target)
        passed_over = earlier.label if earlier.label != known else None
        row, mark = names.unused(names.SUGGEST_COLUMNS, [*present, wanted])
        # Predictions would sway whoever labels audit rows, and `accepted` holds for one round.
        verdicts = own.prediction_columns(features.survey.rows)
        accepted = next((name for name in verdicts if name.startswith(names.ACCEPTED)), None)
        layout = Layout(
            earlier.row or row,
            earlier.mark or mark,
            known or wanted,
            None if passed_over else earlier.mark,
            verdicts if accepted or settings.audit else [],
        )
        offers = _offers(features, layout.old_mark, accepted, count, settings)
        numbers = write_to_label(job, features, layout, offers)
    chosen, audit = (
        [int(cell) if str(cell).isdecimal() else cell for cell in numbers[offers == kind]]
        for kind in (CHOSEN, AUDIT)
    )
    meant = names.nearest(target, present) if target and not known else None
    return Suggested(job, features, layout.row, layout.label, chosen, audit, meant, passed_over)


def _known(name: str, present: list[str]) -> str | None:
    return names.find(name, present) if name.isdecimal() else names.lookup(name, present)


def _offers(
    features: Features, mark: str | None, accepted: str | None, count: int, settings: Settings
) -> pd.Series:
    """The new marks, by the rows' index."""
    rows, usable, block = features.of(features.survey.rows)
    rows, y = rows[usable], np.full(len(block.X), -1) if block.y is None else block.y
    marks = rounds.settled_marks(rows, mark, features.target)
    free = (y < 0) & (marks == "")
    if not free.any():
        raise ValueError(_why_none_is_free(features.target, bool((y < 0).any())))
    # Audit labels steer no choice. If they did, the model would be fitted around those rows.
    seen = ~np.isin(marks, [AUDIT, AUDIT_SKIPPED, SKIPPED])
    if accepted:
        seen &= (y >= 0) | (own.marks_of(rows[accepted]) != CHOSEN)
    chosen = np.flatnonzero(seen)[choose(block.X[seen], y[seen], count, settings.seed)]
    free[chosen] = False
    # Only from the rows that the sample holds by lot. Their order is random too, so that
    # someone who stops halfway has still labelled a fair sample.
    pool = np.flatnonzero(free & features.survey.fair[usable])
    drawn = np.random.default_rng([settings.seed, 2]).permutation(pool)[: settings.audit]
    if not len(chosen) + len(drawn):
        raise ValueError("Every row has a label or an accepted prediction, so none is left.")
    return pd.Series([CHOSEN] * len(chosen) + [AUDIT] * len(drawn), rows.index[[*chosen, *drawn]])


def choose(X: np.ndarray, y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """At most `count` rows, of those whose `y` is -1."""
    if not (count := min(count, int(np.count_nonzero(y < 0)))):
        return np.empty(0, np.intp)
    # NaN, because -1 and 1 alone would be taken for two classes.
    labels = np.where(y < 0, np.nan, y) if (y >= 0).any() else None
    return suggest_rows(X, count, labels, random_state=seed)


def _why_none_is_free(target: Target | None, skipped: bool) -> str:
    if skipped:
        return (
            "Every row with no label was offered before and skipped. To have one offered again, "
            "clear its cell in the column 'suggested'."
        )
    return (
        f"Every row has a label in {target.name if target else ''!r} already. To start afresh, "
        "name a new column with --target."
    )

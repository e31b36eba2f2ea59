"""`find` and `draft` for a table: its rows and marks, as the arrays that `_labelling` takes."""

from numbers import Real

import numpy as np
import pandas as pd

from .._core.errors import Option, OptionError
from .._labelling.drafts import DraftModel
from .._labelling.finding import Search, likeliest, passed_over
from .._labelling.learners import Features
from .._tables import own
from .._tables.table import Table
from .._tables.target import Target
from .dataset import Dataset
from .features import first_pass
from .options import Options
from .rounds import Rounds

_PROBABILITIES = 2**24  # rows times classes


def check_job(options: Options) -> None:
    if options.find is not None and options.draft is not None:
        raise OptionError("Give ", Option("find"), " or ", Option("draft"), ", not both.")
    if options.find is not None and not (np.isscalar(options.find) and str(options.find).strip()):
        raise OptionError(Option("find"), f" names one class, not {options.find!r}.")
    if not (isinstance(options.recall, Real) and 0 < options.recall < 1):
        raise OptionError(Option("recall"), f" is between 0 and 1, not {options.recall!r}.")
    if options.find is None and options.recall != Options.recall:
        raise OptionError(Option("recall"), " goes only with ", Option("find"), ".")


def features_of(dataset: Dataset, rows: pd.DataFrame, X: np.ndarray) -> Features:
    encoding = dataset.encoding
    return Features.of(X, [encoding.column_of(text, rows) for text in encoding.texts])


def finds_in(rounds: Rounds, options: Options, rows: pd.DataFrame) -> np.ndarray:
    """1 for a find, 0 for another label and -1 for an unread row."""
    if not (target := rounds.target):
        return np.full(len(rows), -1)
    y, sought = target.codes(rows), target.index_of(options.find)
    if y.ndim == 2:
        return y.max(axis=1).clip(max=0) if sought is None else y[:, sought]
    return np.where(y < 0, -1, y == sought)


def search_of(dataset: Dataset) -> Search:
    return _search(dataset.rounds, dataset.options, dataset.marked_rows, dataset.n_rows)


def search_in(table: Table, options: Options, target: Target) -> Search:
    """The same for a table that fits in memory, without the wait for its features."""
    sample, rounds, _ = first_pass(table, options, target)
    return _search(rounds, options, sample.rows, sample.n_rows)


def _search(rounds: Rounds, options: Options, rows: pd.DataFrame, n_rows: int) -> Search:
    if not (target := rounds.target):
        return Search(str(options.find), np.zeros(0, bool), n_rows, options.recall)
    y, order = finds_in(rounds, options, rows), rounds.order(rows)
    n_passed_over = int(skipped_in(rounds, options, rows).sum())
    # An audit from before the search is a random sample, in whatever order it was read.
    is_early_audit = np.isnan(order) & (rounds.marks(rows) == own.AUDIT)
    order[is_early_audit] = -np.random.default_rng(0).random(is_early_audit.sum())
    read = np.flatnonzero((y >= 0) & ~np.isnan(order))
    sequence = y[read[np.argsort(order[read], kind="stable")]] > 0
    sought = target.index_of(options.find)
    found, n_read = (0, target.n_labelled) if sought is None else target.tally(sought)
    return Search(
        str(options.find if sought is None else target.classes[sought]),
        sequence,
        n_rows - n_read - n_passed_over,
        options.recall,
        n_read - len(sequence),
        found - int(sequence.sum()),
        n_passed_over,
        tuple(map(str, target.classes)),
    )


def skipped_in(rounds: Rounds, options: Options, rows: pd.DataFrame) -> np.ndarray:
    """Of rows that include all marked ones, those that the search offered and a person passed."""
    is_drawn = np.isin(rounds.marks(rows), own.AUDIT_MARKS)
    order = np.where(is_drawn, np.nan, rounds.order(rows))
    return passed_over(order, finds_in(rounds, options, rows) >= 0)


def likeliest_rows(dataset: Dataset, count: int) -> pd.Index:
    """Of a long table, they are the likeliest of its sample."""
    rows, usable, block, _ = dataset.encode(dataset.marked_rows)
    y, seed = finds_in(dataset.rounds, dataset.options, rows), dataset.options.random_state
    free = (y < 0) & ~skipped_in(dataset.rounds, dataset.options, rows)
    free &= ~np.isin(dataset.rounds.marks(rows), own.AUDIT_MARKS)
    features = features_of(dataset, rows[usable], block.X)
    ranked = rows.index[usable][likeliest(features, y[usable], free[usable], count, seed)]
    # Rows with no feature cannot be ranked, so they come at the rate of chance.
    rng = np.random.default_rng([seed, int(np.sum(y >= 0))])
    empty = rng.permutation(rows.index[free & ~usable])
    n_empty = max(rng.binomial(count, len(empty) / max(free.sum(), 1)), count - len(ranked))
    return ranked[: count - len(empty[:n_empty])].append(pd.Index(empty[:n_empty]))


def drafts_in(dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    assert dataset.target
    drafts = dataset.target.drafts(rows)
    if dataset.target.draft in own.prediction_columns(dataset.sample.rows):
        # Beside a label that was given earlier, protogrove's own prediction only repeats it.
        drafts[(dataset.target.codes(rows) >= 0) & np.isnan(dataset.rounds.order(rows))] = -1
    return drafts


def draft_model(dataset: Dataset, rows: pd.DataFrame, X: np.ndarray, y: np.ndarray) -> DraftModel:
    """`rows` are all that have features."""
    assert dataset.target
    audit, seed = dataset.rounds.marks(rows) == own.AUDIT, dataset.options.random_state
    features, n_classes = features_of(dataset, rows, X), len(dataset.target.classes)
    return DraftModel(features, drafts_in(dataset, rows), y, audit, n_classes, seed)


def check_drafts_fit(dataset: Dataset) -> None:
    """Each row's draft is weighed against all others, so they are in memory together."""
    assert dataset.target
    n_classes = len(dataset.target.classes)
    most = min(int(dataset.sample.fair.sum()), _PROBABILITIES // n_classes)
    if dataset.n_rows > most:
        raise OptionError(
            f"With these columns and {n_classes:,} classes, ",
            Option("draft"),
            f" takes {most:,} rows, and the table has {dataset.n_rows:,}. Check a random part of "
            "it, and give the rest to `predict`.",
        )

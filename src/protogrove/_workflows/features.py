"""From a table and the options to its features: which columns count, and their encoder."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .._columns.codec import ParseOptions
from .._columns.encoder import TableEncoder, options_of, reader_of
from .._columns.encoding import fit_encoding
from .._columns.numeric import Vector
from .._columns.selection import NoColumns, further_columns
from .._columns.text.tokens import is_prose
from .._core import parameters
from .._core.errors import Option, OptionError
from .._core.estimator import with_state
from .._labelling.leakage import leaking_columns
from .._labelling.selection import in_population, is_labelled
from .._rows.labels import strata
from .._tables import cells, names, own
from .._tables.sampling import TableSample
from .._tables.table import Table
from .._tables.target import Target
from .._tables.vectors import vector_width
from .dataset import Dataset, find_columns, sample_of
from .options import Options
from .rounds import Rounds, order_column, round_columns

_HINT_ROWS = 5_000
# Why a column that the file declares so is left out, unless the user names it.
_DECLARED = {"text": "text", "date": "dates or times", "aside": "declared to be no feature"}


def fit_dataset(
    table: Table, options: Options, target: Target | None = None
) -> tuple[Dataset, TableEncoder]:
    """Sample the table, and choose and scale its columns by that sample."""
    sample, rounds, leaks = first_pass(table, options, target)
    encoder = _fitted(table, options, sample, rounds, leaks)
    dataset = Dataset(table, options, sample, reader := reader_of(encoder), rounds)
    if encoder.use == "numeric":
        rows = sample.fair_rows.iloc[:: len(sample.fair_rows) // _HINT_ROWS + 1]
        dataset.further = further_columns(rows, reader.encoding.ignored, reader.parsing)
    return dataset, encoder


def first_pass(
    table: Table, options: Options, target: Target | None
) -> tuple[TableSample, Rounds, dict[str, str]]:
    """The sample, the marks of earlier rounds, and the columns that give the labels away."""
    ignored = encoder_for(table, options, target)[0].ignore or []  # A mistyped name shows at once.
    sample = sample_of(table, options, target)
    rounds, leaks = Rounds(), {}
    if target:
        target.check()
        _check_no_predictions(target, sample.rows)
        rounds = Rounds.of(round_columns(table, target.columns), target, sample.rows)
        others = sample.rows.columns.difference([*own.added(sample.rows, target.columns), *ignored])
        leaks = _leaks(table, sample, target, rounds, others, options.find is not None)
        sample = _in_canonical_order(sample, table, target, rounds, others.difference(list(leaks)))
    return sample, rounds._replace(ordered_by=order_column(table, options)), leaks


def encoder_for(
    table: Table, options: Options, target: Target | None, rows: pd.DataFrame | None = None
) -> tuple[TableEncoder, dict[str, str]]:
    """An encoder to fit, and the reasons for the columns that are left out before it looks."""
    use = options.use or "all"
    columns, ignore, show, categorical, text = (
        find_columns(getattr(options, name), table)
        for name in ("columns", "ignore", "show", "categorical", "text")
    )
    reasons = dict.fromkeys(show, "only shown") | dict.fromkeys(
        [name for name in target.columns if name in table.names] if target else (), "the target"
    )
    if draft := draft_column(table, options):
        reasons[draft] = "the drafts"
    for option, named in [("columns", columns), ("text", text)]:
        for name in reasons.keys() & named:
            raise OptionError(
                f"{name!r} is {reasons[name]}, so it cannot be among ", Option(option), "."
            )
    declared = [n for n in table.nominal if n not in [*ignore, *categorical, *text, *reasons]]
    if use == "all":
        categorical += [name for name in declared if not columns or name in columns]
    else:
        reasons |= {name: "categories" for name in declared if name not in columns}
    spoken_for = {*columns, *ignore, *categorical, *text, *reasons}
    reasons |= {
        name: _DECLARED[kind]
        for name, kind in table.declared.items()
        if kind in _DECLARED and name not in spoken_for and (kind, use) != ("date", "all")
        if (kind, use) != ("text", "all") or rows is None or not is_prose(rows[name])
    }
    encoder = TableEncoder(
        columns or None,
        ignore=[*ignore, *reasons] or None,
        scale=options.scale or "auto",
        na_values=list(options.na_values) or None,
        use=use,
        categorical=categorical or None,
        dayfirst=options.dayfirst,
        text=text or None,
        embedder=options.embedder,
        text_weight=options.text_weight,
    )
    parameters.check(**encoder.get_params())
    return encoder, reasons


def _fitted(
    table: Table, options: Options, sample: TableSample, rounds: Rounds, leaks: dict[str, str]
) -> TableEncoder:
    encoder, reasons = encoder_for(table, options, rounds.target, sample.rows)
    if leaks:
        reasons |= leaks
        encoder.ignore = [*(encoder.ignore or ()), *leaks]
        for option in ("categorical", "text"):
            named = [name for name in getattr(encoder, option) or () if name not in leaks]
            setattr(encoder, option, named or None)
    spelled = table.respelled(rows := _numbered_as_at_first(sample.fair_rows))
    try:
        encoding = fit_encoding(spelled, options_of(encoder), _labels(rows, rounds))
    except NoColumns as error:
        for name, reason in leaks.items():
            raise NoColumns(f"There is no column to use: {name!r} is {reason}.") from error
        raise
    texts = (name for name in rows if pd.api.types.is_string_dtype(spelled[name]))
    commas = [] if spelled is rows else [n for n in texts if not _same(spelled[n], rows[n])]
    encoding = encoding.with_decimals(dict.fromkeys(commas, ","))
    return with_state(encoder, replace(encoding, ignored=encoding.ignored | reasons))


def _labels(rows: pd.DataFrame, rounds: Rounds) -> np.ndarray | None:
    """NaN where there is none. Audit rows score the model, so they have no say in its features."""
    if rounds.target is None:
        return None
    codes = strata(rounds.target.codes(rows))
    return np.where((codes < 0) | (rounds.marks(rows) == own.AUDIT), np.nan, codes)


def _check_no_predictions(target: Target, rows: pd.DataFrame) -> None:
    for name in set(target.columns) & set(own.prediction_columns(rows)):
        raise OptionError(
            f"{name!r} holds protogrove's own predictions, which are no labels: any accuracy "
            "measured on them would be false. Name the column that people filled in. To check "
            "the predictions, add ",
            Option("draft", name),
            ".",
        )


def _leaks(
    table: Table,
    sample: TableSample,
    target: Target,
    rounds: Rounds,
    columns: pd.Index,
    is_search: bool,
) -> dict[str, str]:
    rows, marks = sample.rows, rounds.marks(sample.rows)
    seen = is_labelled(target.codes(rows)) | ~np.isin(marks, ["", own.ADDED])
    population = ~seen & sample.fair & in_population(marks)
    is_search |= bool(own.order_columns(table.names))
    spelled = table.respelled(rows[columns])
    return leaking_columns(spelled, seen, marks == own.AUDIT, population, is_search)


def _numbered_as_at_first(rows: pd.DataFrame) -> pd.DataFrame:
    """`suggest` reorders the rows, which would hide a column that only counts them."""
    if not any(names.folded(name).startswith(names.SUGGEST_COLUMNS) for name in rows):
        return rows
    row, mark, _ = own.round_columns(rows)
    numbers = pd.Index(cells.numbers(rows[row]).values) if row and mark else None
    if numbers is None or numbers.hasnans or not numbers.is_unique:
        return rows
    return rows.set_axis(numbers.astype(np.int64))


def _same(first: pd.Series, second: pd.Series) -> bool:
    return cells.as_text(first).equals(cells.as_text(second))


def _in_canonical_order(
    sample: TableSample, table: Table, target: Target, rounds: Rounds, columns: pd.Index
) -> TableSample:
    """Sorted by a hash of each row, so that no figure depends on how someone sorted the table."""
    if len(rows := sample.rows) < sample.n_rows:
        return sample
    spelled, hashes = table.respelled(rows), np.zeros(len(rows), np.uint64)
    for name in columns:
        hashes = hashes * np.uint64(1_000_003) + _hashed(spelled[name])
    labels = target.codes(rows).reshape(len(rows), -1).T
    order = np.lexsort((pd.util.hash_array(rounds.marks(rows)), *labels, hashes))
    draws = sample.draws[order]
    # Keys stay in place, so a row's key depends on its hash and not on the file's order.
    draws["key"] = sample.draws["key"]
    return sample._replace(rows=rows.iloc[order], draws=draws)


def _hashed(column: pd.Series) -> np.ndarray:
    """Numbers count by value, since a spreadsheet saves 1.50 as 1.5."""
    if length := vector_width(column):
        with suppress(ValueError):  # Lists of several lengths count as text.
            values = Vector(name="", length=length).read(column, ParseOptions()).values
            return pd.util.hash_array(values[:, 0].astype(np.float32))
    with np.errstate(over="ignore"):
        values = cells.numbers(column).values.astype(np.float32)
    hashes, is_text = pd.util.hash_array(values + 0), np.isnan(values)
    text = cells.as_text(column[is_text])
    words = np.where(cells.is_missing(text), "", pc.utf8_lower(text))
    hashes[is_text] = pd.util.hash_array(words.astype(object))
    return hashes


def target_of(table: Table, columns: Any, options: Options) -> Target:
    """`columns` names one column of labels, or a column for each label."""
    given = list(columns) if isinstance(columns, list | tuple | pd.Index) else [columns]
    if not (found := list(dict.fromkeys(find_columns(given, table)))):
        raise OptionError(Option("target"), " names no column.")
    return new_target(table, found, options)


def new_target(table: Table, columns: list[str], options: Options) -> Target:
    if (draft := draft_column(table, options)) in columns:
        raise OptionError(
            f"{draft!r} holds the drafts, which are never changed. Name another column for the "
            "checked labels, as with ",
            Option("target", "checked"),
            ".",
        )
    return Target(columns, options.na_values, options.labels, draft)


def draft_column(table: Table, options: Options) -> str | None:
    return None if options.draft is None else names.find(table.name_of(options.draft), table.names)

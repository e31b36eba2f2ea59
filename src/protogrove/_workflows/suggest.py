"""`suggest`: mark the rows that are most worth labelling, and a random sample for an audit."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.errors import Message, Option, OptionError
from .._core.wording import counted
from .._labelling.drafts import most_doubtful
from .._labelling.selection import audit_sample, is_labelled, most_useful, share_to_admit
from .._labelling.typos import typo_warnings
from .._results.folder import ResultsFolder, Saved
from .._results.formats import TO_LABEL
from .._summary.labels import show_search
from .._summary.printer import Printer
from .._tables import cells, names, own
from .._tables.own import ADDED, AUDIT, CHOSEN, SKIPPED
from .._tables.sheet import Form
from .._tables.table import Table
from .._tables.target import Target
from .dataset import Dataset, as_table
from .features import fit_dataset, new_target, target_of
from .options import Options
from .ranking import (
    check_drafts_fit,
    check_job,
    draft_model,
    finds_in,
    likeliest_rows,
    search_of,
    skipped_in,
)
from .result import Result
from .rounds import round_columns
from .sheet_file import check_no_labels_are_lost, save_large_vectors


def suggest(
    data: Any,
    target: str | Sequence[str] | None = None,
    *,
    n: int = 20,
    audit: int = 0,
    **options: Any,
) -> "SuggestResult":
    """Pick the few rows that are most worth labelling.

    Parameters
    ----------
    data : DataFrame, array or path
        A table, or the `table` of an earlier round with its labels filled in.
    target : str or list of str, optional
        The column of labels, which is added if the table lacks it. The default is that of the last
        round, or else "label". A list names a column for each of several labels.
    n : int
        How many rows to pick.
    audit : int
        How many more to draw at random. `label` measures its accuracy on those.
    **options
        As for `cluster`. `find` names a class, whose likeliest rows then come first, until the
        share `recall` of it (0.95) has been found. `draft` names a column of labels that nobody
        has checked; the rows where it is likeliest to be wrong then come first.

    Returns
    -------
    SuggestResult
        Its `table` has the rows to label on top, and three columns in front: `row`, `suggested`,
        which is "yes" or "audit" for those rows, and the target to fill in.

    Examples
    --------
    >>> import protogrove as pg
    >>> from sklearn.datasets import load_wine
    >>> sheet = pg.suggest(load_wine(as_frame=True).data, n=3, audit=2).table
    >>> sheet["suggested"].head(6).tolist()
    ['yes', 'yes', 'yes', 'audit', 'audit', '']
    """
    for name, count in [("n", n), ("audit", audit)]:
        if not isinstance(count, Integral) or count < 0:
            raise OptionError(Option(name), f" is a number of rows, not {count!r}.")
    if not (n or audit):
        raise OptionError(Option("n", 0), " goes only with ", Option("audit"), ".")
    shared, _ = Options.split(options)
    check_job(shared)
    table = as_table(data, shared)
    columns = sheet_columns(table, target)
    known = [name for name in columns.labels if name in table.names]
    if shared.draft is None:
        dataset, _ = fit_dataset(table, shared, target_of(table, known, shared) if known else None)
    else:
        dataset, _ = fit_dataset(table, shared, new_target(table, columns.labels, shared))
        check_drafts_fit(dataset)
    # Predictions would sway whoever labels audit rows, and `accepted` holds for one round.
    predictions = own.prediction_columns(dataset.sample.rows)
    accepted = next((name for name in predictions if name.startswith(names.ACCEPTED)), None)
    if not columns.old_mark:
        dataset.rounds = dataset.rounds._replace(mark=None)
    if shared.find is not None:
        accepted = None  # A search reads a row whatever was predicted of it.
    offers = _offers(dataset, accepted, n, audit)
    dropped = predictions if accepted or audit else []
    if dataset.target and dataset.target.draft in predictions:
        dropped = [name for name in dropped if not name.startswith(names.LABEL_COLUMNS)]
    return SuggestResult(dataset, columns, offers, dropped, n + audit)


class SheetColumns(NamedTuple):
    """The columns in front of a table to label. The input may lack any of them."""

    row: str
    mark: str
    labels: list[str]  # one, or one for each label
    old_mark: str | None  # the input's column of marks, if those belong to these labels
    old_label: str | None  # the last round's column of labels, if it is another

    @property
    def label(self) -> str:
        return ",".join(self.labels)

    @property
    def front(self) -> list[str]:
        return [self.row, self.mark, *self.labels]


def sheet_columns(table: Table, target: Any) -> SheetColumns:
    def spelled(name: str) -> str:
        find = names.find if name.isdecimal() else names.lookup
        return find(name, table.names) or name

    given = list(target) if isinstance(target, list | tuple | pd.Index) else [target]
    wanted = [table.name_of(one) for one in given if one is not None]
    if len(wanted) == 1 and not names.lookup(wanted[0], table.names):
        wanted = [part.strip() for part in wanted[0].split(",") if part.strip()]
    labels = list(dict.fromkeys(map(spelled, wanted)))
    earlier = round_columns(table, labels)
    labels = labels or [spelled(earlier.label or own.DEFAULT_TARGET)]
    row, mark = names.unused(names.SUGGEST_COLUMNS, [*table.names, *labels])
    other = earlier.label if earlier.label not in labels else None
    old_mark = None if other else earlier.mark
    return SheetColumns(earlier.row or row, earlier.mark or mark, labels, old_mark, other)


class Offers(NamedTuple):
    marks: pd.Series  # the new ones, by the rows' index
    admitted: float  # the share of the added rows that the audit now stands for


def _offers(dataset: Dataset, accepted: str | None, count: int, audit: int) -> Offers:
    rows, usable, block, _ = dataset.encode(dataset.sample.rows)
    rows, y = rows[usable], np.full(len(block.X), -1) if block.y is None else block.y
    marks, seed = dataset.rounds.marks(rows), dataset.options.random_state
    free = ~is_labelled(y) & np.isin(marks, ["", ADDED])
    is_search = dataset.options.find is not None
    found = likeliest_rows(dataset, count) if is_search else rows.index[:0]
    if is_search and not (free.any() or len(found)):  # It is over, which the summary says.
        return Offers(pd.Series("", found, object), 0.0)
    if not (free.any() or is_search):
        raise _none_is_free(dataset.target, not is_labelled(y).all())
    # Accepted rows need no label, though an audit may still draw them.
    is_accepted = free & (own.marks_of(rows[accepted]) == CHOSEN if accepted else False)
    if dataset.options.draft is not None and count:
        # Audit labels steer no choice.
        model = draft_model(dataset, rows, block.X, np.where(marks == AUDIT, -1, y))
        at = most_doubtful(model.probabilities(), model.drafts, free & ~is_accepted, count)
        found = rows.index[at]
    elif not is_search:
        offered = np.where(is_accepted, SKIPPED, marks)
        found = rows.index[most_useful(block.X, y, offered, count, seed)]
    free &= ~rows.index.isin(found) & dataset.sample.fair[usable]
    share = share_to_admit(marks, free, audit)
    drawn = audit_sample(marks, free, _is_admitted(rows, marks, share), audit, seed)
    if not len(found) + len(drawn):
        raise ValueError("Every row has a label or an accepted prediction, so none is left.")
    new = [CHOSEN] * len(found) + [AUDIT] * len(drawn)
    return Offers(pd.Series(new, found.append(rows.index[drawn])), share)


def _is_admitted(rows: pd.DataFrame, marks: np.ndarray, share: float) -> np.ndarray:
    """A random share of the added rows, which is the same in every pass."""
    return (marks == ADDED) & (pd.util.hash_array(rows.index.to_numpy()) / 2**64 <= share)


def _none_is_free(target: Target | None, skipped: bool) -> ValueError:
    if skipped:
        return ValueError(
            "Every row with no label was offered before and skipped. To have one offered again, "
            "clear its cell in the column 'suggested'."
        )
    return OptionError(
        f"Every row has a label in {target.name if target else ''!r} already. To start afresh, "
        "name a new column with ",
        Option("target"),
        ".",
    )


def _reading_order(dataset: Dataset, offers: pd.Series) -> pd.Series:
    """The running numbers of earlier rounds and of this one, by the rows' index.

    A round with neither `find` nor `draft` numbers only its audit rows.
    """
    rows, options = dataset.marked_rows, dataset.options
    known = pd.Series(dataset.rounds.order(rows), rows.index)
    if options.find is not None:
        is_drawn = np.isin(dataset.rounds.marks(rows), own.AUDIT_MARKS)
        search = dataset.rounds, dataset.options, rows
        known = known[(finds_in(*search) >= 0) | skipped_in(*search) | is_drawn]
    elif options.draft is None:
        offers = offers[offers == AUDIT]
    known = known.dropna().drop(offers.index, errors="ignore").round()
    new = pd.Series(np.arange(len(offers)) + 1 + np.max(known.to_numpy(), initial=0), offers.index)
    return pd.concat([known, new]).astype("Int64")


class SuggestResult(Result):
    """A `Result` whose table is there to be filled in. It has no model and no report."""

    TABLE = TO_LABEL

    def __init__(
        self,
        dataset: Dataset,
        columns: SheetColumns,
        offers: "Offers",
        dropped: list[str],
        n_asked: int,
    ) -> None:
        super().__init__(dataset)
        self.columns, self._dropped, self._n_asked = columns, dropped, n_asked
        self._offers, self._admitted = offers
        self.search = None if dataset.options.find is None else search_of(dataset)
        self._order = _reading_order(dataset, self._offers)
        self._draft = dataset.target.draft if dataset.target else None
        self._hides_draft = bool(self._draft) and bool((self._offers == AUDIT).any())
        rows = dataset.marked_rows.loc[self._offers.index]
        self._top = self._arranged(rows, self._offers.to_numpy())

    @cached_property
    def table(self) -> pd.DataFrame:
        frame = self.writer.frame(self.chunks())
        for name in self.columns.labels:
            if not self.dataset.table.is_typed or name not in self.dataset.table.names:
                given = frame[name].astype(object)  # so that it takes labels of any type
                frame[name] = given.where(given.notna() & (given != ""), None)
        return frame

    def _arranged(self, rows: pd.DataFrame, marks: np.ndarray) -> pd.DataFrame:
        """Row numbers of an earlier round and given labels stay."""
        row, mark, labels = self.columns[:3]
        front = {
            row: self._numbers(rows),
            mark: pd.array(marks, cells.TEXT),
            **{name: rows.get(name, pd.array([""] * len(rows), cells.TEXT)) for name in labels},
        }
        rest = rows.drop(columns=[*front, *self._dropped], errors="ignore")
        if name := self.dataset.rounds.ordered_by:
            order = self._order.reindex(rows.index)
            is_typed = self.dataset.table.is_typed
            rest = rest.assign(**{name: order if is_typed else order.astype(cells.TEXT).fillna("")})
        if self._draft:  # It stands beside the label, unless it would sway an audit.
            others = [name for name in rest if name != self._draft]
            rest = rest[[*others, self._draft] if self._hides_draft else [self._draft, *others]]
        return pd.concat([pd.DataFrame(front, rows.index), rest], axis=1)

    def _numbers(self, rows: pd.DataFrame) -> Any:
        """Rows that were added to the table of an earlier round are numbered on from its last."""
        dataset, name = self.dataset, self.columns.row
        if name not in rows:
            return dataset.table.row_numbers(rows.index)
        if (known := self._known_numbers).notna().all() and dataset.is_in_memory:
            return rows[name]
        numbers = pd.Series(cells.numbers(rows[name]).values, rows.index)
        if dataset.is_in_memory:
            new = np.nan_to_num(known.max()) + known.isna().cumsum()[rows.index]
        else:
            new = np.fmax(known.max(), dataset.n_rows) + rows.index.to_series()
        numbers = numbers.fillna(new).astype(np.int64)
        return numbers if dataset.table.is_typed else numbers.astype(cells.TEXT)

    @cached_property
    def _known_numbers(self) -> pd.Series:
        column = self.dataset.sample.rows[self.columns.row].sort_index()
        return pd.Series(cells.numbers(column).values, column.index)

    def _pass(self) -> Iterator[pd.DataFrame]:
        yield self._top
        for rows, _, _, _ in self.dataset.batches("Writing"):
            rows = rows[~rows.index.isin(self._offers.index)]
            marks = self.dataset.rounds.marks(rows)
            is_over = (marks == CHOSEN) | _is_admitted(rows, marks, self._admitted)
            if self.search:  # Rows that nobody reached will be offered again.
                is_over |= (marks == SKIPPED) & ~rows.index.isin(self._order.index)
            yield self._arranged(rows, np.where(is_over, "", marks))

    def _facts(self) -> dict[str, Any]:
        numbers = cells.as_text(self._top[self.columns.row]).to_numpy(zero_copy_only=False)
        chosen, audit = (
            [int(cell) if cell.isdecimal() else cell for cell in numbers[self._offers == kind]]
            for kind in (CHOSEN, AUDIT)
        )
        facts = {"target": self.columns.label, "suggested": chosen, "audit": audit}
        return facts | ({"find": self.search.facts()} if self.search else {})

    def _show(self, printer: Printer) -> None:
        chosen, audit, label = self.summary["suggested"], self.summary["audit"], self.columns.label
        if self.search and self.search.n_read:
            show_search(printer, self.search)
        printer.heading(
            f"{counted(len(self._offers), 'row')} to label", ", at the top of the table"
        )
        if len(self._offers) < self._n_asked:
            printer.line(
                f"  That is fewer than {self._n_asked:,}, since no others were found to offer."
            )
        if chosen:
            printer.table([[self.columns.row, names.listed(chosen, 40)]], "dl")
        if audit:
            drawn = f"{counted(len(audit), 'row')} drawn at random, to measure the accuracy."
            printer.table([["audit", f"{drawn} Label the hard ones too."]], "dl")
        if self._hides_draft:
            hint = Message(
                f"The drafts, {self._draft!r}, are now the last column. Hide it while you label "
                "the audit rows, since a draft in view sways the answer. With ",
                Option("format", "xlsx"),
                " it is hidden already.",
            )
            printer.sentences([hint])
        elif self._draft:
            printer.sentences(["Fill in each of them, also where its draft is right."])
        elif target := self.dataset.target:
            printer.sentences(typo_warnings(target.classes, target.counts))
        elif label != own.DEFAULT_TARGET and (
            near := names.nearest(label, self.dataset.table.names)
        ):
            printer.line(f"  The column {label!r} is new. Did you mean {near!r}?")
        if other := self.columns.old_label:
            printer.line(f"  The labels of the last round, in {other!r}, play no part.")

    def _save(self, folder: ResultsFolder, files: list[str]) -> Saved:
        dataset, label, path = self.dataset, self.columns.labels[0], folder.staging / files[0]
        check_no_labels_are_lost(folder.path / files[0], label, dataset.target, dataset.options)
        vectors = {} if path.suffix == ".parquet" else save_large_vectors(dataset, folder.staging)

        def for_file(rows: pd.DataFrame) -> pd.DataFrame:
            named = {
                n: pd.array(refer(rows.index), cells.TEXT) for n, (_, refer) in vectors.items()
            }
            return dataset.table.for_file(pd.DataFrame(dict(rows.items()) | named, rows.index))

        classes = dataset.target.classes.tolist() if dataset.target else []
        classes = ["1", "0"] if self.columns.labels[1:] else classes
        form = Form(label, classes, [str(self._draft)] * self._hides_draft)
        self.writer.write(map(for_file, self.chunks()), path, form)
        return folder.publish([*files, *{file: 0 for file, _ in vectors.values()}], label)

"""What the workers run. Figures and exports come from `cluster`, `suggest` and `label`."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._classify.base import classifier_view
from .._classify.prototype.classifier import PrototypeClassifier
from .._core.wording import counted
from .._labelling.acceptance import Acceptance
from .._labelling.advice import Diagnostics
from .._labelling.drafts import DraftModel, most_doubtful
from .._labelling.evaluation import Decisions
from .._labelling.finding import likeliest
from .._labelling.learners import Features
from .._labelling.selection import is_labelled, most_useful
from .._results.folder import Ledger
from .._tables import cells
from .._tables.own import AUDIT
from .._tables.target import label_cells
from .._workflows.cluster import ClusterResult, cluster
from .._workflows.dataset import as_table
from .._workflows.features import target_of
from .._workflows.label import LabelResult, label
from .._workflows.ranking import search_in
from .._workflows.result import Result
from .._workflows.suggest import suggest
from .groups import Explored, Group
from .pool import reasons
from .sheet import ROUND, LabelledTable, Sheet, TableSpec

LEVELS = (0.8, 0.9, 0.95, 0.99)  # of accuracy, at which predictions might be accepted
_QUEUE = 40  # More than a person labels while the model learns again.
_last_clustering: list[tuple[Any, ClusterResult]] = []  # Merges and exports start from it.


class PoolLabels(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # indices of `classes`, or a matrix with a column for each; -1 is not known
    classes: list[str]
    marks: np.ndarray
    seed: int
    # For a search, 1 for a find, 0 for another label and -1 for none; or the drafts, as for `y`.
    finds: np.ndarray | None = None
    drafts: np.ndarray | None = None
    features: Features | None = None  # with either of those


class Guesses(NamedTuple):
    queue: list[int]  # indices in the pool, the most useful first
    labels: list[str]
    guess: np.ndarray | None = None  # indices of `labels`; None until two labels differ
    confidence: np.ndarray | None = None
    search: dict[str, Any] | None = None  # its `headline` and `advice`


def learn(pool: PoolLabels, sheet: Sheet | None = None) -> Guesses:
    """Quick enough to follow each answer. With its `sheet`, a search also says whether to stop."""
    is_free = ~is_labelled(pool.y) & (pool.marks == "")
    if pool.features and pool.drafts is not None:
        is_audit = pool.marks == AUDIT
        y = np.where(is_audit, -1, pool.y)  # Audit labels steer no choice.
        checker = DraftModel(pool.features, pool.drafts, y, is_audit, len(pool.classes), pool.seed)
        p = checker.probabilities()
        queue = most_doubtful(p, pool.drafts, is_free, _QUEUE).tolist()
        return Guesses(queue, pool.classes, p.argmax(axis=1), p.max(axis=1))
    if pool.features and pool.finds is not None:
        # No guess is shown, since a reader who trusts it would miss the finds that it misses.
        queue = likeliest(pool.features, pool.finds, is_free, _QUEUE, pool.seed).tolist()
        return Guesses(queue, [], search=_search_so_far(sheet) if sheet else None)
    queue = most_useful(pool.X, pool.y, pool.marks, _QUEUE, pool.seed).tolist()
    if len(np.unique(pool.y[is_labelled(pool.y)], axis=0)) < 2:
        return Guesses(queue, [])
    model = PrototypeClassifier(unlabeled=-1, random_state=pool.seed).fit(pool.X, pool.y)
    view = classifier_view(model)
    said = Decisions.of(view.probabilities(pool.X), view.threshold)
    labels = label_cells(said.chosen, np.array(pool.classes, object), said.multilabel)
    guess, distinct = pd.factorize(labels)
    return Guesses(queue, distinct.tolist(), guess, said.confidence)


def _search_so_far(sheet: Sheet) -> dict[str, Any]:
    _, options, preview = sheet.spec
    table = as_table(LabelledTable(sheet), options)
    search = search_in(table, options, target_of(table, preview.label, options))
    return {"headline": search.headline(), "advice": search.advice}


class Figures(NamedTuple):
    diagnostics: Diagnostics
    accepted: list[tuple[Acceptance, float]]  # each with its share of the unlabelled rows
    left_out: dict[str, str]  # columns, with their reasons
    # For each row of the pool. A labelled row has what the model said with its label hidden.
    predicted: pd.Categorical
    confidence: np.ndarray


def evaluate(sheet: Sheet, pool_rows: pd.Index) -> Figures:
    result = _labelled(sheet)
    said = _added_columns(result, pool_rows, ["predicted", "confidence"])
    diagnostics = result.diagnostics
    held_out = diagnostics.guesses().reindex(pool_rows).dropna()
    said.loc[held_out.index, "predicted"] = held_out["predicted"].astype(str)
    confidence = pd.Series(cells.numbers(said["confidence"]).values, pool_rows)
    confidence[held_out.index] = held_out["confidence"]
    rules = [result.acceptance(level) for level in LEVELS if diagnostics.n_blank]
    return Figures(
        diagnostics,
        [(rule, result.accepted_share(rule)) for rule in rules],
        reasons(result.dataset.encoding),
        pd.Categorical(said["predicted"].replace("", None)),
        confidence.to_numpy(),
    )


class Export(NamedTuple):
    files: list[Path]
    summary: str


def export_labelled(sheet: Sheet, accept: float | None, out: Path, format: str) -> Export:
    result = _labelled(sheet, accept)
    files, found = _save(result, out, format), result.diagnostics
    summary = f"{counted(len(sheet.labels), 'label')} and {counted(found.n_blank, 'prediction')}."
    return Export(files, summary + (" {}. {}".format(*found.on_acceptance()) if accept else ""))


def export_to_label(sheet: Sheet, out: Path, format: str) -> Export:
    _, options, preview = sheet.spec
    result = suggest(LabelledTable(sheet), preview.label, n=ROUND, **options.keywords())
    files, offered = _save(result, out, format), result.summary["suggested"]
    labels = counted(len(sheet.labels), "label")
    return Export(files, f"{labels}, and {counted(len(offered), 'row')} to label next.")


def explore(
    spec: TableSpec, segments: dict[str, Any], pool_rows: pd.Index, level: list[Group] | None
) -> Explored:
    """The report shows `level`, or else the clusters that were found."""
    found = _clustered(spec, segments)
    shown, model = found.with_groups(level) if level else found, found.view
    numbers = _added_columns(shown, pool_rows, ["cluster", "leaf"])
    group, leaf = (np.nan_to_num(cells.numbers(own).values, nan=-1) for _, own in numbers.items())
    shape = repr((model.paths(), model.prototypes.round(4).tolist(), model.leaf_groups.tolist()))
    assert model.tree and shown.view.tree
    return Explored(
        hashlib.sha256(shape.encode()).hexdigest()[:12],
        model.tree,
        _groups(found),
        np.where(group < 0, -1, leaf).astype(np.intp),
        shown.report,
        shown.view.tree,
        _groups(shown),
    )


def export_groups(
    spec: TableSpec, segments: dict[str, Any], level: list[Group], out: Path, format: str
) -> Export:
    result = _clustered(spec, segments).with_groups(level)
    files = _save(result, out, format)
    return Export(
        files, f"{counted(result.dataset.n_rows, 'row')} in {counted(len(level), 'group')}."
    )


def _save(result: Result, out: Path, format: str) -> list[Path]:
    """An earlier table in another format would look current, so it goes unless it was edited."""
    ledger = Ledger.of(out)
    earlier = [path for path in out.glob(f"{result.TABLE}.*") if not ledger.may_be_edited(path)]
    files = result.save(out, format=format, force=True).files
    for path in set(earlier) - set(files):
        path.unlink(missing_ok=True)
    return files


def _labelled(sheet: Sheet, accept: float | None = None) -> LabelResult:
    _, options, preview = sheet.spec
    return label(LabelledTable(sheet), preview.label, accept=accept, **options.keywords())


def _clustered(spec: TableSpec, segments: dict[str, Any]) -> ClusterResult:
    spec.check_unchanged()
    if not _last_clustering or _last_clustering[0][0] != (spec, segments):
        _last_clustering.clear()
        asked: dict[str, Any] = {
            name: tuple(own) if isinstance(own, list) else own for name, own in segments.items()
        }
        result = cluster(spec.path, **asked, **spec.keywords_without_labels())
        _last_clustering.append(((spec, segments), result))
    return _last_clustering[0][1]


def _groups(result: ClusterResult) -> list[Group]:
    owners, names = result.view.leaf_groups, result.outline.names
    return [
        Group(names.get(number, f"Cluster {number}"), np.flatnonzero(owners == number).tolist())
        for number in range(owners.max() + 1)
    ]


def _added_columns(result: Result, rows: pd.Index, names: list[str]) -> pd.DataFrame:
    """The first that a result adds to its table, as text. They may have a suffix there."""
    start, parts = len(result.dataset.table.names), []
    for chunk in result.chunks():
        added = chunk.iloc[chunk.index.isin(rows), start : start + len(names)]
        texts = (pd.array(cells.as_text(own), cells.TEXT) for _, own in added.items())
        parts.append(pd.DataFrame(dict(zip(names, texts)), added.index))
    return pd.concat(parts).reindex(rows)

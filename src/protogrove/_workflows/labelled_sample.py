"""The rows on which a classifier is evaluated, and what the evaluation says of their table."""

from typing import Any

import numpy as np
import pandas as pd

from .._classify.view import ClassifierView
from .._cluster.tree_clustering import TreeClustering
from .._describe.outline import GroupDescriber
from .._describe.topics import Topics
from .._labelling.advice import Diagnostics, UnlabelledCluster
from .._labelling.evaluation import Decisions, Design, evaluate
from .._labelling.selection import audit_would_have_met, in_population, is_labelled, since_audit
from .._rows.sampling import subset
from .._tables import own
from .._tables.target import Target
from .dataset import Dataset

_UNLABELLED_ROWS = 20_000  # More would slow the folds, and teach them little.
_PROBABILITIES = 2**25  # that are kept of the labelled rows
_CLUSTERED_ROWS = 5_000
_SMALLEST, _SMALLEST_SHARE = 5, 0.01  # Less than this is a few strays, and no class.


class LabelledSample:
    """The labelled rows, and a random sample of the others.

    Attributes
    ----------
    rows, X, y, marks
        Their cells, features, labels, and marks in the column `suggested`.
    population
        The mask of the unlabelled ones that the audit stands for.
    n_blank, n_population
        In the whole table, the unlabelled rows and those of them that the audit stands for.
    """

    def __init__(self, dataset: Dataset, target: Target) -> None:
        self.dataset, self.target, self._seed = dataset, target, dataset.options.random_state
        rows = dataset.marked_rows
        marks = dataset.rounds.marks(rows)
        self._n_skipped = int(np.count_nonzero(marks == own.AUDIT_SKIPPED))
        _, usable, block, _ = dataset.encode(rows)
        rows, marks, labelled = rows[usable], marks[usable], is_labelled(block.labels)
        if not (labelled.any() or target.draft):
            raise ValueError(
                f"No row has both features and a label in {target.name!r}. `suggest` says which "
                "rows to label first."
            )
        rng = np.random.default_rng(self._seed)
        blank = np.flatnonzero(~labelled & rows.index.isin(dataset.sample.fair_rows.index))
        blank = blank if target.draft else blank[subset(len(blank), _UNLABELLED_ROWS, rng)]
        given = np.flatnonzero(labelled)
        given = given[subset(len(given), _PROBABILITIES // len(target.classes), rng)]
        kept = np.unique(np.concatenate([given, blank, np.flatnonzero(marks == own.AUDIT)]))
        self.rows, self.marks = rows.iloc[kept], marks[kept]
        self.X, self.y = block.X[kept], block.labels[kept]
        self._is_blank = ~labelled[kept]
        n_unusable = int(
            np.count_nonzero(~usable & ~is_labelled(target.codes(dataset.marked_rows)))
        )
        self.n_blank = max(dataset.n_rows - target.n_labelled - n_unusable, len(blank))
        self._find_unlabelled_clusters()
        everything = np.ones(len(kept), bool)
        self.population = self._is_blank & self.in_population(self.rows, everything, self.X)
        self.n_population = round(self.n_blank * self.population.sum() / max(len(blank), 1))

    def in_population(self, rows: pd.DataFrame, usable: np.ndarray, X: np.ndarray) -> np.ndarray:
        """For any unlabelled rows of the table. X has the features of the `usable` ones."""
        inside = in_population(self.dataset.rounds.marks(rows))
        if self._unaudited and len(X):
            inside[usable] &= ~np.isin(self._clusterer.predict(X), self._unaudited)
        return inside

    @property
    def design(self) -> Design:
        audit, recent = self.marks == own.AUDIT, self.marks == own.CHOSEN
        later = since_audit(self.dataset.rounds.order(self.rows), audit, ~self._is_blank)
        return Design(audit, recent, self.population, self.n_population, later)

    def predict_blank(self, model: ClassifierView) -> Decisions:
        X = self.X[self._is_blank]
        probabilities = model.probabilities(X) if len(X) else np.empty((0, len(model.classes)))
        return Decisions.of(probabilities, model.threshold)

    def diagnose(self, estimator: Any, final: Decisions) -> Diagnostics:
        """`final` comes from `predict_blank`."""
        counts, design = self.target.counts, self.design
        progress = self.dataset.options.find is None and not self.target.draft
        found = evaluate(estimator, self.X, self.y, counts, design, final, self._seed, progress)
        return Diagnostics(
            found,
            self.target.classes,
            self.rows.index[found.rows],
            self.dataset.table.place,
            self.n_blank,
            self._n_skipped,
            list(map(self._described, self._clusters)),
        )

    def _find_unlabelled_clusters(self) -> None:
        """One that is too large for the audit to have missed was added after it."""
        self._clusters: list[np.ndarray] = []
        self._unaudited: list[int] = []
        smallest = max(_SMALLEST, _SMALLEST_SHARE * len(self.X))
        if (n_blank := np.count_nonzero(self._is_blank)) < smallest or self.target.draft:
            return
        some = subset(len(self.X), _CLUSTERED_ROWS, np.random.default_rng(self._seed))
        self._clusterer = TreeClustering(random_state=self._seed).fit(self.X[some])
        cluster, n_audit = self._clusterer.predict(self.X), np.sum(self.marks == own.AUDIT)
        for one in np.setdiff1d(cluster, cluster[~self._is_blank]):
            if len(rows := np.flatnonzero(cluster == one)) >= smallest:
                self._clusters.append(rows)
                self._unaudited += [one] * bool(audit_would_have_met(len(rows) / n_blank, n_audit))
        self._clusters.sort(key=len, reverse=True)

    def _described(self, cluster: np.ndarray) -> UnlabelledCluster:
        some = subset(len(self.rows), _CLUSTERED_ROWS, np.random.default_rng(0))
        dataset, cells, inside = self.dataset, self.rows.iloc[some], np.isin(some, cluster)
        values = dataset.reader.read(dataset.table.respelled(cells)).values
        topics = Topics.of(dataset.encoding, cells, values, dataset.shown)
        describer = GroupDescriber(cells, values, dataset.encoding.layout.variables, inside, topics)
        traits = describer.traits(inside, ~inside)[: 3 if topics else 2]
        size = round(len(cluster) * self.n_blank / np.count_nonzero(self._is_blank))
        return UnlabelledCluster(size, list(map(str, traits)), sorted(self.rows.index[cluster])[:3])

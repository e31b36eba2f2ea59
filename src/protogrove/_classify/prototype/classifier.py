"""The recommended classifier."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags

from ..._core import parameters
from ..._core.estimator import Schema, Seed
from ..._rows.labels import folds, strata
from ..._rows.sampling import subset
from ..._rows.source import ArrayRows, Block, Rows
from ..._rows.threads import serial_blas
from ..base import Classifier
from ..view import ClassifierView, FeatureEvidence
from .novelty import Support
from .prediction import MixtureState, Predictor, SourceColumns
from .pseudo_labels import without
from .training import Fitted, Sample, Trainer, sample_indices

IMPORTANCE_ROWS = 1_000


class PrototypeClassifier(Classifier):
    """Label all rows from a few labels or from many, with prototypes and a learned metric.

    With few labels, an ensemble of semi-supervised learners first gives pseudo-labels to the other
    rows. A Gaussian around each prototype and the metric are then trained together. The columns
    need no scaling, and X may be sparse. `y` may be a matrix, for several labels a row.

    Parameters
    ----------
    n_prototypes : int or None
        For all classes together. None means up to 4 times the root of the rows, at most 400.
    unlabeled : "auto", None or a label
        What marks an unlabelled row, besides None, NaN and "". "auto" means -1, unless the labels
        are exactly -1 and 1. With None, -1 is a class.
    random_state : int, NumPy generator or None
    n_jobs : int or None
        The number of threads. None means all cores.
    verbose : bool
        Whether to show progress.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        For a matrix, its column names or numbers.
    prototypes_ : array of shape (n_prototypes, n_features)
    prototype_labels_ : array of shape (n_prototypes,)
    metric_ : array of shape (n_features, rank)
        Distances are measured between rows of `X @ metric_`. The rank is at most 64.
    feature_importances_ : array of shape (n_features,)
        Each feature's share in telling rows' prototypes from their rivals, under that metric.
    transduction_ : array of the shape of `y`
        The given label of each training row, or else the predicted one.
    unlabeled_ : a label or None
        The marker that `fit` settled on.
    prototype_positive_ : array of shape (n_prototypes,)
        Only for a matrix: 1 for a prototype of rows with its label, and 0 for one of rows without.
    threshold_ : float
        Only for a matrix: the probability above which a label is predicted. It maximizes the
        expected micro-F1.

    Examples
    --------
    >>> from protogrove import PrototypeClassifier
    >>> X = [[0.0], [0.2], [0.4], [5.0], [5.2], [5.4]]
    >>> model = PrototypeClassifier(random_state=0).fit(X, ["low", None, None, None, None, "high"])
    >>> model.predict([[0.1], [5.1]]).tolist()
    ['low', 'high']

    With several labels a row, -1 marks what is not known:

    >>> Y = [[1, 0], [1, 0], [1, -1], [1, 1], [-1, 1], [1, 1]]
    >>> model.fit(X, Y).predict([[0.1], [5.1]]).tolist()
    [[1, 0], [1, 1]]
    """

    _State = MixtureState
    _support: Support | None

    def __init__(
        self,
        n_prototypes: int | None = None,
        *,
        unlabeled: Any = "auto",
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags

    def cross_val_proba(self, X: ArrayLike, y: ArrayLike, *, cv: int = 5) -> pd.DataFrame:
        """Probabilities for each labelled row, from a fit in which its label was hidden.

        Every fit sees all rows of X, labelled or not. Folds are stratified, and equal rows are in
        one fold. The estimator itself is not fitted or changed.

        Parameters
        ----------
        X, y
            As for `fit`.
        cv : int
            The number of folds.

        Returns
        -------
        DataFrame
            With a column for each class and a row for each labelled row. The index is that of X,
            or else the row numbers.

        Examples
        --------
        >>> import numpy as np
        >>> from protogrove import PrototypeClassifier
        >>> X = np.r_[0:10, 50:60][:, None]
        >>> y = np.where(X[:, 0] % 3 == 0, X[:, 0] // 50, np.nan)
        >>> proba = PrototypeClassifier(random_state=0).cross_val_proba(X, y, cv=3)
        >>> float((proba.idxmax(axis=1) == y[proba.index]).mean())
        1.0
        """
        if not isinstance(cv, int | np.integer) or cv < 2:
            raise ValueError(f"cv must be a whole number from 2 up, not {cv!r}.")
        model = clone(self)
        block = model._labelled_block(X, y, None)
        fold = np.where(strata(block.labels) >= 0, 0, -1)  # A class's only row is in the first.
        tests = folds(block.X, block.labels, cv, parameters.generator(model.random_state))
        if len(tests) < 2:
            raise ValueError("Cross-validation needs a class with two different labelled rows.")
        for number, rows in enumerate(tests):
            fold[rows] = number
        probability = CrossFitter(model, block.X, block.labels).out_of_fold(fold)
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(probability, index, model.classes_)[fold >= 0]

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Why each row gets its class or, with several labels a row, its likeliest label.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)

        Returns
        -------
        DataFrame
            The columns are `predicted` and `confidence`; `prototype`, the strongest of that class;
            `rival`, the strongest of another class, and its `rival_label`; and `feature_1` to
            `feature_3`, the columns that contribute most to the prototype against the rival.
            A cell is empty where there is no rival, or no such column. Prototypes are given by
            their index in `prototypes_`. With several labels a row there is no `rival_label`.

        Examples
        --------
        >>> from protogrove import PrototypeClassifier
        >>> model = PrototypeClassifier(random_state=0).fit([[0, 1], [9, 1]], ["low", "high"])
        >>> model.explain([[8, 1]]).loc[0, ["predicted", "rival_label", "feature_1"]].tolist()
        ['high', 'low', 'x0']
        """
        probability = self.predict_proba(X)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        predictor, columns = self._predictor(), SourceColumns(names)

        def why(X: Any) -> np.ndarray:
            reasons = columns.strongest(predictor.evidence(X))
            return np.column_stack([*predictor.winner_and_rival(X), reasons])

        winner, rival, *reasons = self._for_each_row(X, why).T
        table = {
            "predicted": self.prototype_labels_[winner],
            "confidence": probability.max(axis=1),
            "prototype": winner,
            "rival": pd.Series(rival, dtype="Int64").mask(rival == winner),
            "rival_label": pd.Series(self.prototype_labels_[rival]).mask(rival == winner),
        }
        if self._is_multilabel:
            del table["rival_label"]
        for place, column in enumerate(reasons, 1):
            table[f"feature_{place}"] = pd.Series(columns.names[column], dtype="str").mask(
                column < 0
            )
        explained = pd.DataFrame(table)
        return explained.set_axis(X.index) if isinstance(X, pd.DataFrame) else explained

    def novelty_score(self, X: ArrayLike) -> np.ndarray:
        """How unlike the training rows, labelled or not, each row is.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)

        Returns
        -------
        array of shape (n_rows,)
            About one training row in a hundred scores above 1. Beyond that, confidence falls.

        Examples
        --------
        >>> from protogrove import PrototypeClassifier
        >>> model = PrototypeClassifier(random_state=0).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
        >>> (model.novelty_score([[1.5], [100]]) > 1).tolist()
        [False, True]
        """
        self._check_fitted()
        if self._support is None:
            raise ValueError(
                "This model comes from a file of format 1, which does not say where the training "
                "rows lay. Fit it again to get novelty scores."
            )
        return self._for_each_row(X, self._support.novelty())

    @property
    def _is_multilabel(self) -> bool:
        return hasattr(self, "threshold_")

    def _why_not_on_workers(self) -> None:
        return None

    def _view(self) -> ClassifierView:
        evidence = partial(self._in_chunks, self._predictor().evidence)
        support = self._support
        return replace(
            super()._view(),
            reasons=FeatureEvidence(self.feature_importances_, evidence),
            novelty=None if support is None else partial(self._in_chunks, support.novelty()),
            threshold=getattr(self, "threshold_", None),
        )

    def _learn(self, rows: Rows, rng: np.random.Generator) -> None:
        sample = Sample(rows, self.n_features_in_, rng, self.n_jobs)
        X, y = sample.block.X, sample.block.labels
        self._store(self._trainer(y, rng).fit(sample, y, rows))
        del sample  # It holds the axes of wide rows, and the next step needs as much memory.
        examples = X[subset(len(y), IMPORTANCE_ROWS, rng)]
        self.feature_importances_ = self._predictor().importances(examples)
        if y.ndim == 1 and len(self.prototypes_) < (self.n_prototypes or 0):
            warnings.warn(
                f"There are too few distinct rows to learn from, so there are "
                f"{len(self.prototypes_)} prototypes and not {self.n_prototypes}.",
                stacklevel=4,
            )

    def _checked_rows(self, X: ArrayLike) -> Any:
        self._check_parameters()
        return self._training_block(X, None).X

    def _fit_sample(
        self, sample: Sample, y: np.ndarray, schema: Schema, rng: np.random.Generator
    ) -> Self:
        self._expect(schema)
        return self._store(self._trainer(y, rng).fit(sample, y))

    def _trainer(self, y: np.ndarray, rng: np.random.Generator) -> Trainer:
        count, least = len(self.classes_), len(self.classes_) * y.ndim
        if self.n_prototypes and self.n_prototypes < least:
            needs = (
                "classes, and each needs a prototype"
                if y.ndim == 1
                else "labels, and each needs two"
            )
            raise ValueError(f"n_prototypes is {self.n_prototypes}, but there are {count} {needs}.")
        shape = (1, count) if y.ndim == 1 else (count, 2)
        return Trainer(self.n_prototypes, shape, rng, self.verbose)

    def _store(self, fitted: Fitted) -> Self:
        self.prototypes_, self.metric_ = fitted.prototypes, fitted.mixture.metric
        self._precision, self._log_weight, self._codes = fitted.mixture[2:5]
        self._center, self._low, self._high = fitted.center, *fitted.limits
        self._temperature, self._support = fitted.temperature, fitted.support
        self.feature_importances_ = np.zeros(self.n_features_in_)
        for name in ("threshold_", "prototype_positive_"):
            self.__dict__.pop(name, None)
        if fitted.threshold is not None:
            self.threshold_ = fitted.threshold
            self._codes, self.prototype_positive_ = np.divmod(self._codes, 2)
        return self

    def _predictor(self) -> Predictor:
        return Predictor(cast(MixtureState, self._state()))

    def _decisions(self) -> Callable[[Any], np.ndarray]:
        return self._predictor().decisions

    def _probabilities(self) -> Callable[[Any], np.ndarray]:
        return self._predictor().probabilities


class CrossFitter:
    """Fits of a classifier on the same rows, each with some labels hidden.

    `y` holds class numbers, or is a matrix of 0 and 1, with -1 for not known. The fits share the
    reduction, the candidate scalings, the neighbor graph and the cells. Those depend on which rows
    are labelled and not on their labels, so a hidden label has no effect on a fit. Of more rows
    than a sample holds, the fits use that sample.
    """

    def __init__(self, model: PrototypeClassifier, X: Any, y: np.ndarray) -> None:
        self._model, self._y = clone(model), y
        self._X = self._model._checked_rows(X)
        self._classes = np.arange(y.max() + 1 if y.ndim == 1 else y.shape[1])
        rng = parameters.generator(self._model.random_state)
        labelled = strata(y) >= 0
        self._rows = sample_indices(self._X, labelled - 1, None, rng)
        rows = ArrayRows(Block(self._X[self._rows], None, labelled[self._rows] - 1))
        with serial_blas():
            self._sample = Sample(rows, self._X.shape[1], rng, model.n_jobs)
        self._sample.graph_rows(labelled[self._rows])
        self._seed = rng.integers(2**32)

    def fit(self, hidden: np.ndarray) -> PrototypeClassifier:
        """A model that never saw the labels of the `hidden` rows, given as indices or a mask.

        Its classes are the numbers of all classes. It has no importances and no `transduction_`.
        """
        y, model = without(self._y, hidden)[self._rows], clone(self._model)
        if (y < 0).all():
            raise ValueError("No row is labelled once the fold's labels are hidden.")
        schema = Schema(self._X.shape[1], None, self._classes, -1)
        with serial_blas():
            return model._fit_sample(self._sample, y, schema, np.random.default_rng(self._seed))

    def out_of_fold(self, fold: np.ndarray) -> np.ndarray:
        """Each row's probabilities while its fold's labels are hidden, and NaN in the fold -1."""
        probability = np.full((len(fold), len(self._classes)), np.nan)
        for number in np.unique(fold[fold >= 0]):
            rows = np.flatnonzero(fold == number)
            probability[rows] = self.fit(rows).predict_proba(self._X[rows])
        return probability

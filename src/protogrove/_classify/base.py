"""The interface that all classifiers share."""

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import PrototypeEstimator, PrototypeState, Schema, checked_weight
from .._core.records import Integers, Labels, Value, is_scalar
from .._rows.labels import (
    NO_LABELS,
    as_labels,
    check_pairing,
    encode,
    encode_matrix,
    is_label_matrix,
    is_labelled,
    resolve_marker,
    strata,
)
from .._rows.source import ArrayRows, Block, gather
from .._rows.threads import serial_blas
from .view import ClassifierView


class ClassifierState(PrototypeState):
    classes_: Annotated[np.ndarray, Labels("classes")]
    codes: Annotated[np.ndarray, Integers("prototypes", below="classes", key="prototype_classes")]
    unlabeled_: Annotated[Any, Value(is_scalar)]


class Classifier(ClassifierMixin, PrototypeEstimator):
    unlabeled: Any
    classes_: np.ndarray
    _codes: np.ndarray  # each prototype's class number

    def _probabilities(self) -> Any:
        """The function from checked rows to their class probabilities."""
        raise NotImplementedError

    def _decisions(self) -> Any:
        """The function from checked rows to their class numbers."""
        raise NotImplementedError

    def _expect(self, schema: Schema) -> None:
        assert schema.classes is not None
        super()._expect(schema)
        self.classes_, self.unlabeled_ = schema.classes, schema.unlabeled

    def _view(self) -> ClassifierView:
        return ClassifierView(
            type(self).__name__,
            self.prototypes_,
            self._codes,
            self.classes_,
            self.unlabeled_,
            partial(self._in_chunks, self._probabilities()),
        )

    @property
    def _is_multilabel(self) -> bool:
        return False

    def _labelled_block(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Block:
        """The checked rows with their class numbers. Sets `classes_` and `unlabeled_`."""
        block = self._training_block(X, sample_weight)
        tags = get_tags(self).classifier_tags
        if tags and tags.multi_label and is_label_matrix(y):
            (self.classes_, codes), self.unlabeled_ = encode_matrix(y, block.n_rows), -1
            if (codes < 0).all():
                raise ValueError(NO_LABELS)
        else:
            labels = as_labels(y, block.n_rows)
            self.unlabeled_ = resolve_marker(labels, self.unlabeled)
            self.classes_, codes = encode(labels, self.unlabeled_)
        if block.weight is not None and not block.weight[strata(codes) >= 0].any():
            raise ValueError("sample_weight is zero for every labelled row.")
        return block._replace(y=codes)

    def _decode(self, codes: np.ndarray) -> np.ndarray:
        return codes.astype(np.intp) if self._is_multilabel else self.classes_[codes]

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from all rows of X, labelled or not.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
        y : array of shape (n_rows,)
            None, NaN, "" and -1 mark rows with no label. `PrototypeClassifier` also takes a matrix
            or DataFrame with a column for each label: 1 where the label applies, 0 where it does
            not, and -1, None or NaN where that is not known.
        sample_weight : array of shape (n_rows,), optional

        Returns
        -------
        self
        """
        block = self._labelled_block(X, y, sample_weight)
        check_pairing(X, y)
        self._fit_rows(rows := ArrayRows(block, self.n_jobs))
        if ((codes := block.labels) < 0).any():
            decide = self._decisions()

            def fill(part: Block) -> np.ndarray:
                return np.where(part.labels < 0, decide(part.X), part.labels)

            with serial_blas():
                codes = gather(rows, fill)
        self.transduction_ = self._decode(codes)
        return self

    @property
    def prototype_labels_(self) -> np.ndarray:
        """The class of each prototype."""
        return self.classes_[self._codes]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)

        Returns
        -------
        array of shape (n_rows,)
            After a fit on a matrix of labels, a matrix of 0 and 1.
        """
        self._check_fitted()
        return self._decode(self._for_each_row(X, self._decisions()))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each of `classes_`, for each row.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)

        Returns
        -------
        array of shape (n_rows, n_classes)
            Each row sums to 1, except after a fit on a matrix of labels.
        """
        self._check_fitted()
        return self._for_each_row(X, self._probabilities())

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the labelled rows. Unlabelled rows are left out.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`. Rows whose labels the model has learned give too high a score.

        Returns
        -------
        float
            With a matrix of labels, a row is right if all of its known labels are.
        """
        predicted = self.predict(X)
        check_pairing(X, y)
        if self._is_multilabel:
            names, codes = encode_matrix(y, len(predicted))
            if isinstance(y, pd.DataFrame) and set(names) == set(self.classes_):
                codes = codes[:, y.columns.get_indexer(self.classes_)]
            if codes.shape != predicted.shape:
                raise ValueError(f"y needs a column for each of {len(self.classes_)} labels.")
            given = strata(codes) >= 0
            right = ((codes == predicted) | (codes < 0)).all(axis=1)[given]
        else:
            labels = as_labels(y, len(predicted))
            given = is_labelled(labels, self.unlabeled_)
            right = predicted[given].astype(object) == labels[given].astype(object)
        if not given.any():
            raise ValueError("No row is labelled, so there is nothing to score.")
        weight = checked_weight(sample_weight, len(given))
        return float(np.average(right, weights=None if weight is None else weight[given]))


def classifier_view(model: Classifier) -> ClassifierView:
    check_is_fitted(model)
    return model._view()

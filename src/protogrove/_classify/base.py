"""What the classifiers share: labels in, the nearest prototype's class out."""

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._core.estimator import PrototypeEstimator, PrototypeState, Schema, checked_weight
from .._core.records import Integers, Labels, Value, is_scalar
from .._rows.labels import as_labels, check_pairing, encode, is_labelled, resolve_marker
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

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from all rows of X. In `y`, None, NaN, "" and -1 mark rows with no label."""
        block = self._training_block(X, sample_weight)
        labels = as_labels(y, block.n_rows)
        check_pairing(X, y)
        self.unlabeled_ = resolve_marker(labels, self.unlabeled)
        self.classes_, codes = encode(labels, self.unlabeled_)
        if block.weight is not None and not block.weight[codes >= 0].any():
            raise ValueError("sample_weight is zero for every labelled row.")
        self._fit_rows(ArrayRows(block._replace(y=codes), self.n_jobs))
        if (codes < 0).any():
            decide = self._decisions()

            def fill(part: Block) -> np.ndarray:
                return np.where(part.labels < 0, decide(part.X), part.labels)

            with serial_blas():
                codes = gather(ArrayRows(block._replace(y=codes), self.n_jobs), fill)
        self.transduction_ = self.classes_[codes]
        return self

    @property
    def prototype_labels_(self) -> np.ndarray:
        """The class of each prototype."""
        return self.classes_[self._codes]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class of each row."""
        self._check_fitted()
        return self.classes_[self._for_each_row(X, self._decisions())]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each of `classes_`, for each row."""
        self._check_fitted()
        return self._for_each_row(X, self._probabilities())

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the labelled rows."""
        predicted = self.predict(X)
        labels = as_labels(y, len(predicted))
        check_pairing(X, y)
        given = is_labelled(labels, self.unlabeled_)
        if not given.any():
            raise ValueError("No row is labelled, so there is nothing to score.")
        weight = checked_weight(sample_weight, len(labels))
        right = predicted[given].astype(object) == labels[given].astype(object)
        return float(np.average(right, weights=None if weight is None else weight[given]))


def classifier_view(model: Classifier) -> ClassifierView:
    check_is_fitted(model)
    return model._view()

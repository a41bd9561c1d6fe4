"""scikit-learn's conventions, once: an estimator here only says how to make its predictor."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.validation import group_codes


def class_codes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("the labels hold only one class")
    return classes, codes


def groups_or_rows(groups: Any, n_rows: int) -> np.ndarray:
    """Inner validation holds out whole groups where there are some."""
    return np.arange(n_rows) if groups is None or len(np.unique(groups)) < 2 else group_codes(groups)


class Frozen(BaseEstimator):
    predictor_: Predictor

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        is_classifier = isinstance(self, ClassifierMixin)
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=not is_classifier, ensure_min_samples=2)
        if is_classifier:
            self.classes_, y = class_codes(y)
        self.predictor_ = self._fit(X, y, groups_or_rows(groups, len(y)))
        return self

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Predictor:
        raise NotImplementedError

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(Features(validate_data(self, X, dtype=np.float64, reset=False)))


class FrozenClassifier(ClassifierMixin, Frozen):
    def predict_proba(self, X: Any) -> np.ndarray:
        shares = self._outputs(X).clip(1e-12, 1)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class FrozenRegressor(RegressorMixin, Frozen):
    def predict(self, X: Any) -> np.ndarray:
        return self._outputs(X)

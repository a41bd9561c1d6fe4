"""Choose or combine columns. Each fit ends in `columns_`, best first where they are ranked."""

from typing import Any, Self

import numpy as np
from scipy.stats import chi2
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lcdesign.learn.estimators.base import class_codes, groups_or_rows
from lcdesign.learn.estimators.cart import PrunedTreeClassifier, PrunedTreeRegressor
from lcdesign.learn.estimators.genetic import Search
from lcdesign.learn.estimators.mars import MarsClassifier, MarsRegressor
from lcdesign.learn.estimators.pnn import LeftOutLoss
from lcdesign.learn.predictors import Projection


class ConstantFilter(SelectorMixin, BaseEstimator):
    """Drops columns that never vary, or are missing in more than `max_missing` of the rows."""

    def __init__(self, max_missing: float = 0.05) -> None:
        self.max_missing = max_missing

    def fit(self, X: Any, y: Any = None) -> Self:
        X = np.ma.masked_invalid(validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan"))
        varies = (X.ptp(axis=0) > 1e-9 * np.abs(X).max(axis=0)).filled(False)
        self.columns_ = np.flatnonzero(varies & (np.ma.getmaskarray(X).mean(axis=0) <= self.max_missing))
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.columns_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _Supervised(SelectorMixin, BaseEstimator):
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        self.columns_ = self._choose(X, y, groups_or_rows(groups, len(y)))
        return self

    def _choose(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    _get_support_mask = ConstantFilter._get_support_mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class BinnedChi2(_Supervised):
    """Keeps the `k` columns whose equal-width bins depend most surely on the class, by Pearson's test."""

    def __init__(self, k: int = 20, bins: int = 10) -> None:
        self.k = k
        self.bins = bins

    def _choose(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        classes, codes = class_codes(y)
        width = np.ptp(X, axis=0)
        binned = ((X - X.min(axis=0)) / np.where(width > 0, width, 1) * self.bins).astype(int).clip(0, self.bins - 1)
        observed = np.zeros((X.shape[1], self.bins, len(classes)))
        np.add.at(observed, (np.arange(X.shape[1]), binned, codes[:, None]), 1)
        expected = observed.sum(axis=2, keepdims=True) * np.bincount(codes) / len(codes)
        self.scores_ = ((observed - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(1, 2))
        freedom = np.maximum((observed.any(axis=2).sum(axis=1) - 1) * (len(classes) - 1), 1)
        self.pvalues_ = chi2.sf(self.scores_, freedom)
        return np.lexsort((-self.scores_, self.pvalues_))[: self.k]


class _ByModel(_Supervised):
    _models: tuple[Any, Any]

    def __init__(self, regression: bool = False) -> None:
        self.regression = regression

    def _choose(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        self.estimator_ = self._models[self.regression]().fit(X, y, groups)
        used = self.estimator_.predictor_.columns_used()
        return used if len(used) else np.arange(1)  # whatever follows needs a column, even a useless one


class TreeSelector(_ByModel):
    """Keeps the columns that a pruned tree splits on."""

    _models = (PrunedTreeClassifier, PrunedTreeRegressor)


class MarsSelector(_ByModel):
    """Keeps the columns that a pruned MARS model uses."""

    _models = (MarsClassifier, MarsRegressor)


class GeneticSelector(_Supervised):
    """Evolves a PNN's smoothing factors, drops the columns with the smallest, and repeats.

    Of the subsets of at most `max_columns`, it keeps the smallest whose error is as low as any.
    """

    def __init__(
        self, max_columns: int = 24, population: int = 200, generations: int = 20, random_state: int | None = 0
    ) -> None:
        self.max_columns = max_columns
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def _choose(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        X = Projection.standardising(X).apply(X)
        loss = LeftOutLoss(X, class_codes(y)[1], groups, rng)
        columns = _without_near_copies(X)
        # Few large factors in each individual, or all of them would be the same blur.
        genes = rng.random((self.population, len(columns) + 1))
        genes[:, 1:] *= rng.random(genes[:, 1:].shape) < self.max_columns / len(columns)
        subsets = []
        while True:
            search = Search(0.9, min(2 / len(columns), 0.2), self.generations)
            genes = search.minimise(lambda g, columns=columns: loss(g, columns), genes, rng)  # type: ignore[misc]
            order = np.argsort(-genes[: max(1, len(genes) // 4), 1:].mean(axis=0), kind="stable")
            if len(columns) <= self.max_columns:
                subsets.append((loss(genes[0], columns), columns[order]))
            if len(columns) <= max(1, self.max_columns // 2):
                break
            keep = order[: max(len(columns) // 4, min(self.max_columns, len(columns) * 2 // 3))]
            columns, genes = columns[keep], genes[:, np.r_[0, keep + 1]]
        least = min(error for error, _ in subsets)
        return [subset for error, subset in subsets if error <= 1.05 * least][-1]


def _without_near_copies(standardised: np.ndarray) -> np.ndarray:
    """Copies would split one column's factor between them, and hide it."""
    correlation = np.abs(standardised.T @ standardised) / len(standardised)
    kept: list[int] = []
    for column in range(len(correlation)):
        if not (correlation[column, kept] > 0.98).any():
            kept.append(column)
    return np.array(kept)


class KaiserPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The principal components of standardised columns whose eigenvalue is above 1."""

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        scaling = Projection.standardising(X)
        pca = PCA(svd_solver="full").fit(scaling.apply(X))
        self.eigenvalues_ = pca.explained_variance_ * (len(X) - 1) / len(X)
        self._n_features_out = max(1, int((self.eigenvalues_ > 1).sum()))
        rotation = pca.components_[: self._n_features_out].T
        self.projection_ = Projection(scaling.columns, scaling.centre, scaling.spread, rotation)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.projection_.apply(validate_data(self, X, dtype=np.float64, reset=False))

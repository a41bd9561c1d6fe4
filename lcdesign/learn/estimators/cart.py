"""CART, pruned by cost-complexity to the size that cross-validation prefers."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from lcdesign.learn.estimators.base import Frozen, FrozenClassifier, FrozenRegressor
from lcdesign.learn.predictors import Trees
from lcdesign.learn.validation import grouped_splits

_MAX_CANDIDATES = 25


class _PrunedTree(Frozen):
    _grower: Any

    def __init__(self, folds: int = 5, min_samples_leaf: int = 1, random_state: int | None = 0) -> None:
        self.folds = folds
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Trees:
        def tree(alpha: float) -> Any:
            return self._grower(ccp_alpha=alpha, min_samples_leaf=self.min_samples_leaf, random_state=self.random_state)

        is_classifier = isinstance(self, FrozenClassifier)
        path = np.unique(tree(0).cost_complexity_pruning_path(X, y).ccp_alphas.clip(0))
        # Breiman's midpoints. They leave out the bare root, which says nothing and selects nothing.
        alphas = np.sqrt(path[:-1] * path[1:]) if len(path) > 1 else path
        alphas = alphas[np.unique(np.linspace(0, len(alphas) - 1, _MAX_CANDIDATES).astype(int))]
        losses = np.zeros(len(alphas))
        for train, test in grouped_splits(groups, self.folds, self.random_state or 0, y if is_classifier else None):
            for index, alpha in enumerate(alphas):
                errors = tree(alpha).fit(X[train], y[train]).predict(X[test]) - y[test]
                losses[index] += np.count_nonzero(errors) if is_classifier else errors @ errors
        self.ccp_alpha_ = float(alphas[losses <= losses.min() + 1e-12].max())
        return Trees.from_sklearn([tree(self.ccp_alpha_).fit(X, y)])


class PrunedTreeClassifier(_PrunedTree, FrozenClassifier):
    """Splits by Gini impurity; keeps the smallest tree with the fewest cross-validated errors."""

    _grower = DecisionTreeClassifier


class PrunedTreeRegressor(_PrunedTree, FrozenRegressor):
    """Splits by squared error; keeps the smallest tree with the least cross-validated error."""

    _grower = DecisionTreeRegressor

"""The learners on ordinal features: boosted trees, and the papers' nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from lcdesign.learn.features import Features, Predictor, thinned
from lcdesign.learn.predictors import Prototypes, Softmax, Trees
from lcdesign.learn.validation import balanced, grouped_splits, out_of_fold

NEIGHBOURS = (1, 2, 3, 5, 7, 10, 15, 25, 50)
_ROWS_PER_TREE = 2000
_MOST_FOR_TUNING = 10_000  # the search grows with the square of this


@dataclass(frozen=True)
class Tiles:
    rows: np.ndarray
    y: np.ndarray  # class numbers, or values
    groups: np.ndarray
    n_classes: int  # 0 for a number

    def take(self, index: np.ndarray) -> "Tiles":
        return Tiles(self.rows[index], self.y[index], self.groups[index], self.n_classes)

    @property
    def outputs(self) -> np.ndarray:
        return np.eye(self.n_classes)[self.y] if self.n_classes else self.y

    def errors(self, predicted: np.ndarray) -> np.ndarray:
        return (predicted.argmax(axis=-1) != self.y).astype(float) if self.n_classes else np.abs(predicted - self.y)


def error_by_k(tiles: Tiles, seed: int) -> dict[int, float]:
    """With whole groups held out; one search for neighbours serves every k."""
    tiles = tiles.take(thinned(len(tiles.y), _MOST_FOR_TUNING))
    splits = grouped_splits(tiles.groups, 5, seed, tiles.y if tiles.n_classes else None)
    options = [k for k in NEIGHBOURS if k <= min(len(train) for train, _ in splits)]
    outputs = tiles.outputs

    def by_k(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        near = train[Prototypes(tiles.rows[train], outputs[train], options[-1]).nearest(tiles.rows[test])[0]]
        return np.stack([outputs[near[:, :k]].mean(axis=1) for k in options], axis=1)

    predicted = out_of_fold(by_k, splits) if options else np.empty(0)
    return {k: float(tiles.errors(predicted[:, index]).mean()) for index, k in enumerate(options)}


def fit_neighbours(tiles: Tiles, seed: int) -> Prototypes:
    errors = error_by_k(tiles, seed)
    return Prototypes(tiles.rows, tiles.outputs, min(errors, key=errors.__getitem__, default=1))


def fit_boosted(tiles: Tiles, seed: int) -> Predictor:
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    options = {
        "n_estimators": 250,
        "max_depth": 4,
        "max_features": "sqrt",
        "random_state": seed,
        "min_samples_leaf": min(10, 1 + len(tiles.y) // 50),
        "subsample": min(0.7 if len(tiles.y) > 20 else 1.0, _ROWS_PER_TREE / len(tiles.y)),
    }
    if not tiles.n_classes:
        return Trees.from_boosting(GradientBoostingRegressor(**options).fit(tiles.rows, tiles.y), tiles.rows)
    if len(set(tiles.y)) < tiles.n_classes:  # a fold that lacks a class; neighbours need no such care
        return fit_neighbours(tiles, seed)
    boosted = GradientBoostingClassifier(**options).fit(tiles.rows, tiles.y, balanced(tiles.y))
    return Softmax([Trees.from_boosting(boosted, tiles.rows, output) for output in range(boosted.estimators_.shape[1])])


LEARNERS = {"default": fit_boosted, "knn": fit_neighbours}


def on_unseen(method: str, tiles: Tiles, seed: int, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return LEARNERS[method](tiles.take(train), seed).predict(Features(tiles.rows[test]))

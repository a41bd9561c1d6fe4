"""The learners on ordinal features: forests and boosted trees, and the papers' nearest neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from lcdesign.learn.features import Features, Predictor, thinned
from lcdesign.learn.predictors import Prototypes, Softmax, Trees
from lcdesign.learn.validation import balanced, grouped_splits

NEIGHBOURS = (1, 2, 3, 5, 7, 10, 15, 25, 50)
_ROWS_PER_TREE = 2000
_MOST_FOR_TUNING = 10_000  # the search grows with the square of this
_MOST_SCORED = 1000  # of the training rows, for the curves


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


def errors_by_k(tiles: Tiles, seed: int, of_training: bool = False) -> dict[int, np.ndarray]:
    """In each fold, with whole groups held out. One search for neighbours serves every k."""
    tiles = tiles.take(thinned(len(tiles.y), _MOST_FOR_TUNING))
    splits = grouped_splits(tiles.groups, 5, seed, tiles.y if tiles.n_classes else None)
    options = [k for k in NEIGHBOURS if k <= min(len(train) for train, _ in splits)]
    outputs = tiles.outputs

    def in_fold(train: np.ndarray, test: np.ndarray) -> list[float]:
        test = some_of(train) if of_training else test
        near = train[Prototypes(tiles.rows[train], outputs[train], options[-1]).nearest(tiles.rows[test])[0]]
        return [tiles.take(test).errors(outputs[near[:, :k]].mean(axis=1)).mean() for k in options]

    return dict(zip(options, np.transpose([in_fold(*split) for split in splits]))) if options else {}


def some_of(rows: np.ndarray) -> np.ndarray:
    return rows[thinned(len(rows), _MOST_SCORED)]


def fit_neighbours(tiles: Tiles, seed: int) -> Prototypes:
    errors = errors_by_k(tiles, seed)
    return Prototypes(tiles.rows, tiles.outputs, min(errors, key=lambda k: errors[k].mean(), default=1))


def fit_forest(tiles: Tiles, seed: int) -> Predictor:
    """Extremely randomised trees, which carry over to new videos better than boosted ones."""
    from sklearn.ensemble import ExtraTreesClassifier

    if not tiles.n_classes or len(set(tiles.y)) < 2:
        return fit_boosted(tiles, seed)
    forest = ExtraTreesClassifier(150, min_samples_leaf=min(3, 1 + len(tiles.y) // 100), random_state=seed)
    if len(tiles.y) > 5 * _ROWS_PER_TREE:
        forest.set_params(bootstrap=True, max_samples=5 * _ROWS_PER_TREE)
    trees = Trees.from_forest(forest.fit(tiles.rows, tiles.y))
    return replace(trees, value=trees.value @ np.eye(tiles.n_classes)[forest.classes_])  # a fold may lack a class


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


LEARNERS = {"default": fit_boosted, "knn": fit_neighbours, "forest": fit_forest}


def in_fold(method: str, tiles: Tiles, seed: int, split: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, float]:
    """The predictions for the tiles that are held out, and the error on those that are not."""
    predictor, seen = LEARNERS[method](tiles.take(split[0]), seed), tiles.take(some_of(split[0]))
    return predictor.predict(Features(tiles.rows[split[1]])), float(
        seen.errors(predictor.predict(Features(seen.rows))).mean()
    )

"""Kohonen maps on a hexagonal grid, trained in batches: supervised, and counter-propagation."""

from functools import cache
from itertools import product

import numpy as np

from lcdesign.learn.estimators.base import FrozenClassifier
from lcdesign.learn.estimators.genetic import Search
from lcdesign.learn.features import Features
from lcdesign.learn.predictors import Prototypes
from lcdesign.learn.validation import balanced, grouped_splits

SIZES = (4, 6, 8, 10, 12)  # a hexagonal torus closes only with an even side
EPOCHS = (50, 100, 150, 200, 250, 300, 350, 400, 500)
_RADII = 25
_LAST_RADIUS = 0.4


def hexagon_centres(size: int) -> np.ndarray:
    rows, columns = np.divmod(np.arange(size * size), size)
    return np.c_[columns + rows % 2 / 2, rows * 3**0.5 / 2]


@cache
def grid_distances(size: int, toroidal: bool) -> np.ndarray:
    """Squared distances between neurons."""
    centres = hexagon_centres(size)
    apart = np.abs(centres[:, None] - centres)
    if toroidal:
        apart = np.minimum(apart, np.array([size, size * 3**0.5 / 2]) - apart)
    return (apart**2).sum(axis=2).astype(np.float32)


def train_map(
    rows: np.ndarray, n_deciding: int, size: int, epochs: int, toroidal: bool = True, seed: int | None = 0
) -> np.ndarray:
    """Each neuron's weights. Winners are found on the first `n_deciding` columns; the rest follow along."""
    centre = rows.mean(axis=0)
    data = np.c_[rows - centre, np.ones(len(rows))].astype(np.float32)
    deciding = np.ascontiguousarray(data[:, :n_deciding])
    weights = data[np.random.default_rng(seed).integers(len(rows), size=size * size), :-1]
    steps = min(_RADII, epochs)
    for radius, stage in zip(np.geomspace(size / 3, _LAST_RADIUS, steps), np.array_split(np.arange(epochs), steps)):
        # The floor keeps far neurons defined, and clear of slow denormal numbers.
        reach = np.exp(np.maximum(grid_distances(size, toroidal) * np.float32(-0.5 / radius**2), -50))
        previous = None
        for _ in stage:
            front = weights[:, :n_deciding]
            winners = (deciding @ front.T - 0.5 * (front * front).sum(axis=1)).argmax(axis=1)
            if previous is not None and np.array_equal(winners, previous):
                break  # the stage's other epochs would change nothing
            sums = reach[winners].T @ data
            weights, previous = sums[:, :-1] / sums[:, -1:], winners
    return weights + centre


class _Kohonen(FrozenClassifier):
    _class_decides: bool

    def __init__(
        self,
        size: int | None = None,
        epochs: int | None = None,
        toroidal: bool = True,
        runs: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.size = size
        self.epochs = epochs
        self.toroidal = toroidal
        self.runs = runs
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Prototypes:
        sizes, epochs = (self.size,) if self.size else SIZES, (self.epochs,) if self.epochs else EPOCHS
        self.size_, self.epochs_ = sizes[0], epochs[0]
        if len(sizes) * len(epochs) > 1:
            self.size_, self.epochs_ = self._search(X, y, groups, sizes, epochs)
        return self._map(X, y, self.size_, self.epochs_)

    def _map(self, X: np.ndarray, y: np.ndarray, size: int, epochs: int) -> Prototypes:
        # The class counts as much as one typical column times the root of their number.
        scale = float(X.std(axis=0).mean() * X.shape[1] ** 0.25) or 1.0
        rows = np.c_[X, scale * np.eye(len(self.classes_))[y]]
        deciding = rows.shape[1] if self._class_decides else X.shape[1]
        weights = train_map(rows, deciding, size, epochs, self.toroidal, self.random_state)
        return Prototypes(weights[:, : X.shape[1]], (weights[:, X.shape[1] :] / scale).clip(0, 1))

    def _search(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray, sizes: tuple[int, ...], epochs: tuple[int, ...]
    ) -> tuple[int, int]:
        """Each run searches against one fifth held out; the runs' winners then meet on all five."""
        rng = np.random.default_rng(self.random_state)
        splits = grouped_splits(groups, 5, self.random_state or 0, y)

        @cache
        def fitness(design: tuple[int, int], fold: int) -> float:
            train, test = splits[fold]
            right = self._map(X[train], y[train], *design).predict(Features(X)).argmax(axis=1) == y
            # Plain accuracy would reward a tiny map that always gives the commoner class.
            checked, trained = (np.average(right[rows], weights=balanced(y[rows])) for rows in (test, train))
            return checked * (1 - abs(checked - trained))

        def design(genes: np.ndarray) -> tuple[int, int]:
            size, length = (round(gene * (len(options) - 1)) for gene, options in zip(genes, (sizes, epochs)))
            return sizes[size], epochs[length]

        def run(fold: int) -> tuple[int, int]:
            search = Search(crossover=0.5, mutation=0.05, generations=25)
            return design(search.minimise(lambda genes: -fitness(design(genes), fold), rng.random((10, 2)), rng)[0])

        winners = {run(index % len(splits)) for index in range(self.runs)}
        finalists = [candidate for candidate in product(sizes, epochs) if candidate in winners]
        return max(finalists, key=lambda candidate: sum(fitness(candidate, fold) for fold in range(len(splits))))


class SupervisedKohonen(_Kohonen):
    """Finds the winner on inputs and class together in training. A size or epochs of None is searched for."""

    _class_decides = True


class CounterPropagation(_Kohonen):
    """Finds the winner on inputs alone, and moves an output layer with it. A size or epochs of None is searched for."""

    _class_decides = False

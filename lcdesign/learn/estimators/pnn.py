"""The probabilistic neural network, with σ and a smoothing factor for each column tuned by a genetic search."""

from typing import Any

import numpy as np

from lcdesign.learn.estimators.base import FrozenClassifier
from lcdesign.learn.estimators.genetic import Search
from lcdesign.learn.kernels import squared_distances
from lcdesign.learn.predictors import Parzen
from lcdesign.learn.validation import balanced

_MAX_TUNING_ROWS = 400


def smoothing_factors(genes: np.ndarray) -> np.ndarray:
    """wⱼ/σ. The first gene sets σ, from 1.4 to 0.14 of the typical distance; the rest share it out."""
    shares = genes[1:] + 1e-9
    return shares / np.linalg.norm(shares) * 10 ** (genes[0] - 0.15)


class LeftOutLoss:
    """The error on each pattern when its own group is left out.

    The paper counts misclassifications. With a few dozen negatives that count is flat almost everywhere, so this is
    the squared error of the probability, with the classes weighted equally.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> None:
        weights = balanced(y)
        kept = np.sort(rng.choice(len(y), min(len(y), _MAX_TUNING_ROWS), replace=False, p=weights / weights.sum()))
        self.X, self.y = X[kept].astype(np.float32), y[kept]
        self.weights = balanced(self.y)
        self.own_group = np.where(groups[kept, None] == groups[kept], 1e9, 0).astype(np.float32)
        self.members = (np.eye(y.max() + 1)[self.y] * self.weights[:, None]).astype(np.float32)

    def __call__(self, genes: np.ndarray, columns: np.ndarray | slice = slice(None)) -> float:
        scaled = self.X[:, columns] * smoothing_factors(genes).astype(np.float32)
        squares = squared_distances(scaled, scaled) + self.own_group
        exponents = np.maximum((squares.min(axis=1, keepdims=True) - squares) / 2, -60)
        densities = np.exp(exponents) @ self.members
        right = densities[np.arange(len(self.y)), self.y] / densities.sum(axis=1)
        return float(self.weights @ (1 - right) ** 2 / len(self.y))


class PNN(FrozenClassifier):
    """Specht's network, for standardised columns.

    `priors` and `costs` have a value for each class, and are equal by default; `priors="frequency"` follows the data.
    With `sigma` given, all columns count alike and nothing is searched.
    """

    def __init__(
        self,
        sigma: float | None = None,
        priors: Any = None,
        costs: Any = None,
        population: int = 200,
        generations: int = 30,
        random_state: int | None = 0,
    ) -> None:
        self.sigma = sigma
        self.priors = priors
        self.costs = costs
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Parzen:
        ones = np.ones(len(self.classes_))
        by_frequency = isinstance(self.priors, str) and self.priors == "frequency"
        priors = np.bincount(y) if by_frequency else ones if self.priors is None else np.asarray(self.priors, float)
        costs = ones if self.costs is None else np.asarray(self.costs, float)
        if priors.shape != ones.shape or costs.shape != ones.shape or min(priors.min(), costs.min()) <= 0:
            raise ValueError(f"priors and costs need one positive value for each of the {len(ones)} classes")
        if self.sigma is not None:
            return Parzen(X.copy(), y, np.full(X.shape[1], 1 / self.sigma), np.log(priors * costs))
        rng = np.random.default_rng(self.random_state)
        start = rng.random((self.population, X.shape[1] + 1))
        best = Search(0.9, 1 / start.shape[1], self.generations).minimise(LeftOutLoss(X, y, groups, rng), start, rng)[0]
        return Parzen(X.copy(), y, smoothing_factors(best), np.log(priors * costs))

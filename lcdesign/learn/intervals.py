"""The one interval method: conformal, on grouped out-of-fold residuals. Each domain supplies the scale."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcdesign.learn.predictors import sigmoid
from lcdesign.storage import stored

LEVEL = 0.9
_KEPT_SCORES = 200
_MOST_GUESSING = 0.95  # so that the classes keep their order


@stored("conformal")
@dataclass(frozen=True)
class Conformal:
    factor: float
    scores: np.ndarray  # evenly spaced quantiles of |residual| / half-width

    @classmethod
    def calibrate(cls, residuals: np.ndarray, scales: np.ndarray | float = 1.0) -> Self:
        scores = np.sort(np.abs(residuals) / scales)
        rank = math.ceil((len(scores) + 1) * LEVEL)
        # Under nine residuals cannot vouch for 90%, so the largest is stretched by the shortfall.
        factor = max(float(scores[min(rank, len(scores)) - 1] * max(1, 9 / len(scores))), 1e-12)
        return cls(factor, np.quantile(scores, np.linspace(0, 1, _KEPT_SCORES)) / factor)

    def half_width(self, scales: np.ndarray | float) -> np.ndarray:
        return self.factor * np.asarray(scales)


@stored("logistic")
@dataclass(frozen=True)
class Logistic:
    """Turns a few out-of-fold scores into a probability."""

    slopes: np.ndarray
    intercept: float

    @classmethod
    def calibrate(cls, scores: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        fit = LogisticRegression(C=1.0, max_iter=1000).fit(scores, truth, weights)
        return cls(fit.coef_[0], float(fit.intercept_[0]))

    def chance(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(scores @ self.slopes + self.intercept)


@stored("tempering")
@dataclass(frozen=True)
class Tempering:
    """Calibrates the chances of several classes: a power of each, mixed with a share of mere guessing."""

    power: float
    guessing: float

    @classmethod
    def calibrate(cls, chances: np.ndarray, truth: np.ndarray, n_groups: int) -> Self:
        """By held-out chances. Even if all were right, the next of n groups may not be: Laplace's rule sets a floor."""
        least = min(1 / (n_groups + 2) * chances.shape[1] / (chances.shape[1] - 1), _MOST_GUESSING)
        options = [
            cls(float(power), float(share))
            for power in np.geomspace(0.25, 4, 13)
            for share in np.linspace(least, _MOST_GUESSING, 20)
        ]
        return max(options, key=lambda one: np.log(one.apply(chances)[np.arange(len(truth)), truth]).sum())

    def apply(self, chances: np.ndarray) -> np.ndarray:
        raised = (chances + 1e-3) ** self.power
        return (1 - self.guessing) * raised / raised.sum(axis=-1, keepdims=True) + self.guessing / chances.shape[-1]

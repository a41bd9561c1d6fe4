"""Multivariate adaptive regression splines: fitted by py-earth2, frozen as hinges."""

from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.learn.estimators.base import Frozen, FrozenClassifier, FrozenRegressor
from lcdesign.learn.predictors import Hinges
from lcdesign.threads import no_warnings

_AS_GOOD = 1.05  # a lower degree wins unless a higher one cuts the GCV by more than this


class _Mars(Frozen):
    def __init__(self, max_terms: int = 40, penalty: float = 2.0, degrees: tuple[int, ...] = (2, 3, 4)) -> None:
        self.max_terms = max_terms
        self.penalty = penalty
        self.degrees = degrees

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Hinges:
        try:
            from pyearth import Earth
        except ImportError as error:
            raise InputError("MARS needs py-earth2, which exists for Python 3.11 to 3.13 only") from error
        n_classes = len(getattr(self, "classes_", ()))
        outputs = np.eye(n_classes)[y] if n_classes > 2 else y.astype(float)
        fits = []
        with no_warnings():
            for degree in sorted(self.degrees):
                # Friedman's fast variant tries only the most promising parents, which wide tables need.
                earth = Earth(
                    max_terms=self.max_terms - 1, max_degree=degree, penalty=self.penalty, use_fast=X.shape[1] > 100
                )
                fits.append(earth.fit(np.array(X), np.array(outputs)))
        scores = np.nan_to_num([fit.gcv_ for fit in fits], nan=np.inf)
        best = fits[int(np.argmax(scores <= _AS_GOOD * scores.min()))]
        self.degree_ = best.max_degree
        coefficients = best.coef_.T if n_classes > 2 else best.coef_[0]
        if n_classes == 2:  # class 0 is one less class 1, and the first term is the constant
            coefficients = np.c_[np.eye(len(coefficients))[0] - coefficients, coefficients]
        return Hinges(_factors(best.basis_), coefficients)


def _factors(basis: Any) -> np.ndarray:
    factors = []
    for term, function in enumerate(f for f in basis if not f.is_pruned()):
        while function.get_parent() is not None:
            hinged = function.has_knot()
            sign = (-1 if function.get_reverse() else 1) if hinged else 0
            factors.append((term, function.get_variable(), sign, function.get_knot() if hinged else 0))
            function = function.get_parent()
    return np.array(factors, dtype=float).reshape(-1, 4)


class MarsClassifier(_Mars, FrozenClassifier):
    """MARS on classes coded 0 and 1, at the lowest of `degrees` that does as well as the others."""


class MarsRegressor(_Mars, FrozenRegressor):
    """MARS at the lowest of `degrees` that does as well as the others."""

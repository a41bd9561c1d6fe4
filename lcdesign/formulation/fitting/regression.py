"""Least squares for Scheffé's polynomials: coefficients, elimination and ANOVA."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import fdtrc, stdtr

from lcdesign.formulation.models.scheffe import Scheffe, Terms, design_matrix, term_name
from lcdesign.learn.validation import group_codes

SIGNIFICANCE = 0.05


def is_estimable(inputs: np.ndarray, terms: Terms) -> bool:
    matrix = design_matrix(inputs, terms)
    lengths = np.linalg.norm(matrix, axis=0)
    # The tolerance is loose, because rounding (0.333) lends a singular design a false full rank.
    return bool(lengths.all()) and np.linalg.matrix_rank(matrix / lengths, tol=1e-6) == len(terms)


@dataclass(frozen=True)
class Solved:
    coefficients: np.ndarray
    whitening: np.ndarray  # (X'X)⁻¹ = whitening @ whitening.T
    residuals: np.ndarray
    leverages: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray, values: np.ndarray) -> Self:
        basis, triangle = np.linalg.qr(matrix)
        whitening = np.linalg.inv(triangle)
        coefficients = whitening @ (basis.T @ values)
        return cls(coefficients, whitening, values - matrix @ coefficients, (basis**2).sum(axis=1))

    @property
    def spare(self) -> int:
        """Degrees of freedom."""
        return len(self.residuals) - len(self.coefficients)

    @property
    def squares(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def rmse(self) -> float:
        return (self.squares / self.spare) ** 0.5 if self.spare else np.nan

    @cached_property
    def standard_errors(self) -> np.ndarray:
        return self.rmse * np.linalg.norm(self.whitening, axis=1)

    @property
    def p_values(self) -> np.ndarray:
        return 2 * stdtr(self.spare, -np.abs(self.coefficients) / self.standard_errors.clip(1e-300))


def least_squares(inputs: np.ndarray, values: np.ndarray, terms: Terms, eliminate: bool) -> tuple[Scheffe, Solved]:
    """Elimination drops the least significant blending term and refits, until all are significant."""
    while True:
        fit = Solved.of(design_matrix(inputs, terms), values)
        if not eliminate or fit.spare < 1:
            break
        p_values = np.where([len(term) > 1 for term in terms], fit.p_values, 0)
        if p_values.max() <= SIGNIFICANCE:
            break
        terms = [term for index, term in enumerate(terms) if index != p_values.argmax()]
    return Scheffe(terms, fit.coefficients, fit.whitening), fit


def coefficient_rows(names: Sequence[str], fit: Solved) -> list[dict[str, Any]]:
    return [
        {"term": name, "coefficient": value, "std_error": error, "p_value": p_value}
        for name, value, error, p_value in zip(names, fit.coefficients, fit.standard_errors, fit.p_values)
    ]


def statistics(
    fit: Solved, terms: Terms, names: Sequence[str], inputs: np.ndarray, values: np.ndarray
) -> dict[str, Any]:
    """The components sum to a constant, so R² is about the mean, though no term is one."""
    return {
        "coefficients": coefficient_rows([term_name(term, names) for term in terms], fit),
        "r_squared": 1 - fit.squares / (len(values) * values.var()),
        "rmse": fit.rmse,
        "anova": _anova(fit, inputs, values),
    }


def f_test(extra: tuple[int, float], against: tuple[int, float]) -> tuple[float, float]:
    """F and its p-value. Each argument is a number of degrees of freedom, and a sum of squares."""
    if not (extra[0] and against[0]):
        return np.nan, np.nan
    ratio = max(extra[1], 0) / extra[0] / max(against[1] / against[0], 1e-300)
    return ratio, fdtrc(extra[0], against[0], ratio)


def _anova(fit: Solved, inputs: np.ndarray, values: np.ndarray) -> list[dict[str, Any]]:
    runs = group_codes(inputs.round(6))
    means = np.bincount(runs, values) / np.bincount(runs)
    pure = (len(values) - len(means), float(((values - means[runs]) ** 2).sum()))
    residual, total = (fit.spare, fit.squares), (len(values) - 1, len(values) * values.var())
    sources: list[tuple[str, Any, Any]] = [
        ("model", (total[0] - residual[0], total[1] - residual[1]), residual),
        ("residual", residual, None),
    ]
    if 0 < pure[0] < residual[0]:
        sources += [("lack of fit", (residual[0] - pure[0], residual[1] - pure[1]), pure), ("pure error", pure, None)]
    return [
        {"source": source, "df": df, "sum_of_squares": squares, "mean_square": squares / df if df else np.nan}
        | dict(zip(("f", "p_value"), f_test((df, squares), against) if against else (np.nan, np.nan)))
        for source, (df, squares), against in [*sources, ("total", total, None)]
    ]

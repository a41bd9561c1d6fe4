"""Scheffé's polynomials: their terms, and the frozen predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lcdesign.learn.features import Features
from lcdesign.storage import stored

ORDERS = ("linear", "quadratic", "special-cubic", "cubic")
# A term lists the columns that it multiplies; the process variable follows the components.
# A pair that ends in DIFFERENCE stands for xᵢxⱼ(xᵢ − xⱼ).
DIFFERENCE = -1
Terms = list[list[int]]


def scheffe_terms(order: str, n_components: int, process_levels: int = 0) -> Terms:
    """A process variable shifts each component's effect, and with three levels or more may curve."""
    degree, columns = ORDERS.index(order), range(n_components)
    terms = [[i] for i in columns]
    terms += [list(pair) for pair in combinations(columns, 2) if degree >= 1]
    terms += [[*pair, DIFFERENCE] for pair in combinations(columns, 2) if degree >= 3]
    terms += [list(triple) for triple in combinations(columns, 3) if degree >= 2]
    terms += [[i, n_components] for i in columns if process_levels >= 2]
    return terms + ([[n_components, n_components]] if process_levels >= 3 and degree >= 1 else [])


def term_name(term: Sequence[int], names: Sequence[str]) -> str:
    if term[-1] == DIFFERENCE:
        a, b = names[term[0]], names[term[1]]
        return f"{a}*{b}*({a}-{b})"
    return "*".join(names[column] for column in term)


def design_matrix(inputs: np.ndarray, terms: Terms) -> np.ndarray:
    columns = np.ascontiguousarray(inputs.T)
    matrix = np.empty((len(terms), len(inputs)))
    for row, term in zip(matrix, terms):
        row[:] = columns[term[0]]
        for column in term[1:]:
            row *= columns[term[0]] - columns[term[1]] if column == DIFFERENCE else columns[column]
    return matrix.T


@stored("scheffe")
@dataclass(frozen=True)
class Scheffe:
    terms: Terms
    coefficients: np.ndarray
    whitening: np.ndarray  # (X'X)⁻¹ = whitening @ whitening.T

    def predict(self, features: Features) -> np.ndarray:
        return design_matrix(features.dense, self.terms) @ self.coefficients

    def predict_with_scale(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scale is √(1 + leverage), which grows away from the measurements."""
        matrix = design_matrix(inputs, self.terms)
        whitened = self.whitening.T @ matrix.T
        return matrix @ self.coefficients, np.sqrt(1 + np.einsum("ij,ij->j", whitened, whitened))

"""Scheffé's polynomials: their terms, and the frozen predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product

import numpy as np

from lcdesign.formulation.models.process import Variable, columns_of
from lcdesign.learn.features import Features
from lcdesign.storage import stored

ORDERS = ("linear", "quadratic", "special-cubic", "cubic")
# A term lists the columns that it multiplies; the process variables follow the components.
# A pair that ends in DIFFERENCE stands for xᵢxⱼ(xᵢ − xⱼ).
DIFFERENCE = -1
Terms = list[list[int]]


def scheffe_terms(order: str, n_components: int, variables: Sequence[Variable] = (), crossed: bool = True) -> Terms:
    """A process variable shifts each component's effect, or if not `crossed` all alike.

    Beyond the linear order, variables interact, and one with three values may curve.
    """
    degree, columns = ORDERS.index(order), range(n_components)
    terms = [[i] for i in columns]
    terms += [list(pair) for pair in combinations(columns, 2) if degree >= 1]
    terms += [[*pair, DIFFERENCE] for pair in combinations(columns, 2) if degree >= 3]
    terms += [list(triple) for triple in combinations(columns, 3) if degree >= 2]
    own = [range(part.start, part.stop) for part in columns_of(variables, n_components)]
    terms += [term for z in chain(*own) for term in ([[i, z] for i in columns] if crossed else [[z]])]
    if degree >= 1 and crossed:
        terms += [list(pair) for first, second in combinations(own, 2) for pair in product(first, second)]
    return terms + [[z[0], z[0]] for z, variable in zip(own, variables) if variable.may_curve and degree >= 1]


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

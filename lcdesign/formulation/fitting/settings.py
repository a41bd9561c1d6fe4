"""Whether a column that nobody named plainly moves the response, so that its rows must not be pooled."""

from collections.abc import Sequence

import numpy as np

from lcdesign.formulation.fitting.regression import Solved, f_test, is_estimable
from lcdesign.formulation.models.process import Variable
from lcdesign.formulation.models.scheffe import ORDERS, design_matrix, scheffe_terms
from lcdesign.learn.validation import group_codes

MATTERS = 0.03  # of the response's range
_PLAIN_BELOW = 0.001  # a p-value
_LEAST_SPARE = 3  # degrees of freedom


def moves_within_runs(inputs: np.ndarray, setting: np.ndarray, values: np.ndarray) -> bool:
    """Among rows that are otherwise replicates. This needs no model of the blend."""
    runs = group_codes(inputs.round(6))
    both = np.c_[setting, values]
    means = np.array([np.bincount(runs, column) / np.bincount(runs) for column in both.T]).T
    return _is_plain(both - means[runs], len(values) - runs.max() - 1, setting, values)


def moves_across_blends(
    inputs: np.ndarray, components: int, variables: Sequence[Variable], setting: np.ndarray, values: np.ndarray
) -> bool:
    """Beyond the richest polynomial that can be tested, so that curvature is not taken for the setting's effect."""
    for order in reversed(ORDERS):
        terms = scheffe_terms(order, components, variables)
        spare = len(values) - len(terms)
        if spare - setting.shape[1] >= _LEAST_SPARE and is_estimable(inputs, terms):
            matrix = design_matrix(inputs, terms)
            left = np.column_stack([Solved.of(matrix, column).residuals for column in np.c_[setting, values].T])
            return _is_plain(left, spare, setting, values)
    return False


def _is_plain(left: np.ndarray, spare: int, setting: np.ndarray, values: np.ndarray) -> bool:
    """`left` is what the blend leaves unexplained of the setting's columns, and last of the response."""
    scaled, response = left[:, :-1] / np.ptp(setting, axis=0), left[:, -1]
    count = scaled.shape[1]
    if spare <= count or np.linalg.matrix_rank(scaled, tol=1e-6) < count:
        return False
    fit = Solved.of(scaled, response)
    p_value = f_test((count, response @ response - fit.squares), (spare - count, fit.squares))[1]
    return bool(p_value < _PLAIN_BELOW and np.ptp([0, *fit.coefficients]) > MATTERS * np.ptp(values))

"""Least squares for Scheffé's polynomials, on statsmodels: coefficients, elimination and ANOVA."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lcdesign.formulation.scheffe import Scheffe, Terms, design_matrix, term_name
from lcdesign.learn.validation import group_codes
from lcdesign.threads import no_warnings

SIGNIFICANCE = 0.05


def is_estimable(inputs: np.ndarray, terms: Terms) -> bool:
    matrix = design_matrix(inputs, terms)
    lengths = np.linalg.norm(matrix, axis=0)
    # The tolerance is loose, because rounding (0.333) lends a singular design a false full rank.
    return bool(lengths.all()) and np.linalg.matrix_rank(matrix / lengths, tol=1e-6) == len(terms)


def least_squares(inputs: np.ndarray, values: np.ndarray, terms: Terms, eliminate: bool) -> tuple[Scheffe, Any]:
    """Elimination drops the least significant blending term and refits, until all are significant."""
    from statsmodels.regression.linear_model import OLS

    while True:
        matrix = design_matrix(inputs, terms)
        fit = OLS(values, matrix, hasconst=True).fit(method="qr")  # the components sum to the constant
        if not eliminate or fit.df_resid < 1:
            break
        p_values = np.where([len(term) > 1 for term in terms], np.nan_to_num(fit.pvalues), 0)
        if p_values.max() <= SIGNIFICANCE:
            break
        terms = [term for index, term in enumerate(terms) if index != p_values.argmax()]
    return Scheffe(terms, fit.params, np.linalg.inv(np.linalg.qr(matrix, mode="r"))), fit


def statistics(fit: Any, terms: Terms, names: Sequence[str], inputs: np.ndarray) -> dict[str, Any]:
    spare = int(fit.df_resid)
    blank = np.full(len(terms), np.nan)
    with no_warnings(RuntimeWarning):  # a perfect fit divides by zero
        columns = zip(terms, fit.params, fit.bse if spare else blank, fit.pvalues if spare else blank)
        return {
            "coefficients": [
                {"term": term_name(term, names), "coefficient": value, "std_error": error, "p_value": p_value}
                for term, value, error, p_value in columns
            ],
            "r_squared": fit.rsquared,
            "rmse": np.sqrt(fit.mse_resid) if spare else np.nan,
            "anova": _anova(fit, inputs),
        }


def _anova(fit: Any, inputs: np.ndarray) -> list[dict[str, Any]]:
    from scipy.special import fdtrc

    values, runs = fit.model.endog, group_codes(inputs.round(4))
    means = np.bincount(runs, values) / np.bincount(runs)
    pure = (len(values) - len(means), ((values - means[runs]) ** 2).sum())
    residual = (int(fit.df_resid), fit.ssr)
    sources: list[tuple[str, Any, Any]] = [
        ("model", (int(fit.df_model), fit.ess), residual),
        ("residual", residual, None),
    ]
    if 0 < pure[0] < residual[0]:
        sources += [("lack of fit", (residual[0] - pure[0], residual[1] - pure[1]), pure), ("pure error", pure, None)]
    rows = []
    for source, (df, squares), against in [*sources, ("total", (len(values) - 1, fit.centered_tss), None)]:
        mean_square = squares / df if df else np.nan
        ratio = mean_square / (against[1] / against[0]) if against and against[0] else np.nan
        p_value = fdtrc(df, against[0], ratio) if against else np.nan
        rows.append(
            {
                "source": source,
                "df": df,
                "sum_of_squares": squares,
                "mean_square": mean_square,
                "f": ratio,
                "p_value": p_value,
            }
        )
    return rows

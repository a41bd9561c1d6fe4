"""Fit the pitch's divergence to wavelengths that fall with temperature."""

from dataclasses import replace
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.formulation.fitting.experiments import Experiments
from lcdesign.formulation.fitting.regression import Solved, coefficient_rows, is_estimable
from lcdesign.formulation.models.divergence import Divergence
from lcdesign.formulation.models.process import columns_of
from lcdesign.formulation.models.scheffe import Terms, scheffe_terms, term_name

FORMS = ("divergence", "quadratic-divergence")
_EXPONENTS = (0.3, 3.0)  # theory and experiment put ν between about 0.5 and 1.3


def temperature_column(data: Experiments) -> int | None:
    places = zip(data.variables, columns_of(data.variables, len(data.components)))
    return next((own.start for variable, own in places if variable.is_temperature and variable.may_curve), None)


def terms_of(form: str, data: Experiments) -> list[Terms]:
    """The plain form has one width for all blends. Other process variables shift T* and λ₀."""
    count, temperature = len(data.components), temperature_column(data)
    if temperature is None or data.values.min() <= 0:
        raise InputError(f"the {form} model needs wavelengths at three temperatures or more; name them with `process`")
    shifts = [[column] for column in range(count, data.inputs.shape[1]) if column != temperature]
    linear, quadratic = (scheffe_terms(order, count) for order in ("linear", "quadratic"))
    return [linear + shifts, linear + shifts, []] if form == FORMS[0] else [quadratic + shifts, linear + shifts, linear]


def is_possible(terms: list[Terms], inputs: np.ndarray) -> bool:
    return len(inputs) > sum(map(len, terms)) + 3 and is_estimable(inputs, terms[0])


def _first_guess(draft: Divergence, inputs: np.ndarray, reciprocals: np.ndarray) -> np.ndarray:
    """Along lines of equal wavelength, T − T* is equal too: that gives how T* changes with the blend."""
    temperature, (critical, far, width) = inputs[:, draft.temperature], draft.matrices(inputs)
    scaled = (reciprocals - reciprocals.mean()) / reciprocals.std()
    shape = np.linalg.lstsq(np.c_[critical, np.vander(scaled, 4)[:, :-1]], temperature)[0][: critical.shape[1]]
    above = temperature - critical @ shape
    reach = max(np.ptp(above) / 8, 1e-3)
    aims = (critical @ shape + above.min() - reach, -np.log(1.1 * reciprocals.max()), np.log(reach))
    own = [np.linalg.lstsq(m, np.broadcast_to(aim, len(inputs)))[0] for m, aim in zip((critical, far, width), aims)]
    return np.concatenate([*own, [0.0]])


def fit_divergence(
    terms: list[Terms], temperature: int, inputs: np.ndarray, reciprocals: np.ndarray
) -> tuple[Divergence, Solved]:
    from scipy.optimize import least_squares

    draft, unit = Divergence(temperature, terms, np.zeros(0), np.zeros(0)), reciprocals.mean()
    start = _first_guess(draft, inputs, reciprocals)
    low, high = np.full((2, len(start)), [[-np.inf], [np.inf]])
    low[-1], high[-1] = np.log(_EXPONENTS)
    best = least_squares(
        lambda own: (replace(draft, parameters=own).with_slopes(inputs)[0] - reciprocals) / unit,
        start,
        lambda own: replace(draft, parameters=own).with_slopes(inputs)[1] / unit,
        (low, high),
        x_scale="jac",
        max_nfev=100,
    )
    value, slopes = replace(draft, parameters=best.x).with_slopes(inputs)
    # A little ridge keeps a parameter that the data hardly fix from making the matrix singular.
    ridge = 1e-7 * np.diag(np.linalg.norm(slopes, axis=0).clip(1e-30))
    whitening = np.linalg.inv(np.linalg.qr(np.r_[slopes, ridge], mode="r"))
    solved = Solved(best.x, whitening, reciprocals - value, ((slopes @ whitening) ** 2).sum(axis=1))
    return replace(draft, parameters=best.x, whitening=whitening), solved


def statistics(fitted: Divergence, solved: Solved, names: list[str]) -> dict[str, Any]:
    labels = [
        f"{part}: {term_name(term, names)}" if term else part
        for part, terms in zip(("T*", "log λ0", "log w"), fitted.terms)
        for term in terms or [[]]
    ]
    return {"coefficients": coefficient_rows([*labels, "log ν"], solved)}

"""How the response changes from the centre of the measured blends, along each component and variable."""

from typing import NamedTuple

import numpy as np

from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.models.process import columns_of
from lcdesign.formulation.models.region import INSIDE

_STEPS = 81


class Trace(NamedTuple):
    name: str
    places: np.ndarray  # a component's share in percent, a variable's value, or the names of its levels
    estimates: np.ndarray  # rows of values, lower and upper bounds; NaN outside the measured region


def centre(model: MixtureModel) -> np.ndarray:
    return np.r_[model.region.measured.mean(axis=0), model.card.get("usual_setting", model.usual_setting)]


def along(middle: np.ndarray, count: int, component: int, shares: np.ndarray) -> np.ndarray:
    """Cox's direction: the other components keep their proportions."""
    inputs = np.tile(middle, (len(shares), 1))
    inputs[:, :count] *= ((1 - shares) / max(1 - middle[component], 1e-12))[:, None]
    inputs[:, component] = shares
    return inputs


def traces(model: MixtureModel) -> list[Trace]:
    middle, count, found = centre(model), len(model.components), []

    def traced(name: str, places: np.ndarray, inputs: np.ndarray) -> Trace:
        return Trace(name, places, np.where(model.locate(inputs) == INSIDE, model.fit.estimate(inputs), np.nan))

    for component, (name, measured) in enumerate(zip(model.components, model.region.measured.T)):
        shares = np.linspace(measured.min(), measured.max(), _STEPS)
        found.append(traced(name, 100 * shares, along(middle, count, component, shares)))
    for variable, own in zip(model.variables, columns_of(model.variables, count)):
        values = variable.grid() if variable.levels else np.linspace(variable.low, variable.high, _STEPS)
        inputs = np.tile(middle, (len(values), 1))
        inputs[:, own] = variable.encoded(values)
        found.append(traced(variable.name, variable.decoded(inputs[:, own]), inputs))
    return found

"""Colour play: how a blend's colour runs from red to blue as it warms."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcdesign.errors import InputError
from lcdesign.formulation.models import process
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.models.region import INSIDE
from lcdesign.quantities import split_header

RED_START_NM = 650
STARTS = {"red_start_c": RED_START_NM, "green_start_c": 570, "blue_start_c": 500}
MEANING = (
    "Red, green and blue start where the peak falls through {}, {} and {} nm; the bandwidth is from red to blue."
).format(*STARTS.values())
MAX_ROWS = 1_000_000
_FINE_STEPS = 400


@dataclass(frozen=True)
class Sweep:
    """A range of one process variable, with the others held."""

    variable: process.Variable
    column: int
    values: np.ndarray
    first: dict[str, Any]  # an `at` for its first step

    @classmethod
    def of(cls, model: MixtureModel, at: Any) -> Self | None:
        written, found = process.stated(model.variables, at), []
        for variable, own in zip(model.variables, process.columns_of(model.variables, len(model.components))):
            if not variable.levels and (span := process.span(written.get(variable.name), variable.name)):
                found.append(cls(variable, own.start, process.steps(*span), written | {variable.name: span[0]}))
        if len(found) > 1:
            raise InputError("`at` can have a range for one variable")
        return next(iter(found), None)

    def over(self, inputs: np.ndarray, values: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each row at each step, and which row that was."""
        values = self.values if values is None else values
        if len(inputs) * len(values) > MAX_ROWS:
            raise InputError(f"these blends and steps make over {MAX_ROWS:,} rows, the limit")
        rows = np.arange(len(inputs)).repeat(len(values))
        swept = inputs[rows]
        swept[:, self.column] = np.tile(values, len(inputs))
        return swept, rows


def thermometer(model: MixtureModel) -> Sweep:
    """Over all the temperatures that the model knows."""
    for variable, own in zip(model.variables, process.columns_of(model.variables, len(model.components))):
        if variable.is_temperature and not model.fit.labels:
            return Sweep(variable, own.start, np.linspace(variable.low, variable.high, _FINE_STEPS), {})
    raise InputError("colour play needs a model of wavelengths, fitted with a temperature as its `process`")


def _falls_through(temperatures: np.ndarray, wavelengths: np.ndarray, level: float) -> np.ndarray:
    """For each row, the first temperature at which it does."""
    is_crossing = (wavelengths[:, :-1] >= level) & (wavelengths[:, 1:] < level)
    rows, step = np.arange(len(wavelengths)), is_crossing.argmax(axis=1)
    before, after = wavelengths[rows, step], wavelengths[rows, step + 1]
    share = (before - level) / np.where(is_crossing.any(axis=1), before - after, np.nan)
    return temperatures[step] + share * (temperatures[1] - temperatures[0])


def colour_play(model: MixtureModel, inputs: np.ndarray, factor: float) -> dict[str, np.ndarray]:
    """For each row of `inputs`, in °C. NaN where that lies outside what was measured."""
    sweep = thermometer(model)
    swept, unit = sweep.over(inputs)[0], split_header(sweep.variable.name)[1]
    celsius = unit.to_base(sweep.values) if unit else sweep.values
    estimates = factor * np.reshape(model.fit.estimate(swept), (3, len(inputs), -1))
    seen = np.where(model.locate(swept).reshape(len(inputs), -1) == INSIDE, estimates[0], np.nan)
    starts = {name: _falls_through(celsius, seen, level) for name, level in STARTS.items()}
    red, green, blue = starts
    bounds = [_falls_through(celsius, bound, RED_START_NM) for bound in estimates[1:]]
    ends = np.where(np.isnan(starts[red]), np.nan, bounds)
    columns = {
        red: starts[red],
        **dict(zip((f"{red}_lo", f"{red}_hi"), ends)),
        green: starts[green],
        blue: starts[blue],
    }
    return {name: own.round(2) for name, own in (columns | {"bandwidth_k": starts[blue] - starts[red]}).items()}


def in_words(play: dict[str, np.ndarray], row: int) -> str:
    def said(name: str, unit: str = " °C") -> str:
        return "not within what was measured" if np.isnan(play[name][row]) else f"{play[name][row]:.1f}{unit}"

    low, high = play["red_start_c_lo"][row], play["red_start_c_hi"][row]
    interval = "" if np.isnan(low + high) else f" ({low:.1f} to {high:.1f})"
    red, green, blue = map(said, STARTS)
    return f"red start {red}{interval}, green start {green}, blue start {blue}; bandwidth {said('bandwidth_k', ' K')}."

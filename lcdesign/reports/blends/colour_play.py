"""Colour against temperature: a curve and a coloured strip for each blend."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lcdesign.errors import InputError
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.play import MEANING, STARTS, Sweep
from lcdesign.formulation.prediction import estimate
from lcdesign.reports import look
from lcdesign.reports.blends.curves import colour_strip, with_band
from lcdesign.reports.pages import Section, write_report

_MOST_BLENDS, _FINE_STEPS = 40, 600


def write(frames: Iterable[pd.DataFrame], path: Path, *subject: Any) -> None:
    table = pd.concat(frames).filter(regex="^(?!input_|status|.*_start_c|bandwidth_k)")
    write_report(path, "Colour play", [replace(section_of(*subject), table=table, in_words=True)])


def section_of(
    model: MixtureModel, sweep: Sweep, names: list[str], inputs: np.ndarray, factor: float, lead: list[str]
) -> Section:
    if len(names) > _MOST_BLENDS or model.fit.labels:
        raise InputError(f"a picture of colour play needs a model of wavelengths, and holds {_MOST_BLENDS} blends")
    places = np.linspace(sweep.values[0], sweep.values[-1], _FINE_STEPS)
    estimates = factor * estimate(model, sweep.over(inputs, places)[0])[0].reshape(3, len(names), -1)
    key = "In a strip, pale is outside what was measured, and dark is infrared or ultraviolet."
    lines = [*lead, MEANING, key] if lead else [key]
    return Section(lines=lines, figure=_figure(model, sweep, names, places, estimates))


def _figure(model: MixtureModel, sweep: Sweep, names: list[str], places: np.ndarray, estimates: np.ndarray) -> Figure:
    with look.figure(8, 4.2 + 0.35 * len(names)) as figure:
        curves, strips = figure.subplots(2, sharex=True, height_ratios=[3.6, 0.35 * len(names)])
        for row, name in enumerate(names):
            with_band(curves, places, estimates[:, row], look.PALETTE[row % len(look.PALETTE)], name)
        for start, level in STARTS.items() if sweep.variable.is_temperature else ():
            curves.axhline(level, color=look.GREY, lw=0.6, ls=":")
            curves.text(
                1.005,
                level,
                start.removesuffix("_c").replace("_", " "),
                transform=curves.get_yaxis_transform(),
                va="center",
                fontsize=8,
            )
        if len(names) <= len(look.PALETTE):
            curves.legend(title=":".join(model.components))
        curves.set_ylabel("peak wavelength, nm")
        colour_strip(strips, places, estimates[0])
        strips.hlines(np.arange(1, len(names)) - 0.5, places[0], places[-1], color="white", lw=3)
        strips.set_yticks(range(len(names)), names)
        strips.set_xlabel("temperature, °C" if sweep.variable.name.lower() == "temperature" else sweep.variable.name)
    return figure

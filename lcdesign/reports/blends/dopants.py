"""Dopants: each one's line of twist and curve of colour, and the mixtures of several against their prediction."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lcdesign.formulation.dopants.amounts import System
from lcdesign.reports import look
from lcdesign.reports.blends.curves import DOTS, colour_strip, with_band
from lcdesign.reports.pages import Section, write_report


def write(
    frames: Iterable[pd.DataFrame], path: Path, system: System, recipes: list[np.ndarray], lines: list[str]
) -> None:
    table = pd.concat(frames)
    sections = [
        Section(lines=[line.replace("`", "") for line in lines], table=table, in_words=True),
        Section(figure=_figure(system, recipes)),
    ]
    write_report(path, "Chiral dopants", sections)


def _figure(system: System, recipes: list[np.ndarray]) -> Figure:
    count, data = len(system.dopants), system.data
    fractions = data.fractions if data else np.zeros((0, count))
    seen = data.lengths * (system.index if data.is_pitch else 1) if data else np.zeros(0)
    is_mixed = np.count_nonzero(fractions, axis=1) > 1
    with look.figure(9, 3.3 * (count + is_mixed.any())) as figure:
        parts = figure.subfigures(count + is_mixed.any(), squeeze=False)[:, 0]
        for one in range(count):
            alone = (fractions[:, one] > 0) & ~is_mixed
            asked = np.array([recipe[one] for recipe in recipes if np.flatnonzero(recipe).tolist() == [one]])
            _one_dopant(parts[one], system, one, (fractions[alone, one], seen[alone]), asked)
        if is_mixed.any():
            axes = parts[-1].subplots(1, 2)
            measured, predicted = 1000 * system.index / seen, np.abs(system.twist(fractions)[0])
            axes[0].axline((0, 0), slope=1, color=look.GREY, lw=0.8)
            axes[0].scatter(measured[is_mixed], predicted[is_mixed], **DOTS)
            axes[0].set(title="Mixtures of several", xlabel="measured 1/pitch, 1/µm", ylabel="predicted")
            axes[1].set_axis_off()
    return figure


def _one_dopant(
    part: Any, system: System, one: int, measured: tuple[np.ndarray, np.ndarray], asked: np.ndarray
) -> None:
    panels = part.subplot_mosaic("AB;AC", height_ratios=[9, 1], sharex=True)
    for_violet = 1000 * system.index / 400 / abs(system.twists[0].powers[one])
    shares = np.linspace(0, min(1, 1.05 * max([for_violet, *measured[0], *asked])), 400)
    along = np.outer(shares, np.arange(len(system.dopants)) == one)
    (twist, half_width), colours = system.twists[0].of(along), system.wavelengths(along)
    with_band(panels["A"], 100 * shares, np.abs(twist) + np.outer([0, -1, 1], np.nan_to_num(half_width)))
    with_band(panels["B"], 100 * shares, (colours.value, colours.low, colours.high))
    panels["A"].scatter(100 * measured[0], 1000 * system.index / measured[1], **DOTS)
    panels["B"].scatter(100 * measured[0], measured[1], **DOTS)
    for share in asked:
        panels["B"].axvline(100 * share, color=look.INK, lw=0.6, ls=":")
    colour_strip(panels["C"], 100 * shares, colours.value[None])
    label = f"{system.dopants[one]}, {(system.data and system.data.basis) or '%'}"
    panels["A"].set(title=f"{system.dopants[one]} alone", xlabel=label, ylabel="1/pitch, 1/µm", ylim=(0, None))
    panels["B"].set(ylabel="peak wavelength, nm", ylim=(300, 1.1 * max([800, *measured[1][measured[1] < 2500]])))
    panels["C"].set_xlabel(label)

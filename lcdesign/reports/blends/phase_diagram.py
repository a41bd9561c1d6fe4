"""The ideal phase diagram of two or three components."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lcdesign.errors import InputError
from lcdesign.formulation.eutectic import ZERO_C, Components
from lcdesign.formulation.plans import lattice
from lcdesign.reports import look
from lcdesign.reports.blends.ternary_map import ternary_axes
from lcdesign.reports.pages import Section, write_report


def write(frames: Iterable[pd.DataFrame], path: Path, components: Components) -> None:
    if len(components.names) > 3:
        raise InputError("a phase diagram shows two or three components; for more, write a table")
    with look.figure(7, 5.4) as figure:
        (_binary if len(components.names) == 2 else _ternary)(figure, components)
    write_report(path, "Ideal eutectic", [Section(figure=figure, table=pd.concat(frames))])


def _binary(figure: Figure, components: Components) -> None:
    kelvin, eutectic = components.eutectic()
    second = np.sort(np.r_[np.linspace(0, 1, 400), eutectic[1]])
    blends = np.c_[1 - second, second]
    melting, clearing = components.liquidus_k(blends) - ZERO_C, blends @ components.clearing_k - ZERO_C
    axes = figure.subplots()
    axes.fill_between(
        100 * second, melting, clearing, where=clearing > melting, color=look.SKY, alpha=0.3, lw=0, label="mesophase"
    )
    axes.plot(100 * second, clearing, color=look.VERMILION, ls="--", label="clearing")
    axes.plot(100 * second, melting, color=look.BLUE, label="melting ends")
    axes.axhline(kelvin - ZERO_C, color=look.GREY, lw=1, label="melting starts")
    axes.plot(100 * eutectic[1], kelvin - ZERO_C, "o", color=look.INK, label=f"eutectic, {kelvin - ZERO_C:.1f} °C")
    axes.set(xlabel=f"{components.names[1]} in {components.names[0]}, mol%", ylabel="temperature, °C", xlim=(0, 100))
    figure.legend(loc="outside upper center", ncols=5)


def _ternary(figure: Figure, components: Components) -> None:
    kelvin, eutectic = components.eutectic()
    blends = lattice(3, 100)
    axes = ternary_axes(figure, components.names, 100, "mol%")
    melting = axes.tricontourf(*blends.T, components.liquidus_k(blends) - ZERO_C, 12)
    clearing = axes.tricontour(
        *blends.T, blends @ components.clearing_k - ZERO_C, 5, colors="white", linestyles="--", linewidths=0.8
    )
    axes.clabel(clearing, fmt="clears %g °C", fontsize=8)
    axes.scatter(
        *eutectic[:, None], s=70, c="white", edgecolors=look.INK, zorder=5, label=f"eutectic, {kelvin - ZERO_C:.1f} °C"
    )
    figure.colorbar(melting, ax=axes, label="melting ends, °C", shrink=0.7)
    figure.legend(loc="upper left")

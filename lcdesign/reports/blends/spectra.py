"""Every spectrum, with its band marked."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.formulation.spectra.bands import Reading
from lcdesign.reports import look
from lcdesign.reports.pages import Section, write_report

_ACROSS, _IN_A_FIGURE, _MOST_IN_A_PICTURE, _MOST_ON_A_PAGE = 4, 24, 60, 1000


def write(frames: Iterable[pd.DataFrame], path: Path, readings: Sequence[tuple[str, Reading]]) -> None:
    write_report(path, "Reflection bands", sections_of(pd.concat(frames), readings, path.suffix.lower() == ".html"))


def sections_of(table: pd.DataFrame, readings: Sequence[tuple[str, Reading]], is_page: bool = True) -> list[Section]:
    if len(readings) > (_MOST_ON_A_PAGE if is_page else _MOST_IN_A_PICTURE):
        raise InputError(f"a picture holds {_MOST_IN_A_PICTURE} spectra, and an html page {_MOST_ON_A_PAGE:,}")
    size = _IN_A_FIGURE if is_page else len(readings)
    sections = [Section(figure=_figure(readings[start : start + size])) for start in range(0, len(readings), size)]
    key = "Only the usable range is drawn. A band is shaded between its edges, with a line at its centre."
    return [Section(lines=[key]), *sections, Section(table=table, in_words=True)]


def _figure(readings: Sequence[tuple[str, Reading]]) -> Any:
    across = min(len(readings), _ACROSS)
    down, scale = -(-len(readings) // across), 1.8 if across == 1 else 1
    with look.figure(2.9 * across * scale, (2.1 * down + 0.4) * scale, layout=None) as figure:
        margin = 0.45 / figure.get_figheight()
        grid = figure.add_gridspec(
            down,
            across,
            left=0.6 / figure.get_figwidth(),
            right=0.99,
            top=1 - margin,
            bottom=margin,
            hspace=0.6,
            wspace=0.28,
        )
        for place, (sample, reading) in enumerate(readings):
            axes = figure.add_subplot(grid[place])
            _draw(axes, sample, reading)
            if place >= len(readings) - across:
                axes.set_xlabel("wavelength, nm", fontsize=8)
    return figure


def _draw(axes: Any, sample: str, reading: Reading) -> None:
    nm = reading.curve.nm
    axes.plot(nm, reading.curve.values, color=look.INK, lw=0.7)
    for band, colour in zip(reading.bands, (look.ORANGE, look.SKY)):
        edges = np.fmax(band.short_edge, nm[0]), np.fmin(band.long_edge, nm[-1])
        axes.axvspan(*edges, color=colour, alpha=0.3, lw=0)
        if not np.isnan(band.centre):
            axes.axvline(band.centre, color=colour, lw=1.2)
    found = reading.verdict or " and ".join(f"{one.centre:.0f}" for one in reading.bands if one.centre > 0) + " nm"
    axes.set_title(f"{sample[:34]}\n{found}", fontsize=9)
    axes.set_ylabel(reading.mode, fontsize=8, labelpad=1)
    axes.tick_params(labelsize=8)
    axes.locator_params(nbins=5)

"""The metrics along each run, and the frames on either side of each transition."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from lcdesign.errors import InputError
from lcdesign.reports import look
from lcdesign.reports.images.thumbnails import thumbnail
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.transitions import Analysis

_LABELS = ("Gini", "node entropy", "shortest path")
_MOST_RUNS, _MOST_SHOWN = 12, 4


def write(frames: Iterable[pd.DataFrame], path: Path, analyses: Sequence[Analysis]) -> None:
    if path.suffix.lower() != ".html" and len(analyses) > _MOST_RUNS:
        raise InputError(f"a picture holds at most {_MOST_RUNS} runs; write html")
    sets = [[analysis] for analysis in analyses] if path.suffix.lower() == ".html" else [analyses]
    write_report(
        path, "Transitions", [Section(table=pd.concat(frames)), *(Section(figure=_draw(runs)) for runs in sets)]
    )


def _draw(analyses: Sequence[Analysis]) -> Figure:
    with look.figure(10, 4.6 * len(analyses)) as figure:
        for panel, analysis in zip(figure.subfigures(len(analyses), squeeze=False).flat, analyses):
            left, right = panel.add_gridspec(1, 2, width_ratios=[3, 2])
            plots = left.subgridspec(3, 1).subplots(sharex=True)
            for axes, values, label in zip(plots, analysis.metrics.T, _LABELS):
                axes.plot(analysis.temperatures, values, ".-", lw=0.8, ms=4)
                axes.set_ylabel(label)
                for change in analysis.changes:
                    axes.axvspan(
                        *analysis.temperatures[[change.first, change.last]], color=look.ORANGE, alpha=0.25, lw=0
                    )
                    axes.axvline(analysis.temperature_at(change.position), color=look.VERMILION, lw=1)
            found = ", ".join(f"{analysis.temperature_at(change.position):.2f} °C" for change in analysis.changes)
            plots[0].set_title(
                f"{Path(analysis.run.name).name} {analysis.run.direction}".strip() + f": {found or 'no transition'}"
            )
            plots[-1].set_xlabel("temperature, °C")
            shown = sorted(
                sorted(analysis.changes, key=lambda change: -change.size)[:_MOST_SHOWN], key=lambda change: change.first
            )
            pairs = [(change.first, change.last) for change in shown] or [(0, -1)]
            for row, pair in zip(right.subgridspec(len(pairs), 2).subplots(squeeze=False), pairs):
                for axes, index in zip(row, pair):
                    axes.imshow(thumbnail(analysis.frames[index], 300))
                    axes.set_title(f"{analysis.temperatures[index]:.2f} °C", fontsize=9)
                    axes.set_axis_off()
    return figure

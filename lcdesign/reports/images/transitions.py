"""The measures along each run with its transitions, the frames through each, and the runs of a sample together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from lcdesign.errors import InputError
from lcdesign.files.numbers import plain
from lcdesign.reports import look
from lcdesign.reports.images.thumbnails import thumbnail
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.transitions.analysis import CLEARING, Analysis
from lcdesign.textures.transitions.repeats import sample_of

CURVES = {
    "dark_share": "dark share",
    "brightness": "brightness",
    "gini": "Gini",
    "global_node_entropy": "node entropy",
    "average_shortest_path": "shortest path",
}
SHOWN = ["title", "kind", "onset", "temperature", "uncertainty", "end", "order", "dark_before", "dark_after", "note"]
_MOST_RUNS, _MOST_SHOWN = 12, 4
_HEIGHT, _TOGETHER_HEIGHT = 5.6, 3.0


def write(
    _: object, path: Path, analyses: Sequence[Analysis], found: pd.DataFrame, summary: pd.DataFrame, notes: list[str]
) -> None:
    samples: dict[str, list[Analysis]] = {}
    for analysis in analyses:
        samples.setdefault(sample_of(analysis), []).append(analysis)
    repeated = [own for own in samples.values() if len(own) > 1]
    if path.suffix.lower() != ".html":
        if len(analyses) > _MOST_RUNS:
            raise InputError(f"a picture holds at most {_MOST_RUNS} runs; write html")
        look.save(_figure(repeated, analyses), path)
        return
    sections = [Section(table=found[SHOWN], in_words=True), Section(lines=notes)]
    if repeated:
        table = summary.replace("", None).dropna(axis=1, how="all")
        sections.append(Section("Repeats together", figure=_figure(repeated, []), table=table, in_words=True))
    write_report(path, "Transitions", sections + [Section(figure=_figure([], [one])) for one in analyses])


def _figure(repeated: Sequence[Sequence[Analysis]], analyses: Sequence[Analysis]) -> Figure:
    heights = [_TOGETHER_HEIGHT] * len(repeated) + [_HEIGHT] * len(analyses)
    with look.figure(11, sum(heights)) as figure:
        panels = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).ravel()
        for panel, own in zip(panels, repeated):
            _together(panel, own)
        for panel, analysis in zip(panels[len(repeated) :], analyses):
            left, right = panel.add_gridspec(1, 2)
            _curves(
                left.subgridspec(len(CURVES) + 1, 1, height_ratios=[0.25, *[1] * len(CURVES)]).subplots(sharex=True),
                analysis,
            )
            _frames(right, analysis)
    return figure


def _together(panel: Any, analyses: Sequence[Analysis]) -> None:
    plots = panel.subplots(1, 2)
    for place, analysis in enumerate(analyses):
        shade = {"heating": look.VERMILION, "cooling": look.BLUE}.get(analysis.run.direction, look.PALETTE[place % 6])
        earlier = sum(one.run.direction == analysis.run.direction for one in analyses[:place])
        for axes, name in zip(plots, ("dark_share", "global_node_entropy")):
            axes.plot(
                analysis.temperatures,
                analysis.measures[name],
                color=shade,
                lw=1,
                ls=("-", "--", ":")[earlier % 3],
                label=analysis.title,
            )
            axes.set(xlabel="temperature, °C", ylabel=CURVES[name])
    plots[0].set_title(f"{sample_of(analyses[0])}: {len(analyses)} runs".removeprefix(": "))
    if len(analyses) <= _MOST_RUNS:
        plots[1].legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)


def _curves(plots: Any, analysis: Analysis) -> None:
    strip, celsius, measures = plots[0], analysis.temperatures, analysis.measures
    hsv = np.c_[
        measures["hue"] / 360,
        measures["saturation"],
        (measures["brightness"] / max(measures["brightness"].max(), 0.2)).clip(0, 1) * 0.9,
    ]
    edges = np.interp(np.arange(len(celsius) + 1) - 0.5, np.arange(len(celsius)), celsius)
    strip.pcolormesh(edges, [0, 1], hsv_to_rgb(hsv.clip(0, 1))[None], rasterized=True)
    strip.set_yticks([0.5], ["colour"])
    for axes, (name, label) in zip(plots[1:], CURVES.items()):
        axes.plot(celsius, measures[name], ".-", lw=0.8, ms=3 if len(celsius) < 200 else 0)
        axes.set_ylabel(label, fontsize=9)
        for event in analysis.transitions:
            axes.axvspan(*celsius[[event.first, event.last]], color=look.ORANGE, alpha=0.25, lw=0)
            axes.axvline(analysis.temperature_at(event.position), color=look.VERMILION, lw=1)
    plots[1].set_ylim(-0.05, 1.05)
    for event in analysis.events:
        if not event.is_transition and event.size:
            place = analysis.temperature_at(event.position)
            for axes in plots[1:]:
                axes.axvline(place, color=look.GREY, lw=1, ls=":")
            plots[1].annotate(
                event.cause, (place, 1), (2, 0), textcoords="offset points", va="top", fontsize=8, color=look.GREY
            )
    found = ", ".join(map(_in_title, analysis.rows(analysis.transitions)[:6]))
    strip.set_title(f"{analysis.title[-60:]}\n{found or 'no transition'}")
    plots[-1].set_xlabel("temperature, °C")


def _in_title(row: dict[str, Any]) -> str:
    remark = row["warning"] or (CLEARING if row["kind"] == CLEARING else "")
    return f"{plain(row['temperature'])} °C ({remark})" if remark else f"{plain(row['temperature'])} °C"


def _frames(place: Any, analysis: Analysis) -> None:
    """Onset, middle and end of the largest transitions, or else of the run."""
    shown = sorted(sorted(analysis.transitions, key=lambda one: -one.size)[:_MOST_SHOWN], key=lambda one: one.first)
    last = len(analysis.frames) - 1
    trios = [(one.first, round(one.position), one.last) for one in shown] or [(0, last // 2, last)]
    words = ("onset", "middle", "end") if shown else ("", "", "")
    for row, trio in zip(place.subgridspec(len(trios), 1), trios[:: analysis.way]):
        named = list(zip(trio[:: analysis.way], words))
        if not trio[0] < trio[1] < trio[2]:  # no frame caught it half done
            del named[1]
        for axes, (index, word) in zip(row.subgridspec(1, len(named)).subplots(), named):
            axes.set_axis_off()
            axes.imshow(thumbnail(analysis.frames[index], 300, analysis.full_scale))
            axes.set_title(f"{word} {analysis.temperatures[index]:.5g} °C".strip(), fontsize=9)

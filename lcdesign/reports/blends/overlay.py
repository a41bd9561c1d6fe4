"""Where all of a goal holds: a map through the best recipe, or curves for two components."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colors
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lcdesign.design.judging import Judgement
from lcdesign.design.mixtures.optimize import Overlay
from lcdesign.files.numbers import plain
from lcdesign.reports import look
from lcdesign.reports.blends.curves import minor_axis, minor_label, with_band
from lcdesign.reports.blends.ternary_map import contours, held_in_words, labelled_contours, paint, plane_axes
from lcdesign.reports.pages import Section, write_report

_MISSES = "#fdf6ec"
_LINES = (look.BLUE, look.VERMILION, look.PURPLE, look.ORANGE, look.SKY, look.INK)
_CHANCES = ScalarMappable(colors.Normalize(0, 1), colors.LinearSegmentedColormap.from_list("", ["#c7ebdd", "#007a59"]))


def write(frames: Iterable[pd.DataFrame], path: Path, overlay: Overlay, lines: list[str]) -> None:
    points = overlay.points()
    judged, is_known = overlay.search.judged(points), overlay.search.allows(points)
    holds = is_known & (np.array(judged.misses() or [""]) == "")
    figure = (_triangle if len(overlay.plane.free) == 3 else _curves)(overlay, judged, is_known, holds)
    table = pd.concat(frames).drop(columns="blend")
    table.insert(0, "#", range(1, len(table) + 1))
    sections = [Section(lines=lines, table=table, in_words=True), Section("Where the goal holds", figure=figure)]
    write_report(path, "Recipes for a goal", sections)


def _held(overlay: Overlay) -> str:
    pairs = zip(overlay.search.responses.variables, overlay.recipes[0, overlay.search.count :])
    settings = [f"{one.name} {one.levels[int(value)] if one.levels else plain(value)}" for one, value in pairs]
    return ", ".join(filter(None, [held_in_words(overlay.plane), *settings]))


def _shown(overlay: Overlay) -> list[tuple[int, np.ndarray]]:
    """The recipes that lie on the map, by number."""
    count, plane = overlay.search.count, overlay.plane
    alike = [
        (number, one)
        for number, one in enumerate(overlay.recipes, 1)
        if (one[count:] == overlay.recipes[0, count:]).all()
    ]
    return [(number, place) for number, one in alike for place in plane.showing(one[None, :count])]


def _triangle(overlay: Overlay, judged: Judgement, is_known: np.ndarray, holds: np.ndarray) -> Figure:
    plane, goal = overlay.plane, judged.goal
    greens = [colors.to_hex(rgba) for rgba in _CHANCES.to_rgba(judged.chance)]
    with look.figure(9, 6.4, layout=None) as figure:
        figure.subplots_adjust(0.09, 0.14, 0.71, 0.94)
        axes = plane_axes(figure, plane)
        paint(axes, plane, np.where(holds, greens, np.where(is_known, _MISSES, look.PALE)).tolist())
        axes.grid(color=look.GREY, lw=0.3, alpha=0.5)
        handles: list[Any] = [
            Patch(color=_MISSES, label="misses the goal"),
            Patch(color=look.PALE, label="not measured, or out of bounds"),
        ]
        for place, name in enumerate(dict.fromkeys(one.quantity for one in goal.conditions)):
            own, shade = [one for one in goal.conditions if one.quantity == name], _LINES[place % len(_LINES)]
            values = np.where(is_known, judged.facts.number(name).value, np.nan)
            contours(
                axes,
                plane.showing(plane.blends()),
                values,
                sorted({one.limit for one in own}),
                colors=shade,
                linewidths=1.2,
                linestyles="-",
            )
            handles.append(Line2D([], [], color=shade, label="\n".join(map(str, own))))
        if goal.objective:
            values = np.where(is_known, judged.facts.number(goal.objective.quantity).value, np.nan)
            labelled_contours(axes, plane.showing(plane.blends()), values, look.GREY)
            handles.append(Line2D([], [], color=look.GREY, lw=0.6, label=goal.objective.quantity))
        measured = plane.showing(next(iter(overlay.search.responses.models.values())).region.measured)
        handles.append(axes.scatter(*measured.T, s=8, color=look.GREY, label="measured", zorder=4, clip_on=False))
        for number, recipe in _shown(overlay):
            axes.scatter(*recipe[:, None], s=130, c="white", edgecolors=look.INK, zorder=5, clip_on=False)
            axes.text(*recipe, str(number), ha="center", va="center_baseline", fontsize=8, zorder=6)
        figure.legend(handles=handles, loc="upper right")
        figure.colorbar(_CHANCES, figure.add_axes((0.86, 0.17, 0.02, 0.36)), label="chance, where all of it holds")
        figure.text(0.03, 0.95, _held(overlay))
    return figure


def _curves(overlay: Overlay, judged: Judgement, is_known: np.ndarray, holds: np.ndarray) -> Figure:
    (minor, places, order), names = minor_axis(overlay.plane), judged.goal.quantities
    with look.figure(7, 2.2 + 1.8 * len(names)) as figure:
        panels = figure.subplots(len(names) + 1, sharex=True, squeeze=False)[:, 0]
        for axes, name in zip(panels, names):
            own = judged.facts.number(name)
            with_band(axes, places, np.where(is_known, np.array([own.value, own.low, own.high]), np.nan)[:, order])
            for limit in (one.limit for one in judged.goal.conditions if one.quantity == name):
                axes.axhline(limit, color=look.VERMILION, lw=0.8)
            axes.set_ylabel(name)
        panels[-1].plot(places, np.where(is_known, judged.chance, np.nan)[order], color=look.GREEN)
        panels[-1].set(ylim=(0, 1.05), ylabel="chance of the goal", xlabel=minor_label(overlay.plane, minor))
        for axes in panels:
            axes.fill_between(
                places, 0, 1, holds[order], transform=axes.get_xaxis_transform(), color=look.GREEN, alpha=0.2
            )
            for _, recipe in _shown(overlay):
                axes.axvline(recipe[overlay.plane.free.index(minor)], color=look.INK, lw=0.6, ls=":")
        panels[0].set_title(
            ". ".join(filter(None, ["Green: all of the goal holds. Dotted: the recipes", _held(overlay)]))
        )
    return figure

"""A mixture's recipe and range; and for two or three components, its ideal phase diagram."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.mixtures.components import PREDICTED
from lcdesign.design.mixtures.mixing import Mixture
from lcdesign.files.records import with_intervals
from lcdesign.formulation.plans import lattice
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.reports import look
from lcdesign.reports.blends.ternary_map import ternary_axes
from lcdesign.reports.pages import Section, write_report

_LONGEST_NAME = 28


def write(
    frames: Iterable[pd.DataFrame], path: Path, title: str, mixtures: Sequence[Mixture], statements: Sequence[list[str]]
) -> None:
    write_report(path, title, sections_of(pd.concat(frames), mixtures, statements))


def sections_of(table: pd.DataFrame, mixtures: Sequence[Mixture], statements: Sequence[list[str]]) -> list[Section]:
    sections, start = [], 0
    for number, (mixture, lines) in enumerate(zip(mixtures, statements), 1):
        components = mixture.components
        count = len(components.names)
        amounts = table.iloc[start : start + count].filter(["mol_percent", "wt_percent", "grams"])
        start += count
        shown = pd.DataFrame({"name": components.names, **{name: own.to_numpy() for name, own in amounts.items()}})
        shown = with_intervals(shown.assign(**components.columns()))
        bars_height = 1.5 + 0.32 * count
        heights = [5.2, bars_height] if count <= 3 else [bars_height]
        with look.figure(8.5, sum(heights)) as figure:
            *diagram, bars = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
            for panel in diagram:
                (_binary if count == 2 else _ternary)(panel, mixture)
            _ranges(bars, mixture)
        title = f"Mixture {number}" if len(mixtures) > 1 else ""
        sections.append(Section(title, lines, figure, shown, in_words=True))
    return sections


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _ranges(figure: Any, mixture: Mixture) -> None:
    """A bar from melting to clearing for each component, and for the mixture."""
    axes, components = figure.subplots(), mixture.components
    rows = np.arange(count := len(components.names))
    own = [components.properties[one.name] for one in (MELTING, CLEARING)]
    mixed = [mixture.facts().numbers[one.name] for one in (MELTING, CLEARING)]
    melting, clearing = (np.r_[one.values, whole.value] for one, whole in zip(own, mixed))
    colours = [look.PALE] * count + [look.SKY]
    axes.barh(range(count + 1), (clearing - melting).clip(0), 0.55, melting, color=colours)
    for one, whole, colour, marker, label in zip(own, mixed, (look.BLUE, look.VERMILION), "so", ("melts", "clears")):
        shift, is_guess = 0.09 if marker == "o" else -0.09, one.origins == PREDICTED
        axes.hlines(rows + shift, one.values - one.half_width, one.values + one.half_width, colour, lw=1)
        axes.hlines(count + shift, whole.low, whole.high, colour, lw=1)
        axes.plot(
            [*one.values[~is_guess], *whole.value],
            [*rows[~is_guess] + shift, count + shift],
            marker,
            color=colour,
            label=label,
        )
        if is_guess.any():
            axes.plot(
                one.values[is_guess], rows[is_guess] + shift, marker, color=colour, mfc="white", label="predicted"
            )
    labels = [f"{_short(name)}, {share:.1%}" for name, share in zip(components.names, mixture.fractions)]
    axes.set_yticks(range(count + 1), [*labels, "the eutectic" if mixture.stated is None else "the recipe"])
    axes.set(xlabel="temperature, °C", ylim=(count + 0.6, -0.6), title="Mesophase ranges, and shares in mol%")
    axes.use_sticky_edges = False
    axes.margins(x=0.04)
    figure.legend(loc="outside lower center", ncols=4)


def _binary(figure: Any, mixture: Mixture) -> None:
    names, crystals = list(map(_short, mixture.components.names)), mixture.crystals
    clearing = mixture.components.properties[CLEARING.name].values
    lowest, eutectic = crystals.eutectic()
    second = np.sort(np.r_[np.linspace(0, 1, 400), eutectic[1]])
    blends = np.c_[1 - second, second]
    melting, clearing = crystals.freezing(blends).max(axis=1), blends @ clearing
    axes = figure.subplots()
    axes.fill_between(
        100 * second, melting, clearing, where=clearing > melting, color=look.SKY, alpha=0.3, lw=0, label="mesophase"
    )
    axes.plot(100 * second, clearing, color=look.VERMILION, ls="--", label="clearing")
    axes.plot(100 * second, melting, color=look.BLUE, label="melting ends")
    axes.axhline(lowest, color=look.GREY, lw=1, label="melting starts")
    axes.plot(100 * eutectic[1], lowest, "o", color=look.INK, label=f"eutectic, {lowest:.1f} °C")
    if mixture.stated is not None:
        axes.axvline(100 * mixture.stated[1], color=look.GREEN, lw=1, label="recipe")
    axes.set(xlabel=f"{names[1]} in {names[0]}, mol%", ylabel="temperature, °C", xlim=(0, 100))
    figure.legend(loc="outside upper center", ncols=3)


def _ternary(figure: Any, mixture: Mixture) -> None:
    names, crystals = list(map(_short, mixture.components.names)), mixture.crystals
    clearing = mixture.components.properties[CLEARING.name].values
    lowest, eutectic = crystals.eutectic()
    blends = lattice(3, 100)
    axes = ternary_axes(figure, names, 100, "mol%")
    melting = axes.tricontourf(*blends.T, crystals.freezing(blends).max(axis=1), 12)
    lines = axes.tricontour(*blends.T, blends @ clearing, 5, colors="white", linestyles="--", linewidths=0.8)
    axes.clabel(lines, fmt="clears %g °C", fontsize=8)
    axes.scatter(*eutectic[:, None], s=70, c="white", edgecolors=look.INK, zorder=5, label=f"eutectic, {lowest:.1f} °C")
    if mixture.stated is not None:
        axes.scatter(*mixture.stated[:, None], s=70, c=look.GREEN, marker="s", zorder=5, label="recipe")
    figure.colorbar(melting, ax=axes, label="melting ends, °C", shrink=0.7)
    figure.legend(loc="upper left")

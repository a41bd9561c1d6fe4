"""One image with its ordinal network, its patterns, and what each measure means."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lcdesign import ordinal
from lcdesign.errors import InputError
from lcdesign.reports import look
from lcdesign.reports.images.patterns import BY_TYPE, bars_by_type, draw_pattern
from lcdesign.reports.images.thumbnails import shown
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.features import explained, measure_frames, portrait
from lcdesign.textures.frames import Frame, cropped, frames_of

_MOST_ON_A_PAGE = 12
_KEY = (
    "Every 2×2 window of pixels is reduced to the order of its four brightnesses. In the small squares, lighter is "
    "brighter.",
    "The network joins each window's order to that of the next, to the right and below. A heavier line is a commoner "
    "step, and a larger disc a commoner order. The bars also count ties: type A is flat, B and C are smooth slopes, "
    "E is a saddle as in noise, and the rest have equal pixels.",
    "All of these change with magnification, focus and compression, so compare only images that were taken alike.",
)


def write(_: object, path: Path, paths: Sequence[Path], crop: list[int], delay: int, every: int) -> None:
    most = _MOST_ON_A_PAGE if path.suffix.lower() == ".html" else 1
    frames = list(islice(frames_of(paths, every), most + 1))
    if len(frames) > most:
        raise InputError(
            f"a picture shows one image, and an html page {_MOST_ON_A_PAGE}; for more, see `texture_map()`"
        )

    def section(frame: Frame) -> Section:
        pixels = cropped(frame.pixels(), crop)
        found = portrait(pixels, delay)
        table = explained(found).set_axis(["Measure", "Value", "What it means"], axis=1)
        table["Measure"] = table["Measure"].str.replace("_", " ").str.capitalize()
        return Section(frame.caption, figure=_figure(pixels, found), table=table, in_words=True)

    made = measure_frames(section, frames)
    if not any(own for _, own in made):
        raise InputError(f"{made[0][0].path}: {made[0][0].fault}")
    sections = [own or Section(frame.path.name, [frame.fault]) for frame, own in made]
    write_report(path, "Ordinal patterns of an image", [*sections, Section("How to read this", _KEY)])


def _figure(pixels: np.ndarray, found: dict[str, dict[str, float]]) -> Figure:
    with look.figure(12, 8) as figure:
        panels = figure.subplot_mosaic("AB;CC", height_ratios=[2, 1])
        panels["A"].imshow(shown(pixels, 800))
        panels["A"].set_title(f"{pixels.shape[1]} × {pixels.shape[0]} pixels")
        panels["A"].set_axis_off()
        _network(panels["B"], ordinal.adjacency(np.array(list(found["edges"].values()))))
        bars_by_type(panels["C"], np.array(list(found["patterns"].values())), "share of windows")
        for place, index in enumerate(BY_TYPE):
            draw_pattern(panels["C"], ordinal.PATTERNS[index], (place, 1.06), 4, xycoords=("data", "axes fraction"))
        panels["C"].set_title("The 75 patterns, by type", pad=22)
    return figure


def _network(axes: Any, weights: np.ndarray) -> None:
    ring = np.exp(1j * (np.pi / 2 - 2 * np.pi * np.arange(len(weights)) / len(weights)))
    both_ways = np.triu(weights + weights.T, 1)
    pairs = np.argwhere(both_ways > 0)
    heavy = both_ways[tuple(pairs.T)] / max(both_ways.max(), 1e-12)
    lines = np.stack([ring[pairs].real, ring[pairs].imag], axis=-1)
    axes.add_collection(
        LineCollection(
            list(lines),
            linewidths=0.15 + 4 * heavy,
            colors=look.BLUE,
            alpha=None if not len(heavy) else 0.15 + 0.7 * heavy**0.5,
        )
    )
    shares = weights.sum(axis=0)
    axes.scatter(
        ring.real, ring.imag, 10 + 300 * shares / shares.max(), color=look.ORANGE, edgecolors=look.INK, lw=0.5, zorder=3
    )
    for order, point in zip(ordinal.PERMUTATIONS, 1.18 * ring):
        draw_pattern(axes, np.argsort(order).tolist(), (point.real, point.imag), 7)
    axes.set(aspect="equal", xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), title="The ordinal network")
    axes.set_axis_off()

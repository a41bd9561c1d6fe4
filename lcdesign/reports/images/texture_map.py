"""The UMAP plane of textures, with thumbnails."""

from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from lcdesign.reports import look
from lcdesign.reports.images.patterns import draw_ring
from lcdesign.reports.images.thumbnails import thumbnail
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.training.examples import Examples

_THUMBNAILS, _RING = 12, 0.62
_KEY = (
    "Beside each thumbnail are its 75 patterns by type, clockwise from A, on a logarithmic scale. "
    "The table lists the thumbnails."
)


def write(frames: Iterable[pd.DataFrame], path: Path, examples: Examples) -> None:
    table = pd.concat(frames)
    plane = table[["x", "y"]].to_numpy()
    points = ((plane - plane.min(axis=0)) / np.ptp(plane, axis=0).clip(1e-9) * 2 - 1) @ [1, 1j]
    # One typical image of each class first.
    members = [] if examples.are_numbers else list(table.groupby("label").indices.values())[:_THUMBNAILS]
    shown = [int(rows[np.abs(points[rows] - points[rows].mean()).argmin()]) for rows in members] or [0]
    while len(shown) < min(_THUMBNAILS, len(points)):  # each as far as can be from those before
        shown.append(int(np.abs(points[:, None] - points[shown]).min(axis=1).argmax()))
    shown.sort(key=lambda row: np.angle(points[row]))
    turns = np.exp(2j * np.pi * np.arange(len(shown)) / len(shown))
    slots = 1.85 * turns * np.exp(1j * np.angle(points[shown] @ turns.conj()))
    with look.figure(10.5, 9.5) as figure:
        axes = figure.subplots()
        if table["label"].nunique() == 1:
            dots = axes.scatter(points.real, points.imag, 14, np.arange(len(points)))
            figure.colorbar(dots, shrink=0.5, label="place in the folder")
        elif examples.are_numbers:
            figure.colorbar(axes.scatter(points.real, points.imag, 14, table["label"].astype(float)), shrink=0.6)
        else:
            for (label, rows), marker in zip(table.groupby("label").indices.items(), cycle(look.MARKERS[:6])):
                axes.scatter(
                    points[rows].real, points[rows].imag, 14, marker=marker, label=label, alpha=0.7, linewidths=0
                )
            figure.legend(loc="outside right upper", markerscale=2)
        for row, slot in zip(shown, slots):
            picture = OffsetImage(thumbnail(examples.frames[row], 150), zoom=0.42)
            line = {"arrowstyle": "-", "color": look.GREY, "lw": 0.6}
            axes.add_artist(
                AnnotationBbox(
                    picture, (points[row].real, points[row].imag), (slot.real, slot.imag), pad=0.1, arrowprops=line
                )
            )
            name = examples.frames[row].caption[-24:]
            axes.text(slot.real, slot.imag - 0.34, name, ha="center", va="top", fontsize=7)
            middle = slot * 2.55 / 1.85
            corner = (middle.real - _RING / 2, middle.imag - _RING / 2, _RING, _RING)
            draw_ring(axes.inset_axes(corner, transform=axes.transData, projection="polar"), examples.tiles.rows[row])
        axes.set(xlim=(-2.9, 2.9), ylim=(-2.9, 2.9), aspect="equal", title="UMAP of the 75 pattern frequencies")
        axes.set_axis_off()
    write_report(path, "Map of textures", [Section(figure=figure, table=table.iloc[shown], lines=[_KEY])])

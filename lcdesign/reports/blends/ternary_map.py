"""Ternary maps: a figure fit for a paper, and a page that reads out the blend under the pointer."""

from pathlib import Path
from typing import Any

import mpltern  # noqa: F401  (registers the projection)
import numpy as np
from matplotlib import colormaps, colors
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from lcdesign.files.records import rows_of
from lcdesign.formulation import colour
from lcdesign.formulation.prediction import is_colour_model, swatch_codes
from lcdesign.formulation.ternary import Plane, TernaryMap
from lcdesign.reports import look
from lcdesign.reports.blends.curves import INVISIBLE, draw_curve
from lcdesign.reports.pages import Section, data_address, write_report, write_template

# Near their namesakes, but apart in lightness too, for colour-blind readers.
_CLASS_COLOURS = dict(
    zip(colour.CLASSES, (look.PURPLE, look.BLUE, look.GREEN, look.YELLOW, look.ORANGE, "#a32c00", INVISIBLE))
)


def ternary_axes(figure: Figure, names: list[str], total: float, unit: str) -> Any:
    axes: Any = figure.add_subplot(projection="ternary", ternary_sum=total)
    for axis, name in zip((axes.taxis, axes.laxis, axes.raxis), names):
        axis.set_label_text(f"{name}, {unit}")
        axis.set_label_position("tick1")
    return axes


def plane_axes(figure: Figure, plane: Plane) -> Any:
    axes = ternary_axes(figure, plane.axes, plane.total, "%")
    axes.set_ternary_min(*plane.corners.min(axis=0))
    return axes


def held_in_words(plane: Plane) -> str:
    held = [place for place in range(len(plane.components)) if place not in plane.free]
    return ", ".join(f"{plane.components[place]} {100 * plane.lowest[place]:.4g}%" for place in held)


def write(_: object, path: Path, ternary: TernaryMap, as_classes: bool) -> None:
    if len(ternary.plane.free) == 2:
        write_report(
            path, f"Curve of {ternary.model.response}", [Section(figure=draw_curve(ternary), table=ternary.table)]
        )
        return
    figure, fills = draw_map(ternary, as_classes)
    if path.suffix.lower() != ".html":
        look.save(figure, path)
        return
    picture = data_address(look.rendered(figure, "png", dpi=150), "png")
    table, response = ternary.table, "wavelength_nm" if is_colour_model(ternary.model) else ternary.model.response
    shown = table.filter([response, f"{response}_lo", f"{response}_hi"]).assign(color=table.get("color"))
    cells = [
        [*blend, fill, _read_out(values, response, reason)]
        for blend, fill, values, reason in zip(
            rows_of(table[ternary.plane.axes]), fills, rows_of(shown), table["reason"]
        )
    ]
    corners = [figure_position(figure, corner).tolist() for corner in ternary.plane.corners]
    write_template(
        "map.html", path, title=f"Map of {response}", picture=picture, cells=cells, corners=corners, plane=ternary.plane
    )


def figure_position(figure: Figure, blend: np.ndarray) -> np.ndarray:
    """Where a blend (top, left, right) lands, as shares of the picture's width and height from its top left."""
    axes: Any = figure.axes[0]
    x, y = figure.transFigure.inverted().transform(axes.transData.transform(axes.transProjection.transform([blend])))[0]
    return np.array([x, 1 - y])


def _read_out(values: list[Any], response: str, reason: str) -> str:
    value, *bounds, name = values
    if reason:
        return reason
    interval = f" ({bounds[0]:g} to {bounds[1]:g})" if bounds and None not in bounds else ""
    unit = " nm" if response == "wavelength_nm" else ""
    number = "" if value is None else value if isinstance(value, str) else f"{value:g}{unit}{interval}"
    return ", ".join(filter(None, [name, number]))


def draw_map(ternary: TernaryMap, as_classes: bool) -> tuple[Figure, list[str]]:
    """Also returns the colour of each grid point."""
    table, model = ternary.table, ternary.model
    blends, inside = table[ternary.plane.axes].to_numpy(), table["in_domain"].to_numpy()
    is_colour = is_colour_model(model)
    values = None if model.fit.labels else table["wavelength_nm" if is_colour else model.response].to_numpy(dtype=float)
    with look.figure(8, 6.4, layout=None) as figure:
        figure.subplots_adjust(0.1, 0.14, 0.8, 0.94)
        axes = plane_axes(figure, ternary.plane)
        figure.text(0.03, 0.95, "\n".join(filter(None, [held_in_words(ternary.plane), ternary.setting])), va="top")
        legend: dict[str, str] = {}
        if values is None or (as_classes and is_colour):
            labels = model.fit.labels
            palette = _CLASS_COLOURS if is_colour else dict(zip(labels, look.PALETTE * len(labels)))
            names = (
                table["color" if is_colour else model.response]
                if values is None
                else np.take(colour.CLASSES, colour.colour_class(values))
            )
            fills, legend = [palette.get(name, look.PALE) for name in names], palette
        else:
            scale = _scale(values[inside], is_colour)
            fills = [colors.to_hex(rgba) for rgba in scale.to_rgba(values)]
            legend = {"infrared or\nultraviolet": INVISIBLE} if is_colour else {}
            label = "peak wavelength, nm" if is_colour else model.response
            figure.colorbar(scale, figure.add_axes((0.87, 0.2, 0.02, 0.42)), label=label)
        fills = [fill if known else look.PALE for fill, known in zip(fills, inside)]
        paint(axes, ternary.plane, fills)
        axes.grid(color="white", lw=0.4, alpha=0.6)
        if values is not None and inside.sum() > 3:
            labelled_contours(axes, blends, np.where(inside, values, np.nan))
        handles: list[Any] = [
            Patch(color=fill, label=name) for name, fill in (legend | {"not measured": look.PALE}).items()
        ]
        never_seen = model.region.blank
        if model.variables:  # a blend without colour at one setting may have been measured at another
            never_seen = never_seen[[not (blend == model.region.measured).all(axis=1).any() for blend in never_seen]]
        for points, marker, label in ((model.region.measured, "o", "measured"), (never_seen, "X", "no peak")):
            if len(points := ternary.plane.showing(points)):
                style = {
                    "s": 26,
                    "c": "white",
                    "edgecolors": look.INK,
                    "linewidths": 0.8,
                    "zorder": 5,
                    "clip_on": False,
                }
                handles.append(axes.scatter(*points.T, marker=marker, label=label, **style))
        figure.legend(handles=handles, loc="upper right")
    return figure, fills


def _scale(values: np.ndarray, is_colour: bool) -> ScalarMappable:
    if not is_colour:
        return ScalarMappable(
            colors.Normalize(*((values.min(), values.max()) if len(values) else (0, 1))), colormaps["cividis"]
        )
    codes, hexes = swatch_codes()
    low, high = colour.EDGES_NM[[0, -1]]
    spectrum = colors.ListedColormap([hexes[code] for code in codes[low:high]]).with_extremes(
        under=INVISIBLE, over=INVISIBLE
    )
    return ScalarMappable(colors.Normalize(low, high), spectrum)


def paint(axes: Any, plane: Plane, fills: list[str]) -> None:
    """A hexagon round each grid point tiles the triangle."""
    turns = np.pi / 6 + np.arange(6) * np.pi / 3
    hexagon = np.c_[np.cos(turns), np.sin(turns)] * 2 / 3 * 100 * plane.side / plane.total / plane.steps
    cells = axes.transProjection.transform(plane.showing(plane.blends()))[:, None] + hexagon
    axes.add_collection(
        PolyCollection(cells, facecolors=fills, edgecolors="face", linewidths=0.3, zorder=0, rasterized=True),
        autolim=False,
    )


def contours(axes: Any, blends: np.ndarray, values: np.ndarray, levels: Any = 9, **style: Any) -> Any:
    """None where there is nothing to draw."""
    from matplotlib.axes import Axes
    from matplotlib.tri import Triangulation

    mesh = Triangulation(*axes.transProjection.transform(blends).T)
    mesh.set_mask(np.isnan(values)[mesh.triangles].any(axis=1))
    return None if mesh.mask.all() else Axes.tricontour(axes, mesh, np.nan_to_num(values), levels, **style)


def labelled_contours(axes: Any, blends: np.ndarray, values: np.ndarray, shade: str = look.INK) -> None:
    if lines := contours(axes, blends, values, colors=shade, linewidths=0.6):
        for text in axes.clabel(lines, fontsize=8, fmt="%g"):
            text.set_path_effects([withStroke(linewidth=2, foreground="white")])
            text.set_zorder(6)

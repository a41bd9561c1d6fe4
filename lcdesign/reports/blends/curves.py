"""A response along one line: with its interval, and over a strip of its colours."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from lcdesign.formulation import colour
from lcdesign.formulation.prediction import is_colour_model, swatch_codes
from lcdesign.formulation.ternary import Plane, TernaryMap
from lcdesign.reports import look

INVISIBLE = "#3e4c59"
DOTS = {"s": 22, "c": "white", "edgecolors": look.INK, "linewidths": 0.8, "zorder": 5}


def with_band(axes: Any, places: np.ndarray, estimates: Any, shade: str = look.BLUE, label: str = "") -> None:
    """`estimates` are values, lower and upper bounds."""
    axes.plot(places, estimates[0], color=shade, label=label or None)
    axes.fill_between(places, estimates[1], estimates[2], color=shade, alpha=0.2, lw=0)


def colour_strip(axes: Any, places: np.ndarray, wavelengths: np.ndarray) -> None:
    """A row for each row of wavelengths, at even `places`. Pale is unknown, and dark what the eye does not see."""
    codes, hexes = swatch_codes()
    shown = np.where(np.isnan(wavelengths), -2, codes[colour.whole_nm(wavelengths)])
    extent = (places[0], places[-1], len(shown) - 0.5, -0.5)
    axes.imshow(
        to_rgba_array([*hexes, look.PALE, INVISIBLE])[shown], extent=extent, aspect="auto", interpolation="nearest"
    )
    axes.set_yticks([])
    axes.spines[:].set_visible(False)


def minor_axis(plane: Plane) -> tuple[int, np.ndarray, np.ndarray]:
    """Of two free components, the one of which there is less; its percent in rising order; and that order."""
    minor = plane.free[int(np.argmin(plane.lowest[plane.free]))]
    order = plane.blends()[:, minor].argsort()
    return minor, 100 * plane.blends()[order, minor], order


def minor_label(plane: Plane, minor: int) -> str:
    return f"{plane.components[minor]}, % (the rest is {plane.components[sum(plane.free) - minor]})"


def draw_curve(line: TernaryMap) -> Figure:
    model, (minor, places, order) = line.model, minor_axis(line.plane)
    table, has_strip = line.table.iloc[order], is_colour_model(model) and not model.fit.labels
    response = "wavelength_nm" if has_strip else "color" if is_colour_model(model) else model.response
    with look.figure(7, 4.6) as figure:
        heights = [9, 1] if has_strip else [9]
        axes = figure.subplots(len(heights), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
        if model.fit.labels:
            axes[0].scatter(places[table["in_domain"]], table[response][table["in_domain"]].astype(str), marker="s")
        else:
            estimates = table[[response, f"{response}_lo", f"{response}_hi"]].where(table["in_domain"]).to_numpy().T
            with_band(axes[0], places, estimates, label="predicted, with its 90% interval")
            if len(model.residuals) and len(model.components) == 2 and not model.variables and line.is_head_on:
                shares = [float(blend.split(":")[minor]) for blend in model.residuals["blend"]]
                axes[0].scatter(shares, model.residuals["measured"], label="measured", **DOTS)
            axes[0].legend()
        if has_strip:
            colour_strip(axes[1], places, estimates[:1])
        axes[0].set_ylabel("peak wavelength, nm" if has_strip else model.response)
        axes[-1].set_xlabel(minor_label(line.plane, minor))
    return figure


def figure_position(figure: Figure, plane: Plane, blend: np.ndarray) -> np.ndarray:
    """Where a blend of the two free components lands, as shares of the drawn picture's width and height."""
    along = blend[plane.free.index(minor_axis(plane)[0])]
    x, y = figure.transFigure.inverted().transform(figure.axes[-1].get_xaxis_transform().transform((along, 0.5)))
    return np.array([x, 1 - y])

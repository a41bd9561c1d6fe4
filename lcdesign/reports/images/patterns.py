"""Drawings of the 75 patterns: one as an icon, and all as bars or as a ring."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from lcdesign import ordinal
from lcdesign.reports import look

BY_TYPE = np.argsort(ordinal.PATTERN_TYPES, kind="stable")
LETTERS, STARTS, SIZES = np.unique(np.take(ordinal.PATTERN_TYPES, BY_TYPE), return_index=True, return_counts=True)
_SHADES = np.repeat([look.PALETTE[place % 6] for place in range(len(LETTERS))], SIZES)
_RAREST = 1e-5


def draw_pattern(axes: Any, window: Sequence[int], at: tuple[float, float], zoom: float, **where: Any) -> None:
    ranks = np.reshape(window, (2, 2))
    shades = 0.15 + 0.75 * ranks / ranks.max() if ranks.any() else np.full((2, 2), 0.5)
    icon = OffsetImage(np.dstack([shades] * 3), zoom=zoom, interpolation="nearest")
    axes.add_artist(AnnotationBbox(icon, at, pad=0, bboxprops={"lw": 0.4}, annotation_clip=False, **where))


def bars_by_type(axes: Any, values: np.ndarray, label: str, with_means: bool = False, first_type: str = "A") -> None:
    """`values` are in the order of the patterns' names."""
    first, ordered = list(LETTERS).index(first_type), values[BY_TYPE]
    places = np.arange(STARTS[first], len(ordered))
    axes.bar(places, ordered[places], color=_SHADES[places])
    axes.set_xticks((STARTS + (SIZES - 1) / 2)[first:], LETTERS[first:])
    axes.tick_params(axis="x", length=0)
    axes.set(ylabel=label, xlim=(places[0] - 1, len(ordered)))
    for start, size in zip(STARTS[first:], SIZES[first:]):
        axes.axvline(start - 0.5, color=look.GREY, lw=0.5, ls="--")
        if with_means:
            mean = f"{ordered[start : start + size].mean():.2g}"
            axes.text(start + (size - 1) / 2, 1.01, mean, transform=axes.get_xaxis_transform(), ha="center", fontsize=7)


def draw_ring(axes: Any, shares: np.ndarray) -> None:
    """Circular bars on polar axes, on a logarithmic scale."""
    turn, floor = 2 * np.pi / len(shares), np.log10(_RAREST)
    axes.bar(turn * np.arange(len(shares)), np.log10(shares[BY_TYPE].clip(_RAREST)) - floor, turn, 1, color=_SHADES)
    axes.set(ylim=(0, 1 - floor), theta_zero_location="N", theta_direction=-1)
    axes.set_axis_off()

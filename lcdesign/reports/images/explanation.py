"""Pattern fingerprints of each class, their SHAP contributions, and the network of their interactions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from lcdesign import ordinal
from lcdesign.reports import look
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.explain import Explanation

_BY_TYPE = np.argsort(ordinal.PATTERN_TYPES, kind="stable")
_STRONGEST = 10


def write(_: object, path: Path, explanation: Explanation) -> None:
    table = explanation.table
    reading = ["Green is commoner in the class than overall, purple rarer. In the drawn patterns, lighter is brighter."]
    sections = [Section("Fingerprints", reading, _fingerprints(table))]
    for name, interactions in explanation.interactions.items():
        patterns = table[(table["class"] == name) & (table["kind"] == "pattern")].reset_index(drop=True)
        sections.append(Section(f"What tells {name} from the rest", figure=_shapley(patterns, interactions)))
    write_report(path, "Ordinal patterns by class", sections)


def _draw_pattern(axes: Any, index: int, at: tuple[float, float], zoom: float) -> None:
    ranks = np.reshape(ordinal.PATTERNS[index], (2, 2))
    shades = 0.15 + 0.75 * ranks / ranks.max() if ranks.any() else np.full((2, 2), 0.5)
    icon = OffsetImage(np.dstack([shades] * 3), zoom=zoom, interpolation="nearest")
    axes.add_artist(AnnotationBbox(icon, at, pad=0, bboxprops={"lw": 0.4}, annotation_clip=False))


def _fingerprints(table: pd.DataFrame) -> Figure:
    classes = list(table["class"].unique())
    scores = table["z_score"].to_numpy().reshape(len(classes), -1)
    patterns, types = scores[:, _BY_TYPE], scores[:, len(_BY_TYPE) :]
    style = {"cmap": "PRGn", "vmin": -np.abs(scores).max(), "vmax": np.abs(scores).max(), "aspect": "auto"}
    with look.figure(13, 2 + 0.7 * len(classes)) as figure:
        above, below = figure.subplots(2, 1)
        above.imshow(patterns, **style)
        figure.colorbar(below.imshow(types, **style), ax=[above, below], label="z-score", pad=0.01)
        letters, starts, sizes = np.unique(
            np.take(ordinal.PATTERN_TYPES, _BY_TYPE), return_index=True, return_counts=True
        )
        above.set_xticks(starts + (sizes - 1) / 2, letters)
        above.tick_params(axis="x", length=0)
        above.vlines(starts[1:] - 0.5, -0.5, len(classes) - 0.5, color=look.INK, lw=0.6)
        for place, index in enumerate(_BY_TYPE):
            _draw_pattern(above, index, (place, -0.9), 4)
        above.set_ylim(len(classes) - 0.5, -1.3)
        below.set_xticks(range(len(letters)), letters)
        for axes, label in ((above, "the 75 patterns, by type"), (below, "the 11 types")):
            axes.set_yticks(range(len(classes)), classes)
            axes.set_xlabel(label)
    return figure


def _shapley(patterns: pd.DataFrame, interactions: np.ndarray) -> Figure:
    top = patterns["shap"].nlargest(_STRONGEST).index.to_numpy()
    names = [f"{patterns['name'][index]} ({patterns['type'][index]})" for index in top]
    between = interactions[np.ix_(top, top)] * (1 - np.eye(len(top)))
    ring = np.exp(2j * np.pi * np.arange(len(top)) / len(top))
    with look.figure(10, 3.8) as figure:
        bars, network = figure.subplots(1, 2)
        bars.barh(
            names, patterns["shap"][top], color=[look.GREEN if z > 0 else look.PURPLE for z in patterns["z_score"][top]]
        )
        bars.set(xlabel="mean |SHAP contribution|", ylim=(len(top) - 0.4, -0.6), title="Green: commoner in this class")
        for a, b in zip(*np.triu_indices(len(top), 1)):
            network.plot(
                ring[[a, b]].real,
                ring[[a, b]].imag,
                color=look.BLUE,
                alpha=0.6,
                lw=5 * between[a, b] / (between.max() or 1),
            )
        for index, name, point in zip(top, names, ring):
            _draw_pattern(network, index, (point.real, point.imag), 9)
            network.text(1.42 * point.real, 1.27 * point.imag, name, ha="center", va="center", fontsize=8)
        network.set(
            aspect="equal", xlim=(-1.7, 1.7), ylim=(-1.4, 1.4), title="Pairwise interactions; wider is stronger"
        )
        network.set_axis_off()
    return figure

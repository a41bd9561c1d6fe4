"""Pattern fingerprints of each class, their SHAP contributions, and the network of their interactions."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lcdesign import ordinal
from lcdesign.reports import look
from lcdesign.reports.images.patterns import BY_TYPE, LETTERS, SIZES, STARTS, bars_by_type, draw_pattern
from lcdesign.reports.pages import Section, write_report
from lcdesign.textures.explain import Explanation

_STRONGEST = 10


def write(_: object, path: Path, explanation: Explanation) -> None:
    table = explanation.table
    reading = ["Green is commoner in the class than overall, purple rarer. In the drawn patterns, lighter is brighter."]
    sections = [Section("Fingerprints", reading, _fingerprints(table))]
    of_patterns = table[table["kind"] == "pattern"]
    sections.append(Section("How far each class stands apart, and how much it varies", figure=_distances(of_patterns)))
    sections.append(
        Section("Each pattern over all images", ["Each type's mean stands above it."], _prevalence(of_patterns))
    )
    for name, interactions in explanation.interactions.items():
        patterns = table[(table["class"] == name) & (table["kind"] == "pattern")].reset_index(drop=True)
        sections.append(Section(f"What tells {name} from the rest", figure=_shapley(patterns, interactions)))
    write_report(path, "Ordinal patterns by class", sections)


def _fingerprints(table: pd.DataFrame) -> Figure:
    classes = list(table["class"].unique())
    scores = table["z_score"].to_numpy().reshape(len(classes), -1)
    patterns, types = scores[:, BY_TYPE], scores[:, len(BY_TYPE) :]
    style = {"cmap": "PRGn", "vmin": -np.abs(scores).max(), "vmax": np.abs(scores).max(), "aspect": "auto"}
    with look.figure(13, 2 + 0.7 * len(classes)) as figure:
        above, below = figure.subplots(2, 1)
        above.imshow(patterns, **style)
        figure.colorbar(below.imshow(types, **style), ax=[above, below], label="z-score", pad=0.01)
        above.set_xticks(STARTS + (SIZES - 1) / 2, LETTERS)
        above.tick_params(axis="x", length=0)
        above.vlines(STARTS[1:] - 0.5, -0.5, len(classes) - 0.5, color=look.INK, lw=0.6)
        for place, index in enumerate(BY_TYPE):
            draw_pattern(above, ordinal.PATTERNS[index], (place, -0.9), 4)
        above.set_ylim(len(classes) - 0.5, -1.3)
        below.set_xticks(range(len(LETTERS)), LETTERS)
        for axes, label in ((above, "the 75 patterns, by type"), (below, "the 11 types")):
            axes.set_yticks(range(len(classes)), classes)
            axes.set_xlabel(label)
    return figure


def _distances(patterns: pd.DataFrame) -> Figure:
    sizes = patterns["z_score"].abs()
    panels = {
        "sum of the 75 absolute z-scores": sizes.groupby(patterns["class"]).sum(),
        "mean absolute coefficient of variation of the z-scores": (patterns["z_score_sd"] / sizes.where(sizes > 0))
        .groupby(patterns["class"])
        .mean(),
    }
    with look.figure(10, 1.2 + 0.35 * patterns["class"].nunique()) as figure:
        for axes, (label, values) in zip(figure.subplots(1, 2), panels.items()):
            axes.bar_label(axes.barh(values.index, values), fmt="%.3g", padding=3)
            axes.set(xlabel=label, xmargin=0.12)
            axes.invert_yaxis()
    return figure


def _prevalence(patterns: pd.DataFrame) -> Figure:
    mean, spread = patterns[["overall_mean", "overall_sd"]][: len(BY_TYPE)].to_numpy().T
    panels = {
        "mean share": mean,
        "standard deviation": spread,
        "coefficient of variation": spread / np.where(mean > 0, mean, np.inf),
    }
    with look.figure(12, 8) as figure:
        for place, (axes, (label, values)) in enumerate(zip(figure.subplots(3), panels.items())):
            bars_by_type(axes, values, label, with_means=True)
            if place < 2:  # the patterns with ties are rare, so they get a scale of their own
                inset = axes.inset_axes((0.48, 0.42, 0.5, 0.36))
                bars_by_type(inset, values, "", first_type="D")
                inset.tick_params(labelsize=7)
                axes.set_ylim(0, 1.15 * max(values.max(), 3 * values[BY_TYPE][STARTS[3] :].max(), 1e-9))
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
            draw_pattern(network, ordinal.PATTERNS[index], (point.real, point.imag), 9)
            network.text(1.42 * point.real, 1.27 * point.imag, name, ha="center", va="center", fontsize=8)
        network.set(
            aspect="equal", xlim=(-1.7, 1.7), ylim=(-1.4, 1.4), title="Pairwise interactions; wider is stronger"
        )
        network.set_axis_off()
    return figure

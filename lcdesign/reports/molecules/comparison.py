"""The report of `lcdesign compare`."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from lcdesign.learn import rules
from lcdesign.learn.estimators.kohonen import hexagon_centres
from lcdesign.learn.predictors import Projected, Projection
from lcdesign.molecules.descriptors.calculation import catalogue
from lcdesign.reports import look
from lcdesign.reports.pages import Section, write_report
from lcdesign.reports.tree_drawing import draw_tree
from lcdesign.screening.training.comparison import DEFAULT, SETS, Comparison

_MOST_MISSED = 40


def write(_: object, path: Path, comparison: Comparison) -> None:
    fitted, matrix = comparison.fitted, comparison.rows.features.dense
    caution = [
        "Bars show the spread between splits. The best of many models is flattered by being picked on the rows that "
        "score it. tp, fn, fp and tn are the confusion table, over all splits. The dummy gives the commoner class."
    ]
    sections = [Section("Ranking", caution, _ranking(comparison.table), comparison.table), _misses(comparison)]

    def names(model: Projected) -> list[str]:
        return [comparison.rows.features.names[column] for column in model.projection.columns]

    if tree := fitted.get("2D-DT"):
        root = rules.tree_nodes(
            tree.predictor,
            names(tree),
            lambda p: f"{'yes' if p[-1] >= 0.5 else 'no'} ({p[-1]:.0%} yes)",
            tree.projection,
        )
        sections.append(Section("The tree, fitted on all rows", figure=draw_tree(root), code=rules.rules(root)))
    for name in ("2D-MARS", "2&3D-MARS"):
        if mars := fitted.get(name):
            terms = rules.equation(mars.predictor, names(mars), mars.projection)
            sections.append(
                Section(f"The {name} equation", ["The answer is yes where these sum to 0.5 or more."], code=terms)
            )
    if name := next(
        (name for name in ("2D-FSL-SKNN", *fitted) if name in fitted and name.endswith(("SKNN", "CPNN"))), ""
    ):
        sections.append(Section(f"The Kohonen map of {name}", figure=_kohonen(fitted[name], matrix, comparison.rows.y)))
    selections = {name: fitted[f"{name} selection"] for name in SETS if f"{name} selection" in fitted}
    if spectra := {name: s.eigenvalues for name, s in selections.items() if name.endswith("PCA")}:
        sections.append(Section("Principal components", figure=_scree(spectra)))
    for name, selection in selections.items():
        if name not in spectra:
            sections.append(_descriptors(name, selection.projection, comparison))
    write_report(path, "Comparison of classifiers", sections)


def _ranking(table: pd.DataFrame) -> Figure:
    protocols = list(table["protocol"].unique())
    order = list(table.loc[table["protocol"] == protocols[-1], "model"])
    with look.figure(9, 1.2 + 0.24 * len(order)) as figure:
        for axes, protocol in zip(figure.subplots(1, len(protocols), sharey=True, squeeze=False).flat, protocols):
            rows = table[table["protocol"] == protocol].set_index("model").loc[order]
            fills = [look.ORANGE if name == DEFAULT else look.SKY for name in order]
            axes.barh(order, rows["g_mean"], xerr=rows["g_mean_sd"].fillna(0), color=fills, error_kw={"lw": 1})
            axes.set(xlabel="G-mean", xlim=(0, 1), ylim=(len(order) - 0.4, -0.6))
            axes.set_title("Whole series held out" if protocol == "series" else "The paper's random 85:15 splits")
    return figure


def _misses(comparison: Comparison) -> Section:
    calls = comparison.calls[comparison.calls["protocol"] == comparison.calls["protocol"].max()]
    missed = (calls["called"] != calls["truth"]).groupby([calls["row"], calls["model"]], sort=False).mean().unstack()
    missed = missed.loc[missed.mean(axis=1).nlargest(_MOST_MISSED).index]
    table = pd.DataFrame(
        {
            "compound": np.arange(1, len(missed) + 1),
            "class": comparison.rows.y[missed.index] == 1,
            "share of models wrong": missed.mean(axis=1).round(2).to_numpy(),
            "smiles": [comparison.smiles[row] for row in missed.index],
        }
    )
    with look.figure(10, 1.2 + 0.19 * missed.shape[1]) as figure:
        axes = figure.subplots()
        axes.pcolormesh(
            table["compound"], range(missed.shape[1]), missed.T, cmap="Blues", vmin=0, vmax=1, ec="white", lw=0.5
        )
        axes.set_yticks(range(missed.shape[1]), missed.columns, fontsize=8)
        axes.set(xlabel="compound, as numbered below", title="Dark: the model is wrong when the compound is held out")
    return Section("Which models miss which compounds", figure=figure, table=table)


def _kohonen(model: Projected, matrix: np.ndarray, truth: np.ndarray) -> Figure:
    centres = hexagon_centres(round(len(model.predictor.points) ** 0.5))
    turns = np.pi / 6 + np.arange(6) * np.pi / 3
    winners = model.predictor.nearest(model.projection.apply(matrix))[0][:, 0]
    spots = centres[winners] + np.random.default_rng(0).uniform(-0.28, 0.28, (len(truth), 2))
    with look.figure(7, 5) as figure:
        axes = figure.subplots()
        cells = PolyCollection(
            centres[:, None] + np.c_[np.cos(turns), np.sin(turns)] / 3**0.5,
            array=model.predictor.outputs[:, -1],
            ec="white",
            clim=(0, 1),
        )
        figure.colorbar(axes.add_collection(cells), label="the neuron's output for yes", shrink=0.7)
        axes.scatter(*spots[truth == 1].T, 10, look.BLUE, edgecolors="white", linewidths=0.3, label="yes")
        axes.scatter(*spots[truth == 0].T, 30, "white", marker="X", edgecolors=look.INK, linewidths=0.5, label="no")
        axes.set(aspect="equal", title="Opposite edges join")
        axes.set_axis_off()
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def _scree(spectra: dict[str, np.ndarray]) -> Figure:
    with look.figure(7, 3.4) as figure:
        axes = figure.subplots()
        for (name, values), marker in zip(spectra.items(), look.MARKERS):
            kept = int((values > 1).sum())
            shown = values[: kept + 10][values[: kept + 10] > 1e-6]
            label = f"{name}: {kept} components, {values[:kept].sum() / values.sum():.0%} of the variance"
            axes.semilogy(np.arange(1, len(shown) + 1), shown, marker=marker, ms=3, label=label)
        axes.axhline(1, color=look.GREY, lw=1)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        axes.set(xlabel="component", ylabel="eigenvalue")
        axes.legend()
    return figure


def _descriptors(name: str, projection: Projection, comparison: Comparison) -> Section:
    values = projection.apply(comparison.rows.features.dense)
    correlation = np.corrcoef(values.T, comparison.rows.y)
    between = np.abs(correlation[:-1, :-1]) - np.eye(values.shape[1])
    names = [comparison.rows.features.names[column] for column in projection.columns]
    table = pd.DataFrame(
        {
            "descriptor": names,
            "meaning": [catalogue()[descriptor].meaning for descriptor in names],
            "r with the class": correlation[-1, :-1].round(2),
            "closest other": [names[column] for column in between.argmax(axis=1)],
            "|r| with it": between.max(axis=1).round(2),
        }
    )
    mean = between.sum() / max(len(names) * (len(names) - 1), 1)
    return Section(f"Descriptors chosen for {name}", [f"Their mean pairwise |r| is {mean:.2f}."], table=table)

"""The report of a mixture fit."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.models.traces import Trace, traces
from lcdesign.learn.rules import rules
from lcdesign.reports import look
from lcdesign.reports.blends.curves import with_band
from lcdesign.reports.pages import Section, write_report
from lcdesign.reports.tree_drawing import draw_tree

_ACROSS = 3


def write(_: object, path: Path, model: MixtureModel) -> None:
    write_report(path, f"Mixture model of {model.response}", sections_of(model))


def sections_of(model: MixtureModel) -> list[Section]:
    """The answer, then whether to believe it, then its terms, and last the other models."""
    sections, rows = [Section(lines=model.card.get("answer", []))], model.residuals
    if tree := model.tree():
        sections.append(Section(f"The {model.chosen} model", figure=draw_tree(tree), code=rules(tree)))
    if len(rows):
        key = "A trace starts from the centre, and changes one component while the others keep their proportions."
        sections.append(Section("How well it fits, and what each component does", [key], _diagnostics(model)))
        flagged = rows[rows["flagged"]].drop(columns="flagged")
        lines = ["These do not fit the other rows." if len(flagged) else "None is contradicted by the other rows."]
        sections.append(Section("Flagged rows", lines, table=flagged if len(flagged) else None))
    if len(model.coefficients):
        if model.chosen.endswith("divergence"):
            key = "λ = λ0 (1 + (w / (T − T*))^ν)."
        elif model.fit.transform != "none":
            key = f"These are on the {model.fit.transform} scale."
        else:
            key = "On the fitted rows, R² is {r_squared:.4f} and the RMSE {rmse:.3g}.".format(**model.fit.statistics)
        sections.append(Section(f"Coefficients of the {model.chosen} model", [key], table=model.coefficients))
    if len(model.anova):
        sections.append(Section("Analysis of variance", table=model.anova))
    comparison = _comparison(model) if model.report["left_out_rmse"].notna().any() or not tree else None
    table = model.report.dropna(axis=1, how="all")
    sections.append(Section("With whole blends left out", model.card["notes"], comparison, table))
    return sections


def _diagnostics(model: MixtureModel) -> Figure:
    rows, found = model.residuals, traces(model)
    residuals, down = rows["measured"] - rows["fitted"], 1 + -(-len(found) // _ACROSS)
    with look.figure(11, 3.2 * down) as figure:
        panels = figure.subplots(down, _ACROSS).ravel()
        panels[0].axline((rows["measured"].min(),) * 2, slope=1, color=look.GREY, lw=0.8)
        if rows["left_out"].notna().any():
            panels[0].scatter(
                rows["measured"],
                rows["left_out"],
                s=16,
                marker="x",
                lw=0.8,
                color=look.ORANGE,
                label="with its blend left out",
            )
        plots = (
            ("Predicted against measured", rows["measured"], rows["fitted"], f"measured {model.response}", "predicted"),
            ("Residuals", rows["fitted"], residuals, f"predicted {model.response}", "measured − predicted"),
            ("Residuals in the file's order", rows["row"], residuals, "row", "measured − predicted"),
        )
        for axes, (title, x, y, across, up) in zip(panels, plots):
            axes.scatter(x, y, s=16, color=np.where(rows["flagged"], look.VERMILION, look.BLUE), label="fitted")
            for place in np.flatnonzero(rows["flagged"]).tolist():
                axes.annotate(
                    f"row {rows['row'][place]}",
                    (x[place], y[place]),
                    (-4, -11),
                    textcoords="offset points",
                    fontsize=8,
                    ha="right",
                )
            axes.set(title=title, xlabel=across, ylabel=up)
        for axes in panels[1:3]:
            axes.axhline(0, color=look.GREY, lw=0.8)
        panels[0].legend(fontsize=8)
        panels[2].locator_params(axis="x", integer=True)
        for place, (axes, trace) in enumerate(zip(panels[_ACROSS:], found)):
            _draw_trace(axes, trace)
            axes.set(
                title=f"Trace of {trace.name}",
                xlabel=f"{trace.name}, %" if place < len(model.components) else trace.name,
                ylabel=model.response,
            )
            if place:
                axes.sharey(panels[_ACROSS])
        panels[_ACROSS].autoscale()
        for axes in panels[_ACROSS + len(found) :]:
            axes.set_axis_off()
    return figure


def _draw_trace(axes: Any, trace: Trace) -> None:
    if trace.places.dtype != object:
        with_band(axes, trace.places, trace.estimates)
        return
    axes.errorbar(list(trace.places), trace.estimates[0], np.abs(trace.estimates[1:] - trace.estimates[0]), fmt="o")
    axes.margins(x=0.4)


def _comparison(model: MixtureModel) -> Figure:
    scored = model.report.dropna(subset="left_out_rmse")
    with look.figure(6, 1 + 0.25 * len(scored)) as figure:
        axes = figure.subplots()
        bars = axes.barh(
            scored["model"], scored["left_out_rmse"], color=[look.ORANGE if k else look.BLUE for k in scored["kept"]]
        )
        errors = zip(scored["left_out_rmse"], scored["kept"])
        axes.bar_label(bars, [f"{error:g} (kept)" if is_kept else f"{error:g}" for error, is_kept in errors], padding=3)
        axes.set(xlabel=f"RMSE of {model.response} against left-out blends' means", xmargin=0.15)
        axes.invert_yaxis()
    return figure

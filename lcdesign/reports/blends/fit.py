"""The report of a mixture fit."""

from pathlib import Path

from matplotlib.figure import Figure

from lcdesign.formulation.model import MixtureModel
from lcdesign.learn.rules import rules
from lcdesign.reports import look
from lcdesign.reports.pages import Section, write_report
from lcdesign.reports.tree_drawing import draw_tree


def write(_: object, path: Path, model: MixtureModel) -> None:
    sections = []
    if tree := model.tree():
        sections.append(Section(f"The {model.chosen} model", figure=draw_tree(tree), code=rules(tree)))
    sections.append(Section("With whole blends left out", model.card["notes"], _comparison(model), model.report))
    if len(model.coefficients):
        fit = f"R² {model.fit.statistics['r_squared']:.5f}, RMSE {model.fit.statistics['rmse']:.3g}"
        sections.append(Section(f"Coefficients of the {model.chosen} model", [fit], table=model.coefficients))
        sections.append(Section("Analysis of variance", table=model.anova))
    write_report(path, f"Mixture model of {model.response}", sections)


def _comparison(model: MixtureModel) -> Figure:
    scored = model.report.dropna(subset="left_out_rmse")
    with look.figure(6, 1 + 0.25 * len(scored)) as figure:
        axes = figure.subplots()
        bars = axes.barh(
            scored["model"], scored["left_out_rmse"], color=[look.ORANGE if k else look.BLUE for k in scored["kept"]]
        )
        axes.bar_label(
            bars, [f"{e:g}{' (kept)' * k}" for e, k in zip(scored["left_out_rmse"], scored["kept"])], padding=3
        )
        axes.set(xlabel=f"RMSE of {model.response} against left-out blends' means", xmargin=0.15)
        axes.invert_yaxis()
    return figure

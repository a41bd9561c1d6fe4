"""The trend report of one or more homologous series."""

import io
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.ticker import MaxNLocator

from lcdesign.errors import InputError
from lcdesign.files.records import with_intervals
from lcdesign.phases import CRYSTAL, KINDS
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.reports import look
from lcdesign.reports.headings import heading
from lcdesign.reports.molecules.structures import MARK, SECOND_MARK, Marks, drawing, laid_out
from lcdesign.reports.pages import Section, write_report
from lcdesign.screening.phase_chances import POSSIBLE_FROM
from lcdesign.screening.series.series import Series
from lcdesign.screening.verdicts import MEASURED, UNLIKELY

_MOST_IN_A_PICTURE = 12
_LINE_WIDTH = 135
_HATCHES = ("", "//", "..", "xx", "\\\\", "--", "oo")


def write(_: object, path: Path, reports: Sequence[Series], notes: Sequence[str]) -> None:
    if path.suffix.lower() != ".html":
        if len(reports) > _MOST_IN_A_PICTURE:
            raise InputError(f"a picture holds at most {_MOST_IN_A_PICTURE} series; write html")
        look.save(draw_series(reports, with_statements=True), path)
        return
    comparable = [report for report in reports if "m" not in report.table][: len(look.PALETTE)]
    sections = [Section(lines=notes)]
    if len(comparable) > 1:
        sections.append(
            Section("Side by side", figure=_overlay(comparable, [reports.index(r) + 1 for r in comparable]))
        )
    for number, report in enumerate(reports, 1):
        title = f"Series {number}: {report.template.text}"
        sections.append(Section(title, report.statements, draw_series([report]), _brief(report.table), in_words=True))
        cited = report.table.groupby("measured_source", sort=False)["n"].unique().drop("", errors="ignore")
        sections.append(Section(lines=[f"Measured n = {', '.join(map(str, n))}: {who}" for who, n in cited.items()]))
    write_report(path, "Homologous series", sections)


def _brief(table: pd.DataFrame) -> pd.DataFrame:
    """What fits a page. The picture has the chance of each phase."""
    hidden = "series|varied_atoms|.*smiles|misses|status|family|shape|similarity|caveats|reason|.*_in_domain"
    hidden += "|measured_(lc|name|source)" + ("|lc" if "verdict" in table else "")
    hidden += "".join(f"|p_{kind}" for kind in KINDS if "phases" in table)
    brief = with_intervals(table.filter(regex=f"^(?!({hidden})$)"))
    return brief.replace("", None).dropna(axis=1, how="all")


def draw_series(reports: Sequence[Series], with_statements: bool = False) -> Figure:
    texts = ["\n".join(fill(f"• {s}", _LINE_WIDTH, subsequent_indent="   ") for s in one.statements) for one in reports]
    heights = [[1.3, 4.6, *([0.2 * (text.count("\n") + 1.5)] if with_statements else [])] for text in texts]
    totals = [sum(own) + 0.3 for own in heights]
    with look.figure(10, sum(totals)) as figure:
        panels = figure.subfigures(len(reports), squeeze=False, height_ratios=totals).flat
        for panel, report, text, own in zip(panels, reports, texts, heights):
            table = report.table
            names = [name for name in table if name.startswith("p_") and name[2:] in table][:1]
            numbers = [name for name in table if f"{name}_lo" in table and table[name].notna().any()]
            grid = panel.add_gridspec(len(own), 1, height_ratios=own)
            _structure(panel.add_subplot(grid[0]), report)
            if "m" in table:
                maps = [*(names + numbers)[:3], *table.filter(["p_goal"]), *(f"p_{kind}" for kind in _kinds(report))][
                    :6
                ]
                for place, name in zip(grid[1].subgridspec(1 + len(maps[3:4]), len(maps[:3]) or 1), maps):
                    _heat_map(panel.add_subplot(place), table, name)
            else:
                kinds = _kinds(report)
                places = grid[1].subgridspec(2, 2, width_ratios=[2, 3], height_ratios=[4, len(kinds) + 0.5])
                _chance(panel.add_subplot(places[0, 0] if kinds else places[:, 0]), table, names)
                if kinds:
                    _phase_strips(panel.add_subplot(places[1, 0]), report, kinds)
                right = panel.add_subplot(places[:, 1])
                _temperatures(
                    right, report, [name for name in (MELTING.name, CLEARING.name) if name in numbers] or numbers[:2]
                )
            if with_statements:
                axes = panel.add_subplot(grid[2])
                axes.text(0, 1, text, va="top", fontsize=9, linespacing=1.3, in_layout=False)
                axes.set_axis_off()
    return figure


def _structure(axes: Any, report: Series) -> None:
    lengths = report.table.filter(["n", "m"])
    member = lengths.loc[(lengths - [6, 4][: lengths.shape[1]]).abs().sum(axis=1).idxmin()]
    built = report.template.with_runs(*member)
    assert built
    colours = {atom: MARK if name == "n" else SECOND_MARK for name, atoms in built[1] for atom in atoms}
    notes = [(atoms, f"{name} = {member[name]}") for name, atoms in built[1]]
    axes.imshow(imread(io.BytesIO(drawing(laid_out(built[0]), (1900, 280), "png", [Marks(colours, notes)]))))
    key = "; on the maps, dots are measured" + (", and numbers are to be made" if "pick" in report.table else "")
    axes.set_title("The varied atoms are marked" + key * ("m" in lengths), fontsize=9, color=look.GREY)
    axes.set_axis_off()


def _chance(axes: Any, table: pd.DataFrame, names: list[str]) -> None:
    for name in names:
        axes.plot(table["n"], table[name], "o-", ms=4, label="predicted")
        if name == "p_lc" and "measured_lc" in table and table["measured_lc"].notna().any():
            axes.plot(table["n"], table["measured_lc"].astype(float), "D", color=look.INK, ms=5, label="measured")
        if "p_goal" in table:
            axes.plot(table["n"], table["p_goal"], "s-", ms=4, color=look.GREEN, label="of the goal")
        if "pick" in table:
            picked = table.dropna(subset="pick")
            height = picked["p_goal" if "p_goal" in table else name]
            axes.plot(picked["n"], height, "o", ms=11, mfc="none", mec=look.INK, label="to make")
        if len(axes.lines) > 1:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        axes.set(
            xlabel="n",
            ylabel="" if name == "p_lc" else heading(name),
            ylim=(-0.04, 1.04),
            title="Chance of a mesophase" if name == "p_lc" else "",
        )
        axes.set_xlim(table["n"].min() - 0.5, table["n"].max() + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_visible(bool(names))


def _may_be_mesogen(table: pd.DataFrame) -> np.ndarray:
    return ~np.isin(table.get("verdict", ""), (UNLIKELY, MEASURED[0]))


def _kinds(report: Series) -> list[str]:
    """Those that some member may have."""
    chances = {kind: report.table.get(f"p_{kind}") for kind in KINDS if "phases" in report.table}
    return [kind for kind, own in chances.items() if max(own.max(), report.stated_kinds[kind].max()) >= POSSIBLE_FROM]


def _phase_strips(axes: Any, report: Series, kinds: list[str]) -> None:
    """A band for each kind, as thick as its chance. Diamonds are measurements: filled where it was found."""
    table = report.table
    for place, kind in enumerate(kinds):
        half, stated = 0.45 * table[f"p_{kind}"].fillna(0) * _may_be_mesogen(table), report.stated_kinds[kind]
        axes.bar(table["n"], 0.9, 1, place - 0.45, color=look.PALE, alpha=0.4, lw=0)
        axes.bar(table["n"], 2 * half, 1, place - half, color=look.GREY, alpha=0.7, lw=0)
        for value, face in ((1, look.INK), (0, "white")):
            n = table["n"][stated == value]
            axes.plot(n, [place] * len(n), "D", ms=4, mfc=face, mec=look.INK)
    axes.set_yticks(range(len(kinds)), [KINDS[kind].words.replace(" ", "\n") for kind in kinds])
    axes.set(xlabel="n", ylim=(len(kinds) - 0.5, -0.5), xlim=(table["n"].min() - 0.5, table["n"].max() + 0.5))
    key = " (◆ found, ◇ absent)" if report.stated_kinds[kinds].notna().any(axis=None) else ""
    axes.set_title(f"Chance of each phase{key}", fontsize=9)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(False)


def _temperatures(axes: Any, report: Series, names: list[str]) -> None:
    table = report.table
    n = table["n"]
    if names == [MELTING.name, CLEARING.name]:
        melting, clearing = table[MELTING.name], table[CLEARING.name]
        axes.fill_between(
            n,
            melting,
            clearing,
            where=(clearing > melting) & _may_be_mesogen(table),
            interpolate=True,
            color=look.SKY,
            alpha=0.3,
            lw=0,
            label="mesophase",
        )
    for name, colour, marker, shift in zip(names, (look.BLUE, look.VERMILION), "so", (-0.07, 0.07)):
        axes.plot(n, table[name], marker=marker, ms=4, color=colour, mfc="white", label=name.removesuffix("_c"))
        axes.vlines(n + shift, table[f"{name}_lo"], table[f"{name}_hi"], color=colour, lw=1, alpha=0.45)
        if f"measured_{name}" in table and table[f"measured_{name}"].notna().any():
            axes.plot(
                n, table[f"measured_{name}"], marker, ms=7, color=colour, mec=look.INK, label="measured", zorder=4
            )
    _phase_bars(axes, report)
    axes.set(
        xlabel="n",
        ylabel="temperature, °C" if CLEARING.name in names else "",
        title="If it is a mesogen, with 90% intervals",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_visible(bool(names))
    if names:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _phase_bars(axes: Any, report: Series) -> None:
    """Stacked bars; a monotropic phase is a narrow bar inside the crystal's."""
    limits = [p.upper_c for s in report.sequences.values() for p in s.phases if not np.isnan(p.upper_c)]
    floor = min([axes.get_ylim()[0], *(limit - 10 for limit in limits)])
    styles: dict[str, dict[str, Any]] = {}
    for row, sequence in report.sequences.items():
        bottoms = {False: floor, True: floor}
        for phase in sequence.phases:
            if np.isnan(phase.upper_c):
                continue
            is_new, count = phase.name not in styles, len(set(styles) - {CRYSTAL})
            colour = (
                look.PALE if phase.name == CRYSTAL else (look.GREEN, look.ORANGE, look.PURPLE, look.YELLOW)[count % 4]
            )
            style = styles.setdefault(
                phase.name, {"color": colour, "hatch": "" if phase.name == CRYSTAL else _HATCHES[count % 7]}
            )
            is_inside = phase.monotropic or phase.upper_c < bottoms[False]
            axes.bar(
                report.table["n"][row],
                phase.upper_c - bottoms[is_inside],
                0.25 if is_inside else 0.55,
                bottoms[is_inside],
                edgecolor=look.GREY,
                lw=0.5,
                zorder=1.5,
                label=phase.name if is_new else None,
                **style,
            )
            bottoms[is_inside] = phase.upper_c


def _heat_map(axes: Any, table: pd.DataFrame, name: str) -> None:
    grid = table.pivot(index="m", columns="n", values=name)
    scale = {"vmin": 0, "vmax": 1} if name.startswith("p_") else {}
    axes.figure.colorbar(axes.pcolormesh(grid.columns, grid.index, grid.to_numpy(dtype=float), **scale), ax=axes)
    measured = f"measured_{name.removeprefix('p_')}"
    if measured in table:
        axes.plot(*table.loc[table[measured].notna(), ["n", "m"]].to_numpy().T, "o", ms=4, color="white", mec=look.INK)
    for row in table.dropna(subset="pick").itertuples() if "pick" in table else ():
        axes.text(row.n, row.m, row.pick, ha="center", va="center", fontsize=8, bbox={"fc": "white", "pad": 1, "lw": 0})
    axes.set(xlabel="n", ylabel="m")
    axes.set_title(heading(name), fontsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))


def _overlay(reports: Sequence[Series], numbers: Sequence[int]) -> Figure:
    names = [name for name in ("p_lc", MELTING.name, CLEARING.name) if name in reports[0].table]
    with look.figure(10, 3.3) as figure:
        for axes, name in zip(figure.subplots(1, len(names) or 1, squeeze=False).flat, names):
            for number, report, marker in zip(numbers, reports, look.MARKERS):
                axes.plot(report.table["n"], report.table[name], marker=marker, ms=4, label=f"series {number}")
            axes.set(xlabel="n", title=heading(name))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    return figure

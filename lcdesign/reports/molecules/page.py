"""A page of drawn molecules that can be sorted and filtered."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.numbers import plain
from lcdesign.files.records import rows_of
from lcdesign.quantities import NAME, name_key
from lcdesign.reports.molecules.structures import Marks, drawing, laid_out
from lcdesign.reports.pages import data_address, write_template
from lcdesign.screening.neighbours import Neighbour

MAX_ROWS = 10_000
_SIZES = ((370, 115), (260, 75))  # of a molecule, and of a neighbour
_MOST_FIGURES = 5
_UNLISTED = ("neighbours", "varied_atoms", "status", "reason", "lc")
Values = dict[str, Any]


class Cell(NamedTuple):
    value: Any
    lines: list[str]


def write(frames: Iterable[pd.DataFrame], path: Path, title: str, notes: Sequence[str]) -> None:
    kept = []
    for frame in frames:
        kept.append(frame)
        if sum(map(len, kept)) > MAX_ROWS:
            raise InputError(f"a page holds at most {MAX_ROWS:,} molecules; use `top`, or write csv")
    table = pd.concat(kept).rename(columns=str)
    page = Page(list(table.columns))
    write_template(
        "molecules.html",
        path,
        title=title,
        notes=notes,
        sizes=_SIZES,
        shown_columns=page.shown,
        has_neighbours="neighbours" in page.ours,
        rows=(page.row(dict(zip(table.columns, cells))) for cells in rows_of(table)),
        neighbour_pictures=lambda: (picture(smiles, _SIZES[1]) for smiles in page.neighbours),
    )


def picture(smiles: str, size: tuple[int, int], marked: str = "") -> str:
    return data_address(drawing(laid_out(smiles), size, "svg", [Marks.of(marked)]), "svg")


class Page:
    """A few columns are shown, each with its interval, change and measurement beneath. The rest unfold."""

    def __init__(self, columns: list[str]) -> None:
        start = columns.index("canonical_smiles")
        self.given, self.ours = given, ours = columns[:start], columns[start:]
        self.is_variant = "novelty" in ours and "varied_atoms" in given
        ranks = {name: rank for name in given if (rank := NAME.rank(name)) is not None}
        plain_names = [name for name in given if "smiles" not in name_key(name)]
        self.label = min(ranks, key=ranks.__getitem__, default=next(iter(plain_names), "measured_name"))
        chances = [name for name in ours if name.startswith("p_") and name[2:] in ours][:1]
        numbers = [name for name in ours if f"{name}_lo" in ours][:_MOST_FIGURES]
        words = [name for name in ("verdict", "phases") if name in ours]
        self.shown = [name for name in ours if name == "p_goal"] + words[:1] + chances + words[1:] + numbers
        self.shown = self.shown or [name for name in ours[1:] if name != self.label]  # a list of measurements
        self.neighbours: dict[str, int] = {}  # each is drawn once

    def row(self, values: Values) -> Values:
        smiles = values["smiles"] if self.is_variant else values["canonical_smiles"]
        listed = [name for name in (*self.given, *self.ours) if name not in _UNLISTED or name in self.given]
        listed = [name for name in listed if name in self.given or not name.endswith(("_lo", "_hi", "_in_domain"))]
        near = Neighbour.listed_in(values.get("neighbours") or "")
        measured = [values.get(f"measured_{name}") for name in ("name", "source")] if "status" in self.ours else []
        remarks = [values.get("reason"), values.get("caveats")]
        if any(measured):
            remarks.append("Measured: " + " · ".join(filter(None, measured)))
        return {
            "smiles": smiles,
            "label": values.get(self.label) or "",
            "picture": smiles and picture(smiles, _SIZES[0], values["varied_atoms"] if self.is_variant else ""),
            "is_doubtful": "in_domain" in self.ours and not values["in_domain"],
            "remarks": list(filter(None, remarks)),
            "everything": [
                (name, values[name]) for name in listed if values[name] not in (None, "") and name != self.label
            ],
            "cells": [cell(name, values) for name in self.shown],
            "neighbours": [
                one._asdict() | {"picture": self.neighbours.setdefault(one.smiles, len(self.neighbours))}
                for one in near
            ],
        }


def cell(name: str, values: Values) -> Cell:
    value, lines = values[name], []
    if values.get(f"{name}_lo") != values.get(f"{name}_hi"):
        lines.append(f"{plain(values[f'{name}_lo'])} to {plain(values[f'{name}_hi'])}")
    if change := values.get(f"delta_{name}"):
        lines.append(f"change {change:+g}")
    if (measured := values.get(f"measured_{name}")) not in (None, ""):
        lines.append(f"measured {measured if isinstance(measured, str) else plain(round(measured, 2))}")
    if values.get(f"{name}_in_domain") is False and values.get("in_domain"):
        lines.append("outside its domain")
    if name == "p_goal" and values["misses"]:
        lines.append(f"misses {values['misses']}")
    if name == "verdict":
        lines += filter(None, (values.get("family"), values.get("novelty")))
    return Cell(value, lines)

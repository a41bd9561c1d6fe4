"""A page of drawn molecules that can be sorted and filtered."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.records import with_intervals
from lcdesign.reports.molecules.structures import drawing, marked_atoms
from lcdesign.reports.pages import data_address, write_template

MAX_ROWS = 10_000
_LONG = ("measured_name", "measured_source", "neighbours")


def write(frames: Iterable[pd.DataFrame], path: Path, title: str, notes: Sequence[str]) -> None:
    kept = []
    for frame in frames:
        kept.append(frame)
        if sum(map(len, kept)) > MAX_ROWS:
            raise InputError(f"a page holds at most {MAX_ROWS:,} molecules; use `top`, or write csv")
    table = with_intervals(pd.concat(kept))
    table = table.drop(columns=["lc"] if "verdict" in table else [], errors="ignore")
    # Where we changed the molecule, its own spelling comes with the atoms to mark.
    is_variant = {"change", "varied_atoms", "smiles"} <= set(table.columns) and any(
        table.columns.str.startswith("delta_")
    )
    marks = map(marked_atoms, table.pop("varied_atoms")) if is_variant else repeat([])
    pictures = (
        data_address(drawing(smiles, (420, 120), "svg", marked), "svg") if isinstance(smiles, str) else ""
        for smiles, marked in zip(table["smiles" if is_variant else "canonical_smiles"], marks)
    )
    # Results come first, since SMILES and the user's columns can be wide.
    start = list(table.columns).index("canonical_smiles")
    given = [name for name in table.columns[:start] if "smiles" not in str(name).lower()]
    first = [*given[:1], *(name for name in table.columns[start + 1 :] if name not in _LONG)]
    table = table[[*first, *(name for name in table.columns if name not in first)]]
    write_template("molecules.html", path, title=title, notes=notes, table=table, pictures=pictures)

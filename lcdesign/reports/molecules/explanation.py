"""A molecule coloured by what its parts add, and the nearest measured compounds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem

from lcdesign.files.atomic import replacing
from lcdesign.files.controls import without_controls
from lcdesign.files.records import rows_of
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.reports.headings import heading
from lcdesign.reports.molecules.page import cell
from lcdesign.reports.molecules.structures import Colour, Marks, atoms_in, drawing, laid_out
from lcdesign.reports.pages import data_address, write_template
from lcdesign.screening.explanation import Explanation

_RAISES, _LOWERS = np.array([0.93, 0.52, 0.22]), np.array([0.30, 0.62, 0.88])
_WIDTH, _NEIGHBOUR = 900, (380, 130)
_MOST_SCALE = 24  # pixels for each unit of RDKit's layout
_PALEST = 0.12


def write(frames: Iterable[pd.DataFrame], path: Path, explanation: Explanation) -> None:
    table, mol, kind = pd.concat(frames), laid_out(explanation.smiles), path.suffix.lower().lstrip(".")
    targets, size = _in_order(explanation.targets), _panel_size(mol)
    marks = {name: marks_of(table, name) for name in targets}
    if kind != "html":
        legends = {
            name: f"{_in_ascii(name)}: {table[name].iloc[0]:.3g} + the parts = {table[name].sum():.3g}"
            for name in targets
        }
        panels = [one._replace(legend=legends[name]) for name, one in marks.items()]
        with replacing(path) as draft:
            draft.write_bytes(drawing(mol, (2 * size[0], int(2.3 * size[1])), kind, panels))
        return
    values = dict(zip(explanation.screened.columns, rows_of(explanation.screened)[0]))
    shown = table[["part", "kind", *targets, "replaced_by", "note"]]
    total = {"part": "the prediction"} | table[targets].sum().round(6).to_dict()
    write_template(
        "explanation.html",
        path,
        title="What each part adds",
        smiles=explanation.smiles,
        values=values,
        notes=explanation.notes,
        panels=[
            (name, cell(name, values), table[name].iloc[0], data_address(drawing(mol, size, "svg", [one]), "svg"))
            for name, one in marks.items()
        ],
        table=pd.concat([shown.replace("", None).dropna(axis=1, how="all"), pd.DataFrame([total])]),
        neighbours=[
            (one, data_address(drawing(laid_out(one.smiles, mol), _NEIGHBOUR), "svg")) for one in explanation.neighbours
        ],
    )


def _in_order(targets: Sequence[str]) -> list[str]:
    order = [CLEARING.name, MELTING.name]
    return sorted(targets, key=lambda name: order.index(name) if name in order else len(order))


def _panel_size(mol: Chem.Mol) -> tuple[int, int]:
    width, height = np.ptp(mol.GetConformer().GetPositions()[:, :2], axis=0) + 3
    return _WIDTH, int(np.clip(height * min(_WIDTH / width, _MOST_SCALE), 170, 700))


def _in_ascii(name: str) -> str:
    """RDKit's font has no more."""
    return (
        without_controls(heading(name))
        .replace("°", "deg ")
        .replace("Δε", "Delta eps")
        .encode("ascii", "replace")
        .decode()
    )


def marks_of(table: pd.DataFrame, name: str) -> Marks:
    parts = table[table["atoms"] != ""]
    most = max(parts[name].abs().max(), 1e-9)
    digits = max(0, 1 - int(np.floor(np.log10(most))))
    colours, notes = dict[int, Colour](), []
    for atoms, value in zip(map(atoms_in, parts["atoms"]), parts[name]):
        strength = _PALEST + (1 - _PALEST) * (abs(value) / most) ** 0.7
        red, green, blue = (1 - strength * (1 - (_RAISES if value > 0 else _LOWERS))).tolist()
        colours |= dict.fromkeys(atoms, (red, green, blue))
        notes.append((atoms, f"{value:+.{digits}f}" if round(value, digits) else "0"))
    return Marks(colours, notes)

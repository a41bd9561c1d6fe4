"""Which column of a table holds the structures."""

from typing import Any

from rdkit import Chem

from lcdesign.files.tables import MissingColumn, Table
from lcdesign.files.tables.heading import some_of
from lcdesign.molecules.standard import Molecule, standardise, written_as
from lcdesign.quantities import STRUCTURE, name_key

_LOOKED_AT = 50


def _form(cell: Any) -> str:
    if not isinstance(cell, str):
        return "smiles" if isinstance(cell, Chem.Mol) else ""
    form = written_as(cell)
    # Column names such as No, CN or ISO parse as SMILES too, but hold hardly a carbon.
    return "" if form == "smiles" and (len(cell) < 3 or cell.lower().count("c") < 2) else form


def is_molecule(cell: Any) -> bool:
    return bool(_form(cell))


def structure_column(table: Table, wanted: str | None) -> str:
    if chosen := (table.require(wanted) if wanted else table.chosen(STRUCTURE)):
        return table.take(chosen, "the structures")
    samples = {name: table.values(name)[:_LOOKED_AT] for name in table.columns}
    forms = {name: [form for form in map(_form, cells) if form] for name, cells in samples.items()}
    # Names that happen to be codes, such as 5CB, are the structures only where nothing else is.
    has_written_out = any(set(own) - {"code"} for own in forms.values())
    hits = {name: 0 if has_written_out and set(own) == {"code"} else len(own) for name, own in forms.items()}
    ranks = {name: rank for name in table.columns if (rank := STRUCTURE.rank(table.written(name))) is not None}
    ranks = {name: rank for name, rank in ranks.items() if hits[name] or not any(hits.values())}
    likely = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    likely = likely or [name for name, count in hits.items() if count and 2 * count >= max(hits.values())]
    if not likely:
        raise MissingColumn(f"{table.origin}: no column holds structures; the columns are {some_of(table.columns)}")
    # Exports often give each structure twice, and only one of the two with its stereo.
    twins = [
        name for name in table.columns if hits[name] and (name == likely[0] or _same(samples[name], samples[likely[0]]))
    ]
    if not set(likely[1:]) <= set(twins):
        raise table.question(likely, "the structures", "column")

    def stereo(name: str) -> tuple[bool, bool, bool]:
        marked = "smiles" in forms[name] and any(mark in cell for cell in table.cells[name] for mark in "@/\\")
        return "isomeric" in name_key(name), marked, name in likely

    return table.take(max(twins or likely, key=stereo), "the structures")


def _same(cells: Any, others: Any) -> bool:
    """Whether two columns hold the same molecules, stereo aside."""
    pairs = [(standardise(a), standardise(b)) for a, b in zip(cells[:10], others) if a and b]
    return all(isinstance(a, Molecule) and isinstance(b, Molecule) and _flat(a) == _flat(b) for a, b in pairs)


def _flat(molecule: Molecule) -> str:
    return Chem.MolToSmiles(molecule.mol, isomericSmiles=False)

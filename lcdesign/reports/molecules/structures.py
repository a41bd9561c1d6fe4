"""Drawings of molecules."""

from collections.abc import Sequence

from rdkit import rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from lcdesign.molecules import stereo

_MARK = (0.95, 0.78, 0.40)


def marked_atoms(listed: str) -> list[int]:
    """From a `varied_atoms` cell, which counts from 1."""
    return [int(number) - 1 for number in listed.split()]


def drawing(smiles: str, size: tuple[int, int], kind: str = "svg", marked: Sequence[int] = ()) -> bytes:
    """`marked` atoms count from 0 in the order that the SMILES writes them."""
    with rdBase.BlockLogs():
        mol = stereo.fully_marked(smiles)
    if mol.GetNumAtoms():
        rdDepictor.Compute2DCoords(mol)
        rdDepictor.NormalizeDepiction(mol)
    canvas = (rdMolDraw2D.MolDraw2DSVG if kind == "svg" else rdMolDraw2D.MolDraw2DCairo)(*size)
    options = canvas.drawOptions()
    options.setHighlightColour(_MARK)
    options.bondLineWidth = 1 if kind == "svg" else 3
    options.fixedBondLength = size[1] / 6
    options.padding = 0.02
    options.clearBackground = kind != "svg"
    options.useBWAtomPalette()
    bonds = (
        [b.GetIdx() for b in mol.GetBonds() if {b.GetBeginAtomIdx(), b.GetEndAtomIdx()} <= set(marked)]
        if marked
        else []
    )
    canvas.DrawMolecule(mol, highlightAtoms=list(marked), highlightBonds=bonds)
    canvas.FinishDrawing()
    content = canvas.GetDrawingText()
    return content.encode() if kind == "svg" else content

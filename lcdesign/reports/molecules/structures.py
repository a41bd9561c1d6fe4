"""Drawings of molecules, with the long axis level."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from lcdesign.molecules import stereo

Colour = tuple[float, float, float]
MARK, SECOND_MARK = (0.95, 0.78, 0.40), (0.62, 0.82, 0.95)
_TURNS = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]])
_AROUND = np.outer([0.7, 1.0, 1.4, 1.8], np.exp(2j * np.pi * np.arange(12) / 12)).ravel()  # in bond lengths
_MOST_MATCHED = 300  # atoms


class Marks(NamedTuple):
    """Atoms count from 0, in the order that the SMILES writes them."""

    colours: Mapping[int, Colour] = {}
    notes: Sequence[tuple[Sequence[int], str]] = ()  # some atoms, and what to write by them
    legend: str = ""

    @classmethod
    def of(cls, listed: str) -> "Marks":
        return cls(dict.fromkeys(atoms_in(listed), MARK))


def atoms_in(listed: str) -> list[int]:
    """From a cell of atoms, which counts from 1."""
    return [int(number) - 1 for number in listed.split()]


def _kinds(mol: Chem.Mol) -> np.ndarray:
    return np.array([4 * atom.GetAtomicNum() + 2 * atom.IsInRing() + atom.GetIsAromatic() for atom in mol.GetAtoms()])


def laid_out(smiles: str, like: Chem.Mol | None = None) -> Chem.Mol:
    """The polar end to the right, and a bend upwards; or else the way round that best fits another."""
    with rdBase.BlockLogs():
        mol = stereo.fully_marked(smiles)
    if not mol.GetNumAtoms():
        return mol
    rdDepictor.Compute2DCoords(mol)
    rdDepictor.NormalizeDepiction(mol)
    places, kinds = mol.GetConformer().GetPositions(), _kinds(mol)
    in_rings = (kinds & 2).astype(bool)
    places -= places[in_rings if in_rings.any() else slice(None)].mean(axis=0)
    if mol.GetRingInfo().NumRings() > 1:  # it is the core that must be level
        along = np.linalg.eigh(np.cov(places[in_rings, :2].T))[1][:, 1].round(9)
        places[:, :2] = places[:, :2] @ np.array([[along[0], -along[1]], [along[1], along[0]]])
    x, y = places[:, :2].T
    if like and 0 < like.GetNumAtoms() < _MOST_MATCHED > len(kinds):
        weights = (kinds[:, None] == _kinds(like)) * np.where(kinds // 4 == 6, 1, 4)[:, None]
        gaps = (places[:, None, :2] * turn - like.GetConformer().GetPositions()[:, :2] for turn in _TURNS)
        turn = _TURNS[np.argmax([(weights / (1 + (gap**2).sum(axis=2) / 4)).sum().round(6) for gap in gaps])]
    else:
        polarity = np.isin(kinds // 4, (7, 9, 16, 17)) + 0.2 * (kinds // 4 == 8) - 0.05 * (kinds == 24)
        turn = np.array([1 if x @ polarity >= 0 else -1, 1 if (x**2) @ (y - y.mean()) <= 0 else -1])
    places[:, :2] *= turn
    mol.GetConformer().SetPositions(places)
    return mol


def drawing(mol: Chem.Mol, size: tuple[int, int], kind: str = "svg", panels: Sequence[Marks] = (Marks(),)) -> bytes:
    """One panel of `size` for each set of marks, one above the other."""
    canvas: Any = (rdMolDraw2D.MolDraw2DSVG if kind == "svg" else rdMolDraw2D.MolDraw2DCairo)(
        size[0], size[1] * len(panels), *size
    )
    options = canvas.drawOptions()
    options.bondLineWidth = max(size[0] // 600, 1)
    options.fixedBondLength = min(size[1] / 6, size[0] / 16)
    options.padding, options.legendFontSize = 0.02, size[1] // 11
    options.legendFraction = 0.13
    options.clearBackground = kind != "svg"
    options.minFontSize = 11 if panels[0].notes else options.minFontSize
    options.useBWAtomPalette()
    copies = [_annotated(mol, marks) for marks in panels]
    bonds = [_bond_colours(mol, marks.colours) for marks in panels]
    canvas.DrawMolecules(
        copies,
        highlightAtoms=[list(marks.colours) for marks in panels],
        highlightBonds=list(map(list, bonds)),
        highlightAtomColors=[dict(marks.colours) for marks in panels],
        highlightBondColors=bonds,
        legends=[marks.legend for marks in panels],
    )
    canvas.FinishDrawing()
    content = canvas.GetDrawingText()
    return content.encode() if kind == "svg" else content


def _annotated(mol: Chem.Mol, marks: Marks) -> Chem.Mol:
    """Each note is a loose atom, inside a ring or else in the free place nearest to its atoms."""
    if not marks.notes:
        return mol
    noted, places = Chem.RWMol(mol), mol.GetConformer().GetPositions()[:, :2] @ [1, 1j]
    bonds = np.array([[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] for bond in mol.GetBonds()])
    taken, step = np.r_[places, places[bonds].mean(axis=1)], np.median(np.abs(np.diff(places[bonds])))
    for atoms, text in marks.notes:
        middle = places[list(atoms)].mean()
        rings = [places[list(ring)].mean() for ring in mol.GetRingInfo().AtomRings() if set(ring) <= set(atoms)]
        spots = np.array(rings) if rings else middle + step * _AROUND
        gaps = spots[:, None] - taken
        room = np.hypot(gaps.real / (0.5 + 0.2 * len(text)), gaps.imag).min(axis=1).clip(max=0.65 * step)
        spot = spots[np.argmax(np.round(room * (not rings) - 0.1 * np.abs(spots - middle), 6))]
        label = Chem.Atom(0)
        label.SetProp("atomLabel", text)
        start = spot.real - 0.08 * step * (len(text) - 1)  # RDKit centres the first letter
        noted.GetConformer().SetAtomPosition(noted.AddAtom(label), (start, spot.imag, 0))
        taken = np.r_[taken, spot + step * np.array([-0.5, 0, 0.5])]
    noted.UpdatePropertyCache(strict=False)
    return noted


def _bond_colours(mol: Chem.Mol, colours: Mapping[int, Colour]) -> dict[int, Colour]:
    ends = (
        (bond.GetIdx(), bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in (mol.GetBonds() if colours else ())
    )
    return {bond: colours[a] for bond, a, b in ends if a in colours and colours[a] == colours.get(b)}

"""The extended conformer that mesogens pack in: all-trans chains, diequatorial rings, E double bonds."""

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

from lcdesign.molecules import stereo
from lcdesign.molecules.standard import Molecule

MAX_HEAVY_ATOMS = 200  # the force field's cost grows with the square of this
_ROTATABLE = Chem.MolFromSmarts("[!D1;!$(*#*);!$([D2](=*)=*)]!@[!D1;!$(*#*);!$([D2](=*)=*)]")
_STEPS = 150
_NEIGHBOUR_RANGE_ANGSTROM = 7.0


def extended_conformer(molecule: Molecule) -> Chem.Mol | None:
    """With hydrogens, relaxed by MMFF94. None if too large, in several parts, or beyond the force field."""
    if len(molecule.labels) > MAX_HEAVY_ATOMS or "." in molecule.key:
        return None
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(one_enantiomer(molecule.smiles))
        rings = _mark_trans(mol)
        if not rdForceFieldHelpers.MMFFHasAllMoleculeParams(Chem.AddHs(mol)) or not _embed(mol):
            return None
        _straighten(mol)
        mol = Chem.AddHs(mol, addCoords=True)
        if rings:
            _relax(mol, rings)
            _straighten(mol)
        _relax(mol, [])
    return mol


def one_enantiomer(smiles: str) -> str:
    """The same spelling for a molecule and its mirror image."""
    if "@" not in smiles:
        return smiles
    return min(smiles, Chem.CanonSmiles(smiles.replace("@@", "!").replace("@", "@@").replace("!", "@")))


def _mark_trans(mol: Chem.Mol) -> list[tuple[tuple[int, ...], int]]:
    """Make unmarked 1,4-rings trans, and return the six-membered trans rings."""
    found: list[tuple[tuple[int, ...], int]] = []
    for ring, place in stereo.across_rings(mol):
        if stereo.is_cis(mol, ring, place) is None:
            atoms = [mol.GetAtomWithIdx(ring[index]) for index in (place, place + len(ring) // 2)]
            for atom in atoms:
                atom.SetChiralTag(Chem.ChiralType.CHI_TETRAHEDRAL_CW)
            if stereo.is_cis(mol, ring, place):
                atoms[0].InvertChirality()
        if len(ring) == 6 and not stereo.is_cis(mol, ring, place):
            found.append((ring, place))
    return found


def _embed(mol: Chem.Mol) -> bool:
    """Heavy atoms only, and no torsion preferences: the torsions are set next."""
    parameters = rdDistGeom.KDG()
    parameters.randomSeed = 7
    parameters.useRandomCoords = True
    parameters.maxIterations = 30
    return rdDistGeom.EmbedMolecule(mol, parameters) == 0


def _straighten(mol: Chem.Mol) -> None:
    """Set each torsion to the likely value that spreads the molecule furthest."""
    conformer = mol.GetConformer()
    choices = []
    for j, k in mol.GetSubstructMatches(_ROTATABLE, maxMatches=10_000):
        if mol.GetBondBetweenAtoms(j, k).GetStereo() != Chem.BondStereo.STEREONONE:
            continue  # a marked Z bond, already embedded as such
        outer = [stereo.by_size(mol, atom, (j, k))[0] for atom in (j, k)]
        if all(mol.GetAtomWithIdx(atom).GetAtomicNum() > 1 for atom in outer):
            angles = _likely_angles(mol.GetAtomWithIdx(j), mol.GetAtomWithIdx(k))
            rdMolTransforms.SetDihedralDeg(conformer, outer[0], j, k, outer[1], angles[0])
            choices += [((outer[0], j, k, outer[1]), angles)] if len(angles) > 1 else []
    for _ in range(3):
        for atoms, angles in choices:
            spreads = []
            for angle in angles:
                rdMolTransforms.SetDihedralDeg(conformer, *atoms, angle)
                spreads.append(conformer.GetPositions().var(axis=0).sum())
            rdMolTransforms.SetDihedralDeg(conformer, *atoms, angles[int(np.argmax(np.round(spreads, 3)))])


def _likely_angles(a: Chem.Atom, b: Chem.Atom) -> tuple[float, ...]:
    def is_tetrahedral(atom: Chem.Atom) -> bool:
        return atom.GetTotalDegree() == 4

    if not a.IsInRing() and not b.IsInRing():
        return (180.0,)
    ring, other = (a, b) if a.GetIsAromatic() or not b.IsInRing() else (b, a)
    if not ring.GetIsAromatic():
        return (180.0, 60.0, -60.0) if is_tetrahedral(other) else (180.0, 120.0, 60.0, 0.0, -60.0, -120.0)
    is_ester_oxygen = other.GetSymbol() == "O" and not any(map(is_tetrahedral, other.GetNeighbors()))
    if is_tetrahedral(other):
        twist = 60.0 if other.IsInRing() else 90.0
    else:
        twist = 60.0 if is_ester_oxygen else 40.0 if other.GetIsAromatic() or other.GetSymbol() == "N" else 3.0
    return (180 - twist, twist - 180, twist, -twist)


def _relax(mol: Chem.Mol, equatorial: list[tuple[tuple[int, ...], int]]) -> None:
    properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(mol)
    field = rdForceFieldHelpers.MMFFGetMoleculeForceField(mol, properties, nonBondedThresh=_NEIGHBOUR_RANGE_ANGSTROM)
    for ring, place in equatorial:
        around = [ring[(place + step) % 6] for step in range(-1, 8)]
        substituent = stereo.by_size(mol, around[1], ring)[0]
        inside, outside = (
            rdMolTransforms.GetDihedralDeg(mol.GetConformer(), atom, *around[1:4]) for atom in (around[0], substituent)
        )
        # Of the two chairs, the one that puts the substituent anti to the ring's bonds.
        pucker = np.sign(np.sin(np.radians(outside - inside)))
        for step in range(6):
            angle = 55.0 * pucker * (-1) ** step
            field.MMFFAddTorsionConstraint(*around[step : step + 4], False, angle - 5, angle + 5, 1.0)
    field.Minimize(maxIts=_STEPS)

"""The extended conformer that mesogens pack in: all-trans chains, diequatorial rings, E double bonds."""

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

from lcdesign.molecules import stereo
from lcdesign.molecules.geometry.conformer_methods import FIRST_METHOD, LATEST_METHOD
from lcdesign.molecules.standard import Molecule

MAX_HEAVY_ATOMS = 200  # the force field's cost grows with the square of this
_ROTATABLE = Chem.MolFromSmarts("[!D1;!$(*#*);!$([D2](=*)=*)]!@[!D1;!$(*#*);!$([D2](=*)=*)]")
_PUCKERED = Chem.MolFromSmarts("[R;X4,$([NX3;!$(N*=O)])]")
_STEPS = 150
_SEEDS = (7, 8, 9, 10)
_LEAST_ANTI_DEG = 130
_Ring = tuple[tuple[int, ...], int]  # its atoms, and the place among them of one that carries the axis
_NEIGHBOUR_RANGE_ANGSTROM = 7.0


def extended_conformer(molecule: Molecule, method: str = LATEST_METHOD) -> Chem.Mol | None:
    """With hydrogens, relaxed by MMFF94. None if too large, in several parts, or beyond the force field."""
    if len(molecule.labels) > MAX_HEAVY_ATOMS or "." in molecule.key:
        return None
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(stereo.one_enantiomer(molecule.smiles))
        chairs = _mark_trans(mol)
        if not rdForceFieldHelpers.MMFFHasAllMoleculeParams(Chem.AddHs(mol)):
            return None
        if method == FIRST_METHOD:
            return _built(mol, _SEEDS[0], chairs, [])
        return _with_equatorial_rings(mol, chairs)


def _with_equatorial_rings(mol: Chem.Mol, trans_rings: list[_Ring]) -> Chem.Mol | None:
    """Forcing a ring over can fail, or turn a carbon inside out, so check the result and start again if need be."""
    is_saturated = [atom.GetTotalDegree() == 4 or atom.GetAtomicNum() != 6 for atom in mol.GetAtoms()]
    chairs = [(ring, place) for ring, place in trans_rings if all(is_saturated[atom] for atom in ring)]
    forced = [t for pair in trans_rings if pair not in chairs for t in _anti_torsions(mol, *pair)]
    forced += [t for pair in _other_rings(mol) for t in _anti_torsions(mol, *pair)]
    wanted = forced + [t for pair in chairs for t in _anti_torsions(mol, *pair)]
    best, fewest = None, len(wanted) + 1
    for seed in _SEEDS:
        if (built := _built(Chem.Mol(mol), seed, chairs, forced)) is None:
            break
        axial = sum(abs(rdMolTransforms.GetDihedralDeg(built.GetConformer(), *t)) < _LEAST_ANTI_DEG for t in wanted)
        if axial < fewest:
            best, fewest = built, axial
        if not axial:
            break
    return best


def _built(mol: Chem.Mol, seed: int, chairs: list[_Ring], anti: list[tuple[int, ...]]) -> Chem.Mol | None:
    if not _embed(mol, seed):
        return None
    _straighten(mol)
    mol = Chem.AddHs(mol, addCoords=True)
    if chairs or anti:
        _relax(mol, chairs, anti)
        _straighten(mol)
    for _ in range(3 if anti else 1):  # a half-chair is floppy, and slow to settle
        _relax(mol, [], [])
    return mol


def _mark_trans(mol: Chem.Mol) -> list[_Ring]:
    """Make unmarked 1,4-rings trans, and return the six-membered trans rings."""
    found: list[_Ring] = []
    for ring, place in stereo.across_rings(mol):
        if stereo.is_cis(mol, ring, place) is None:
            stereo.make_trans(mol, ring, place)
        if len(ring) == 6 and not stereo.is_cis(mol, ring, place):
            found.append((ring, place))
    return found


def _other_rings(mol: Chem.Mol) -> list[_Ring]:
    """Six-membered rings that are neither cis nor trans, such as cyclohexene, and where each has its main group."""
    info, across = mol.GetRingInfo(), [ring for ring, _ in stereo.across_rings(mol)]
    found = []
    for ring in info.AtomRings():
        if len(ring) == 6 and ring not in across and all(info.NumAtomRings(atom) == 1 for atom in ring):
            sizes = {
                place: stereo.branch_size(mol, atom.GetIdx(), stereo.by_size(mol, atom.GetIdx(), ring)[0])
                for place, atom in enumerate(map(mol.GetAtomWithIdx, ring))
                if atom.GetDegree() > 2 and atom.GetTotalDegree() == 4
            }
            found += [(ring, max(sizes, key=sizes.__getitem__))] if sizes else []
    return found


def _anti_torsions(mol: Chem.Mol, ring: tuple[int, ...], place: int) -> list[tuple[int, ...]]:
    """The torsions that are anti when the groups at `place`, and across the ring from it, are equatorial."""
    puckered = mol.GetSubstructMatches(_PUCKERED)
    torsions: list[tuple[int, ...]] = []
    for end in (place, place + 3):
        atom = mol.GetAtomWithIdx(ring[end % 6])
        groups = stereo.by_size(mol, atom.GetIdx(), ring)
        if groups and (atom.GetIdx(),) in puckered:
            torsions += [
                (groups[0], atom.GetIdx(), ring[(end + way) % 6], ring[(end + 2 * way) % 6])
                for way in (1, -1)
                if mol.GetAtomWithIdx(ring[(end + way) % 6]).GetHybridization() == Chem.HybridizationType.SP3
            ]
    return torsions


def _embed(mol: Chem.Mol, seed: int) -> bool:
    """Heavy atoms only, and no torsion preferences: the torsions are set next."""
    parameters = rdDistGeom.KDG()
    parameters.randomSeed = seed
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


def _relax(mol: Chem.Mol, chairs: list[_Ring], anti: list[tuple[int, ...]]) -> None:
    properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(mol)
    field = rdForceFieldHelpers.MMFFGetMoleculeForceField(mol, properties, nonBondedThresh=_NEIGHBOUR_RANGE_ANGSTROM)
    for atoms in anti:
        side = np.sign(rdMolTransforms.GetDihedralDeg(mol.GetConformer(), *atoms))
        field.MMFFAddTorsionConstraint(*atoms, False, *sorted((165.0 * side, 180.0 * side)), 1.0)
    for ring, place in chairs:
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

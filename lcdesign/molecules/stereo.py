"""Stereo as mesogens are drawn: unmarked double bonds and 1,4-rings are extended (E and trans)."""

from itertools import combinations

from rdkit import Chem

_OPEN_DOUBLE_BOND = Chem.MolFromSmarts("[!D1]=!@[!D1]")
_DECALIN = Chem.MolFromSmarts("[CX4]12CCCC[CX4]1CCCC2")
_TOGETHER = (Chem.BondStereo.STEREOZ, Chem.BondStereo.STEREOCIS)
_APART = (Chem.BondStereo.STEREOE, Chem.BondStereo.STEREOTRANS)
TETRAHEDRAL = (Chem.ChiralType.CHI_TETRAHEDRAL_CW, Chem.ChiralType.CHI_TETRAHEDRAL_CCW)


def branch_size(mol: Chem.Mol, root: int, first: int) -> int:
    """How many atoms hang on `root` through its neighbour `first`."""
    seen, stack = {root, first}, [first]
    while stack:
        for neighbour in mol.GetAtomWithIdx(stack.pop()).GetNeighbors():
            if neighbour.GetIdx() not in seen:
                seen.add(neighbour.GetIdx())
                stack.append(neighbour.GetIdx())
    return len(seen) - 1


def by_size(mol: Chem.Mol, atom: int, besides: tuple[int, ...]) -> list[int]:
    """An atom's other neighbours, the one that carries most atoms first."""
    others = [n for n in mol.GetAtomWithIdx(atom).GetNeighbors() if n.GetIdx() not in besides]
    if len(others) > 1:
        others.sort(key=lambda n: (-branch_size(mol, atom, n.GetIdx()), -n.GetAtomicNum(), -n.GetDegree()))
    return [neighbour.GetIdx() for neighbour in others]


def open_double_bonds(mol: Chem.Mol) -> tuple[tuple[int, int], ...]:
    return mol.GetSubstructMatches(_OPEN_DOUBLE_BOND)


def keep_only_z_marks(mol: Chem.Mol) -> list[tuple[int, int]]:
    """Unmark extended double bonds, and return the kinked ones.

    The backbone decides, not CIP priority, by which a straight α-cyanostilbene is Z.
    """
    kinked = []
    for pair in open_double_bonds(mol):
        bond = mol.GetBondBetweenAtoms(*pair)
        stereo = bond.GetStereo()
        if stereo not in _TOGETHER + _APART:
            continue
        together, ends = stereo in _TOGETHER, (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
        for end, reference in zip(ends, bond.GetStereoAtoms()):
            if mol.GetAtomWithIdx(end).GetDegree() > 2:
                together ^= by_size(mol, end, ends)[0] != reference
        if together:
            kinked.append(pair)
        else:
            bond.SetStereo(Chem.BondStereo.STEREONONE)
    return kinked


def across_rings(mol: Chem.Mol) -> list[tuple[tuple[int, ...], int]]:
    """Each unfused saturated ring with substituents on opposite atoms, and the first one's place in it."""
    info = mol.GetRingInfo()
    found = []
    for index, ring in enumerate(info.AtomRings()):
        if len(ring) in (4, 6) and not info.IsRingFused(index):
            atoms = [mol.GetAtomWithIdx(atom) for atom in ring]
            carries = [a.GetDegree() > 2 and a.GetTotalDegree() == 4 for a in atoms]
            places = [i for i in range(len(ring) // 2) if carries[i] and carries[i + len(ring) // 2]]
            if len(places) > 1:
                places.sort(key=lambda i: -branch_size(mol, ring[i], by_size(mol, ring[i], ring)[0]))
            found += [(ring, place) for place in places[:1]]
    return found


def swaps(mol: Chem.Mol, atom: int, around: list[int]) -> int:
    """RDKit's tag refers to the order of an atom's bonds; this counts the swaps from that to the order `around`."""
    order = [around.index(bond.GetOtherAtomIdx(atom)) for bond in mol.GetAtomWithIdx(atom).GetBonds()]
    return sum(a > b for a, b in combinations(order, 2))


def hand(mol: Chem.Mol, atom: int, around: list[int]) -> int:
    """0 or 1, for the way that the neighbours `around` a marked atom turn."""
    return (swaps(mol, atom, around) + TETRAHEDRAL.index(mol.GetAtomWithIdx(atom).GetChiralTag())) % 2


def is_cis(mol: Chem.Mol, ring: tuple[int, ...], place: int) -> bool | None:
    """Whether the main substituents of two opposite atoms lie on one face; None if unmarked."""
    faces = []
    for index in (place, place + len(ring) // 2):
        atom = mol.GetAtomWithIdx(ring[index])
        if atom.GetChiralTag() not in TETRAHEDRAL:
            return None
        around = [ring[index - 1], ring[(index + 1) % len(ring)], *by_size(mol, ring[index], ring)]
        faces.append(hand(mol, ring[index], around))
    return faces[0] == faces[1]


def keep_only_cis_marks(mol: Chem.Mol, cis_is_trans: bool) -> list[int]:
    """Unmark trans rings, and return one atom of each cis ring."""
    cis = []
    for ring, place in across_rings(mol):
        found = is_cis(mol, ring, place)
        if found:
            cis.append(ring[place])
        if not found and sum(mol.GetAtomWithIdx(atom).GetChiralTag() in TETRAHEDRAL for atom in ring) > 2:
            continue  # in an inositol, each mark also says how its group lies to the other four
        for index in (place, place + len(ring) // 2):
            atom = mol.GetAtomWithIdx(ring[index])
            true_centre = atom.HasProp("_CIPCode") and atom.GetProp("_CIPCode") in "RS"
            if cis_is_trans if found else not true_centre:
                atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return cis


def has_cis_decalin(mol: Chem.Mol) -> bool:
    for match in mol.GetSubstructMatches(_DECALIN):
        ring, ends = match[:6], (0, 5)
        if all(mol.GetAtomWithIdx(ring[i]).GetChiralTag() in TETRAHEDRAL for i in ends):
            arounds = [[ring[i - 1], ring[(i + 1) % 6], *by_size(mol, ring[i], ring)] for i in ends]
            if len({hand(mol, ring[i], around) for i, around in zip(ends, arounds)}) == 1:
                return True
    return False


def without_racemic_marks(mol: Chem.Mol) -> Chem.Mol:
    """A centre that stands alone in an "and" or "or" group is of either hand, whatever its wedge."""
    groups = [g for g in mol.GetStereoGroups() if g.GetGroupType() != Chem.StereoGroupType.STEREO_ABSOLUTE]
    lone = [atom.GetIdx() for group in groups for atom in group.GetAtoms() if len(group.GetAtoms()) == 1]
    if not lone:
        return mol
    copy = Chem.RWMol(mol)
    copy.SetStereoGroups([])
    for index in lone:
        copy.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return copy.GetMol()


def make_trans(mol: Chem.Mol, ring: tuple[int, ...], place: int) -> None:
    atoms = [mol.GetAtomWithIdx(ring[index]) for index in (place, place + len(ring) // 2)]
    for atom in atoms:
        atom.SetChiralTag(Chem.ChiralType.CHI_TETRAHEDRAL_CW)
    if is_cis(mol, ring, place):
        atoms[0].InvertChirality()


def mark_trans_rings(mol: Chem.Mol) -> Chem.Mol:
    """Mark the unmarked 1,4-rings, but not a lopsided one, where that would choose between enantiomers."""
    ranks = Chem.CanonicalRankAtoms(mol, breakTies=False, includeChirality=False)
    for ring, place in across_rings(mol):
        is_unmarked = all(mol.GetAtomWithIdx(atom).GetChiralTag() not in TETRAHEDRAL for atom in ring)
        is_alone = sum(mol.GetAtomWithIdx(atom).GetDegree() > 2 for atom in ring) == 2
        if is_unmarked and is_alone and ranks[ring[place - 1]] == ranks[ring[place + 1]]:
            make_trans(mol, ring, place)
    return mol


def fully_marked(smiles: str) -> Chem.Mol:
    """For drawings and other programs: with the E bonds and trans rings that the standard form leaves unmarked.

    Atoms keep the order of the SMILES. An unreadable one gives an empty molecule.
    """
    mol = Chem.MolFromSmiles(smiles)
    if mol is None:
        return Chem.Mol()
    open_bonds = {
        found.centeredOn
        for found in Chem.FindPotentialStereo(Chem.Mol(mol))
        if found.type == Chem.StereoType.Bond_Double and found.specified != Chem.StereoSpecified.Specified
    }
    for pair in open_double_bonds(mol):
        bond = mol.GetBondBetweenAtoms(*pair)
        if bond.GetIdx() in open_bonds:
            ends = (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
            bond.SetStereoAtoms(*(by_size(mol, end, ends)[0] for end in ends))
            bond.SetStereo(Chem.BondStereo.STEREOTRANS)
    return mark_trans_rings(mol)


def is_chiral(mol: Chem.Mol) -> bool:
    """With a stereocentre, marked or not, that is in a chain or among fused rings."""
    ranks, rings = Chem.CanonicalRankAtoms(mol, breakTies=False, includeChirality=False), mol.GetRingInfo()
    for (index,) in mol.GetSubstructMatches(Chem.MolFromSmarts("[CX4;H0,H1]")):
        around = [ranks[other.GetIdx()] for other in mol.GetAtomWithIdx(index).GetNeighbors()]
        if len(set(around)) == len(around) and rings.NumAtomRings(index) != 1:
            return True
    return False


def mirrored(smiles: str) -> str:
    return smiles.replace("@@", "!").replace("@", "@@").replace("!", "@")


def one_enantiomer(smiles: str) -> str:
    """The same spelling for a molecule and its mirror image."""
    return min(smiles, Chem.CanonSmiles(mirrored(smiles))) if "@" in smiles else smiles

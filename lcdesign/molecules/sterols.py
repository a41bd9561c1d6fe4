"""The sterol skeleton. Unmarked, it means the natural one: that of 5α-cholestan-3β-ol."""

from functools import cache
from typing import NamedTuple

from rdkit import Chem

from lcdesign.molecules import stereo

# Map numbers are the carbons' numbers in steroid nomenclature.
_SKELETON = Chem.MolFromSmarts(
    "[CH3:18][#6:13]12~[#6:12]~[#6:11]~[#6:9]3~[#6:10]4~[#6:1]~[#6:2]~[#6:3]~[#6:4]~[#6:5]~4"
    "~[#6:6]~[#6:7]~[#6:8]~3~[#6:14]~1~[#6:15]~[#6:16]~[#6:17]~2"
)
_NUMBERS = [atom.GetAtomMapNum() for atom in _SKELETON.GetAtoms()]
_CHOLESTANOL = "C[C@H](CCCC(C)C)[C@H]1CC[C@@H]2[C@@]1(CC[C@H]3[C@H]2CC[C@@H]4[C@@]3(CC[C@@H](C4)O)C)C"
# Each centre's neighbours in the skeleton. Its other neighbours follow these, the largest first.
_AROUND = {
    3: (2, 4), 5: (4, 6, 10), 8: (7, 9, 14), 9: (8, 10, 11), 10: (1, 5, 9), 13: (12, 14, 17), 14: (8, 13, 15),
    17: (13, 16), 20: (17,),
}  # fmt: skip
_LEAST_MARKS_OF_A_MIRROR_IMAGE = 4


class Centre(NamedTuple):
    number: int
    atom: int
    natural: Chem.ChiralType


def skeletons(mol: Chem.Mol) -> list[dict[int, int]]:
    """For each sterol in the molecule, its atoms by their numbers."""
    if mol.GetRingInfo().NumRings() < 4:
        return []
    return [dict(zip(_NUMBERS, match)) for match in mol.GetSubstructMatches(_SKELETON)]


def centres(mol: Chem.Mol) -> list[Centre]:
    """The skeleton's stereocentres, each with the mark that it has in nature, or in a wholly mirrored sterol."""
    natural = _natural_hands()
    found = [
        Centre(number, atom, stereo.TETRAHEDRAL[(natural[number] + stereo.swaps(mol, atom, around)) % 2])
        for number, atom, around in _surroundings(mol)
    ]
    agree = [
        tag == c.natural for c in found if (tag := mol.GetAtomWithIdx(c.atom).GetChiralTag()) in stereo.TETRAHEDRAL
    ]
    if len(agree) >= _LEAST_MARKS_OF_A_MIRROR_IMAGE and 2 * sum(agree) < len(agree):
        opposite = dict(zip(stereo.TETRAHEDRAL, reversed(stereo.TETRAHEDRAL)))
        return [centre._replace(natural=opposite[centre.natural]) for centre in found]
    return found


def inverted_centres(mol: Chem.Mol) -> list[int]:
    """The numbers of the carbons that are marked otherwise than in nature, such as 3 for a 3α ester."""
    marks = ((centre, mol.GetAtomWithIdx(centre.atom).GetChiralTag()) for centre in centres(mol))
    return sorted({centre.number for centre, tag in marks if tag in stereo.TETRAHEDRAL and tag != centre.natural})


def _surroundings(mol: Chem.Mol) -> list[tuple[int, int, list[int]]]:
    found = []
    for atoms in skeletons(mol):
        side_chain = stereo.by_size(mol, atoms[17], (atoms[13], atoms[16]))
        if side_chain and _is_methyl_branch(mol.GetAtomWithIdx(side_chain[0])):
            atoms[20] = side_chain[0]
        for number in sorted(_AROUND.keys() & atoms.keys()):
            atom, inside = mol.GetAtomWithIdx(atoms[number]), tuple(atoms[other] for other in _AROUND[number])
            # With two groups on C3 or C17, neither way round is the natural one.
            if atom.GetTotalDegree() == 4 and (len(inside) == 3 or atom.GetTotalNumHs(includeNeighbors=True) == 1):
                found.append((number, atoms[number], [*inside, *stereo.by_size(mol, atoms[number], inside)]))
    return found


def _is_methyl_branch(atom: Chem.Atom) -> bool:
    carbons = [other for other in atom.GetNeighbors() if other.GetAtomicNum() == 6]
    return len(carbons) == 3 and not atom.IsInRing() and sum(other.GetDegree() == 1 for other in carbons) == 1


@cache
def _natural_hands() -> dict[int, int]:
    mol = Chem.MolFromSmiles(_CHOLESTANOL)
    return {number: stereo.hand(mol, atom, around) for number, atom, around in _surroundings(mol)}

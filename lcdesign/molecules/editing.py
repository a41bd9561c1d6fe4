"""Put one piece in the place of another, and keep the stereo of all the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rdkit import Chem, rdBase

from lcdesign.molecules.anatomy import Anatomy, Substituent, Unit, distances
from lcdesign.molecules.standard import Molecule

HYDROGEN, DIRECT_BOND = "*[H]", "**"


class Joint(NamedTuple):
    """A bond to cut, in graph atoms."""

    kept: int
    lost: int  # −1 for a hydrogen


@dataclass(frozen=True)
class Site:
    """The place of a piece. Where `atoms` is empty, the new piece goes into a bond or in place of a hydrogen."""

    atoms: frozenset[int]
    joints: tuple[Joint, ...]


class Edited(NamedTuple):
    smiles: str
    new_atoms: list[int]  # counted from 0 in the order of `smiles`


def _beyond(molecule: Molecule, start: int, barred: set[int]) -> frozenset[int]:
    return frozenset(distances(molecule.neighbours, set(range(len(molecule.labels))) - barred, start))


def group_site(molecule: Molecule, group: Substituent) -> Site:
    atoms = _beyond(molecule, group.first, {group.root}) if group.first >= 0 else frozenset()
    return Site(atoms, (Joint(group.root, group.first),))


def link_site(molecule: Molecule, anatomy: Anatomy, place: int) -> Site:
    """With whatever hangs on the link."""
    before, after = anatomy.axis[place].exit, anatomy.axis[place + 1].entry
    path = [before, *anatomy.link_atoms[place], after]
    atoms = _beyond(molecule, path[1], {before, after}) if len(path) > 2 else frozenset()
    return Site(atoms, (Joint(before, path[1]), Joint(after, path[-2])))


def ring_site(molecule: Molecule, anatomy: Anatomy, place: int) -> Site | None:
    """A ring with its lateral groups, from where the axis enters to where it leaves. None at a bare end or a fork."""
    unit, last = anatomy.axis[place], len(anatomy.axis) - 1
    before = [anatomy.axis[place - 1].exit, *anatomy.link_atoms[place - 1]][-1] if place else anatomy.ends[0].first
    after = [*anatomy.link_atoms[place], anatomy.axis[place + 1].entry][0] if place < last else anatomy.ends[1].first
    if unit.arms > (place > 0) + (place < last) or max(before, after) < 0:
        return None
    joints = (Joint(before, unit.entry), Joint(after, unit.exit))
    return Site(_beyond(molecule, unit.entry, {before, after}), joints)


def bare_ring_site(molecule: Molecule, unit: Unit) -> tuple[Site, list[int]]:
    """A single ring alone, and how many bonds leave it at each atom, in the order of the joints."""
    leaving = [[Joint(n, atom) for n in molecule.neighbours[atom] if n not in unit.atoms] for atom in unit.rings[0]]
    return Site(frozenset(unit.atoms), tuple(joint for own in leaving for joint in own)), list(map(len, leaving))


def is_single(molecule: Molecule, site: Site) -> bool:
    bonds = (molecule.mol.GetBondBetweenAtoms(*(molecule.order[a] for a in j)) for j in site.joints if min(j) >= 0)
    return all(bond.GetBondType() == Chem.BondType.SINGLE for bond in bonds)


def edited(molecule: Molecule, changes: Sequence[tuple[Site, str]]) -> Edited | None:
    """Each piece is a SMILES whose stars, in the order written, meet the site's joints. None if that is no molecule."""
    index, removed = molecule.order, {atom for site, _ in changes for atom in site.atoms}
    joints = [joint for site, _ in changes for joint in site.joints if joint.kept >= 0]
    labels = {joint: number for number, joint in enumerate(joints, 1)}
    for joint in joints:  # two new pieces that meet share a label
        if joint.kept in removed:
            labels[joint] = labels.get(Joint(joint.lost, joint.kept), 0)
    pieces = []
    for site, piece in changes:
        if piece == DIRECT_BOND:
            labels[site.joints[1]] = labels[site.joints[0]]
            continue
        stars = iter(f"[*:{labels[joint]}]" if joint.kept >= 0 else "[H]" for joint in site.joints)
        pieces.append(re.sub(r"\*", lambda _, stars=stars: next(stars), piece))  # type: ignore[misc]
    with rdBase.BlockLogs():
        added = Chem.MolFromSmiles(".".join(pieces))
        for atom in added.GetAtoms():
            atom.SetBoolProp("new", True)
        rest = _opened(molecule.mol, {index[atom] for atom in removed}, _in_mol(labels, index))
        joined = Chem.RemoveHs(Chem.molzip(Chem.CombineMols(rest, added)), sanitize=False)
        if Chem.SanitizeMol(joined, catchErrors=True) or any(not atom.GetAtomicNum() for atom in joined.GetAtoms()):
            return None
        Chem.SetDoubleBondNeighborDirections(joined)
        smiles = Chem.MolToSmiles(joined)
    order = joined.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"]
    return Edited(smiles, [place for place, atom in enumerate(order) if joined.GetAtomWithIdx(atom).HasProp("new")])


def piece_at(molecule: Molecule, site: Site) -> str:
    """What stands there, without stereo, as a SMILES that starts at the star of the first joint."""
    if not site.atoms:
        return DIRECT_BOND if len(site.joints) == 2 else HYDROGEN
    labels = {Joint(lost, kept): number for number, (kept, lost) in enumerate(site.joints, 1)}
    others = set(range(molecule.mol.GetNumAtoms())) - {molecule.order[atom] for atom in site.atoms}
    piece = _opened(molecule.mol, others, _in_mol(labels, molecule.order))
    Chem.RemoveStereochemistry(piece)
    first = next(atom.GetIdx() for atom in piece.GetAtoms() if atom.GetAtomMapNum() == 1)
    for atom in piece.GetAtoms():
        atom.SetAtomMapNum(0)
    Chem.SanitizeMol(piece)
    return Chem.MolToSmiles(piece, rootedAtAtom=first)


def _in_mol(labels: dict[Joint, int], index: list[int]) -> dict[Joint, int]:
    return {Joint(index[kept], index[lost] if lost >= 0 else -1): label for (kept, lost), label in labels.items()}


def _opened(mol: Chem.Mol, removed: set[int], labels: dict[Joint, int]) -> Chem.Mol:
    """Without the removed atoms, and with a labelled star at each joint."""
    bonds = {mol.GetBondBetweenAtoms(*joint).GetIdx() for joint in labels if joint.lost >= 0}
    cut = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in map(mol.GetBondWithIdx, sorted(bonds))]
    marks = [(labels.get(Joint(end, begin), 0), labels.get(Joint(begin, end), 0)) for begin, end in cut]
    opened = Chem.RWMol(Chem.FragmentOnBonds(mol, sorted(bonds), dummyLabels=marks) if bonds else mol)
    stars = [atom for atom in opened.GetAtoms() if not atom.GetAtomicNum()]
    for star in stars:
        star.SetAtomMapNum(star.GetIsotope())
        star.SetIsotope(0)
    gone = removed | {star.GetIdx() for star in stars if star.GetNeighbors()[0].GetIdx() in removed}
    for joint, label in labels.items():
        if joint.lost < 0:
            star, root = Chem.Atom(0), opened.GetAtomWithIdx(joint.kept)
            star.SetAtomMapNum(label)
            root.SetNumExplicitHs(max(root.GetNumExplicitHs() - 1, 0))
            opened.AddBond(joint.kept, opened.AddAtom(star), Chem.BondType.SINGLE)
    for atom in sorted(gone, reverse=True):
        opened.RemoveAtom(atom)
    return opened.GetMol()

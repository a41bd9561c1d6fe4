"""The field's usual changes to a mesogen: lateral groups, links, and terminal groups."""

from collections.abc import Iterator
from dataclasses import dataclass

from rdkit import Chem, rdBase

from lcdesign.molecules.anatomy import Anatomy, Unit, dissect, distances
from lcdesign.molecules.standard import Molecule

LATERAL = {"F": "F", "Cl": "Cl", "Br": "Br", "CH3": "C", "CN": "C#N", "NO2": "[N+](=O)[O-]", "OCH3": "OC"}
TERMINAL = {name: LATERAL[name] for name in ("F", "Cl", "CN", "NO2", "OCH3")} | {
    "NCS": "N=C=S", "CF3": "C(F)(F)F", "OCF3": "OC(F)(F)F",
}  # fmt: skip
# Each link's two atoms along the axis, and the order of the bond between them.
_LINKS = {
    "COO": ("C=O", "O", 1),
    "OOC": ("O", "C=O", 1),
    "CH=N": ("C", "N", 2),
    "N=CH": ("N", "C", 2),
    "N=N": ("N", "N", 2),
}
_LINK_NAMES = {"C=(O=)-O": "COO", "O-C=(O=)": "OOC", "C=-N=": "CH=N", "N=-C=": "N=CH", "N=-N=": "N=N"}


@dataclass(frozen=True)
class Edit:
    """Put `groups` in place of the atoms `replaced`; with none to replace, hang one on `anchor`."""

    kind: str
    change: str
    place: str
    anchor: int
    replaced: tuple[int, ...]
    groups: tuple[str, ...]
    removed: frozenset[int] = frozenset()
    bond_order: int = 1


@dataclass(frozen=True)
class Variant:
    kind: str
    change: str
    smiles: str
    changed_atoms: list[int]  # counted from 0 in the order of `smiles`


def variants(molecule: Molecule) -> list[Variant]:
    """Each distinct single change; and for a symmetric molecule, the same change on both sides."""
    anatomy = dissect(molecule)
    ranks = Chem.CanonicalRankAtoms(molecule.mol, breakTies=False, includeChirality=False)
    found: dict[str, Variant] = {}
    alike: dict[tuple, dict[str, Edit]] = {}
    for edit in (
        *_lateral_edits(molecule, anatomy),
        *_link_edits(molecule, anatomy),
        *_terminal_edits(molecule, anatomy),
    ):
        # Mirror images put the same groups on atoms of the same symmetry class.
        key = frozenset(zip((ranks[molecule.order[atom]] for atom in edit.replaced or (edit.anchor,)), edit.groups))
        alike.setdefault((edit.kind, key), {}).setdefault(edit.place.split(",")[0], edit)
    for places in alike.values():
        edits = list(places.values())
        for chosen, note in ((edits[:1], ""), *([(edits, ", on both sides")] if len(edits) == 2 else [])):
            if result := _applied(molecule, chosen):
                found.setdefault(
                    result[0], Variant(edits[0].kind, f"{edits[0].change} at {edits[0].place}{note}", *result)
                )
    return [variant for smiles, variant in found.items() if smiles != molecule.smiles]


def _lateral_edits(molecule: Molecule, anatomy: Anatomy) -> Iterator[Edit]:
    for number, unit in enumerate(anatomy.axis + [u for u in anatomy.units if u not in anatomy.axis], 1):
        steps = distances(molecule.neighbours, unit.atoms, unit.entry if unit.entry >= 0 else min(unit.atoms))
        for atom in sorted(unit.atoms, key=lambda atom: (steps[atom], atom)):
            if molecule.labels[atom] == "c" and len(molecule.neighbours[atom]) == 2:
                for name, group in LATERAL.items():
                    yield Edit(
                        "lateral", f"add {name}", f"ring {number}, {_position(unit, atom, steps)}", atom, (), (group,)
                    )


def _position(unit: Unit, atom: int, steps: dict[int, int]) -> str:
    rings, entry, exit_ = unit.rings, unit.entry, unit.exit
    if len(rings) > 1 or entry < 0:
        return f"atom {sorted(steps).index(atom) + 1}"
    ring = rings[0]
    forward = [(ring.index(a) - ring.index(entry)) % len(ring) for a in (atom, exit_)]
    # Number from the atom where the axis enters, the short way round to where it leaves.
    return f"position {(forward[0] if 2 * forward[1] <= len(ring) else -forward[0] % len(ring)) + 1}"


def _link_edits(molecule: Molecule, anatomy: Anatomy) -> Iterator[Edit]:
    for number, (link, atoms) in enumerate(zip(anatomy.links, anatomy.link_atoms), 1):
        if old := _LINK_NAMES.get(link.text):
            oxygens = frozenset(n for atom in atoms for n in molecule.neighbours[atom] if n not in anatomy.scaffold)
            for new, (first, second, order) in _LINKS.items():
                if new != old:
                    yield Edit(
                        "link",
                        f"{old} to {new}",
                        f"link {number}",
                        atoms[0],
                        tuple(atoms),
                        (first, second),
                        oxygens,
                        order,
                    )


def _terminal_edits(molecule: Molecule, anatomy: Anatomy) -> Iterator[Edit]:
    outside = set(range(len(molecule.labels))) - anatomy.scaffold
    for number, end in enumerate(anatomy.ends if anatomy.axis else (), 1):
        carbons = end.group.methylenes if end.group.methylenes > 1 else 5
        chain, alkyl = "C" * carbons, f"C{carbons}H{2 * carbons + 1}"
        options = TERMINAL | {
            alkyl: chain,
            f"O{alkyl}": f"O{chain}",
            f"COO{alkyl}": f"C(=O)O{chain}",
            f"OOC{alkyl}": f"OC(=O){chain}",
        }
        replaced = (end.first,) if end.first >= 0 else ()
        removed = (
            frozenset(distances(molecule.neighbours, outside, end.first)) - {end.first} if replaced else frozenset()
        )
        for name, group in options.items():
            yield Edit("terminal", f"change to {name}", f"end {number}", end.root, replaced, (group,), removed)


def _applied(molecule: Molecule, edits: list[Edit]) -> tuple[str, list[int]] | None:
    """Atoms are replaced in place, so that the bonds round a stereocentre keep their order."""
    mol, index = Chem.RWMol(molecule.mol), molecule.order
    for edit in edits:
        for position, group in enumerate(edit.groups):
            fragment = Chem.MolFromSmiles(group)
            for atom in fragment.GetAtoms():
                atom.SetBoolProp("changed", True)
            new = [mol.AddAtom(atom) for atom in list(fragment.GetAtoms())[bool(edit.replaced) :]]
            if edit.replaced:
                new.insert(0, index[edit.replaced[position]])
                mol.ReplaceAtom(new[0], fragment.GetAtomWithIdx(0))
            else:
                mol.AddBond(index[edit.anchor], new[0], Chem.BondType.SINGLE)
            for bond in fragment.GetBonds():
                mol.AddBond(new[bond.GetBeginAtomIdx()], new[bond.GetEndAtomIdx()], bond.GetBondType())
        if len(edit.replaced) == 2:
            mol.GetBondBetweenAtoms(*(index[atom] for atom in edit.replaced)).SetBondType(
                Chem.BondType.values[edit.bond_order]
            )
    for atom in sorted({index[atom] for edit in edits for atom in edit.removed}, reverse=True):
        mol.RemoveAtom(atom)
    with rdBase.BlockLogs():
        if Chem.SanitizeMol(mol, catchErrors=True):
            return None
    smiles = Chem.MolToSmiles(mol)
    order = mol.GetPropsAsDict(True, True)["_smilesAtomOutputOrder"]
    return smiles, [place for place, atom in enumerate(order) if mol.GetAtomWithIdx(atom).HasProp("changed")]

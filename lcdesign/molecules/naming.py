"""What a chemist calls a molecule's groups, links, rings and positions."""

import re
from collections import Counter

from lcdesign.molecules.anatomy import Substituent, Unit
from lcdesign.molecules.editing import group_site, piece_at
from lcdesign.molecules.groups import Link
from lcdesign.molecules.standard import Molecule

_GROUPS = {
    "": "H", "C#N#": "CN", "[N+]=(O=)[O-]": "NO2", "N=C==S=": "NCS", "C(F)(F)F": "CF3", "OC(F)(F)F": "OCF3",
    "OC(F)F": "OCHF2", "O": "OH", "N": "NH2", "C=(O)O=": "COOH", "F": "F", "Cl": "Cl", "Br": "Br", "I": "I",
}  # fmt: skip
_HEADS = {"": "", "O": "O", "S": "S", "C=(O=)O": "COO", "OC=(O=)": "OOC", "C=(O=)": "CO"}
_LINKS = {
    "": "direct bond", "C=(O=)-O": "COO", "O-C=(O=)": "OOC", "C=-N=": "CH=N", "N=-C=": "N=CH", "N=-N=": "N=N",
    "C#-C#": "C≡C", "C=-C=": "CH=CH", "C/-C/": "Z-CH=CH", "C-C": "CH2CH2", "C-O": "CH2O", "O-C": "OCH2",
    "C(F)(F)-O": "CF2O", "O-C(F)(F)": "OCF2",
}  # fmt: skip
# By the atoms of a single ring, without its carbons.
_RINGS = {
    (6, "c"): "benzene", (6, "cn"): "pyridine", (6, "cnn"): "diazine", (6, "C"): "cyclohexane",
    (6, "CO"): "tetrahydropyran", (6, "COO"): "dioxane", (6, "CC=C="): "cyclohexene", (5, "cs"): "thiophene",
    (5, "cnno"): "oxadiazole", (5, "cnns"): "thiadiazole",
}  # fmt: skip


def group_name(molecule: Molecule, substituent: Substituent) -> str:
    """A formula, or else a SMILES that starts where it is attached."""
    group = substituent.group
    if group.text in _GROUPS:
        return _GROUPS[group.text]
    for start, head in _HEADS.items():
        if group.text.startswith(start) and re.fullmatch("C+", chain := group.text.removeprefix(start)):
            return f"{head}C{len(chain) if chain[1:] else ''}H{2 * len(chain) + 1}"
    return piece_at(molecule, group_site(molecule, substituent)).lstrip("*")


def link_name(link: Link) -> str:
    if link.text in _LINKS:
        return _LINKS[link.text]
    if link.kind in ("spacer", "odd", "even", "conjugated"):
        return f"{link.kind}{' link' * (link.kind != 'spacer')} of {link.length} atom{'s' * (link.length > 1)}"
    return link.kind


def ring_name(molecule: Molecule, unit: Unit) -> str:
    if len(unit.rings) > 1:
        return f"system of {len(unit.rings)} rings"
    atoms = Counter(molecule.labels[atom] for atom in unit.atoms)
    carbon = "c" if atoms.pop("c", 0) else "C" * bool(atoms.pop("C", 0))
    return _RINGS.get((len(unit.atoms), carbon + "".join(sorted(atoms.elements()))), f"ring of {len(unit.atoms)}")


def position(unit: Unit, atom: int) -> str:
    """Numbered from the atom where the axis enters, the short way to where it leaves, then to its groups."""
    if len(unit.rings) > 1 or unit.entry < 0:
        return f"atom {sorted(unit.atoms).index(atom) + 1}"
    ring = unit.rings[0]

    def locant(one: int, way: int) -> int:
        return way * (ring.index(one) - ring.index(unit.entry)) % len(ring)

    way = min((1, -1), key=lambda way: (locant(unit.exit, way), sorted(locant(s.root, way) for s in unit.substituents)))
    return f"position {locant(atom, way) + 1}"

"""Group dipoles added as vectors, along the long axis and across it, as Maier and Meier's theory needs them.

The moments are rounded rules of thumb in debye. They point a fit the right way, and are no measurements.
"""

import cmath
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lcdesign.molecules.anatomy import Anatomy, Unit
from lcdesign.molecules.descriptors.parts.pieces import main_path
from lcdesign.molecules.families import link_atoms
from lcdesign.molecules.groups import Group, Link
from lcdesign.molecules.standard import Molecule

_ATOMS = {
    "F": "fluorines", "O": "ether oxygens", "n": "ring nitrogens", "N#": "nitrile nitrogens", "O=": "oxo oxygens",
    "Cl": "chlorines", "o": "aromatic oxygens", "s": "aromatic sulfurs",
}  # fmt: skip
MAIER_MEIER, ALONG, ACROSS = "dipole_maier_meier", "dipole_along", "dipole_across"
DIPOLES = {
    MAIER_MEIER: "the dipoles' share of the dielectric anisotropy, (2μ∥² − μ⊥²) per atom",
    ALONG: "sum of the group dipoles along the axis, in debye",
    ACROSS: "the same across the axis, with each ring free to turn",
    "dipole_opposed": "dipoles along the axis that cancel",
    "dipole_conjugated": "the share along the axis that stands on aromatic rings",
} | {
    f"dipole_{words.replace(' ', '_')}_{way}": f"{words}, each counted by how far it points {way} the axis"
    for words in _ATOMS.values()
    for way in ("along", "across")
}
# For the atom that a group starts with: its moment along the bond, positive if it withdraws, and across the bond.
_FIRST_ATOMS = (
    (r"S\(F\)", 3.4, 0), (r"S=\(.*O=.*O=", 4.2, 2.6), (r"S=", 2.6, 3), (r"N=C=+S=", 2.9, 0), (r"\[N\+\]", 4.2, 0),
    ("O=", 2.4, 0), (r"\[O-\]", 2.0, 0), ("F$", 1.45, 0), ("(Cl|Br|I)$", 1.5, 0), (r"OC=\((O=|C\)O=)", -0.3, 1.7),
    (r"C=\((O=\)O|O\)O=)", 1.1, 1.5), (r"C=(\(O=|O=|\(C\)O=)", 1.8, 2.2), ("OC.?.?F|O.*C=", 0.2, 1.0), ("O", -0.5, 1.2),
    ("S", 0.1, 1.2), ("N(?![=#])", -1.5, 0.7), ("C(?![=#]|\\(?F)", -0.3, 0),
)  # fmt: skip
_NITRILE, _FLUORINE_ALONG, _FLUORINE_ACROSS = 4.0, 0.8, 0.8
_PAST_A_METHYLENE, _PAST_A_MULTIPLE_BOND = 0.65, 1.08  # what is left of a moment further out
_IN_RING = {"n": 2.2, "O": 1.6, "o": 0.7, "s": 0.5, "S": 1.5, "N": -0.8, "[n+]": 2.2, "[nH]": -1.8}
_PYRROLE = -1.8
_LINKS = {
    "ester": (1.4, 1.3), "thioester": (1.2, 1.2), "cinnamate": (1.6, 1.3), "difluoromethoxy": (1.1, 1.0),
    "imine": (0.5, 1.4), "amide": (0.5, 3.0), "methyleneoxy": (-0.2, 1.2),
}  # fmt: skip
_USUAL_ATOMS = 25


class Dipoles(NamedTuple):
    values: dict[str, float]
    headings: list[int]  # for each atom, from −2 (against the net dipole) to 2 (with it)


@lru_cache(maxsize=8192)
def _group_moment(group: Group) -> tuple[float, float]:
    along, across = next(((a, b) for start, a, b in _FIRST_ATOMS if re.match(start, group.text)), (0.0, 0.0))
    reach, path = 1.0, main_path(group.text)
    for place, (atom, sides) in enumerate(path if group.text[:1] in "CO" else ()):
        ends_in_fluorine = place == len(path) - 2 and path[-1][0] == "F"
        if fluorines := sides.count("F") + ends_in_fluorine:
            along += reach * _FLUORINE_ALONG * fluorines * (1 if ends_in_fluorine else 0.4)
            across = math.hypot(across, _FLUORINE_ACROSS * fluorines * (fluorines < 3))
        along += reach * _NITRILE * (atom == "N#")
        is_stiff = atom[-1] in "=#/"
        reach *= _PAST_A_MULTIPLE_BOND if is_stiff and place else _PAST_A_METHYLENE if atom == "C" else 1
    return along, across


@lru_cache(maxsize=4096)
def _link_moment(link: Link) -> tuple[float, float]:
    if link.kind in _LINKS:
        return link.direction * _LINKS[link.kind][0], _LINKS[link.kind][1]
    atoms = link_atoms(link)
    along = across = 0.0
    for before, after in pairwise(atoms):
        for sign, pair in ((1, (before, after)), (-1, (after, before))):
            along += sign * {("C(F)(F)", "O"): 1.1, ("C=(O=)", "O"): 1.4}.get(pair, 0)
    for atom in atoms:
        across = math.hypot(across, 1.2 * (atom == "O") + _FLUORINE_ACROSS * atom.count("(F)"))
    return along, across


def _flat_layout(unit: Unit, neighbours: list[list[int]]) -> dict[int, complex] | None:
    """The rings as regular polygons, edge to edge. A cage or a spiro compound is not flat."""
    first, *rings = sorted(unit.rings, key=lambda ring: (unit.entry not in ring, ring))
    radius = 0.5 / math.sin(math.pi / len(first))
    places = {atom: cmath.rect(radius, 2 * math.pi * step / len(first)) for step, atom in enumerate(first)}
    while rings:
        ring = max(rings, key=lambda ring: sum(atom in places for atom in ring))
        rings.remove(ring)
        edges = [step for step in range(len(ring)) if ring[step - 1] in places and ring[step] in places]
        if not edges or (len(edges) > 1 and len(unit.rings) <= 3):
            return None
        ring = ring[edges[0] - 1 :] + ring[: edges[0] - 1]
        start, stop = places[ring[0]], places[ring[1]]
        beside = [places[n] for atom in ring[:2] for n in neighbours[atom] if n in places and n not in ring]
        apothem = (stop - start) * 0.5j / math.tan(math.pi / len(ring))
        centres = ((start + stop) / 2 + apothem, (start + stop) / 2 - apothem)
        centre = max(centres, key=lambda centre: sum(abs(centre - other) for other in beside))
        for step, atom in enumerate(ring):
            places.setdefault(atom, centre + (start - centre) * ((stop - centre) / (start - centre)) ** step)
    return places


def _outwards(unit: Unit, neighbours: list[list[int]]) -> dict[int, complex]:
    """Where each ring atom's free bond points: 1 is forwards along the axis, and ±i across it."""
    places = _flat_layout(unit, neighbours) if unit.entry != unit.exit else None
    if places is None:
        behind, ahead = unit.steps(neighbours)
        ends = (unit.entry, unit.exit)
        return {a: complex(np.sign(behind[a] - ahead[a]) * (1 if a in ends else 0.5)) for a in unit.atoms}
    sums = {a: sum(places[a] - places[n] for n in neighbours[a] if n in places) for a in places}
    ways = {atom: way / abs(way) if abs(way) > 0.3 else 0j for atom, way in sums.items()}
    axis = ways[unit.exit] - ways[unit.entry]
    axis = axis if abs(axis) > 0.1 else places[unit.exit] - places[unit.entry]
    return {atom: way * abs(axis) / axis for atom, way in ways.items()}


def _spread(molecule: Molecule, scaffold: set[int], ways: dict[int, complex]) -> None:
    """What hangs on an atom points as that atom does."""
    queue = list(ways)
    for atom in queue:
        for other in molecule.neighbours[atom]:
            if other not in ways and other not in scaffold:
                ways[other] = ways[atom]
                queue.append(other)


def dipoles(molecule: Molecule, anatomy: Anatomy) -> Dipoles:
    labels, neighbours = molecule.labels, molecule.neighbours
    ways: dict[int, complex] = {}
    along: list[tuple[float, bool]] = []  # each with whether it stands on an aromatic ring
    squared_across = 0.0
    for unit in anatomy.axis:
        ways |= _outwards(unit, neighbours)
        sites = [(s.root, *_group_moment(s.group)) for s in unit.substituents]
        for atom in sorted(unit.atoms):
            is_pyrrole = labels[atom] == "n" and len(neighbours[atom]) == 3
            if labels[atom] in _IN_RING:
                sites.append((atom, _PYRROLE if is_pyrrole else _IN_RING[labels[atom]], 0))
        along += [(pull * ways[atom].real, labels[atom].islower()) for atom, pull, _ in sites]
        fixed, free = abs(sum(pull * ways[atom].imag for atom, pull, _ in sites)), [one for *_, one in sites]
        # Beside lateral fluorines, an alkoxy group lies in the ring's plane and adds to them.
        squared_across += fixed**2 + fixed * sum(free) + sum(one**2 for one in free)
    for link, atoms in zip(anatomy.links, anatomy.link_atoms):
        ways |= {atom: complex(np.sign(2 * place - len(atoms) + 1)) for place, atom in enumerate(atoms)}
        along.append((_link_moment(link)[0], False))
        squared_across += _link_moment(link)[1] ** 2
    _spread(molecule, anatomy.scaffold, ways)
    net = sum(pull for pull, _ in along)
    sign = math.copysign(1, net) if abs(net) > 0.33 else 0  # without a net dipole the two ends are alike
    values = dict.fromkeys(DIPOLES, 0.0) | {
        MAIER_MEIER: (2 * net**2 - squared_across) * _USUAL_ATOMS / 3 / len(labels),
        ALONG: abs(net),
        ACROSS: squared_across**0.5,
        "dipole_opposed": sum(abs(pull) for pull, _ in along) - abs(net),
        "dipole_conjugated": sign * sum(pull for pull, is_aromatic in along if is_aromatic),
    }
    for atom, way in ways.items():
        if words := _ATOMS.get(labels[atom], "").replace(" ", "_"):
            values[f"dipole_{words}_along"] += sign * way.real
            values[f"dipole_{words}_across"] += abs(way.imag)
    return Dipoles(values, [round(1.999 * sign * ways.get(atom, 0j).real) for atom in range(len(labels))])


def dipole_matrix(found: Sequence[Dipoles], names: Sequence[str]) -> np.ndarray:
    return np.array([[one.values[name] for name in names] for one in found]).round(9)

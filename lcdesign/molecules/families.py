"""A molecule's rigid cores, the spacers between them, and the family that a chemist would put it in."""

import cmath
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from lcdesign.molecules import sterols
from lcdesign.molecules.anatomy import Anatomy, Unit
from lcdesign.molecules.groups import Link
from lcdesign.molecules.standard import Molecule

CHAIN = 4  # atoms: a shorter group does not melt like a chain
# How far a five-membered ring turns the axis, in degrees, by the atom between its two links.
_TURN_ACROSS = {"s": 28.0, "o": 48.0, "n": 38.0, "c": 30.0}
_THIADIAZOLE_TURN = 18.0
_STEROL_ATOMS = 17


@dataclass(slots=True)
class Core:
    """A stretch of the axis without a spacer: `anatomy.axis[start:stop]`."""

    start: int
    stop: int
    rings: int
    straightness: float  # 1 for a rod, and 0.5 for equal arms at 120°
    sharpest_turn: float


@dataclass(slots=True)
class Build:
    anatomy: Anatomy
    cores: list[Core]  # a lone ring beyond a spacer is a bulky end, and no core
    spacers: list[int]  # places in `anatomy.links`
    sterols: dict[int, dict[int, int]]  # for a place on the axis, its graph atoms by their steroid numbers
    end_chains: int  # on the two end rings
    hydroxyls: int
    amides: int  # N–H on a carbonyl
    paired: bool  # an acid on the core pairs by hydrogen bonds, into a rod of twice the length
    family: str = "other"


def build_of(molecule: Molecule, anatomy: Anatomy) -> Build:
    axis, key = anatomy.axis, molecule.key
    spacers = _spacers(anatomy)
    cuts = [0, *(place + 1 for place in spacers), len(axis)]
    stretches = [_core(molecule, anatomy, start, stop) for start, stop in pairwise(cuts) if stop > start]
    cores = [core for core in stretches if core.rings > 1] or stretches[:1]
    hydroxyls = amides = 0
    labels, neighbours = molecule.labels, molecule.neighbours
    if "O" in labels or "N" in labels:
        for atom in [atom for atom, label in enumerate(labels) if label == "O" or label == "N"]:
            around = neighbours[atom]
            if labels[atom] == "O":
                hydroxyls += len(around) == 1 and not is_carbonyl(molecule, around[0])
            elif len(around) < 3:
                amides += any(is_carbonyl(molecule, other) for other in around)
    ends = [axis[0], axis[-1]][: len(axis)] if axis else []
    build = Build(
        anatomy,
        cores,
        spacers,
        _sterols(molecule, axis),
        sum([s.group.length >= CHAIN for unit in ends for s in unit.substituents]),
        hydroxyls,
        amides,
        any(end.group.text in ("C=(O)O=", "C=C=C=(O)O=") for end in anatomy.ends) and "." not in key,
    )
    build.family = next((family for family, fits in FAMILY_RULES if fits(build)), "other")
    return build


def is_carbonyl(molecule: Molecule, atom: int) -> bool:
    labels = molecule.labels
    return labels[atom] == "C=" and any(labels[other] == "O=" for other in molecule.neighbours[atom])


def link_atoms(link: Link) -> list[str]:
    return re.split(r"-(?!\])", link.text) if link.text else []


@lru_cache(maxsize=4096)
def _saturated_carbons(link: Link) -> int:
    return sum(bool(re.match(r"(C|\[Si\])(\(|$)", atom)) for atom in link_atoms(link))


def _spacers(anatomy: Anatomy) -> list[int]:
    """Even three atoms part two cores, if each has two rings."""
    found = []
    for place, link in enumerate(anatomy.links):
        if link.length >= 3 and _saturated_carbons(link) >= 2:
            sides = (anatomy.axis[: place + 1], anatomy.axis[place + 1 :])
            if link.kind == "spacer" or min(sum(len(unit.rings) for unit in side) for side in sides) >= 2:
                found.append(place)
    return found


def ring_turn(molecule: Molecule, unit: Unit) -> float:
    if len(unit.atoms) != 5 or unit.span != 2:
        return unit.bend
    labels, neighbours = molecule.labels, molecule.neighbours
    between = next(atom for atom in neighbours[unit.entry] if atom in neighbours[unit.exit])
    symbol = labels[between].strip("[")[0].lower()
    if symbol == "s" and sum(labels[atom] == "n" for atom in unit.atoms) == 2:
        return _THIADIAZOLE_TURN
    return _TURN_ACROSS.get(symbol, unit.bend)


@lru_cache(maxsize=4096)
def link_turn(link: Link) -> float:
    """An odd link kinks the axis; less so if it is flat, as a chalcone's is, or long enough to fold back."""
    if re.fullmatch(r"C=\(O=\)-N\([^-]*|N\([^-]*-C=\(O=\)", link.text):
        return 120.0  # an N-alkyl anilide folds, with its rings face to face
    if "S=(O=)(O=)" in link.text:
        return 75.0
    if link.length % 2 == 0:
        return 0.0
    return 65.0 if link.length == 1 else 50.0 if _saturated_carbons(link) else 35.0


def _core(molecule: Molecule, anatomy: Anatomy, start: int, stop: int) -> Core:
    """Straightness is the length of the sum of e^(2iθ) along the core, with each turn undoing the last."""
    heading, total, weight, sharpest, rings = 0.0, 0j, 0.0, 0.0, 0
    for place in range(start, stop):
        unit = anatomy.axis[place]
        turn = link_turn(anatomy.links[place - 1]) if place > start else 0.0
        heading += -turn if heading > 0 else turn
        own = ring_turn(molecule, unit) if unit.bend and start < place < stop - 1 else 0.0
        after = heading + (-own if heading > 0 else own)
        size = unit.span + 1.0
        if heading or after:
            total += cmath.rect(size / 2, math.radians(2 * heading)) + cmath.rect(size / 2, math.radians(2 * after))
        else:
            total += size
        heading, weight, sharpest, rings = after, weight + size, max(sharpest, turn, own), rings + len(unit.rings)
    return Core(start, stop, rings, max(abs(total) / weight, 0.4) * (0.85 if sharpest > 100 else 1), sharpest)


def _sterols(molecule: Molecule, axis: list[Unit]) -> dict[int, dict[int, int]]:
    places = [place for place, unit in enumerate(axis) if len(unit.atoms) == _STEROL_ATOMS and len(unit.rings) == 4]
    if not places:
        return {}
    in_graph = {atom: place for place, atom in enumerate(molecule.order)}
    found = [{number: in_graph[atom] for number, atom in one.items()} for one in sterols.skeletons(molecule.mol)]
    return {place: one for place in places for one in found if one[3] in axis[place].atoms}


def _is_disc(build: Build) -> bool:
    return not build.sterols and (build.anatomy.shape == "disc" or any(u.arms >= 4 for u in build.anatomy.units))


def _is_polycatenar(build: Build) -> bool:
    anatomy = build.anatomy
    return build.end_chains >= 4 and 2 <= len(anatomy.axis) >= len(anatomy.units) - 1 and anatomy.shape != "disc"


def _is_hydrogen_bonded(build: Build) -> bool:
    """Sugars, polyols and amides with hardly a core, which hydrogen bonds alone hold in layers or columns."""
    rings = sum(core.rings for core in build.cores)
    is_wedge = build.end_chains >= 3 and build.amides > 0
    return (rings <= 1 and (is_wedge or max(build.hydroxyls, build.amides) >= 2)) or build.hydroxyls >= 2 * rings + 2


def _is_sharply_bent(build: Build, rings: range) -> bool:
    return any(core.sharpest_turn >= 55 and core.straightness < 0.72 and core.rings in rings for core in build.cores)


def _is_branched(build: Build) -> bool:
    return len(build.anatomy.units) - len(build.anatomy.axis) > 2


# The first rule that fits gives the family.
FAMILY_RULES: list[tuple[str, Callable[[Build], bool]]] = [
    ("disc", _is_disc),
    ("hydrogen-bonded", _is_hydrogen_bonded),
    ("polycatenar", _is_polycatenar),
    ("dimer", lambda build: len(build.cores) > 1),
    ("sterol", lambda build: bool(build.sterols)),
    ("other", lambda build: _is_branched(build) or not build.cores),
    ("paired acid", lambda build: build.paired),
    ("other", lambda build: build.cores[0].rings < 2),
    ("bent-core", lambda build: _is_sharply_bent(build, range(5, 1000))),
    ("short bent-core", lambda build: _is_sharply_bent(build, range(5))),
    ("bent rod", lambda build: build.cores[0].straightness < 0.93),
    ("rod", lambda build: True),
]
FAMILIES = tuple(dict.fromkeys(family for family, _ in FAMILY_RULES))

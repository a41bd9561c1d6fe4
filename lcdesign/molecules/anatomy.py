"""Take a molecule apart as the field does: rings and links along the axis, terminal and lateral groups, shape."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import pairwise

from lcdesign.molecules.groups import Group, Link, describe_group, describe_link
from lcdesign.molecules.standard import Molecule

SHAPES = ("rod", "bent-core", "disc", "dimer", "other")
CHAIN_ATOMS = 3  # a substituent this long counts as a chain
_NO_GROUP = describe_group("", 0)


@dataclass(slots=True)
class Substituent:
    root: int  # the ring or link atom that carries it
    first: int
    group: Group


@dataclass(slots=True)
class Unit:
    """A ring, or a system of fused rings."""

    rings: list[list[int]]
    atoms: set[int]
    substituents: list[Substituent] = field(default_factory=list)
    arms: int = 0  # bonds that lead to other units
    # For a unit on the axis: where the axis enters and leaves, and how far it turns, in degrees.
    entry: int = -1
    exit: int = -1
    span: int = 0
    bend: float = 0.0
    _steps: list[dict[int, int]] | None = None

    def steps(self, neighbours: list[list[int]]) -> list[dict[int, int]]:
        """How many bonds each atom is from the entry, and from the exit."""
        if self._steps is None:
            self._steps = [distances(neighbours, self.atoms, atom) for atom in (self.entry, self.exit)]
        return self._steps


@dataclass(slots=True)
class Anatomy:
    units: list[Unit]
    axis: list[Unit]
    links: list[Link]  # links[i] joins axis[i] and axis[i + 1]
    link_atoms: list[list[int]]
    ends: list[Substituent]  # the terminal groups of the first and last unit; `first` is −1 for hydrogen
    scaffold: set[int]
    shape: str = "other"
    apex: int = -1  # the place on the axis of the unit that bends it most
    chains: int = 0
    segments: list[int] = field(default_factory=list)  # the number of rings in each rigid part of the axis

    def laterals(self, unit: Unit) -> list[Substituent]:
        return [s for s in unit.substituents if s is not self.ends[0] and s is not self.ends[1]]


def dissect(molecule: Molecule, shapes: Collection[str] = SHAPES) -> Anatomy:
    """`shapes` are those to choose from. A saved model passes its own, so that a newer shape never reaches it."""
    units = _ring_systems(molecule.rings)
    if not units:
        return Anatomy([], [], [], [], [Substituent(-1, -1, _NO_GROUP)] * 2, set())
    neighbours = molecule.neighbours
    hanging, scaffold = _peel(molecule)
    unit_of = {atom: unit for unit in units for atom in unit.atoms}
    for atom, substituents in hanging.items():
        if atom in unit_of:
            unit_of[atom].substituents += substituents
    for unit in units:
        forks = [atom for atom in unit.atoms if len(neighbours[atom]) > 2]
        unit.arms = len([n for atom in forks for n in neighbours[atom] if n in scaffold and n not in unit.atoms])
    largest = max(units, key=lambda unit: len(unit.atoms))
    path = _longest_path(neighbours, scaffold, min(largest.atoms))
    axis: list[Unit] = []
    link_atoms: list[list[int]] = []
    between: list[int] = []
    for atom in path:
        here = unit_of.get(atom)
        if here is None:
            between.append(atom)
        elif axis and here is axis[-1]:
            here.exit = atom
            here.span += 1
        else:
            link_atoms += [between] if axis else []
            axis.append(here)
            here.entry, here.exit, between = atom, atom, []
    links = [describe_link(tuple(_link_atom(molecule, a, hanging) for a in atoms)) for atoms in link_atoms]
    anatomy = Anatomy(units, axis, links, link_atoms, _terminal_groups(axis, neighbours), scaffold)
    for unit in axis:
        unit.bend = _bend(unit, neighbours)
    if len(axis) > 2:
        middle = (len(axis) - 1) / 2
        apex = max(range(1, len(axis) - 1), key=lambda i: (axis[i].bend, -abs(i - middle)))
        anatomy.apex = apex if axis[apex].bend >= 30 else -1
    anatomy.chains = sum(s.group.length >= CHAIN_ATOMS for unit in units for s in unit.substituents)
    cuts = [0, *(place for place, link in enumerate(links, 1) if link.kind == "spacer"), len(axis)]
    anatomy.segments = [sum(len(unit.rings) for unit in axis[start:stop]) for start, stop in pairwise(cuts)]
    anatomy.shape = next((shape for shape, fits in SHAPE_RULES if shape in shapes and fits(anatomy)), "other")
    return anatomy


def distances(neighbours: list[list[int]], within: set[int], start: int) -> dict[int, int]:
    found, queue = {start: 0}, [start]
    for atom in queue:
        step = found[atom] + 1
        for neighbour in neighbours[atom]:
            if neighbour not in found and neighbour in within:
                found[neighbour] = step
                queue.append(neighbour)
    return found


def is_five_ring_bent_core(molecule: Molecule, anatomy: Anatomy) -> bool:
    """Five unfused aromatic rings in a chain, the middle one linked 1,3: the bent-core paper's family."""
    return (
        len(molecule.rings) == len(anatomy.axis) == 5
        and all(molecule.labels[atom].strip("[")[0].islower() for ring in molecule.rings for atom in ring)
        and anatomy.axis[2].span == 2
        and anatomy.shape == "bent-core"
    )


def _ring_systems(rings: list[list[int]]) -> list[Unit]:
    units: list[Unit] = []
    seen: set[int] = set()
    for ring in rings:
        unit = Unit([ring], set(ring))
        if not seen.isdisjoint(ring):
            for other in [other for other in units if not other.atoms.isdisjoint(ring)]:
                unit.rings += other.rings
                unit.atoms |= other.atoms
                units.remove(other)
        units.append(unit)
        seen.update(ring)
    return units


def _peel(molecule: Molecule) -> tuple[dict[int, list[Substituent]], set[int]]:
    """Strip end atoms until only rings and what joins them are left, writing out each group on the way."""
    neighbours, labels = molecule.neighbours, molecule.labels
    degree = [len(atoms) for atoms in neighbours]
    leaves = [atom for atom, count in enumerate(degree) if count == 1]
    below: dict[int, list[tuple[int, str, int]]] = {}
    for atom in leaves:
        if not degree[atom]:  # the last atom of a fragment without rings
            continue
        degree[atom] = 0
        children = below.pop(atom, None)
        if children is None:
            entry = (1, labels[atom], atom)
        elif len(children) == 1:
            entry = (children[0][0] + 1, labels[atom] + children[0][1], atom)
        else:
            *sides, main = sorted(children)
            entry = (main[0] + 1, labels[atom] + "".join(f"({side[1]})" for side in sides) + main[1], atom)
        for parent in neighbours[atom]:
            if degree[parent]:
                below.setdefault(parent, []).append(entry)
                degree[parent] -= 1
                if degree[parent] == 1:
                    leaves.append(parent)
    hanging = {
        root: [Substituent(root, first, describe_group(text, length)) for length, text, first in sorted(entries)]
        for root, entries in sorted(below.items())
    }
    return hanging, {atom for atom, count in enumerate(degree) if count}


def _link_atom(molecule: Molecule, atom: int, hanging: dict[int, list[Substituent]]) -> str:
    label = molecule.labels[atom]
    return label + "".join(f"({s.group.text})" for s in hanging[atom]) if atom in hanging else label


def _longest_path(neighbours: list[list[int]], scaffold: set[int], start: int) -> list[int]:
    far = next(reversed(distances(neighbours, scaffold, start)))
    from_far = distances(neighbours, scaffold, far)
    path = [next(reversed(from_far))]
    for step in range(from_far[path[0]] - 1, -1, -1):
        for neighbour in neighbours[path[-1]]:
            if from_far.get(neighbour) == step:
                path.append(neighbour)
                break
    return path


def _terminal_groups(axis: list[Unit], neighbours: list[list[int]]) -> list[Substituent]:
    first, last = axis[0], axis[-1]
    if first is last:
        head = max(first.substituents, key=lambda s: s.group.length, default=Substituent(first.entry, -1, _NO_GROUP))
        first.entry = head.root
    else:
        head = _terminal_group(first, first.exit, neighbours, None)
        first.entry = head.root
    tail = _terminal_group(last, last.entry, neighbours, head)
    last.exit = tail.root
    return [head, tail]


def _terminal_group(unit: Unit, inner: int, neighbours: list[list[int]], taken: Substituent | None) -> Substituent:
    """The group that carries the axis on: the one across the ring, or else a chain beside that place."""
    steps = distances(neighbours, unit.atoms, inner)
    far = next(reversed(steps))
    options = [
        s
        for s in unit.substituents
        if s is not taken and (steps[s.root] == steps[far] or (s.group.length >= CHAIN_ATOMS and steps[s.root] > 1))
    ]
    end = max(
        options,
        key=lambda s: (s.group.length >= CHAIN_ATOMS, steps[s.root], s.group.length),
        default=Substituent(far, -1, _NO_GROUP),
    )
    unit.span = steps[end.root]
    return end


def _bend(unit: Unit, neighbours: list[list[int]]) -> float:
    """How far the axis turns in a unit, from the geometry of regular polygons."""
    for ring in unit.rings:
        if unit.entry in ring and unit.exit in ring:
            apart = abs(ring.index(unit.entry) - ring.index(unit.exit))
            return 180 - 360 * min(apart, len(ring) - apart) / len(ring)
    reach = max(distances(neighbours, unit.atoms, unit.entry).values())
    return min(60.0 * (reach - unit.span), 120.0)


def _is_flat_or_star(anatomy: Anatomy) -> bool:
    chains = anatomy.chains
    for unit in anatomy.units:
        if chains < 3 and len(unit.rings) < 3:
            continue
        spokes = unit.arms + sum(s.group.length >= CHAIN_ATOMS for s in unit.substituents)
        rim = sum(s.group.length >= 2 for s in unit.substituents)
        flat = (len(unit.rings) >= 3 and spokes >= 4) or (len(unit.rings) >= 4 and rim >= 4)
        star = chains >= 3 and (spokes >= 5 or (unit.arms >= 3 and chains > 3))
        if flat or star or (chains >= 3 and unit.arms == 3 and len(anatomy.units) % 3 == 1):
            return True
    return False


def _is_branched(anatomy: Anatomy) -> bool:
    return len(anatomy.units) - len(anatomy.axis) > 1


def _is_bent(anatomy: Anatomy) -> bool:
    at_a_ring = anatomy.apex >= 0 and anatomy.axis[anatomy.apex].bend <= 120 and max(anatomy.segments) >= 3
    return at_a_ring or any(link.kind == "odd" for link in anatomy.links[1:-1])


def _is_rod(anatomy: Anatomy) -> bool:
    axis = anatomy.axis
    paired = any(end.group.acids for end in anatomy.ends)  # an acid's hydrogen-bonded pair is the rod
    straight = all(unit.bend <= 60 for unit in axis) and not (len(axis) == 2 and anatomy.links[0].kind == "odd")
    along = sum(unit.span + 1 for unit in axis) + sum(end.group.length for end in anatomy.ends)
    across = sum(s.group.atoms for unit in axis for s in anatomy.laterals(unit))
    across += sum(max(len(unit.atoms) - 3 * unit.span - 3, 0) for unit in axis)  # cages and broad ring systems
    long_core = max(anatomy.segments) >= 2 or (paired and axis[0].bend == 0 and anatomy.chains > 0)
    return straight and long_core and along >= max(8, 1.5 * across)


# The first rule that fits gives the shape. A new shape is one more rule, and a name in SHAPES.
SHAPE_RULES: list[tuple[str, Callable[[Anatomy], bool]]] = [
    ("disc", _is_flat_or_star),
    ("dimer", lambda anatomy: sum(rings >= 2 for rings in anatomy.segments) >= 2),
    ("disc", lambda anatomy: _is_branched(anatomy) and anatomy.chains >= 5),
    ("other", _is_branched),
    ("bent-core", _is_bent),
    ("rod", _is_rod),
]

"""The rings, links, ends and lateral groups of a molecule's rigid cores."""

import math
import re

from lcdesign.molecules import sterols
from lcdesign.molecules.anatomy import Substituent
from lcdesign.molecules.descriptors.parts.pieces import (
    LINK_PULL,
    PULL,
    RING_ATOM_PULL,
    Tally,
    Values,
    chain_parts,
    end_kind,
    lateral_size,
    link_parts,
    main_path,
    ring_parts,
    spacer_end,
)
from lcdesign.molecules.families import CHAIN, Build, Core
from lcdesign.molecules.standard import Molecule


class CoreCount:
    """Adds each core's parts to `values`, and sums its group dipoles along the axis on the way."""

    def __init__(self, molecule: Molecule, build: Build, values: Values) -> None:
        self.molecule, self.build, self.anatomy, self.values = molecule, build, build.anatomy, values
        self.dipole = 0.0

    def add(self, tally: Tally, weight: float) -> None:
        values = self.values
        for name, count in tally:
            values[name] += weight * count

    def core(self, core: Core, share: float) -> None:
        values, anatomy, labels = self.values, self.anatomy, self.molecule.labels
        weight = share * core.straightness * (2 if self.build.paired and len(self.build.cores) == 1 else 1)
        self.dipole, was_aromatic, run = 0.0, False, 0
        for place in range(core.start, core.stop):
            unit = anatomy.axis[place]
            own = tuple([labels[atom] for atom in unit.atoms])
            aromatic, tally = ring_parts(own, len(unit.rings), unit.span)
            if place in self.build.sterols:
                self.sterol(place, weight)
            else:
                self.add(tally, weight)
                self.sides(core, place, weight, "n" in own or "O" in own)
            if place > core.start:
                link = anatomy.links[place - 1]
                self.add(link_parts(link, was_aromatic, aromatic), weight)
                self.dipole += link.direction * LINK_PULL.get(link.kind, 0)
                run = run + 1 if not link.length and aromatic and was_aromatic else 0
                values["link_teraryl"] += weight * (run > 1)
            was_aromatic = aromatic
        for side, place in ((0, core.start), (1, core.stop - 1)):
            self.end(side, place, weight)
        values["dipole"] += share * abs(self.dipole)
        values["bend"] += share * (1 - core.straightness)
        values["bend_rings"] += share * (1 - core.straightness) * core.rings

    def end(self, side: int, place: int, weight: float) -> None:
        values, anatomy, labels = self.values, self.anatomy, self.molecule.labels
        unit = anatomy.axis[place]
        root = unit.exit if side else unit.entry
        if place in self.build.sterols and root not in [self.build.sterols[place][n] for n in (2, 3, 4)]:
            return
        if place == (len(anatomy.axis) - 1 if side else 0):
            group = anatomy.ends[side].group
            kind = end_kind(group)
            self.add(chain_parts(group), weight)
            if kind == "hydrogen" and labels[root] == "n":
                kind = "pyridyl"
            elif kind == "conjugated" and (labels[root][0] == "C" or group.text.startswith("C#")):
                kind = "alkenyl"
            elif kind == "acid" or group.text == "C=C=C=(O)O=":
                values["end_acid"] += weight / 2
                values["end_conjugated"] += weight * (kind != "acid")
                return
        else:
            kind = spacer_end(anatomy.links[place if side else place - 1], 0 if side else -1)
        values[f"end_{kind}"] += weight
        self.dipole += PULL.get(kind, 0) * (1 if side else -1)
        if kind in ("alkoxy", "thioether", "amino", "hydroxyl") and labels[root][0] == "C":
            values["end_donor_on_saturated"] += weight
        if unit.bend and kind != "hydrogen" and place not in self.build.sterols:
            values["end_off_axis"] += weight * (unit.bend / 60) ** 2

    def sides(self, core: Core, place: int, weight: float, has_foreign_atoms: bool) -> None:
        anatomy, values, labels = self.anatomy, self.values, self.molecule.labels
        unit = anatomy.axis[place]
        laterals = anatomy.laterals(unit) if unit.substituents else []
        if not (laterals or has_foreign_atoms):
            return
        steps = unit.steps(self.molecule.neighbours)
        meets = [
            anatomy.links[place - 1].kind if place > core.start else "end",
            anatomy.links[place].kind if place < core.stop - 1 else "end",
        ]

        def beside(atom: int) -> list[str]:
            return [meets[side] for side in (0, 1) if steps[side][atom] == 1]

        def along(atom: int) -> float:
            ahead = steps[0][atom] - steps[1][atom]
            return math.copysign(1 if abs(ahead) == unit.span > 1 else 0.5, ahead) if ahead else 0

        for atom in unit.atoms if has_foreign_atoms else ():
            self.dipole += RING_ATOM_PULL.get(labels[atom], 0) * along(atom)
            values["ring_flattening_nitrogen"] += weight * (labels[atom] == "n" and "direct" in beside(atom))
        is_apex = unit.bend >= 55 and core.start < place < core.stop - 1
        laterals.sort(key=lambda lateral: -lateral_size(lateral.group))
        for rank, lateral in enumerate(laterals):
            group, near = lateral.group, beside(lateral.root)
            size = lateral_size(group)
            self.dipole += PULL.get(group.kind, 0) * along(lateral.root)
            if is_apex:
                values["apex_" + ("tip", "flank", "inner")[len(near)]] += size
                if len(near) == 1:
                    values["apex_flank_carbonyl"] += size * self._meets_carbon(place, steps[0][lateral.root] != 1)
            elif group.kind == "hydroxyl" and {"imine", "azo", "ester"}.intersection(near):
                values["lateral_chelated_hydroxyl"] += weight
            elif group.kind == "fluoro":
                where = "twisting" if "direct" in near else "by_end" if "end" in near else "by_link"
                values[f"lateral_fluoro_{where}"] += weight
                values["lateral_shadowed"] += weight * size * self._is_shadowed(lateral, laterals[:rank])
            elif group.length >= CHAIN and "end" in near and self._ends_in_chain(place):
                values["lateral_second_tail" if rank == 0 else "lateral_third_tail"] += weight
            else:
                values["lateral_bulk" if rank == 0 else "lateral_further_bulk"] += weight * size
                values["lateral_twisting_bulk"] += weight * min(size, 1.5) * ("direct" in near)
                values["lateral_bulk_by_end"] += weight * size * ("end" in near)
                values["lateral_polar"] += weight * (PULL.get(group.kind, 0) > 1.5)
                values["lateral_tail"] += weight * max(group.length - 3, 0) ** 0.5

    def _ends_in_chain(self, place: int) -> bool:
        unit = self.anatomy.axis[place]
        return any(end.root in unit.atoms and end.group.length >= CHAIN for end in self.anatomy.ends)

    def _meets_carbon(self, place: int, on_exit: bool) -> bool:
        atoms = self.anatomy.link_atoms[place if on_exit else place - 1]
        return bool(atoms) and self.molecule.labels[atoms[0 if on_exit else -1]][0] == "C"

    def _is_shadowed(self, lateral: Substituent, larger: list[Substituent]) -> bool:
        """Next to another lateral group, it does not broaden the molecule further."""
        return any(other.root in self.molecule.neighbours[lateral.root] for other in larger)

    def sterol(self, place: int, weight: float) -> None:
        values, labels, atoms = self.values, self.molecule.labels, self.build.sterols[place]
        number_of = {atom: number for number, atom in atoms.items()}
        unit = self.anatomy.axis[place]
        values["sterol"] += weight
        double = {number for number, atom in atoms.items() if labels[atom] != "C" and number != 17}
        values["sterol_saturated"] += weight * (not double)
        values["sterol_other_double_bond"] += weight * bool(double - {5, 6, 7, 8})
        values["sterol_seven_ene"] += weight * (7 in double)
        tail = None
        for one in unit.substituents:
            number = number_of[one.root]
            if number == 17 and (tail is None or one.group.length > tail.length):
                tail = one.group
            elif number not in (3, 10, 13):
                values["sterol_extra_group"] += weight
        if tail is not None or unit.arms < 2:
            path = main_path(tail.text) if tail else []
            foreign = [p for p, (atom, sides) in enumerate(path) if re.search("[ONS]", atom + "".join(sides))]
            values["sterol_short_tail"] += weight * max(6 - len(path), 0) / 3
            values["sterol_polar_tail"] += weight * sum(1.0 if p < 2 else 0.4 for p in foreign[:2])
            values["sterol_unbranched_c20"] += weight * (not path or path[0] != ("C", ["C"]))
            values["sterol_broad_tail"] += weight * sum(bool(sides) for _, sides in path[1:4])
        if "@" in self.molecule.smiles:
            values["sterol_inverted"] += weight * min(len(sterols.inverted_centres(self.molecule.mol)), 2)

"""The mesogen descriptors that need no conformer: core, links, lateral and terminal groups, and chains."""

import cmath
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from lcdesign.molecules.anatomy import CHAIN_ATOMS, Anatomy, Unit
from lcdesign.molecules.descriptors.meanings import LATERAL_KINDS, MEANINGS
from lcdesign.molecules.descriptors.order_rules import OrderRules
from lcdesign.molecules.standard import Molecule

# A rough ranking of how strongly a group withdraws electrons, with cyano as 1. These are no measurements.
_POLAR = {
    "cyano": 1.0, "nitro": 1.0, "isothiocyanate": 0.8, "trifluoromethyl": 0.7, "trifluoromethoxy": 0.6, "acyl": 0.7,
    "carboxylate": 0.4, "fluoro": 0.4, "halogen": 0.4,
}  # fmt: skip
_ZEROS = dict.fromkeys(MEANINGS, 0.0)
_CONJUGATING = {"direct", "imine", "azo", "ethene", "ethyne", "conjugated"}


class Description(NamedTuple):
    values: dict[str, float]
    words: list[str]  # for the parts in their places, to be counted as a fingerprint


@lru_cache(maxsize=4096)
def _ring_kind(labels: tuple[str, ...], rings: int) -> tuple[str, int, int]:
    """The kind of a ring system, and its numbers of aromatic and of nitrogen atoms."""
    symbols = [label.strip("[")[0] for label in labels]
    aromatic = sum(symbol.islower() for symbol in symbols)
    carbon_only = all(symbol in "cC" for symbol in symbols)
    if rings > 1:
        kind = "fused_aromatic" if 2 * aromatic > len(symbols) else "fused_saturated"
    elif aromatic:
        kind = "azole" if len(symbols) == 5 else "benzene" if carbon_only else "azine"
    else:
        kind = "other" if len(symbols) != 6 else "cyclohexane" if carbon_only else "oxane"
    return kind, aromatic, sum(symbol in "nN" for symbol in symbols)


def describe(molecule: Molecule, anatomy: Anatomy, rules: OrderRules) -> Description:
    """Every descriptor in `MEANINGS`, by name."""
    key = molecule.key
    values = _ZEROS | {"heavy_atoms": len(molecule.labels), f"shape_{anatomy.shape}": 1}
    if "[" in key:
        values["charged_atoms"] = key.count("+") + key.count("-]") - 2 * key.count("[O-]")
    if not anatomy.units:
        return Description(values, [])
    rings, kinds = _rings(molecule, anatomy)
    core = _core(molecule, anatomy, kinds)
    laterals, ends = _laterals(molecule, anatomy, kinds, core.values), _ends(molecule, anatomy, kinds, core.values)
    for part in (rings, core.values, laterals.values, ends.values, _chains(molecule, anatomy, core.values)):
        values.update(part)
    values.update(rules.descriptors(values, anatomy, kinds))
    return Description(values, core.words + laterals.words + ends.words)


def _rings(molecule: Molecule, anatomy: Anatomy) -> tuple[dict[str, float], list[str]]:
    """Also returns the kind of each ring system on the axis."""
    values: dict[str, float] = defaultdict(float, core_rings=len(molecule.rings))
    labels, kinds = molecule.labels, {}
    for unit in anatomy.units:
        kind, aromatic, nitrogens = _ring_kind(tuple([labels[atom] for atom in unit.atoms]), len(unit.rings))
        kinds[id(unit)] = kind
        values[f"rings_{kind}"] += 1
        values["aromatic_fraction"] += aromatic / len(labels)
        values["ring_nitrogens"] += nitrogens
        values["largest_fused"] = max(values["largest_fused"], len(unit.rings))
    return values, [kinds[id(unit)] for unit in anatomy.axis]


def _core(molecule: Molecule, anatomy: Anatomy, kinds: list[str]) -> Description:
    values, words = found = Description(defaultdict(float), [])
    axis, links = anatomy.axis, anatomy.links
    values["axis_units"], values["side_units"] = len(axis), len(anatomy.units) - len(axis)
    centre = anatomy.apex if anatomy.apex >= 0 else (len(axis) - 1) / 2
    length = rigid = conjugated = 0
    reach, heading = 0j, 0.0
    for index, unit in enumerate(axis):
        if index:
            link = links[index - 1]
            step = link.length + 1
            length, rigid = length + step, 0 if link.kind == "spacer" else rigid + step
            conjugated = conjugated + step if link.kind in _CONJUGATING and conjugated else 0
            reach += cmath.rect(step, heading)
            heading += link.length % 2 * math.pi / 3
        turn = math.radians(unit.bend)
        reach += cmath.rect(unit.span, heading + turn / 2)
        heading += turn
        length, rigid = length + unit.span, rigid + unit.span
        is_aromatic = kinds[index] in ("benzene", "azine", "azole", "fused_aromatic")
        conjugated = conjugated + unit.span if is_aromatic else 0
        values["rigid_length"] = max(values["rigid_length"], rigid)
        values["conjugated_length"] = max(values["conjugated_length"], conjugated)
        words.append(f"ring {kinds[index]} {unit.bend:.0f}")
    values["core_length"], values["total_bend"] = length, math.degrees(heading)
    values["core_straightness"] = abs(reach) / length if length else 1
    paired = any(end.group.kind == "acid" for end in anatomy.ends)
    values["paired_length"] = 2 * values["rigid_length"] + 6 if paired else values["rigid_length"]
    flexible, forward, backward = 0, 0, 0
    for index, link in enumerate(links):
        values[f"links_{link.kind}"] += 1
        side = centre - index - 0.5
        inward = link.direction * ((side > 0) - (side < 0))
        forward, backward = forward + (link.direction > 0), backward + (link.direction < 0)
        if link.kind in ("ester", "imine"):
            values[f"{link.kind}s_inward"] += inward > 0
        if link.kind == "spacer":
            flexible += link.length
            values["spacer_length"] = max(values["spacer_length"], link.length)
            values["spacer_odd"] += link.length % 2
        if anatomy.apex >= 0:
            values["apex_carbonyls"] += abs(side) < 1 and inward < 0
            words.append(f"arm {abs(side)} {link.kind} {inward}")
        pair = kinds[index : index + 2]
        words.append(f"link {link.kind} {pair[:: link.direction] if link.direction else sorted(pair)}")
    values["links_opposed"] = min(forward, backward)
    values["rigid_fraction"] = (len(anatomy.scaffold) - flexible) / len(molecule.labels)
    values["symmetric_core"] = kinds == kinds[::-1] and all(
        a.kind == b.kind and a.direction == -b.direction for a, b in zip(links, reversed(links))
    )
    if anatomy.apex >= 0:
        values["core_bend"] = axis[anatomy.apex].bend
        values["arm_difference"] = abs(len(axis) - 1 - 2 * anatomy.apex)
    return found


def _laterals(molecule: Molecule, anatomy: Anatomy, kinds: list[str], core: Mapping[str, float]) -> Description:
    values, words = found = Description(defaultdict(float), [])
    last = len(anatomy.axis) - 1
    for index, unit in enumerate(anatomy.axis):
        laterals = anatomy.laterals(unit) if unit.substituents else None
        if not laterals:
            continue
        steps = unit.steps(molecule.neighbours)
        meets = [
            "end" if index == 0 else anatomy.links[index - 1].kind,
            "end" if index == last else anatomy.links[index].kind,
        ]
        for lateral in laterals:
            group = lateral.group
            if group.length > CHAIN_ATOMS:
                values["lateral_chains"] += 1
                continue
            kind = LATERAL_KINDS.get(group.kind, "other")
            values[f"lateral_{kind}"] += 1
            values["lateral_bulk"] += group.bulk
            values["lateral_largest"] = max(values["lateral_largest"], group.bulk)
            beside = [meets[side] for side in (0, 1) if steps[side][lateral.root] == 1]
            if index == anatomy.apex:
                place = ("tip", "flank", "inner")[len(beside)]
                values[f"apex_{place}_bulk"] += group.bulk
                values["apex_twisting_bulk"] += group.bulk * sum(
                    molecule.labels[atoms[end]][0] == "C"
                    for side, atoms, end in ((0, anatomy.link_atoms[index - 1], -1), (1, anatomy.link_atoms[index], 0))
                    if atoms and steps[side][lateral.root] == 1
                )
                values["apex_mismatch"] += group.bulk * (core["links_ester"] - core["esters_inward"])
                values["apex_polarity"] += _POLAR.get(group.kind, 0)
                words += [f"apex {place}", f"apex {place} {group.text}"]
                continue
            values["lateral_inner_bulk"] += group.bulk * (0 < index < last)
            for what in beside:
                values["lateral_" + {"direct": "twisting", "end": "beside_end"}.get(what, "beside_link")] += group.bulk
            words.append(f"lateral {kind} {kinds[index]} {sorted(beside)}")
        values["lateral_both_sides"] += _on_both_sides(unit, [s.root for s in laterals], steps[0])
    values["lateral_per_ring"] = values["lateral_bulk"] / len(molecule.rings)
    return found


def _on_both_sides(unit: Unit, roots: list[int], from_entry: dict[int, int]) -> bool:
    if len(unit.rings) > 1 or len(roots) < 2:
        return False
    ring = unit.rings[0]
    start = ring.index(unit.entry)
    return len({(ring.index(root) - start) % len(ring) == from_entry[root] for root in roots}) > 1


def _ends(molecule: Molecule, anatomy: Anatomy, kinds: list[str], core: Mapping[str, float]) -> Description:
    values, words = found = Description(defaultdict(float), [])
    for end, ring in zip(anatomy.ends, (kinds[0], kinds[-1])):
        group = end.group
        values[f"end_{group.kind}"] += 1
        values["end_polarity"] += _POLAR.get(group.kind, 0)
        values["end_on_saturated"] += molecule.labels[end.root][0].isupper()
        values["end_on_azine"] += ring == "azine"
        values["end_beside_nitrogen"] += any(molecule.labels[atom] == "n" for atom in molecule.neighbours[end.root])
        if group.length > 1 and group.methylenes:
            values["chain_parity"] += (-1) ** group.length * 3 / (group.length + 1)
        words += [f"end {group.kind}", f"end {group.kind} {ring}"]
    head, tail = (end.group for end in anatomy.ends)
    pull = [_POLAR.get(group.kind, -0.3 * (group.kind == "alkoxy")) for group in (head, tail)]
    values["links_to_acceptor"] = sum(link.direction for link in anatomy.links) * (
        (pull[1] > pull[0]) - (pull[1] < pull[0])
    )
    for group, link, outward in ((head, anatomy.links[:1], -1), (tail, anatomy.links[-1:], 1)):
        words += [f"end {group.kind} after {near.kind} {near.direction * outward}" for near in link if near.direction]
    values["chain_short"], values["chain_long"] = short, long = sorted((head.length, tail.length))
    values["chain_short_inverse"], values["chain_long_inverse"] = 3 / (short + 3), 3 / (long + 3)
    values["total_length"] = total = core["core_length"] + short + long
    values["aspect"] = total * total / len(molecule.labels)
    values["symmetric_ends"] = head.text == tail.text
    return found


def _chains(molecule: Molecule, anatomy: Anatomy, core: Mapping[str, float]) -> dict[str, float]:
    values: dict[str, float] = defaultdict(float)
    groups = [substituent.group for unit in anatomy.units for substituent in unit.substituents]
    values["hydrogen_donors"] = sum([group.donors for group in groups]) + core["links_amide"]
    values["hydrogen_bond_donors"] = sum([group.hydrogen_bond_donors for group in groups]) + core["links_amide"]
    chains = [group for group in groups if group.length >= CHAIN_ATOMS]
    if not chains:
        return values
    lengths = [chain.length for chain in chains]
    values.update(chains=len(chains), chain_mean=sum(lengths) / len(chains), chain_spread=max(lengths) - min(lengths))
    share = 2 / max(len(chains), 2)  # so that six chains on a disc count like two on a rod
    for chain in chains:
        values["chain_fraction"] += chain.methylenes / len(molecule.labels)
        values["chain_branches"] += share * chain.branches
        values["chain_ethers"] += share * chain.ethers
        values["chain_carbonyls"] += share * chain.carbonyls
        values["chain_fluorines"] += share * chain.fluorines**0.5
        values["chain_polar_ends"] += share * chain.polar_end
        if chain.unsaturation_at:
            values["chain_z_bonds"] += share * chain.z_bonds
            values["chain_multiple_bonds"] += share * chain.multiple_bonds
            values["chain_z_parity" if chain.z_bonds else "chain_e_parity"] += share * (-1) ** chain.unsaturation_at
    return values

"""The mesogen descriptors that need no conformer: core, links, lateral and terminal groups, and chains."""

import cmath
import math
from functools import lru_cache

from lcdesign.molecules.anatomy import CHAIN_ATOMS, SHAPES, Anatomy, Unit, distances
from lcdesign.molecules.descriptors.order_rules import order_terms
from lcdesign.molecules.groups import GROUP_KINDS, LINK_KINDS, Group
from lcdesign.molecules.standard import Molecule

RING_KINDS = ("benzene", "azine", "azole", "cyclohexane", "oxane", "fused_aromatic", "fused_saturated", "other")
_POLAR = {
    "cyano": 1.0,
    "nitro": 1.0,
    "isothiocyanate": 0.8,
    "trifluoromethyl": 0.7,
    "trifluoromethoxy": 0.6,
    "acyl": 0.7,
    "carboxylate": 0.4,
    "fluoro": 0.4,
    "halogen": 0.4,
}
_LATERAL_KINDS = {
    "fluoro": "fluoro",
    "halogen": "halogen",
    "methyl": "methyl",
    "cyano": "polar",
    "nitro": "polar",
    "hydroxyl": "hydroxyl",
}

MEANINGS = {
    "heavy_atoms": "atoms other than hydrogen",
    "core_rings": "rings",
    "axis_units": "ring systems along the long axis",
    "side_units": "ring systems off the long axis",
    "largest_fused": "rings in the largest fused system",
    "core_length": "bonds along the core, end ring to end ring",
    "rigid_length": "bonds along the longest part of the core without a spacer",
    "paired_length": "the same, doubled for an acid that pairs by hydrogen bonds",
    "conjugated_length": "bonds along the longest conjugated part of the core",
    "core_straightness": "end-to-end distance of the core over its contour length",
    "total_length": "bonds from one chain end to the other",
    "aspect": "total length over atoms per bond of that length",
    "rigid_fraction": "share of atoms in rings and rigid links",
    "aromatic_fraction": "share of atoms that are aromatic",
    "ring_nitrogens": "nitrogen atoms in rings",
    **{f"rings_{kind}": f"{kind.replace('_', ' ')} ring systems" for kind in RING_KINDS},
    **{f"links_{kind}": f"{kind} links on the axis" for kind in LINK_KINDS},
    "esters_inward": "esters whose single-bonded oxygen faces the centre",
    "imines_inward": "imines whose nitrogen faces the centre",
    "links_to_acceptor": "polar links whose O or N faces the more electron-withdrawing end, less those that face away",
    "links_opposed": "pairs of polar links that point opposite ways",
    "spacer_length": "atoms in the longest flexible spacer",
    "spacer_odd": "spacers with an odd number of atoms",
    "core_bend": "largest turn of the axis in an inner ring, degrees",
    "total_bend": "sum of the axis's turns, degrees",
    "arm_difference": "difference in ring systems between the two arms of a bent core",
    "apex_carbonyls": "links that meet the bending ring with a carbon",
    "apex_inner_bulk": "bulk on the bending ring, inside the bend (position 2)",
    "apex_flank_bulk": "bulk on the bending ring, beside an arm (positions 4 and 6)",
    "apex_twisting_bulk": "bulk on the bending ring, beside an arm that starts with a carbon",
    "apex_mismatch": "bulk on the bending ring, times the esters whose carbonyl faces the centre",
    "apex_tip_bulk": "bulk on the tip of the bending ring (position 5)",
    "apex_polarity": "polarity of the groups on the bending ring",
    **{f"lateral_{k}": f"lateral {k} groups" for k in (*dict.fromkeys(_LATERAL_KINDS.values()), "other")},
    "lateral_bulk": "bulk of all small lateral groups",
    "lateral_largest": "bulk of the largest small lateral group",
    "lateral_per_ring": "lateral bulk per ring",
    "lateral_inner_bulk": "lateral bulk on inner rings",
    "lateral_twisting": "lateral bulk next to a ring-ring bond",
    "lateral_beside_link": "lateral bulk next to a linking group",
    "lateral_beside_end": "lateral bulk next to a terminal group",
    "lateral_both_sides": "rings with lateral groups on both sides",
    "lateral_chains": "chains that are not terminal groups",
    **{f"end_{kind}": f"terminal {kind} groups" for kind in GROUP_KINDS},
    "end_polarity": "polarity of the terminal groups",
    "end_on_saturated": "terminal groups on saturated rings",
    "end_beside_nitrogen": "terminal groups next to a ring nitrogen",
    "end_on_azine": "terminal groups on aromatic rings with nitrogen",
    "chain_short": "length of the shorter terminal group",
    "chain_long": "length of the longer terminal group",
    "chain_short_inverse": "reciprocal length of the shorter terminal group",
    "chain_long_inverse": "reciprocal length of the longer terminal group",
    "chain_parity": "odd-even term of the terminal chains, fading with length",
    "chains": "chains of three or more atoms",
    "chain_mean": "mean length of all chains",
    "chain_spread": "longest less shortest chain",
    "chain_fraction": "share of atoms that are chain methylene or methyl",
    "chain_branches": "methyl branches in chains",
    "chain_z_bonds": "Z double bonds in chains",
    "chain_multiple_bonds": "other carbon-carbon multiple bonds in chains",
    "chain_z_parity": "odd-even term of a Z bond's place in its chain",
    "chain_e_parity": "odd-even term of another multiple bond's place in its chain",
    "chain_ethers": "ether oxygens inside chains",
    "chain_carbonyls": "carbonyl groups in chains",
    "chain_fluorines": "fluorine atoms in chains, square root",
    "chain_polar_ends": "chains that end in a halogen or cyano group",
    "hydrogen_donors": "OH and NH groups outside rings",
    "symmetric_core": "whether the core reads the same from both ends",
    "symmetric_ends": "whether the two terminal groups are the same",
    "charged_atoms": "charged atoms, nitro groups aside",
    "order_core": "how strongly the rings and links favour order, in benzene rings (a rule of thumb)",
    "order_ends": "the same for the terminal groups",
    "order_lateral": "the same for the lateral groups",
    "order_short_chains": "the order's share that short chains leave undiluted",
    "order": "the three together, levelling off for long cores and diluted by long chains",
    **{f"shape_{shape}": f"whether the shape is {shape}" for shape in SHAPES},
}
NAMES = tuple(MEANINGS)
_ZEROS = dict.fromkeys(NAMES, 0.0)
_CONJUGATING = {"direct", "imine", "azo", "ethene", "ethyne", "conjugated"}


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


def mesogen_features(molecule: Molecule, anatomy: Anatomy) -> tuple[list[float], list[str]]:
    """The values of `NAMES`, and words for the molecule's parts in their places."""
    f = _ZEROS.copy()
    labels = molecule.labels
    words: list[str] = []
    f["heavy_atoms"] = len(labels)
    f[f"shape_{anatomy.shape}"] = 1
    if "[" in molecule.key:
        f["charged_atoms"] = molecule.key.count("+") + molecule.key.count("-]") - 2 * molecule.key.count("[O-]")
    if anatomy.units:
        kinds = {}
        for unit in anatomy.units:
            kind, aromatic, nitrogens = _ring_kind(tuple([labels[atom] for atom in unit.atoms]), len(unit.rings))
            kinds[id(unit)] = kind
            f[f"rings_{kind}"] += 1
            f["aromatic_fraction"] += aromatic / len(labels)
            f["ring_nitrogens"] += nitrogens
            f["largest_fused"] = max(f["largest_fused"], len(unit.rings))
        f["core_rings"] = len(molecule.rings)
        axis_kinds = [kinds[id(unit)] for unit in anatomy.axis]
        _core(f, words, anatomy, axis_kinds)
        _laterals(f, words, molecule, anatomy, axis_kinds)
        _ends(f, words, molecule, anatomy, axis_kinds)
        _chains(f, [s.group for unit in anatomy.units for s in unit.substituents])
        f["order_core"], f["order_ends"], f["order_lateral"], f["order"] = order_terms(f, anatomy, axis_kinds)
        f["order_short_chains"] = f["order"] * f["chain_long_inverse"]
    return list(f.values()), words


def _core(f: dict[str, float], words: list[str], anatomy: Anatomy, kinds: list[str]) -> None:
    axis, links = anatomy.axis, anatomy.links
    f["axis_units"], f["side_units"] = len(axis), len(anatomy.units) - len(axis)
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
        f["rigid_length"] = max(f["rigid_length"], rigid)
        f["conjugated_length"] = max(f["conjugated_length"], conjugated)
        words.append(f"ring {kinds[index]} {unit.bend:.0f}")
    f["core_length"], f["total_bend"] = length, math.degrees(heading)
    f["core_straightness"] = abs(reach) / length if length else 1
    paired = any(end.group.kind == "acid" for end in anatomy.ends)
    f["paired_length"] = 2 * f["rigid_length"] + 6 if paired else f["rigid_length"]
    flexible, forward, backward = 0, 0, 0
    for index, link in enumerate(links):
        f[f"links_{link.kind}"] += 1
        side = centre - index - 0.5
        inward = link.direction * ((side > 0) - (side < 0))
        forward, backward = forward + (link.direction > 0), backward + (link.direction < 0)
        if link.kind in ("ester", "imine"):
            f[f"{link.kind}s_inward"] += inward > 0
        if link.kind == "spacer":
            flexible += link.length
            f["spacer_length"] = max(f["spacer_length"], link.length)
            f["spacer_odd"] += link.length % 2
        if anatomy.apex >= 0:
            f["apex_carbonyls"] += abs(side) < 1 and inward < 0
            words.append(f"arm {abs(side)} {link.kind} {inward}")
        pair = kinds[index : index + 2]
        words.append(f"link {link.kind} {pair[:: link.direction] if link.direction else sorted(pair)}")
    f["links_opposed"] = min(forward, backward)
    f["rigid_fraction"] = (len(anatomy.scaffold) - flexible) / f["heavy_atoms"]
    f["symmetric_core"] = kinds == kinds[::-1] and all(
        a.kind == b.kind and a.direction == -b.direction for a, b in zip(links, reversed(links))
    )
    if anatomy.apex >= 0:
        f["core_bend"] = axis[anatomy.apex].bend
        f["arm_difference"] = abs(len(axis) - 1 - 2 * anatomy.apex)


def _laterals(f: dict[str, float], words: list[str], molecule: Molecule, anatomy: Anatomy, kinds: list[str]) -> None:
    last = len(anatomy.axis) - 1
    for index, unit in enumerate(anatomy.axis):
        laterals = anatomy.laterals(unit) if unit.substituents else None
        if not laterals:
            continue
        steps = [distances(molecule.neighbours, unit.atoms, atom) for atom in (unit.entry, unit.exit)]
        meets = [
            "end" if index == 0 else anatomy.links[index - 1].kind,
            "end" if index == last else anatomy.links[index].kind,
        ]
        for lateral in laterals:
            group = lateral.group
            if group.length > CHAIN_ATOMS:
                f["lateral_chains"] += 1
                continue
            kind = _LATERAL_KINDS.get(group.kind, "other")
            f[f"lateral_{kind}"] += 1
            f["lateral_bulk"] += group.bulk
            f["lateral_largest"] = max(f["lateral_largest"], group.bulk)
            beside = [meets[side] for side in (0, 1) if steps[side][lateral.root] == 1]
            if index == anatomy.apex:
                place = ("tip", "flank", "inner")[len(beside)]
                f[f"apex_{place}_bulk"] += group.bulk
                f["apex_twisting_bulk"] += group.bulk * sum(
                    molecule.labels[atoms[end]][0] == "C"
                    for side, atoms, end in ((0, anatomy.link_atoms[index - 1], -1), (1, anatomy.link_atoms[index], 0))
                    if atoms and steps[side][lateral.root] == 1
                )
                f["apex_mismatch"] += group.bulk * (f["links_ester"] - f["esters_inward"])
                f["apex_polarity"] += _POLAR.get(group.kind, 0)
                words += [f"apex {place}", f"apex {place} {group.text}"]
                continue
            f["lateral_inner_bulk"] += group.bulk * (0 < index < last)
            for what in beside:
                f["lateral_" + {"direct": "twisting", "end": "beside_end"}.get(what, "beside_link")] += group.bulk
            words.append(f"lateral {kind} {kinds[index]} {sorted(beside)}")
        f["lateral_both_sides"] += _on_both_sides(unit, [s.root for s in laterals], steps[0])
    f["lateral_per_ring"] = f["lateral_bulk"] / f["core_rings"]


def _on_both_sides(unit: Unit, roots: list[int], from_entry: dict[int, int]) -> bool:
    if len(unit.rings) > 1 or len(roots) < 2:
        return False
    ring = unit.rings[0]
    start = ring.index(unit.entry)
    return len({(ring.index(root) - start) % len(ring) == from_entry[root] for root in roots}) > 1


def _ends(f: dict[str, float], words: list[str], molecule: Molecule, anatomy: Anatomy, kinds: list[str]) -> None:
    for end, ring in zip(anatomy.ends, (kinds[0], kinds[-1])):
        group = end.group
        f[f"end_{group.kind}"] += 1
        f["end_polarity"] += _POLAR.get(group.kind, 0)
        f["end_on_saturated"] += molecule.labels[end.root][0].isupper()
        f["end_on_azine"] += ring == "azine"
        f["end_beside_nitrogen"] += any(molecule.labels[atom] == "n" for atom in molecule.neighbours[end.root])
        if group.length > 1 and group.methylenes:
            f["chain_parity"] += (-1) ** group.length * 3 / (group.length + 1)
        words += [f"end {group.kind}", f"end {group.kind} {ring}"]
    head, tail = (end.group for end in anatomy.ends)
    pull = [_POLAR.get(group.kind, -0.3 * (group.kind == "alkoxy")) for group in (head, tail)]
    f["links_to_acceptor"] = sum(link.direction for link in anatomy.links) * ((pull[1] > pull[0]) - (pull[1] < pull[0]))
    for group, link, outward in ((head, anatomy.links[:1], -1), (tail, anatomy.links[-1:], 1)):
        words += [f"end {group.kind} after {near.kind} {near.direction * outward}" for near in link if near.direction]
    f["chain_short"], f["chain_long"] = short, long = sorted((head.length, tail.length))
    f["chain_short_inverse"], f["chain_long_inverse"] = 3 / (short + 3), 3 / (long + 3)
    f["total_length"] = total = f["core_length"] + short + long
    f["aspect"] = total * total / f["heavy_atoms"]
    f["symmetric_ends"] = head.text == tail.text


def _chains(f: dict[str, float], groups: list[Group]) -> None:
    f["hydrogen_donors"] = sum([group.donors for group in groups]) + f["links_amide"]
    chains = [group for group in groups if group.length >= CHAIN_ATOMS]
    if not chains:
        return
    lengths = [chain.length for chain in chains]
    f["chains"], f["chain_mean"], f["chain_spread"] = (
        len(chains),
        sum(lengths) / len(chains),
        max(lengths) - min(lengths),
    )
    share = 2 / max(len(chains), 2)  # so that six chains on a disc count like two on a rod
    for chain in chains:
        f["chain_fraction"] += chain.methylenes / f["heavy_atoms"]
        f["chain_branches"] += share * chain.branches
        f["chain_ethers"] += share * chain.ethers
        f["chain_carbonyls"] += share * chain.carbonyls
        f["chain_fluorines"] += share * chain.fluorines**0.5
        f["chain_polar_ends"] += share * chain.polar_end
        if chain.unsaturation_at:
            f["chain_z_bonds"] += share * chain.z_bonds
            f["chain_multiple_bonds"] += share * chain.multiple_bonds
            f["chain_z_parity" if chain.z_bonds else "chain_e_parity"] += share * (-1) ** chain.unsaturation_at

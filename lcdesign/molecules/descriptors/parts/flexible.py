"""The spacers and tails around a molecule's cores."""

import math

from lcdesign.molecules.descriptors.parts.pieces import Values, chain_length, spacer_end
from lcdesign.molecules.families import CHAIN, Build, link_atoms

_STEROL_TAIL = 5  # atoms: the side chain belongs to the core, and counts as a plain pentyl


def count_spacers(build: Build, values: Values) -> None:
    joined = {core.stop - 1 for core in build.cores} & {core.start - 1 for core in build.cores}
    for place in build.spacers:
        link = build.anatomy.links[place]
        parity = (-1) ** link.length * 9 / max(link.length, 4)
        if place not in joined:
            values["pendant_ring"] += 1
            values["pendant_ring_even"] += parity
            continue
        share = 1 / len(joined)
        kinds = [spacer_end(link, side) for side in (0, -1)]
        sharp = sum({"alkyl": 0.5, "thioether": 0.7}.get(kind, 0) for kind in kinds)
        values["spacer_even"] += share * parity
        values["spacer_even_sharp"] += share * parity * sharp
        values["spacer_is_odd"] += share * (link.length % 2)
        values["spacer_is_odd_sharp"] += share * (link.length % 2) * sharp
        values["spacer_log_length"] += share * math.log(link.length / 9)
        values["spacer_kinks"] += share * sum(
            atom in ("O", "S", "N") or "(C" in atom for atom in link_atoms(link)[2:-2]
        )
    values["further_cores"] = min(len(build.cores) - 2, 2) if joined else 0


def _tail_lengths(build: Build) -> list[int]:
    anatomy = build.anatomy
    lengths = [chain_length(end.group) for end in anatomy.ends]
    for place in build.spacers:  # one that leads to a lone ring is a chain
        if place < build.cores[0].start or place >= build.cores[-1].stop - 1:
            lengths[place >= build.cores[0].start] += anatomy.links[place].length + 1
    if len(build.cores) == 1:
        side_chains = [atoms[17] for atoms in build.sterols.values()]
        lengths = [_STEROL_TAIL if end.root in side_chains else n for end, n in zip(anatomy.ends, lengths)]
    return [max(lengths)] * 2 if build.paired else lengths


def count_tails(build: Build, values: Values) -> None:
    anatomy, lengths = build.anatomy, _tail_lengths(build)
    short, long = sorted(lengths)
    inner = sum(anatomy.links[core.stop - 1].length for core in build.cores[:-1])
    cores = len(build.cores) or 1
    extra = max(build.end_chains - 2, 0) * long * 0.5 if short >= CHAIN else 0
    rings = sum(core.rings for core in build.cores) / cores * (1 + build.paired)
    values["flexible_atoms"] = (short + long + extra + inner) / cores
    values["rigid_rings"] = rings
    values["tail_log_long"] = math.log((long + 2) / 8)
    values["tail_log_both"] = math.log((short + long + 4) / 16)
    values["tail_none"] = math.exp(-max(long - 1, 0) / 2.5)
    values["tail_stubs"] = sum(math.exp(-(n - 1) / 1.5) for n in lengths if n)
    values["tail_waxy"] = (max(long - 10, 0) + max(short - 10, 0)) / 8
    values["tail_unequal"] = (long - short) / (long + short + 2) * (short > 0)
    values["tail_single"] = (short == 0) * min(long, 12) / 8
    values["tail_none_rings"] = values["tail_none"] * (min(rings, 5) - 2)
    values["tail_none_paired"] = values["tail_none"] * build.paired
    values["tail_log_short"] = math.log((short + 2) / 8) * (short > 0)
    values["tail_log_dimer"] = values["tail_log_long"] * (cores > 1)
    values["tail_log_bent"] = values["tail_log_both"] * values["bend"]
    values["no_core_fluorocarbon"] = (rings < 2) * values["fluorocarbon_root"]
    for end in anatomy.ends:
        if length := chain_length(end.group):
            on = "carbon" if end.group.kind in ("alkyl", "methyl") else "link"
            values[f"tail_on_{on}"] += math.log(length)
            values[f"tail_on_{on}_even"] += (-1) ** length
            values["tail_unsaturation_place"] += math.log1p(end.group.unsaturation_at)
    values["no_core"] = rings < 2
    values["tail_over_spacer"] = math.log((long + 2) / (inner / (cores - 1) + 2)) if cores > 1 else 0

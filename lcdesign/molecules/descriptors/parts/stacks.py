"""Molecules without a long axis: discs, and the polyols and amides that hydrogen bonds hold together."""

import math
import re
from collections import defaultdict

from lcdesign.molecules.descriptors.parts.pieces import PULL, Values, chain_length, chain_parts
from lcdesign.molecules.families import Build
from lcdesign.molecules.standard import Molecule


def count_disc(molecule: Molecule, build: Build, values: Values) -> None:
    anatomy, labels = build.anatomy, molecule.labels
    centre = max(anatomy.units, key=lambda unit: (len(unit.rings), unit.arms + len(unit.substituents)))
    groups = [s.group for unit in anatomy.units for s in unit.substituents]
    chains = [group for group in groups if chain_length(group) >= 3]
    lengths = [chain.length for chain in chains] or [1]
    mean = sum(lengths) / len(lengths)
    values["disc_log_core"] = math.log(len(centre.rings) / 4)
    values["disc_outer_rings"] = min((len(molecule.rings) - len(centre.rings)) / 6, 1.3) ** 0.5
    values["disc_small_centre"] = len(centre.rings) == 1 and not build.amides
    values["disc_propeller"] = len(centre.rings) == 1 and any(not link.length for link in anatomy.links[:3])
    values["disc_few_chains"] = max(6 - len(chains), 0) ** 0.7 * (len(centre.rings) < 5)
    values["disc_many_chains"] = max(len(chains) - 6, 0) ** 0.5
    values["disc_short_chains"] = math.exp(-(mean - 2) / 2)
    values["disc_log_chain"] = math.log(mean / 8)
    values["disc_uneven_chains"] = (max(lengths) - min(lengths)) / mean
    values["disc_polar_groups"] = sum(PULL.get(g.kind, 0) > 1.4 for g in groups) ** 0.5
    values["disc_crowded"] = max(len(centre.substituents) + centre.arms - 7, 0) * (len(centre.rings) > 1)
    values["disc_esters"] = sum(chain.kind in ("acyloxy", "carboxylate") for chain in chains) / len(lengths)
    values["disc_alkyls"] = sum(chain.kind == "alkyl" for chain in chains) / len(lengths)
    values["disc_ring_nitrogens"] = sum(labels[atom] == "n" for atom in centre.atoms) ** 0.5
    values["disc_amides"] = min(build.amides, 4)
    values["disc_loose_arms"] = float(any(link.kind in ("spacer", "odd") for link in anatomy.links))
    values["disc_rigid_arms"] = values["disc_outer_rings"] * (len(chains) <= 6)
    tally: Values = defaultdict(float)
    for chain in chains:
        for name, count in chain_parts(chain):
            tally[name] += count / len(chains)
    values["disc_branches"] = tally["chain_branch"] + tally["chain_ether"] + tally["chain_z_bond"]
    values["disc_fluorocarbon"] = tally["chain_fluorocarbon"]


def count_hydrogen_bonded(molecule: Molecule, build: Build, values: Values) -> None:
    runs = [len(run) for run in re.findall(r"C{4,}", molecule.key)]
    longest = max(runs, default=1)
    values["polyol_hydroxyls"] = min(build.hydroxyls, 6)
    values["polyol_log_chain"] = math.log((longest + 3 * len(molecule.rings)) / 12) * (build.hydroxyls > 1)
    values["polyol_further_chains"] = max(len(runs) - 1, 0) * (build.hydroxyls > 1)
    values["stack_amides"] = min(build.amides, 4)
    values["stack_log_chain"] = math.log(max(longest, 2) / 8) * (build.hydroxyls < 2)
    values["stack_short_chains"] = math.exp(-(longest - 1) / 3)
    values["polyol_rings"] = len(molecule.rings)

"""Counts of the parts that the field's rules of thumb speak of, for a molecule of any family.

A dimer counts the mean of its cores, a paired acid counts twice, and a bent core's parts count by its straightness.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lcdesign.molecules.descriptors.parts.cores import CoreCount
from lcdesign.molecules.descriptors.parts.flexible import count_spacers, count_tails
from lcdesign.molecules.descriptors.parts.meanings import FAMILY_PARTS, MEANINGS
from lcdesign.molecules.descriptors.parts.pieces import Values
from lcdesign.molecules.descriptors.parts.stacks import count_disc, count_hydrogen_bonded
from lcdesign.molecules.families import Build
from lcdesign.molecules.standard import Molecule

PREFIX = "part_"
PARTS = {PREFIX + name: meaning for name, meaning in MEANINGS.items()}
_ORDINARY_DIPOLE = 6.0  # debye; a cyano ester's


def count_parts(molecule: Molecule, build: Build) -> dict[str, float]:
    """By their names without the prefix. Those that are left out are zero."""
    values: Values = defaultdict(float)
    values[FAMILY_PARTS[build.family]] = 1
    values["amide_donors"], values["hydroxyl_donors"] = min(build.amides, 4), min(build.hydroxyls, 6)
    values["fluorocarbon_root"] = max(molecule.key.count("(F)(F)") - 1, 0) ** 0.5
    if build.family == "disc":
        count_disc(molecule, build, values)
    elif build.family == "hydrogen-bonded":
        count_hydrogen_bonded(molecule, build, values)
    elif build.cores:
        count, rings = CoreCount(molecule, build, values), sum([core.rings for core in build.cores])
        for core in build.cores:
            count.core(core, core.rings / rings)
        count_spacers(build, values)
        count_tails(build, values)
        values["side_rings"] = (len(build.anatomy.units) - len(build.anatomy.axis)) ** 0.5
        values["rod_like"] = 1
        values["dipole_excess"] = max(values["dipole"] - _ORDINARY_DIPOLE, 0)
    else:
        values["no_rings"], values["no_core_fluorocarbon"] = 1, values["fluorocarbon_root"]
    return values


def part_matrix(molecules: Sequence[Molecule], builds: Sequence[Build], names: Sequence[str]) -> np.ndarray:
    """A row for each molecule, and a column for each of these names from `PARTS`."""
    places = {name.removeprefix(PREFIX): place for place, name in enumerate(names)}
    counted = list(map(count_parts, molecules, builds))
    matrix = np.zeros((len(counted), len(names) + 1))
    columns = [places.get(name, -1) for values in counted for name in values]
    rows = np.repeat(np.arange(len(counted)), [len(values) for values in counted])
    matrix[rows, columns] = [count for values in counted for count in values.values()]
    return matrix[:, :-1]

"""Single reports of a measurement, and the one place where they are merged."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import OF_COMPOUNDS

PRESUMED = -1.0  # a merged class: taken to be negative, and never measured


class Measurement(NamedTuple):
    molecule: Molecule
    quantity: str
    value: float  # in the quantity's own unit; 1 or 0 for a class, and NaN for a compound that is only listed
    source: str
    citation: str = ""
    row: int = 0  # in the source's file
    bound: str = ""  # < or >, where the value is only a limit
    presumed: bool = False
    name: str = ""
    paper: str = ""  # where the source tells its papers apart
    phases: NamedPhases = NamedPhases()  # beside a class


@dataclass(frozen=True)
class Compounds:
    molecules: list[Molecule]  # each once, in a fixed order
    values: pd.DataFrame  # a row for each molecule, under its identity, and a column for each quantity
    reports: dict[tuple[str, str], list[Measurement]]  # by identity and quantity: what each value rests on
    conflicts: list[list[Measurement]]  # these gave no value

    @cached_property
    def evidence(self) -> list[list[Measurement]]:
        """For each molecule, its reports of every quantity."""
        found = defaultdict[str, list[Measurement]](list)
        for (identity, _), own in self.reports.items():
            found[identity] += own
        return [found[identity] for identity in self.values.index]

    @property
    def phases(self) -> list[NamedPhases]:
        return [NamedPhases.together(one.phases for one in own) for own in self.evidence]


def usual_scatter(quantity: str) -> float:
    return OF_COMPOUNDS[quantity].conflict


def merge(measurements: Iterable[Measurement], tolerance: Callable[[str], float] = usual_scatter) -> Compounds:
    """The median of each compound's reports, unless they differ by more than the `tolerance` for their quantity.

    A presumption falls to any other report of the compound, even one that only lists it.
    """
    measurements = list(measurements)
    reported = {one.molecule.identity for one in measurements if not one.presumed}
    molecules: dict[str, Molecule] = {}
    values: dict[str, dict[str, float]] = {}
    reports, conflicts = defaultdict(list), []
    for one in measurements:
        is_outranked = one.presumed and one.molecule.identity in reported
        if not is_outranked:
            molecules.setdefault(one.molecule.identity, one.molecule)
        values.setdefault(one.quantity, {})
        if not np.isnan(one.value) and not is_outranked:
            reports[one.molecule.identity, one.quantity].append(one)
    for (identity, quantity), own in reports.items():
        points = [one.value for one in own if not one.bound]
        if len(points) > 1 and max(points) - min(points) > tolerance(quantity):
            conflicts.append(own)
        elif points:
            values[quantity][identity] = PRESUMED if all(one.presumed for one in own) else median(points)
    order = sorted(molecules)
    return Compounds([molecules[key] for key in order], pd.DataFrame(values, order, dtype=float), reports, conflicts)

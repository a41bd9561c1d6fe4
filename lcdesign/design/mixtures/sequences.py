"""What a phase sequence tells of a component beyond its melting and clearing."""

from dataclasses import replace

import numpy as np

from lcdesign.formulation.eutectic import ZERO_C
from lcdesign.measurements.lab_sheet import LabSheet, Observed
from lcdesign.measurements.own import Measured
from lcdesign.phases.names import CRYSTAL
from lcdesign.quantities import CLEARING


def with_virtual_clearing(measured: Measured) -> Measured:
    """A virtual clearing point is extrapolated from mixtures, and so is just what a mixture needs."""
    virtual = (one.virtual if one else () for one in measured.sheet.sequences)
    found = Observed.exactly(np.array([max((phase.upper_c for phase in own), default=np.nan) for own in virtual]))
    if np.isnan(found.values).all():
        return measured
    stated = measured.observed.get(CLEARING.name, found)
    return replace(measured, observed=measured.observed | {CLEARING.name: stated.or_else(found)})


def solid_changes(sheet: LabSheet) -> np.ndarray:
    """For each row, the summed enthalpy and entropy of its changes from one crystal to another."""
    sums, masses = np.zeros((len(sheet.table), 2)), sheet.molar_masses() if any(sheet.sequences) else None
    for row, sequence in enumerate(sheet.sequences):
        crystals = (
            [one for one in sequence.phases if one.name == CRYSTAL] if sequence and not sequence.on_cooling else []
        )
        for phase in crystals[:-1]:
            value, unit = phase.enthalpy or (0.0, None)
            enthalpy = abs(unit.to_base(value, np.nan if masses is None else masses[row]) if unit else value)
            if not np.isnan(entropy := enthalpy / (phase.upper_c + ZERO_C)):
                sums[row] += enthalpy, entropy
    return sums

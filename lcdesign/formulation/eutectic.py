"""The ideal eutectic of Schröder and van Laar: an ideal melt, and crystals that do not mix.

Components lie along the last axis, so that one call serves many mixtures. Temperatures are in °C, enthalpies in kJ/mol.
"""

from typing import NamedTuple

import numpy as np

GAS_CONSTANT = 8.314462618e-3
ZERO_C = 273.15
_MOST_STEPS = 60


class Crystals(NamedTuple):
    melting: np.ndarray
    enthalpy: np.ndarray

    def solubility(self, celsius: np.ndarray | float) -> np.ndarray:
        """The mole fraction of each that a melt can hold."""
        kelvin = np.asarray(celsius)[..., None] + ZERO_C
        return np.exp(self.enthalpy / GAS_CONSTANT * (1 / (self.melting + ZERO_C) - 1 / kelvin))

    def freezing(self, mole_fractions: np.ndarray) -> np.ndarray:
        """Where each would start to crystallise. The highest of these is where melting ends."""
        with np.errstate(divide="ignore"):
            return 1 / (1 / (self.melting + ZERO_C) - GAS_CONSTANT * np.log(mole_fractions) / self.enthalpy) - ZERO_C

    def eutectic(self) -> tuple[np.ndarray, np.ndarray]:
        """The temperature at which the solubilities sum to 1, and those solubilities.

        The log of their sum is convex in 1/T, so Newton's method cannot overshoot from the lowest melting point.
        """
        slopes, starts = self.enthalpy / GAS_CONSTANT, 1 / (self.melting + ZERO_C)
        inverse = starts.max(axis=-1, keepdims=True)
        for _ in range(_MOST_STEPS):
            shares = np.exp(slopes * (starts - inverse))
            total = shares.sum(axis=-1, keepdims=True)
            if (total < 1 + 1e-9).all():
                break
            inverse = inverse + np.log(total) * total / (shares * slopes).sum(axis=-1, keepdims=True)
        return 1 / inverse[..., 0] - ZERO_C, shares / total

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
    # Of the changes from one crystal form to another below the melting point; zero where there are none.
    solid_enthalpy: np.ndarray | float = 0.0
    solid_entropy: np.ndarray | float = 0.0

    def _cold_form(self, where: np.ndarray | bool = True) -> "Crystals":
        """As it would melt without changing form. A melt holds less of it wherever it is the stable one."""
        enthalpy = self.enthalpy + where * self.solid_enthalpy
        entropy = self.enthalpy / (self.melting + ZERO_C) + where * self.solid_entropy
        return Crystals(enthalpy / entropy - ZERO_C, enthalpy)

    def freezing(self, mole_fractions: np.ndarray) -> np.ndarray:
        """Where each would start to crystallise. The highest of these is where melting ends."""
        with np.errstate(divide="ignore"):
            dilution = GAS_CONSTANT * np.log(mole_fractions)
        hot, cold = (1 / (1 / (one.melting + ZERO_C) - dilution / one.enthalpy) for one in (self, self._cold_form()))
        return np.maximum(hot, cold) - ZERO_C

    def eutectic(self) -> tuple[np.ndarray, np.ndarray]:
        """The temperature at which the solubilities sum to 1, and those solubilities."""
        is_cold, (celsius, shares) = np.array(False), self._of_one_form()
        for _ in range(_MOST_STEPS):  # each turn to the stable forms can only raise it
            is_stable = (np.asarray(celsius)[..., None] + ZERO_C) * self.solid_entropy < self.solid_enthalpy
            if (is_stable == is_cold).all():
                break
            is_cold, (celsius, shares) = is_stable, self._cold_form(is_stable)._of_one_form()
        return celsius, shares

    def _of_one_form(self) -> tuple[np.ndarray, np.ndarray]:
        """The log of their sum is convex in 1/T, so Newton's method cannot overshoot from the lowest melting point."""
        slopes, starts = self.enthalpy / GAS_CONSTANT, 1 / (self.melting + ZERO_C)
        inverse = starts.max(axis=-1, keepdims=True)
        for _ in range(_MOST_STEPS):
            shares = np.exp(slopes * (starts - inverse))
            total = shares.sum(axis=-1, keepdims=True)
            if (total < 1 + 1e-9).all():
                break
            inverse = inverse + np.log(total) * total / (shares * slopes).sum(axis=-1, keepdims=True)
        return 1 / inverse[..., 0] - ZERO_C, shares / total

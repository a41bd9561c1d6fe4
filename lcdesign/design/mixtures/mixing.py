"""From components to their mixture, with the components' uncertainty carried through."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lcdesign.design.judging import Facts
from lcdesign.design.mixtures.components import DEVIATIONS, Components
from lcdesign.errors import InputError
from lcdesign.formulation.eutectic import GAS_CONSTANT, ZERO_C, Crystals
from lcdesign.learn.intervals import LEVEL
from lcdesign.quantities import CLEARING, ENTHALPY, MELTING, OF_COMPOUNDS
from lcdesign.results import Estimate

_DRAWS = 2000
_COLDEST = -200.0
Values = dict[str, np.ndarray]


def mass_shares(fractions: np.ndarray, masses: np.ndarray) -> np.ndarray:
    return fractions * masses / (fractions * masses).sum(axis=-1, keepdims=True)


def _crystals(values: Values, solids: np.ndarray) -> Crystals:
    return Crystals(values[MELTING.name], values[ENTHALPY.name], solids[..., 0], solids[..., 1])


def _shares(name: str, fractions: np.ndarray, masses: np.ndarray | None) -> np.ndarray:
    """Clearing points add by moles. Δε and the like are extrapolated by mass, and add so."""
    return fractions if name == CLEARING.name or masses is None else mass_shares(fractions, masses)


def _averaged(values: Values, fractions: np.ndarray, masses: np.ndarray | None) -> Values:
    names = [name for name in values if name not in (MELTING.name, ENTHALPY.name)]
    return {name: (_shares(name, fractions, masses) * values[name]).sum(axis=-1) for name in names}


def _phases(components: Components, sets: Any, fractions: np.ndarray) -> Values:
    """A rough rule: the share of the molecules that have a phase."""
    return {kind: (fractions * chances[sets]).sum(axis=-1) for kind, chances in components.phases.items()}


def quick_facts(components: Components, sets: np.ndarray) -> Facts:
    """For the eutectic of each row of `sets`. Intervals are to first order, which is quick enough for a search."""
    values = {name: one.values[sets] for name, one in components.properties.items()}
    widths = {name: one.half_width[sets] for name, one in components.properties.items()}
    masses = None if components.masses is None else components.masses[sets]
    crystals = _crystals(values, components.solids[sets])
    melting, fractions = crystals.eutectic()
    kelvin, own_kelvin = melting[:, None] + ZERO_C, crystals.melting + ZERO_C
    # How far the log of each solubility is out, and how fast it rises with temperature.
    errors = np.hypot(
        crystals.enthalpy * widths[MELTING.name] / own_kelvin**2, widths[ENTHALPY.name] * (1 / kelvin - 1 / own_kelvin)
    )
    errors *= fractions / GAS_CONSTANT
    slope = (fractions * crystals.enthalpy / GAS_CONSTANT / kelvin**2).sum(axis=1)
    numbers = {MELTING.name: Estimate.around(melting, np.linalg.norm(errors, axis=1) / slope)}
    for name, mean in _averaged(values, fractions, masses).items():
        own, shifted = _shares(name, fractions, masses) * widths[name], errors * (values[name] - mean[:, None])
        numbers[name] = Estimate.around(mean, np.sqrt((own**2 + shifted**2).sum(axis=1)))
    return Facts(numbers, _phases(components, sets, fractions), components.narrow)


@dataclass(frozen=True)
class Mixture:
    """The ideal eutectic of these components; or with `stated` mole fractions, that recipe."""

    components: Components
    stated: np.ndarray | None = None

    @cached_property
    def crystals(self) -> Crystals:
        return _crystals({name: one.values for name, one in self.components.properties.items()}, self.components.solids)

    @cached_property
    def fractions(self) -> np.ndarray:
        return self.crystals.eutectic()[1] if self.stated is None else self.stated

    @cached_property
    def _draws(self) -> Values:
        """The best guess, and then what the true values may be. Like compounds are out in the same way."""
        draws, count = {}, 0 if self.components.is_certain else _DRAWS
        generator = np.random.default_rng(0)
        for name, one in self.components.properties.items():
            scales, vectors = np.linalg.eigh(one.covariance)
            root = vectors * np.sqrt(scales.clip(0)) @ vectors.T
            errors = np.r_[np.zeros((1, len(root))), generator.normal(size=(count, len(root))) @ root / DEVIATIONS]
            if name == ENTHALPY.name:
                widths = one.half_width.clip(1e-9)
                draws[name] = one.values * (1 + widths / one.values) ** (errors / widths)
            else:
                draws[name] = (one.values + errors).clip(_COLDEST if name == MELTING.name else -np.inf)
        return draws

    def _estimate(self, draws: np.ndarray) -> Estimate:
        low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return Estimate(draws[:1], np.minimum(draws[:1], low), np.maximum(draws[:1], high))

    @cached_property
    def eutectic(self) -> dict[str, Estimate]:
        """Of the true eutectic, whose recipe may differ from the best guess."""
        melting, fractions = _crystals(self._draws, self.components.solids).eutectic()
        found = {MELTING.name: melting} | _averaged(self._draws, fractions, self.components.masses)
        return {name: self._estimate(draws) for name, draws in found.items()}

    @cached_property
    def as_weighed(self) -> dict[str, Estimate]:
        """Of the recipe as it stands. Its melting point is where the last crystal melts."""
        melting = _crystals(self._draws, self.components.solids).freezing(self.fractions).max(axis=1)
        found = {MELTING.name: melting} | _averaged(self._draws, self.fractions, self.components.masses)
        return {name: self._estimate(draws) for name, draws in found.items()}

    def facts(self) -> Facts:
        numbers = self.eutectic if self.stated is None else self.as_weighed
        return Facts(numbers, _phases(self.components, slice(None), self.fractions[None]), self.components.narrow)

    def amounts(self, grams: float | None) -> dict[str, np.ndarray]:
        masses, amounts = self.components.masses, {"mol_percent": (100 * self.fractions).round(2)}
        if grams is not None and (masses is None or not 0 < grams < np.inf):
            raise InputError("`grams` needs a mass above zero, and a molar_mass or smiles column")
        if masses is not None:
            shares = mass_shares(self.fractions, masses)
            amounts |= {"wt_percent": (100 * shares).round(2)} | ({"grams": (grams * shares).round(4)} if grams else {})
        return amounts

    def columns(self) -> dict[str, Any]:
        """The same in each of its rows."""
        shown = {"eutectic": self.eutectic} | ({} if self.stated is None else {"recipe": self.as_weighed})
        columns: dict[str, Any] = {}
        for prefix, estimates in shown.items():
            for name, estimate in estimates.items():
                exact = Estimate(estimate.value) if self.components.is_certain else estimate
                rounded = exact.rounded(1 if name in OF_COMPOUNDS else 3).columns(f"{prefix}_{name}")
                columns |= {column: values[0] for column, values in rounded.items()}
        return columns

    def statements(self) -> list[str]:
        def said(estimate: Estimate, unit: str = " °C") -> str:
            value, low, high = (f"{x[0]:.{1 if unit or abs(x[0]) >= 1 else 3}f}" for x in estimate.columns("").values())
            return f"{value}{unit}" + ("" if low == high else f" ({low} to {high})")

        ours = self.eutectic if self.stated is None else self.as_weighed
        melting, clearing = ours[MELTING.name], ours[CLEARING.name]
        others = "".join(
            f", with {name} {said(one, '')}" for name, one in list(ours.items())[1:] if one is not clearing
        )
        if self.stated is None:
            lines = [f"The eutectic melts at {said(melting)} and clears at {said(clearing)}{others}."]
        else:
            first = self.components.names[int(self.crystals.freezing(self.fractions).argmax())]
            lines = [
                f"This recipe is all molten from {said(melting)} and clears at {said(clearing)}{others}. "
                f"{first} crystallises first, and melting starts at {said(self.eutectic[MELTING.name])}."
            ]
        if clearing.value[0] < melting.value[0]:
            lines.append("It clears below its melting point, so any mesophase is monotropic.")
        highest = self.as_weighed[MELTING.name].columns("t")["t_hi"][0]
        if self.stated is None and highest > melting.value[0] + 1:
            lines.append(
                "The recipe is itself a guess: weighed as it stands, its last crystals may melt as high as "
                f"{highest:.0f} °C. Measure what was predicted to settle it."
            )
        return lines + self.components.warnings()

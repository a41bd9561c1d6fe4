"""What a phase sequence says, and its one normal spelling."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from lcdesign.phases.names import CRYSTAL, DECOMPOSED, LIQUID, SOLIDS, is_mesophase, usually_hotter
from lcdesign.units import Unit

Bound = tuple[str, float]  # ">" or "<", and °C
Enthalpy = tuple[float, Unit | None]
HOTTEST_PLAIN_C = 450  # a higher temperature is believed only with its unit
SAME_TRANSITION_K = 15  # how far heating and cooling may differ


@dataclass(frozen=True, eq=False)
class Phase:
    name: str
    upper_c: float = math.nan  # where it gives way to the next phase up; NaN unless that is a point value
    monotropic: bool = False
    enthalpy: Enthalpy | None = None  # of that transition
    bound: Bound | None = None  # in place of `upper_c`

    @property
    def is_mesophase(self) -> bool:
        return is_mesophase(self.name)

    @property
    def family(self) -> str:
        """A chiral phase is its achiral kind, twisted."""
        return self.name.replace("*", "")

    @property
    def limit_c(self) -> float:
        """The upper temperature, be it a point or a bound."""
        return self.bound[1] if self.bound else self.upper_c

    @property
    def has_limit(self) -> bool:
        return not math.isnan(self.limit_c)

    def _identity(self) -> tuple[object, ...]:
        """Two unknown temperatures are equal, which two NaNs are not."""
        return self.name, self.limit_c if self.has_limit else None, self.monotropic, self.enthalpy, self.bound

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phase) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())


@dataclass(frozen=True)
class PhaseSequence:
    """With no phases at all, it is the statement that there is no mesophase."""

    phases: tuple[Phase, ...]  # from cold to hot: solids, monotropic phases, and the rest
    on_cooling: bool = False
    virtual: tuple[Phase, ...] = ()  # extrapolated from mixtures, and never seen
    is_combined: bool = field(default=False, compare=False)

    @property
    def mesophases(self) -> list[Phase]:
        return [phase for phase in self.phases if phase.is_mesophase]

    @property
    def lc(self) -> bool | None:
        """None where the text does not say, as in `mp 85`."""
        if self.mesophases:
            return True
        is_whole_run = len(self.phases) > 1 and self.phases[-1].name in (LIQUID, DECOMPOSED)
        return False if is_whole_run or not self.phases else None

    def without_enthalpies(self) -> "PhaseSequence":
        return replace(self, phases=tuple(replace(phase, enthalpy=None) for phase in self.phases))

    @property
    def names_every_temperature(self) -> bool:
        """Whether this is one run, which says what phase the sample is in at any temperature."""
        if len(self.phases) < 2 or self.is_combined or self.phases[-1].has_limit:
            return False
        return not any(phase.monotropic or math.isnan(phase.upper_c) for phase in self.phases[:-1])

    @property
    def melting_c(self) -> float:
        """NaN for a cooling run, where the crystal forms well below its melting point."""
        return self._melting.upper_c

    @property
    def melting_bound(self) -> Bound | None:
        return self._melting.bound

    @property
    def melting_enthalpy(self) -> Enthalpy | None:
        return self._melting.enthalpy

    @property
    def clearing_c(self) -> float:
        return self._clearing.upper_c

    @property
    def clearing_bound(self) -> Bound | None:
        return self._clearing.bound

    @property
    def clearing_enthalpy(self) -> Enthalpy | None:
        return self._clearing.enthalpy

    @property
    def _melting(self) -> Phase:
        crystals = [phase for phase in self.phases if phase.name == CRYSTAL]
        return crystals[-1] if crystals and not self.on_cooling else _NO_PHASE

    @property
    def _clearing(self) -> Phase:
        if not self.mesophases or self.phases[-1].name not in (LIQUID, DECOMPOSED):
            return _NO_PHASE
        top = self.mesophases[-1]
        for phase in self.mesophases:
            if phase.limit_c > top.limit_c:  # such as a blue phase that is seen only on cooling
                top = phase
        return top

    def __str__(self) -> str:
        if not self.phases:
            return "no mesophase"
        stable = [phase for phase in self.phases if not phase.monotropic]
        brackets = [f"({phase.name} {_transition(phase)})" for phase in self.phases if phase.monotropic]
        brackets += [f"({phase.name} [{_transition(phase)}])" for phase in self.virtual]
        *lower, top = stable
        if self.on_cooling:
            words = [top.name, *(f"{_transition(phase)} {phase.name}" for phase in reversed(lower)), *brackets]
            return " ".join(words if top.name == LIQUID else ["cooling:", *words])
        words = [f"{phase.name} {_transition(phase)}" for phase in lower]
        solids = sum(phase.name in SOLIDS for phase in lower)
        words[solids:solids] = brackets
        if top.has_limit:
            words.append(f"{'mp' if top.name == CRYSTAL and not lower else top.name} {_transition(top)}")
        else:
            words.append("oil" if top.name == LIQUID and not words else top.name)
        reads_downwards = top.is_mesophase and usually_hotter(stable[0].name, top.name)
        return " ".join(["heating:", *words] if reads_downwards else words)


_NO_PHASE = Phase("")


def in_order(phases: Iterable[Phase], on_cooling: bool) -> tuple[Phase, ...]:
    """As `PhaseSequence.phases` has them. A mesophase below the melting point is monotropic, brackets or none."""
    phases = tuple(phases)
    melting_c = PhaseSequence(phases, on_cooling).melting_c
    phases = tuple(replace(p, monotropic=True) if p.is_mesophase and p.upper_c < melting_c else p for p in phases)
    stable = [phase for phase in phases if not phase.monotropic and phase.name not in SOLIDS]
    monotropic = list(dict.fromkeys(phase for phase in phases if phase.monotropic and not _is_repeat(phase, phases)))
    if all(phase.has_limit for phase in monotropic):
        monotropic.sort(key=lambda phase: phase.limit_c)
    if monotropic and not stable:  # mp 112 (N 98)
        stable.append(Phase(LIQUID))
    return (*(phase for phase in phases if phase.name in SOLIDS), *monotropic, *stable)


def _is_repeat(phase: Phase, phases: tuple[Phase, ...]) -> bool:
    """Whether a monotropic phase only restates another. A re-entrant phase lies further off."""
    twins = [other for other in phases if other.family == phase.family]
    if not phase.has_limit:
        return any(twin.has_limit or not twin.monotropic for twin in twins)
    return any(abs(twin.upper_c - phase.upper_c) < SAME_TRANSITION_K for twin in twins if not twin.monotropic)


def are_rising(phases: Iterable[Phase]) -> bool:
    limits = [phase.limit_c for phase in phases if phase.is_mesophase and phase.has_limit and not phase.monotropic]
    return limits == sorted(limits)


def _transition(phase: Phase) -> str:
    text = (phase.bound[0] if phase.bound else "") + _number(phase.limit_c) if phase.has_limit else "?"
    if phase.limit_c > HOTTEST_PLAIN_C:
        text += " °C"
    if phase.enthalpy:
        value, unit = phase.enthalpy
        text += f" [{_number(value)} {unit.symbol}]" if unit else f" [{_number(value)}]"
    return text


def _number(value: float) -> str:
    return f"{value:z.6f}".rstrip("0").rstrip(".")

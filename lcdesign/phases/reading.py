"""Turns one run's phases and temperatures into a `PhaseSequence`, and refuses what cannot be."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from lcdesign.phases.names import CRYSTAL, DECOMPOSED, LIQUID, SOLIDS, UNIDENTIFIED, is_mesophase
from lcdesign.phases.runs import OUT_OF_ORDER, cold_to_hot
from lcdesign.phases.sequences import (
    HOTTEST_PLAIN_C,
    SAME_TRANSITION_K,
    Enthalpy,
    Phase,
    PhaseSequence,
    are_rising,
    in_order,
)
from lcdesign.phases.tokens import Kind, Token, Unreadable, at
from lcdesign.units import CELSIUS, KELVIN, Unit

COLDEST_C, HOTTEST_C = -150, 700
USUAL_SUPERCOOLING_K = 60  # few melts get further below their melting point than this
GREATEST_SUPERCOOLING_K = 120


@dataclass(frozen=True)
class RunReader:
    enthalpy_unit: Unit | None
    brackets_are_enthalpies: bool

    def read(self, tokens: list[Token], cooling: bool | None) -> PhaseSequence:
        line = [token for token in tokens if token.kind in (Kind.PHASE, Kind.NUMBER)]
        brackets = [token for token in tokens if token.kind is Kind.BRACKET]
        line, downwards = cold_to_hot(line or [Token(Kind.PHASE, name=LIQUID)], cooling)
        on_cooling = downwards or (bool(cooling) and len(line) > 2)
        _check_temperatures(line[1::2])
        _drop_cooling_temperatures(line)
        # In Cr (85) N (130) I, the brackets round a melting point show that they mark nothing.
        marks_monotropic = not on_cooling and not (line[0].name in SOLIDS and at(line, 1).bracket)
        phases = [self._phase(phase, at(line, 2 * i + 1), marks_monotropic) for i, phase in enumerate(line[::2])]
        melting_c = PhaseSequence(tuple(phases), on_cooling).melting_c
        _check_order(phases, on_cooling, melting_c)
        for phase, number in zip(phases, line[1::2]):
            if phase.is_mesophase:
                _check_square_bracket(number.bracket, number, melting_c)
        if not on_cooling and not brackets and not any(phase.is_mesophase for phase in phases):
            phases = self._with_bare_bracket(phases, line)
        phases = _after_crystallising(phases)
        virtual: list[Phase] = []
        for bracket in brackets:
            seen, extrapolated = self._bracketed(bracket, melting_c)
            phases += seen
            virtual += extrapolated
        if virtual and all(phase.name in SOLIDS for phase in phases):
            phases.append(Phase(LIQUID))
        return PhaseSequence(in_order(phases, on_cooling), on_cooling, tuple(virtual))

    def _phase(self, phase: Token, number: Token, marks_monotropic: bool = False) -> Phase:
        monotropic = marks_monotropic and bool(number.bracket) and is_mesophase(phase.name)
        if number.bound and not math.isnan(number.celsius):
            return Phase(phase.name, math.nan, monotropic, self._enthalpy(number), (number.bound, number.celsius))
        return Phase(phase.name, number.celsius, monotropic, self._enthalpy(number))

    def _enthalpy(self, number: Token) -> Enthalpy | None:
        for beside in number.inside:
            if beside.kind is Kind.ENTHALPY:
                return abs(beside.number), beside.unit or self.enthalpy_unit
        plain = [beside for beside in number.inside if not beside.has_own_unit and not beside.bound]
        return (abs(plain[0].number), self.enthalpy_unit) if plain else None

    def _with_bare_bracket(self, phases: list[Phase], line: list[Token]) -> list[Phase]:
        """`Cr 112 (98) I` may hold a monotropic clearing point or an enthalpy."""
        crystals = [i for i, phase in enumerate(phases) if phase.name == CRYSTAL]
        melting = at(line, 2 * crystals[-1] + 1) if crystals else Token(Kind.NUMBER)
        for number in melting.inside:
            supercooling = melting.celsius - number.celsius
            if number.kind is Kind.ENTHALPY or number.bracket != "(" or not supercooling > 0.5:
                continue
            if number.has_own_unit:
                return [*phases, replace(self._phase(Token(Kind.PHASE, name=UNIDENTIFIED), number), monotropic=True)]
            is_far_below = supercooling > USUAL_SUPERCOOLING_K and number.number < melting.number / 2
            is_known = (self.enthalpy_unit or self.brackets_are_enthalpies) and number is melting.inside[0]
            if not (is_far_below or is_known):
                raise Unreadable(
                    f"({number.text}) may be a monotropic transition or an enthalpy: "
                    f"name the phase, as in (N {number.text}), or the unit, as in ({number.text} kJ/mol)"
                )
        return phases

    def _bracketed(self, bracket: Token, melting_c: float) -> tuple[list[Phase], list[Phase]]:
        """The monotropic phases that a bracket adds, and the virtual ones."""
        line = [token for token in bracket.inside if token.kind in (Kind.PHASE, Kind.NUMBER)]
        if any(token.kind is Kind.BRACKET for token in bracket.inside):
            raise Unreadable("a phase stands in two pairs of brackets")
        if line and line[0].kind is Kind.NUMBER:  # (98 N) is on cooling
            line = [Token(Kind.PHASE, name=LIQUID), *line]
        line, _ = cold_to_hot(line, None)
        is_virtual = any(token.kind is Kind.VIRTUAL for token in bracket.inside)
        seen, virtual = [], []
        for position, token in enumerate(line[::2]):
            number = at(line, 2 * position + 1)
            phase = self._phase(token, number)
            if not phase.is_mesophase:
                continue
            if is_virtual or (number.bracket == "[" and bracket.text == "("):
                virtual.append(phase)
                continue
            _check_temperatures([number])
            _check_square_bracket(bracket.text, number, melting_c)
            seen.append(replace(phase, monotropic=True))
        return seen, virtual


def _check_order(phases: list[Phase], on_cooling: bool, melting_c: float) -> None:
    if any(phase.name in (LIQUID, DECOMPOSED) for phase in phases[:-1]):
        raise Unreadable("it goes on above the liquid or decomposition")
    if on_cooling and phases[-1].name == DECOMPOSED:
        raise Unreadable("a cooling run cannot start from decomposition")
    if on_cooling and any(a.is_mesophase and b.name in SOLIDS for a, b in pairwise(phases)):
        raise Unreadable("a solid melts in a cooling run")
    stable = [phase for phase in _after_crystallising(phases) if phase.is_mesophase and not phase.monotropic]
    if not are_rising(stable) or any(melting_c - phase.upper_c > GREATEST_SUPERCOOLING_K for phase in stable):
        raise Unreadable(OUT_OF_ORDER)


def _after_crystallising(phases: list[Phase]) -> list[Phase]:
    """In `g 20 N 50 Cr 100 I` the nematic crystallises at 50, which is no upper limit."""
    last_solid = max((i for i, phase in enumerate(phases) if phase.name in SOLIDS), default=0)
    later = {phase.family for phase in phases[last_solid:]}
    earlier = [
        Phase(phase.name, monotropic=True) if phase.is_mesophase else phase
        for phase in phases[:last_solid]
        if not (phase.is_mesophase and phase.family in later)
    ]
    return earlier + phases[last_solid:]


def _drop_cooling_temperatures(line: list[Token]) -> None:
    """In `Cr 85 (60) N 130 (128) I` the brackets hold the cooling run: no mesophase takes so much heat to clear."""
    if len(line) < 3 or line[-1].name != LIQUID or not is_mesophase(line[-3].name):
        return
    clearing = line[-2]
    for number in clearing.inside:
        if number.bracket == "(" and number.number > 20 and abs(clearing.celsius - number.celsius) < SAME_TRANSITION_K:
            for limit in line[1::2]:
                limit.inside = [beside for beside in limit.inside if beside.bracket != "("]


def _check_square_bracket(bracket: str, number: Token, melting_c: float) -> None:
    if bracket == "[" and melting_c - number.celsius > USUAL_SUPERCOOLING_K:
        raise Unreadable(
            f"square brackets so far below the melting point may mark a virtual transition: "
            f"write (N [{number.text}]) if it was extrapolated, or (N {number.text}) if it was seen"
        )


def _check_temperatures(numbers: list[Token]) -> None:
    numbers = [number for number in numbers if not math.isnan(number.celsius)]
    like_kelvin = all(250 <= number.number <= 750 for number in numbers)
    for number in numbers:
        written = f"{number.number:g} {(number.unit or CELSIUS).symbol}"
        if number.unit is None and number.celsius > HOTTEST_PLAIN_C and like_kelvin:
            raise Unreadable(f"{written} is too hot, and all look like kelvin: add K to them or to the header")
        if number.celsius > (HOTTEST_C if number.unit or number.bound else HOTTEST_PLAIN_C):
            raise Unreadable(f"{written} is too hot for an organic compound, so it is probably a typo")
        if number.unit is KELVIN and (number.celsius < COLDEST_C or max(other.number for other in numbers) < 170):
            raise Unreadable(f"{written} is too cold, and the temperatures look like °C: correct the unit")
        if number.celsius < COLDEST_C:
            raise Unreadable(f"{written} is too cold for a transition, so it is probably a typo")

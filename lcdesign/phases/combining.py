"""One sequence from a compound's heating and cooling runs."""

import math
from dataclasses import replace

from lcdesign.phases.names import CRYSTAL, GLASS, LIQUID, SOLIDS
from lcdesign.phases.sequences import Phase, PhaseSequence, are_rising, in_order


def combine(*sequences: PhaseSequence) -> PhaseSequence:
    """Melting from heating, and monotropic phases from cooling. The order of the runs does not matter.

    Of several heating runs, the one that melts highest leads: its crystal is the stable one.
    """
    if len(sequences) == 1:
        return sequences[0]
    runs = sorted((run for run in sequences if len(run.phases) > 1 or _melts_at(run) > -math.inf), key=_precedence)
    says_none = any(not run.phases for run in sequences)
    if not runs:
        return PhaseSequence(()) if says_none else min(sequences, key=str)
    lead, *others = runs
    phases = list(lead.phases)
    for run in others:
        phases = list(in_order(_with_phases_of(run, phases), lead.on_cooling))
    if phases[-1].name in SOLIDS and (says_none or any(run.lc is not None for run in others)):
        phases.append(Phase(LIQUID))
    seen = {phase.family for phase in phases}
    virtual = next((run.virtual for run in runs if run.virtual), ())
    virtual = tuple(phase for phase in virtual if phase.family not in seen and phases[-1].name not in SOLIDS)
    return PhaseSequence(tuple(phases), lead.on_cooling, virtual, is_combined=True)


def _melts_at(run: PhaseSequence) -> float:
    limits = [phase.limit_c for phase in run.phases if phase.name == CRYSTAL and phase.has_limit]
    return limits[-1] if limits and not run.on_cooling else -math.inf


def _precedence(run: PhaseSequence) -> tuple[bool, float, int, int, str]:
    enthalpies = sum(phase.enthalpy is not None for phase in run.phases)
    return run.on_cooling, -_melts_at(run), -len(run.phases), -enthalpies, str(run)


def _with_phases_of(run: PhaseSequence, known: list[Phase]) -> list[Phase]:
    if known[-1].name in SOLIDS and run.mesophases:  # so far only a melting point
        return known + [phase for phase in run.phases if phase.name not in SOLIDS]
    completed = _with_limits_of(run, known)
    phases = completed if are_rising(completed) else known.copy()
    seen = {phase.family for phase in phases}
    phases += [replace(phase, monotropic=True) for phase in run.mesophases if phase.family not in seen]
    if not seen.intersection(SOLIDS) and run.phases[0].name == GLASS:
        phases.append(run.phases[0])
    return phases


def _with_limits_of(run: PhaseSequence, known: list[Phase]) -> list[Phase]:
    """With the temperatures that only this run gives."""
    measured = {phase.family: phase for phase in run.mesophases if phase.has_limit}
    *lower, top = known
    phases = [
        replace(measured[phase.family], monotropic=phase.monotropic)
        if not phase.has_limit and phase.family in measured
        else phase
        for phase in lower
    ]
    if top.family in measured:  # the heating stopped short, and this run goes on
        return [*phases, *run.phases[run.phases.index(measured[top.family]) :]]
    return [*phases, top]

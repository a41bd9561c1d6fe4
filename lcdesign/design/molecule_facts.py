"""What a screen says of molecules, in the terms of a goal."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.goals import CHIRAL, Goal
from lcdesign.design.judging import Facts
from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.molecules.stereo import is_chiral
from lcdesign.phases import KINDS, NamedPhases
from lcdesign.quantities import LC
from lcdesign.screening.model import FURTHER, MoleculeModel
from lcdesign.screening.screener import Screened, Screener

_NARROW_SHARE = 0.15  # of the interval of guessing: about the narrowest that a new molecule gets


def facts_of(screener: Screener, screened: Screened, goal: Goal) -> Facts:
    """Measurements come before predictions."""
    model = screener.whole
    prediction = screener.settled(screened.prediction, screened.found, screened.described.molecules)
    classes = {LC.name if n == model.mesogen_target else n: prediction.estimates[n].value for n in model.classes}
    numbers = {name: prediction.estimates[name] for name in model.numbers}
    molecules = screened.described.molecules
    if CHIRAL in (wish.name for wish in goal.wishes):
        classes[CHIRAL] = np.array([is_chiral(molecule.mol) for molecule in molecules], dtype=float)
    if not screener.particulars:
        return Facts(numbers, prediction.phases | classes, narrow_widths(model))
    own = [screener.particulars.get(molecule.identity) for molecule in molecules]
    for wish in (wish for wish in goal.wishes if wish.key != wish.name):  # the user's sequences do tell SmC from SmA
        seen = np.array([NamedPhases.together(one.phases).has_phase(wish.key) if one else np.nan for one in own])
        classes[wish.key] = np.where(np.isnan(seen), prediction.phases[wish.name], seen)
    spans = measured_spans(screener, [molecule.identity for molecule in molecules], goal)
    return Facts(numbers, prediction.phases | classes, narrow_widths(model), spans)


def measured_spans(screener: Screener, identities: Sequence[str], goal: Goal) -> dict[str, np.ndarray]:
    known = [own.spans if (own := screener.particulars.get(identity)) else {} for identity in identities]
    keys = (*KINDS, *(wish.key for wish in goal.wishes))
    return {key: np.array([own.get(key, (np.nan, np.nan)) for own in known]) for key in keys}


def narrow_widths(model: MoleculeModel) -> dict[str, float]:
    return {name: _NARROW_SHARE * target.useless_half_width for name, target in model.numbers.items()}


def prepared(goal: Any, model: Any, also: Any, measured: Any, reading: Reading) -> tuple[Goal, Screener]:
    """The goal, and a screener with every target that it names."""
    screener = Screener.of(model, also)
    screener.model.require_structures_only()
    wanted = parse_goal(goal, list(screener.whole.numbers), list(screener.model.classes))
    screener = screener.with_further([name for name in wanted.quantities if name in FURTHER])
    known = {CHIRAL, *screener.whole.numbers, *screener.model.classes, *(KINDS if screener.model.phases else ())}
    for name in (*wanted.quantities, *(wish.name for wish in wanted.wishes)):
        if name not in known:
            raise InputError(f"this goal needs a model that predicts {name}")
    return wanted, screener.reading(measured, reading)

"""`lcdesign.search_data`: look up measured compounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem

from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.goals import CHIRAL, Goal
from lcdesign.design.judging import Facts, all_the_way, judge
from lcdesign.design.molecule_facts import measured_spans
from lcdesign.errors import InputError
from lcdesign.files.inputs import listed
from lcdesign.files.tables import Reading
from lcdesign.measurements.public import all_sources, cached_sources
from lcdesign.molecules.formats.columns import is_molecule
from lcdesign.molecules.standard import Molecule, require_molecule, standardise
from lcdesign.molecules.stereo import is_chiral
from lcdesign.molecules.substructures import Sieve
from lcdesign.phases import KINDS
from lcdesign.quantities import LC, OF_COMPOUNDS
from lcdesign.results import Estimate, Result, verb
from lcdesign.screening.findings import Findings
from lcdesign.screening.screener import Screener
from lcdesign.units import folded


@verb
def search_data(
    name: str | None = None,
    *,
    substructure: str | Sequence[str] | None = None,
    phase: str | Sequence[str] | None = None,
    range: Any = None,
    measured: Any = None,
    top: int | None = None,
    **reading: Any,
) -> Result:
    """The measured compounds that fit all that is asked, with their values and citations. Nothing is predicted.

    Args:
        name: Words in a compound's name or citation; or a code or structure, to find that compound.
        substructure: SMILES, SMARTS, or words such as tolane.
        phase: Phases such as SmC or NTB, or kinds such as smectic.
        range: A range to be liquid crystalline over, such as "20-35"; or any goal, as "melting < 30, delta_eps > 5".
        measured: A file or DataFrame of your own compounds, to search as well.
        top: Keep this many.
        **reading: `sheet`, `encoding` and `use`, for `measured`.

    Example:
        >>> lcdesign.search_data("CB7CB", phase="NTB")["measured_name"].tolist()
        ['CB7CB']
    """
    if not any((name, substructure, phase, range is not None)) or (top is not None and top < 1):
        raise InputError("give a name, `substructure`, `phase` or `range`, and `top` above 0")
    reader, sieve, goal = Reading(**reading), Sieve.of(substructure, None, None), parse_goal(range)
    screener = Screener.of().reading(measured, reader)
    smiles, identities, found = _everything(screener)
    fits = np.ones(len(smiles), dtype=bool)
    if name:
        fits &= _named(name, smiles, found)
    for one in listed(phase):
        fits &= _has_phase(one, found)
    for wish in goal.wishes:
        if wish.name == CHIRAL:
            fits &= np.array([is_chiral(Chem.MolFromSmiles(one)) for one in smiles]) == wish.is_wanted
        else:
            fits &= (_has_phase(wish.finer, found) if wish.finer else _kind(wish.name, found)) == wish.is_wanted
    facts = _as_facts(found, goal, measured_spans(screener, identities, goal))
    if goal.conditions:
        fits &= (judge(Goal(goal.conditions), facts).chance > 0.5) & (all_the_way(goal, facts) == 1)
    rows = [row for row in np.flatnonzero(fits) if not sieve.required or sieve.passes(Chem.MolFromSmiles(smiles[row]))]
    table = pd.DataFrame({"canonical_smiles": smiles} | found.columns())
    if goal.objective:
        values = goal.objective.side * facts.number(goal.objective.quantity).value
        rows = sorted((row for row in rows if not np.isnan(values[row])), key=lambda row: -values[row])
    notes = [f"{len(rows):,} of {len(smiles):,} measured compounds fit."]
    if goal.conditions:
        notes.append(
            "What was not measured never fits; the sources do not say where one mesophase gives way to another."
        )
    if name and not is_molecule(name):
        notes.append("Few compounds have a name; `substructure` finds more.")
    notes += sieve.notes
    if len(cached_sources()) < len(all_sources()):
        notes.append("`get_data()` adds several thousand more.")
    return Result([table.iloc[rows[:top]]], reader.notes() + notes, "molecules.page", ("Measured compounds", notes[:1]))


def _everything(screener: Screener) -> tuple[list[str], list[str], Findings]:
    """SMILES, identities and findings; the user's compounds first."""
    public, own = screener.public, screener.own
    others = np.setdiff1d(np.arange(len(public.smiles)), screener.own_rows_in_public)
    theirs, smiles = public.findings(others), [public.smiles[row] for row in others]
    identities = [public.identities[row] for row in others]
    if not own:
        return smiles, identities, theirs
    rows = public.rows_of(list(map(require_molecule, own.smiles)))
    ours = own.findings(np.arange(len(own.smiles))).over(public.findings(rows))
    values = pd.concat([ours.values, theirs.values], ignore_index=True)
    found = Findings(values, np.r_[ours.kinds, theirs.kinds], np.r_[ours.texts, theirs.texts])
    return own.smiles + smiles, own.identities + identities, found


def _named(name: str, smiles: list[str], found: Findings) -> np.ndarray:
    """A code such as 5CB is that compound, and not all that have it in their names."""
    words = folded(name).split()
    texts = (folded(f"{own} {source}") for _, own, source in found.texts)
    by_words = np.array([all(word in text for word in words) for text in texts])
    molecule = standardise(name)
    if not isinstance(molecule, Molecule) or not molecule.rings:
        return by_words
    formula = sorted(char for char in molecule.key.upper() if char in "CNOFS")
    return np.array(
        [
            sorted(c for c in one.upper() if c in "CNOFS") == formula and require_molecule(one).key == molecule.key
            for one in smiles
        ]
    )


def _kind(kind: str, found: Findings) -> np.ndarray:
    return found.kinds[:, list(KINDS).index(kind)]


def _has_phase(written: str, found: Findings) -> np.ndarray:
    """SmC finds SmC* too, but SmC* only itself."""
    wanted = folded(written).replace("smectic", "sm").replace(" ", "").replace("-", "").replace("_", "")
    wanted = {"cholesteric": "n*", "chiralnematic": "n*", "ch": "n*"}.get(wanted, wanted)
    names = [{spelt for one in folded(own).split() for spelt in (one, one.rstrip("*"))} for own in found.texts[:, 0]]
    if any(wanted in own for own in names):
        return np.array([wanted in own for own in names])
    try:
        (wish,) = parse_goal(written).wishes
    except ValueError:
        raise InputError(f"unknown phase {written[:80]!r}; write it like SmA, N*, B2 or {', '.join(KINDS)}") from None
    return np.zeros(len(names), dtype=bool) if wish.finer else _kind(wish.name, found) == wish.is_wanted


def _as_facts(found: Findings, goal: Goal, spans: dict[str, np.ndarray]) -> Facts:
    values = found.values.reindex(columns=list(OF_COMPOUNDS))
    numbers = {name: Estimate.around(own.to_numpy(), 0.0) for name, own in values.items()}
    is_mesogen = (values[LC.name] != 0).to_numpy(dtype=float)
    chances = {LC.name: is_mesogen} | dict(zip(KINDS, np.nan_to_num(found.kinds).T))
    return Facts(numbers, chances if goal.is_span else {}, {}, spans)

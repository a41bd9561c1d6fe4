"""`lcdesign.explain`: what each part of a molecule adds to a prediction, found by making the change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.molecules import editing
from lcdesign.molecules.anatomy import CHAIN_ATOMS, Anatomy, dissect
from lcdesign.molecules.editing import DIRECT_BOND, HYDROGEN, Site
from lcdesign.molecules.families import build_of
from lcdesign.molecules.naming import group_name, link_name, position, ring_name
from lcdesign.molecules.standard import Molecule, require_molecule
from lcdesign.parallel import one_thread
from lcdesign.results import Result, verb
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.neighbours import Neighbour
from lcdesign.screening.screener import Screener

MAX_PARTS = 100
NEIGHBOURS = 6
BASELINE, CORE = "baseline", "core"
_MOST_SCALED = 3.0
_NEEDED = "without it no mesophase is expected, so its share of the temperatures means little"
_STAND_INS = {"ring": "benzene", "link": "direct bond"}  # for the others, H


class Part(NamedTuple):
    kind: str
    name: str
    site: Site
    plainer: str  # the piece that would take its place


@dataclass(frozen=True)
class Explanation:
    """What the page needs beside the table."""

    smiles: str
    targets: list[str]  # the columns of contributions
    screened: pd.DataFrame  # the row that they sum to
    settled: pd.DataFrame  # the row from `screen`, in which the user's own measurements stand
    neighbours: list[Neighbour]
    notes: list[str]


@verb
def explain(
    molecule: Any,
    model: str | Path | MoleculeModel = "default",
    *,
    measured: Any = None,
    also: Any = None,
    explain_also: bool = True,
    **reading: Any,
) -> Result:
    """A row for each part of one molecule, with what it adds to each target. Each such column sums to the prediction.

    `attrs` has the `prediction`, as `screen` gives it, and the `neighbours`.

    Args:
        molecule: A SMILES, code or RDKit molecule.
        model: A saved model, or the name of a shipped one.
        measured: Your own compounds, as for `screen`; and so is `also`.
        explain_also: Share out the targets in `also` too. Without that it is quicker, and only predicts them.
        **reading: `sheet`, `encoding` and `use`, for `measured`.

    Example:
        >>> lcdesign.explain("5CB")["part"].tolist()
        ['starting value', 'core of 2 rings', 'C5H11 at end 1', 'CN at end 2']
    """
    reader, screener = Reading(**reading), Screener.of(model, also)
    screener.model.require_structures_only()
    screener = screener.reading(measured, reader)
    whole = screener.one_molecule(molecule)
    with one_thread():
        screened = screener.screen([whole])
        nearest = screener.neighbours(screened.described, NEIGHBOURS)
        row = settled = screener.table(screened, nearest)
        if is_own := bool(screener.own and screener.own.rows_of([whole])[0] >= 0):
            predicted = screener.predict(screened.described).overruled(screened.found)
            row = screener.table(screened._replace(prediction=predicted), nearest)
        if not whole.rings or row[list(screener.whole.numbers)].isna().any(axis=None):
            why = row["reason"][0] or "it has no ring"
            raise InputError(f"{whole.smiles[:200]} has no prediction to explain: {why}")
        table, targets = _contributions(whole, screener if explain_also else replace(screener, further=()))
    neighbours, reason = nearest[0], row["reason"][0]
    notes = [f"This molecule is outside the domain, so doubt the parts too: {reason}."] if reason else []
    if is_own:
        notes.append("You measured this compound. The parts sum to what the model makes of it, after learning that.")
    notes += [
        "Each column sums to the prediction, from the average mesogen's value (for a chance, from 0). "
        "The core counts as its bare rings. A part is set against H, a direct bond or a benzene ring; "
        "the effects overlap, so they are scaled to add up, with their signs kept.",
        *screener.cautions(),
    ]
    attrs = {
        "prediction": row.drop(columns="neighbours").iloc[0].to_dict(),
        "neighbours": [n._asdict() for n in neighbours],
    }
    subject = Explanation(whole.smiles, targets, row, settled, neighbours, notes)
    return Result([table], [*reader.notes(), *screener.remarks, *notes], "molecules.explanation", (subject,), attrs)


def parts_of(molecule: Molecule) -> list[Part]:
    """Along the axis. What is not listed is the core: benzene, five-membered and fused rings, and a sterol."""
    anatomy = dissect(molecule)
    return [part for part in _parts(molecule, anatomy) if editing.is_single(molecule, part.site)]


def _parts(molecule: Molecule, anatomy: Anatomy) -> Iterator[Part]:
    build = build_of(molecule, anatomy)
    sterols, is_disc = build.sterols, build.family == "disc"
    for place, unit in enumerate(anatomy.axis + [unit for unit in anatomy.units if unit not in anatomy.axis]):
        where, ring = f"ring {place + 1}", ring_name(molecule, unit)
        ends = [end for end in anatomy.ends if end.first >= 0 and end.root in unit.atoms]
        for one in [*ends, *anatomy.laterals(unit)]:
            if place in sterols and one.root != sterols[place][3]:
                continue
            is_chain, is_end = one.group.methylenes and one.group.length >= CHAIN_ATOMS, one in ends and not is_disc
            kind = "chain" if is_chain and (is_end or is_disc) else "terminal group" if is_end else "lateral group"
            at = f"end {anatomy.ends.index(one) + 1}" if is_end else f"{where}, {position(unit, one.root)}"
            yield Part(kind, f"{group_name(molecule, one)} at {at}", editing.group_site(molecule, one), HYDROGEN)
        if len(unit.rings) == 1 and len(unit.atoms) == 6 and ring != "benzene":
            site, bonds = editing.bare_ring_site(molecule, unit)
            atoms = ["c" + "1" * (step in (0, 5)) + "(*)" * count for step, count in enumerate(bonds)]
            if max(bonds) == 1:
                yield Part("ring", f"{ring} at {where}", site, "".join(atoms))
        if place < len(anatomy.links) and (link := anatomy.links[place]).length:
            site = editing.link_site(molecule, anatomy, place)
            if site.atoms & anatomy.scaffold == set(anatomy.link_atoms[place]):  # it carries no ring
                yield Part("link", f"{link_name(link)} at link {place + 1}", site, DIRECT_BOND)


def _without(molecule: Molecule, part: Part) -> Molecule:
    result = editing.edited(molecule, [(part.site, part.plainer)])
    return require_molecule(result.smiles) if result else molecule


def _bare_core(molecule: Molecule) -> Molecule:
    for _ in range(2 * MAX_PARTS):
        if (step := _plainer(molecule.smiles)) is None:
            break
        molecule = step
    return molecule


@lru_cache(maxsize=256)
def _plainer(smiles: str) -> Molecule | None:
    """Less its first part. Analogues soon come to the same molecule on the way to their core."""
    molecule = require_molecule(smiles)
    plainer = (_without(molecule, part) for part in parts_of(molecule))
    return next((one for one in plainer if one.smiles != smiles), None)


def _contributions(whole: Molecule, screener: Screener) -> tuple[pd.DataFrame, list[str]]:
    whole = require_molecule(whole.smiles)  # so that atoms count as that SMILES writes them
    parts = parts_of(whole)
    if len(parts) > MAX_PARTS:
        raise InputError(f"the molecule has over {MAX_PARTS} parts, the limit")
    changed = [whole, _bare_core(whole), *(_without(whole, part) for part in parts)]
    # A bare core may be nothing like a mesogen, and still needs its numbers.
    model, *further = (replace(one, least_resemblance=0.0) for one in (screener.model, *screener.further))
    estimates = (
        replace(screener, model=model, further=tuple(further)).predict(model.featuriser.describe(changed)).estimates
    )
    core = set(range(len(whole.labels))).difference(*(part.site.atoms for part in parts))
    rings = len(whole.rings)
    table = pd.DataFrame(
        {
            "part": ["starting value", f"core of {rings} ring{'s' * (rings > 1)}", *(part.name for part in parts)],
            "kind": [BASELINE, CORE, *(part.kind for part in parts)],
        }
    )
    columns = {f"p_{name}": name for name in model.classes if name == model.mesogen_target or not model.mesogen_target}
    columns |= {name: name for name in screener.whole.numbers}
    replaced = {}
    for column, name in columns.items():
        target, values = screener.whole.numbers.get(name), estimates[name].value
        digits = target.digits if target else 3
        baseline = 0.0 if target is None else _average(target.predictor)
        shares = _shared_out(values[0] - values[2:], values[0] - values[1]).round(digits)
        start = round(baseline, digits)
        table[column] = np.r_[start, round(values[0].round(digits) - start - shares.sum(), digits), shares] + 0.0
        replaced[f"{column}_if_replaced"] = np.r_[np.nan, np.nan, values[2:].round(digits)]
    chances = estimates[model.mesogen_target].value[2:] if model.mesogen_target else np.ones(len(parts))
    is_needed = (chances < model.verdict_rules.unlikely_below) & bool(screener.whole.numbers)
    atoms = [(), core, *(part.site.atoms for part in parts)]
    table = table.assign(
        replaced_by=["", "", *(_STAND_INS.get(part.kind, "H") for part in parts)],
        **replaced,
        smiles_if_replaced=["", "", *(one.smiles for one in changed[2:])],
        atoms=[" ".join(map(str, sorted(whole.order[atom] + 1 for atom in own))) for own in atoms],
        note=["", "", *np.where(is_needed, _NEEDED, "").tolist()],
    )
    return table, list(columns)


def _average(predictor: object) -> float:
    return predictor.process.offset if isinstance(predictor, CautiousProcess) else 0.0


def _shared_out(effects: np.ndarray, total: float) -> np.ndarray:
    """Gains are multiplied and losses divided by one factor, so that they sum to `total` as nearly as it allows."""
    gains, losses = effects.clip(min=0).sum() + 1e-12, -effects.clip(max=0).sum() + 1e-12
    factor = np.clip((total + np.sqrt(total**2 + 4 * gains * losses)) / (2 * gains), 1 / _MOST_SCALED, _MOST_SCALED)
    return effects * np.where(effects > 0, factor, 1 / factor)

"""`lcdesign.design_modify`: what the field's usual changes do to a molecule."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.candidates import assessed
from lcdesign.design.goals import RANGE, Goal
from lcdesign.design.judging import LIKELY_FROM
from lcdesign.design.molecule_facts import prepared
from lcdesign.design.variations import Variant, variants
from lcdesign.errors import InputError, choose
from lcdesign.files.tables import Reading
from lcdesign.parallel import LOCAL, Workers
from lcdesign.quantities import CLEARING, LC, MELTING
from lcdesign.results import Result, verb
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.verdicts import MEASURED, UNLIKELY

MAX_RINGS = 30


@verb
def design_modify(
    molecule: Any,
    *,
    by: str | None = None,
    goal: Any = None,
    top: int | None = None,
    model: str | Path | MoleculeModel = "default",
    measured: Any = None,
    also: Any = None,
    workers: Workers = LOCAL,
    **reading: Any,
) -> Result:
    """The molecule, then its variants with other lateral groups, links, terminal groups and rings, best first.

    Changes that are expected to keep the mesophase come before the others, and `unlikely` ones last.

    Args:
        molecule: A SMILES or RDKit molecule.
        by: Rank by highest `p_lc` (the default), `clearing_c` or `range_c`, or by lowest `melting_c`.
        goal: Rank by the chance of this instead, such as "nematic, melting < 30".
        top: Keep this many variants.
        model: A saved model, or the name of a shipped one.
        measured: Your own compounds, as for `screen`; and so is `also`.
        workers: The cores or cluster to use.
        **reading: `sheet`, `encoding` and `use`, for `measured`.

    Example:
        >>> lcdesign.design_modify("CCCCCc1ccc(-c2ccc(C#N)cc2)cc1", top=2)["change"][0]
        'unchanged'
    """
    if by and goal is not None:
        raise InputError("give `by` or `goal`; a goal can hold both, as in 'nematic, max clearing'")
    reader = Reading(**reading)
    wanted, screener = prepared(goal, model, also, measured, reader)
    parent = screener.one_molecule(molecule)
    if not 0 < len(parent.rings) <= MAX_RINGS or (top is not None and top < 1):
        raise InputError(
            f"give a molecule with 1 to {MAX_RINGS} rings, such as CCCCCc1ccc(-c2ccc(C#N)cc2)cc1, and `top` above 0"
        )
    changes = [Variant("unchanged", "", parent.smiles, []), *variants(parent)]
    rows = [(v.change, v.kind, v.smiles, " ".join(str(atom + 1) for atom in v.changed_atoms)) for v in changes]
    given = pd.DataFrame(rows, columns=["change", "kind", "smiles", "varied_atoms"])
    table, judged = assessed(given, screener, wanted, goal is not None, workers)
    effects = _effects(table, screener.whole)
    start = table.columns.get_loc("canonical_smiles") + 1
    table = pd.concat([table.iloc[:, :start], effects.add_prefix("delta_"), table.iloc[:, start:]], axis=1)
    if goal is None:
        by = choose(by or effects.columns[0], list(effects.columns), "quantity to rank by")
        is_expected = judged.facts.chances.get(LC.name, 1) >= LIKELY_FROM
        order = table[["in_domain"]].assign(lc=is_expected, effect=effects[by] * (-1 if by == MELTING.name else 1))
    else:
        order = judged.ranking(table["in_domain"].to_numpy())
    is_hopeless = np.isin(table.get("verdict", [""] * len(table)), (UNLIKELY, MEASURED[0]))
    order = pd.DataFrame({"may_work": ~is_hopeless}).join(order).iloc[1:]
    ranked = order.sort_values(list(order), ascending=False, kind="stable").index
    notes = judged.statements("change", ranked.to_numpy()) if goal is not None else []
    if is_hopeless[1:].all():
        ranked, notes = ranked[:0], [f"None of the {len(changes) - 1} changes is expected to give a mesophase."]
    table = table.iloc[[0, *ranked[:top]]]
    notes = [*notes, *(_measured_in_words(table, wanted) if goal is not None else ()), *screener.cautions()]
    return Result(
        [table], [*reader.notes(), *screener.remarks, *notes], "molecules.page", ("Structural changes", notes)
    )


def _measured_in_words(table: pd.DataFrame, goal: Goal) -> list[str]:
    """The table shows predictions, which may seem to contradict a `p_goal` that rests on a measurement."""
    known = [
        f"{change} has {name} {value:g}"
        for name in goal.quantities
        for change, value in zip(table["change"], table.get(f"measured_{name}", ()))
        if pd.notna(value)
    ]
    return [f"p_goal goes by measurements where there are any: {'; '.join(known[:6])}."] if known else []


def _effects(table: pd.DataFrame, model: MoleculeModel) -> pd.DataFrame:
    values = table[[*(f"p_{name}" for name in model.classes), *model.numbers]]
    if MELTING.name in values and CLEARING.name in values:
        values = values.assign(**{RANGE.name: values[CLEARING.name] - values[MELTING.name]})
    return (values - values.iloc[0]).round(3)

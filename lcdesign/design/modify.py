"""`lcdesign.design_modify`: what the field's usual changes do to a molecule."""

from pathlib import Path
from typing import Any

import pandas as pd

from lcdesign.design.variations import Variant, variants
from lcdesign.errors import InputError, choose
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import LOCAL, Workers
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.results import Result, verb
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.screen import screen

MAX_RINGS = 30


@verb
def design_modify(
    molecule: Any,
    *,
    by: str | None = None,
    top: int | None = None,
    model: str | Path | MoleculeModel = "default",
    workers: Workers = LOCAL,
) -> Result:
    """The molecule, then its variants with lateral groups, other links and other terminal groups, best first.

    Args:
        molecule: A SMILES or RDKit molecule.
        by: Rank by highest `p_lc` (the default), `clearing_c` or `range_c`, or by lowest `melting_c`.
        top: Keep this many variants.
        model: A saved model, or the name of a shipped one.
        workers: The cores or cluster to use.

    Example:
        >>> lcdesign.design_modify("CCCCCc1ccc(-c2ccc(C#N)cc2)cc1", top=2)["change"][0]
        'unchanged'
    """
    loaded, parent = MoleculeModel.load(model), require_molecule(molecule)
    loaded.require_structures_only()
    if not 0 < len(parent.rings) <= MAX_RINGS or (top is not None and top < 1):
        raise InputError(
            f"give a molecule with 1 to {MAX_RINGS} rings, such as CCCCCc1ccc(-c2ccc(C#N)cc2)cc1, and `top` above 0"
        )
    changes = [Variant("", "unchanged", parent.smiles, []), *variants(parent)]
    rows = [(v.change, v.kind, v.smiles, " ".join(str(atom + 1) for atom in v.changed_atoms)) for v in changes]
    given = pd.DataFrame(rows, columns=["change", "kind", "smiles", "varied_atoms"])
    table = screen(given, loaded, workers=workers)
    effects = table[[*(f"p_{name}" for name in loaded.classes), *loaded.numbers]]
    if MELTING.name in effects and CLEARING.name in effects:
        effects = effects.assign(range_c=effects[CLEARING.name] - effects[MELTING.name])
    effects = (effects - effects.iloc[0]).round(3)
    by = choose(by or effects.columns[0], list(effects.columns), "quantity to rank by")
    start = table.columns.get_loc("canonical_smiles") + 1
    table = pd.concat([table.iloc[:, :start], effects.add_prefix("delta_"), table.iloc[:, start:]], axis=1)
    ranked = table.iloc[1:].sort_values(
        ["in_domain", f"delta_{by}"], ascending=[False, by == MELTING.name], kind="stable"
    )
    notes = loaded.reading_notes()
    return Result(
        [pd.concat([table.iloc[:1], ranked.iloc[:top]])], notes, "molecules.page", ("Structural changes", notes)
    )

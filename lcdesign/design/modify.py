"""`lcdesign.design_modify`: what the field's usual changes do to a molecule."""

from pathlib import Path
from typing import Any

import pandas as pd

from lcdesign.design.variations import Variant, variants
from lcdesign.errors import InputError, choose
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import LOCAL, Workers
from lcdesign.screening.model import CLEARING, MELTING, MoleculeModel
from lcdesign.screening.screen import screen

MAX_RINGS = 30


def design_modify(
    molecule: Any,
    *,
    by: str | None = None,
    top: int | None = None,
    model: str | Path | MoleculeModel = "default",
    workers: Workers = LOCAL,
) -> pd.DataFrame:
    """The molecule, then its variants, best first: highest `p_lc`, `clearing_c` or `range_c`, or lowest `melting_c`."""
    loaded, parent = MoleculeModel.load(model), require_molecule(molecule)
    loaded.require_structures_only()
    if not 0 < len(parent.rings) <= MAX_RINGS or (top is not None and top < 1):
        raise InputError(
            f"give a molecule with 1 to {MAX_RINGS} rings, such as CCCCCc1ccc(-c2ccc(C#N)cc2)cc1, and `top` above 0"
        )
    changes = [Variant("", "unchanged", parent.smiles, []), *variants(parent)]
    given = pd.DataFrame(
        {
            "change": v.change,
            "kind": v.kind,
            "smiles": v.smiles,
            "varied_atoms": " ".join(str(a + 1) for a in v.changed_atoms),
        }
        for v in changes
    )
    table = screen(given, loaded, workers=workers)
    effects = table[[*(f"p_{name}" for name in loaded.classes), *loaded.numbers]]
    if MELTING in effects and CLEARING in effects:
        effects = effects.assign(range_c=effects[CLEARING] - effects[MELTING])
    effects = (effects - effects.iloc[0]).round(3)
    by = choose(by or effects.columns[0], list(effects.columns), "quantity to rank by")
    start = table.columns.get_loc("canonical_smiles") + 1
    table = pd.concat([table.iloc[:, :start], effects.add_prefix("delta_"), table.iloc[:, start:]], axis=1)
    ranked = table.iloc[1:].sort_values(["in_domain", f"delta_{by}"], ascending=[False, by == MELTING], kind="stable")
    return pd.concat([table.iloc[:1], ranked.iloc[:top]], ignore_index=True)

"""The public database, with what the benchmarks group and score its rows by."""

from functools import cache

import pandas as pd

from lcdesign.measurements.public import database_rows
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import require_molecule


@cache
def database_table() -> pd.DataFrame:
    rows = database_rows()
    molecules, presumed = [require_molecule(smiles) for smiles in rows["smiles"]], rows["lc"] == "presumed"
    anatomies = [dissect(molecule) for molecule in molecules]
    return rows.assign(
        key=[molecule.key for molecule in molecules],
        lc=rows["lc"].mask(presumed, 0).astype(float),
        presumed=presumed,
        shape=[anatomy.shape for anatomy in anatomies],
        five_ring=~presumed & pd.Series(map(is_five_ring_bent_core, molecules, anatomies)),
        series=[series_key(molecule) for molecule in molecules],
    )

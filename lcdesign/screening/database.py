"""The public database, curated: one row per structure, with its class and temperatures."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lcdesign.files.downloads import Source, sources
from lcdesign.files.tables import read_table
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Molecule, standardise

# The compilers list the non-mesogens that they found in the liquid-crystal literature first.
_LAST_HARD_NEGATIVE = 138
# Reports of one transition that differ by more than this are a conflict, not scatter.
CONFLICT_C = 10.0
_FILES = {
    "lc": ("Train_LC_nonLC_2025.csv", "Label-1"),
    "melting_c": ("Training_Melting_T.csv", "Melting Temperature"),
    "clearing_c": ("ClearingT_Training.csv", "Clearing Temperature"),
}


@dataclass(frozen=True)
class Database:
    """`table` has smiles, key, lc, presumed, melting_c, clearing_c, shape, five_ring and series."""

    table: pd.DataFrame
    counts: dict[str, int]


def source() -> Source:
    return sources()["lc-database"]


def load_database() -> Database:
    return _curate(tuple(source().path(name) for name, _ in _FILES.values()))


@lru_cache(maxsize=1)
def _curate(paths: tuple) -> Database:
    counts = dict.fromkeys(("rows read", "unreadable", "cis rings read as trans", "duplicates merged"), 0)
    molecules: dict[str, Molecule] = {}
    hard: set[str] = set()
    columns = {}
    for path, (target, (_, column)) in zip(paths, _FILES.items()):
        file = read_table(path)
        keys, values = [], []
        for smiles, entry, value in zip(file.text("SMILES"), file.numbers("Entry"), file.numbers(column)):
            molecule = standardise(smiles, cis_is_trans=True)
            if not isinstance(molecule, Molecule):
                counts["unreadable"] += 1
                continue
            molecules.setdefault(molecule.key, molecule)
            keys.append(molecule.key)
            values.append(value)
            if target == "lc":
                counts["cis rings read as trans"] += bool(molecule.cis_atoms and value)
                hard.update([molecule.key] if entry <= _LAST_HARD_NEGATIVE and not value else [])
        reports = pd.Series(values).groupby(keys)
        agreed = reports.max() - reports.min() <= (0 if target == "lc" else CONFLICT_C)
        columns[target] = reports.median().where(agreed)
        counts["rows read"] += len(file.rows)
        counts["duplicates merged"] += int((reports.size() - 1)[agreed].sum())
        counts[f"{target} conflicts dropped"] = int((~agreed).sum())
    table = pd.DataFrame(columns).dropna(how="all").sort_index().rename_axis("key").reset_index()
    kept = [molecules[key] for key in table["key"]]
    anatomies = [dissect(molecule) for molecule in kept]
    table.insert(0, "smiles", [molecule.smiles for molecule in kept])
    table["presumed"] = (table["lc"] == 0) & ~table["key"].isin(hard)
    table["shape"] = [anatomy.shape for anatomy in anatomies]
    table["five_ring"] = np.array(list(map(is_five_ring_bent_core, kept, anatomies))) & ~table["presumed"]
    table["series"] = [series_key(molecule) for molecule in kept]
    counts |= {
        "mesogens": int((table["lc"] == 1).sum()),
        "hard negatives": int(((table["lc"] == 0) & ~table["presumed"]).sum()),
        "presumed negatives": int(table["presumed"].sum()),
        "melting points": int(table["melting_c"].count()),
        "clearing points": int(table["clearing_c"].count()),
    }
    return Database(table, counts)


def database_rows(five_ring_only: bool = False) -> pd.DataFrame:
    """The database as a user would hand it to `train`."""
    table = load_database().table
    table = table[table["five_ring"] & table["lc"].notna()] if five_ring_only else table
    labels = table["lc"].astype(object).mask(table["presumed"], "presumed")
    return table.assign(lc=labels)[["smiles", "lc", "melting_c", "clearing_c"]]

"""`lcdesign.mixture_eutectic`: the ideal eutectic of Schröder and van Laar."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Table, find_column, read_table, require_column
from lcdesign.quantities import CLEARING, ENTHALPY, MELTING, MOLAR_MASS, NAME, STRUCTURE
from lcdesign.results import Result, verb

GAS_CONSTANT = 8.314462618
ZERO_C = 273.15
MAX_COMPONENTS = 100


@dataclass(frozen=True)
class Components:
    table: Table
    names: list[str]
    melting_k: np.ndarray
    enthalpy_j_mol: np.ndarray
    clearing_k: np.ndarray
    molar_mass: np.ndarray | None

    def liquidus_k(self, mole_fractions: np.ndarray) -> np.ndarray:
        """Where the first crystal forms on cooling."""
        with np.errstate(divide="ignore"):
            return (1 / (1 / self.melting_k - GAS_CONSTANT * np.log(mole_fractions) / self.enthalpy_j_mol)).max(axis=-1)

    def eutectic(self) -> tuple[float, np.ndarray]:
        """The temperature at which all the solubilities sum to 1, and those solubilities."""
        from scipy.optimize import brentq

        def solubility(kelvin: float) -> np.ndarray:
            return np.exp(self.enthalpy_j_mol / GAS_CONSTANT * (1 / self.melting_k - 1 / kelvin))

        kelvin = brentq(lambda t: solubility(t).sum() - 1, 1e-3, self.melting_k.min())
        return kelvin, solubility(kelvin)


@verb
def mixture_eutectic(data: Any, *, grams: float | None = None) -> Result:
    """The ideal eutectic's composition, melting point and clearing point.

    Args:
        data: A file or DataFrame with name, melting_c, enthalpy_kj_mol and clearing_c; molar_mass or smiles add wt%.
        grams: Also give the masses to weigh for a batch of this many grams.

    Example:
        >>> round(lcdesign.mixture_eutectic("data/invented-components.csv")["mol_percent"].sum())
        100
    """
    components = read_components(data)
    kelvin, fractions = components.eutectic()
    results: dict[str, Any] = {"mol_percent": (100 * fractions).round(2)}
    if components.molar_mass is not None:
        shares = fractions * components.molar_mass / (fractions @ components.molar_mass)
        results["wt_percent"] = (100 * shares).round(2)
    if grams is not None:
        if components.molar_mass is None or not grams > 0:
            raise InputError("`grams` needs a mass above zero, and a molar_mass or smiles column")
        results["grams"] = (grams * shares).round(4)
    results["eutectic_melting_c"] = round(kelvin - ZERO_C, 1)
    results["eutectic_clearing_c"] = round(fractions @ components.clearing_k - ZERO_C, 1)
    table = beside_input(components.table.frame(), pd.DataFrame(results))
    return Result([table], report="blends.phase_diagram", subject=(components,))


def read_components(data: Any) -> Components:
    table = read_table(data)
    if not 2 <= len(table.rows) <= MAX_COMPONENTS:
        raise InputError(f"a eutectic needs 2 to {MAX_COMPONENTS} components, one in each row")
    melting, enthalpy, clearing = (require_column(table.columns, wanted) for wanted in (MELTING, ENTHALPY, CLEARING))
    mass = find_column(table.columns, MOLAR_MASS)
    table.matrix([melting, enthalpy, clearing, *filter(None, [mass])])
    masses = table.numbers(mass) if mass else _masses_from_smiles(table)
    names = table.text(find_column(table.columns, NAME) or table.columns[0])
    melting_k, clearing_k = table.converted(melting) + ZERO_C, table.converted(clearing) + ZERO_C
    found = Components(table, names, melting_k, 1000 * table.converted(enthalpy, masses), clearing_k, masses)
    checks = [
        (found.melting_k > 20, f"{melting} is too low"),
        (found.clearing_k > 0, f"{clearing} is below absolute zero"),
        (
            (found.enthalpy_j_mol >= 200) & (found.enthalpy_j_mol <= 5e5),
            f"{enthalpy} is not from 0.2 to 500 kJ/mol; check its unit",
        ),
        (np.ones(len(table.rows)) > 0 if masses is None else masses > 0, "the molar mass is not above zero"),
    ]
    refuse_rows([f"row {table.row_numbers[row]}: {fault}" for good, fault in checks for row in np.flatnonzero(~good)])
    return found


def _masses_from_smiles(table: Table) -> np.ndarray | None:
    column = find_column(table.columns, STRUCTURE)
    if column is None:
        return None
    from rdkit.Chem.Descriptors import MolWt

    from lcdesign.molecules.standard import require_molecule

    return np.array([MolWt(require_molecule(smiles).mol) for smiles in table.text(column)])

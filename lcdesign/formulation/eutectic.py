"""`lcdesign.mixture_eutectic`: the ideal eutectic of Schröder and van Laar."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading, Table
from lcdesign.measurements.lab_sheet import LabSheet, read_sheet
from lcdesign.quantities import CLEARING, ENTHALPY, MELTING, MOLAR_MASS, NAME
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
def mixture_eutectic(data: Any, *, grams: float | None = None, **reading: Any) -> Result:
    """The ideal eutectic's composition, melting point and clearing point.

    Args:
        data: A file or DataFrame with name, melting_c, enthalpy_kj_mol and clearing_c; molar_mass or smiles add wt%.
        grams: Also give the masses to weigh for a batch of this many grams.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> round(lcdesign.mixture_eutectic("data/invented-components.csv")["mol_percent"].sum())
        100
    """
    reader = Reading(**reading)
    components = read_sheet(
        Path(data) if isinstance(data, str) else data, None, reader, _components, needs_structures=False
    )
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
    return Result([table], reader.notes(), "blends.phase_diagram", (components,))


def _components(sheet: LabSheet) -> Components:
    table, wanted = sheet.table, (MELTING, ENTHALPY, CLEARING)
    found = sheet.everything(wanted)
    for quantity in wanted:
        if quantity.name not in found:
            table.refuse_problems()
            raise table.lacks(quantity.name, f"; name it with `use` {quantity.name}=COLUMN")
    if not 2 <= len(table) <= MAX_COMPONENTS:
        raise InputError(f"a eutectic needs 2 to {MAX_COMPONENTS} components, one in each row")
    masses = sheet.molar_masses()
    values = {name: observed.points for name, observed in found.items()}
    faulty = {row for row, _ in table.problems}
    for name, own in (values | ({} if masses is None else {MOLAR_MASS.name: masses})).items():
        for index in np.flatnonzero(np.isnan(own)).tolist():
            if table.row_numbers[index] not in faulty:
                table.complain(index, f"{name} is empty, or only a limit")
    table.refuse_problems()
    names = table.text(table.find(NAME) or table.columns[0])
    melting_c, enthalpy, clearing_c = (values[quantity.name] for quantity in wanted)
    return Components(table, names, melting_c + ZERO_C, 1000 * enthalpy, clearing_c + ZERO_C, masses)

"""`lcdesign.check_data`: how every row of a table is read."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.files.numbers import plain
from lcdesign.files.tables import MissingColumn, Reading, unique_names
from lcdesign.measurements.lab_sheet import LabSheet, Observed, read_sheet
from lcdesign.measurements.merging import PRESUMED
from lcdesign.quantities import OF_COMPOUNDS, TEMPERATURE, TIME, WAVELENGTH
from lcdesign.results import Result, verb


@verb
def check_data(data: Any, *, column: str | None = None, **reading: Any) -> Result:
    """A row for each row of a table, as the other verbs would read it: in our units, and with its faults.

    Args:
        data: A table of any kind, a file of structures, or a DataFrame.
        column: The column of structures, if it is not found by itself.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.check_data("data/simulated-compounds.csv")["melting_c"][0].item()
        40.0
    """
    reader = Reading(**reading)
    source = Path(data) if isinstance(data, str) else data
    try:  # a workbook's sheet of notes is passed over, if another has columns that we know
        table = read_sheet(source, column, reader, _known_as_read, needs_structures=False)
    except MissingColumn:
        table = read_sheet(source, column, reader, _as_read, needs_structures=False)
    return Result([table], reader.notes(), rows="rows", may_all_fail=True)


def _known_as_read(sheet: LabSheet) -> pd.DataFrame:
    frame = _as_read(sheet)
    if not (sheet.table.roles or sheet.has_structures):
        raise MissingColumn(f"{sheet.table.origin} has no column that is known")
    return frame


def _as_read(sheet: LabSheet) -> pd.DataFrame:
    table = sheet.table
    ours: dict[str, Any] = {}
    for name, observed in sheet.everything().items():
        ours |= _shown(name, observed)
    if any(sheet.sequences):
        ours["phases"] = [str(sequence) if sequence else None for sequence in sheet.sequences]
    for quantity in (WAVELENGTH, TEMPERATURE, TIME):
        numeric = [name for name in table.numeric_columns() if name not in table.roles]
        ranks = [rank for name in numeric if (rank := quantity.rank(table.written(name))) is not None]
        if ranks and ranks.count(min(ranks)) == 1 and (found := table.find(quantity, numeric)):
            blanked = ["" if cell and not any(map(str.isdigit, cell)) else cell for cell in table.text(found)]
            ours |= _shown(quantity.name, LabSheet(table.with_column(found, blanked), ()).numbers(found, quantity))
    if sheet.has_structures:
        ours["canonical_smiles"] = [molecule.smiles if molecule else None for molecule in sheet.molecules]
    left = {name: table.values(name) for name in table.columns if name not in table.roles}
    faults: dict[int, list[str]] = {}
    for row, problem in dict.fromkeys(table.problems):
        faults.setdefault(row, []).append(problem)
    verdict = {
        "status": ["error" if row in faults else "ok" for row in table.row_numbers],
        "reason": ["; ".join(faults.get(row, ())) for row in table.row_numbers],
    }
    frame = pd.DataFrame({"row": table.row_numbers} | ours | verdict)
    for place, (name, cells) in enumerate(
        zip(unique_names([*frame.columns, *left])[frame.shape[1] :], left.values()), 1
    ):
        frame.insert(place, name, pd.Series(cells, dtype=object))
    return frame


def _shown(name: str, observed: Observed) -> dict[str, Any]:
    if name in OF_COMPOUNDS and OF_COMPOUNDS[name].is_class:
        return {name: pd.array(np.where(observed.values == PRESUMED, 0, observed.values), dtype="boolean")}
    limits = [f"{bound}{plain(value)}" if bound else None for value, bound in zip(*observed)]
    return {name: observed.points.round(6)} | ({f"{name}_limit": limits} if any(limits) else {})

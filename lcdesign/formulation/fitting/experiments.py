"""A table of mixture experiments: which columns are which, and which rows can be used."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcdesign.errors import InputError, choose, refuse_rows
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import is_missing
from lcdesign.files.tables import Table, find_column, read_table, require_column, without_unit
from lcdesign.formulation.blends import MAX_COMPONENTS, find_components, normalised
from lcdesign.quantities import RESPONSE, WAVELENGTH, name_key

MAX_ROWS = 5000
_NO_PEAK = ("nopeak", "colourless", "colorless", "outofrange", "nocolour", "nocolor")


@dataclass(frozen=True)
class Experiments:
    components: list[str]
    response: str
    process: str | None
    inputs: np.ndarray  # fractions, then the process variable
    values: np.ndarray  # NaN where there was no peak; for classes, indices into `labels`
    labels: list[str]
    notes: list[str]

    @property
    def fractions(self) -> np.ndarray:
        return self.inputs[:, : len(self.components)]

    @property
    def names(self) -> list[str]:
        return [*self.components, *([self.process] if self.process else [])]


def read_experiments(
    data: Any, response: str | None, components: Sequence[str] = (), process: str | None = None, odd_rows: str = "error"
) -> Experiments:
    odd_rows = choose(odd_rows, ("error", "drop", "normalise"), "way to treat odd rows")
    table, components = read_table(data), listed(components)
    if len(table.rows) > MAX_ROWS:
        raise InputError(f"over {MAX_ROWS:,} measurements, the limit for a mixture model")
    if not table.has_header:
        table = _named(table, response, components, process)
    if status := find_column(table.columns, "status"):  # spectra that could not be read are no measurements
        table = table.where([cell != "error" for cell in table.text(status)])
    numeric = table.numeric_columns()
    found = require_column(table.columns, response) if response else find_column(table.columns, WAVELENGTH)
    found = found or find_column(table.columns, RESPONSE) or table.columns[-1]
    process = process and require_column(table.columns, process)
    spare = [column for column in numeric if column not in (found, process)]
    columns = [require_column(table.columns, name) for name in components] or find_components(table, spare)
    if (
        not 2 <= len(set(columns)) == len(columns) <= MAX_COMPONENTS
        or {found, process} & set(columns)
        or found == process
    ):
        raise InputError(f"a mixture needs 2 to {MAX_COMPONENTS} different components, apart from the response")
    unused = [column for column in spare if column not in columns]
    notes = [f"Not used: {', '.join(unused)}. A process variable is named with `process`."] if unused else []

    cells = ["" if is_missing(cell) or name_key(cell) in _NO_PEAK else cell for cell in table.text(found)]
    table = table.with_column(found, cells)
    is_numeric = found in table.numeric_columns()
    problems = [problem for column in (*columns, *filter(None, [process])) for problem in table.non_numbers(column)]
    problems += table.non_numbers(found, allow_missing=True) if is_numeric else []
    parts = np.array([table.numbers(column) for column in columns]).T
    fractions, faults = normalised(parts, same_totals=odd_rows != "normalise")
    for row, fault in faults.items():
        if fault.startswith("sums") and odd_rows == "drop":
            notes.append(f"Left out row {table.row_numbers[row]}, which {fault}.")
        elif not np.isnan(parts[row]).any():
            advice = "; mend it, or set `odd_rows` to drop or normalise" if fault.startswith("sums") else ""
            problems.append(f"row {table.row_numbers[row]} {fault}{advice}")
    refuse_rows(problems)

    spellings = {} if is_numeric else {cell.casefold(): cell for cell in reversed(cells) if cell}
    labels = sorted(spellings.values())
    codes = [labels.index(spellings[cell.casefold()]) if cell and labels else np.nan for cell in cells]
    values = np.array(codes, dtype=float) if labels else table.numbers(found)
    inputs = np.c_[fractions, table.numbers(process)] if process else fractions
    kept = ~np.isnan(fractions[:, 0])
    if len(set(values[kept & ~np.isnan(values)])) < 2:
        raise InputError(f"{found} needs at least two different values")
    names = [without_unit(column) for column in columns]
    return Experiments(
        names if len(set(names)) == len(names) else columns, found, process, inputs[kept], values[kept], labels, notes
    )


def _named(table: Table, response: str | None, components: Sequence[str], process: str | None) -> Table:
    """Without a header the order is components, process variable, response."""
    count = len(table.columns) - 1 - bool(process)
    if components and len(components) != count:
        raise InputError(f"the file has no header and {count} component columns, but {len(components)} are named")
    names = [*(components or [f"x{i}" for i in range(1, count + 1)]), *filter(None, [process]), response or "y"]
    return Table(names, table.rows, table.row_numbers)

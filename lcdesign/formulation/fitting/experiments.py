"""A table of mixture experiments: which columns are which, and which rows can be used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import is_missing
from lcdesign.files.tables import MissingColumn, Table, without_unit
from lcdesign.formulation.component_columns import MAX_COMPONENTS, basis_of, component_parts, find_components
from lcdesign.formulation.totals import normalised
from lcdesign.quantities import RESPONSE, WAVELENGTH, name_key
from lcdesign.units import folded

MAX_ROWS = 5000
_NO_RESPONSE = r"±|(?<![a-z])(sd|sem|std\w*|err(or)?|uncertainty|notes?|comments?|remarks?|date|operator)(?![a-z])"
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
    basis: str = ""  # wt% or mol%, where the headers say

    @property
    def fractions(self) -> np.ndarray:
        return self.inputs[:, : len(self.components)]

    @property
    def names(self) -> list[str]:
        return [*self.components, *([self.process] if self.process else [])]


def read_experiments(
    table: Table,
    response: str | None,
    components: Sequence[str] = (),
    process: str | None = None,
    odd_rows: str = "error",
) -> Experiments:
    odd_rows = choose(odd_rows, ("error", "drop", "normalise"), "way to treat odd rows")
    components = listed(components)
    if len(table) > MAX_ROWS:
        raise InputError(f"over {MAX_ROWS:,} measurements, the limit for a mixture model")
    if not table.has_header:
        table = _named(table, response, components, process)
    if status := table.find("status"):  # spectra that could not be read are no measurements
        table = table.where([cell != "error" for cell in table.text(status)])
    found, is_wavelength = _response(table, response)
    process = process and table.take(table.require(process), "the process variable")
    spare = [column for column in table.numeric_columns() if column not in (found, process)]
    columns = [table.require(name) for name in components] or find_components(table, spare)
    if len(table.columns) < 3:
        raise MissingColumn(f"{table.origin} needs a column for each component, and one for the response")
    if (
        not 2 <= len(set(columns)) == len(columns) <= MAX_COMPONENTS
        or {found, process} & set(columns)
        or found == process
    ):
        raise InputError(f"a mixture needs 2 to {MAX_COMPONENTS} different components, apart from the response")
    notes = []
    if set(spare) - {table.take(column, column) for column in columns}:
        notes.append("A column of numbers was left; to fit a process variable, name it with `process`.")

    cells = ["" if is_missing(cell) or name_key(cell) in _NO_PEAK else cell for cell in table.text(found)]
    table = table.with_column(found, cells)
    is_numeric = found in table.numeric_columns()
    amounts = table.amounts(found, WAVELENGTH if is_wavelength else None) if is_numeric else None
    for row in np.flatnonzero(np.isnan(amounts.points) & ~np.isnan(amounts.values)).tolist() if amounts else ():
        table.complain(row, f"{found} is only a limit; write a value, or leave it empty")
    settings = table.amounts(process, needed=True).values if process else None
    parts = component_parts(table, columns)
    for place, column in enumerate(columns):
        table.where(np.isnan(parts[:, place]).tolist()).matrix([column])  # names each cell that is no number
    fractions, faults = normalised(parts, same_totals=odd_rows != "normalise")
    for row, fault in faults.items():
        if fault.startswith("sums") and odd_rows == "drop":
            notes.append(f"Left out row {table.row_numbers[row]}, which {fault}.")
        elif not np.isnan(parts[row]).any():
            advice = "; mend it, or set `odd_rows` to drop or normalise" if fault.startswith("sums") else ""
            table.complain(row, f"row {table.row_numbers[row]} {fault}{advice}")
    table.refuse_problems()

    spellings = {} if is_numeric else {cell.casefold(): cell for cell in reversed(cells) if cell}
    labels = sorted(spellings.values())
    codes = [labels.index(spellings[cell.casefold()]) if cell and labels else np.nan for cell in cells]
    values = np.array(codes, dtype=float) if amounts is None else amounts.values
    inputs = fractions if settings is None else np.c_[fractions, settings]
    kept = ~np.isnan(fractions[:, 0])
    if len(set(values[kept & ~np.isnan(values)])) < 2:
        raise InputError(f"{found} needs at least two different values")
    names = [without_unit(column) for column in columns]
    names = names if len(set(names)) == len(names) else columns
    unit = table.unit(found)
    name = WAVELENGTH.name if is_wavelength and unit and unit.symbol != WAVELENGTH.unit else found
    return Experiments(names, name, process, inputs[kept], values[kept], labels, notes, basis_of(table, columns))


def _response(table: Table, wanted: str | None) -> tuple[str, bool]:
    """The column that was asked for, or else the wavelength, or else the last; and whether it is a wavelength."""
    column = table.require(wanted) if wanted else table.find(WAVELENGTH, option="response")
    in_nm = [c for c in table.columns if (unit := table.unit(c)) and unit.base == WAVELENGTH.unit]
    if not column and len(in_nm) > 1:
        raise table.question(in_nm, "the response", "response")
    last = next((c for c in reversed(table.columns) if not re.search(_NO_RESPONSE, folded(c))), table.columns[-1])
    column = column or table.find(RESPONSE) or last
    is_named = WAVELENGTH.rank(column) is not None and re.search("wave|λ|lambda|peak", folded(column))
    is_wavelength = bool(is_named and (column in in_nm or "wave" in column.lower()))
    return table.take(column, "the response"), is_wavelength


def _named(table: Table, response: str | None, components: Sequence[str], process: str | None) -> Table:
    """Without a header the order is components, process variable, response."""
    count = len(table.columns) - 1 - bool(process)
    if components and len(components) != count:
        raise InputError(f"the file has no header and {count} component columns, but {len(components)} are named")
    names = [*(components or [f"x{i}" for i in range(1, count + 1)]), *filter(None, [process]), response or "y"]
    table.roles.update(zip(table.columns, names))
    return replace(table, columns=names, cells=dict(zip(names, table.cells.values())), roles={})

"""A table of mixture experiments: which columns are which, and which rows can be used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import is_amount, typed_value
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import is_missing
from lcdesign.files.tables import MissingColumn, Table, without_unit
from lcdesign.files.tables.table import Typed
from lcdesign.formulation import colour
from lcdesign.formulation.component_columns import (
    MAX_COMPONENTS,
    basis_of,
    beside_host,
    component_parts,
    find_components,
    with_host,
)
from lcdesign.formulation.fitting.settings import moves_across_blends, moves_within_runs
from lcdesign.formulation.models.process import MAX_LEVELS, MAX_VARIABLES, Variable, is_set_temperature
from lcdesign.formulation.totals import normalised
from lcdesign.quantities import RESPONSE, TEMPERATURE, WAVELENGTH, name_key
from lcdesign.units import folded

MAX_ROWS = 5000
_ROOM_DRIFT = 3.0  # K
_NO_RESPONSE = r"±|(?<![a-z])(sd|sem|std\w*|err(or)?|uncertainty|notes?|comments?|remarks?|date|operator)(?![a-z])"
_NO_SETTING = r"rep|run|note|comment|date|file|sample|reason|status|mode|_nm|height|dn_over|band_top"
_OUTCOME = r"colou?r|hue|appear|look|observ|textur|phase|qualit|result|grade|rating|class|verdict|pass"
NO_PEAK = ("nopeak", "colourless", "colorless", "outofrange", "runsofftherange", "nocolour", "nocolor")


@dataclass(frozen=True)
class Experiments:
    components: list[str]
    response: str
    variables: list[Variable]
    inputs: np.ndarray  # fractions, then the process variables
    values: np.ndarray  # NaN where there was no peak; for classes, indices into `labels`
    labels: list[str]
    notes: list[str]
    row_numbers: np.ndarray
    basis: str = ""  # wt% or mol%, where the headers say

    @property
    def fractions(self) -> np.ndarray:
        return self.inputs[:, : len(self.components)]

    @property
    def names(self) -> list[str]:
        return [*self.components, *(name for one in self.variables for name in one.column_names)]

    def take(self, rows: np.ndarray) -> "Experiments":
        return replace(self, inputs=self.inputs[rows], values=self.values[rows], row_numbers=self.row_numbers[rows])


def read_experiments(
    table: Table,
    response: str | None,
    components: Sequence[str] = (),
    process: str | Sequence[str] | None = None,
    odd_rows: str = "error",
    host: str | None = None,
) -> Experiments:
    odd_rows = choose(odd_rows, ("error", "drop", "normalise"), "way to treat odd rows")
    components = listed(components)
    asked = [process] if isinstance(process, str) and process in table.columns else listed(process)
    processes = [name for name in asked if name.lower() != "none"]
    if len(processes) > MAX_VARIABLES:
        raise InputError(f"give at most {MAX_VARIABLES} process variables")
    if response is not None and not isinstance(response, str):
        raise InputError("`response` is the name of one column; fit each in turn")
    table = _by_temperature(table)
    if len(table) > MAX_ROWS:
        raise InputError(f"over {MAX_ROWS:,} measurements, the limit for a mixture model")
    if not table.has_header:
        table = _named(table, response, components, processes)
    if status := table.find("status"):  # spectra that could not be read are no measurements
        table = table.where([cell != "error" for cell in table.text(status)])
    found, is_wavelength = _response(table, response)
    processes = [table.take(table.require(name), "a process variable") for name in processes]
    spare = [column for column in table.numeric_columns() if column not in (found, *processes)]
    if host:
        components = [host, *([table.require(name) for name in components] or beside_host(table, spare))]
        table = with_host(table, host, components[1:])
    columns = [table.require(name) for name in components] or find_components(table, spare)
    if len(table.columns) < 3:
        raise MissingColumn(
            f"{table.origin} needs a column for each component, and one for the response; or name a `host`"
        )
    taken = [*columns, found, *processes]
    if not 2 <= len(columns) <= MAX_COMPONENTS or len(set(taken)) < len(taken):
        raise InputError(f"a mixture needs 2 to {MAX_COMPONENTS} different components, apart from the response")
    spare = [column for column in spare if column not in [table.take(one, one) for one in columns]]
    varied = _varied_within_blends(
        table, columns, [c for c in table.columns if c not in taken and c not in table.roles]
    )
    warm = [column for column in spare if _is_set_temperature(table, column)]
    if not asked and (swept := [column for column in warm if host or column in varied]):
        processes = [table.take(swept[0], "a process variable")]

    cells = ["" if is_missing(cell) or name_key(cell) in NO_PEAK else cell for cell in table.text(found)]
    table = table.with_column(found, cells)
    is_numeric = found in table.numeric_columns()
    amounts = table.amounts(found, WAVELENGTH if is_wavelength else None) if is_numeric else None
    if amounts:
        for row in np.flatnonzero(np.isnan(amounts.points) & ~np.isnan(amounts.values)).tolist():
            table.complain(row, f"{found} is only a limit; write a value, or leave it empty")
    read = [_variable(table, column) for column in processes]
    parts = component_parts(table, columns)
    for place, column in enumerate(columns):
        table.where(np.isnan(parts[:, place]).tolist()).matrix([column])  # names each cell that is no number
    fractions, faults = normalised(parts, same_totals=odd_rows != "normalise")
    notes = []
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
    inputs = np.hstack([fractions, *(variable.encoded(own) for variable, own in read)])
    kept = ~np.isnan(fractions[:, 0])
    if len(set(values[kept & ~np.isnan(values)])) < 2:
        raise InputError(f"{found} needs at least two different values")
    names = [without_unit(column) for column in columns]
    names = names if len(set(names)) == len(names) else columns
    unit = table.unit(found)
    name = WAVELENGTH.name if is_wavelength and unit and unit.symbol != WAVELENGTH.unit else found
    variables, rows = [variable for variable, _ in read], np.array(table.row_numbers)
    data = Experiments(names, name, variables, inputs, values, labels, notes, rows, basis_of(table, columns))
    unused = [column for column in table.columns if column not in (*taken, *processes) and column not in table.roles]
    for column in unused:
        if not asked and (wider := _with_setting(data, table, column, is_temperature=column in warm)):
            table.take(column, "a process variable")
            notes.append(f"{column} plainly moves {name}, so it is a process variable. `process` none pools its rows.")
            data = wider
        elif column in (*varied, *warm):
            notes.append(f"The column {column!r} was left; to fit it as a process variable, name it with `process`.")
    return data.take(kept)


def _with_setting(data: Experiments, table: Table, column: str, is_temperature: bool) -> Experiments | None:
    """With the column as one more process variable, if it is a setting that plainly moves the response."""
    if data.labels or len(data.variables) == MAX_VARIABLES or not (is_temperature or _may_be_setting(table, column)):
        return None
    if column in table.numeric_columns() and np.isnan(table.numbers(column)).any():
        return None
    variable, own = _variable(table, column)
    known = ~np.isnan(data.values + data.inputs[:, 0])
    inputs, setting, values = data.inputs[known], variable.encoded(own)[known], data.values[known]
    if not np.ptp(setting, axis=0).all():
        return None
    moves = moves_within_runs(inputs, setting, values)
    # From blend to blend, other numbers may be further responses, and names may only grade this one.
    if not moves and (is_temperature or (variable.levels and _overlap(own[known], values))):
        moves = moves_across_blends(inputs, len(data.components), data.variables, setting, values)
    if not moves:
        return None
    return replace(data, variables=[*data.variables, variable], inputs=np.c_[data.inputs, variable.encoded(own)])


def _may_be_setting(table: Table, column: str) -> bool:
    """A few values that recur, under a header that is no remark's or observation's."""
    cells = {cell.casefold() for cell in table.text(column)}
    return (
        2 <= len(cells) <= min(MAX_LEVELS, len(table) / 2)
        and "" not in cells
        and not cells & set(colour.NAMES)
        and not re.search(f"{_NO_SETTING}|{_OUTCOME}", folded(column))
    )


def _overlap(levels: np.ndarray, values: np.ndarray) -> bool:
    """Whether any two levels share a stretch of the response, as "high" and "low" do not."""
    spans = sorted((values[levels == level].min(), values[levels == level].max()) for level in set(levels))
    return any(start < end for (_, end), (start, _) in pairwise(spans))


def _variable(table: Table, column: str) -> tuple[Variable, np.ndarray]:
    if column in table.numeric_columns():
        values = table.amounts(column, needed=True).values
        table.refuse_problems()
        return Variable(column, float(values.min()), float(values.max()), (), len(set(values)) > 2), values
    spellings: dict[str, str] = {}
    for row, cell in enumerate(table.text(column)):
        spellings.setdefault(cell.casefold(), cell)
        if not cell:
            table.complain(row, f"{column} is empty")
    if len(spellings) > MAX_LEVELS:
        raise InputError(f"{column} has {len(spellings)} different names, and a process variable at most {MAX_LEVELS}")
    variable = Variable(column, levels=list(spellings.values()))
    return variable, variable.values_in(table, column)


def _is_set_temperature(table: Table, column: str) -> bool:
    """And not a transition that was measured, or the room's."""
    values = table.numbers(column)
    return is_set_temperature(table.written(column)) and np.nanmax(values) - np.nanmin(values) > _ROOM_DRIFT


def _by_temperature(table: Table) -> Table:
    """A sheet with a column for each temperature, as one with a row for each."""
    headers = {c: typed_value(c, TEMPERATURE) for c in table.columns if is_degrees(c)}
    if len(headers) < 3 or not table.has_header:
        return table
    cells = {c: [cell for cell in table.cells[c] for _ in headers] for c in table.columns if c not in headers}
    cells[TEMPERATURE.name] = [Typed.text_of(round(value, 6)) for value in headers.values()] * len(table)
    read = [cell for row in zip(*(table.cells[c] for c in headers)) for cell in row]
    is_colour = 300 < np.nanmedian([table.numbers(c) for c in headers]) < 1000
    cells[WAVELENGTH.name if is_colour else RESPONSE.name] = read
    numbers = [number for number in table.row_numbers for _ in headers]
    long = replace(table, columns=list(cells), cells=cells, row_numbers=numbers, original=None)
    return long.where([bool(cell.strip()) for cell in read])


def is_degrees(cell: str) -> bool:
    return is_amount(cell) and bool(re.search(r"\d ?(° ?[cf]?|k|c)$", folded(cell.strip())))


def _varied_within_blends(table: Table, components: Sequence[str], others: Sequence[str]) -> list[str]:
    """Columns whose values recur from blend to blend and differ within one, as a setting's do."""
    blends = list(zip(*(table.text(column) for column in components)))
    return [
        column
        for column in others
        if not re.search(_NO_SETTING, folded(column))
        and len(set(zip(blends, table.text(column)))) > len(set(blends))
        and (2 * len(set(table.text(column))) <= len(table) or is_set_temperature(column))
    ]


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


def _named(table: Table, response: str | None, components: Sequence[str], process: Sequence[str]) -> Table:
    """Without a header the order is components, process variable, response."""
    count = len(table.columns) - 1 - len(process)
    if components and len(components) != count:
        raise InputError(f"the file has no header and {count} component columns, but {len(components)} are named")
    names = [*(components or [f"x{i}" for i in range(1, count + 1)]), *process, response or "y"]
    table.roles.update(zip(table.columns, names))
    return replace(table, columns=names, cells=dict(zip(names, table.cells.values())), roles={})

"""A table held in memory, as text, and its columns as numbers in our units."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.amounts import Amount, is_amount, read_amount
from lcdesign.files.numbers import decimal_marks, group_mark, is_missing, plain, to_number
from lcdesign.files.tables.heading import Heading
from lcdesign.quantities import LIKE_KELVIN, Quantity, split_header
from lcdesign.units import Unit, find_unit

SAMPLE_ROWS = 200
_PLAIN_LINES = re.compile(r"-?[0-9]++(?:\.[0-9]++)?+(?:\n-?[0-9]++(?:\.[0-9]++)?+)*+")  # the usual case, at one look
_NOTHING = Amount(math.nan)


class Typed(str):
    """The text of a cell that a workbook or DataFrame holds as something else, such as a number or a date."""

    value: Any

    @classmethod
    def text_of(cls, value: Any) -> str:
        if isinstance(value, str):
            return value
        cell = cls(value)
        cell.value = value
        return cell


class Amounts(NamedTuple):
    values: np.ndarray  # NaN where the cell gives no number
    cells: Sequence[Amount]  # as written; empty if all are plain numbers

    @property
    def points(self) -> np.ndarray:
        """NaN also where a value is only a limit."""
        return np.where([bool(cell.bound) for cell in self.cells], np.nan, self.values) if self.cells else self.values


@dataclass(frozen=True, kw_only=True)
class Table(Heading):
    """Reading a column adds its bad cells to `problems`, so that a file is mended in one pass."""

    cells: Mapping[str, Sequence[str]]
    row_numbers: Sequence[int]
    has_typed_cells: bool = False
    original: pd.DataFrame | None = None  # where the table came as one
    problems: list[tuple[int, str]] = field(default_factory=list)  # each with its row's number

    def __len__(self) -> int:
        return len(self.row_numbers)

    def text(self, column: str) -> list[str]:
        return [cell.strip() for cell in self.cells[column]]

    def filled(self, column: str) -> list[str]:
        """A sample of the cells, for telling what kind of column it is."""
        cells = (cell.strip() for cell in self.cells[column] if not is_missing(cell))
        return [cell for cell, _ in zip(cells, range(SAMPLE_ROWS))]

    def complain(self, index: int, problem: str) -> None:
        self.problems.append((self.row_numbers[index], problem))

    def refuse_problems(self) -> None:
        in_order = sorted(dict.fromkeys(self.problems), key=lambda problem: problem[0])
        refuse_rows([text if text.startswith(("row ", "rows ")) else f"row {row}: {text}" for row, text in in_order])

    def numbers(self, column: str) -> np.ndarray:
        """A column of plain numbers, with NaN for every other cell."""
        if (quick := self._plain(column)) is not None:
            return quick
        mark = self._group_mark(column)
        return np.array([to_number(cell, "" if isinstance(cell, Typed) else mark) for cell in self.cells[column]])

    def matrix(self, columns: Sequence[str]) -> np.ndarray:
        """Columns in which every cell must be a plain number."""
        values = np.array([self.numbers(column) for column in columns]).reshape(len(columns), len(self)).T
        for index, place in np.argwhere(np.isnan(values)):
            self._not_a_number(index, columns[place])
        return values

    def amounts(
        self, column: str, quantity: Quantity | None = None, masses: np.ndarray | None = None, needed: bool = False
    ) -> Amounts:
        """Measured values, in the quantity's unit or else in the header's. `masses` convert those per gram."""
        stated = self.unit(column) or self.units_above.get(quantity.unit if quantity else "")
        if quantity and stated and stated.base != quantity.unit:
            raise InputError(f"{self.origin}: {column!r} is in {stated.symbol}, which is no {quantity.label.lower()}")
        beside = self.row_units(column, quantity.unit) if quantity and not self.unit(column) else []
        written = None if beside else self._plain(column)
        cells = self._amounts(column, needed) if written is None or (needed and np.isnan(written).any()) else []
        cells = [cell._replace(unit=cell.unit or unit) for cell, unit in zip(cells, beside)] or cells
        written = np.array([cell.number for cell in cells]) if cells or written is None else written
        units = [cell.unit or stated for cell in cells] or [stated] * len(self)
        values, kinds = written.copy(), {unit.base for unit in set(units) if unit}
        base = quantity.unit if quantity else stated.base if stated else min(kinds, default="")
        for unit in filter(None, set(units)):
            rows = np.flatnonzero([own is unit for own in units]) if cells else np.arange(len(self))
            rows = rows[~np.isnan(written[rows])]
            if unit.base != base:
                values[rows] = np.nan
                for index in rows:
                    self.complain(index, f"{column} is {self.cells[column][index].strip()!r}, and not in {base}")
            elif quantity or unit is not stated:
                values[rows] = self._converted(column, written, rows, unit, masses, None if quantity else stated)
        if quantity:
            values = np.abs(values) if quantity.unit == "kJ/mol" else values  # a DSC's sign is a convention
            self._check(column, quantity, written, values, units)
            self._check_ranges(column, quantity, cells)
            converted = sorted(unit.symbol for unit in set(units) if unit and unit.symbol != base)
            remark = (
                f" (from {', '.join(converted)})" if converted else "" if kinds or not base else f" (taken as {base})"
            )
            self.take(column, quantity.name + remark)
        elif not stated and any(unit and unit.symbol != base for unit in set(units)):
            self.take(column, f"{self.roles.get(column, column)} (turned into {base})")
        return Amounts(np.where(values == written, values, values.round(9)), cells)

    def states_degrees(self, column: str, cells: Sequence[Amount]) -> bool:
        return bool(self.unit(column)) or "°C" in self.units_above or any(cell.unit for cell in cells)

    def refuse_likely_kelvin(self, column: str, values: np.ndarray, least: float = LIKE_KELVIN) -> None:
        """For a column that states no unit."""
        known = values[~np.isnan(values)]
        if len(known) and known.min() >= least:
            raise InputError(
                f"{self.origin}, column {column!r}: every value is {known.min():g} or more, as if in kelvin; "
                "write (K) or (°C) in the header"
            )

    def row_units(self, column: str, base: str) -> list[Unit | None]:
        """From a column of units of this kind, best one to the right. Empty if there is none."""
        place = self.columns.index(column) if column in self.columns else 0
        for other in self.columns[place:] + self.columns[:place]:
            if re.search("units?$", self.written(other), re.IGNORECASE):
                units = [unit if unit and unit.base == base else None for unit in map(find_unit, self.text(other))]
                if any(units):
                    self.take(other, "units")
                    return units
        return []

    def like(self, column: str, name: str) -> np.ndarray:
        """A column's values in the unit of the column `name` that a model was fitted on."""
        values, own, theirs = self.amounts(column).points, self.unit(column), split_header(name)[1]
        if own and theirs and own.base != theirs.base:
            raise InputError(f"{column!r} is in {own.symbol}, and the model reads {theirs.symbol}")
        if not own or own is theirs or own.per_gram or (theirs and theirs.per_gram):
            return values
        return (theirs.from_base(own.to_base(values)) if theirs else own.to_base(values)).round(9)

    def numeric_columns(self) -> list[str]:
        """Columns where most filled cells are numbers, so that one typo is reported and not ignored."""
        return [column for column in self.columns if self._is_numeric(column)]

    def _is_numeric(self, column: str) -> bool:
        if _PLAIN_LINES.fullmatch("\n".join(self.cells[column][:SAMPLE_ROWS])):
            return True
        cells = self.filled(column)
        return 2 * sum(map(is_amount, cells)) > len(cells)

    def where(self, keep: Sequence[bool]) -> Self:
        cells = {column: list(compress(own, keep)) for column, own in self.cells.items()}
        return replace(self, cells=cells, row_numbers=list(compress(self.row_numbers, keep)), original=None)

    def with_column(self, column: str, cells: Sequence[str]) -> Self:
        return replace(self, cells={**self.cells, column: cells})

    def values(self, column: str) -> Sequence[Any]:
        """The cells as the user has them."""
        cells = self.cells[column]
        return [getattr(cell, "value", cell) for cell in cells] if self.has_typed_cells else cells

    def frame(self) -> pd.DataFrame:
        if self.original is not None:
            return self.original
        columns = {name: np.fromiter(self.values(name), object, len(self)) for name in self.columns}
        return pd.DataFrame(columns, dtype=object, copy=False)

    def _plain(self, column: str) -> np.ndarray | None:
        """The usual cases, twenty times quicker; None if some cell needs care."""
        cells = self.cells[column]
        values = getattr(cells, "floats", None)
        if values is None:
            text = "\n".join(cells)
            marks = self._decimal_marks
            if "_" in text or ("," in marks and "." in text) or ("," in text and marks != {","}):
                return None
            with suppress(ValueError):
                values = _floats_of_lines(text, len(cells))
        return (
            np.where(np.isfinite(values), values, np.nan) if values is not None and len(values) == len(cells) else None
        )

    @cached_property
    def _context(self) -> list[str]:
        return [cell for own in list(self.cells.values())[:50] for cell in own[:SAMPLE_ROWS] if type(cell) is str]

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(self._context) if "," in "".join(self._context) else {"."}

    def _group_mark(self, column: str) -> str:
        return group_mark([cell for cell in self.cells[column] if type(cell) is str], self._context, column)

    def _amounts(self, column: str, needed: bool) -> list[Amount]:
        mark, amounts = self._group_mark(column), []
        for index, cell in enumerate(self.cells[column]):
            own_mark = "" if isinstance(cell, Typed) else mark
            amount = _NOTHING if is_missing(cell) else read_amount(cell, own_mark)
            if amount is None or (needed and (amount.bound or math.isnan(amount.number))):
                self._not_a_number(index, column)
            amounts.append(amount or _NOTHING)
        return amounts

    def _not_a_number(self, index: int, column: str) -> None:
        cell = self.cells[column][index].strip()
        self.complain(index, f"{column} is {f'{cell[:60]!r}, not a number' if cell else 'empty'}")

    def _converted(
        self,
        column: str,
        written: np.ndarray,
        rows: np.ndarray,
        unit: Unit,
        masses: np.ndarray | None,
        into: Unit | None,
    ) -> np.ndarray:
        if masses is None and len(rows) and (unit.per_gram or (into and into.per_gram)):
            raise InputError(f"{column} is per gram, so the table needs a molar_mass or smiles column")
        own_masses = 1.0 if masses is None else masses[rows]
        values = unit.to_base(written[rows], own_masses)
        return into.from_base(values, own_masses) if into else values

    def _check(
        self, column: str, quantity: Quantity, written: np.ndarray, values: np.ndarray, units: list[Unit | None]
    ) -> None:
        """One impossible value is a slip in its row. If another unit suits them all, the column is in that one."""
        low, high = quantity.usual or quantity.possible
        odd = [
            i
            for i in np.flatnonzero((values < low) | (values > high)).tolist()
            if not quantity.believes(values[i], units[i])
        ]
        if not odd:
            return

        def fault(index: int) -> str:
            unit = units[index]
            return f"{plain(written[index])} {unit.symbol if unit else quantity.unit} is no {quantity.label.lower()}"

        likely = quantity.likely_unit(np.abs(written) if quantity.unit == "kJ/mol" else written)
        if likely and likely is not units[odd[0]]:
            advice = f"check its unit, and if it is {likely.symbol}, write ({likely.symbol}) in the header"
            raise InputError(f"{self.origin}, column {column!r}: {fault(odd[0])}; {advice}")
        for index in odd:
            self.complain(index, f"in {column}, {fault(index)}; check it, and check its unit")

    def _check_ranges(self, column: str, quantity: Quantity, cells: Sequence[Amount]) -> None:
        for index, cell in enumerate(cells):
            if quantity.conflict and cell.spread > 1.5 * quantity.conflict:
                self.complain(
                    index, f"{column} is {self.cells[column][index].strip()!r}, too wide a range for one value"
                )


def _floats_of_lines(text: str, count: int) -> np.ndarray:
    """`count` lines of bare numbers, with either decimal mark. Anything else is a ValueError."""
    text = text.replace(",", ".")
    if count < 5000 or text[:1].isalpha():  # pandas is slow to start, and would read True as 1
        return np.array(text.split("\n"), float)
    options: dict[str, Any] = {"header": None, "na_filter": False, "skip_blank_lines": False, "quoting": csv.QUOTE_NONE}
    return pd.read_csv(io.BytesIO(text.encode()), dtype=float, **options)[0].to_numpy()

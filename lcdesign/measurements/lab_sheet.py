"""A user's own table of compounds: classes, numbers and phase sequences, with every fault listed at once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from rdkit import Chem

from lcdesign.errors import InputError
from lcdesign.files.amounts import BRACKETED, is_amount
from lcdesign.files.numbers import is_missing, to_number
from lcdesign.files.tables import MissingColumn, Reading, Table
from lcdesign.measurements.merging import PRESUMED, Measurement
from lcdesign.measurements.sequences import Sequences, cooling_rows, header_units, read_sequences, transition_of_rows
from lcdesign.molecules.formats.columns import is_molecule, structure_column
from lcdesign.molecules.formats.reading import read_with_table
from lcdesign.molecules.standard import Molecule, Structure, Unreadable, standardise
from lcdesign.phases import PhaseSequence, looks_like_sequence
from lcdesign.quantities import (
    CLEARING,
    CLEARING_ENTHALPY,
    DELTA_EPS,
    ENTHALPY,
    LC,
    MELTING,
    MOLAR_MASS,
    NAME,
    OF_COMPOUNDS,
    TEMPERATURE,
    Quantity,
    name_key,
)
from lcdesign.units import folded

T = TypeVar("T")
MAX_ROWS = 20_000
SOURCE = "your own"
_TEMPERATURE_OF = {ENTHALPY: MELTING, CLEARING_ENTHALPY: CLEARING}
_NO_MESOPHASE = r"(no|not|non)[ -]?(lc|mesophases?|mesogen(ic)?|liquid[ -]crystal(line)?)|nlc"
_CLASS_WORDS = (
    dict.fromkeys(("yes", "y", "true", "lc", "mesogen", "mesogenic"), 1.0)
    | dict.fromkeys(("no", "n", "false", "nlc", "nonlc", "notlc", "nonmesogen", "nonmesogenic", "nomesophase"), 0.0)
    | {"presumed": PRESUMED}
)


def class_label(cell: str) -> float | None:
    """1, 0, PRESUMED, NaN for an empty cell, or None for no class label."""
    if is_missing(cell):
        return np.nan
    return to_number(cell) if to_number(cell) in (0, 1) else _CLASS_WORDS.get(name_key(cell))


class Observed(NamedTuple):
    """One quantity, for each row."""

    values: np.ndarray
    bounds: np.ndarray  # < or > where the value is only a limit

    @classmethod
    def exactly(cls, values: np.ndarray) -> "Observed":
        return cls(values, np.full(len(values), ""))

    @property
    def points(self) -> np.ndarray:
        return np.where(self.bounds == "", self.values, np.nan)

    def or_else(self, other: "Observed") -> "Observed":
        return Observed(*(np.where(np.isnan(self.values), *pair) for pair in zip(other, self)))


def molar_mass(molecule: Molecule) -> float:
    return sum(atom.GetMass() for atom in Chem.AddHs(molecule.mol).GetAtoms())


def read_sheet(
    source: Any, column: str | None, reading: Reading, then: Callable[["LabSheet"], T], needs_structures: bool = True
) -> T:
    """What `then` makes of the sheet; in a workbook, of the first sheet in which it misses no column."""

    def interpret(table: Table, structures: list[Structure] | None) -> T:
        if structures is not None and column:
            raise InputError(f"`column` chooses among a table's columns, and {table.origin} is no table")
        try:
            structures = structures or list(table.values(structure_column(table, column)))
        except MissingColumn:
            if needs_structures or column:
                raise
            return then(LabSheet(table, [None] * len(table), has_structures=False))
        standard = [standardise(structure) for structure in structures]
        for index, molecule in enumerate(standard):
            if isinstance(molecule, Unreadable):
                table.complain(index, molecule.reason)
        return then(LabSheet(table, [molecule if isinstance(molecule, Molecule) else None for molecule in standard]))

    return read_with_table(source, MAX_ROWS, reading, interpret, _is_value)


def _is_value(cell: str) -> bool:
    return is_amount(cell) or is_molecule(cell) or (any(map(str.isdigit, cell)) and looks_like_sequence(cell))


@dataclass(frozen=True)
class LabSheet:
    """Reading a column adds its faults to the table's `problems`."""

    table: Table
    molecules: Sequence[Molecule | None]
    has_structures: bool = True

    @cached_property
    def sequences(self) -> Sequences:
        return read_sequences(self.table) or [None] * len(self.table)

    def molar_masses(self) -> np.ndarray | None:
        # In a series of two chains, m is the length of the second.
        others = [column for column in self.table.columns if column != "m" or "n" not in self.table.columns]
        if column := self.table.find(MOLAR_MASS, others):
            return self.table.amounts(column, MOLAR_MASS).points
        if not any(self.molecules):
            return None
        return np.array([molar_mass(m) if m else np.nan for m in self.molecules])

    def names(self) -> list[str]:
        """From the column most like a name. A tie is no fault, as no number hangs on it."""
        table = self.table
        ranks = {column: rank for column in table.columns if (rank := NAME.rank(column)) is not None}
        column = table.chosen(NAME) or min(ranks, key=ranks.__getitem__, default=None)
        return table.text(table.take(column, NAME.name)) if column else [""] * len(table)

    def is_class(self, column: str) -> bool:
        """By the majority of its cells, so that a typo is reported as one."""
        cells = self.table.filled(column)
        return 4 * sum(is_amount(cell) and class_label(cell) is None for cell in cells) <= len(cells)

    def classes(self, column: str) -> np.ndarray:
        labels = [class_label(cell) for cell in self.table.text(column)]
        for index, (cell, label) in enumerate(zip(self.table.text(column), labels)):
            if label is None:
                self.table.complain(index, f"unknown label {cell!r} in {column}; use 1/0, yes/no or LC/NLC")
        return np.array(labels, dtype=float)

    def numbers(self, column: str, quantity: Quantity | None) -> Observed:
        table = self.table
        masses = self.molar_masses() if quantity and quantity.unit == ENTHALPY.unit else None
        if quantity is CLEARING and (denied := self._denies_mesophase(column)).any():
            table = table.with_column(column, ["" if no else cell for no, cell in zip(denied, table.cells[column])])
        values, cells = table.amounts(column, quantity, masses)
        states_unit = table.states_degrees(column, cells)
        if quantity and quantity.unit == MELTING.unit and not states_unit:
            self._doubt_unit(column, quantity, values)
        for index, cell in enumerate(cells if quantity is DELTA_EPS else ()):
            if cell.brackets == "(" and cell.number > 0:
                table.complain(index, f"{column} is in round brackets, which may mean negative; write it with its sign")
        if quantity is MELTING:
            values = np.where(cooling_rows(table), np.nan, values)  # melts supercool
        if quantity is MELTING and not states_unit:
            table.refuse_likely_kelvin(column, values)
        if quantity is CLEARING and not states_unit and all(MELTING.rank(c) is None for c in table.columns):
            table.refuse_likely_kelvin(column, values, least=280)
        return Observed(values, np.array([cell.bound for cell in cells])) if cells else Observed.exactly(values)

    def everything(self, wanted: Sequence[Quantity] = ()) -> dict[str, Observed]:
        """Each quantity that the sheet states, from its own column or else from the phase sequences."""
        found = {}
        for quantity in wanted or OF_COMPOUNDS.values():
            implied, stated = self._from_sequences(quantity), self._from_column(quantity)
            if stated:
                apart = np.abs((stated.points.clip(0) if quantity.is_class else stated.points) - implied.points)
                for index in np.flatnonzero(apart > quantity.conflict).tolist():
                    self.table.complain(index, f"its {quantity.name} contradicts its phase sequence")
                implied = stated.or_else(implied)
            found[quantity.name] = implied
        if {MELTING.name, CLEARING.name} <= set(found):
            self._doubt_clearing(found[MELTING.name].points, found[CLEARING.name].points)
        if {LC.name, CLEARING.name} <= set(found):
            lc = found[LC.name].values
            lc[np.isnan(lc) & self._clears(found[CLEARING.name], found.get(MELTING.name))] = 1
            if column := self._column_of(CLEARING):
                lc[np.isnan(lc) & self._denies_mesophase(column)] = 0
        return {name: observed for name, observed in found.items() if not np.isnan(observed.values).all()}

    def measurements(self, observed: dict[str, Observed], classes: Sequence[str] = (LC.name,)) -> Iterator[Measurement]:
        for name, (values, bounds) in observed.items():
            for molecule, row, value, bound in zip(self.molecules, self.table.row_numbers, values.tolist(), bounds):
                presumed = name in classes and value == PRESUMED
                if molecule:
                    yield Measurement(
                        molecule, name, 0 if presumed else value, SOURCE, SOURCE, row, str(bound), presumed
                    )

    def _column_of(self, quantity: Quantity) -> str | None:
        table = self.table
        free = [column for column in table.columns if table.roles.get(column, quantity.name).startswith(quantity.name)]
        if quantity.is_class:  # "label" and "class" have other uses
            free = [c for c in free if quantity.rank(c) != len(quantity.headers) + 1 or self._is_labelled(c)]
        return table.find(quantity, free)

    def _is_labelled(self, column: str) -> bool:
        return all(class_label(cell) is not None for cell in self.table.filled(column))

    def _from_column(self, quantity: Quantity) -> Observed | None:
        if quantity.is_class:
            column = self._column_of(quantity)
            return Observed.exactly(self.classes(column)) if column else None
        if _TEMPERATURE_OF.get(quantity, quantity).unit == MELTING.unit and (kinds := transition_of_rows(self.table)):
            return self._from_rows(quantity, kinds)
        column = self._column_of(quantity)
        if column is None:
            return self._from_brackets(quantity) if quantity in _TEMPERATURE_OF else None
        observed = self.numbers(column, quantity)
        free = [c for c in self.table.columns if c not in self.table.roles and "cool" in c.lower()]
        if quantity is CLEARING and self.table.chosen(quantity) is None and (other := self.table.find(quantity, free)):
            return observed.or_else(self.numbers(other, quantity))  # a monotropic phase shows only on cooling
        return observed

    def _from_rows(self, quantity: Quantity, kinds: list[str]) -> Observed | None:
        """From a table with a row for each transition."""
        column = self.table.find(ENTHALPY if quantity in _TEMPERATURE_OF else TEMPERATURE)
        if column is None:
            return None
        transition = _TEMPERATURE_OF.get(quantity, quantity)
        cells = ["" if transition.rank(kind) is None else cell for kind, cell in zip(kinds, self.table.cells[column])]
        return replace(self, table=self.table.with_column(column, cells)).numbers(column, quantity)

    def _from_brackets(self, quantity: Quantity) -> Observed | None:
        """An enthalpy beside its temperature, as in 54 (29.1), where the header or its unit says that it is one."""
        column = self._column_of(_TEMPERATURE_OF[quantity])
        if column is None:
            return None
        found = [re.search(rf"(?<=[\d)]){BRACKETED}", cell[:80]) for cell in self.table.text(column)]
        is_headed = re.search("[δ∆] ?h", folded(column))
        cells = [match[1] if match and (is_headed or re.search("J|cal", match[1])) else "" for match in found]
        unit = header_units(self.table, column)[1]
        name = f"the enthalpy in {name_key(column)}" + (f" ({unit.symbol})" if unit else "")
        return replace(self, table=self.table.with_column(name, cells)).numbers(name, quantity) if any(cells) else None

    def _from_sequences(self, quantity: Quantity) -> Observed:
        stated = [_stated(sequence, quantity) if sequence else ("", np.nan, None) for sequence in self.sequences]
        bounds, values, units = (list(part) for part in zip(*stated))
        masses = self.molar_masses() if any(unit and unit.per_gram for unit in units) else np.ones(len(values))
        if masses is None:
            masses = np.full(len(values), np.nan)
            for index in (index for index, unit in enumerate(units) if unit and unit.per_gram):
                self.table.complain(index, "an enthalpy is per gram, so the table needs a molar_mass or smiles column")
        values = [unit.to_base(value, mass) if unit else value for value, unit, mass in zip(values, units, masses)]
        return Observed(np.array(values, dtype=float), np.array(bounds))

    def _clears(self, clearing: Observed, melting: Observed | None) -> np.ndarray:
        """A clearing point shows a mesophase, unless it is virtual, an upper limit, or the melting point again."""
        column = self._column_of(CLEARING)
        virtual = [cell.startswith("[") for cell in self.table.text(column)] if column else False
        repeats = clearing.values == melting.values if melting else False
        return ~np.isnan(clearing.values) & (clearing.bounds != "<") & ~np.logical_or(virtual, repeats)

    def _denies_mesophase(self, column: str) -> np.ndarray:
        """Words in place of a clearing point. "none" counts where an empty cell stands for "not measured"."""
        cells = self.table.text(column)
        return np.array(
            [bool(re.fullmatch(_NO_MESOPHASE + "|none" * ("" in cells), cell, re.IGNORECASE)) for cell in cells],
            dtype=bool,
        )

    def _doubt_unit(self, column: str, quantity: Quantity, values: np.ndarray) -> None:
        """Beside a temperature in kelvin, one without a unit may be in kelvin too."""
        known = values[~np.isnan(values)]
        for other in self.table.columns:
            unit = self.table.unit(other)
            is_rival = unit and unit.base == quantity.unit != unit.symbol and len(known)
            if unit and is_rival and all(quantity.believes(value, None) for value in unit.to_base(known)):
                raise InputError(
                    f"{self.table.origin}: {other!r} is in {unit.symbol}, and {column!r} has no unit; "
                    f"write ({unit.symbol}) or (°C) in its header"
                )

    def _doubt_clearing(self, melting: np.ndarray, clearing: np.ndarray) -> None:
        """Values below the melting point may be none. Tc, for one, is as often a crystallisation."""
        column = self._column_of(CLEARING)
        for index in np.flatnonzero((clearing < 0) & (clearing < melting - 100)).tolist() if column else ():
            if not self.table.text(column or "")[index].startswith(("(", "[")):
                advice = "Excel turns (75) into -75, so type it as text; put a virtual value in square brackets"
                self.table.complain(index, f"{column} is {clearing[index]:g}, far below melting. {advice}")
        if column and name_key(column).startswith("tc") and CLEARING.rank(column) == len(CLEARING.headers) + 1:
            is_marked = any(cell.startswith(("(", "[")) for cell in self.table.text(column))
            below = (clearing < melting)[~np.isnan(clearing + melting)]
            if len(below) and below.all() and not is_marked and self.table.chosen(CLEARING) is None:
                raise InputError(
                    f"{self.table.origin}: {column!r} lies below the melting point in every row; "
                    f"is it a crystallisation? Say with `use` clearing_c=none, or clearing_c={column}"
                )


def _stated(sequence: PhaseSequence, quantity: Quantity) -> tuple[str, Any, Any]:
    """A bound or nothing, the number, and its unit if that is not ours."""
    if quantity in (ENTHALPY, CLEARING_ENTHALPY):
        enthalpy = sequence.melting_enthalpy if quantity is ENTHALPY else sequence.clearing_enthalpy
        return ("", *(enthalpy or (np.nan, None)))
    if quantity is MELTING:
        return (*(sequence.melting_bound or ("", sequence.melting_c)), None)
    if quantity is CLEARING:
        return (*(sequence.clearing_bound or ("", sequence.clearing_c)), None)
    return "", sequence.lc if quantity is LC else np.nan, None

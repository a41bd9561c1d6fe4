"""Training rows: one for each structure, from the user's table and perhaps the public sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import plain
from lcdesign.files.tables import MissingColumn, Reading
from lcdesign.measurements.lab_sheet import LabSheet, Observed, molar_mass, read_sheet
from lcdesign.measurements.merging import PRESUMED, merge
from lcdesign.measurements.public import load_database
from lcdesign.measurements.sequences import Columns, holds_sequences, read_sequences, sequence_targets, spread_columns
from lcdesign.molecules.standard import Molecule
from lcdesign.quantities import CLEARING, LC, MELTING, PHASES, Quantity, quantity_of, split_header

_STATED_TOGETHER = (LC, MELTING, CLEARING)


@dataclass(frozen=True)
class Labelled:
    """One row for each structure. NaN is a value that was not measured."""

    molecules: list[Molecule]
    classes: Columns
    numbers: Columns
    own: np.ndarray
    derived: set[str]  # targets that follow from phase sequences


def read_labelled(
    source: Any, targets: Sequence[str], own_columns: Sequence[str], column: str | None, reading: Reading
) -> Labelled:
    return read_sheet(source, column, reading, partial(_labelled, targets, own_columns))


def _targets(sheet: LabSheet, targets: Sequence[str]) -> tuple[dict[str, Observed], list[str], set[str]]:
    """Their values, which of them are classes, and which follow from phase sequences."""
    table, spread = sheet.table, spread_columns(sheet.table)[0]
    columns = {target: table.find(target) for target in targets}
    written = [c for c in columns.values() if c and ((c in spread and not quantity_of(c)) or holds_sequences(table, c))]
    found: dict[str, Observed] = {}
    classes: list[str] = []
    if written or any(PHASES.rank(target) is not None and not column for target, column in columns.items()):
        sequences = read_sequences(table, written)
        if not sequences:
            raise MissingColumn(f"{table.origin} has no phase sequences")
        from_classes, from_numbers = sequence_targets(sequences)
        found, classes = {n: Observed.exactly(v) for n, v in (from_classes | from_numbers).items()}, list(from_classes)
    derived = set(found)
    for target, column in columns.items():
        quantity = quantity_of(target)
        if column in written or (derived and not column and PHASES.rank(target) is not None):
            continue
        if not column:  # melting_c, asked of a sheet that calls it Tm or gives it in sequences
            stated = (
                sheet.everything(_STATED_TOGETHER if quantity in _STATED_TOGETHER else [quantity]) if quantity else {}
            )
            if not quantity or quantity.name not in stated:
                raise table.lacks(target)
            found[target], is_class = stated[quantity.name], quantity.is_class
        elif is_class := sheet.is_class(column):
            found[target] = Observed.exactly(sheet.classes(column))
        else:
            found[target] = _in_unit_of_name(sheet, column, target, quantity)
        classes += [target] if is_class else []
        derived.discard(target)
    return found, classes, derived


def _in_unit_of_name(sheet: LabSheet, column: str, target: str, quantity: Quantity | None) -> Observed:
    """A model's column is called as its target was, so one called "Tm (K)" stays in kelvin."""
    unit = split_header(target)[1]
    if quantity is None or quantity.is_class or (unit and unit.per_gram):
        return Observed.exactly(sheet.table.like(column, target))
    values, bounds = sheet.numbers(column, quantity)
    return Observed(unit.from_base(values) if unit else values, bounds)


def _labelled(targets: Sequence[str], own_columns: Sequence[str], sheet: LabSheet) -> Labelled:
    found, classes, derived = _targets(sheet, targets)
    own = {name: Observed.exactly(sheet.table.like(sheet.table.require(name), name)) for name in own_columns}
    numbers = [name for name in found if name not in classes]

    def tolerance(name: str) -> float:
        if name in numbers:
            return CLEARING.conflict if name in derived else float(np.nanstd(found[name].values)) / 4
        return 0 if name in classes else np.inf

    merged = merge(sheet.measurements(found | own, classes), tolerance)
    for reports in merged.conflicts:
        rows, values = ", ".join(str(one.row) for one in reports), ", ".join(plain(one.value) for one in reports)
        problem = f"rows {rows}: one structure with conflicting {reports[0].quantity} ({values})"
        sheet.table.problems.append((reports[0].row, problem))
    sheet.table.refuse_problems()
    as_classes, as_numbers = ({name: merged.values[name].to_numpy() for name in names} for names in (classes, numbers))
    return Labelled(merged.molecules, as_classes, as_numbers, merged.values[list(own)].to_numpy(), derived)


def _in_our_units(own: Labelled) -> Labelled:
    """Before pooling with the database: "Tm (K)" becomes melting_c."""
    numbers = {}
    for name, values in own.numbers.items():
        quantity, unit = quantity_of(name), split_header(name)[1]
        if quantity and unit and unit.symbol != quantity.unit:
            name, values = quantity.name, unit.to_base(values, np.array(list(map(molar_mass, own.molecules))))
        numbers[name] = values
    return replace(own, numbers=numbers)


def with_database(own: Labelled, with_presumed: bool = True) -> Labelled:
    """Add the public rows. Where both have a value for a structure, the user's stands."""
    own, public = _in_our_units(own), load_database().compounds
    theirs = public.values.assign(molecule=public.molecules).dropna(how="all", subset=public.values.columns)
    theirs = theirs if with_presumed and own.classes else theirs[theirs["lc"] != PRESUMED]
    matches = {
        name: quantity.name
        for name in own.classes | own.numbers
        if (quantity := quantity_of(name))
        and quantity.name in public.values
        and quantity.is_class == (name in own.classes)
    }
    if not matches:
        raise InputError(f"the database has {', '.join(public.values)}; name a target so to add its rows")
    identities = [molecule.identity for molecule in own.molecules]
    added = theirs[~theirs.index.isin(identities)]

    def joined(name: str, values: np.ndarray) -> np.ndarray:
        values = np.r_[values, np.full(len(added), np.nan)]
        if name not in matches:
            return values
        return np.where(np.isnan(values), theirs[matches[name]].reindex([*identities, *added.index]), values)

    return Labelled(
        own.molecules + list(added["molecule"]),
        {name: joined(name, values) for name, values in own.classes.items()},
        {name: joined(name, values) for name, values in own.numbers.items()},
        np.r_[own.own, np.full((len(added), own.own.shape[1]), np.nan)],
        own.derived,
    )

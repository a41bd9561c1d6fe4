"""Training rows: one for each structure, from the user's table."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import plain
from lcdesign.files.tables import MissingColumn, Reading
from lcdesign.measurements.lab_sheet import LabSheet, Observed, read_sheet
from lcdesign.measurements.merging import merge
from lcdesign.measurements.sequences import Sequences, holds_sequences, read_sequences, sequence_targets, spread_columns
from lcdesign.phases import NamedPhases
from lcdesign.quantities import CLEARING, DELTA_EPS, OF_MESOPHASE, PHASES, Quantity, quantity_of, split_header
from lcdesign.screening.training.labelled import OWN, Labelled


def read_labelled(
    source: Any, targets: Sequence[str], own_columns: Sequence[str], column: str | None, reading: Reading
) -> Labelled:
    return read_sheet(source, column, reading, partial(_labelled, targets, own_columns))


def _targets(sheet: LabSheet, targets: Sequence[str]) -> tuple[dict[str, Observed], list[str], set[str], Sequences]:
    """Their values, which of them are classes, which follow from phase sequences, and those sequences."""
    table, spread = sheet.table, spread_columns(sheet.table)[0]
    columns = {target: table.find(target) for target in targets}
    if PHASES.name in columns.values() and {"verdict", "p_nematic"} <= set(table.columns):
        yours = "; yours are in input_phases" if "input_phases" in table.columns else ""
        raise InputError(f"{table.origin}: the column phases holds lcdesign's predictions{yours}")
    written = [c for c in columns.values() if c and ((c in spread and not quantity_of(c)) or holds_sequences(table, c))]
    found: dict[str, Observed] = {}
    classes: list[str] = []
    sequences: Sequences = []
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
            stated = sheet.everything(OF_MESOPHASE if quantity in OF_MESOPHASE else [quantity]) if quantity else {}
            if not quantity or quantity.name not in stated:
                raise table.lacks(target)
            found[target], is_class = stated[quantity.name], quantity.is_class
        elif is_class := sheet.is_class(column):
            found[target] = Observed.exactly(sheet.classes(column))
        else:
            found[target] = _in_unit_of_name(sheet, column, target, quantity)
        classes += [target] if is_class else []
        derived.discard(target)
    return found, classes, derived, sequences


def _in_unit_of_name(sheet: LabSheet, column: str, target: str, quantity: Quantity | None) -> Observed:
    """A model's column is called as its target was, so one called "Tm (K)" stays in kelvin."""
    unit = split_header(target)[1]
    if quantity is None or quantity.is_class or (unit and unit.per_gram):
        return Observed.exactly(sheet.table.like(column, target))
    values, bounds = sheet.numbers(column, quantity)
    return Observed(unit.from_base(values) if unit else values, bounds)


def _labelled(targets: Sequence[str], own_columns: Sequence[str], sheet: LabSheet) -> Labelled:
    found, classes, derived, sequences = _targets(sheet, targets)
    own = {name: Observed.exactly(sheet.table.like(sheet.table.require(name), name)) for name in own_columns}
    numbers = [name for name in found if name not in classes]

    def tolerance(name: str) -> float:
        if quantity_of(name) is DELTA_EPS:  # repeats in other hosts differ, and their median is used
            return np.inf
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
    count = len(merged.molecules)
    return Labelled(
        merged.molecules,
        as_classes,
        as_numbers,
        merged.values[list(own)].to_numpy(),
        _phases(sheet, sequences, list(merged.values.index)) if sequences else None,
        [()] * count,
        np.full(count, OWN),
        derived,
    )


def _phases(sheet: LabSheet, sequences: Sequences, identities: list[str]) -> list[NamedPhases]:
    """A column `phases_complete` can say that a bare list of phases lacks none."""
    column = sheet.table.find("phases_complete")
    said = sheet.classes(column) if column else np.full(len(sequences), np.nan)
    sheet.table.refuse_problems()
    reports = defaultdict(list)
    for molecule, sequence, complete in zip(sheet.molecules, sequences, said.tolist()):
        if molecule and sequence:
            named = NamedPhases.of_sequence(sequence)
            reports[molecule.identity].append(named if np.isnan(complete) else named._replace(complete=complete == 1))
    return [NamedPhases.together(reports[identity]) for identity in identities]

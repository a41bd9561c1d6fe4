"""Training rows: one for each structure, from the user's table and perhaps the public sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.numbers import plain
from lcdesign.files.tables import find_column, require_column
from lcdesign.measurements.lab_sheet import Columns, LabSheet, sequence_targets
from lcdesign.measurements.merging import PRESUMED, merge
from lcdesign.measurements.public import load_database
from lcdesign.molecules.standard import Molecule
from lcdesign.quantities import CLEARING, OF_COMPOUNDS, split_header


@dataclass(frozen=True)
class Labelled:
    """One row for each structure. NaN is a value that was not measured."""

    molecules: list[Molecule]
    classes: Columns
    numbers: Columns
    own: np.ndarray
    derived: set[str]  # targets that follow from phase sequences


def read_labelled(source: Any, targets: Sequence[str], own_columns: Sequence[str], column: str | None) -> Labelled:
    sheet = LabSheet.read(source, column)
    classes: Columns = {}
    numbers: Columns = {}
    derived: set[str] = set()
    for target in targets:
        found = require_column(sheet.table.columns, target)
        match sheet.kind(found):
            case "sequence":
                from_classes, from_numbers = sequence_targets(sheet.sequences(found))
                classes, numbers = classes | from_classes, numbers | from_numbers
                derived |= {*from_classes, *from_numbers}
            case "number":
                numbers[target] = sheet.numbers(found)
            case _:
                classes[target] = sheet.classes(found)
    own = {name: sheet.numbers(require_column(sheet.table.columns, name)) for name in own_columns}
    tolerances = {name: CLEARING.conflict if name in derived else np.nanstd(v) / 4 for name, v in numbers.items()}
    tolerances |= dict.fromkeys(classes, 0) | dict.fromkeys(own, np.inf)
    merged = merge(sheet.measurements(classes | numbers | own, list(classes)), tolerances.__getitem__)
    problems = sheet.problems + [
        f"rows {', '.join(str(one.row) for one in reports)}: one structure with conflicting {reports[0].quantity} "
        f"({', '.join(plain(one.value) for one in reports)})"
        for reports in merged.conflicts
    ]
    refuse_rows(sorted(dict.fromkeys(problems), key=lambda problem: int(problem.split()[1].strip(":,"))))
    classes, numbers = ({name: merged.values[name].to_numpy() for name in names} for names in (classes, numbers))
    return Labelled(merged.molecules, classes, numbers, merged.values[list(own)].to_numpy(), derived)


def with_database(own: Labelled, with_presumed: bool = True) -> Labelled:
    """Add the public rows. Where both have a value for a structure, the user's stands."""
    public = load_database().compounds
    theirs = public.values.assign(molecule=public.molecules).dropna(how="all", subset=public.values.columns)
    theirs = theirs if with_presumed and own.classes else theirs[theirs["lc"] != PRESUMED]
    quantities = (OF_COMPOUNDS[name] for name in public.values)
    matches = {find_column(list(own.classes if q.is_class else own.numbers), q): q.name for q in quantities}
    if not any(matches):
        raise InputError(f"the database has {', '.join(public.values)}; name a target so to add its rows")
    identities = [molecule.identity for molecule in own.molecules]
    added = theirs[~theirs.index.isin(identities)]

    def joined(name: str, values: np.ndarray) -> np.ndarray:
        values = np.r_[values, np.full(len(added), np.nan)]
        if name not in matches:
            return values
        if (unit := split_header(name)[1]) and (unit.scale, unit.offset) != (1, 0):
            raise InputError(f"{name} is in {unit.symbol}, and the database in {unit.base}; convert it first")
        return np.where(np.isnan(values), theirs[matches[name]].reindex([*identities, *added.index]), values)

    return Labelled(
        own.molecules + list(added["molecule"]),
        {name: joined(name, values) for name, values in own.classes.items()},
        {name: joined(name, values) for name, values in own.numbers.items()},
        np.r_[own.own, np.full((len(added), own.own.shape[1]), np.nan)],
        own.derived,
    )

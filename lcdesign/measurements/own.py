"""The user's own measurements, as they are given to `measured`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lcdesign.files.tables import Reading, Table
from lcdesign.measurements.lab_sheet import LabSheet, Observed, read_sheet
from lcdesign.measurements.merging import Compounds, Measurement, merge
from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import LC, OF_COMPOUNDS, OF_MESOPHASE, PHASES, quantity_of


@dataclass(frozen=True)
class Measured:
    """The user's compounds, and what they measured of them."""

    sheet: LabSheet
    observed: dict[str, Observed]
    names: list[str]

    @classmethod
    def of(cls, sheet: LabSheet, targets: Sequence[str] = ()) -> "Measured":
        """`targets` are a model's; those that are no quantity of ours are looked for by their names."""
        sheet = replace(sheet, table=_without_predictions(sheet.table, targets))
        table, observed = sheet.table, sheet.everything()
        for name in targets:
            if not quantity_of(name) and (column := table.find(name)):
                observed[name] = Observed.exactly(table.like(column, name))
        return cls(sheet, observed, sheet.names())

    def compounds(self, *more: "Measured") -> Compounds:
        """Repeats give their median."""
        return merge((report for one in (self, *more) for report in one._reports()), lambda _: np.inf)

    def disagreements(self) -> list[str]:
        return [
            f"Rows {', '.join(str(one.row) for one in rivals)} disagree on {rivals[0].quantity}; their median is used."
            for rivals in merge(one for one in self._reports() if one.quantity in OF_COMPOUNDS).conflicts
        ]

    def _reports(self) -> list[Measurement]:
        places = {row: place for place, row in enumerate(self.sheet.table.row_numbers)}
        phases = [NamedPhases.of_sequence(one) if one else NamedPhases() for one in self.sheet.sequences]
        return [
            one._replace(
                name=self.names[places[one.row]],
                phases=phases[places[one.row]] if one.quantity == LC.name else NamedPhases(),
            )
            for one in self.sheet.measurements(self.observed)
        ]


def read_measured(
    source: Any,
    column: str | None,
    reading: Reading,
    targets: Sequence[str] = (),
    *,
    needs_values: bool = True,
    without_structures: Callable[[Table], list[Molecule | None]] | None = None,
) -> Measured:
    """`without_structures` finds the molecules of a table that has no column of them."""

    def interpret(sheet: LabSheet) -> Measured:
        if without_structures and not sheet.has_structures:
            sheet = replace(sheet, molecules=without_structures(sheet.table))
        measured = Measured.of(sheet, targets)
        sheet.table.refuse_problems()
        if needs_values and not measured.observed:
            raise sheet.table.lacks("melting_c", "; the measurements need that, clearing_c, lc, or phase sequences")
        return measured

    return read_sheet(source, column, reading, interpret, needs_structures=not without_structures)


def _without_predictions(table: Table, targets: Sequence[str]) -> Table:
    """In our own output, only the measured_ columns are measurements."""
    if not {"p_lc", "in_domain"}.intersection(table.columns):
        return table
    for name in {PHASES.name, "measured_phases"}.intersection(table.columns) if "verdict" in table.columns else ():
        table = table.with_column(name, [""] * len(table))  # our words, and no sequences
    for name in {name for name in targets if f"{name}_lo" in table.columns and not quantity_of(name)}:
        table = table.with_column(name, [""] * len(table))
    open_names = [
        name
        for name, quantity in OF_COMPOUNDS.items()
        if table.chosen(quantity) is None and (quantity in OF_MESOPHASE or f"{name}_lo" in table.columns)
    ]
    columns = {name: f"measured_{name}" if f"measured_{name}" in table.columns else "none" for name in open_names}
    return replace(table, use={**table.use, **columns})

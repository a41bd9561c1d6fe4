"""The user's own measurements, as they are given to `measured`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading, Table
from lcdesign.measurements.lab_sheet import LabSheet, Observed, read_sheet
from lcdesign.measurements.merging import Compounds, Measurement, merge
from lcdesign.molecules.standard import Molecule
from lcdesign.phases import KINDS, NamedPhases, PhaseSequence
from lcdesign.quantities import CLEARING, LC, MELTING, OF_COMPOUNDS, OF_MESOPHASE, PHASES, quantity_of


class Particulars(NamedTuple):
    """What a sheet says of one compound beyond its values."""

    spans: dict[str, tuple[float, float]]  # for each phase, and each kind of phase, whose ends are known
    limits: dict[str, tuple[str, float]]  # for a quantity, < or > and the limit
    phases: list[NamedPhases]  # of each report


def _spans(sequence: PhaseSequence) -> dict[str, tuple[float, float]]:
    """On heating. A monotropic phase spans nothing."""
    spans: dict[str, tuple[float, float]] = {}
    start = np.nan
    for phase in (phase for phase in sequence.phases if not phase.monotropic):
        for kind in (phase.family, *(kind for kind in KINDS if NamedPhases((phase.name,)).has(kind) == 1)):
            spans[kind] = (spans.get(kind, (start,))[0], phase.limit_c)
        start = phase.limit_c
    return {kind: span for kind, span in spans.items() if not np.isnan(span).any()}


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

    def particulars(self) -> dict[str, Particulars]:
        """By each compound's identity."""
        found: dict[str, Particulars] = {}
        for row, (molecule, sequence) in enumerate(zip(self.sheet.molecules, self.sheet.sequences)):
            if molecule:
                own = found.setdefault(molecule.identity, Particulars({}, {}, []))
                own.spans.update(_spans(sequence) if sequence else {})
                own.phases.extend([NamedPhases.of_sequence(sequence)] if sequence else [])
                stated = ((name, str(one.bounds[row]), float(one.values[row])) for name, one in self.observed.items())
                own.limits.update({name: (bound, value) for name, bound, value in stated if bound})
                if (melting := self._melting_of_no_mesogen(row)) is not None:
                    own.limits.setdefault(CLEARING.name, ("<", melting))
        return found

    def _melting_of_no_mesogen(self, row: int) -> float | None:
        """What melts straight to a liquid can clear only below that."""
        lc, melting = (self.observed.get(one.name) for one in (LC, MELTING))
        return (
            melting.points[row]
            if lc and melting and lc.values[row] == 0 and not np.isnan(melting.points[row])
            else None
        )

    def structures_by_name(self) -> dict[str, str]:
        """In lower case, and only where one compound bears the name."""
        found = defaultdict(set)
        for molecule, name in zip(self.sheet.molecules, self.names):
            if molecule and name.strip():
                found[name.strip().casefold()].add(molecule.smiles)
        return {name: own.pop() for name, own in found.items() if len(own) == 1}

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
    if isinstance(source, Measured):  # it was read with options of its own
        return source

    def interpret(sheet: LabSheet) -> Measured:
        if without_structures and not sheet.has_structures:
            sheet = replace(sheet, molecules=without_structures(sheet.table))
        measured = Measured.of(sheet, targets)
        try:
            sheet.table.refuse_problems()
        except InputError as error:  # there may be two tables
            raise InputError(f"{sheet.table.origin}: {error.args[0]}", *error.args[1:]) from error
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

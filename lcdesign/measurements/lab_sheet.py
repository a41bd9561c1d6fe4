"""A user's own table of compounds: classes, numbers and phase sequences, with every fault listed at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import is_missing, is_number, to_number
from lcdesign.files.tables import Table, find_column
from lcdesign.measurements.merging import PRESUMED, Measurement
from lcdesign.molecules.formats.reading import read_all
from lcdesign.molecules.standard import Molecule, Unreadable, standardise
from lcdesign.phases import PhaseSequence, looks_like_sequence, parse_sequence
from lcdesign.quantities import CLEARING, LC, MELTING, OF_COMPOUNDS, name_key

MAX_ROWS = 20_000
SOURCE = "your own measurements"
_CLASS_WORDS = (
    dict.fromkeys(("yes", "y", "true", "lc", "mesogen", "mesogenic"), 1.0)
    | dict.fromkeys(("no", "n", "false", "nlc", "nonlc", "notlc", "nonmesogen", "nonmesogenic"), 0.0)
    | {"presumed": PRESUMED}
)
Columns = dict[str, np.ndarray]


def class_label(cell: str) -> float | None:
    """1, 0, PRESUMED, NaN for an empty cell, or None for no class label."""
    if is_missing(cell):
        return np.nan
    return to_number(cell) if to_number(cell) in (0, 1) else _CLASS_WORDS.get(name_key(cell))


@dataclass(frozen=True)
class LabSheet:
    """Reading a column adds its faults to `problems`."""

    table: Table
    molecules: Sequence[Molecule | None]
    problems: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, source: Any, column: str | None) -> "LabSheet":
        structures, table = read_all(source, MAX_ROWS, column)
        standard = [standardise(structure) for structure in structures]
        problems = [f"row {n}: {m.reason}" for n, m in zip(table.row_numbers, standard) if isinstance(m, Unreadable)]
        return cls(table, [molecule if isinstance(molecule, Molecule) else None for molecule in standard], problems)

    def kind(self, column: str) -> str:
        """By the majority of its cells, so that a typo is reported as one."""
        cells = [cell for cell in self.table.text(column) if not is_missing(cell)][:500]
        if sum(map(looks_like_sequence, cells)) > sum(map(is_number, cells)):
            return "sequence"
        others = sum(is_number(cell) and class_label(cell) is None for cell in cells)
        return "number" if 4 * others > len(cells) else "class"

    def numbers(self, column: str) -> np.ndarray:
        self.problems.extend(self.table.non_numbers(column, allow_missing=True))
        return self.table.numbers(column)

    def classes(self, column: str) -> np.ndarray:
        labels = [class_label(cell) for cell in self.table.text(column)]
        self.problems.extend(
            f"row {row}: unknown label {cell!r} in {column}; use 1/0, yes/no or LC/NLC"
            for row, cell, label in zip(self.table.row_numbers, self.table.text(column), labels)
            if label is None
        )
        return np.array(labels, dtype=float)

    def sequences(self, column: str) -> list[PhaseSequence | None]:
        sequences: list[PhaseSequence | None] = []
        for row, cell in zip(self.table.row_numbers, self.table.text(column)):
            try:
                sequences.append(None if is_missing(cell) else parse_sequence(cell))
            except InputError as error:
                self.problems.append(f"row {row}: {error}")
                sequences.append(None)
        return sequences

    def everything(self, wanted: Sequence[str]) -> tuple[Columns, list[PhaseSequence | None]]:
        """The `wanted` quantities from whichever columns give them, and each row's phase sequence."""
        written = [column for column in self.table.columns if self.kind(column) == "sequence"]
        sequences: list[PhaseSequence | None] = self.sequences(written[-1]) if written else [None] * len(self.molecules)
        classes, numbers = sequence_targets(sequences)
        found = {name: (classes | numbers).get(name, np.full(len(sequences), np.nan)) for name in wanted}
        for quantity in (OF_COMPOUNDS[name] for name in wanted):
            column = find_column([column for column in self.table.columns if column not in written], quantity)
            if column and not quantity.is_class:
                self.numbers(column)
                own = self.table.converted(column)
            elif column and self.kind(column) == "class":
                own = np.array(list(map(class_label, self.table.text(column))), dtype=float).clip(0)
            else:
                continue
            found[quantity.name] = np.where(np.isnan(own), found[quantity.name], own)
        found[LC.name][np.isnan(found[LC.name]) & ~np.isnan(found[CLEARING.name])] = 1
        return found, sequences

    def measurements(self, columns: Columns, classes: Sequence[str] = ()) -> Iterator[Measurement]:
        for name, values in columns.items():
            for molecule, row, value in zip(self.molecules, self.table.row_numbers, values.tolist()):
                presumed = name in classes and value == PRESUMED
                if molecule:
                    yield Measurement(molecule, name, 0 if presumed else value, SOURCE, row=row, presumed=presumed)


def sequence_targets(sequences: list[PhaseSequence | None]) -> tuple[Columns, Columns]:
    """The classes and the numbers that follow from phase sequences."""

    def column(value: Callable[..., float]) -> np.ndarray:
        return np.array([value(sequence) if sequence else np.nan for sequence in sequences], dtype=float)

    classes = {LC.name: column(lambda s: s.lc)}
    numbers = {MELTING.name: column(lambda s: s.melting_c), CLEARING.name: column(lambda s: s.clearing_c)}
    for family in sorted({phase.family for s in sequences if s for phase in s.mesophases}):
        classes[f"has_{family}"] = column(lambda s, f=family: any(p.family == f for p in s.mesophases))
        numbers[f"{family}_upper_c"] = column(
            lambda s, f=family: max((p.upper_c for p in s.mesophases if p.family == f), default=np.nan)
        )
    return classes, numbers

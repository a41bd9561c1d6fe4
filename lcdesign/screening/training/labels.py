"""Training rows: structures with their classes, numbers or phase sequences, checked all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.numbers import is_missing, is_number, plain, to_number
from lcdesign.files.tables import Table, name_key, require_column
from lcdesign.molecules.formats.reading import read_all
from lcdesign.molecules.standard import Molecule, Unreadable, standardise
from lcdesign.phases.sequences import PhaseSequence, looks_like_sequence, parse_sequence
from lcdesign.screening.database import CONFLICT_C, database_rows
from lcdesign.screening.model import CLEARING, MELTING

MAX_ROWS = 20_000
PRESUMED = -1.0  # a class label: taken to be negative, never measured
_CLASS_WORDS = (
    dict.fromkeys(("yes", "y", "true", "lc", "mesogen", "mesogenic"), 1.0)
    | dict.fromkeys(("no", "n", "false", "nlc", "nonlc", "notlc", "nonmesogen", "nonmesogenic"), 0.0)
    | {"presumed": PRESUMED}
)


@dataclass(frozen=True)
class Labelled:
    """One row for each structure. NaN is a value that was not measured."""

    molecules: list[Molecule]
    classes: dict[str, np.ndarray]
    numbers: dict[str, np.ndarray]
    own: np.ndarray
    derived: set[str] = field(default_factory=set)  # targets that follow from phase sequences


def class_label(cell: str) -> float | None:
    """1, 0, PRESUMED, NaN for an empty cell, or None for no class label."""
    if is_missing(cell):
        return np.nan
    return to_number(cell) if to_number(cell) in (0, 1) else _CLASS_WORDS.get(name_key(cell))


def read_sequences(table: Table, column: str, problems: list[str]) -> list[PhaseSequence | None]:
    sequences: list[PhaseSequence | None] = []
    for row, cell in zip(table.row_numbers, table.text(column)):
        try:
            sequences.append(None if is_missing(cell) else parse_sequence(cell))
        except InputError as error:
            problems.append(f"row {row}: {error}")
            sequences.append(None)
    return sequences


def column_kind(table: Table, column: str) -> str:
    """By the majority of its cells, so that a typo is reported as one."""
    cells = [cell for cell in table.text(column) if not is_missing(cell)][:500]
    if sum(map(looks_like_sequence, cells)) > sum(map(is_number, cells)):
        return "sequence"
    others = sum(is_number(cell) and class_label(cell) is None for cell in cells)
    return "number" if 4 * others > len(cells) else "class"


def read_molecules(source: Any, column: str | None, problems: list[str]) -> tuple[list[Molecule | None], Table]:
    structures, table = read_all(source, MAX_ROWS, column)
    standard = [standardise(structure) for structure in structures]
    problems += [f"row {n}: {m.reason}" for n, m in zip(table.row_numbers, standard) if isinstance(m, Unreadable)]
    return [molecule if isinstance(molecule, Molecule) else None for molecule in standard], table


def read_labelled(source: Any, targets: Sequence[str], own_columns: Sequence[str], column: str | None) -> Labelled:
    problems: list[str] = []
    molecules, table = read_molecules(source, column, problems)
    classes: dict[str, np.ndarray] = {}
    numbers: dict[str, np.ndarray] = {}
    derived: set[str] = set()
    for target in targets:
        found = require_column(table.columns, target)
        kind = column_kind(table, found)
        if kind == "sequence":
            from_classes, from_numbers = _sequence_targets(read_sequences(table, found, problems))
            classes, numbers = classes | from_classes, numbers | from_numbers
            derived |= {*from_classes, *from_numbers}
        elif kind == "number":
            problems += table.non_numbers(found, allow_missing=True)
            numbers[target] = table.numbers(found)
        else:
            labels = [class_label(cell) for cell in table.text(found)]
            problems += [
                f"row {row}: unknown label {cell!r} in {found}; use 1/0, yes/no or LC/NLC"
                for row, cell, label in zip(table.row_numbers, table.text(found), labels)
                if label is None
            ]
            classes[target] = np.array(labels, dtype=float)
    own_names = [require_column(table.columns, name) for name in own_columns]
    problems += [problem for name in own_names for problem in table.non_numbers(name, allow_missing=True)]
    # A cis ring makes another compound, though it shares the trans isomer's key.
    keys = [(m.smiles if m.cis_atoms else m.key) if m else "" for m in molecules]
    own = pd.DataFrame({name: table.numbers(name) for name in own_names}, index=range(len(keys)))
    for name, values in (classes | numbers).items():
        tolerance = 0 if name in classes else CONFLICT_C if name in derived else 0.25 * np.nanstd(values)
        problems += _conflicts(name, values, keys, table.row_numbers, tolerance)
    refuse_rows(sorted(dict.fromkeys(problems), key=lambda problem: int(problem.split()[1].strip(":,"))))

    def merged(columns: Any) -> pd.DataFrame:
        return pd.DataFrame(columns, index=range(len(keys))).groupby(np.array(keys), sort=True).median()

    by_key = {key: molecule for key, molecule in zip(keys, molecules) if key and molecule}
    return Labelled(
        [by_key[key] for key in sorted(by_key)],
        {name: values.to_numpy() for name, values in merged(classes).items()},
        {name: values.to_numpy() for name, values in merged(numbers).items()},
        merged(own).to_numpy(dtype=float),
        derived,
    )


def _conflicts(name: str, values: np.ndarray, keys: list[Any], rows: list[int], tolerance: float) -> list[str]:
    reports: dict[str, list[tuple[int, float]]] = {}
    for key, row, value in zip(keys, rows, values):
        if key and not np.isnan(value):
            reports.setdefault(key, []).append((row, value))
    return [
        f"rows {', '.join(str(row) for row, _ in seen)}: one structure with conflicting {name} "
        f"({', '.join(plain(value) for _, value in seen)})"
        for seen in reports.values()
        if len(seen) > 1 and np.ptp([value for _, value in seen]) > tolerance
    ]


def _sequence_targets(sequences: list[PhaseSequence | None]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    def column(value: Any) -> np.ndarray:
        return np.array([value(sequence) if sequence else np.nan for sequence in sequences], dtype=float)

    classes = {"lc": column(lambda s: s.lc)}
    numbers = {MELTING: column(lambda s: s.melting_c), CLEARING: column(lambda s: s.clearing_c)}
    for family in sorted({phase.family for s in sequences if s for phase in s.mesophases}):
        classes[f"has_{family}"] = column(lambda s, f=family: any(p.family == f for p in s.mesophases))
        numbers[f"{family}_upper_c"] = column(
            lambda s, f=family: max((p.upper_c for p in s.mesophases if p.family == f), default=np.nan)
        )
    return classes, numbers


def database_target(name: str, is_class: bool) -> str | None:
    """The database's column that a user's column stands for."""
    key = name_key(name)
    if is_class:
        return "lc" if key in ("lc", "islc", "label", "class", "mesogen", "mesogenic", "liquidcrystal") else None
    if key.startswith(("melt", "tmelt")) or key in ("mp", "mpc", "tm", "tmc"):
        return MELTING
    return CLEARING if key.startswith(("clear", "tclear")) or key in ("cp", "cpc", "tc", "tcc", "tni", "tiso") else None


def with_database(own: Labelled, with_presumed: bool = True) -> Labelled:
    """Add the public rows. Where both have a value for a structure, the user's stands."""
    rows = database_rows()
    rows = rows if with_presumed and own.classes else rows[rows["lc"] != "presumed"]
    public = read_labelled(rows, ["lc", MELTING, CLEARING], [], None)
    matches = {name: database_target(name, name in own.classes) for name in own.classes | own.numbers}
    if not any(matches.values()):
        raise InputError("the database has lc, melting_c and clearing_c; name a target so to add its rows")
    known = {molecule.key: row for row, molecule in enumerate(public.molecules)}
    shared = np.array([known.get(molecule.key, -1) for molecule in own.molecules])
    added = np.setdiff1d(np.arange(len(public.molecules)), shared)

    def joined(name: str, values: np.ndarray) -> np.ndarray:
        theirs = (public.classes | public.numbers).get(matches[name] or "", np.full(len(known), np.nan))
        return np.r_[np.where(np.isnan(values) & (shared >= 0), theirs[shared], values), theirs[added]]

    return Labelled(
        own.molecules + [public.molecules[row] for row in added],
        {name: joined(name, values) for name, values in own.classes.items()},
        {name: joined(name, values) for name, values in own.numbers.items()},
        np.r_[own.own, np.full((len(added), own.own.shape[1]), np.nan)],
        own.derived,
    )

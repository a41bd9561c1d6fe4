"""Phase sequences in a lab sheet: written out, for heating and cooling, or spread over several columns."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.amounts import is_amount
from lcdesign.files.numbers import is_missing
from lcdesign.files.tables import Table
from lcdesign.phases import PhaseSequence, combine, dots, gives_enthalpies, looks_like_sequence, parse_sequence
from lcdesign.quantities import CLEARING, ENTHALPY, LC, MELTING, PHASES
from lcdesign.units import Unit, find_unit, folded

Sequences = list[PhaseSequence | None]
Columns = dict[str, np.ndarray]
_RUN = r"(on |1st |2nd |first |second )?(heat|cool)(ing)?( ?\d)?"


def holds_sequences(table: Table, column: str) -> bool:
    """By the majority of its cells, so that a typo is reported as one."""
    cells = table.filled(column)
    written = sum(map(looks_like_sequence, cells))
    is_named = PHASES.rank(column) is not None or _is_cooling(column) is not None
    return written > sum(map(is_amount, cells)) and (is_named or 2 * written > len(cells))


def spread_columns(table: Table) -> tuple[list[str], Callable[[list[str], list[str]], str]]:
    """The columns over which one sequence is spread, if any, and what writes a row of them out."""
    names = [table.written(column) for column in table.columns]
    rows = [list(row) for row in zip(*(table.text(column)[:200] for column in table.columns))]
    if places := dots.dot_columns(names, rows):
        return [table.columns[place] for place in places], dots.sequence_of_dots
    return [table.columns[place] for place in dots.transition_columns(names)], dots.sequence_of_transitions


def read_sequences(table: Table, columns: Sequence[str] = ()) -> Sequences:
    """One for each row, from these columns or else from those that hold them. Empty if none does."""
    spread, write_out = spread_columns(table)
    chosen = table.chosen(PHASES)
    columns = columns or ([chosen] if chosen else _sequence_columns(table) if chosen is None else [])
    runs = [_parsed(table, table.take(c, PHASES.name), table.text(c)) for c in columns if c not in spread]
    if spread and (set(columns) & set(spread) or (not columns and chosen is None)):
        names = [table.written(table.take(column, PHASES.name)) for column in spread]
        rows = zip(*map(table.text, spread))
        runs.append(_parsed(table, "", [partial(write_out, names, list(row)) for row in rows], " ".join(names)))
    sequences: Sequences = []
    for index, own in enumerate(zip(*runs)):
        stated = [run for run in own if run]
        try:
            sequences.append(combine(*stated) if stated[1:] else next(iter(stated), None))
        except InputError as error:
            table.complain(index, str(error))
            sequences.append(None)
    return sequences


def cooling_rows(table: Table) -> np.ndarray:
    """Where a column says "heating" or "cooling" of each row."""
    for column in table.columns:
        cells = table.filled(column)
        if cells and all(re.fullmatch(_RUN, cell, re.IGNORECASE) for cell in cells):
            return np.array(["cool" in cell.lower() for cell in table.text(table.take(column, "heating or cooling"))])
    return np.zeros(len(table), dtype=bool)


def transition_of_rows(table: Table) -> list[str]:
    """Where a column names each row's transition, as Cr-N or N-I; otherwise empty."""
    for column in table.columns:
        is_named = re.search("transition|event", column.lower())
        if is_named and any(q.rank(cell) is not None for cell in table.filled(column) for q in (MELTING, CLEARING)):
            return table.text(table.take(column, "each row's transition"))
    return []


def _is_cooling(header: str) -> bool | None:
    found = re.findall("heat|cool", header.lower())
    return found[0] == "cool" if len(set(found)) == 1 else None


def _sequence_columns(table: Table) -> list[str]:
    """Heating and cooling belong together. Two columns that may be rival reports do not."""
    found = [column for column in table.columns if column not in table.roles and holds_sequences(table, column)]
    runs = [column for column in found if _is_cooling(column) is not None]
    named = [column for column in found if PHASES.rank(column) is not None and column not in runs]
    if runs and not (named and all(map(_is_cooling, runs))):
        return runs
    if len(rivals := named or found) > 1:
        raise table.question(rivals, PHASES.name)
    return rivals + runs


def header_units(table: Table, header: str) -> tuple[Unit | None, Unit | None]:
    """Of the temperatures and of the enthalpies, as in "Transitions (K) [ΔH, J/g]"."""
    parts = re.findall(r"[^()\[\],;]+", header)
    units = [
        table.unit(header),
        *(find_unit(re.sub(r"^.*?(?:\bin |[th] ?/ ?|[Δ∆] ?H )", "", part, flags=re.I)) for part in parts),
    ]
    found = {**table.units_above, **{unit.base: unit for unit in reversed(units) if unit}}
    return found.get(MELTING.unit), found.get(ENTHALPY.unit)


def _parsed(table: Table, column: str, cells: Sequence[str | Callable[[], str]], headers: str = "") -> Sequences:
    unit, enthalpy_unit = header_units(table, column)
    beside = table.row_units(column, MELTING.unit)
    said = folded(headers or column)
    has_entropies = bool(re.search("[δ∆] ?s|entrop", said)) and not re.search("[δ∆] ?h|enthalp", said)
    sequences: Sequences = []
    # Where one cell shows that its brackets hold enthalpies, so do those of the others.
    parse = partial(
        parse_sequence,
        unit=unit,
        enthalpy_unit=enthalpy_unit,
        cooling=_is_cooling(column),
        brackets_are_enthalpies=has_entropies or any(gives_enthalpies(cell) for cell in cells if isinstance(cell, str)),
    )
    states_unit = bool(unit or beside)
    for index, cell in enumerate(cells):
        try:
            text = cell if isinstance(cell, str) else cell()
            states_unit = states_unit or bool(re.search(r"[°º℃]|\d ?K\b", text))
            is_blank = is_missing(text) and text.lower() != "none"
            sequence = None if is_blank else parse(text, unit=beside[index] or unit if beside else unit)
            sequence = sequence.without_enthalpies() if sequence and has_entropies else sequence
        except InputError as error:
            table.complain(index, str(error))
            sequence = None
        sequences.append(sequence)
    if not states_unit:
        table.refuse_likely_kelvin(column or PHASES.name, np.array([s.melting_c for s in sequences if s]))
    return sequences


def sequence_targets(sequences: Sequences) -> tuple[Columns, Columns]:
    """The classes and the numbers that follow from phase sequences."""

    def column(value: Callable[..., float | None]) -> np.ndarray:
        return np.array([value(sequence) if sequence else None for sequence in sequences], dtype=float)

    def has(sequence: PhaseSequence, family: str) -> bool | None:
        return None if sequence.lc is None else any(phase.family == family for phase in sequence.mesophases)

    def upper(sequence: PhaseSequence, family: str) -> float:
        return max((phase.upper_c for phase in sequence.mesophases if phase.family == family), default=np.nan)

    classes = {LC.name: column(lambda s: s.lc)}
    numbers = {MELTING.name: column(lambda s: s.melting_c), CLEARING.name: column(lambda s: s.clearing_c)}
    for family in sorted({phase.family for s in sequences if s for phase in s.mesophases}):
        classes[f"has_{family}"] = column(partial(has, family=family))
        numbers[f"{family}_upper_c"] = column(partial(upper, family=family))
    return classes, numbers

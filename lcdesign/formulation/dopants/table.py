"""A table of doped mixtures: a column for each dopant, or one of names and one of concentrations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import is_missing, plain
from lcdesign.files.tables import MissingColumn, Table, without_unit
from lcdesign.formulation.component_columns import (
    basis_of,
    component_parts,
    is_mass,
    may_be_component,
    refuse_hidden_percent,
)
from lcdesign.formulation.fitting.experiments import MAX_ROWS, NO_PEAK
from lcdesign.formulation.models.process import is_set_temperature
from lcdesign.formulation.totals import normalised
from lcdesign.quantities import TEMPERATURE, WAVELENGTH, Quantity, name_key
from lcdesign.units import folded

MAX_DOPANTS = 8
PITCH = Quantity(
    "pitch_nm", "Pitch", "nm", ("(helical|helix)?pitch(length)?p?", "p0?", "half(helical)?pitchp?2?"), 0, (-1e7, 1e7)
)
DOPANT = Quantity("dopant", "Dopant", "", ("(chiral)?(dopant|additive)(name)?", "compound", "name"))
HAND = Quantity("handedness", "Handedness", "", ("hand|(helix|helical|twist|screw)?(sense|sign|handedness)",))
_AMOUNT = "[cxw]|(dopant)?(conc(entration)?|amount|loading|content|(wt|weight|mass|mole?)?(percent|fraction)?)(dopant)?"
_HOST = r"(?<![a-z])(host|nematic|lc)(?![a-z])"
_SIGNS = {"r(h|ight.*)?|\\+1?|1|cw|p|dextro.*": 1.0, "l(h|eft.*)?|-1?|ccw|m|l[ae]+vo.*": -1.0}


@dataclass(frozen=True)
class Doped:
    dopants: list[str]
    host: str
    fractions: np.ndarray  # a column for each dopant
    lengths: np.ndarray  # nm
    is_pitch: bool  # or else the lengths are wavelengths
    hands: np.ndarray  # of each mixture: +1 for right, −1 for left, 0 if not said
    row_numbers: np.ndarray
    basis: str
    notes: list[str]
    soluble: Mapping[str, float] = field(default_factory=dict)  # the fraction beyond which a dopant adds no twist

    def take(self, rows: np.ndarray) -> Self:
        own = {name: getattr(self, name)[rows] for name in ("fractions", "lengths", "hands", "row_numbers")}
        return replace(self, **own)

    def only(self, dopants: Sequence[int]) -> Self:
        """The others count as host."""
        others = " and ".join(name for one, name in enumerate(self.dopants) if one not in dopants)
        note = f"Taken to give no twist, and counted in {self.host}: {others}. Add them as you did before."
        kept = replace(
            self,
            dopants=[self.dopants[one] for one in dopants],
            fractions=self.fractions[:, dopants],
            notes=[*self.notes, note] if others else self.notes,
        )
        if not kept.fractions.any(axis=1).all():
            raise InputError(
                f"some mixtures twist with only {others} in them; leave those rows out, or name all `dopants`"
            )
        return kept


def read_doped(table: Table) -> Doped:
    if len(table) > MAX_ROWS:
        raise InputError(f"over {MAX_ROWS:,} measurements, the limit")
    if not table.has_header:
        raise MissingColumn(f"{table.origin} needs a header, to tell concentrations from wavelengths or pitches")
    if status := table.find("status"):
        table = table.where([cell != "error" for cell in table.text(status)])
    wavelength = None if table.chosen(PITCH) else table.find(WAVELENGTH)
    column = wavelength or table.find(PITCH)
    if not column:
        raise table.lacks("wavelength_nm or pitch_nm")
    is_seen = [not is_missing(cell) and name_key(cell) not in NO_PEAK for cell in table.text(column)]
    notes = [] if all(is_seen) else [f"{is_seen.count(False)} rows have no {column}, and were left out."]
    table = table.where(is_seen)
    if not len(table):
        raise InputError(f"{table.origin} has no values in {column!r}")
    lengths = _lengths(table, column, WAVELENGTH if wavelength else PITCH)
    lengths *= 2 if "half" in folded(column) else 1
    hands = _hands(table, lengths)
    _refuse_other_conditions(table)
    names, host, fractions, basis = _concentrations(table)
    for row in np.flatnonzero(~fractions.any(axis=1)).tolist():
        table.complain(row, "a mixture without any dopant has no pitch")
    table.refuse_problems()
    is_used = fractions.sum(axis=0) > 0
    if is_used.sum() > MAX_DOPANTS:
        raise InputError(f"{table.origin} has over {MAX_DOPANTS} dopants, the limit")
    dopants, rows = [name for name, used in zip(names, is_used) if used], np.array(table.row_numbers)
    return Doped(dopants, host, fractions[:, is_used], np.abs(lengths), not wavelength, hands, rows, basis, notes)


def _lengths(table: Table, column: str, quantity: Quantity) -> np.ndarray:
    amounts = table.amounts(column, quantity, needed=True)
    for row in np.flatnonzero(~np.isnan(amounts.values) & ~(np.abs(amounts.points) > 0)).tolist():
        table.complain(row, f"{column} needs one value, other than zero")
    table.refuse_problems()
    if (least := np.abs(amounts.values).min()) < 50:
        raise InputError(f"{table.origin}: a pitch of {plain(least)} nm is too short; write (µm) or (nm) in the header")
    return amounts.values


def _hands(table: Table, lengths: np.ndarray) -> np.ndarray:
    """A minus sign is left. Without any, pitches are taken to be written without signs."""
    hands = np.sign(lengths) if (lengths < 0).any() else np.zeros(len(lengths))
    for row, cell in enumerate(table.text(column) if (column := table.find(HAND)) else ()):
        if signs := [sign for pattern, sign in _SIGNS.items() if re.fullmatch(pattern, folded(cell))]:
            hands[row] = signs[0]
        elif not is_missing(cell):
            table.complain(row, f"{column} is {cell!r}; write left or right")
    return hands


def _refuse_other_conditions(table: Table) -> None:
    numeric = table.numeric_columns()
    named_hosts = [c for c in table.columns if re.search(_HOST, folded(c)) and c not in numeric]
    settings = [c for c in numeric if is_set_temperature(table.written(c))]
    for column in filter(None, [table.find(TEMPERATURE, settings), *named_hosts[:1]]):
        values = table.numbers(column)
        if np.ptp(values) > 3 if np.isfinite(values).all() else len(set(map(name_key, table.filled(column)))) > 1:
            raise InputError(
                f"{table.origin}: {column!r} varies, and twisting power with it; "
                "keep the rows of one, or use `mixture_fit()` with `process`"
            )


def _concentrations(table: Table) -> tuple[list[str], str, np.ndarray, str]:
    """The dopants, the host, the dopants' fractions, and wt% or mol% if that is said."""
    numeric = [c for c in table.numeric_columns() if c not in table.roles]
    words = [c for c in table.columns if c not in (*numeric, *table.roles) and table.filled(c)]
    chosen = table.chosen("concentration")
    columns = [chosen] if chosen else [c for c in numeric if may_be_component(table, c)]
    if stated := [c for c in columns if is_mass(c) or re.search("%|conc|frac", folded(c))]:
        # Beside these, a column without a unit is something else, unless it makes up the whole.
        columns = columns if _make_a_whole(np.array(list(map(table.numbers, columns))).T) else stated
    if not columns:
        raise MissingColumn(f"{table.origin} needs a column of concentrations; name it with `use` concentration=COLUMN")
    parts = component_parts(table, columns)
    for place, column in enumerate(columns):
        is_blank = np.array([is_missing(cell) for cell in table.text(column)])
        parts[is_blank, place] = 0
        table.where((np.isnan(parts[:, place])).tolist()).matrix([table.take(column, column)])
    table.refuse_problems()
    names, basis = list(map(without_unit, columns)), basis_of(table, columns)
    host = next((table.filled(c)[0] for c in words if re.search(_HOST, folded(c))), "host")
    fractions, of_host = _as_fractions(table, columns, parts)
    if of_host is not None:
        host, fractions = names.pop(of_host), np.delete(fractions, of_host, axis=1)
    if len(names) == 1 and (listing := table.find(DOPANT, words)):
        spellings: dict[str, str] = {}
        cells = table.text(listing)
        for row, cell in enumerate(cells):  # a name holds for the rows below it, until the next
            cells[row] = spellings.setdefault(cell.casefold(), cell) if cell or not row else cells[row - 1]
        names = list(spellings.values())
        return [name or "dopant" for name in names], host, fractions * np.equal.outer(cells, names), basis
    is_unnamed = len(names) == 1 and re.fullmatch(_AMOUNT, name_key(names[0]))
    return ["dopant"] if is_unnamed else names, host, fractions, basis


def _make_a_whole(parts: np.ndarray) -> bool:
    totals = np.nansum(parts, axis=1)
    return parts.shape[1] > 1 and any((np.abs(totals / whole - 1) < 0.02).mean() > 0.5 for whole in (1, 100))


def _as_fractions(table: Table, columns: list[str], parts: np.ndarray) -> tuple[np.ndarray, int | None]:
    """Also which column is the host. Without one, the numbers are percent, unless a header says fraction."""
    named = [place for place, column in enumerate(columns) if re.search(_HOST, folded(column))]
    is_whole, largest = _make_a_whole(parts), int(parts.mean(axis=0).argmax())
    if is_mass(columns[0]) and len(columns) == 1 and "the total" not in table.roles.values():
        raise InputError(f"{table.origin} gives masses, so it needs a column for the host too")
    if named or is_whole or (is_mass(columns[0]) and "the total" not in table.roles.values()):
        fractions, faults = normalised(parts, same_totals=is_whole and not is_mass(columns[0]))
        for row, fault in faults.items():
            table.complain(row, f"row {table.row_numbers[row]} {fault}")
        table.refuse_problems()
        return fractions, named[0] if named else largest
    are_shares = [is_mass(c) or ("frac" in folded(c) and "%" not in "".join(table.cells[c])) for c in columns]
    refuse_hidden_percent(table, parts[:, ~np.array(are_shares)])
    fractions = parts / np.where(are_shares, 1, 100)
    for row in np.flatnonzero((fractions < 0).any(axis=1) | (fractions.sum(axis=1) > 1)).tolist():
        table.complain(row, f"{', '.join(columns)} must make 0 to 100%")
    return fractions, None

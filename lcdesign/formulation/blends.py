"""Blends as formulators write them: `20:25:55`, `CC=25,COC=20,CP=55`, or the columns of a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import is_amount
from lcdesign.files.numbers import is_number, plain, to_number
from lcdesign.files.tables import MissingColumn, Reading, Table, without_unit
from lcdesign.files.tables.heading import some_of
from lcdesign.quantities import name_key
from lcdesign.units import folded

MAX_COMPONENTS = 10
_ROUNDING = 0.021  # totals within this share of the usual one are taken for rounding
_GRAMS = {"kg": 1e3, "g": 1.0, "mg": 1e-3, "μg": 1e-6, "ug": 1e-6}
_BASES = {
    "wt%": r"[\s_(\[/](wt|w/w|mass|weight|[kmμu]?g)\b",
    "mol%": r"[\s_(\[/]m?mole?\b",
    "vol%": r"[\s_(\[/](vol|v/v|[mμu]l)\b",
}
_NAMED_PART = re.compile(r"([^=,;:]+?)\s*=\s*([^=]*?)(?:\s*[,;:\s]\s*(?=[^=,;:\d\s][^=,;:]*=|\d+[A-Za-z][^=,;:]*=)|$)")


@dataclass(frozen=True)
class Blends:
    fractions: np.ndarray  # each row sums to 1; NaN for a bad row
    given: pd.DataFrame | None = None  # the user's own columns
    faults: dict[int, str] = field(default_factory=dict)
    table: Table | None = None
    # For each row, a component that the model does not know, or nothing. Empty if there is none at all.
    strangers: Sequence[str] = ()


def component_index(name: str, components: Sequence[str]) -> int:
    keys = [name_key(component) for component in components]
    if name_key(name) not in keys:
        raise InputError(f"unknown component {name.strip()!r}; the components are {', '.join(components)}")
    return list(components).index(name) if name in components else keys.index(name_key(name))


def named_parts(text: str, components: Sequence[str]) -> dict[int, str]:
    """`CC=25, COC=20` as {1: "25", 0: "20"}."""
    parts: dict[int, str] = {}
    for name, value in _NAMED_PART.findall(text[:1000]):
        index = component_index(name, components)
        if index in parts:
            raise InputError(f"{text!r} names {components[index]} twice")
        parts[index] = value.strip(" ,;")
    if not parts or text.count("=") != len(parts):
        raise InputError(f"cannot read {text[:80]!r}; write it like {components[0]}=20,{components[1]}=25")
    return parts


def _split(text: str) -> list[str]:
    return re.split(next((mark for mark in (":", "/", ";", ", ", ",") if mark in text), r"\s+"), text.strip())


def parse_blend(blend: str | Mapping[str, float] | Sequence[float], components: Sequence[str]) -> np.ndarray:
    if isinstance(blend, Mapping | pd.Series):
        blend = ";".join(f"{name}={part}" for name, part in blend.items())
    text = blend if isinstance(blend, str) else ":".join(map(str, blend))
    if "=" in text:
        named = named_parts(text, components)
        if absent := [name for index, name in enumerate(components) if index not in named]:
            raise InputError(f"{text!r} leaves out {' and '.join(absent)}; write {absent[0]}=0 if there is none")
        words = [named[index] for index in range(len(components))]
    else:
        words = _split(text)
    if len(words) != len(components):
        count = f"{len(words)} part{'' if len(words) == 1 else 's'}"
        raise InputError(f"{text[:80]!r} has {count}; a blend needs {len(components)}, as {':'.join(components)}")
    parts = np.array([to_number(word) for word in words])
    if np.isnan(parts).any():
        raise InputError(f"{words[np.isnan(parts).argmax()].strip()!r} in {text[:80]!r} is not a number")
    if fault := _fault(parts):
        raise InputError(f"{text!r} {fault}")
    return parts / parts.max() / (parts / parts.max()).sum()


def _fault(parts: np.ndarray) -> str:
    if not np.isfinite(parts).all():
        return "has a part that is not a number"
    return "has a negative part" if (parts < 0).any() else "" if parts.any() else "has only zeros"


def normalised(parts: np.ndarray, same_totals: bool) -> tuple[np.ndarray, dict[int, str]]:
    """Fractions, and what is wrong with each bad row. In a file, a total unlike the others' is a typing error."""
    totals = parts @ np.ones(parts.shape[1])
    bad = ~(np.isfinite(totals) & (totals > 0))
    if not parts.min(initial=0) >= 0:
        bad |= (parts < 0).any(axis=1)
    faults = {int(row): _fault(parts[row]) or "is too large" for row in np.flatnonzero(bad)}
    if same_totals and not bad.all():
        usual = _usual_total(totals[~bad])
        for row in np.flatnonzero(~bad & (np.abs(totals - usual) > _ROUNDING * usual)):
            faults[int(row)] = f"sums to {plain(totals[row])}, where the others sum to {plain(usual)}"
    totals[list(faults)] = np.nan
    return (parts.T / totals).T, faults


def _usual_total(totals: np.ndarray) -> float:
    """The median, unless as many rows agree on 1 or 100."""
    options = (1.0, 100.0, float(np.quantile(totals, 0.5, method="lower")))
    return max(options, key=lambda total: np.count_nonzero(np.abs(totals - total) <= _ROUNDING * total))


def is_blend_value(cell: str) -> bool:
    return is_amount(cell) or (":" in cell and all(map(is_number, cell.split(":"))))


def read_blends(source: Any, components: Sequence[str], reading: Reading, basis: str = "") -> Blends:
    """One blend, several, an array with a row for each, a DataFrame or a file. `basis` is the model's: wt% or mol%."""
    if isinstance(source, pd.Series):
        is_one = pd.api.types.is_numeric_dtype(source) or all(map(is_number, map(str, source)))
        labelled = source.index.dtype.kind not in "iu"
        source = source.to_frame(source.name or "blend") if not is_one else dict(source) if labelled else list(source)
    if isinstance(source, Path | pd.DataFrame):
        return reading.table(source, partial(_from_table, components, basis), is_blend_value)
    if isinstance(source, np.ndarray) and source.dtype.kind in "fiu":
        if np.atleast_2d(source).shape[1:] != (len(components),):
            raise InputError(f"the array needs one column for each of {', '.join(components)}")
        fractions, faults = normalised(np.atleast_2d(source).astype(float, copy=False), same_totals=False)
        return Blends(fractions, faults=faults)
    items = [source] if isinstance(source, str | Mapping) else list(source)
    if not items:
        raise InputError(f"give a blend, as {':'.join(components)}")
    return _from_written([items] if isinstance(items[0], int | float | np.number) else items, components)


def _from_written(
    items: Sequence[Any], components: Sequence[str], table: Table | None = None, given: Any = None
) -> Blends:
    fractions, faults = np.full((len(items), len(components)), np.nan), {}
    for row, item in enumerate(items):
        try:
            fractions[row] = parse_blend(item, components)
        except InputError as error:
            if len(items) == 1:
                raise
            faults[row] = str(error)
    if given is None and all(isinstance(item, str) for item in items):
        given = pd.DataFrame({"blend": items}, dtype=object)
    return Blends(fractions, given, faults, table)


def _from_table(components: Sequence[str], basis: str, table: Table) -> Blends:
    columns: list[Any] = [table.find(name) for name in components]
    if not all(columns):
        table.roles.clear()
        written = [
            c
            for c in table.columns
            if any((is_blend_value(t) and ":" in t) or "=" in t[1:] for t in table.filled(c)[:20])
        ]
        if column := table.chosen("blend") or (table.find("blend") if len(written) > 1 else next(iter(written), None)):
            _check_basis(table, [column], basis)
            order = _order_in(column, components)
            blends = _from_written(table.text(table.take(column, "blend")), order, table, table.frame())
            return replace(blends, fractions=blends.fractions[:, [order.index(name) for name in components]])
        if written:
            raise table.question(written, "blend")
        if table.has_header or len(table.numeric_columns()) < len(components):
            found = some_of(table.columns) if table.has_header else "unnamed, and too few"
            raise MissingColumn(
                f"{table.origin} needs the columns {', '.join(components)}, or one of blends; its columns are {found}"
            )
        columns = table.numeric_columns()
        columns = columns if len(columns) == len(components) else find_components(table, columns, len(components))
        columns = list(map(table.take, columns, components))
    _check_basis(table, columns, basis)
    parts = component_parts(table, columns)
    extra, extra_parts = _unknown_components(table, columns, parts)
    fractions, faults = normalised(np.c_[parts, extra_parts] if extra else parts, same_totals=True)
    strangers = [extra[row.argmax()] if row.any() else "" for row in extra_parts] if extra else ()
    faults = {row: f"row {table.row_numbers[row]} {fault}" for row, fault in faults.items()}
    return Blends(fractions[:, : len(components)], table.frame(), faults, table, strangers)


def _order_in(header: str, components: Sequence[str]) -> list[str]:
    """A header such as CP:CC:COC says in which order its blends are written."""
    found = {name: re.search(rf"(?<![^\W_]){re.escape(folded(name))}(?![^\W_])", folded(header)) for name in components}
    places = {name: match.start() for name, match in found.items() if match}
    if places and len(places) < len(components) and ":" in header:
        raise InputError(f"the header {header!r} names other components than the model's, {':'.join(components)}")
    return sorted(components, key=places.__getitem__) if len(places) == len(components) else list(components)


def _check_basis(table: Table, columns: Sequence[str], basis: str) -> None:
    if (stated := basis_of(table, columns)) and basis and stated != basis:
        raise InputError(f"{table.origin} is in {stated}, and the model was fitted in {basis}; convert the blends")


def basis_of(table: Table, columns: Sequence[str]) -> str:
    """wt%, mol% or vol%, where the headers or the title say."""
    headers = [folded(" ".join(table.repeated.get(column, ())) or column) for column in columns]
    found = {basis for basis, pattern in _BASES.items() for header in headers if re.search(pattern, header)}
    if len(found) > 1:
        raise InputError(
            f"{table.origin} gives some components in {' and some in '.join(sorted(found))}; give all alike"
        )
    return next(iter(found), "mol%" if "mol%" in table.units_above else "")


def component_parts(table: Table, columns: Sequence[str]) -> np.ndarray:
    """A column for each component. Masses in different units are all put in grams."""
    units = [re.search(r"[(\[/] ?([kmμu]?g)[)\]]?$", folded(column)) for column in columns]
    if any(units) and not all(units):
        raise InputError(f"{table.origin} gives only some components as masses; give all alike")
    return np.array([table.numbers(c) * (_GRAMS[unit[1]] if unit else 1) for c, unit in zip(columns, units)]).T


def _unknown_components(table: Table, columns: Sequence[str], parts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Other columns that make the blends up to 100%, where ours alone do not."""

    def whole(values: np.ndarray) -> int:
        return max(int((np.abs(values - total) <= 0.002 * total).sum()) for total in (1, 100))

    totals = parts.sum(axis=1)
    others = [] if whole(totals) == len(totals) else [c for c in table.numeric_columns() if c not in columns][:10]
    values = {column: np.nan_to_num(table.numbers(column)) for column in others}
    subsets = (subset for size in range(4) for subset in combinations(others, size))
    best = max(subsets, key=lambda subset: whole(totals + sum(values[column] for column in subset)))
    if not best or 2 * whole(totals + sum(values[column] for column in best)) <= len(totals):
        return [], parts[:, :0]
    return [without_unit(table.take(c, "another component")) for c in best], np.array([values[c] for c in best]).T


def find_components(table: Table, candidates: Sequence[str], count: int | None = None) -> list[str]:
    """The columns that sum to the same total in most rows, best of all to 1 or 100."""
    if len(candidates) > 14:
        raise InputError("too many columns of numbers to tell which are the components; name them with `components`")
    values = np.nan_to_num(np.array([table.numbers(column)[:500] for column in candidates]))

    def merit(subset: tuple[int, ...]) -> tuple[bool, bool, float, int]:
        totals = values[list(subset)].sum(axis=0)
        usual = _usual_total(totals)
        off = np.abs(totals - usual) / (usual if usual > 0 else 1e-300)
        steady = bool((off <= _ROUNDING).mean() > 0.6 and np.ptp(values[list(subset)], axis=1).any())
        return steady, steady and usual in (1, 100), -round(float(off.clip(0, 0.05).mean()), 6), len(subset)

    sizes = [count] if count else range(2, min(len(candidates), MAX_COMPONENTS) + 1)
    best = max((s for size in sizes for s in combinations(range(len(candidates)), size)), key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise MissingColumn(
            f"{table.origin}: no 2 to {MAX_COMPONENTS} columns sum to a steady total; name the `components`"
        )
    return [candidates[index] for index in best]


def blend_text(fractions: np.ndarray) -> str:
    return ":".join(plain(round(100 * fraction, 2)) for fraction in fractions)

"""Blends as formulators write them: `20:25:55`, `CC=25,COC=20,CP=55`, or the columns of a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import is_amount
from lcdesign.files.numbers import is_number, plain, to_number
from lcdesign.files.tables import MissingColumn, Reading, Table
from lcdesign.files.tables.heading import some_of
from lcdesign.formulation.component_columns import (
    check_basis,
    component_parts,
    find_components,
    order_in,
    unknown_components,
    with_host,
)
from lcdesign.formulation.totals import fault_in, normalised
from lcdesign.quantities import name_key

_NAMED_PART = re.compile(r"([^=,;:]+?)\s*=\s*([^=]*?)(?:\s*[,;:\s]\s*(?=[^=,;:\d\s][^=,;:]*=|\d+[A-Za-z][^=,;:]*=)|$)")


@dataclass(frozen=True)
class Blends:
    fractions: np.ndarray  # each row sums to 1; NaN for a bad row
    given: pd.DataFrame | None = None  # the user's own columns
    faults: dict[int, str] = field(default_factory=dict)
    table: Table | None = None
    # For each row, a component that the model does not know, or nothing. Empty if there is none at all.
    strangers: Sequence[str] = ()

    def take(self, rows: np.ndarray) -> "Blends":
        given = None if self.given is None else self.given.iloc[rows].reset_index(drop=True)
        faults = {place: self.faults[row] for place, row in enumerate(rows.tolist()) if row in self.faults}
        return Blends(self.fractions[rows], given, faults, None, self.strangers and [self.strangers[r] for r in rows])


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


def _is_rest(word: str) -> bool:
    return name_key(word) in ("rest", "balance", "qs")


def parse_blend(
    blend: str | Mapping[str, float] | Sequence[float], components: Sequence[str], host: str | None = None
) -> np.ndarray:
    """A part written as "rest" makes the others up to 100%, and so does a `host` that is left out."""
    if isinstance(blend, Mapping | pd.Series):
        blend = ";".join(f"{name}={part}" for name, part in blend.items())
    text = blend if isinstance(blend, str) else ":".join(map(str, blend))
    if "=" in text:
        named = named_parts(text, components)
        if host and not any(map(_is_rest, named.values())):
            named.setdefault(list(components).index(host), "rest")
        if absent := [name for index, name in enumerate(components) if index not in named]:
            raise InputError(f"{text!r} leaves out {' and '.join(absent)}; write {absent[0]}=0 if there is none")
        words = [named[index] for index in range(len(components))]
    else:
        words = _split(text)
    if len(words) != len(components):
        count = f"{len(words)} part{'' if len(words) == 1 else 's'}"
        raise InputError(f"{text[:80]!r} has {count}; a blend needs {len(components)}, as {':'.join(components)}")
    parts = np.array([to_number(word) for word in words])
    if sum(is_rest := list(map(_is_rest, words))) == 1:
        parts[is_rest] = 100 - np.nansum(parts)
    if np.isnan(parts).any():
        raise InputError(f"{words[np.isnan(parts).argmax()].strip()!r} in {text[:80]!r} is not a number")
    if fault := fault_in(parts):
        raise InputError(f"{text!r} {fault}")
    return parts / parts.max() / (parts / parts.max()).sum()


def is_blend_value(cell: str) -> bool:
    return is_amount(cell) or (":" in cell and all(map(is_number, cell.split(":"))))


def read_blends(
    source: Any, components: Sequence[str], reading: Reading, basis: str = "", host: str | None = None
) -> Blends:
    """One blend, several, an array with a row for each, a DataFrame or a file. `basis` is the model's: wt% or mol%."""
    if isinstance(source, pd.Series):
        is_one = pd.api.types.is_numeric_dtype(source) or all(map(is_number, map(str, source)))
        labelled = source.index.dtype.kind not in "iu"
        source = source.to_frame(source.name or "blend") if not is_one else dict(source) if labelled else list(source)
    if isinstance(source, Path | pd.DataFrame):
        return reading.table(source, partial(_from_table, components, basis, host), is_blend_value)
    if isinstance(source, np.ndarray) and source.dtype.kind in "fiu":
        if np.atleast_2d(source).shape[1:] != (len(components),):
            raise InputError(f"the array needs one column for each of {', '.join(components)}")
        fractions, faults = normalised(np.atleast_2d(source).astype(float, copy=False), same_totals=False)
        return Blends(fractions, faults=faults)
    items = [source] if isinstance(source, str | Mapping) else list(source)
    if not items:
        raise InputError(f"give a blend, as {':'.join(components)}")
    return _from_written([items] if isinstance(items[0], int | float | np.number) else items, components, host)


def _from_written(
    items: Sequence[Any], components: Sequence[str], host: str | None, table: Table | None = None, given: Any = None
) -> Blends:
    fractions, faults = np.full((len(items), len(components)), np.nan), {}
    for row, item in enumerate(items):
        try:
            fractions[row] = parse_blend(item, components, host)
        except InputError as error:
            if len(items) == 1:
                raise
            faults[row] = str(error)
    if given is None and all(isinstance(item, str) for item in items):
        given = pd.DataFrame({"blend": items}, dtype=object)
    return Blends(fractions, given, faults, table)


def _from_table(components: Sequence[str], basis: str, host: str | None, table: Table) -> Blends:
    columns: list[Any] = [table.find(name) for name in components]
    if host and [name for name, column in zip(components, columns) if not column] == [host]:
        given, others = table.frame(), list(filter(None, columns))
        return replace(_from_table(components, basis, None, with_host(table, host, others)), given=given)
    if not all(columns):
        table.roles.clear()
        written = [
            c
            for c in table.columns
            if any((is_blend_value(t) and ":" in t) or "=" in t[1:] for t in table.filled(c)[:20])
        ]
        if column := table.chosen("blend") or (table.find("blend") if len(written) > 1 else next(iter(written), None)):
            check_basis(table, [column], basis)
            order = order_in(column, components)
            blends = _from_written(table.text(table.take(column, "blend")), order, host, table, table.frame())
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
    check_basis(table, columns, basis)
    parts = component_parts(table, columns)
    extra, extra_parts = unknown_components(table, columns, parts)
    fractions, faults = normalised(np.c_[parts, extra_parts] if extra else parts, same_totals=True)
    strangers = [extra[row.argmax()] if row.any() else "" for row in extra_parts] if extra else ()
    faults = {row: f"row {table.row_numbers[row]} {fault}" for row, fault in faults.items()}
    return Blends(fractions[:, : len(components)], table.frame(), faults, table, strangers)


def blend_text(fractions: np.ndarray) -> str:
    return ":".join(plain(round(100 * fraction, 4)) for fraction in fractions)

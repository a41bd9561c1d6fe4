"""Structures from arguments, streams, files and DataFrames, as a stream of chunks."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading, Table, TableStream, unique_names
from lcdesign.files.tables.frames import frame_table
from lcdesign.files.text import lines_of, stream_blocks, suffix
from lcdesign.molecules.formats.chemdraw import read_cdx, read_cdxml
from lcdesign.molecules.formats.columns import is_molecule, structure_column
from lcdesign.molecules.formats.sdf import read_sdf
from lcdesign.molecules.standard import Structure, Unreadable, as_smiles
from lcdesign.parallel import batched
from lcdesign.quantities import STRUCTURE, name_key

T = TypeVar("T")
Entry = tuple[int, Structure, Sequence[Any]]  # row number, structure, and the user's cells
Entries = tuple[list[str], Iterable[Entry]]  # the names of those cells, and the rows
_NO_TABLES = ("smi", "smiles", "sdf", "sd", "mol", "cdxml", "cdx")


@dataclass(frozen=True)
class Chunk:
    structures: list[Structure]
    given: pd.DataFrame  # the user's own columns


def read_chunks(
    source: Any, size: int, column: str | None, reading: Reading, needed: Sequence[str] = ()
) -> Iterator[Chunk]:
    """`source` is one or more structures, one or more Paths, an open stream, or a DataFrame. It is opened at once.

    A table must also have the `needed` columns.
    """
    if isinstance(source, pd.Series):
        source, column = source.to_frame(source.name or "smiles"), column or str(source.name or "smiles")
    if isinstance(source, pd.DataFrame):
        return _frame_chunks(source, size, column, reading)
    names, entries = _open(source, column, reading, needed)
    return (
        Chunk([entry[1] for entry in batch], pd.DataFrame([entry[2] for entry in batch], columns=names, dtype=object))
        for batch in batched(_not_empty(entries, source), size)
    )


def read_with_table(
    source: Any,
    limit: int,
    reading: Reading,
    interpret: Callable[[Table, list[Structure] | None], T],
    is_value: Callable[[str], bool],
) -> T:
    """Everything at once. `interpret` gets the structures too, unless they are in a column that it must find."""
    if isinstance(source, pd.DataFrame | pd.Series) or _is_table(source, reading):
        return reading.stream(source, lambda stream: interpret(stream.load(limit), None), is_value)
    names, entries = _open(source, None, reading, ())
    rows = list(islice(_not_empty(entries, source), limit + 1))
    if len(rows) > limit:
        raise InputError(f"over {limit:,} molecules, the limit for this command")
    numbers, structures, cells = zip(*rows)
    table = frame_table(pd.DataFrame(list(cells), columns=names, dtype=object), _name(source))
    table.roles.update({name: "the structures" for name in names if name == "smiles"})
    stream = TableStream(replace(table, row_numbers=numbers), iter(()))
    return reading.interpreted(stream, lambda stream: interpret(stream.sample, list(structures)))


def _name(source: Any) -> str:
    return str(source) if isinstance(source, Path) else "the input"


def _not_empty(entries: Iterable[Entry], source: Any) -> Iterator[Entry]:
    rows = iter(entries)
    head = list(islice(rows, 1))
    if not head:
        raise InputError(f"{_name(source)} holds no molecules")
    return chain(head, rows)


def _is_table(source: Any, reading: Reading) -> bool:
    if not isinstance(source, Path) or suffix(source) in _NO_TABLES:
        return False
    first = next(filter(str.strip, reading.lines(source)), "") if suffix(source) == "txt" else ""
    return not first or not is_molecule(first.split()[0])


def _open(source: Any, column: str | None, reading: Reading, needed: Sequence[str]) -> Entries:
    if isinstance(source, list) and source and isinstance(source[0], Path):
        return _several_files(source, partial(_open, column=column, reading=reading, needed=needed))
    if _is_table(source, reading):
        return reading.stream(source, partial(_table_entries, column, needed), is_molecule)
    if column:
        raise InputError(f"`column` chooses among a table's columns, and {_name(source)} is no table")
    if isinstance(source, io.TextIOBase):
        return _smi_entries(lines_of(stream_blocks(source, "standard input")))
    if isinstance(source, Mapping):
        return ["name", "smiles"], ((n, item, [name, _shown(item)]) for n, (name, item) in enumerate(source.items(), 1))
    if not isinstance(source, Path):
        items = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
        return ["smiles"], ((n, item, [_shown(item)]) for n, item in enumerate(items, 1))
    match suffix(source):
        case "sdf" | "sd" | "mol":
            return read_sdf(source, reading)
        case "cdxml" | "cdx":
            drawn = read_cdx(source) if suffix(source) == "cdx" else read_cdxml(source)
            return ["drawing"], ((n, structure, [str(n)]) for n, structure in enumerate(drawn, 1))
    return _smi_entries(reading.lines(source))


def _table_entries(column: str | None, needed: Sequence[str], stream: TableStream) -> Entries:
    head = stream.sample
    name = structure_column(head, column)
    for wanted in needed:
        head.require(wanted)
    rows = (
        zip(table.row_numbers, table.cells[name], zip(*map(table.values, table.columns)))
        for table in chain([head], stream.rest)
    )
    return head.columns if head.has_header else [
        "smiles" if c == name else c for c in head.columns
    ], chain.from_iterable(rows)


def _several_files(paths: Sequence[Path], open_one: Callable[[Path], Entries]) -> Entries:
    """One after the other, under all their columns; each row says which file it is from."""
    names = list(dict.fromkeys(name for path in paths for name in open_one(path)[0]))

    def entries() -> Iterator[Entry]:
        for path in paths:
            columns, rows = open_one(path)
            for number, structure, cells in rows:
                own = dict(zip(columns, cells))
                yield number, structure, [str(path), *(own.get(name, "") for name in names)]

    return unique_names([*names, "file"])[-1:] + names, entries()


def _shown(item: Any) -> str:
    text = item if isinstance(item, str) else as_smiles(item)
    return "" if isinstance(text, Unreadable) else text


def _frame_chunks(frame: pd.DataFrame, size: int, column: str | None, reading: Reading) -> Iterator[Chunk]:
    if not len(frame):
        raise InputError("the DataFrame holds no molecules")

    def place(table: Table) -> int:
        return table.columns.index(structure_column(table, column)) - len(table.columns) + frame.shape[1]

    found = reading.table(frame.head(50), place)  # below zero for a level of the index
    structures = frame.iloc[:, found] if found >= 0 else frame.index.get_level_values(found)
    cells = structures.tolist()
    return (
        Chunk(cells[start : start + size], frame.iloc[start : start + size]) for start in range(0, len(frame), size)
    )


def _smi_entries(lines: Iterable[str]) -> Entries:
    """A SMILES on each line, and after the first space its name."""

    def entries() -> Iterator[Entry]:
        for number, line in enumerate(lines, 1):
            found = re.match(r"\s*([^#\s]\S*(?: \|[^|]*\|)?)\s*(.*?)\s*$", line)
            if found:
                smiles = found[1].strip('"')
                yield number, smiles, [smiles, found[2]]

    rows = entries()
    head = list(islice(rows, 1))
    first, rest = head[0][2] if head else ("", "")
    if "smiles" in name_key(first + rest) and not is_molecule(first):
        if STRUCTURE.rank(first) is None or re.search("[,;]", first):
            raise InputError("this is a table, not a SMILES on each line; give it as a csv or tsv file")
        head = []
    return ["smiles", "name"], chain(head, rows)

"""Structures from arguments, standard input, files and DataFrames, as a stream of chunks."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
from rdkit import Chem

from lcdesign.errors import InputError
from lcdesign.files.tables import Table, find_column, require_column, stream_table, unique_names
from lcdesign.files.text import bounded_lines, read_lines, suffix
from lcdesign.molecules.formats.chemdraw import read_cdx, read_cdxml
from lcdesign.molecules.formats.sdf import read_sdf
from lcdesign.molecules.standard import Structure, Unreadable, as_smiles, written_as
from lcdesign.parallel import batched
from lcdesign.quantities import STRUCTURE, name_key

Entry = tuple[int, Structure, list[Any]]  # row number, structure, and the user's cells


@dataclass(frozen=True)
class Chunk:
    structures: list[Structure]
    given: pd.DataFrame  # the user's own columns
    row_numbers: list[int]


def read_chunks(source: Any, size: int, column: str | None = None) -> Iterator[Chunk]:
    """`source` is one or more structures, one or more Paths, an open stream, or a DataFrame."""
    if isinstance(source, pd.Series):
        source, column = source.to_frame(source.name or "smiles"), str(source.name or "smiles")
    if isinstance(source, pd.DataFrame):
        yield from _frame_chunks(source, size, column)
        return
    columns, entries = _open(source, column)
    count = 0
    for count, batch in enumerate(batched(entries, size), 1):  # noqa: B007
        numbers, structures, cells = zip(*batch)
        yield Chunk(list(structures), pd.DataFrame(list(cells), columns=columns, dtype=object), list(numbers))
    if not count:
        raise InputError(f"{source if isinstance(source, Path) else 'the input'} holds no molecules")


def read_all(source: Any, limit: int, column: str | None = None) -> tuple[list[Structure], Table]:
    """Everything at once, with the other columns as text."""
    chunk = next(read_chunks(source, limit + 1, column))
    if len(chunk.structures) > limit:
        raise InputError(f"over {limit:,} molecules, the limit for this command")
    text = stream_table(chunk.given).load()
    return chunk.structures, Table(text.columns, text.rows, chunk.row_numbers)


def _open(source: Any, column: str | None) -> tuple[list[str], Iterable[Entry]]:
    if isinstance(source, io.TextIOBase):
        return _smi_entries(bounded_lines(source, "standard input"))
    if isinstance(source, list) and source and isinstance(source[0], Path):
        return _several_files(source, column)
    if not isinstance(source, Path):
        items = [source] if isinstance(source, str | Chem.Mol) else source
        return ["smiles"], ((n, item, [_shown(item)]) for n, item in enumerate(items, 1))
    path = Path(source)
    match suffix(path):
        case "smi" | "smiles":
            return _smi_entries(read_lines(path))
        case "sdf" | "sd" | "mol":
            return read_sdf(path)
        case "cdxml":
            return ["drawing"], ((n, structure, [str(n)]) for n, structure in enumerate(read_cdxml(path), 1))
        case "cdx":
            return ["drawing"], ((n, structure, [str(n)]) for n, structure in enumerate(read_cdx(path), 1))
    table = stream_table(path, _is_molecule)
    if not table.has_header and suffix(path) == "txt" and _is_molecule(table.sample[0][1][0].split(" ")[0]):
        return _smi_entries(read_lines(path))
    name = _structure_column(table.columns, [cells for _, cells in table.sample], column, str(path))
    index = table.columns.index(name)
    columns = table.columns if table.has_header else ["smiles" if c == name else c for c in table.columns]
    return columns, ((number, cells[index], cells) for number, cells in table.rows)


def _several_files(paths: Sequence[Any], column: str | None) -> tuple[list[str], Iterator[Entry]]:
    """One after the other, under all their columns; each row says which file it is from."""
    names = list(dict.fromkeys(name for path in paths for name in _open(path, column)[0]))

    def entries() -> Iterator[Entry]:
        for path in paths:
            columns, rows = _open(path, column)
            for number, structure, cells in rows:
                own = dict(zip(columns, cells))
                yield number, structure, [str(path), *(own.get(name, "") for name in names)]

    return unique_names([*names, "file"])[-1:] + names, entries()


def _shown(item: Any) -> str:
    text = item if isinstance(item, str) else as_smiles(item)
    return "" if isinstance(text, Unreadable) else text


def _is_molecule(cell: Any) -> bool:
    # Column names such as No, CN or ISO parse as SMILES too, but hold hardly a carbon.
    if isinstance(cell, str):
        kind = written_as(cell)
        return len(cell) > 2 and cell.lower().count("c") > 1 if kind == "smiles" else bool(kind)
    return isinstance(cell, Chem.Mol)


def _structure_column(columns: list[str], sample: list[list[Any]], wanted: str | None, where: str) -> str:
    if wanted:
        return require_column(columns, wanted)
    hits = {name: sum(_is_molecule(row[index]) for row in sample[:50]) for index, name in enumerate(columns)}
    named = find_column(columns, STRUCTURE)
    if named and (hits[named] or not any(hits.values())):
        return named
    likely = [name for name in columns if hits[name] and 2 * hits[name] >= max(hits.values())]
    likely = [name for name in likely or columns if "smiles" in name_key(name)] or likely
    if len(likely) > 1:
        raise InputError(
            f"{where}: columns {likely[0]!r} and {likely[1]!r} both hold structures; name one with `column`"
        )
    if not likely:
        raise InputError(f"{where}: no column holds SMILES; the columns are {', '.join(map(repr, columns[:10]))[:300]}")
    return likely[0]


def _frame_chunks(frame: pd.DataFrame, size: int, column: str | None) -> Iterator[Chunk]:
    if frame.empty:
        raise InputError("the DataFrame holds no molecules")
    names = [str(name) for name in frame.columns]
    index = names.index(_structure_column(names, frame.head(50).to_numpy().tolist(), column, "the DataFrame"))
    for start in range(0, len(frame), size):
        part = frame.iloc[start : start + size]
        yield Chunk(part.iloc[:, index].tolist(), part, list(range(start + 1, start + len(part) + 1)))


def _smi_entries(lines: Iterable[str]) -> tuple[list[str], Iterator[Entry]]:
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
    if "smiles" in name_key(first + rest) and not _is_molecule(first):
        if STRUCTURE.rank(first) is None:
            raise InputError("this is a table, not a SMILES on each line; give it as a csv or tsv file")
        head = []
    return ["smiles", "name"], chain(head, rows)

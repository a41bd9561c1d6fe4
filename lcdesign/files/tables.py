"""The one table reader: finds the separator, the header and the columns, and keeps cells as typed."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.numbers import is_missing, is_number, to_numbers
from lcdesign.files.text import open_bytes, read_lines, suffix
from lcdesign.quantities import Quantity, name_key, split_header

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, list[str]]  # the row's number in the file, and its cells
MAX_LOADED_ROWS = 1_000_000
_SAMPLE_ROWS = 200
_WORKBOOKS = ("xlsx", "xlsm")
_UNIT = re.compile(r"-?|[(\[][^\d]{1,12}[)\]]|[°º] ?C|℃|K|(wt|mol)?\.? ?%|[nµ]m|[mk]?g|s|a\.u\.|(k?J|k?cal|g)/(mol|g)")


def without_unit(name: str) -> str:
    """`COC` for `COC (wt%)`, `COC [g]` or `COC / %`."""
    return re.sub(r"\s*(\(.*\)|\[.*\]|[/_ ]\s*(wt\.? ?)?%|/\s*(°C|K|nm))\s*$", "", name, flags=re.IGNORECASE) or name


def find_column(columns: Sequence[str], wanted: Quantity | str) -> str | None:
    """The column that most surely means a quantity, or that goes by a name."""
    if isinstance(wanted, str):
        if wanted in columns:
            return wanted
        keys = {column: (name_key(column), name_key(without_unit(column))) for column in columns}
        ranks = {column: own.index(name_key(wanted)) for column, own in keys.items() if name_key(wanted) in own}
    else:
        ranks = {column: rank for column in columns if (rank := wanted.rank(column)) is not None}
    found = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if len(found) > 1:
        raise InputError(f"columns {found[0]!r} and {found[1]!r} could both be {_name_of(wanted)!r}; rename one")
    return found[0] if found else None


def require_column(columns: Sequence[str], wanted: Quantity | str) -> str:
    found = find_column(columns, wanted)
    if found is None:
        raise InputError(f"no column {_name_of(wanted)!r}; the columns are {', '.join(map(repr, columns[:30]))}")
    return found


def _name_of(wanted: Quantity | str) -> str:
    return wanted if isinstance(wanted, str) else wanted.name


@dataclass(frozen=True)
class Table:
    """A table held in memory, as text."""

    columns: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    has_header: bool = True

    def text(self, column: str) -> list[str]:
        index = self.columns.index(column)
        return [row[index].strip() for row in self.rows]

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, with NaN for every cell that is no number."""
        context = [cell for row in self.rows[:_SAMPLE_ROWS] for cell in row]
        return np.array(to_numbers(self.text(column), context, column), dtype=float)

    def converted(self, column: str, molar_masses: np.ndarray | None = None) -> np.ndarray:
        """A column of numbers, from the unit in its header to ours."""
        values, unit = self.numbers(column), split_header(column)[1]
        if unit and unit.per_gram:
            if molar_masses is None:
                raise InputError(f"{column} is per gram, so the table needs a molar_mass or smiles column")
        return unit.to_base(values, molar_masses) if unit else values

    def non_numbers(self, column: str, allow_missing: bool = False) -> list[str]:
        return [
            f"row {number}: {column} is {f'{cell!r}, not a number' if cell else 'empty'}"
            for number, cell in zip(self.row_numbers, self.text(column))
            if not is_number(cell) and not (allow_missing and is_missing(cell))
        ]

    def matrix(self, columns: Sequence[str], allow_missing: bool = False) -> np.ndarray:
        refuse_rows([problem for column in columns for problem in self.non_numbers(column, allow_missing)])
        return np.array([self.numbers(column) for column in columns]).reshape(len(columns), len(self.rows)).T

    def numeric_columns(self) -> list[str]:
        """Columns where most filled cells are numbers, so that one typo is reported and not ignored."""
        filled = {c: [cell for cell in self.text(c)[:_SAMPLE_ROWS] if not is_missing(cell)] for c in self.columns}
        return [column for column, cells in filled.items() if 2 * sum(map(is_number, cells)) > len(cells)]

    def where(self, keep: Sequence[bool]) -> "Table":
        return replace(self, rows=list(compress(self.rows, keep)), row_numbers=list(compress(self.row_numbers, keep)))

    def with_column(self, column: str, cells: Sequence[str]) -> "Table":
        index = self.columns.index(column)
        return replace(self, rows=[[*row[:index], cell, *row[index + 1 :]] for row, cell in zip(self.rows, cells)])

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns, dtype=object)


@dataclass(frozen=True)
class TableStream:
    columns: list[str]
    sample: list[Row]
    rows: Iterator[Row]
    has_header: bool

    def load(self) -> Table:
        rows = list(islice(self.rows, MAX_LOADED_ROWS + 1))
        if len(rows) > MAX_LOADED_ROWS:
            raise InputError(f"the table has over {MAX_LOADED_ROWS:,} rows, the limit for this command")
        return Table(self.columns, [cells for _, cells in rows], [number for number, _ in rows], self.has_header)


def read_table(source: "str | Path | pd.DataFrame", is_value: Callable[[str], bool] = is_number) -> Table:
    return stream_table(source, is_value).load()


def stream_table(source: "str | Path | pd.DataFrame", is_value: Callable[[str], bool] = is_number) -> TableStream:
    """Open csv, tsv, text, xlsx or a DataFrame. `is_value` tells data from a column name."""
    if not isinstance(source, str | Path):
        text = source.astype(object).where(source.notna(), "").itertuples(index=False, name=None)
        numbered = ((number, [_cell_text(cell) for cell in row]) for number, row in enumerate(text, 1))
        sample = list(islice(numbered, _SAMPLE_ROWS))
        return TableStream(unique_names(map(str, source.columns)), sample, chain(sample, numbered), True)
    path = Path(source)
    if suffix(path) in ("xls", "ods", "numbers"):
        raise InputError(f"{path}: this kind of workbook is not read; save it as xlsx or csv")
    raw = _sheet_rows(path, is_value) if suffix(path) in _WORKBOOKS else _text_rows(path, is_value)
    rows = (row for row in raw if not _is_furniture(row[1]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{path} is empty")
    start, has_header = _find_header([cells for _, cells in sample], is_value)
    header = [cell.strip() for cell in sample[start][1]] if has_header else []
    sample = sample[start + has_header :]
    if sample and has_header and all(_UNIT.fullmatch(cell.strip()) for cell in sample[0][1]):
        units = (cell.strip(" ()[]-") for cell in chain(sample.pop(0)[1], repeat("")))
        header = [f"{name} ({unit})" if name and unit else name for name, unit in zip(header, units)]
    if not sample:
        raise InputError(f"{path} has a header but no rows")
    width = _extent(header) or max(_extent(cells) for _, cells in sample)
    if len(header) > width:  # spreadsheets keep unnamed columns, and write a separator for each
        width = max(width, *(min(len(header), _extent(cells)) for _, cells in sample))
    names = (header + [""] * width)[:width]
    kept = [i for i in range(width) if names[i] or any(i < len(c) and c[i].strip() for _, c in sample)]
    columns = unique_names(names[i] or f"column_{position}" for position, i in enumerate(kept, 1))

    def aligned(numbered: Iterable[Row]) -> Iterator[Row]:
        for number, cells in numbered:
            if len(cells) > width and _extent(cells) > width:
                raise InputError(
                    f"{path}, row {number}: {_extent(cells)} cells under {width} column names; "
                    "put quotes round text or numbers that hold the separator"
                )
            cells = cells + [""] * (width - len(cells))
            if cells[:width] != names:  # a header repeats where files were joined
                yield number, [cells[i] for i in kept]

    sample = list(aligned(sample))
    return TableStream(columns, sample, chain(sample, aligned(rows)), has_header)


def _is_furniture(cells: list[str]) -> bool:
    """An empty row, the fence round a pasted table, or a row of totals."""
    first = next(filter(None, map(str.strip, cells)), "```")
    if first.rstrip(":").casefold() in ("total", "totals", "sum"):
        return sum(not is_missing(cell) and not is_number(cell) for cell in cells) == 1 and any(map(is_number, cells))
    return first.startswith("```")


def unique_names(names: Iterable[str]) -> list[str]:
    unique: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in unique:
            count += 1
            candidate = f"{name}_{count}"
        unique[candidate] = None
    return list(unique)


def _extent(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _find_header(rows: list[list[str]], is_value: Callable[[str], bool]) -> tuple[int, bool]:
    """Where the table starts, and whether that row names the columns. What stands above is a title."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    values = [sum(map(is_value, cells)) for cells in filled]
    with_values = [index for index, count in enumerate(values) if count]
    if not with_values:
        return max(range(len(rows)), key=lambda index: len(filled[index])), True
    usual_cells = Counter(len(filled[i]) for i in with_values).most_common(1)[0][0]
    usual_values = Counter(values[i] for i in with_values).most_common(1)[0][0]
    # A line such as "Batch;12" holds a value too, but is narrower than the data or stands above a full header.
    first = next(i for i in with_values if len(filled[i]) >= usual_cells and values[i] >= usual_values)
    above = [i for i in range(first) if 2 * len(filled[i]) > usual_cells or len(filled[i]) > 1]
    above = [i for i in above if values[i] < usual_values and not _is_comment(filled[i], usual_cells)]
    above = [i for i in above if not all(map(_UNIT.fullmatch, filled[i]))] or above
    if not above:
        return next(i for i in with_values if 2 * len(filled[i]) > usual_cells or i == first), False
    widest = max(min(len(filled[i]), usual_cells) for i in above)
    candidates = [i for i in above if len(filled[i]) >= widest]
    named = [i for i in candidates if not values[i]] or candidates
    # Of adjacent candidates the first is the header, and the others are bad rows, unless it reads like a title.
    return max(named, key=lambda i: (_names_columns(filled[i]), -i if _names_columns(filled[i]) else i)), True


def _is_comment(cells: list[str], usual_cells: int) -> bool:
    return cells[0].startswith(("# ", "//", ">>>")) and len(cells) != usual_cells


def _names_columns(cells: list[str]) -> bool:
    return any(name_key(cell) in ("smiles", "structure", "name", "id", "file", "blend") for cell in cells)


def _text_rows(path: Path, is_value: Callable[[str], bool]) -> Iterator[Row]:
    lines = read_lines(path)
    head = list(islice(lines, _SAMPLE_ROWS))
    if head and re.fullmatch(r'"?sep=."?\W*', head[0], re.IGNORECASE):  # Excel's hint
        head[0] = "\n"
    separator = _find_separator([line for line in head if line.strip()], is_value)
    reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and cells[-1].count("\n") > reader.line_num - number:
                raise InputError(f"{path}, row {number}: a quote is never closed; is the file truncated?")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, row {number}: {error}; is a quote left open?") from error


def _find_separator(lines: list[str], is_value: Callable[[str], bool]) -> str:
    """The separator that frees values on the most lines and splits those alike. A comma may be a decimal one."""

    def score(separator: str) -> tuple[bool, float, bool]:
        rows = [next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)) for line in lines]
        rows = rows[:30] + rows[30:][-30:]
        widths = Counter(len(row) for row in rows if any(is_value(cell.strip()) for cell in row[:30]))
        width, count = (widths or Counter(map(len, rows))).most_common(1)[0] if rows else (0, 0)
        alike = sum(len(row) == width for row in rows) if width > 1 and separator != " " else count
        return bool(widths), alike if widths else 0, width > 1

    return max("\t;|, ", key=score)


def _sheet_rows(path: Path, is_value: Callable[[str], bool]) -> Iterator[Row]:
    """The rows of the first visible sheet that holds values."""
    from xml.etree.ElementTree import ParseError
    from zipfile import BadZipFile
    from zlib import error as ZlibError

    from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some writers state a wrong size
        return ((n, [_cell_text(cell) for cell in row]) for n, row in enumerate(sheet.iter_rows(values_only=True), 1))

    def values(sheet: Any) -> int:
        return sum(any(is_value(cell.strip()) for cell in cells) for _, cells in islice(rows(sheet), _SAMPLE_ROWS))

    with open_bytes(path) as stream:
        try:
            sheets = [s for s in load_workbook(stream, read_only=True, data_only=True) if s.sheet_state == "visible"]
            yield from rows(max(sheets, key=lambda sheet: min(values(sheet), 2)))
        except (BadZipFile, KeyError, ParseError, ZlibError) as error:
            raise InputError(f"{path} is a damaged or truncated workbook, or none at all") from error


def _cell_text(value: object) -> str:
    return "" if value is None else str(value)

"""Open the user's tables, with their choice of sheet, encoding and columns, and say what was read."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import is_amount
from lcdesign.files.tables.heading import MissingColumn, some_of, unique_names
from lcdesign.files.tables.layout import IsValue, Layout, extent, find_layout, find_separator, is_furniture
from lcdesign.files.tables.table import SAMPLE_ROWS, Table, Typed
from lcdesign.files.text import read_lines, suffix

T = TypeVar("T")
Block = tuple[Sequence[int], list[list[str]]]  # some rows' numbers in the file, and their cells
MAX_LOADED_ROWS = 1_000_000
WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
_BLOCK_ROWS = 500
# A first cell that may begin an empty row, a total or a fence.
_MAY_BE_FURNITURE = re.compile(r"\n(?:[\s`]|to|su|me|av)", re.IGNORECASE)


@dataclass(frozen=True)
class TableStream:
    sample: Table  # the first rows
    rest: Iterator[Table]

    def load(self, limit: int = MAX_LOADED_ROWS) -> Table:
        cells = {column: list(own) for column, own in self.sample.cells.items()}
        numbers = list(self.sample.row_numbers)
        for block in self.rest:
            numbers += block.row_numbers
            for column, own in block.cells.items():
                cells[column] += own
            if len(numbers) > limit:
                break
        if len(numbers) > limit:
            raise InputError(f"{self.sample.origin} has over {limit:,} rows, the limit for this command")
        return replace(self.sample, cells=cells, row_numbers=numbers)


@dataclass
class Reading:
    """How one verb reads its files. `use` names the column for a quantity, as {"clearing_c": "Tiso"} or as text."""

    sheet: str | int | None = None
    encoding: str | None = None
    use: Mapping[str, str] | Sequence[str] | str | None = None
    _read: dict[str, tuple[Table, str]] = field(default_factory=dict, init=False)  # each with a word on other sheets
    _applied: set[str] = field(default_factory=set, init=False)

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Takes its own out of a verb's keywords."""
        return cls(*(options.pop(name, None) for name in ("sheet", "encoding", "use")))

    def lines(self, path: Path) -> Iterator[str]:
        self._applied.add("encoding")
        return read_lines(path, self.encoding)

    def table(self, source: Any, interpret: Callable[[Table], T], is_value: IsValue = is_amount) -> T:
        return self.stream(source, lambda stream: interpret(stream.load()), is_value)

    def stream(self, source: Any, interpret: Callable[[TableStream], T], is_value: IsValue = is_amount) -> T:
        """What `interpret` makes of a file or DataFrame; of a workbook, of the first sheet that has its columns."""
        if isinstance(source, pd.DataFrame | pd.Series):
            return self.interpreted(TableStream(frame_table(source), iter(())), interpret)
        if not isinstance(source, str | Path):
            raise InputError(f"give a file or a DataFrame, and not a {type(source).__name__}")
        path = Path(source)
        if suffix(path) == "numbers":
            raise InputError(f"{path}: this kind of workbook is not read; save it as xlsx or csv")
        if suffix(path) in WORKBOOKS:
            return self._first_sheet(path, interpret, is_value)
        return self.interpreted(_stream(_text_blocks(self.lines(path), path, is_value), str(path), is_value), interpret)

    def interpreted(self, stream: TableStream, interpret: Callable[[TableStream], T], other_sheets: str = "") -> T:
        stream = replace(stream, sample=replace(stream.sample, use=self.choices()))
        result = interpret(stream)
        self._read[stream.sample.origin] = (stream.sample, other_sheets)
        return result

    def notes(self) -> list[str]:
        """One line for each table. Call it once all are open: it refuses an option that had nothing to act on."""
        for option, where in (("sheet", "a workbook"), ("encoding", "a text file")):
            if getattr(self, option) is not None and option not in self._applied:
                raise InputError(f"`{option}` applies to {where}, and none is read here")
        for key in self.choices():
            if not any(key in table.obeyed for table, _ in self._read.values()):
                raise InputError(f"`use` names {key!r}, which is not looked for here")
        lines = [table.summary() + sheets for table, sheets in self._read.values()]
        return lines if len(lines) <= 3 else [*lines[:2], f"Read {len(lines) - 2} more tables in the same way."]

    def choices(self) -> dict[str, str]:
        if isinstance(self.use, Mapping | pd.Series):
            return {str(key): str(column or "") for key, column in self.use.items()}
        pairs = [item.partition("=") for item in ([self.use] if isinstance(self.use, str) else self.use or ())]
        choices = {key.strip(): column.strip() for key, sign, column in pairs if sign}
        if len(choices) < len(pairs):
            raise InputError("write `use` like clearing_c=Tiso, once for each quantity")
        return choices

    def _first_sheet(self, path: Path, interpret: Callable[[TableStream], T], is_value: IsValue) -> T:
        from lcdesign.files.tables.workbooks import Workbook

        book, failures = Workbook(path), []
        self._applied.add("sheet")
        for name in book.visible if self.sheet is None else [self._named_sheet(book.names)]:
            others = [other for other in book.visible if other != name]
            hint = f" Other sheets, which `sheet` chooses: {some_of(others)}." if others else ""
            rows = enumerate(book.rows(name), 1)
            blocks = (([number for number, _ in part], [cells for _, cells in part]) for part in _batches(rows))
            try:
                stream = _stream(blocks, f"{path}, sheet {name!r}", is_value, has_typed_cells=True)
                return self.interpreted(stream, interpret, hint)
            except MissingColumn as error:
                failures.append(f"{error}.{hint}" if hint else str(error))
        raise MissingColumn(next((one for one in failures if " is empty" not in one), f"{path} is empty"))

    def _named_sheet(self, names: list[str]) -> str:
        """By its name, or failing that by its place from 1."""
        wanted = str(self.sheet)
        if wanted not in names and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        return choose(wanted, names, "sheet")


def read_table(source: Any, is_value: IsValue = is_amount) -> Table:
    """For our own files, which need no options and no word to the user."""
    return Reading().table(source, lambda table: table, is_value)


def frame_table(frame: pd.DataFrame | pd.Series, origin: str = "the DataFrame") -> Table:
    """An index that carries names or a quantity counts as a column."""
    frame = frame.to_frame("value" if frame.name is None else frame.name) if isinstance(frame, pd.Series) else frame
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names=[n or "index" for n in frame.index.names], allow_duplicates=True)
    written = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = unique_names(written)
    values = frame.to_numpy(dtype=object, na_value="").T.tolist() if len(frame) else [[] for _ in columns]
    return Table(
        columns=columns,
        origin=origin,
        repeated={column: ("", name) for column, name in zip(columns, written) if written.count(name) > 1},
        cells={column: list(map(Typed.text_of, own)) for column, own in zip(columns, values)},
        row_numbers=range(1, len(frame) + 1),
        has_typed_cells=True,
    )


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, _BLOCK_ROWS)), [])


def _text_blocks(lines: Iterator[str], path: Path, is_value: IsValue) -> Iterator[Block]:
    head = list(islice(lines, SAMPLE_ROWS))
    if head and re.fullmatch(r'"?sep=."?\W*', head[0], re.IGNORECASE):  # Excel's hint
        head[0] = "\n"
    separator = find_separator(head, is_value)
    # A last empty line shows up a quote that is still open, by joining the cell.
    reader = csv.reader(chain(head, lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    done, last = 0, None
    try:
        for rows in _batches(reader):
            numbers: Sequence[int] = range(done + 1, done + 1 + len(rows))
            if reader.line_num > numbers[-1]:  # some cells span lines
                heights = [1 + sum(cell.count("\n") for cell in row) for row in rows]
                numbers = list(accumulate(heights[:-1], initial=done + 1))
            done, last = reader.line_num, (numbers[-1], rows[-1])
            if len(rows) < _BLOCK_ROWS and rows[-1]:
                break
            yield numbers, rows
    except csv.Error as error:
        raise InputError(f"{path}, row {reader.line_num}: {error}; is a quote left open above?") from error
    if last and last[1]:
        raise InputError(f"{path}, row {last[0]}: a quote is never closed; is the file truncated?")


def _stream(blocks: Iterator[Block], origin: str, is_value: IsValue, has_typed_cells: bool = False) -> TableStream:
    head: list[tuple[int, list[str]]] = []
    for block in blocks:
        head += [row for row in zip(*block) if not is_furniture(row[1])]
        if len(head) >= SAMPLE_ROWS:
            break
    if not head:
        raise MissingColumn(f"{origin} is empty")
    layout = find_layout([cells for _, cells in head[:SAMPLE_ROWS]], is_value)
    head = head[layout.data_start :]
    if not head:
        raise MissingColumn(f"{origin} has a header but no rows")
    kept = [i for i, name in enumerate(layout.names) if name or any(i < len(c) and c[i].strip() for _, c in head)]
    columns, repeated = layout.columns(kept)
    empty = Table(
        columns=columns,
        origin=origin,
        has_header=bool(layout.header_rows),
        repeated=repeated,
        units_above=layout.units_above,
        cells={},
        row_numbers=(),
        has_typed_cells=has_typed_cells,
    )

    def table(numbers: Sequence[int], rows: list[list[str]]) -> Table:
        cells = list(zip(*rows)) if set(map(len, rows)) == {len(rows[0])} else []
        if not _is_plain(cells, layout):
            numbers, cells = _aligned(zip(numbers, rows), layout, origin, is_value)
        return replace(empty, cells={column: cells[i] for column, i in zip(columns, kept)}, row_numbers=numbers)

    sample = table([number for number, _ in head], [cells for _, cells in head])
    return TableStream(sample, (table(*block) for block in blocks))


def _is_plain(cells: list[tuple[str, ...]], layout: Layout) -> bool:
    """Whether these columns can be taken as they are, which spares a look at each row."""
    if len(cells) < len(layout.names) or any(map(any, cells[len(layout.names) :])):
        return False
    first = "\n" + "\n".join(cells[0]) + "\n"
    return not _MAY_BE_FURNITURE.search(first) and not any(f"\n{row[0]}\n" in first for row in layout.header_rows)


def _aligned(
    rows: Iterable[tuple[int, list[str]]], layout: Layout, origin: str, is_value: IsValue
) -> tuple[list[int], list[tuple[str, ...]]]:
    width, numbers, kept = len(layout.names), [], []
    headers = [row[: extent(row)] for row in layout.header_rows]  # they repeat where files were joined
    for number, cells in rows:
        if is_furniture(cells) or (headers and [cell.strip() for cell in cells[: extent(cells)]] in headers):
            continue
        if len(cells) > width and extent(cells) > width:
            if any(is_value(cell.strip()) for cell in cells):
                raise InputError(
                    f"{origin}, row {number}: {extent(cells)} cells under {width} column names; "
                    "put quotes round text or numbers that hold the separator"
                )
            cells = [*cells[: width - 1], ", ".join(cells[width - 1 :])]  # a line of prose, as instruments append
        numbers.append(number)
        kept.append(cells + [""] * (width - len(cells)))
    return numbers, list(zip(*kept)) or [()] * width

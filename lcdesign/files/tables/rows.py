"""From a file's text or a sheet's cells to blocks of a table, with every row under its header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.tables.heading import MissingColumn
from lcdesign.files.tables.layout import FOOTNOTE, IsValue, Layout, extent, find_layout, find_separator, is_furniture
from lcdesign.files.tables.table import SAMPLE_ROWS, Table
from lcdesign.files.text import lines_of
from lcdesign.parallel import batched

MAX_LOADED_ROWS = 1_000_000
_BLOCK_ROWS = 500
# A first cell that may begin an empty row, a total, a fence or a footnote.
_MAY_BE_FURNITURE = re.compile(rf"\n(?=\D)(?:[\s`]|[TtSsMmAa][OoUuEeVv]|{FOOTNOTE})")


class Block(NamedTuple):
    numbers: Sequence[int]  # of its rows, in the file
    columns: Sequence[Sequence[str]]  # empty if the rows differ in length
    rows: Iterable[Sequence[str]]

    @classmethod
    def of(cls, numbers: Sequence[int], rows: Sequence[Sequence[str]]) -> "Block":
        return cls(numbers, list(zip(*rows)) if len(set(map(len, rows))) == 1 else [], rows)


@dataclass(frozen=True)
class TableStream:
    sample: Table  # the first rows
    rest: Iterator[Table]

    def load(self, limit: int) -> Table:
        if self.sample.original is not None and len(self.sample) <= limit:
            return self.sample
        cells = {column: list(own) for column, own in self.sample.cells.items()}
        numbers = [self.sample.row_numbers]
        for block in self.rest:
            numbers.append(block.row_numbers)
            for column, own in block.cells.items():
                cells[column] += own
            if sum(map(len, numbers)) > limit:
                break
        if sum(map(len, numbers)) > limit:
            raise InputError(f"{self.sample.origin} has over {limit:,} rows, the limit for this command")
        ends = [own[end] for own in numbers if own for end in (0, -1)] or [1, 0]
        whole = range(ends[0], ends[-1] + 1)  # unless rows were skipped
        return replace(
            self.sample,
            cells=cells,
            row_numbers=whole if len(whole) == sum(map(len, numbers)) else list(chain(*numbers)),
        )


def sheet_blocks(rows: Iterable[list[str]]) -> Iterator[Block]:
    for part in batched(enumerate(rows, 1), _BLOCK_ROWS):
        yield Block.of(*zip(*part))


def text_blocks(text: Iterator[str], name: str, is_value: IsValue) -> Iterator[Block]:
    lines: list[str] = []
    while len(lines) < SAMPLE_ROWS and (more := next(text, "")):
        lines += lines_of([more])
    if lines and re.fullmatch(r'"?sep=."?\W*', lines[0], re.IGNORECASE):  # Excel's hint
        lines[0] = "\n"
    separator, done = find_separator(lines[:SAMPLE_ROWS], is_value), 0
    if separator == " ":  # scripts write the header as the last comment, whose mark is no column
        for place, (line, below) in enumerate(pairwise(lines[:SAMPLE_ROWS])):
            if line.startswith("# ") and not below.startswith("#") and len(line.split()) == len(below.split()) + 1:
                lines[place] = line[2:]
    text = chain(filter(None, map("".join, (lines[:SAMPLE_ROWS], lines[SAMPLE_ROWS:]))), text)
    for part in text:
        if '"' in part:  # a quoted cell may run on into the next part
            yield from _parsed(chain([part], text), separator, done, name)
            return
        split = _split(part, separator, done)
        yield from [split] if split else _parsed([part], separator, done, name)
        done += len(split.numbers) if split else part.count("\n")


def _split(part: str, separator: str, done: int) -> Block | None:
    """Many even rows without quotes, which pandas splits several times quicker than the csv module."""
    height, width = part.count("\n"), part[: part.find("\n")].count(separator) + 1
    if height < _BLOCK_ROWS or separator == " " or part[-1] != "\n" or part.count(separator) != height * (width - 1):
        return None
    options: dict[str, Any] = {"na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}
    try:
        frame = pd.read_csv(io.BytesIO(part.encode()), sep=separator, header=None, dtype=object, **options)
    except ValueError:
        return None
    if frame.shape != (height, width):
        return None
    columns = [cells.tolist() for _, cells in frame.items()]
    return Block(range(done + 1, done + 1 + height), columns, zip(*columns))


def _parsed(text: Iterable[str], separator: str, before: int, name: str) -> Iterator[Block]:
    # A last empty line shows up a quote that is still open, by joining its cell.
    reader = csv.reader(chain(lines_of(text), ["\n"]), delimiter=separator, skipinitialspace=True)
    done, last = before, None
    try:
        for rows in batched(reader, _BLOCK_ROWS):
            numbers: Sequence[int] = range(done + 1, done + 1 + len(rows))
            if before + reader.line_num > numbers[-1]:  # some cells span lines
                heights = [1 + sum(cell.count("\n") for cell in row) for row in rows]
                numbers = list(accumulate(heights[:-1], initial=done + 1))
            done, last = before + reader.line_num, numbers[-1] if rows[-1] else None
            if last and len(rows) < _BLOCK_ROWS:
                break
            yield Block.of(numbers, rows)
    except csv.Error as error:
        raise InputError(f"{name}, row {before + reader.line_num}: {error}; is a quote left open above?") from error
    if last:
        raise InputError(f"{name}, row {last}: a quote is never closed; is the file truncated?")


def table_stream(blocks: Iterator[Block], origin: str, is_value: IsValue, has_typed_cells: bool = False) -> TableStream:
    head: list[tuple[int, Sequence[str]]] = []
    for block in blocks:
        head += [row for row in zip(block.numbers, block.rows) if not is_furniture(row[1])]
        if len(head) >= SAMPLE_ROWS // 2:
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

    def table(block: Block) -> Table:
        numbers, cells, rows = block
        if has_typed_cells:  # no separator can have split a cell, so what lies beyond the header is a note
            cells, rows = cells[: len(layout.names)], (row[: len(layout.names)] for row in rows)
        if not _is_plain(cells, layout):
            numbers, cells = _aligned(zip(numbers, rows), layout, origin, is_value)
        return replace(empty, cells={column: cells[i] for column, i in zip(columns, kept)}, row_numbers=numbers)

    return TableStream(table(Block.of(*zip(*head))), map(table, blocks))


def _is_plain(cells: Sequence[Sequence[str]], layout: Layout) -> bool:
    """Whether these columns can be taken as they are, which spares a look at each row."""
    if len(cells) < len(layout.names) or any(map(any, cells[len(layout.names) :])):
        return False
    first = "\n" + "\n".join(cells[0]) + "\n"
    return not _MAY_BE_FURNITURE.search(first) and not any(f"\n{row[0]}\n" in first for row in layout.header_rows)


def _aligned(
    rows: Iterable[tuple[int, Sequence[str]]], layout: Layout, origin: str, is_value: IsValue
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
        kept.append([*cells, *[""] * (width - len(cells))])
    return numbers, list(zip(*kept)) or [()] * width

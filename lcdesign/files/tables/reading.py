"""Open the user's tables, with their choice of sheet, encoding and columns, and say what was read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import is_amount
from lcdesign.files.tables.frames import frame_table
from lcdesign.files.tables.heading import MissingColumn, some_of
from lcdesign.files.tables.layout import IsValue
from lcdesign.files.tables.rows import MAX_LOADED_ROWS, TableStream, sheet_blocks, table_stream, text_blocks
from lcdesign.files.tables.table import Table
from lcdesign.files.text import lines_of, read_blocks, suffix

T = TypeVar("T")
WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")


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
        return lines_of(self._text(path))

    def table(self, source: Any, interpret: Callable[[Table], T], is_value: IsValue = is_amount) -> T:
        limit = len(source) if isinstance(source, pd.DataFrame) else MAX_LOADED_ROWS  # that is in memory already
        return self.stream(source, lambda stream: interpret(stream.load(limit)), is_value)

    def stream(self, source: Any, interpret: Callable[[TableStream], T], is_value: IsValue = is_amount) -> T:
        """What `interpret` makes of a file or DataFrame; of a workbook, of the first sheet that has its columns."""
        if isinstance(source, pd.DataFrame | pd.Series):
            return self.interpreted(TableStream(frame_table(source), iter(())), interpret)
        if not isinstance(source, str | Path):
            raise InputError(f"give a file or a DataFrame, and not a {type(source).__name__}")
        path, is_value = Path(source), cache(is_value)  # the first rows are looked at several times
        if suffix(path) == "numbers":
            raise InputError(f"{path}: this kind of workbook is not read; save it as xlsx or csv")
        if suffix(path) in WORKBOOKS:
            return self._first_sheet(path, interpret, is_value)
        blocks = text_blocks(self._text(path), str(path), is_value)
        return self.interpreted(table_stream(blocks, str(path), is_value), interpret)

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

    def _text(self, path: Path) -> Iterator[str]:
        self._applied.add("encoding")
        return read_blocks(path, self.encoding)

    def _first_sheet(self, path: Path, interpret: Callable[[TableStream], T], is_value: IsValue) -> T:
        from lcdesign.files.tables.workbooks import Workbook

        book, failures = Workbook(path), []
        self._applied.add("sheet")
        for name in book.visible if self.sheet is None else [self._named_sheet(book.names)]:
            others = [other for other in book.visible if other != name]
            hint = f" Other sheets, which `sheet` chooses: {some_of(others)}." if others else ""
            blocks = sheet_blocks(book.rows(name))
            try:
                stream = table_stream(blocks, f"{path}, sheet {name!r}", is_value, has_typed_cells=True)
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

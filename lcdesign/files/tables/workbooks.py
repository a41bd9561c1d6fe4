"""The sheets of a workbook as rows of text, through python-calamine."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from lcdesign.errors import InputError
from lcdesign.files.tables.table import Typed
from lcdesign.files.text import open_bytes, suffix
from lcdesign.storage import DAMAGE

MAX_CELLS = 50_000_000  # the library holds the whole rectangle that a sheet spans
MAX_UNPACKED_BYTES = 2 << 30
_FILLED_CELL = rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>]*(?<!/)>'
_UNSAVED_FORMULA = (
    _FILLED_CELL + rb"(?<!t=\"str\">)\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<v ?/>|<v></v>)?\s*</"
)


class Workbook:
    def __init__(self, path: Path) -> None:
        self.path = path
        with open_bytes(path) as stream, self._refusing():
            self._content = stream.read()
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def rows(self, name: str) -> Iterator[list[str]]:
        """From the sheet's first row. A cell that is merged downwards holds for each of its rows."""
        with self._refusing():
            if suffix(self.path) in ("xlsx", "xlsm") and zipfile.is_zipfile(io.BytesIO(self._content)):
                self._check(name)
            has_merges = suffix(self.path) != "ods"
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
            for row in rows[top + 1 : bottom + 1] if top < len(rows) and left < len(rows[top]) else ():
                row[left] = rows[top][left]
        return ([_text(cell) for cell in row] for row in rows)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except PasswordError as error:
            raise InputError(f"{self.path} has a password; save a copy without it") from error
        except (CalamineError, ElementTree.ParseError, StopIteration, *DAMAGE) as error:
            raise InputError(f"{self.path} is a damaged or truncated workbook, or none at all") from error

    def _check(self, name: str) -> None:
        """The library gives a formula without a saved value as an empty cell, and has no limit on size."""
        with zipfile.ZipFile(io.BytesIO(self._content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{self.path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB; save it as csv")
            sheets, links = (
                ElementTree.fromstring(archive.read(f"xl/{part}"))
                for part in ("workbook.xml", "_rels/workbook.xml.rels")
            )
            sheet = next(one for one in sheets.iterfind(".//{*}sheet") if one.get("name") == name)
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            target = next(one.get("Target", "") for one in links if one.get("Id") == link)
            content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
        where = f"{self.path}, sheet {name!r}"
        if (b"<f" in content or b":f" in content) and (unsaved := re.search(_UNSAVED_FORMULA, content)):
            raise InputError(
                f"{where}: formulas have no saved values, as in {(unsaved[1] + unsaved[2]).decode()}; "
                "open the workbook in Excel or LibreOffice, and save it"
            )
        places = re.findall(_FILLED_CELL, content)
        letters = max({letters for letters, _ in places}, key=lambda own: (len(own), own), default=b"A")
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
        if places and width * int(places[-1][1]) > MAX_CELLS:
            raise InputError(f"{where} spans over {MAX_CELLS:,} cells, the limit; delete its stray far cells")


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return Typed.text_of(int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell)
    return cell.value if isinstance(cell, CellError) else Typed.text_of(cell)

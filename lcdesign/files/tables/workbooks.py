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
            is_xlsx = suffix(self.path) in ("xlsx", "xlsm") and zipfile.is_zipfile(io.BytesIO(self._content))
            cells, styles = self._xml(name) if is_xlsx else (b"", b"")
            self._check(name, cells)
            has_merges = suffix(self.path) != "ods"
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=has_merges)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for down, across in _shown_in_percent(cells, styles):
                if down < len(rows) and across < len(rows[down]) and type(share := rows[down][across]) in (int, float):
                    rows[down][across] = percent = Typed(f"{100 * share:.15g}%")
                    percent.value = share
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

    def _xml(self, name: str) -> tuple[bytes, bytes]:
        """Of a sheet's cells, and of the styles."""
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
            return content, archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""

    def _check(self, name: str, content: bytes) -> None:
        """The library gives a formula without a saved value as an empty cell, and has no limit on size."""
        where = f"{self.path}, sheet {name!r}"
        if (b"<f" in content or b":f" in content) and (unsaved := re.search(_UNSAVED_FORMULA, content)):
            raise InputError(
                f"{where}: formulas have no saved values, as in {(unsaved[1] + unsaved[2]).decode()}; "
                "open the workbook in Excel or LibreOffice, and save it"
            )
        places = re.findall(_FILLED_CELL, content)
        letters = max({letters for letters, _ in places}, key=lambda own: (len(own), own), default=b"A")
        if places and _column_number(letters) * int(places[-1][1]) > MAX_CELLS:
            raise InputError(f"{where} spans over {MAX_CELLS:,} cells, the limit; delete its stray far cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _shown_in_percent(content: bytes, styles: bytes) -> list[tuple[int, int]]:
    """Excel stores a typed 22% as 0.22, and the library does not tell."""
    if not styles:
        return []
    root = ElementTree.fromstring(styles)
    codes = {"9": "0%", "10": "0.00%"} | {
        one.get("numFmtId"): re.sub(r'"[^"]*"|\\.', "", one.get("formatCode", ""))  # a quoted % is only a label
        for one in root.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = (codes.get(one.get("numFmtId"), "") for one in root.iterfind("{*}cellXfs/{*}xf"))
    numbers = b"|".join(b"%d" % number for number, code in enumerate(formats) if "%" in code)
    places = re.findall(rb'(?=<[^<>]* s="(?:%b)")' % numbers + _FILLED_CELL, content) if numbers else []
    return [(int(row) - 1, _column_number(letters) - 1) for letters, row in places]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return Typed.text_of(int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell)
    return cell.value if isinstance(cell, CellError) else Typed.text_of(cell)

"""The one table writer: streams DataFrames to csv, tsv, json or xlsx."""

import csv
import io
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.atomic import replacing
from lcdesign.files.numbers import is_number
from lcdesign.files.tables.heading import unique_names

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def beside_input(given: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, then ours. One whose name clashes with ours becomes `input_<name>`."""
    names = [f"input_{name}" if name in results.columns else name for name in given.columns]
    if len(set(names)) < len(names):
        names = unique_names(map(str, names))
    return pd.concat([given.set_axis(names, axis=1), results.set_axis(given.index)], axis=1)


def rows_of(frame: pd.DataFrame) -> list[list[Any]]:
    """Plain Python values, with None for every kind of missing one."""
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[frame.isna().to_numpy(dtype=bool)] = None
    return cells.tolist()


def with_intervals(frame: pd.DataFrame) -> pd.DataFrame:
    """For people: fold `t_lo` and `t_hi` into `t`, as text."""
    frame = frame.copy()
    for name in [name for name in frame.columns if f"{name}_lo" in frame and f"{name}_hi" in frame]:
        rows = rows_of(pd.concat([frame[name], frame.pop(f"{name}_lo"), frame.pop(f"{name}_hi")], axis=1))
        frame[name] = [
            value if None in (value, low, high) or low == high else f"{value} ({low} to {high})"
            for value, low, high in rows
        ]
    return frame


def write_file(frames: Iterable[pd.DataFrame], path: Path) -> None:
    kind = path.suffix.lower().lstrip(".")
    with replacing(path) as draft:
        if kind == "xlsx":
            _write_workbook(frames, draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as stream:
                write_stream(frames, stream, kind)


def write_stream(frames: Iterable[pd.DataFrame], stream: IO[str], kind: str) -> None:
    if kind == "json":
        _write_json(frames, stream)
        return
    writer = csv.writer(stream, delimiter="\t" if kind == "tsv" else ",", lineterminator="\n")
    for index, frame in enumerate(frames):
        rows = rows_of(frame) if index else [list(frame.columns), *rows_of(frame)]
        writer.writerows([_inert(cell) if type(cell) is str else cell for cell in row] for row in rows)


def _inert(text: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    runs = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith("=")
    return f"'{text}" if runs and not is_number(text) else text


def _write_json(frames: Iterable[pd.DataFrame], stream: IO[str]) -> None:
    opening = "[\n"
    for frame in frames:
        for row in rows_of(frame):
            finite = (None if isinstance(cell, float) and math.isinf(cell) else cell for cell in row)
            stream.write(opening + json.dumps(dict(zip(frame.columns, finite)), default=str))
            opening = ",\n"
    stream.write("[]\n" if opening == "[\n" else "\n]\n")


def _write_workbook(frames: Iterable[pd.DataFrame], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("lcdesign")
    sheet.freeze_panes = "A2"

    def as_text(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
        cell.data_type = "s"  # openpyxl would store "=1+1" as a formula
        return cell

    count = 1
    try:
        for index, frame in enumerate(frames):
            count += len(frame)
            if count > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
                raise InputError("the table is larger than an Excel sheet; write csv")
            for row in rows_of(frame) if index else [list(frame.columns), *rows_of(frame)]:
                sheet.append([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    finally:
        packed = io.BytesIO()  # a zip that meets a full disk cannot be closed quietly
        book.save(packed)  # also the only way to remove the sheet's scratch file
    path.write_bytes(packed.getbuffer())

"""SD and mol files, in and out."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from rdkit import Chem, rdBase

from lcdesign.errors import InputError
from lcdesign.files.atomic import replacing
from lcdesign.files.records import rows_of
from lcdesign.files.tables import Reading, unique_names
from lcdesign.molecules.formats.molblocks import tidied
from lcdesign.molecules.standard import MolBlock, Structure
from lcdesign.molecules.stereo import fully_marked

_FIELD_NAME = re.compile(r">[^<]*<(.+)>")
_MAX_RECORD_LINES = 100_000


def read_sdf(path: Path, reading: Reading) -> tuple[list[str], Iterator[tuple[int, Structure, list[Any]]]]:
    """Records may differ in their fields, so a first pass collects the names."""
    names: dict[str, None] = {}
    has_structure = False
    for line in reading.lines(path):
        has_structure = has_structure or line.startswith("M  END") or line.rstrip().endswith(("V2000", "V3000"))
        if line.startswith(">") and (found := _FIELD_NAME.match(line)):
            names[found[1]] = None
    if not has_structure:
        raise InputError(f"{path} is empty, truncated or no mol file: it holds no structure")

    def entries() -> Iterator[tuple[int, Structure, list[Any]]]:
        for number, lines in enumerate(_records(path, reading), 1):
            end = next((i for i, line in enumerate(lines) if line.startswith("M  END")), len(lines))
            block, fields = tidied("".join(lines[: end + 1])), _fields(lines[end + 1 :])
            yield number, MolBlock(block), [block.partition("\n")[0].strip(), *(fields.get(n, "") for n in names)]

    return unique_names(["title" if "name" in names else "name", *names]), entries()


def _records(path: Path, reading: Reading) -> Iterator[list[str]]:
    record: list[str] = []
    for line in reading.lines(path):
        if line.startswith("$$$$"):
            yield record
            record = []
        else:
            record.append(line)
            if len(record) > _MAX_RECORD_LINES:
                raise InputError(f"{path} has a record of over {_MAX_RECORD_LINES:,} lines")
    if any(line.strip() for line in record):
        yield record


def _fields(lines: list[str]) -> dict[str, str]:
    fields: dict[str, list[str]] = {}
    value: list[str] | None = None
    for line in lines:
        if value is None and (found := _FIELD_NAME.match(line)):
            value = fields[found[1]] = []
        elif not line.strip():
            value = None
        elif value is not None:
            value.append(line.rstrip())
    return {name: "\n".join(text) for name, text in fields.items()}


def write_sdf(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """One record for each row; a row without a structure gets an empty one."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream, rdBase.BlockLogs():
        for frame in frames:
            for row in rows_of(frame):
                record = dict(zip(frame.columns, row))
                mol = fully_marked(record.get("canonical_smiles") or "")
                mol.SetProp("_Name", _one_line(record.get("name") or ""))
                # Without this flag, other programs take R and S as relative.
                mol.SetIntProp("_MolFileChiralFlag", int("@" in (record.get("canonical_smiles") or "")))
                stream.write(Chem.MolToMolBlock(mol))
                for name, value in record.items():
                    if value is not None and value != "":
                        stream.write(f">  <{_one_line(name)}>\n{_one_line(value)}\n\n")
                stream.write("$$$$\n")


def _one_line(value: object) -> str:
    """Text that cannot end its field or its record."""
    return re.sub(r"^\$\$\$\$", " $$$$", " ".join(str(value).splitlines()))

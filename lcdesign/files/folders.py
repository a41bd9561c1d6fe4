"""The files that a user means by a list of files and folders."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from lcdesign.errors import InputError
from lcdesign.files.atomic import check_input

Name = str | os.PathLike[str]
_STRAYS = ("thumbs.db", "desktop.ini", "__macosx")


def natural_order(path: Path) -> list[list[str | int]]:
    """frame2 before frame10."""
    return [[int(run) if run.isdecimal() else run for run in re.split(r"(\d+)", part.lower())] for part in path.parts]


def files_in(sources: Name | Iterable[Name], wanted: Callable[[Path], bool], what: str) -> list[Path]:
    """Files as given; of folders, the `wanted` files at any depth, less hidden and system ones."""
    paths = [Path(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    found = []
    for path in paths:
        if path.is_dir():
            inside = (file for file in path.rglob("*") if not any(map(_is_stray, file.relative_to(path).parts)))
            found += sorted((file for file in inside if wanted(file) and file.is_file()), key=natural_order)
        elif not path.exists():
            raise InputError(f"{path}: no such file or folder")
        elif not _is_stray(path.name) or len(paths) == 1:
            found.append(path)
    if not found:
        raise InputError(f"no {what} in {', '.join(map(str, paths[:3])) or 'the input'}")
    for path in found:
        check_input(path)
    return found


def _is_stray(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _STRAYS

"""What a string means: a value, or the name of a file. That is settled once, where a verb is entered."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

_FILE_NAME = re.compile(r".*\.(smi|smiles|csv|tsv|txt|dat|xls[xm]?|ods|sdf?|mol|cdx|cdxml|gz|json)", re.IGNORECASE)


class Written(str):
    """Text from a form or a cell. It is never taken for the name of a file, whatever it looks like."""


def is_file(name: str | Path) -> bool:
    # Unlike Path.is_file, this takes a long SMILES without raising.
    return os.path.isfile(name)  # noqa: PTH113


def settled(source: Any, is_value: Callable[[str], bool]) -> Any:
    """The same source, with a Path wherever it names a file. Below this, a string is always a value."""
    if isinstance(source, list | tuple):
        names_files = all(isinstance(settled(item, is_value), Path) for item in source)
        return [Path(item) for item in source] if names_files else source
    if isinstance(source, Written) or not isinstance(source, str):
        return source
    return Path(source) if _FILE_NAME.fullmatch(source) or (is_file(source) and not is_value(source)) else source


def listed(names: str | Iterable[str] | None) -> list[str]:
    """A list of names, which may be given as one string with commas."""
    items = names.split(",") if isinstance(names, str) else names or ()
    return [item.strip() for item in items if item.strip()]


def description(source: object) -> str:
    """For a model's card."""
    return Path(source).name if isinstance(source, str | Path) else "data given in Python"

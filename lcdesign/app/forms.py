"""What a page sent, read as the verbs' options. Its text is never a path: a file is known by its upload's id."""

import filecmp
import math
import os
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lcdesign.app.workspace import Store
from lcdesign.errors import InputError
from lcdesign.files.inputs import Written
from lcdesign.files.numbers import to_number
from lcdesign.formulation.component_columns import typed_grams
from lcdesign.parallel import LOCAL, Progress, Workers


@dataclass(frozen=True)
class Form:
    fields: Mapping[str, str]
    stores: Mapping[str, Store]  # for the fields that hold an upload's or a job's id
    measured: Store | None = None
    own_store: Store | None = None  # a job has one, and works at its desk
    progress: Progress = LOCAL.progress

    @property
    def store(self) -> Store:
        assert self.own_store
        return self.own_store

    def workers(self, expected: int | None = None) -> Workers:
        return Workers(progress=lambda items, unit, total, size: self.progress(items, unit, total or expected, size))

    def text(self, name: str) -> Written | None:
        return Written(text) if (text := self.fields.get(name, "").strip()) else None

    def items(self, name: str) -> list[Written] | None:
        """For an option that the command line repeats. A comma may be part of one, as in SMARTS or a number."""
        parts = re.split(r"\n|[;,] ", self.fields.get(name, ""))
        return [Written(part.strip()) for part in parts if part.strip()] or None

    def number(self, name: str) -> float | None:
        if (text := self.text(name)) and math.isnan(to_number(text)):
            raise InputError(f"`{name}` takes a number, and not {text[:40]!r}")
        return to_number(text) if text else None

    def mass(self, name: str) -> float | None:
        if (text := self.text(name)) and typed_grams(text) is None:
            raise InputError(f"`{name}` takes a mass such as 5 or 500 mg, and not {text[:40]!r}")
        return typed_grams(text) if text else None

    def whole(self, name: str) -> int | None:
        if not (text := self.text(name)):
            return None
        if not re.fullmatch(r"\d{1,12}|\d{1,3}([ ,.]\d{3}){1,3}", text):
            raise InputError(f"`{name}` takes a whole number, and not {text[:40]!r}")
        return int(re.sub(r"\D", "", text))

    def options(self, read: Callable[[str], Any], *names: str) -> dict[str, Any]:
        """Those that are filled in, so that the verb's own defaults hold."""
        return {name: value for name in names if (value := read(name)) is not None}

    def reading(self) -> dict[str, Any]:
        return self.options(self.text, "sheet", "encoding") | self.options(self.items, "use")

    def file(self, name: str) -> Path | None:
        if name not in self.stores:
            return None
        path, *others = at_hand(self.stores[name])
        if others or path.is_dir():
            raise InputError("give one file here")
        return path

    def files(self, name: str, is_wanted: Callable[[Path], bool] = lambda _: True) -> list[Path]:
        """Folders, and the wanted ones among loose files."""
        paths = at_hand(self.stores[name]) if name in self.stores else []
        return [path for path in paths if path.is_dir() or is_wanted(path)]


def at_hand(store: Store) -> list[Path]:
    """Link a store's files into the working folder, so that results and messages give the user's own names."""
    paths = []
    for source in sorted(store.files.iterdir()):
        path = Path(source.name)
        if path.exists() and not (source.is_file() and filecmp.cmp(source, path, shallow=False)):
            path = Path("other", source.name)  # two uploads of one name
            path.parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, path, copy_function=os.link, dirs_exist_ok=True)
        elif not path.exists():
            os.link(source, path)
        paths.append(path)
    if not paths:
        raise InputError("nothing was uploaded; choose the file again")
    return paths

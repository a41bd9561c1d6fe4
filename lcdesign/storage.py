"""Values as a zip of JSON and plain arrays, so that reading them back runs no code."""

import dataclasses
import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")
# What reading a damaged or foreign zip can raise.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, OSError, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError,
)  # fmt: skip
_CLASSES: dict[str, type] = {}
KINDS: dict[type, str] = {}


def stored(kind: str) -> Callable[[type[T]], type[T]]:
    """Let a dataclass be saved. `kind` and its field names are part of the format."""

    def register(cls: type[T]) -> type[T]:
        _CLASSES[kind], KINDS[cls] = cls, kind
        cls.__getstate__ = _fields_of  # type: ignore[method-assign, assignment]
        return cls

    return register


def _fields_of(value: Any) -> dict[str, Any]:
    """Leaves out cached values, which would bloat what is sent to workers and change a checkpoint's name."""
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def write_archive(path: Path, value: object, **header: object) -> None:
    arrays: list[np.ndarray] = []
    members = {"model.json": json.dumps(header | {"model": _encode(value, arrays)}, indent=1).encode()}
    for index, array in enumerate(arrays):
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{index}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same value gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, _packing(content))


def _packing(content: bytes) -> int:
    """Inflating a large array of noise would slow every start, and save little."""
    sample = content[: 1 << 16]
    is_noise = len(content) > 1 << 20 and len(zlib.compress(sample)) > 0.8 * len(sample)
    return zipfile.ZIP_STORED if is_noise else zipfile.ZIP_DEFLATED


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    return json.loads(archive.read("model.json"))


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if type(value) in KINDS:
        fields = {name: _encode(item, arrays) for name, item in _fields_of(value).items()}
        return {"$kind": KINDS[type(value)], "fields": fields}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"$kind": "array", "file": f"{len(arrays) - 1}.npy"}
    if isinstance(value, pd.DataFrame):
        cells = value.to_numpy(dtype=object, na_value=None).T.tolist()
        columns = [[name, str(dtype), own] for (name, dtype), own in zip(value.dtypes.items(), cells)]
        return {"$kind": "table", "columns": _encode(columns, arrays)}
    if isinstance(value, dict):
        return {"$kind": "map", "items": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, Path):
        return {"$kind": "path", "text": str(value)}
    if isinstance(value, np.generic):
        value = value.item()
    return {"$kind": "float", "text": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    match value["$kind"]:
        case "array":
            return np.load(io.BytesIO(archive.read(value["file"])), allow_pickle=False)
        case "float":
            return float(value["text"])
        case "path":
            return Path(value["text"])
        case "map":
            return {key: decode(item, archive) for key, item in value["items"].items()}
        case "table":
            columns = decode(value["columns"], archive)
            return pd.DataFrame({name: pd.Series(cells, dtype=dtype) for name, dtype, cells in columns})
    cls = _CLASSES[value["$kind"]]
    # A field's default is today's choice, and must never stand in for what an older file meant.
    if value["fields"].keys() != {field.name for field in dataclasses.fields(cls)}:
        raise ValueError(f"the fields of a {value['$kind']} are not this release's")
    return cls(**{name: decode(item, archive) for name, item in value["fields"].items()})

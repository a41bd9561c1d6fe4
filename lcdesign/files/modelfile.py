"""The one model file: a zip of JSON and plain arrays, so that opening it runs no code."""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from lcdesign import __version__
from lcdesign.errors import InputError
from lcdesign.files.atomic import replacing
from lcdesign.files.text import open_bytes

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2 << 30
FITTED = Path(__file__).parent.parent / "fitted"

T = TypeVar("T")
_KINDS: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored(kind: str) -> Callable[[type[T]], type[T]]:
    """Let a dataclass be saved in model files. `kind` and its field names are part of the format."""

    def register(cls: type[T]) -> type[T]:
        _KINDS[kind], _NAMES[cls] = cls, kind
        cls.__getstate__ = _fields_of  # type: ignore[method-assign, assignment]
        return cls

    return register


def _fields_of(value: Any) -> dict[str, Any]:
    """Leaves out cached values, which would bloat what is sent to workers and change a checkpoint's name."""
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


class Saveable:
    """A whole model. `shipped` names the models of its kind that come with the package."""

    shipped: ClassVar[tuple[str, ...]] = ()

    def save(self, path: str | Path) -> None:
        arrays: list[np.ndarray] = []
        manifest = {"format": FORMAT_VERSION, "lcdesign": __version__, "model": _encode(self, arrays)}
        members = {"model.json": json.dumps(manifest, indent=1).encode()}
        for index, array in enumerate(arrays):
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            members[f"{index}.npy"] = buffer.getvalue()
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, content in members.items():
                # A bare ZipInfo has a fixed date, so the same fit gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, source: "str | Path | Self") -> Self:
        """Open a file, or a shipped model by name. A model passes through."""
        if isinstance(source, cls):
            return source
        name = str(source)
        if name.lower() not in cls.shipped:
            if cls.shipped and not Path(name).exists():
                raise InputError(f"no model file {name!r}; the shipped models are {', '.join(cls.shipped)}")
            return _read(Path(name), cls)
        if name.lower() not in _LOADED:
            _LOADED[name.lower()] = _read(FITTED / f"{name.lower()}.lcd", cls)
        return _LOADED[name.lower()]

    def check(self) -> None:
        """Make one prediction, so that parts that do not fit together fail when the file is opened."""
        raise NotImplementedError


_LOADED: dict[str, Any] = {}


def library_versions(*names: str) -> dict[str, str]:
    from importlib.metadata import version

    return {"lcdesign": __version__} | {name: version(name) for name in ("numpy", "scikit-learn", *names)}


def _read(path: Path, cls: type[T]) -> T:
    try:
        with open_bytes(path) as stream, zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB, the limit for a model")
            manifest = json.loads(archive.read("model.json"))
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has model format {manifest['format']}, and this release reads up to "
                    f"format {FORMAT_VERSION}; upgrade lcdesign"
                )
            if manifest["model"]["$kind"] != _NAMES[cls]:
                raise InputError(f"{path} is a {manifest['model']['$kind']}; this command needs a {_NAMES[cls]}")
            model = _decode(manifest["model"], archive)
        if path.parent != FITTED:
            model.check()
        return model
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise InputError(f"{path} is damaged, or is no lcdesign model") from error


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if type(value) in _NAMES:
        fields = {name: _encode(item, arrays) for name, item in _fields_of(value).items()}
        return {"$kind": _NAMES[type(value)], "fields": fields}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"$kind": "array", "file": f"{len(arrays) - 1}.npy"}
    if isinstance(value, dict):
        return {"$kind": "map", "items": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return {"$kind": "float", "text": str(value)} if isinstance(value, float) and not np.isfinite(value) else value


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    match value["$kind"]:
        case "array":
            return np.load(io.BytesIO(archive.read(value["file"])), allow_pickle=False)
        case "float":
            return float(value["text"])
        case "map":
            return {key: _decode(item, archive) for key, item in value["items"].items()}
    return _KINDS[value["$kind"]](**{name: _decode(item, archive) for name, item in value["fields"].items()})

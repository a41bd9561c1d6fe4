"""The one model file: its format number, the shipped models, and the checks on opening."""

import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from lcdesign import __version__, storage
from lcdesign.errors import InputError
from lcdesign.files.atomic import replacing
from lcdesign.files.migrations import migrated
from lcdesign.files.text import open_bytes

FORMAT_VERSION = 4
MAX_UNPACKED_BYTES = 2 << 30
FITTED = Path(__file__).parent.parent / "fitted"

T = TypeVar("T", bound="Saveable")


class Saveable:
    """A whole model. `shipped` names the models of its kind that come with the package."""

    shipped: ClassVar[tuple[str, ...]] = ()

    def save(self, path: str | Path) -> None:
        with replacing(path) as draft:
            storage.write_archive(draft, self, format=FORMAT_VERSION, lcdesign=__version__)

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

    def _repr_html_(self) -> str | None:
        """For Jupyter."""
        return import_module("lcdesign.reports.notebook").model_html(self) if hasattr(self, "summary") else None

    def check(self) -> None:
        """Make one prediction, so that parts that do not fit together fail when the file is opened."""

    def drift(self) -> str:
        """What is now calculated otherwise than when the model was fitted, or nothing."""
        return ""


_LOADED: dict[str, Any] = {}


def library_versions(*names: str) -> dict[str, str]:
    from importlib.metadata import version

    return {"lcdesign": __version__} | {name: version(name) for name in ("numpy", "scikit-learn", *names)}


def _read(path: Path, cls: type[T]) -> T:
    try:
        with open_bytes(path) as stream, zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB, the limit for a model")
            manifest = storage.read_manifest(archive)
            if manifest["format"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has model format {manifest['format']}, and this release reads up to "
                    f"format {FORMAT_VERSION}; upgrade lcdesign"
                )
            if manifest["model"]["$kind"] != storage.KINDS[cls]:
                raise InputError(f"{path} is a {manifest['model']['$kind']}; this command needs a {storage.KINDS[cls]}")
            model = storage.decode(migrated(manifest), archive)
        if drift := model.drift():
            raise InputError(f"{path} would no longer give the numbers that it was saved with: {drift}")
        if path.parent != FITTED:
            model.check()
        return model
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except storage.DAMAGE as error:
        raise InputError(f"{path} is damaged, or is no lcdesign model") from error

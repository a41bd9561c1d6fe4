"""All that the app holds while it runs: a private folder for each upload and job, and what the tabs share."""

import os
import pickle
import re
import secrets
import shutil
import tempfile
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from lcdesign.errors import InputError

MAX_UPLOAD_GB, MAX_UPLOAD_FILES = 4, 20_000
_LONGEST_NAME, _DEEPEST = 200, 8
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE)


@dataclass(frozen=True)
class Store:
    """One upload's or one job's folder."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def files(self) -> Path:
        """What was uploaded, or what the job made."""
        return self.folder / "files"

    @property
    def desk(self) -> Path:
        """A job's working folder. Loose frames make a run of this name."""
        return self.folder / "uploaded"

    @property
    def answer(self) -> Path:
        return self.folder / "answer.html"

    def keep(self, value: object) -> None:
        """No upload can take this file's place, as uploads stay below `files`."""
        with (self.folder / "kept.pickle").open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def kept(self) -> Any:
        return _unpickled(self.folder / "kept.pickle")


@lru_cache(maxsize=6)
def _unpickled(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def _check_size(size: int, count: int) -> None:
    if size > MAX_UPLOAD_GB * 1e9 or count > MAX_UPLOAD_FILES:
        raise InputError(
            f"one upload holds at most {MAX_UPLOAD_GB} GB in {MAX_UPLOAD_FILES:,} files; the command line takes more"
        )


def _harmless(name: str) -> Path:
    """Names tell temperatures and samples, so they are kept, less all that could lead out of a folder."""
    parts = [_UNSAFE.sub("_", part) for part in re.split(r"[/\\]", name) if part.strip(". ")]
    if not 0 < len(parts) <= _DEEPEST or max(len(part.encode(errors="replace")) for part in parts) > _LONGEST_NAME:
        raise InputError(f"{name[:80]!r} is too long a name, or none; rename the file")
    return Path(*parts)


@dataclass
class Upload:
    store: Store
    size: int = 0
    count: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add(self, name: str, stream: IO[bytes], size: int, modified: float | None) -> None:
        path = self.store.files / _harmless(name)
        with self._lock:
            self.size, self.count = self.size + size, self.count + 1
            _check_size(self.size, self.count)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(stream, file, 1 << 20)
        except FileExistsError as error:
            raise InputError(f"two files are called {name!r}; drop the folders that hold them") from error
        if modified is not None and 0 < modified < 1e10:  # a run's frames may be timed by it
            os.utime(path, (modified, modified))


class Workspace:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="lcdesign-"))
        self.stores: dict[str, Store] = {}
        self.uploads: dict[str, Upload] = {}
        self.measured: Store | None = None  # the job that read the user's measurements
        self.pins: dict[str, str] = {}  # names, by SMILES
        self.latest_work = "{}"  # of any tab; a new one starts from it

    def new_store(self) -> Store:
        store = Store(self.root / secrets.token_hex(12))
        store.folder.mkdir()
        store.files.mkdir()
        self.stores[store.id] = store
        return store

    def new_upload(self, size: int, count: int) -> Upload:
        """What the browser announces is checked at once, and what it sends as it comes."""
        _check_size(size, count)
        if size > shutil.disk_usage(self.root).free:
            raise InputError("the disk has no room for a copy of this; the command line needs none")
        upload = Upload(self.new_store())
        self.uploads[upload.store.id] = upload
        return upload

    def discard(self, store: Store) -> None:
        self.stores.pop(store.id, None)
        self.uploads.pop(store.id, None)
        shutil.rmtree(store.folder, ignore_errors=True)

    def delete(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

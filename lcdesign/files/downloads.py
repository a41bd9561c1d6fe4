"""Public data: fetched only on request, at a pinned commit, into the user's cache."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from lcdesign.errors import InputError
from lcdesign.files.atomic import replacing
from lcdesign.files.stale import remove_stale


@dataclass(frozen=True)
class Dataset:
    name: str
    address: str
    commit: str
    licence: str
    citation: str
    sha256: dict[str, str]
    shipped_in: Path | None = None  # for a set that comes with the package

    @property
    def folder(self) -> Path:
        return self.shipped_in or cache_folder() / self.name

    @property
    def credit(self) -> str:
        return f"{self.citation}, commit {self.commit}" if self.commit else self.citation

    @property
    def is_cached(self) -> bool:
        return all(self._is_intact(name, self.folder / name) for name in self.sha256)

    def require(self) -> None:
        if not self.is_cached:
            raise InputError(f"this needs the {self.name} data; run `get_data()`")

    def path(self, name: str) -> Path:
        self.require()
        return self.folder / name

    def download(self) -> None:
        import pooch

        pooch.get_logger().setLevel("ERROR")
        for name, digest in self.sha256.items():
            address = self.address.format(commit=self.commit) + name
            try:
                pooch.retrieve(address, f"sha256:{digest}", name, self.folder)
            except OSError as error:
                raise InputError(
                    f"cannot fetch {address} ({type(error).__name__}); with a copy at hand, name it with `folder`"
                ) from error
            except ValueError as error:
                raise InputError(f"{address} does not match its checksum, and was not kept") from error

    def copy_from(self, folder: Path) -> bool:
        """Take the files from a folder or one below it. False if it has none of them."""
        places = ("{}", f"{self.name}/{{}}", "*/{}")
        found = {name: [path for place in places for path in folder.glob(place.format(name))] for name in self.sha256}
        if not any(found.values()):
            return False
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, paths in found.items():
            if not paths:
                raise InputError(f"{folder} lacks {name}")
            if not self._is_intact(name, paths[0]):
                raise InputError(f"{paths[0]} does not match the checksum of commit {self.commit[:7]}")
            with replacing(self.folder / name) as draft:
                draft.write_bytes(paths[0].read_bytes())
        return True

    def _is_intact(self, name: str, path: Path) -> bool:
        return os.access(path, os.R_OK) and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256[name]


def cache_folder() -> Path:
    folder = Path(os.environ.get("LCDESIGN_CACHE") or platformdirs.user_cache_dir("lcdesign"))
    remove_stale(folder)
    return folder


def writable_cache(name: str) -> Path | None:
    """A private folder in the cache, or None where the cache is read-only."""
    folder = cache_folder() / name
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else None

"""Descriptor values on disk, by structure and version. SQLite makes it safe for several runs at once."""

import hashlib
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from lcdesign.files.downloads import writable_cache


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30)
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute(
            "CREATE TABLE IF NOT EXISTS checked (structure, family, value, crc, PRIMARY KEY (structure, family))"
        )
    except sqlite3.DatabaseError as error:
        connection.close()
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            Path(path).unlink(missing_ok=True)  # the next run starts a new one
        raise
    return connection


class DescriptorCache:
    """A cache that cannot be opened, read or written only costs time, so its errors pass."""

    def __init__(self, versions: str, enabled: bool) -> None:
        self._versions = versions
        folder = writable_cache("descriptors") if enabled else None
        try:
            self._connection = _connect(folder / "checked.sqlite" if folder else ":memory:")
        except (sqlite3.Error, OSError):
            self._connection = _connect(":memory:")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    @staticmethod
    def digest(text: str) -> str:
        """Structures are confidential, so only their hashes are stored."""
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def read(self, structure: str) -> dict[str, np.ndarray]:
        with suppress(sqlite3.Error, TypeError):
            query = "SELECT family, value, crc FROM checked WHERE structure = ?"
            rows = self._connection.execute(query, (self.digest(self._versions + structure),))
            return {family: np.frombuffer(value) for family, value, crc in rows if zlib.crc32(value) == crc}
        return {}

    def write(self, structure: str, values: dict[str, np.ndarray]) -> None:
        key = self.digest(self._versions + structure)
        # RDKit answers Ctrl-C by giving no conformer, which must not be remembered as the molecule's fault.
        values = {family: row for family, row in values.items() if not np.isnan(row).all()}
        with suppress(sqlite3.Error), self._connection:
            rows = [(key, family, row.tobytes(), zlib.crc32(row.tobytes())) for family, row in values.items()]
            self._connection.executemany("INSERT OR REPLACE INTO checked VALUES (?, ?, ?, ?)", rows)

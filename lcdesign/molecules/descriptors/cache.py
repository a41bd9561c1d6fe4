"""Descriptor values on disk, by structure and version. SQLite makes it safe for several runs at once."""

import hashlib
import sqlite3
from contextlib import suppress
from typing import Self

import numpy as np

from lcdesign.files.downloads import writable_cache


class DescriptorCache:
    """A cache that cannot be opened, read or written only costs time, so its errors pass."""

    def __init__(self, versions: str, enabled: bool) -> None:
        self._versions = versions
        self._connection = sqlite3.connect(":memory:")
        with suppress(sqlite3.Error):
            if enabled and (folder := writable_cache("descriptors")):
                self._connection, unused = sqlite3.connect(folder / "values.sqlite", timeout=30), self._connection
                unused.close()
                self._connection.execute("PRAGMA synchronous = NORMAL")
                self._connection.execute(
                    "CREATE TABLE IF NOT EXISTS found (structure, family, value, PRIMARY KEY (structure, family))"
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    @staticmethod
    def digest(text: str) -> str:
        """Structures are confidential, so only their hashes are stored."""
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def read(self, structure: str) -> dict[str, np.ndarray]:
        with suppress(sqlite3.Error):
            query = "SELECT family, value FROM found WHERE structure = ?"
            rows = self._connection.execute(query, (self.digest(self._versions + structure),))
            return {family: np.frombuffer(value) for family, value in rows}
        return {}

    def write(self, structure: str, values: dict[str, np.ndarray]) -> None:
        key = self.digest(self._versions + structure)
        with suppress(sqlite3.Error), self._connection:
            rows = [(key, family, row.tobytes()) for family, row in values.items()]
            self._connection.executemany("INSERT OR REPLACE INTO found VALUES (?, ?, ?)", rows)

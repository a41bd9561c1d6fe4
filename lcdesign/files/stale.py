"""Remove what release 0.1.0 left in the cache. None of it is read, and its descriptors may be another molecule's."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

# The user may keep other things in these folders, so a file must match in its name and in its first bytes.
_STALE = {
    "descriptors": (r"values\.sqlite", rb"SQLite format 3.*\(structure, family, value,"),
    "comparisons": (r"[0-9a-f]{32}\.(chunk|\d+)", rb"\x80[\x04\x05]"),  # pickles, and their drafts
    "lc-database": (r"index-0\.1\.0-\d{4}\.[\w.]+\.lcd", rb"PK\x03\x04"),
}


@cache
def remove_stale(cache_folder: Path) -> None:
    for folder, (name, start) in _STALE.items():
        with suppress(OSError):  # no such folder, or a read-only cache
            for path in (cache_folder / folder).iterdir():
                if re.fullmatch(name, path.name) and re.match(start, _first_bytes(path), re.DOTALL):
                    path.unlink(missing_ok=True)


def _first_bytes(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(4096)

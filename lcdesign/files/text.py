"""Open a user's file, gzipped or not, as bytes or as lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from lcdesign.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
# In order of preference. Left to rank all code pages itself, the library misreads short files.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]


def suffix(path: Path) -> str:
    """The extension that says what a file holds: `csv` for `Data.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a truncated or damaged gzip file") from error


def read_lines(path: Path) -> Iterator[str]:
    """Stream a text file's lines, each ending in a plain newline."""
    from charset_normalizer import from_bytes

    with open_bytes(path) as stream:
        # Only a block beyond plain ASCII says anything about the encoding. It ends on a whole character.
        blocks = iter(lambda: stream.read(1 << 16) + stream.readline(1 << 16), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), "é".encode())
        matches = from_bytes(sample + b"\n" * (len(sample) % 2), cp_isolation=_ENCODINGS, threshold=100)
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None or "\0" in str(match):
            raise InputError(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
        stream.seek(0)
        try:
            yield from bounded_lines(io.TextIOWrapper(stream, match.encoding), str(path))
        except UnicodeError as error:
            raise InputError(f"{path} mixes text encodings or is truncated; save it as UTF-8") from error


def bounded_lines(stream: io.TextIOBase, name: str) -> Iterator[str]:
    for line in iter(lambda: stream.readline(MAX_LINE_CHARACTERS), ""):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters")
        yield line.removeprefix("\ufeff")

"""Open a user's file, gzipped or not, as bytes or as lines of text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

from lcdesign.errors import InputError
from lcdesign.files.atomic import check_input

MAX_LINE_CHARACTERS = 1_000_000
# In order of preference. Left to rank all code pages itself, the library misreads short files.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Western text has its accents and signs alone or in such small groups. Other scripts, taken for it, make longer runs.
_WESTERN = r"[“‘„«±°×·•–—\xa0]*([À-ÖØ-ÞŠŽŒ]{0,3}|[À-ÖØ-ÞŠŽŒ]?[ß-öø-ÿšžœ]{0,3}|µ)[”’“»…°²³®™·•–—\xa0]*"
_ASK = "save it as UTF-8, or give its `encoding`, such as gbk, shift_jis or cp1251"


def suffix(path: Path) -> str:
    """The extension that says what a file holds: `csv` for `Data.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix.lstrip(".")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    check_input(path)
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a truncated or damaged gzip file") from error


def read_blocks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file, many whole lines at a time, with plain newlines."""
    with open_bytes(path) as stream:
        found = encoding or _encoding_of(stream, path)
        yield from stream_blocks(decoded(stream, found), str(path), is_guessed=found == "cp1252" and not encoding)


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(io.StringIO, blocks))


def decoded(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError as error:
        raise InputError(f"unknown `encoding` {encoding!r}; try utf-8, gbk, shift_jis or cp1251") from error


def _encoding_of(stream: IO[bytes], path: Path) -> str:
    # Only a block beyond plain ASCII says anything about the encoding. It ends on a whole character.
    blocks = iter(lambda: stream.read(1 << 16) + stream.readline(1 << 16), b"")
    sample = next((block for block in blocks if not block.isascii()), None)
    stream.seek(0)
    if sample is None:
        return "utf_8"
    from charset_normalizer import from_bytes

    matches = from_bytes(sample + b"\n" * (len(sample) % 2), cp_isolation=_ENCODINGS, threshold=100)
    encodings = [match.encoding for match in matches if match.bom or match.encoding in ("utf_8", "cp1252")]
    if not encodings:
        raise InputError(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252; {_ASK}")
    return min(encodings, key=_ENCODINGS.index)


def stream_blocks(stream: io.TextIOBase, name: str, is_guessed: bool = False) -> Iterator[str]:
    try:
        size = 1 << 16  # small at first, as the header is found line by line
        while block := stream.read(size):
            size, rest = MAX_LINE_CHARACTERS, stream.readline(MAX_LINE_CHARACTERS)
            if len(rest) + len(block) - block.rfind("\n") > MAX_LINE_CHARACTERS:
                raise InputError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters")
            block = (block + rest).removeprefix("\ufeff").replace("\n\ufeff", "\n")
            if "\0" in block:  # instruments pad their fields with it
                block = "\n".join(line.rstrip("\0") for line in block.split("\n"))
            runs = set(re.findall("[^\0-\x7f]{2,}|[ƒ‚ˆ]", block)) if is_guessed else ()
            if "\0" in block or not all(len(run) < 100 and re.fullmatch(_WESTERN, run) for run in runs):
                raise InputError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252; {_ASK}")
            yield block
    except UnicodeError as error:
        raise InputError(f"{name} is not all in {stream.encoding}, or is truncated; {_ASK}") from error

"""Write a file whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lcdesign.errors import InputError
from lcdesign.files.inputs import is_file


def check_output(path: Path, inputs: Iterable[object] = ()) -> None:
    """Fail before the work, not after it."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")
    for source in inputs:
        if isinstance(source, str | Path) and path.exists() and is_file(source) and path.samefile(source):
            raise InputError(f"{path} is an input, and is never overwritten; choose another output")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds."""
    check_output(Path(path))
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.part{target.suffix}")
    try:
        if target.exists():  # a private file stays private
            draft.touch(target.stat().st_mode & 0o777)
        yield draft
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)

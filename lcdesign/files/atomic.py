"""Write a file whole or not at all, and never over an input."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from io import IOBase
from pathlib import Path
from typing import ParamSpec, TypeVar

from lcdesign.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class _Output:
    """An existing file that the running command is to replace."""

    path: Path
    identity: os.stat_result
    is_input: bool = False


_OUTPUTS: ContextVar[tuple[_Output, ...]] = ContextVar("outputs", default=())


def _is_same(source: object, identity: os.stat_result) -> bool:
    """Whether a name or an open stream leads to this file, by whatever link."""
    with suppress(OSError, ValueError):  # a SMILES, or a stream with no file behind it
        if isinstance(source, str | os.PathLike):
            return os.path.samestat(Path(source).stat(), identity)
        if isinstance(source, IOBase):
            return os.path.samestat(os.fstat(source.fileno()), identity)
    return False


def _refusal(path: Path) -> InputError:
    return InputError(f"{path} is an input, and is never overwritten; choose another output")


def check_output(path: Path, inputs: Iterable[object] = ()) -> None:
    """Fail before the work, not after it."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"cannot write {path}: it is a device or a pipe; name a file")
    identity = path.stat()
    read = [output.path for output in _OUTPUTS.get() if output.is_input]
    if any(_is_same(source, identity) for source in (*inputs, *read)):
        raise _refusal(path)


def check_input(source: str | os.PathLike[str]) -> None:
    """Whatever finds or opens a user's file calls this, since a table or a folder can lead to any file."""
    for output in _OUTPUTS.get():
        if _is_same(source, output.identity):
            output.is_input = True  # a reader may turn the error into a bad row, and go on
            raise _refusal(output.path)


@contextmanager
def writing_to(paths: Iterable[Path], inputs: Iterable[object] = ()) -> Iterator[None]:
    """Check a command's outputs against its `inputs`, and against every file that is read within the block."""
    paths, inputs = list(paths), list(inputs)
    places = [os.path.realpath(path).casefold() for path in paths]  # Windows and macOS ignore letter case
    for path, place in zip(paths, places):
        check_output(path, inputs)
        if places.count(place) > 1:
            raise InputError(f"{path} is named for two outputs; give each its own file")
    before = _OUTPUTS.set((*_OUTPUTS.get(), *(_Output(path, path.stat()) for path in paths if path.exists())))
    try:
        yield
    finally:
        _OUTPUTS.reset(before)


def spares_inputs(fit: Callable[P, R]) -> Callable[P, R]:
    """For a verb that reads `data` and saves to `output`."""

    @wraps(fit)
    def guarded(*arguments: P.args, **options: P.kwargs) -> R:
        given = signature(fit).bind(*arguments, **options).arguments
        with writing_to([Path(given["output"])] if given.get("output") else [], [given.get("data")]):
            return fit(*arguments, **options)

    return guarded


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds."""
    check_output(Path(path))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(6).hex()}.part{target.suffix}")
    try:
        if target.exists():  # a private file stays private
            draft.touch(target.stat().st_mode & 0o777)
        yield draft
        check_output(Path(path))  # a stream reads its files while the draft is written
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)

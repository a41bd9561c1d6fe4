"""Errors and notes in the command line's own words."""

import sys
from typing import Any, TextIO

from lcdesign.errors import NAMED
from lcdesign.files.controls import without_controls

# Where the command line's word does not follow from Python's.
_WORDS = {
    "folder": "--from",
    "get_data()": "lcdesign data get",
    "list_descriptors()": "lcdesign descriptors --list",
    "check_data()": "lcdesign data check",
    "color_target()": "lcdesign color",
}


def _word(name: str) -> str:
    if name.endswith("()"):
        return _WORDS.get(name, "lcdesign " + name.removesuffix("()").replace("_", " "))
    return _WORDS.get(name, "--" + name.replace("_", "-"))


def worded(text: str) -> str:
    """`min_p` becomes --min-p, and `mixture_plan()` its command."""
    return NAMED.sub(lambda found: _word(found[1]), text)


def printable(text: str) -> str:
    """On one line, so that users' text can neither steer a terminal nor forge a message."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


class PlainStream:
    """A stream that a person reads. Whoever writes to it, be it Typer or a warning, no control code gets through."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return self.stream.write(without_controls(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def styled(stream: TextIO | PlainStream) -> TextIO:
    """The stream beneath, for our own colours and progress bars."""
    return stream.stream if isinstance(stream, PlainStream) else stream


def say(*lines: str) -> None:
    for line in lines:
        print(printable(worded(line)), file=sys.stderr)

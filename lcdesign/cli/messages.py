"""Errors and notes in the command line's own words."""

import sys

from lcdesign.errors import NAMED

# Where the command line's word does not follow from Python's.
_WORDS = {"folder": "--from", "get_data()": "lcdesign data get", "list_descriptors()": "lcdesign descriptors --list"}


def _word(name: str) -> str:
    if name.endswith("()"):
        return _WORDS.get(name, "lcdesign " + name.removesuffix("()").replace("_", " "))
    return _WORDS.get(name, "--" + name.replace("_", "-"))


def worded(text: str) -> str:
    """`min_p` becomes --min-p, and `mixture_plan()` its command."""
    return NAMED.sub(lambda found: _word(found[1]), text)


def printable(text: str) -> str:
    """Users' text must not carry control codes to a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(worded(line)), file=sys.stderr)

"""The one exception that users are meant to see, and helpers that word it."""

import re
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Any

# How messages and notes name a parameter or a verb. Each front end puts its own word in that place.
NAMED = re.compile(r"(?<![\w'])`(\w+(?:\(\))?)`")


class InputError(ValueError):
    """Something the user can mend. Its message names a parameter as `top`, and a verb as `get_data()`."""

    def __str__(self) -> str:
        """Further arguments are a list of problems, one to a line."""
        return "\n  ".join(map(str, self.args))

    @property
    def parameters(self) -> list[str]:
        """The parameters that the message names, so that a form can show it beside their fields."""
        return [name for name in NAMED.findall(str(self)) if not name.endswith("()")]


def choose(value: str, options: Collection[str], what: str) -> str:
    """The option that `value` names, whatever its letter case."""
    if value in options:
        return value
    for option in options:
        if option.casefold() == value.strip().casefold():
            return option
    raise InputError(f"unknown {what} {value!r}; choose from {', '.join(options)}")


def refuse_rows(problems: Sequence[str]) -> None:
    """Raise one error that lists every problem, so that a file is mended in one pass."""
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        raise InputError(f"{len(problems)} problems in the input:", *problems)


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f'this needs the {extra} extra; in the lcdesign folder, run: pip install ".[{extra}]"'
        ) from error

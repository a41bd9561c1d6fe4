"""One call of a verb, and the command that gives the same result."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

import lcdesign
from lcdesign.cli.messages import worded
from lcdesign.results import Result


@dataclass(frozen=True)
class Call:
    verb: str
    subject: Any = None  # the first argument, or None if the verb has only options
    options: Mapping[str, Any] = field(default_factory=dict)

    def run(self, **instead: Any) -> Any:
        """`instead` has what a command cannot say: the workers, or an option's file already read."""
        verb = getattr(lcdesign, self.verb)
        arguments = [] if self.subject is None else [self.subject]
        return getattr(verb, "result", verb)(*arguments, **{**self.options, **instead})

    def result(self, **instead: Any) -> Result:
        """With its one table in memory."""
        result = self.run(**instead)
        return replace(result, tables=[pd.concat(result.stream(), ignore_index=True)], shortlist=iter, rows="")

    def with_options(self, **more: Any) -> "Call":
        return replace(self, options={**self.options, **more})

    @property
    def command(self) -> str:
        words = list(map(_quoted, _each(self.subject)))
        for name, value in self.options.items():
            flag = worded(f"`{name}`")
            words += [flag] if value is True else [f"{flag} {_quoted(one)}" for one in _each(value)]
        return " ".join([worded(f"`{self.verb}()`"), *words])


def _each(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def _quoted(value: Any) -> str:
    """For a POSIX shell, or on Windows for PowerShell."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if isinstance(value, Path) and text.startswith("-"):
        text = os.curdir + os.sep + text
    if os.name == "nt" and not re.fullmatch(r"[\w.:\\-]+", text):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
    return text if os.name == "nt" else shlex.quote(text)


def table_of(result: Result) -> pd.DataFrame:
    return next(iter(result.tables))

"""What the library hands to a front end: estimates, and the result of a verb."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, Protocol, Self, cast

import numpy as np
import pandas as pd

from lcdesign.errors import InputError

P = ParamSpec("P")
VERB, _ORIGIN = "lcdesign", "_lcdesign_origin"  # in a table's `attrs`, the verb that made it; and on the table itself
MOLECULES = "molecules.page"  # the report that needs only the table
_MOST_FILES = 1000


@dataclass(frozen=True)
class Estimate:
    """One target's unrounded values, with their 90% interval where there is one."""

    value: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    objections: Sequence[str] = ()  # for each row, why it is outside this target's domain, or nothing

    @classmethod
    def around(cls, value: np.ndarray, half_width: np.ndarray | float, objections: Sequence[str] = ()) -> Self:
        return cls(value, value - half_width, value + half_width, objections)

    @property
    def half_width(self) -> np.ndarray:
        return np.zeros(len(self.value)) if self.high is None else self.high - self.value

    def reach(self, side: int) -> np.ndarray:
        """From the value to the upper (+1) or the lower (−1) end."""
        end = self.high if side > 0 else self.low
        return np.zeros(len(self.value)) if end is None else np.abs(end - self.value)

    @property
    def in_domain(self) -> np.ndarray:
        return np.array([not objection for objection in self.objections], dtype=bool)

    def above_zero(self) -> Self:
        """For what cannot be negative: the lower end is as many times below the value as the upper end is above."""
        value = self.value.clip(1)
        high = value + self.half_width
        return replace(self, value=value, low=value**2 / high, high=high)

    def rounded(self, digits: int) -> Self:
        low, high = (None if end is None else end.round(digits) for end in (self.low, self.high))
        return replace(self, value=self.value.round(digits), low=low, high=high)

    def columns(self, name: str) -> dict[str, np.ndarray]:
        parts = {name: self.value, f"{name}_lo": self.low, f"{name}_hi": self.high}
        return {column: values for column, values in parts.items() if values is not None}


@dataclass(frozen=True)
class Result:
    """A table or a stream of them, with what a person should be told and what a picture or page needs."""

    tables: Iterable[pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    report: str = ""  # the module in `reports` that draws it
    subject: tuple[Any, ...] = ()  # what that module needs beside the tables
    attrs: dict[str, Any] = field(default_factory=dict)
    asides: Sequence[pd.DataFrame] = ()  # further tables, for people
    lead: Sequence[str] = ()  # the answer in words, which comes before the tables; the asides then come last
    rows: str = ""  # what a row is, where each has a `status`
    strict: bool = False
    may_all_fail: bool = False  # where the faults are what was asked for
    shortlist: Callable[[Iterator[pd.DataFrame]], Iterator[pd.DataFrame]] = iter
    keeps_index: bool = False

    def stream(self, needs_a_good_row: bool = True) -> Iterator[pd.DataFrame]:
        """The tables as they come. Bad rows are counted in a last note."""
        return self.shortlist(self._checked(needs_a_good_row) if self.rows else iter(self.tables))

    def table(self) -> pd.DataFrame:
        table = pd.concat(self.stream(needs_a_good_row=False), ignore_index=not self.keeps_index)
        table.attrs = self.attrs | {"notes": [*self.lead, *self.notes]}
        return table

    def _checked(self, needs_a_good_row: bool) -> Iterator[pd.DataFrame]:
        seen, failed, first = 0, 0, ""
        for table in self.tables:
            bad = (table["status"] == "error").to_numpy()
            if bad.any() and not first:
                first = f"record {seen + bad.argmax() + 1}: {table['reason'].iloc[bad.argmax()]}"
                if self.strict:
                    raise InputError(first)
            seen, failed = seen + len(table), failed + int(bad.sum())
            yield table
        if needs_a_good_row and not self.may_all_fail and first and failed == seen:
            raise InputError(first.removeprefix("record 1: ") if seen == 1 else f"no row is usable; {first}")
        if failed:
            self.notes.insert(0, f"{failed:,} of {seen:,} {self.rows} could not be used; see their reason.")


class Origin(NamedTuple):
    result: Result  # with a copy of its table, where a picture would not follow an edit
    inputs: list[str | Path]


def origin_of(table: object) -> Origin | None:
    """Only the very table that a verb returned has one."""
    return getattr(table, "__dict__", {}).get(_ORIGIN)


def _paths(value: object) -> list[str | Path]:
    """Whatever could name a file. A long list is one of values."""
    items = value[:_MOST_FILES] if isinstance(value, list | tuple) else [value]
    return [item for item in items if isinstance(item, str | Path)]


class Verb(Protocol[P]):
    result: Callable[P, Result]

    def __call__(self, *arguments: P.args, **options: P.kwargs) -> pd.DataFrame: ...


def verb(function: Callable[P, Result]) -> Verb[P]:
    """A script calls the verb and gets one DataFrame. A front end calls its `result`."""

    @wraps(function)
    def gathered(*arguments: P.args, **options: P.kwargs) -> pd.DataFrame:
        table = (result := function(*arguments, **options)).table()
        table.attrs[VERB] = function.__name__
        given = [one for value in (*arguments, *options.values()) for one in _paths(value)]
        kept = [] if result.report in ("", MOLECULES) else [table.copy()]
        # Not in `attrs`, which pandas copies into every selection, and into files.
        vars(table)[_ORIGIN] = Origin(replace(result, tables=kept, rows="", shortlist=iter), given)
        if shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
            import_module("lcdesign.reports.notebook").show_in(shell)
        return table

    vars(gathered).update(result=function, __signature__=signature(function).replace(return_annotation=pd.DataFrame))
    return cast(Verb[P], gathered)

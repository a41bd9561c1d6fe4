"""Process variables: what is set beside the recipe, be it a number such as temperature or a name such as the cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import value_like
from lcdesign.files.numbers import plain
from lcdesign.files.tables import Table
from lcdesign.quantities import name_key, quantity_of, split_header
from lcdesign.storage import stored

MAX_VARIABLES, MAX_LEVELS, MAX_STEPS = 3, 8, 2000
_TRANSITION = r"transition|glass|start|onset|clear|melt|(?<![a-z])t[ _(-]*(g|n|sm|ch|c[lr]|iso)"
_RANGE = r"(-?[\d.,]+) ?([^\d\s:-]*?) ?(?:-|–|\.\.|to) ?(-?[\d.,]+) ?([^\d:]*?)(?: ?: ?([\d.,]+))?"


@stored("process variable")
@dataclass(frozen=True)
class Variable:
    """A model reads a number as it is, and a name as a column of 0 or 1 for each level but the first."""

    name: str
    low: float = 0.0
    high: float = 1.0
    levels: Sequence[str] = ()
    may_curve: bool = False  # it has three values or more

    @property
    def width(self) -> int:
        return max(len(self.levels) - 1, 1)

    @property
    def column_names(self) -> list[str]:
        return [f"{self.name}[{level}]" for level in self.levels[1:]] or [self.name]

    @property
    def is_temperature(self) -> bool:
        return not self.levels and is_set_temperature(self.name)

    def encoded(self, values: np.ndarray) -> np.ndarray:
        """From numbers, or the places of levels. NaN stays so."""
        values = np.asarray(values, dtype=float).reshape(-1, 1)
        if not self.levels:
            return values
        return np.where(np.isnan(values), np.nan, values == np.arange(1, len(self.levels)))

    def decoded(self, columns: np.ndarray) -> np.ndarray:
        if not self.levels:
            return columns[:, 0]
        places = np.nan_to_num(columns @ np.arange(1, len(self.levels)), nan=-1).astype(int)
        return np.array([*self.levels, None], dtype=object)[places]

    def value_of(self, written: Any) -> float:
        if self.levels:
            return list(self.levels).index(choose(str(written), self.levels, self.name))
        return value_like(written, self.name) if isinstance(written, str) else written

    def values_in(self, table: Table, column: str) -> np.ndarray:
        """NaN for a cell that is no value of it."""
        if not self.levels:
            return table.like(column, self.name)
        places = {level.casefold(): place for place, level in enumerate(self.levels)}
        return np.array([places.get(cell.casefold(), np.nan) for cell in table.text(column)])

    def from_other(self, other: "Variable", values: np.ndarray) -> np.ndarray:
        """From the same variable in another model, which may have another unit or other levels."""
        if self.levels:
            places = {level.casefold(): place for place, level in enumerate(self.levels)}
            return np.array([places.get(level.casefold(), np.nan) for level in other.levels])[values.astype(int)]
        theirs, ours = (split_header(one.name)[1] for one in (other, self))
        values = theirs.to_base(values) if theirs else values
        return np.round(ours.from_base(values) if ours else values, 9)

    def grid(self) -> np.ndarray:
        """The values that a plan chooses among."""
        if self.levels:
            return np.arange(len(self.levels))
        return np.linspace(self.low, self.high, 3 if self.may_curve else 2)


def is_set_temperature(name: str) -> bool:
    """By its name, and not just its unit, which a transition has too."""
    stem = split_header(name)[0]
    return (
        bool(re.search(r"(?<![a-z])(temp[a-z]*|t|stage)(?![a-z])|^$", stem))
        and not re.search(_TRANSITION, stem)
        and not quantity_of(name)
    )


def columns_of(variables: Sequence[Variable], start: int = 0) -> list[slice]:
    stops = start + np.cumsum([one.width for one in variables])
    return [slice(stop - one.width, stop) for one, stop in zip(variables, stops.tolist())]


def decoded(variables: Sequence[Variable], settings: np.ndarray) -> dict[str, np.ndarray]:
    return {one.name: one.decoded(settings[:, own]) for one, own in zip(variables, columns_of(variables))}


def _parts(text: str) -> list[str]:
    """A comma parts two variables only before a name and its =."""
    return [part.strip() for part in re.split(r"[,;](?=[^,;=]*[^\d\s,;=][^,;=]*=)", text)]


def stated(variables: Sequence[Variable], at: Any) -> dict[str, Any]:
    """What `at` says of each variable, as written: one value, or "temperature=25, cell=PET", or a mapping."""
    if at is None:
        return {}
    if not variables:
        raise InputError("this model has no process variable, so `at` does not apply; fit one with `process`")
    pairs: Any = [part.partition("=")[::2] for part in _parts(at)] if isinstance(at, str) and "=" in at else None
    pairs = (
        at.items()
        if isinstance(at, Mapping) or (isinstance(at, pd.Series) and at.index.dtype.kind not in "iu")
        else pairs
    )
    if pairs is None:
        numeric = [one for one in variables if not one.levels]
        if len(variables) > 1 and len(numeric) != 1:
            raise InputError(f"write `at` like {', '.join(f'{one.name}=…' for one in variables)}")
        return {(numeric or variables)[0].name: at}
    known = {name_key(spelt): one.name for one in variables for spelt in (split_header(one.name)[0], one.name)}
    known |= {word: one.name for one in variables if one.is_temperature for word in ("t", "temp", "temperature")}
    found = {}
    for name, value in pairs:
        if name_key(name) not in known:
            raise InputError(
                f"`at` names {str(name).strip()!r}; this model has {', '.join(one.name for one in variables)}"
            )
        found[known[name_key(name)]] = value.strip() if isinstance(value, str) else value
    return found


def span(written: Any, name: str) -> tuple[float, float, float | None] | None:
    """The ends and the step of `20-40` or `20-40:0.5`; None if it is no range."""
    found = re.fullmatch(_RANGE, written.strip()) if isinstance(written, str) else None
    if not found:
        return None
    low, high = (value_like(f"{found[place]} {found[place + 1] or found[4]}", name) for place in (1, 3))
    step = value_like(found[5], "") if found[5] else None
    if not low < high or (step is not None and not (high - low) / MAX_STEPS <= step):
        raise InputError(
            f"write a range of {name} from low to high, like 20-40 or 20-40:0.5, in {MAX_STEPS:,} steps at most"
        )
    return low, high, step


def steps(low: float, high: float, step: float | None) -> np.ndarray:
    """By default the round step that gives 15 to 40 of them."""
    if step is None:
        decade = 10 ** np.floor(np.log10((high - low) / 15))
        step = max(size * decade for size in (1, 2, 5) if size * decade <= (high - low) / 15 + 1e-12)
    return np.arange(low, high + step / 1e6, step).round(9)


def planned(given: str | Sequence[str] | Mapping[str, Any] | None) -> list[Variable]:
    """From `temperature=20-40` or `cell=glass/PET`; or a mapping to (low, high) or to names."""
    if isinstance(given, Mapping):
        is_range = {name: isinstance(own, str) or not isinstance(own[0], str) for name, own in given.items()}
        given = [
            f"{n}={own if isinstance(own, str) else ('-' if is_range[n] else '/').join(map(str, own))}"
            for n, own in given.items()
        ]
    variables = []
    for part in (part for text in ([given] if isinstance(given, str) else given or ()) for part in _parts(text)):
        name, _, written = (piece.strip() for piece in part.partition("="))
        levels = list(dict.fromkeys(filter(None, map(str.strip, re.split("[/|,]", written)))))
        if ends := span(written, name):
            variables.append(Variable(name, *ends[:2], may_curve=True))
        elif name and 2 <= len(levels) <= MAX_LEVELS:
            variables.append(Variable(name, levels=levels))
        else:
            raise InputError(f"cannot read {part[:80]!r}; write `process` like temperature=20-40 or cell=glass/PET")
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"give at most {MAX_VARIABLES} process variables")
    return variables


def in_words(variables: Sequence[Variable], setting: np.ndarray) -> str:
    values = decoded(variables, setting[None])
    return ", ".join(f"{name} {own[0] if isinstance(own[0], str) else plain(own[0])}" for name, own in values.items())

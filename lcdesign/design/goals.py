"""What a molecule or mixture is wanted for: phases, limits on quantities, and one to push."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import plain
from lcdesign.phases import KINDS
from lcdesign.phases.names import phase_name
from lcdesign.quantities import (
    CLEARING,
    MELTING,
    Quantity,
    quantity_of,
)

RANGE = Quantity("range_c", "Mesophase range", "°C")  # clearing less melting
CHIRAL = "chiral"  # a wish that the structure itself answers
ENDS = (MELTING, CLEARING)


class Condition(NamedTuple):
    quantity: str  # a target's name; the limit is in that target's unit
    side: int  # +1 for above the limit, −1 for below
    limit: float

    def __str__(self) -> str:
        return f"{self.quantity} {'>' if self.side > 0 else '<'} {plain(round(self.limit, 3))}"


class Wish(NamedTuple):
    name: str  # a kind of phase, or a class that the model predicts
    is_wanted: bool = True
    finer: str = ""  # the phase as it was written, where it is narrower than its kind

    @property
    def key(self) -> str:
        """Of that narrower phase, or else of the kind."""
        family = (phase_name(self.finer) or "").replace("*", "") if self.finer else ""
        return self.name if family in ("", "N", "Sm") else family

    def __str__(self) -> str:
        return ("" if self.is_wanted else "no ") + (KINDS[self.name].words if self.name in KINDS else self.name)


class Objective(NamedTuple):
    quantity: str
    side: int  # +1 for as high as can be

    def __str__(self) -> str:
        return f"{'max' if self.side > 0 else 'min'} {self.quantity}"


@dataclass(frozen=True)
class Goal:
    conditions: tuple[Condition, ...] = ()
    wishes: tuple[Wish, ...] = ()
    objective: Objective | None = None
    is_span: bool = field(default=False, compare=False)  # as in "nematic 60-100": that phase, all the way
    aims: Mapping[str, float] = field(default_factory=dict, compare=False)  # what "=" asked for, without a ±

    @classmethod
    def over_range(cls, low: float | None = None, high: float | None = None) -> "Goal":
        if np.isnan([limit or 0 for limit in (low, high)]).any():
            raise InputError("the ends of a goal must be temperatures")
        ends = ((MELTING.name, -1, low), (CLEARING.name, 1, high))
        return cls(tuple(Condition(name, side, limit) for name, side, limit in ends if limit is not None))

    @property
    def span(self) -> tuple[float, float]:
        """The limits of melting and of clearing."""
        limits = {(quantity_of(one.quantity), one.side): one.limit for one in self.conditions}
        return limits[MELTING, -1], limits[CLEARING, 1]

    @property
    def quantities(self) -> list[str]:
        """The numbers that must be known to judge it."""
        named = [one.quantity for one in self.conditions] + ([self.objective.quantity] if self.objective else [])
        spelt_out = ([end.name for end in ENDS] if name == RANGE.name else [name] for name in named)
        return list(dict.fromkeys(name for names in spelt_out for name in names))

    def __str__(self) -> str:
        names = [one.quantity for one in self.conditions]
        limits = sorted(self.conditions, key=lambda one: names.index(one.quantity))
        return ", ".join(map(str, (*self.wishes, *limits, *filter(None, [self.objective])))) or "any mesophase"

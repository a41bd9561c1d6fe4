"""What a molecule is wanted for: conditions on quantities, and the chance of meeting them all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import typed_value
from lcdesign.files.numbers import is_number, plain
from lcdesign.quantities import CLEARING, LC, LIKE_KELVIN, MELTING
from lcdesign.screening.model import MoleculeModel, Prediction
from lcdesign.units import CELSIUS, FAHRENHEIT, KELVIN, find_unit, folded

_ENDS = (MELTING, CLEARING)
_UNIT = "|".join(unit.spelling for unit in (KELVIN, FAHRENHEIT, CELSIUS))
_LIMIT = rf"(below|under|<|above|over|>)?=?\s*(-?\d+(?:[.,]\d+)?)\s*({_UNIT})?(?![a-z])"
_WHICH_END = r"melt\w*( point)?(?= ?(below|under|<))|clear\w*( point)?(?= ?(above|over|>))"
_FILLER = rf"lc|meso\w+|phase|range|stable|temperatures?|an?|the|from|to|up|and|between|over|in|at|least|{_UNIT}"


class Condition(NamedTuple):
    quantity: str
    side: int  # +1 for above the limit, −1 for below
    limit: float


@dataclass(frozen=True)
class Goal:
    conditions: tuple[Condition, ...]

    @classmethod
    def over_range(cls, low: float | None = None, high: float | None = None) -> Self:
        if np.isnan([limit or 0 for limit in (low, high)]).any():
            raise InputError("the ends of a goal must be temperatures")
        ends = ((MELTING.name, -1, low), (CLEARING.name, 1, high))
        return cls(tuple(Condition(name, side, limit) for name, side, limit in ends if limit is not None))

    @classmethod
    def parse(cls, goal: str | Sequence[float | None] | Mapping[str, float] | None) -> Self:
        """`60-120`, "from below 60 °C to above 120 °C", "below 293 K", "above 150", or a pair."""
        if isinstance(goal, Mapping | pd.Series):
            return cls._of_names(dict(goal))
        if not isinstance(goal, str):
            ends: list[Any] = [] if goal is None else list(goal)
            is_range = len(ends) == 2 and all(np.isfinite(typed_value(end, CLEARING)) for end in ends)
            if is_range and is_number(str(ends[0])):  # so that (330, "390 K") is 330-390 K
                return cls.parse(f"{ends[0]} to {ends[1]}")
            return cls.over_range(*(None if end is None else typed_value(end, kind) for end, kind in zip(ends, _ENDS)))
        text = re.sub(r"(?<=[\dckf])\s*-(?=\s*-?\d)", " to ", folded(goal[:200]))  # this hyphen is no minus sign
        found = re.findall(_LIMIT, text)
        _refuse_other_words(re.sub(_LIMIT, " ", re.sub(_WHICH_END, " ", text)), goal)
        stated = {find_unit(unit) for _, _, unit in found if unit} | set(
            map(find_unit, re.findall(rf"(?:in |[(\[])({_UNIT})\b", text))
        )
        shared = next(unit.symbol for unit in stated if unit) if len(stated) == 1 else ""  # as in 300-380 K
        is_upper = [word in ("above", "over", ">") for word, _, _ in found]
        written = [f"{number} {unit or shared}".strip() for _, number, unit in found]
        if len(found) == 2:
            low, high = map(typed_value, written[::-1] if is_upper == [True, False] else written, _ENDS)
            if low <= high:
                return cls._checked(low, high, has_unit=bool(stated))
        if len(found) == 1 and found[0][0]:
            limit = typed_value(written[0], _ENDS[is_upper[0]])
            return cls.over_range(None, limit) if is_upper[0] else cls._checked(limit, None, has_unit=bool(stated))
        raise InputError(f"cannot read the goal {goal[:80]!r}; write it like 60-120 or 'from below 60 to above 120 °C'")

    @classmethod
    def _checked(cls, low: float, high: float | None, has_unit: bool) -> Self:
        if low >= LIKE_KELVIN and not has_unit:
            raise InputError(f"nearly everything melts below {low:g} °C; write K if kelvin is meant, or else °C")
        return cls.over_range(low, high)

    @classmethod
    def _of_names(cls, limits: dict[str, float]) -> Self:
        ends = [[typed_value(v, end) for name, v in limits.items() if end.rank(str(name)) is not None] for end in _ENDS]
        if sum(map(len, ends)) < len(limits):
            raise InputError("a goal with names can have melting_c, to melt below, and clearing_c, to clear above")
        return cls.over_range(*(next(iter(values), None) for values in ends))

    def __str__(self) -> str:
        ends = [
            f"{'clears above' if side > 0 else 'melts below'} {plain(round(limit, 2))} °C"
            for _, side, limit in self.conditions
        ]
        return f"a mesogen that {' and '.join(ends)}" if ends else "a mesogen"

    def require(self, model: MoleculeModel) -> None:
        for condition in self.conditions:
            if condition.quantity not in model.numbers:
                raise InputError(f"this goal needs a model that predicts {condition.quantity}")

    def chance(self, model: MoleculeModel, prediction: Prediction) -> np.ndarray:
        """A wide interval gives at best even odds, however good its centre looks."""
        estimates = prediction.estimates
        chance = estimates[LC.name].value if LC.name in model.classes else np.ones(len(prediction.shapes))
        for name, side, limit in self.conditions:
            margin, half_width = side * (estimates[name].value - limit), estimates[name].half_width.clip(1e-9)
            chance = chance * model.numbers[name].conformal.chance_above(margin, half_width)
        return np.nan_to_num(chance)


def _refuse_other_words(rest: str, goal: str) -> None:
    """Otherwise "isotropic above 120" would be read as its opposite."""
    words = re.findall("[a-z]+", re.sub(r"liquid[ -]crystal\w*", "lc", rest))
    if unknown := [word for word in words if not re.fullmatch(_FILLER, word)]:
        raise InputError(
            f"cannot heed {unknown[0]!r} in the goal {goal[:80]!r}, which can only be a range for any mesophase; "
            "write it like 60-120, or 'melts below 60 and clears above 120'"
        )

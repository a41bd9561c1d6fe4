"""What a molecule is wanted for: conditions on quantities, and the chance of meeting them all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.quantities import CLEARING, LC, MELTING
from lcdesign.screening.model import MoleculeModel, Prediction


class Condition(NamedTuple):
    quantity: str
    side: int  # +1 for above the limit, −1 for below
    limit: float


@dataclass(frozen=True)
class Goal:
    conditions: tuple[Condition, ...]

    @classmethod
    def over_range(cls, low: float | None = None, high: float | None = None) -> Self:
        ends = ((MELTING.name, -1, low), (CLEARING.name, 1, high))
        return cls(tuple(Condition(name, side, limit) for name, side, limit in ends if limit is not None))

    @classmethod
    def parse(cls, goal: str | Sequence[float | None] | None) -> Self:
        """`60-120`, "from below 60 °C to above 120 °C", "below 20", "above 150", or a pair."""
        if not isinstance(goal, str):
            return cls.over_range(*(goal or ()))
        text = re.sub(r"(?<=[\dC])\s*[-–](?=\s*[-−]?\d)", " to ", goal[:200])  # this hyphen is no minus sign
        found = re.findall(r"(below|under|<|above|over|>)?\s*([-−]?\d+(?:[.,]\d+)?)", text, re.IGNORECASE)
        limits = [to_number(number) for _, number in found]
        is_upper = [word.lower() in ("above", "over", ">") for word, _ in found]
        if len(limits) == 2 and not re.search(r"\d\s*°?\s*[KF]\b", goal):
            low, high = limits[::-1] if is_upper == [True, False] else limits
            if low <= high:
                return cls.over_range(low, high)
        if (
            len(limits) == 1
            and found[0][0]
            and not re.search("clear" if not is_upper[0] else "melt", goal, re.IGNORECASE)
        ):
            return cls.over_range(None, limits[0]) if is_upper[0] else cls.over_range(limits[0], None)
        raise InputError(f"cannot read the goal {goal[:80]!r}; write °C, like 60-120 or 'from below 60 to above 120'")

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

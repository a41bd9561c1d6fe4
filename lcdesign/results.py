"""What the library hands to a front end: estimates, and the result of a verb."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np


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

    @property
    def in_domain(self) -> np.ndarray:
        return np.array([not objection for objection in self.objections], dtype=bool)

    def rounded(self, digits: int) -> Self:
        low, high = (None if end is None else end.round(digits) for end in (self.low, self.high))
        return replace(self, value=self.value.round(digits), low=low, high=high)

    def columns(self, name: str) -> dict[str, np.ndarray]:
        parts = {name: self.value, f"{name}_lo": self.low, f"{name}_hi": self.high}
        return {column: values for column, values in parts.items() if values is not None}

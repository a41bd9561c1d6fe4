"""Limits on components, and blends within them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.formulation.blends import named_parts


@dataclass(frozen=True)
class Bounds:
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def parse(cls, given: str | Sequence[str] | Mapping[str, Any] | None, components: Sequence[str]) -> Self:
        """In percent: `CC=10-30`, `CC<=30`, `CC>=10` or `CC=20`; or a mapping to (low, high)."""
        lower, upper = np.zeros(len(components)), np.ones(len(components))
        if isinstance(given, Mapping | pd.Series):
            given = [f"{name}={'-'.join(map(str, np.atleast_1d(limits)))}" for name, limits in given.items()]
        for text in [given] if isinstance(given, str) else given or ():
            for part in re.split(r"[,;](?=[^,;]*[=<>≤≥])", text):
                part = re.sub(r"(?:>=?|≥)(.*)", r"=\1-100", re.sub(r"<=?|≤", "=0-", part))
                for index, limits in named_parts(part, components).items():
                    if limits.strip().lower() in ("rest", "balance"):
                        continue
                    ends = [to_number(end) for end in re.split(r"\.\.|[-–:]", limits)]
                    if len(ends) > 2 or not 0 <= ends[0] <= ends[-1] <= 100:
                        raise InputError(
                            f"cannot read the bound {text!r}; write percentages, like {components[0]}=10-30"
                        )
                    lower[index], upper[index] = max(lower[index], ends[0] / 100), min(upper[index], ends[-1] / 100)
        if lower.sum() > 1 + 1e-9 or upper.sum() < 1 - 1e-9 or (lower > upper).any():
            raise InputError("no blend within these bounds sums to 100%; they are percentages")
        return cls(lower, upper)

    def within(self, blends: np.ndarray) -> "Bounds":
        """Also no further than these blends reach, if that leaves any room."""
        lower, upper = np.maximum(self.lower, blends.min(axis=0)), np.minimum(self.upper, blends.max(axis=0))
        return Bounds(lower, upper) if (lower <= upper).all() and lower.sum() <= 1 <= upper.sum() else self

    def allow(self, fractions: np.ndarray) -> np.ndarray:
        return ((fractions >= self.lower - 1e-9) & (fractions <= self.upper + 1e-9)).all(axis=1)

    def sample(self, count: int, rng: np.random.Generator, corners: bool = False) -> np.ndarray:
        """Fill the components in a random order, each within what the others still allow, so no draw is wasted."""
        order = rng.random((count, len(self.lower))).argsort(axis=1)
        lower, upper = self.lower[order], self.upper[order]
        left, parts = np.ones(count), np.empty(order.shape)
        for step in range(order.shape[1]):
            least = np.maximum(lower[:, step], left - upper[:, step + 1 :].sum(axis=1))
            most = np.minimum(upper[:, step], left - lower[:, step + 1 :].sum(axis=1))
            parts[:, step] = least + (most - least) * (rng.random(count).round() if corners else rng.random(count))
            left -= parts[:, step]
        return np.take_along_axis(parts, order.argsort(axis=1), axis=1).clip(0)


def rounded(fractions: np.ndarray, steps: int) -> np.ndarray:
    """To whole 1/`steps`, still summing to 1: the largest remainders round up."""
    scaled = (fractions * steps).round(6)
    whole = np.floor(scaled)
    rank = (whole - scaled).argsort(axis=1, kind="stable").argsort(axis=1)
    return (whole + (rank < steps - whole.sum(axis=1, keepdims=True))) / steps

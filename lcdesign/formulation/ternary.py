"""`lcdesign.mixture_map`: predictions over a triangle of three components, or along a line between two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.formulation.blends import named_parts
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.models.process import in_words
from lcdesign.formulation.prediction import ModelSource, color, is_colour_model, mixture_predict
from lcdesign.results import Result, verb

_ZOOM_BELOW = 0.5  # of the whole triangle's side


def held_shares(fix: Any, components: list[str]) -> dict[int, float]:
    """From "D=10,E=5" or a mapping, as fractions."""
    text = ";".join(f"{name}={share}" for name, share in fix.items()) if isinstance(fix, Mapping | pd.Series) else fix
    fixed = {index: to_number(share) / 100 for index, share in (named_parts(text, components) if text else {}).items()}
    if not (sum(fixed.values()) < 1 and all(share >= 0 for share in fixed.values())):
        raise InputError("fixed components are percentages, and must sum to less than 100")
    return fixed


@dataclass(frozen=True)
class Plane:
    """The blends that a map shows: each component at its `lowest`, and `side` more shared among the free ones."""

    components: list[str]
    free: list[int]  # top, left and right; or two
    lowest: np.ndarray
    side: float
    steps: int

    @classmethod
    def of(cls, components: list[str], fixed: Mapping[int, float], measured: np.ndarray | None) -> Self:
        """It closes in on the `measured` blends, if they are a small part of it."""
        free, room = [index for index in range(len(components)) if index not in fixed], 1 - sum(fixed.values())
        lowest, step = np.array([fixed.get(index, 0.0) for index in range(len(components))]), 0.01
        if measured is not None and 0 < (side := room - measured[:, free].min(axis=0).sum()) < _ZOOM_BELOW * room:
            step = max(
                size * 10.0**power for size in (1, 2, 5) for power in range(-9, 0) if size * 10.0**power <= side / 70
            )
            lowest[free] = (step * (np.floor(measured[:, free].min(axis=0) / step + 1e-6) - 2)).clip(0)
        side = 1 - lowest.sum()
        return cls(components, free, lowest, side, max(1, round(side / step)))

    @property
    def axes(self) -> list[str]:
        return [self.components[index] for index in self.free]

    @property
    def total(self) -> float:
        """The percent that the free components share."""
        return round(100 * (self.side + self.lowest[self.free].sum()), 6)

    @property
    def corners(self) -> np.ndarray:
        """In percent along the axes."""
        return 100 * (self.lowest[self.free] + self.side * np.eye(len(self.free)))

    def blends(self) -> np.ndarray:
        firsts = np.indices([self.steps + 1] * (len(self.free) - 1)).reshape(len(self.free) - 1, -1).T
        grid = np.c_[firsts, self.steps - firsts.sum(axis=1)][firsts.sum(axis=1) <= self.steps]
        fractions = np.tile(self.lowest, (len(grid), 1))
        fractions[:, self.free] += grid * self.side / self.steps
        return fractions

    def showing(self, blends: np.ndarray) -> np.ndarray:
        """Those that lie on it, in percent along its axes."""
        above = blends - self.lowest
        is_on = (np.abs(np.delete(above, self.free, axis=1)) <= min(0.01, self.side / 50)).all(axis=1)
        return 100 * blends[is_on & (above[:, self.free] >= -1e-9).all(axis=1)][:, self.free]


@dataclass(frozen=True)
class TernaryMap:
    model: MixtureModel
    plane: Plane
    table: pd.DataFrame
    is_head_on: bool  # as the measurements were
    setting: str  # the process variables, in words


@verb
def mixture_map(
    model: ModelSource = "default",
    *,
    fix: Any = None,
    at: Any = None,
    angle: float = 0.0,
    classes: bool = False,
    whole: bool = False,
) -> Result:
    """Predictions over a triangle of three components, or a curve for two.

    The steps are 1%. Where the measured blends span under half of it, the map closes in on them, in finer steps.

    Args:
        model: As for `color`, and so are `at` and `angle`.
        fix: With more than three components, hold the others at a percentage: "D=10,E=5".
        classes: In a picture, show the seven colour classes, and not true colour.
        whole: Never close in.

    Example:
        >>> len(lcdesign.mixture_map())
        5151
    """
    ternary = ternary_map(model, fix, at, angle, whole)
    return Result([ternary.table], report="blends.ternary_map", subject=(ternary, classes))


def ternary_map(source: ModelSource, fix: Any, at: Any, angle: float, whole: bool = False) -> TernaryMap:
    model = MixtureModel.named(source)
    names, fixed = model.components, held_shares(fix, model.components)
    if (free := len(names) - len(fixed)) not in (2, 3):
        shares = 100 * model.region.measured.mean(axis=0)
        advice = ",".join(f"{name}={share:.3g}" for name, share in zip(names[3:], shares[3:]))
        raise InputError(
            f"a map needs two or three free components, not {free}" + (f"; set `fix` to {advice}" if advice else "")
        )
    is_colour = is_colour_model(model)
    if angle and not is_colour:
        raise InputError(f"`angle` applies to a wavelength, and this model predicts {model.response}")
    plane = Plane.of(names, fixed, None if whole else np.r_[model.region.measured, model.region.blank])
    blends = plane.blends()
    table = color(blends, model, angle=angle, at=at) if is_colour else mixture_predict(blends, model, at=at)
    if len(table) > len(blends):
        raise InputError("a map is for one value of each process variable, so `at` cannot be a range")
    setting = in_words(model.variables, model.inputs(blends[:1], at)[0, len(names) :])
    return TernaryMap(model, plane, table, not angle, setting)

"""`lcdesign.mixture_map`: predictions over a triangle of three components, at 1% steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.formulation.blends import named_parts
from lcdesign.formulation.model import MixtureModel
from lcdesign.formulation.prediction import ModelSource, color, is_colour_model, mixture_predict
from lcdesign.results import Result, verb


@dataclass(frozen=True)
class TernaryMap:
    model: MixtureModel
    axes: list[str]  # top, left, right
    total: float  # the percent that the three share
    table: pd.DataFrame
    measured: np.ndarray  # blends on this triangle, in percent along its axes
    blank: np.ndarray


@verb
def mixture_map(
    model: ModelSource = "default",
    *,
    fix: Any = None,
    at: float | str | None = None,
    angle: float = 0.0,
    classes: bool = False,
) -> Result:
    """Predictions over a triangle of three components, at 1% steps.

    Args:
        model: As for `color`, and so are `at` and `angle`.
        fix: With more than three components, hold the others at a percentage: "D=10,E=5".
        classes: In a picture, show the seven colour classes, and not true colour.

    Example:
        >>> len(lcdesign.mixture_map())
        5151
    """
    ternary = ternary_map(model, fix, at, angle)
    return Result([ternary.table], report="blends.ternary_map", subject=(ternary, classes))


def ternary_map(
    source: ModelSource, fix: str | Mapping[str, float] | None, at: float | str | None, angle: float
) -> TernaryMap:
    model = MixtureModel.named(source)
    names = model.components
    text = ";".join(f"{name}={share}" for name, share in fix.items()) if isinstance(fix, Mapping | pd.Series) else fix
    fixed = {index: to_number(share) / 100 for index, share in (named_parts(text, names) if text else {}).items()}
    free = [index for index in range(len(names)) if index not in fixed]
    if len(free) != 3:
        shares = 100 * model.region.measured.mean(axis=0)
        advice = ",".join(f"{name}={share:.0f}" for name, share in zip(names[3:], shares[3:]))
        raise InputError(
            f"a map needs three free components, not {len(free)}" + (f"; set `fix` to {advice}" if advice else "")
        )
    room = 1 - sum(fixed.values())
    if not (room > 0 and all(share >= 0 for share in fixed.values())):
        raise InputError("fixed components are percentages, and must sum to less than 100")
    steps = max(1, round(100 * room))
    grid = np.array([(top, left, steps - top - left) for top in range(steps + 1) for left in range(steps + 1 - top)])
    fractions = np.empty((len(grid), len(names)))
    fractions[:, free], fractions[:, list(fixed)] = grid * room / steps, list(fixed.values())
    is_colour = is_colour_model(model)
    if angle and not is_colour:
        raise InputError(f"`angle` applies to a wavelength, and this model predicts {model.response}")
    table = color(fractions, model, angle=angle, at=at) if is_colour else mixture_predict(fractions, model, at=at)

    def on_triangle(blends: np.ndarray) -> np.ndarray:
        return 100 * blends[(np.abs(blends[:, list(fixed)] - list(fixed.values())) <= 0.01).all(axis=1)][:, free]

    axes = [names[index] for index in free]
    return TernaryMap(
        model, axes, 100 * room, table, on_triangle(model.region.measured), on_triangle(model.region.blank)
    )

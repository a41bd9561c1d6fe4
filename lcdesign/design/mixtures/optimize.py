"""`lcdesign.mixture_optimize`: recipes that meet a goal over several mixture models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.goals import Goal
from lcdesign.design.judging import MERITS, Judgement, judge
from lcdesign.design.mixtures.responses import Responses
from lcdesign.errors import InputError
from lcdesign.files.inputs import is_file, listed
from lcdesign.formulation.bounds import Bounds
from lcdesign.formulation.prediction import ModelSource, colour_columns, is_colour_model
from lcdesign.formulation.recipes import as_printed, candidates, distinct, recipe_columns
from lcdesign.formulation.ternary import Plane
from lcdesign.quantities import WAVELENGTH
from lcdesign.results import Estimate, Result, verb

SURE = 0.9  # a max or min is pushed only as far as leaves this chance for the rest
_ON_AIM = 0.2  # of how near "=" must come
_STRIDES = (0.1, 0.03, 0.01, 0.003)  # of the measured ranges
_MOST_RECIPES = 50


@dataclass(frozen=True)
class Search:
    responses: Responses
    goal: Goal
    limits: Bounds

    @property
    def count(self) -> int:
        return len(self.responses.components)

    def judged(self, points: np.ndarray) -> Judgement:
        return judge(self.goal, self.responses.facts(points))

    def allows(self, points: np.ndarray) -> np.ndarray:
        allowed = self.limits.allow(points[:, : self.count])
        allowed[allowed] = self.responses.are_inside(points[allowed])
        return allowed

    def off_aim(self, points: np.ndarray) -> np.ndarray:
        """A column for each aim, in units of how near it must come."""
        off = [
            (self.responses.value(name, points) - aim) / self.responses.near(name)
            for name, aim in self.goal.aims.items()
        ]
        return np.nan_to_num(np.reshape(off, (len(off), len(points))).T, nan=1e3)

    def aimed(self, points: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Newton's steps along `axes`, to the nearest blends that hit every aim."""
        if not self.goal.aims:
            return points
        for _ in range(4):
            off = self.off_aim(points)
            slopes = np.stack([self.off_aim(points + 1e-4 * axis) - off for axis in axes], axis=2) / 1e-4
            inverse = np.linalg.inv(slopes @ slopes.mT + 1e-6 * np.eye(off.shape[1]))
            points = points - (slopes.mT @ inverse @ off[:, :, None])[:, :, 0].clip(-0.5, 0.5) @ axes
        return points

    def ranks(self, points: np.ndarray) -> np.ndarray:
        """0 for the best. Those that hit the aims come first, unless others are clearly likelier."""
        judged = self.judged(points)
        best, is_on_aim = judged.chance.max(), (np.abs(self.off_aim(points)) <= _ON_AIM / 4).all(axis=1)
        is_on_aim &= judged.chance >= min(SURE, 0.8 * best)
        sure = min(SURE, 0.98 * judged.chance[is_on_aim].max() if is_on_aim.any() else 0.98 * best)
        merits = judged.merits(max(sure, 1e-3))
        return np.lexsort((*merits[MERITS[::-1]].to_numpy().T, is_on_aim))[::-1].argsort()

    def printed(self, points: np.ndarray) -> np.ndarray:
        """Rounded no further than keeps each value."""
        settings, names = points[:, self.count :], list(self.responses.numbers)
        before = self.judged(points)

        def will_do(fractions: np.ndarray) -> np.ndarray:
            after = self.judged(np.c_[fractions, settings])
            kept = [
                np.abs(after.facts.numbers[name].value - before.facts.numbers[name].value)
                <= _ON_AIM / 2 * self.responses.near(name)
                for name in names
            ]
            is_as_likely = after.chance >= np.where(before.chance >= SURE, SURE, 0).clip(before.chance - 0.01)
            return np.all([*kept, is_as_likely, self.allows(np.c_[fractions, settings])], axis=0)

        fractions = as_printed(points[:, : self.count], will_do)
        return np.c_[fractions, settings][~np.isnan(fractions[:, 0])]


@dataclass(frozen=True)
class Overlay:
    search: Search
    plane: Plane  # through the best recipe
    recipes: np.ndarray

    def points(self) -> np.ndarray:
        blends = self.plane.blends()
        return np.c_[blends, np.tile(self.recipes[0, self.search.count :], (len(blends), 1))]


@verb
def mixture_optimize(
    models: ModelSource | Sequence[ModelSource],
    goal: str,
    *,
    bounds: Any = None,
    at: Any = None,
    grams: float | None = None,
    top: int = 3,
) -> Result:
    """Recipes that meet a goal over several mixture models, inside what all of them measured, the likeliest first.

    Args:
        models: Saved models of the same components, each of another response.
        goal: Such as "wavelength = 560, clearing > 65, min viscosity". A colour's name or a class will do too.
        bounds: Limits in percent, such as "A=10-30".
        at: The process variables, as for `color`. Those that it leaves open, or gives a range for, are sought too.
        grams: Also give the masses to weigh for a batch of this many grams.
        top: How many recipes.

    Example:
        >>> lcdesign.mixture_optimize("default", "wavelength = 540", top=1)["color"].tolist()
        ['green']
    """
    if not 1 <= top <= _MOST_RECIPES:
        raise InputError(f"`top` must be from 1 to {_MOST_RECIPES}")
    given: list[Any] = list(models) if isinstance(models, list | tuple) else [models]
    sources = [part for one in given for part in (listed(one) if isinstance(one, str) and not is_file(one) else [one])]
    responses = Responses.of(sources)
    wanted, notes = responses.goal(goal)
    search = Search(responses, wanted, Bounds.parse(bounds, responses.components))
    recipes, tried = _best(search, at, top)
    judged, first = search.judged(recipes), next(iter(responses.models.values()))
    table = recipe_columns(first, recipes[:, : search.count], grams)
    for variable, values in zip(responses.variables, recipes[:, search.count :].T):
        table[variable.name] = variable.decoded(variable.encoded(values))
    table |= _predictions(responses, recipes) | judged.columns()
    lines = search.judged(tried).statements("blend in the measured region") + notes
    lines += [
        f"The model of {name} has no intervals, so any limit on it counts as doubtful."
        for name, model in responses.numbers.items()
        if not model.fit.conformal and name in wanted.quantities
    ]
    spans = np.ptp(first.region.measured, axis=0) * (search.limits.upper > search.limits.lower)
    held = {
        int(index): recipes[0, index]
        for index in np.argsort(-spans, kind="stable")[3 if (spans > 0).sum() > 2 else 2 :]
    }
    overlay = Overlay(search, Plane.of(responses.components, held, first.region.measured), recipes)
    return Result([pd.DataFrame(table)], lines, "blends.overlay", (overlay, lines))


def _predictions(responses: Responses, recipes: np.ndarray) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, model in responses.models.items():
        inputs = responses.inputs(model, recipes)
        if model.fit.labels:
            table[name] = np.take(model.fit.labels, model.fit.estimate(inputs)[0].astype(int))
            continue
        table |= Estimate(*model.fit.estimate(inputs)).rounded(model.digits - 1).columns(name)
        if name == WAVELENGTH.name and is_colour_model(model):
            table |= {column: colour_columns(model, inputs)[0][column] for column in ("color", "hex")}
    return table


def _best(search: Search, at: Any, top: int) -> tuple[np.ndarray, np.ndarray]:
    """Random blends first, and then ever smaller steps from the best distinct ones. Also gives all that were tried."""
    rng, first = np.random.default_rng(0), next(iter(search.responses.models.values()))
    blends = candidates(first, search.limits, rng, 6000)
    points = np.c_[blends, search.responses.settings(at, len(blends), rng)]
    points = points[search.allows(points)]
    if not len(points):
        raise InputError("nothing within these bounds and conditions lies in the region that all the models measured")
    # The directions in which the allowed blends differ, so that a step keeps the total and what is fixed.
    _, spread, directions = np.linalg.svd(points[:, : search.count] - points[0, : search.count], full_matrices=False)
    axes = (directions * spread[:, None] / len(points) ** 0.5)[spread > 1e-7]
    axes = np.pad(axes, ((0, 0), (0, len(search.responses.variables))))
    for stride in (0, *_STRIDES) if len(axes) else ():
        ranks = search.ranks(points)
        starts = points[distinct(points[:, : search.count], ranks, 2 * top + 4, first)].repeat(
            600 // (top + 2) + 10, axis=0
        )
        moved = (
            starts + 3 * stride * rng.normal(size=(len(starts), len(axes))) @ axes if stride else points[ranks < 1500]
        )
        moved = search.aimed(moved, axes)
        points = np.r_[points, moved[search.allows(moved)]]
    ranks = search.ranks(points)
    leaders = points[distinct(points[:, : search.count], ranks, 3 * top + 6, first)]
    printed = search.printed(leaders)
    printed = printed if len(printed) else leaders
    chance = search.judged(printed).chance
    # A worse recipe is worth showing only if it comes near the best.
    return printed[chance >= min(0.5, chance[0] / 2)][:top], points

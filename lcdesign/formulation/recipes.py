"""`lcdesign.color_target`: recipes for a wanted colour, inside the measured region."""

from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import typed_value
from lcdesign.files.numbers import plain
from lcdesign.formulation import colour
from lcdesign.formulation.blends import blend_text
from lcdesign.formulation.bounds import Bounds, rounded
from lcdesign.formulation.component_columns import check_grams
from lcdesign.formulation.models import process
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.play import MEANING, RED_START_NM, colour_play, thermometer
from lcdesign.formulation.prediction import ModelSource, colour_columns, estimate
from lcdesign.formulation.targets import wanted_nm
from lcdesign.quantities import TEMPERATURE
from lcdesign.results import Result, verb

_TOLERANCE_NM = 1.5
_SLIP_OF_BATCH = 0.002  # on each component: 10 mg in 5 g
_SLIP_OF_ADDITIVE = 0.01  # of its own mass, since a small amount is weighed with more care: 1 mg in 100 mg
_ADDITIVE_BELOW = 0.1  # of the median measured blend
_APART = 0.08  # distinct recipes differ by this much in some component, or by less in a small region
_PRINTED_NM, _MOST_DECIMALS = 1.0, 4


@verb
def color_target(
    target: float | str | None = None,
    model: ModelSource = "default",
    *,
    red_start: float | str | None = None,
    bounds: Any = None,
    grams: float | None = None,
    top: int = 3,
    angle: float = 0.0,
    at: Any = None,
    refractive_index: float = colour.REFRACTIVE_INDEX,
) -> Result:
    """Recipes for a colour, inside the measured region, the surest first.

    Args:
        target: A wavelength, in nm unless it has a unit, a colour name, or a hex colour such as "#00a0ff".
        model: As for `color`, and so are `angle`, `at` and `refractive_index`.
        red_start: In place of a target, the temperature at which the colour play is to start.
        bounds: Limits in percent, such as "CC=10-30".
        grams: Also give the masses to weigh for a batch of this many grams.
        top: How many recipes.

    Example:
        >>> lcdesign.color_target(550, top=1)["color"].tolist()
        ['green']
    """
    loaded = MixtureModel.named(model)
    if top < 1:
        raise InputError("`top` must be above zero")
    if (target is None) == (red_start is None):
        raise InputError("give one of `target` and `red_start`")
    if red_start is not None:
        variable, written = thermometer(loaded).variable, process.stated(loaded.variables, at)
        if variable.name in written or np.isnan(celsius := typed_value(red_start, TEMPERATURE)):
            raise InputError("`red_start` is one temperature, and `at` then sets only the other variables")
        target, at = RED_START_NM, written | {variable.name: f"{celsius} °C"}
    assert target is not None
    factor, limits = colour.oblique_factor(angle, refractive_index), Bounds.parse(bounds, loaded.components)
    colour_columns(loaded, loaded.inputs(loaded.region.measured[:1], at), factor)  # refuses a model of something else

    def seen(fractions: np.ndarray, inside_only: bool = True) -> np.ndarray:
        return estimate(loaded, loaded.inputs(fractions, at), inside_only)[0] * factor

    rng, notes = np.random.default_rng(0), list[str]()
    pool = candidates(loaded, limits, rng)
    values = seen(pool)[0]
    pool, values = pool[~np.isnan(values)], values[~np.isnan(values)]
    if not len(pool):
        nothing = InputError("nothing within these bounds and conditions lies in the measured region")
        raise nothing if red_start is None else _no_such_start(loaded, limits, at, factor, red_start)
    if loaded.fit.labels:
        pool = np.unique(rounded(pool, 1000), axis=0)
        pool = pool[limits.allow(pool) & ~np.isnan(seen(pool)[0])]
        values = seen(pool)[0]
        recipes, risk, weighing = _in_class(str(target), [label.lower() for label in loaded.fit.labels], pool, values)
    else:
        try:
            wanted, notes = wanted_nm(target, values.min(), values.max())
        except InputError as error:
            raise error if red_start is None else _no_such_start(loaded, limits, at, factor, red_start) from None
        recipes = _on_contour(wanted, pool, values, limits, seen, rng)
        if red_start is not None and not len(recipes := _falling(recipes, loaded, at)):
            raise _no_such_start(loaded, limits, at, factor, red_start)
        _, low, high = seen(recipes)
        weighing = _weighing_shift(recipes, loaded, seen)
        risk = np.hypot(np.nan_to_num(high - low) / 2, weighing)
    best = distinct(recipes, risk, top, loaded)
    inputs = loaded.inputs(recipes[best], at)
    table = recipe_columns(loaded, recipes[best], grams) | colour_columns(loaded, inputs, factor, refractive_index)[0]
    notes.append(_weighing_in_words(loaded))
    if red_start is not None:
        table |= colour_play(loaded, inputs, factor)
        notes.append(MEANING)
    table |= {"weighing_shift_nm": weighing[best].round(1), "in_domain": True}
    return Result([pd.DataFrame(table)], notes)


def _falling(recipes: np.ndarray, model: MixtureModel, at: Any) -> np.ndarray:
    """A peak that rises through red on warming starts no colour play."""
    inputs, sweep = model.inputs(recipes, at), thermometer(model)
    warmer = inputs.copy()
    warmer[:, sweep.column] += sweep.values[1] - sweep.values[0]
    return recipes[model.fit.estimate(warmer)[0] < model.fit.estimate(inputs)[0]]


def _no_such_start(model: MixtureModel, limits: Bounds, at: Any, factor: float, asked: Any) -> InputError:
    some = candidates(model, limits, np.random.default_rng(0), 300)
    starts = colour_play(model, model.inputs(some, at), factor)["red_start_c"]
    reach = (
        f"; these blends start from {np.nanmin(starts):.1f} to {np.nanmax(starts):.1f} °C"
        if (starts > -300).any()
        else "; no measured blend's peak falls through red as it warms"
    )
    return InputError(f"a red start at {asked} is out of reach{reach}")


def candidates(model: MixtureModel, limits: Bounds, rng: np.random.Generator, count: int = 20_000) -> np.ndarray:
    """Blends within the limits, most of them in the measured region too."""
    region = model.region
    count = count if region.facets is not None or len(model.components) == 2 else min(count, 2000)
    within = limits.within(region.measured)
    pool = np.r_[region.sample(count, rng), within.sample(count, rng), within.sample(50, rng, corners=True)]
    return pool[limits.allow(pool)]


def as_printed(recipes: np.ndarray, will_do: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Each with the fewest decimals of a percent at which it still will do. NaN for those that never will."""
    printed = np.full(recipes.shape, np.nan)
    for decimals in range(_MOST_DECIMALS, 0, -1):
        shorter = rounded(recipes, 100 * 10**decimals)
        printed = np.where(will_do(shorter)[:, None], shorter, printed)
    return printed


def recipe_columns(model: MixtureModel, recipes: np.ndarray, grams: float | None) -> dict[str, Any]:
    check_grams(grams, model.card.get("basis", ""))
    table: dict[str, Any] = {"blend": [blend_text(recipe) for recipe in recipes]}
    table |= dict(zip(model.components, (100 * recipes.T).round(_MOST_DECIMALS)))
    return table | {f"{name}_g": (grams * own).round(9) for name, own in zip(model.components, recipes.T) if grams}


def _on_contour(
    wanted: float, pool: np.ndarray, values: np.ndarray, limits: Bounds, seen: Callable, rng: np.random.Generator
) -> np.ndarray:
    """Bisect between blends on either side of the target, and round each no further than still hits it."""
    below, above = pool[values < wanted], pool[values >= wanted]
    pool = pool[np.abs(values - wanted) <= _TOLERANCE_NM]
    if len(below) and len(above):
        below, above = rng.choice(below, 1500), rng.choice(above, 1500)
        for _ in range(18):
            middle = (below + above) / 2
            is_below = (seen(middle, False)[0] < wanted)[:, None]
            below, above = np.where(is_below, middle, below), np.where(is_below, above, middle)
        pool = np.r_[above, pool]
    for tolerance in (_PRINTED_NM, _TOLERANCE_NM):
        will_do = partial(_hits, wanted, tolerance, limits, seen)
        # A tree's steps, or the end of the reach, may leave no exact solution.
        exact = pool[np.abs(seen(pool)[0] - wanted) <= (0.01 if tolerance == _PRINTED_NM else tolerance)]
        if not np.isnan(printed := as_printed(exact, will_do)).all():
            return np.unique(printed[~np.isnan(printed[:, 0])], axis=0)
    nearest = values[np.abs(values - wanted).argmin()]
    raise InputError(
        f"no blend is predicted at {plain(wanted)} nm; the nearest that this model reaches is {nearest:.1f} nm"
    )


def _hits(wanted: float, tolerance: float, limits: Bounds, seen: Callable, recipes: np.ndarray) -> np.ndarray:
    return limits.allow(recipes) & (np.abs(seen(recipes)[0] - wanted) <= tolerance)


def _are_additives(model: MixtureModel) -> np.ndarray:
    return np.median(model.region.measured, axis=0) < _ADDITIVE_BELOW


def _weighing_in_words(model: MixtureModel) -> str:
    slips = f"each component is off by {_SLIP_OF_BATCH:.1%} of the batch"
    if additives := " or ".join(compress(model.components, _are_additives(model))):
        slips += f", but {additives} by at most {_SLIP_OF_ADDITIVE:.0%} of its own mass"
    return f"weighing_shift_nm is how far the peak moves if {slips}."


def _weighing_shift(recipes: np.ndarray, model: MixtureModel, seen: Callable) -> np.ndarray:
    """How far the peak moves when each component is weighed wrongly, independently of the others."""
    slips = np.where(_are_additives(model), _SLIP_OF_ADDITIVE * recipes, np.inf).clip(max=_SLIP_OF_BATCH)
    weighed = (recipes + slips * component for component in np.eye(recipes.shape[1]))
    moved = [seen(masses / masses.sum(axis=1, keepdims=True), False)[0] for masses in weighed]
    return np.linalg.norm(moved - seen(recipes, False)[0], axis=0)


def _in_class(
    name: str, labels: list[str], pool: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A class tree has no wavelength, so the surest recipe is the one furthest from any other class."""
    from scipy.spatial import KDTree

    reachable = [labels[int(code)] for code in np.unique(codes) if labels[int(code)] in colour.VISIBLE]
    if name.lower() not in reachable:
        raise InputError(f"{name} is out of reach; this class tree gives {', '.join(reachable)}, and no wavelengths")
    hits = codes == labels.index(name.lower())
    margin = KDTree(pool[~hits]).query(pool[hits])[0] if not hits.all() else np.zeros(len(pool))
    return pool[hits], -margin, np.full(hits.sum(), np.nan)


def distinct(recipes: np.ndarray, risk: np.ndarray, count: int, model: MixtureModel) -> list[int]:
    apart = min(_APART, np.ptp(model.region.measured, axis=0).max() / 6)
    chosen: list[int] = []
    open_rows = np.argsort(risk, kind="stable")
    while len(open_rows) and len(chosen) < count:
        chosen.append(int(open_rows[0]))
        open_rows = open_rows[np.abs(recipes[open_rows] - recipes[chosen[-1]]).max(axis=1) >= apart]
    return chosen

"""`lcdesign.color_target`: recipes for a wanted colour, inside the measured region."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import typed_value
from lcdesign.files.numbers import plain
from lcdesign.formulation import colour
from lcdesign.formulation.blends import blend_text
from lcdesign.formulation.bounds import Bounds, rounded
from lcdesign.formulation.model import MixtureModel
from lcdesign.formulation.prediction import ModelSource, colour_columns, estimate
from lcdesign.quantities import WAVELENGTH
from lcdesign.results import Result, verb

_TOLERANCE_NM = 1.5
_WEIGHING_ERROR = 0.002  # of the batch, on each component: 10 mg in 5 g
_APART = 0.08  # distinct recipes differ by this much in some component


@verb
def color_target(
    target: float | str,
    model: ModelSource = "default",
    *,
    bounds: Any = None,
    grams: float | None = None,
    top: int = 3,
    angle: float = 0.0,
    at: float | str | None = None,
    refractive_index: float = colour.REFRACTIVE_INDEX,
) -> Result:
    """Recipes for a colour, inside the measured region, the surest first.

    Args:
        target: A wavelength, in nm unless it has a unit, or a colour name.
        model: As for `color`, and so are `angle`, `at` and `refractive_index`.
        bounds: Limits in percent, such as "CC=10-30".
        grams: Also give the masses to weigh for a batch of this many grams.
        top: How many recipes.

    Example:
        >>> lcdesign.color_target(550, top=1)["color"].tolist()
        ['green']
    """
    loaded = MixtureModel.named(model)
    if top < 1 or (grams is not None and not 0 < grams < np.inf):
        raise InputError("`top` and `grams` must be above zero")
    factor, limits = colour.oblique_factor(angle, refractive_index), Bounds.parse(bounds, loaded.components)
    colour_columns(loaded, loaded.inputs(loaded.region.measured[:1], at), factor)  # refuses a model of something else

    def seen(fractions: np.ndarray, inside_only: bool = True) -> np.ndarray:
        return estimate(loaded, loaded.inputs(fractions, at), inside_only)[0] * factor

    rng = np.random.default_rng(0)
    count = 20_000 if loaded.region.facets is not None else 2000
    pool = np.r_[loaded.region.sample(count, rng), limits.sample(count, rng), limits.sample(50, rng, corners=True)]
    pool = np.unique(rounded(pool, 1000), axis=0)
    pool = pool[limits.allow(pool)]
    values = seen(pool)[0]
    pool, values = pool[~np.isnan(values)], values[~np.isnan(values)]
    if not len(pool):
        raise InputError("nothing within these bounds and conditions lies in the measured region")
    if loaded.fit.labels:
        recipes, risk, weighing = _in_class(str(target), [label.lower() for label in loaded.fit.labels], pool, values)
    else:
        wanted = _wanted_nm(target, values.min(), values.max())
        recipes = _on_contour(wanted, pool, values, limits, seen, rng)
        _, low, high = seen(recipes)
        weighing = _weighing_shift(recipes, seen)
        risk = np.hypot(np.nan_to_num(high - low) / 2, weighing)
    best = _distinct(recipes, risk, top)
    columns, _ = colour_columns(loaded, loaded.inputs(recipes[best], at), factor, refractive_index)
    table: dict[str, Any] = {"blend": [blend_text(recipe) for recipe in recipes[best]]}
    table |= dict(zip(loaded.components, (100 * recipes[best].T).round(1)))
    if grams:
        table |= {f"{name}_g": (grams * share).round(9) for name, share in zip(loaded.components, recipes[best].T)}
    table |= columns | {"weighing_shift_nm": weighing[best].round(1), "in_domain": True}
    note = (
        f"weighing_shift_nm is how far the peak moves if each component is off by {_WEIGHING_ERROR:.1%} of the batch."
    )
    return Result([pd.DataFrame(table)], [note])


def _wanted_nm(target: float | str, least: float, most: float) -> float:
    wanted = typed_value(target, WAVELENGTH)
    if np.isnan(wanted) and any(map(str.isdigit, str(target))):
        raise InputError(f"the target is one wavelength, such as 550, or a colour's name; {target!r} is neither")
    if np.isnan(wanted):
        name = choose({"purple": "violet"}.get(str(target).lower(), str(target)), colour.NAMES, "colour")
        edges = [0, *colour.EDGES_NM, np.inf]
        low, high = max(edges[colour.NAMES.index(name)], least), min(edges[colour.NAMES.index(name) + 1], most)
        typical = colour.typical_nm(name) if name in colour.VISIBLE else np.nan
        wanted = typical if low <= typical <= high else (low + high) / 2 if low < high else np.nan
    if not least - _TOLERANCE_NM <= wanted <= most + _TOLERANCE_NM:
        span = colour.span_name(*colour.band(np.array([least, most])))
        raise InputError(f"{target} is out of reach; these blends reflect from {least:.0f} to {most:.0f} nm ({span})")
    return wanted


def _on_contour(
    wanted: float, pool: np.ndarray, values: np.ndarray, limits: Bounds, seen: Callable, rng: np.random.Generator
) -> np.ndarray:
    """Bisect between blends on either side of the target, then keep those that still hit it once rounded."""
    below, above = pool[values < wanted], pool[values >= wanted]
    if len(below) and len(above):
        below, above = rng.choice(below, 1500), rng.choice(above, 1500)
        for _ in range(14):
            middle = (below + above) / 2
            is_below = (seen(middle, False)[0] < wanted)[:, None]
            below, above = np.where(is_below, middle, below), np.where(is_below, above, middle)
        pool = np.unique(np.r_[pool[np.abs(values - wanted) <= _TOLERANCE_NM], rounded(above, 1000)], axis=0)
        pool = pool[limits.allow(pool)]
    misses = np.nan_to_num(np.abs(seen(pool)[0] - wanted), nan=np.inf)
    if misses.min(initial=np.inf) > _TOLERANCE_NM:
        nearest = values[np.abs(values - wanted).argmin()]
        raise InputError(
            f"no blend is predicted at {plain(wanted)} nm; the nearest that this model reaches is {nearest:.1f} nm"
        )
    return pool[misses <= (0.5 if (misses <= 0.5).sum() >= 20 else _TOLERANCE_NM)]


def _weighing_shift(recipes: np.ndarray, seen: Callable) -> np.ndarray:
    """How far the peak moves when each component is weighed wrongly, independently of the others."""
    slips = _WEIGHING_ERROR * np.eye(recipes.shape[1])
    moved = [seen((recipes + slip) / (1 + _WEIGHING_ERROR), False)[0] for slip in slips]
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


def _distinct(recipes: np.ndarray, risk: np.ndarray, count: int) -> list[int]:
    chosen: list[int] = []
    open_rows = np.argsort(risk, kind="stable")
    while len(open_rows) and len(chosen) < count:
        chosen.append(int(open_rows[0]))
        open_rows = open_rows[np.abs(recipes[open_rows] - recipes[chosen[-1]]).max(axis=1) >= _APART]
    return chosen

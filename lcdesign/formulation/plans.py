"""`lcdesign.mixture_plan`: which blends to measure."""

from collections.abc import Sequence
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.formulation.bounds import Bounds, rounded
from lcdesign.formulation.component_columns import MAX_COMPONENTS
from lcdesign.formulation.fitting.regression import is_estimable
from lcdesign.formulation.model import MixtureModel
from lcdesign.formulation.prediction import ModelSource
from lcdesign.formulation.region import INSIDE
from lcdesign.formulation.scheffe import ORDERS, design_matrix, scheffe_terms
from lcdesign.results import Result, verb

DESIGNS = ("lattice", "centroid", "d-optimal")
MAX_RUNS = 2000


@verb
def mixture_plan(
    components: Sequence[str] | int = (),
    design: str | None = None,
    *,
    order: str = "quadratic",
    degree: int | None = None,
    runs: int | None = None,
    bounds: Any = None,
    model: ModelSource | None = None,
    grams: float | None = None,
    seed: int = 0,
) -> Result:
    """Which blends to measure, in percent.

    Args:
        components: Their names, or their number.
        design: lattice, centroid or d-optimal.
        order: The model to plan for: linear, quadratic, special-cubic or cubic.
        degree: Steps along each edge of a lattice.
        runs: How many blends, for d-optimal or with a `model`.
        bounds: Limits in percent, such as "A=10-40".
        model: A saved or shipped model, to get the blends that it is least sure of.
        grams: Also give the masses to weigh for a batch of this many grams.
        seed: For the search.

    Example:
        >>> len(lcdesign.mixture_plan(["A", "B", "C"], "centroid"))
        7
    """
    loaded = None if model is None else MixtureModel.named(model)
    if loaded and (components or design):
        raise InputError("a model brings its own components; give either `model`, or components and a design")
    names = [f"x{i + 1}" for i in range(min(components, 99))] if isinstance(components, int) else listed(components)
    names = loaded.components if loaded else names
    if not 2 <= len(set(names)) == len(names) <= MAX_COMPONENTS:
        raise InputError(f"name 2 to {MAX_COMPONENTS} different components, such as COC CC CP, or give `model`")
    if not 1 <= (1 if runs is None else runs) <= MAX_RUNS or (grams is not None and not grams > 0):
        raise InputError(f"`runs` must be from 1 to {MAX_RUNS:,}, and `grams` above zero")
    limits, rng, order = Bounds.parse(bounds, names), np.random.default_rng(seed), choose(order, ORDERS, "order")
    if (loaded and (degree or order != "quadratic")) or (
        degree and (design or ("" if bounds or runs else "lattice")).lower() != "lattice"
    ):
        raise InputError("`degree` goes with a lattice, and neither it nor `order` with a `model`")
    if loaded:
        plan = _next_blends(loaded, limits if bounds else None, runs or 5, rng)
    else:
        design = choose(design or ("d-optimal" if bounds or runs else "lattice"), DESIGNS, "design")
        if design == "d-optimal":
            plan = _d_optimal(limits, order, runs, rng)
        else:
            if order != "quadratic" and (degree or design == "centroid"):
                raise InputError("`order` has no say in a centroid design, or beside `degree`")
            degree = min(ORDERS.index(order) + 1, 3) if degree is None else degree
            plan = lattice(len(names), degree) if design == "lattice" else centroid(len(names))
            plan = limits.lower + plan * (1 - limits.lower.sum())  # lower bounds leave a smaller simplex
            if runs or not limits.allow(plan).all():
                raise InputError(f"a {design} design cannot follow upper bounds or `runs`; set `design` to d-optimal")
    table = {"run": np.arange(1, len(plan) + 1)} | dict(zip(names, (100 * plan.T).round(4)))
    table |= {f"{name}_g": (grams * part).round(4) for name, part in zip(names, plan.T) if grams}
    return Result([pd.DataFrame(table)])


def lattice(n_components: int, degree: int) -> np.ndarray:
    if degree < 1 or comb(n_components + degree - 1, degree) > 5 * MAX_RUNS:
        raise InputError(f"the degree must be at least 1, and give at most {5 * MAX_RUNS:,} blends")
    picks = combinations_with_replacement(range(n_components), degree)
    return np.array([np.bincount(pick, minlength=n_components) for pick in picks]) / degree


def centroid(n_components: int) -> np.ndarray:
    picks = [pick for size in range(1, n_components + 1) for pick in combinations(range(n_components), size)]
    return np.array([np.bincount(pick, minlength=n_components) / len(pick) for pick in picks])


def _candidates(limits: Bounds, rng: np.random.Generator) -> np.ndarray:
    """Corners, points along the lines and faces between them, and some of the inside."""
    corners = np.unique(limits.sample(3000, rng, corners=True).round(9), axis=0)
    mixes = [(0.5, 0.5), (0.2764, 0.7236), (1 / 3, 1 / 3, 1 / 3)]  # 0.2764 is the cubic's best point on an edge
    between = [np.tensordot(mix, rng.choice(corners, (len(mix), 1500)), 1) for mix in mixes]
    pool = np.unique(rounded(np.concatenate([corners, *between, limits.sample(500, rng)]), 10_000), axis=0)
    return pool[limits.allow(pool)]


def _most_informative(rows: np.ndarray, known: np.ndarray, count: int) -> list[int]:
    """Add, one at a time, the row whose prediction is least certain: the one that raises det X'X most."""
    ridge = 1e-9 * np.diag((rows**2).mean(axis=0) + 1e-30)
    whitened = np.linalg.solve(np.linalg.cholesky(known.T @ known + ridge), rows.T).T
    chosen = []
    for _ in range(count):
        variance = np.einsum("ij,ij->i", whitened, whitened)
        chosen.append(int(variance.argmax()))
        direction, most = whitened[chosen[-1]].copy(), variance.max()
        whitened -= np.outer(whitened @ direction * (1 - (1 + most) ** -0.5) / most, direction)
    return chosen


def _d_optimal(limits: Bounds, order: str, runs: int | None, rng: np.random.Generator) -> np.ndarray:
    terms, pool = scheffe_terms(order, len(limits.lower)), _candidates(limits, rng)
    runs = runs or len(terms) + 4
    if runs < len(terms):
        raise InputError(f"the {order} model needs at least {len(terms)} runs")
    if not is_estimable(pool, terms):
        raise InputError(f"these bounds leave too little room for a {order} model; leave out components that are fixed")
    rows = np.linalg.qr(design_matrix(pool, terms))[0]  # the same optimum, better conditioned
    chosen = _most_informative(rows, rows[:0], runs)
    inverse = np.linalg.inv(rows[chosen].T @ rows[chosen])
    variance = np.einsum("ij,ij->i", rows @ inverse, rows)
    for _ in range(10):  # Fedorov's exchange
        before = list(chosen)
        for place, old in enumerate(chosen):
            gains = (1 + variance) * (1 - variance[old]) + (rows @ (inverse @ rows[old])) ** 2
            if gains.max() > 1 + 1e-6:
                chosen[place] = int(gains.argmax())
                for row, sign in ((rows[chosen[place]], 1), (rows[old], -1)):
                    pull = inverse @ row
                    shrink = sign / (1 + sign * row @ pull)
                    inverse, variance = inverse - shrink * np.outer(pull, pull), variance - shrink * (rows @ pull) ** 2
        if chosen == before:
            break
    return pool[sorted(chosen, reverse=True)]


def _next_blends(model: MixtureModel, limits: Bounds | None, runs: int, rng: np.random.Generator) -> np.ndarray:
    """Within the bounds if there are any, which may reach beyond the measured region; otherwise within it."""
    region = model.region
    pool = _candidates(limits, rng) if limits else rounded(region.sample(3000, rng), 1000)
    pool = pool if limits else pool[region.locate(pool) == INSIDE]
    tried = np.r_[region.measured, region.blank]
    is_new = np.all([np.abs(pool - blend).max(axis=1) > 0.02 for blend in tried], axis=0)
    pool = pool[is_new] if is_new.any() else pool
    # One order above the model's, so that the new blends also test its form.
    order = next((order for order in ORDERS if model.chosen.endswith(order)), "cubic")
    terms = scheffe_terms(ORDERS[min(ORDERS.index(order) + 1, 3)], len(model.components))
    chosen: list[np.ndarray] = []
    while len(chosen) < runs and len(pool):
        known = design_matrix(np.r_[region.measured, np.reshape(chosen, (-1, pool.shape[1]))], terms)
        chosen.append(pool[_most_informative(design_matrix(pool, terms), known, 1)[0]])
        pool = pool[np.abs(pool - chosen[-1]).max(axis=1) > 0.02]
    return np.array(chosen)

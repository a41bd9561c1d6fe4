"""`lcdesign.mixture_plan`: which blends to measure."""

from collections.abc import Callable, Sequence
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.formulation.bounds import Bounds, rounded
from lcdesign.formulation.component_columns import MAX_COMPONENTS, check_grams
from lcdesign.formulation.fitting.regression import is_estimable
from lcdesign.formulation.models import process as processes
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.models.process import Variable
from lcdesign.formulation.models.region import BEYOND_RESPONSE, INSIDE, NEAR_BLANK
from lcdesign.formulation.models.scheffe import ORDERS, Terms, design_matrix, scheffe_terms
from lcdesign.formulation.prediction import ModelSource
from lcdesign.learn.validation import group_codes
from lcdesign.results import Result, verb

DESIGNS = ("lattice", "centroid", "d-optimal")
MAX_RUNS = 2000
_MOST_CANDIDATES = 20_000
_MOST_LEVERAGE = 0.98
_MOST_SPACED = 200  # runs; keeping more apart is slow
_NEW = 0.1  # of a component's range: a blend nearer to another than this tests nothing


@verb
def mixture_plan(
    components: Sequence[str] | int = (),
    design: str | None = None,
    *,
    order: str = "quadratic",
    degree: int | None = None,
    runs: int | None = None,
    bounds: Any = None,
    host: str | None = None,
    process: Any = None,
    model: ModelSource | None = None,
    grams: float | None = None,
    seed: int = 0,
) -> Result:
    """Which blends to measure, in percent and in random order. By default there are enough to test the model.

    `attrs` has the plan's `d_efficiency` and `g_efficiency`, in percent of the best possible.

    Args:
        components: Their names, or their number.
        design: lattice, centroid or d-optimal.
        order: The model to plan for: linear, quadratic, special-cubic or cubic.
        degree: Steps along each edge of a lattice.
        runs: How many blends, for d-optimal or with a `model`.
        bounds: Limits in percent, such as "A=10-40".
        host: One more component, which makes up the rest.
        process: Up to three variables, as "temperature=20-40, cell=glass/PET".
        model: A saved or shipped model, to get the blends that it is least sure of.
        grams: Also give the masses to weigh for a batch of this many grams.
        seed: For the search and the order.

    Example:
        >>> len(lcdesign.mixture_plan(["A", "B", "C"], "centroid"))
        7
    """
    loaded = None if model is None else MixtureModel.named(model)
    if loaded and (components or design or host or process):
        raise InputError("a model brings its own components; give either `model`, or components and a design")
    names = [f"x{i + 1}" for i in range(min(components, 99))] if isinstance(components, int) else listed(components)
    names = loaded.components if loaded else [*([host] if host and host not in names else []), *names]
    variables = loaded.variables if loaded else processes.planned(process)
    if len({"run", *names, *(one.name for one in variables)}) < len(set(names)) + len(variables) + 1:
        raise InputError("each component and process variable needs a name of its own, other than run")
    if not 2 <= len(set(names)) == len(names) <= MAX_COMPONENTS:
        raise InputError(f"name 2 to {MAX_COMPONENTS} different components, such as COC CC CP, or give `model`")
    if not 1 <= (1 if runs is None else runs) <= MAX_RUNS:
        raise InputError(f"`runs` must be from 1 to {MAX_RUNS:,}")
    check_grams(grams, loaded.card.get("basis", "") if loaded else "")
    limits, rng, order = Bounds.parse(bounds, names), np.random.default_rng(seed), choose(order, ORDERS, "order")
    if (loaded and (degree or order != "quadratic")) or (
        degree and (design or ("" if bounds or runs else "lattice")).lower() != "lattice"
    ):
        raise InputError("`degree` goes with a lattice, and neither it nor `order` with a `model`")
    if host and any(high == 1 for name, high in zip(names, limits.upper) if name != host):
        raise InputError(f"beside a `host`, give `bounds` for each other component, such as {names[-1]}=1-5")
    notes, attrs = list[str](), dict[str, int]()
    if loaded:
        plan = _next_blends(loaded, limits if bounds else None, runs or 5, rng)
    else:
        terms, pool = scheffe_terms(order, len(names), variables), _crossed(_candidates(limits, rng), variables, rng)
        is_free = bounds or runs or (variables and not degree)
        if (design and choose(design, DESIGNS, "design") == "d-optimal") or (not design and is_free):
            plan = _d_optimal(pool, terms, order, runs)
        else:
            plan = _classical(len(names), (design or "").lower(), order, degree)
            plan = _crossed(limits.lower + plan * (1 - limits.lower.sum()), variables)  # a smaller simplex
            if runs or not limits.allow(plan[:, : len(names)]).all():
                raise InputError(f"a {design} design cannot follow upper bounds or `runs`; set `design` to d-optimal")
        if not (design or degree or runs) or (not runs and (design or "").lower() == "d-optimal"):
            plan = _made_testable(plan, pool, terms, len(names))
        notes, attrs = _judged(plan, pool, terms, len(names), order)
        plan = rng.permutation(plan)
    fractions = plan[:, : len(names)]
    table = {"run": np.arange(1, len(plan) + 1)} | dict(zip(names, (100 * fractions.T).round(4)))
    table |= processes.decoded(variables, plan[:, len(names) :])
    table |= {f"{name}_g": (grams * part).round(6 if host else 4) for name, part in zip(names, fractions.T) if grams}
    return Result([pd.DataFrame(table)], notes, attrs=attrs)


def _classical(count: int, design: str, order: str, degree: int | None) -> np.ndarray:
    """Unless one is asked for by name, a lattice with the centroid and the points halfway from it to each corner."""
    if order != "quadratic" and (degree or design == "centroid"):
        raise InputError("`order` has no say in a centroid design, or beside `degree`")
    if design == "centroid":
        return centroid(count)
    plan = lattice(count, min(ORDERS.index(order) + 1, 3) if degree is None else degree)
    if design or degree is not None:
        return plan
    inner = np.r_[np.full((1, count), 1 / count), (np.eye(count) + 1 / count) / 2]
    return np.r_[plan, inner[[np.abs(plan - blend).max(axis=1).min() > 1e-9 for blend in inner]]]


def _crossed(blends: np.ndarray, variables: Sequence[Variable], rng: np.random.Generator | None = None) -> np.ndarray:
    """Each blend at each setting; with `rng`, a sample of those if they are too many to search."""
    for variable in variables:
        settings = variable.encoded(variable.grid())
        blends = np.c_[blends.repeat(len(settings), axis=0), np.tile(settings, (len(blends), 1))]
        if len(blends) > _MOST_CANDIDATES:
            if rng is None:
                raise InputError(f"that design has over {_MOST_CANDIDATES:,} runs; set `design` to d-optimal")
            blends = rng.choice(blends, _MOST_CANDIDATES, replace=False)
    return blends


def _indispensable(plan: np.ndarray, terms: Terms, count: int) -> np.ndarray | None:
    """The rows of a blend without which the model can hardly be fitted, if there is one."""
    blends, basis = group_codes(plan[:, :count].round(9)), np.linalg.qr(design_matrix(plan, terms))[0]
    leverages = [np.linalg.norm(basis[blends == one], 2) ** 2 for one in range(blends.max() + 1)]
    return blends == np.argmax(leverages) if max(leverages) > _MOST_LEVERAGE else None


def _made_testable(plan: np.ndarray, pool: np.ndarray, terms: Terms, count: int) -> np.ndarray:
    """Add new blends, each where one that cannot be spared would leave most unknown."""
    rows, extent = design_matrix(pool, terms), np.ptp(pool[:, :count], axis=0).clip(1e-9)
    is_new, known = np.ones(len(pool), dtype=bool), 0
    for _ in range(2 * len(terms)):
        for blend in plan[known:, :count]:
            is_new &= (np.abs(pool[:, :count] - blend) / extent).max(axis=1) > _NEW
        if (needed := _indispensable(plan, terms, count)) is None or not is_new.any():
            break
        known, others = len(plan), design_matrix(plan[~needed], terms)
        plan = np.r_[plan, pool[is_new][_most_informative(rows[is_new], others, 1)]]
    return plan


def _judged(plan: np.ndarray, pool: np.ndarray, terms: Terms, count: int, order: str) -> tuple[list[str], dict]:
    if not is_estimable(plan, terms):
        return [f"These {len(plan)} runs, in random order, cannot fit the {order} model."], {}
    basis = np.linalg.qr(design_matrix(np.r_[plan, pool], terms))[0]
    information = basis[: len(plan)].T @ basis[: len(plan)] / len(plan)
    variances = np.einsum("ij,ij->i", basis @ np.linalg.inv(information), basis)
    ratio = (np.linalg.slogdet(information)[1] - _best_log_determinant(basis)) / len(terms)
    scores = {
        "d_efficiency": min(round(100 * np.exp(ratio)), 100),
        "g_efficiency": round(100 * len(terms) / variances.max()),
    }
    is_testable = _indispensable(plan, terms, count) is None
    test = "any blend can be left out to test it" if is_testable else "some blends cannot be left out to test it"
    size = f"{len(plan)} runs in random order, for the {len(terms)} terms of the {order} model; {test}."
    efficiency = "D-efficiency {d_efficiency}%, G-efficiency {g_efficiency}%, of the best possible in this region."
    return [size, efficiency.format(**scores)], scores


def _best_log_determinant(rows: np.ndarray) -> float:
    """Of any weighting of the rows, by Titterington's algorithm. Rows that fade away are dropped."""
    weights = np.full(len(rows), 1 / len(rows))
    for _ in range(300):
        information = (rows.T * weights) @ rows
        variances = np.einsum("ij,ij->i", rows @ np.linalg.inv(information), rows) / rows.shape[1]
        if variances.max() < 1.003:
            break
        weights *= variances
        kept = weights > 1e-5 / len(weights)
        rows, weights = rows[kept], weights[kept] / weights[kept].sum()
    return float(np.linalg.slogdet(information)[1])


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
    steps = 10_000 if np.ptp(corners, axis=0).max() > 0.02 else 1_000_000
    pool = np.unique(rounded(np.concatenate([corners, *between, limits.sample(500, rng)]), steps), axis=0)
    return pool[limits.allow(pool)]


def _most_informative(
    rows: np.ndarray, known: np.ndarray, count: int, bars: Callable[[int, int], np.ndarray] | None = None
) -> list[int]:
    """Add, one at a time, the row whose prediction is least certain: the one that raises det X'X most.

    A chosen row `bars` some others at a given step, unless that leaves none.
    """
    ridge = 1e-9 * np.diag((rows**2).mean(axis=0) + 1e-30)
    whitened = np.linalg.solve(np.linalg.cholesky(known.T @ known + ridge), rows.T).T
    chosen: list[int] = []
    for step in range(count):
        variance = np.einsum("ij,ij->i", whitened, whitened)
        is_barred = np.zeros(len(rows), dtype=bool)
        if bars and chosen and step < _MOST_SPACED:
            is_barred = np.any([bars(row, step) for row in chosen], axis=0)
        chosen.append(int((variance if is_barred.all() else np.where(is_barred, 0, variance)).argmax()))
        direction, most = whitened[chosen[-1]].copy(), variance[chosen[-1]]
        whitened -= np.outer(whitened @ direction * (1 - (1 + most) ** -0.5) / most, direction)
    return chosen


def _d_optimal(pool: np.ndarray, terms: Terms, order: str, runs: int | None) -> np.ndarray:
    """No run is repeated, or nearly so, while there is room: a new blend tests the model, and a repeat does not."""
    runs = runs or len(terms) + 4
    if runs < len(terms):
        raise InputError(f"the {order} model needs at least {len(terms)} runs")
    if not is_estimable(pool, terms):
        raise InputError(f"these bounds leave too little room for a {order} model; leave out components that are fixed")
    rows = np.linalg.qr(design_matrix(pool, terms))[0]  # the same optimum, better conditioned
    scaled = pool / np.ptp(pool, axis=0).clip(1e-9)
    spaced = min(runs, len(terms) + 4)

    def near(row: int) -> np.ndarray:
        return np.abs(scaled - scaled[row]).max(axis=1) <= _NEW

    chosen = _most_informative(rows, rows[:0], runs, lambda row, step: near(row) & (step < spaced))
    crowd = np.sum([near(row) for row in chosen[:spaced]], axis=0)
    inverse = np.linalg.inv(rows[chosen].T @ rows[chosen])
    variance = np.einsum("ij,ij->i", rows @ inverse, rows)
    for _ in range(10):  # Fedorov's exchange
        before = list(chosen)
        for place, old in enumerate(chosen):
            gains = (1 + variance) * (1 - variance[old]) + (rows @ (inverse @ rows[old])) ** 2
            if place < spaced:
                gains[crowd != near(old)] = 0  # these are near another run
            if gains.max() > 1 + 1e-6:
                chosen[place] = int(gains.argmax())
                if place < spaced:
                    crowd += near(chosen[place]).astype(int) - near(old)
                for row, sign in ((rows[chosen[place]], 1), (rows[old], -1)):
                    pull = inverse @ row
                    shrink = sign / (1 + sign * row @ pull)
                    inverse, variance = inverse - shrink * np.outer(pull, pull), variance - shrink * (rows @ pull) ** 2
        if chosen == before:
            break
    return pool[chosen]


def _next_blends(model: MixtureModel, limits: Bounds | None, runs: int, rng: np.random.Generator) -> np.ndarray:
    """Within the bounds if there are any, which may reach beyond the measured region; otherwise within it."""
    region = model.region
    count, apart = len(model.components), min(0.02, np.ptp(region.measured, axis=0).max() / 20)
    pool = _candidates(limits, rng) if limits else rounded(region.sample(3000, rng), 1000 if apart == 0.02 else 10_000)
    pool = pool if limits else pool[region.locate(pool) == INSIDE]
    is_new = np.all(
        [np.abs(pool - blend).max(axis=1) > apart for blend in np.r_[region.measured, region.blank]], axis=0
    )
    pool = _crossed(pool[is_new] if is_new.any() else pool, model.variables, rng)
    if model.variables and not (is_blank := np.isin(model.locate(pool), (NEAR_BLANK, BEYOND_RESPONSE))).all():
        pool = pool[~is_blank]  # a run without a band gives no value
    # One order above the model's, so that the new blends also test its form.
    order = next((order for order in ORDERS if model.chosen.endswith(order)), "cubic")
    terms = scheffe_terms(ORDERS[min(ORDERS.index(order) + 1, 3)], count, model.variables)
    chosen, measured = list[np.ndarray](), _crossed(region.measured, model.variables, rng)
    while len(chosen) < runs and len(pool):
        known = design_matrix(np.r_[measured, np.reshape(chosen, (-1, pool.shape[1]))], terms)
        chosen.append(pool[_most_informative(design_matrix(pool, terms), known, 1)[0]])
        pool = pool[np.abs(pool - chosen[-1])[:, :count].max(axis=1) > apart]
    return np.array(chosen)

"""`lcdesign.design_host`: which few of many compounds make the best eutectic for a goal."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.goals import RANGE, Goal
from lcdesign.design.judging import MERITS, Facts, judge
from lcdesign.design.mixtures.components import without_blanks
from lcdesign.design.mixtures.eutectic import IDEAL, Sources, read_components
from lcdesign.design.mixtures.mixing import Mixture, quick_facts
from lcdesign.design.mixtures.subsets import best_subsets
from lcdesign.errors import InputError
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading
from lcdesign.files.tables.heading import some_of
from lcdesign.results import Result, verb

MAX_CANDIDATES, MAX_SIZE, MAX_TOP = 500, 12, 50
_SURE = 0.95
_CHECKED = 30  # further mixtures whose intervals are worked out in full


@verb
def design_host(
    data: Any,
    goal: Any = None,
    k: int = 4,
    *,
    top: int = 1,
    grams: float | None = None,
    model: Any = "default",
    measured: Any = None,
    also: Any = None,
    column: str | None = None,
    **reading: Any,
) -> Result:
    """The `k` compounds whose ideal eutectic best meets a goal, with its recipe. A row for each component.

    Args:
        data: The candidates, as for `mixture_eutectic`. What is not measured is predicted, and marked so.
        goal: Such as "melting < -10, clearing > 80, delta_eps > 8". Of those that meet it, the widest range wins.
        k: How many components.
        top: Give this many mixtures, numbered in the column `mixture`.
        grams: Also give the masses to weigh for a batch of this many grams.
        model: The model that fills the gaps.
        measured: Your own compounds, as for `screen`. Their values come before those in `data`.
        also: Further targets to average, such as delta_eps.
        column: The column of structures, if it is not found by itself.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.design_host("data/invented-components.csv", "max range", 2)["mixture"].tolist()
        [1, 1]
    """
    if not 2 <= k <= MAX_SIZE or not 1 <= top <= MAX_TOP:
        raise InputError(f"`k` must be from 2 to {MAX_SIZE}, and `top` from 1 to {MAX_TOP}")
    reader = Reading(**reading)
    stock, everyone, wanted = read_components(
        data, goal, Sources(model, also, measured), column, reader, MAX_CANDIDATES
    )
    components, blank = without_blanks(everyone)
    count = len(components.names)
    if k > count:
        raise InputError(f"`k` is {k}, and there are only {count} usable compounds")
    # No prediction outside the domain is leant on, if the others will do.
    is_sound = np.array([not why for why in components.objections])
    doubted = some_of(list(compress(components.names, ~is_sound))) if is_sound.sum() >= k else ""
    if doubted:
        components = components.take(np.flatnonzero(is_sound))
    merit = _merit(wanted)
    sets = best_subsets(len(components.names), k, lambda sets: merit(quick_facts(components, sets)), top + _CHECKED)
    mixtures = [Mixture(components.take(rows)) for rows in sets]
    facts = Facts.joined([mixture.facts() for mixture in mixtures])
    best, judged = np.lexsort(-merit(facts)[::-1])[:top], judge(wanted, facts)
    verdicts = pd.DataFrame(judged.columns() if goal is not None else {}, index=range(len(mixtures)))
    tables, statements = [], []
    for number, place in enumerate(best, 1):
        mixture = mixtures[place]
        results = {"mixture": number, **mixture.amounts(grams), **mixture.columns(), **dict(verdicts.iloc[place])}
        if not components.are_as_listed:
            results |= mixture.components.columns()
        results["caution"] = mixture.components.cautions()
        tables.append(beside_input(mixture.components.given, pd.DataFrame(results)))
        statements.append(mixture.statements() if goal is None else [*mixture.statements(), judged.about(place)])
    general = judged.statements("mixture", best) if goal is not None else ["With no goal, the widest range is sought."]
    if blank:
        general.append(f"Left out, as nothing like a mesogen and not fully measured: {blank}.")
    if doubted:
        general.append(f"Left out, as their predictions are outside the domain: {doubted}.")
    numbered = [f"Mixture {n}: {line}" if top > 1 else line for n, lines in enumerate(statements, 1) for line in lines]
    subject = ("Host mixture", [mixtures[place] for place in best], [[*lines, *general, IDEAL] for lines in statements])
    table = pd.concat(tables, ignore_index=True)
    notes = [*reader.notes(), *stock.notes(), *general, IDEAL]
    return Result([table], notes, "blends.phase_diagram", subject, lead=numbered)


def _merit(goal: Goal) -> Callable[[Facts], np.ndarray]:
    """Rows of keys to sort by, highest first. Without a max or min, a sure success goes by its range."""

    def merit(facts: Facts) -> np.ndarray:
        chance, tie_break = judge(goal, facts).merits()[MERITS].to_numpy().T
        if goal.objective:
            return np.array([chance, tie_break])
        width = facts.number(RANGE.name)
        is_sure = chance >= _SURE
        return np.array([chance.clip(max=_SURE), np.where(is_sure, width.value - width.reach(-1), tie_break)])

    return merit

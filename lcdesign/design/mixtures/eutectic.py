"""`lcdesign.mixture_eutectic`: the eutectic of some components, or the range of a stated recipe."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.goals import CHIRAL, Goal
from lcdesign.design.judging import judge
from lcdesign.design.mixtures.components import NEEDED, Components, Stock, without_blanks
from lcdesign.design.mixtures.mixing import Mixture
from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading, Table
from lcdesign.formulation.blends import parse_blend
from lcdesign.formulation.totals import fault_in
from lcdesign.measurements.own import Measured, read_measured
from lcdesign.molecules.standard import is_smiles, written_as
from lcdesign.quantities import DELTA_EPS, ENTHALPY, quantity_of
from lcdesign.results import Result, verb
from lcdesign.screening.neighbours import measurements
from lcdesign.screening.screener import Screener

MAX_COMPONENTS = 100
IDEAL = "This assumes an ideal melt, and crystals that do not mix; intervals carry only the components' uncertainty."
_BY_MOLES = r"(?i)\s*(?<![a-z])mol[e_ .]*(%|percent|fraction)"
_BY_MASS = r"(?i)\s*((?<![a-z])(wt|weight|mass|w/w)[_ .]*(%|percent|fraction)|^grams$)"


class Sources(NamedTuple):
    """Of the values that the table lacks."""

    model: Any
    also: Any
    measured: Any


@verb
def mixture_eutectic(
    data: Any,
    *,
    recipe: str | Sequence[float] | Mapping[str, float] | None = None,
    goal: Any = None,
    grams: float | None = None,
    model: Any = "default",
    measured: Any = None,
    also: Any = None,
    column: str | None = None,
    **reading: Any,
) -> Result:
    """The ideal eutectic's composition, melting point and clearing point. A row for each component.

    What is not measured is predicted from the structure; the columns that end in `_from` then say which.

    Args:
        data: Structures; or a file or DataFrame with name, smiles, melting_c, enthalpy_kj_mol, clearing_c, molar_mass.
        recipe: Give the range of this blend too: "51:25:16:8" in wt%, the same with "mol%", or a column's name.
        goal: Say how likely the mixture is to meet this, as for `design_host`.
        grams: Also give the masses to weigh for a batch of this many grams.
        model: The model that fills the gaps.
        measured: Your own compounds, as for `screen`. Their values come before those in `data`.
        also: Further targets to average, such as delta_eps.
        column: The column of structures, if it is not found by itself.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> round(lcdesign.mixture_eutectic("data/invented-components.csv")["mol_percent"].sum())
        100
    """
    reader = Reading(**reading)
    stock, components, wanted = read_components(
        data, goal, Sources(model, also, measured), column, reader, MAX_COMPONENTS
    )
    if blank := without_blanks(components)[1]:
        raise InputError(f"{blank}: nothing like a mesogen, so give {', '.join(components.properties)} as measured")
    mixture = Mixture(components, None if recipe is None else _stated(recipe, stock.table, components))
    results, statements = mixture.amounts(grams) | mixture.columns(), mixture.statements()
    if goal is not None:
        judged = judge(wanted, mixture.facts())
        results |= {name: values[0] for name, values in judged.columns().items()}
        statements += [judged.about(0), *judged.statements("such mixture")]
    if not components.are_as_listed:
        results |= components.columns()
    results["caution"] = components.cautions()
    notes = [*reader.notes(), *stock.notes(), IDEAL]
    amounts = [name for name in stock.table.columns if re.search(_BY_MOLES, name) or re.search(_BY_MASS, name)]
    if amounts and recipe is None:
        notes.append(f"For the range of the blend in the column {amounts[0]!r}, give that name as `recipe`.")
    table = beside_input(components.given, pd.DataFrame(results))
    subject = ("Ideal eutectic", [mixture], [[*statements, IDEAL]])
    return Result([table], notes, "blends.phase_diagram", subject, lead=statements)


def read_components(
    data: Any, goal: Any, sources: Sources, column: str | None, reader: Reading, most: int
) -> tuple[Stock, Components, Goal]:
    """With every quantity that the goal or `also` names, and Δε if it is given for all."""
    is_plain = isinstance(sources.model, str) and sources.model == "default" and not sources.also
    screener = None if is_plain else Screener.of(sources.model, sources.also)
    if screener:
        screener.model.require_structures_only()
    targets = list(screener.whole.numbers) if screener else []
    own = [name for name in targets if not quantity_of(name)]
    more = None if sources.measured is None else read_measured(settled(sources.measured, is_smiles), None, reader, own)
    stock = Stock.read(_by_name(data, more), column, reader, own, most)
    spare = [name for name in stock.table.numeric_columns() if name not in stock.table.roles and not quantity_of(name)]
    wanted = parse_goal(goal, [*own, *spare])
    for name in set(spare).intersection(wanted.quantities):
        stock.measured.observed[name] = stock.measured.sheet.numbers(stock.table.take(name, name), None)
    observed = stock.measured.observed
    is_given = DELTA_EPS.name in observed and not np.isnan(observed[DELTA_EPS.name].points).any()
    further = [name for one in screener.further for name in one.numbers] if screener else []
    if is_given:
        further.append(DELTA_EPS.name)
    names = list(dict.fromkeys([*NEEDED, *wanted.quantities, *further]))
    if ENTHALPY.name in wanted.quantities:
        raise InputError("a goal for a mixture cannot name the enthalpy")
    components = stock.with_values_from(more).filled(names, screener, bool(wanted.wishes))
    kept = without_blanks(components)[0]
    for wish in wanted.wishes:
        if wish.name == CHIRAL:
            raise InputError("any host turns chiral with a dopant; ask for a nematic or smectic")
        if np.isnan(kept.phases[wish.name]).any():
            raise InputError(f"to judge {wish}, each component needs a structure or a whole phase sequence")
    return stock, components, wanted


def _by_name(data: Any, more: Measured | None) -> Any:
    """A list may name the user's compounds, or other measured ones."""
    if not isinstance(data, list | tuple) or not all(isinstance(item, str) for item in data):
        return data
    own, strangers = more.structures_by_name() if more else {}, [item for item in data if not written_as(item)]
    found = {item: own.get(item.strip().casefold()) or measurements().smiles_of_name(item) for item in strangers}
    return (
        pd.DataFrame({"name": data, "smiles": [found.get(one) or one for one in data]}) if any(found.values()) else data
    )


def _stated(recipe: Any, table: Table, components: Components) -> np.ndarray:
    """Mole fractions."""
    by_moles = isinstance(recipe, str) and bool(re.search(_BY_MOLES, recipe))
    if isinstance(recipe, str) and not re.search(r"=|\d\s*[:/;, ]\s*[\d.]", recipe):
        parts = table.numbers(table.require(recipe))
        table.refuse_problems()
        if fault := "has an empty cell" if np.isnan(parts).any() else fault_in(parts):
            raise InputError(f"the column {recipe!r} {fault}")
    else:
        bare = re.sub(_BY_MASS, "", re.sub(_BY_MOLES, "", recipe)) if isinstance(recipe, str) else recipe
        parts = parse_blend(bare, components.names)
    if not by_moles and components.masses is None:
        raise InputError("a `recipe` is in wt%, which needs a molar_mass or smiles column; or else add mol% to it")
    moles = parts if by_moles else parts / components.masses
    return moles / moles.sum()

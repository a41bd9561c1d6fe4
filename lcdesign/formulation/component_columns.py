"""Which columns of a table are components, and in what unit and order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.files.tables import MissingColumn, Table, without_unit
from lcdesign.files.tables.table import Typed
from lcdesign.formulation.totals import ROUNDING, usual_total
from lcdesign.quantities import name_key
from lcdesign.units import folded

MAX_COMPONENTS = 10
_GRAMS = {"kg": 1e3, "g": 1.0, "mg": 1e-3, "μg": 1e-6, "ug": 1e-6}
_BASES = {
    "wt%": r"[\s_(\[/](wt|w/w|mass|weight|[kmμu]?g)\b",
    "mol%": r"[\s_(\[/]m?mole?\b",
    "vol%": r"[\s_(\[/](vol|v/v|[mμu]l)\b",
}
_NO_COMPONENT = "total|sum|batch|mass|weight|amount|vial|tare|solvent|sample|yield|purity"
_NO_SHARE = (
    r"±|#|^\W*$|(?<![a-z])(sd|sem|std\w*|err(or)?|uncertainty|no|nr|id|run|rep\w*|sample|cell|gap|thickness|angle|index|htp|"
    r"total|sum|date|day|time|fwhm|width|edge|height|dn|band|pitch|wavelength|vial|batch|clearing|tni|lines?|spacing|n|"
    r"t|temp|temperature|speed|rpm|voltage|field|frequency|humidity|dose|order|block)(?![a-z\d])"
)


def may_be_component(table: Table, column: str) -> bool:
    """For tables that leave the host out, where no steady total tells."""
    unit = table.unit(column)
    return (not unit or unit.base in ("%", "mol%")) and not re.search(_NO_SHARE, folded(column))


def beside_host(table: Table, candidates: Sequence[str]) -> list[str]:
    """If some headers say percent, the others are something else."""
    columns = [column for column in candidates if may_be_component(table, column)]
    return [column for column in columns if is_mass(column) or "%" in column] or columns


def refuse_hidden_percent(table: Table, percents: np.ndarray) -> None:
    if percents.size and np.nanmax(percents) < 1 and re.search(r"(?i)\.(xlsb?|ods)\b", table.origin):
        raise InputError(
            f"{table.origin}: every share is under 1, and this format hides whether 0.2 is shown as 20%; "
            "save it as xlsx or csv"
        )


def order_in(header: str, components: Sequence[str]) -> list[str]:
    """A header such as CP:CC:COC says in which order its blends are written."""
    found = {name: re.search(rf"(?<![^\W_]){re.escape(folded(name))}(?![^\W_])", folded(header)) for name in components}
    places = {name: match.start() for name, match in found.items() if match}
    if places and len(places) < len(components) and ":" in header:
        raise InputError(f"the header {header!r} names other components than the model's, {':'.join(components)}")
    return sorted(components, key=places.__getitem__) if len(places) == len(components) else list(components)


def check_basis(table: Table, columns: Sequence[str], basis: str) -> None:
    if (stated := basis_of(table, columns)) and basis and stated != basis:
        raise InputError(f"{table.origin} is in {stated}, and the model was fitted in {basis}; convert the blends")


def typed_grams(text: str) -> float | None:
    """From `5`, `5 g` or `500mg`; None if it is no mass."""
    number = folded(text).strip().rstrip("kmμug")
    unit = folded(text).strip().removeprefix(number) or "g"
    grams = to_number(number.strip()) * _GRAMS.get(unit, np.nan)
    return None if np.isnan(grams) else grams


def check_grams(grams: float | None, basis: str) -> None:
    if grams is not None and not 0 < grams < np.inf:
        raise InputError("`grams` must be above zero")
    if grams and basis not in ("", "wt%"):
        raise InputError(f"these blends are in {basis}, which gives no masses; leave out `grams`")


def basis_of(table: Table, columns: Sequence[str]) -> str:
    """wt%, mol% or vol%, where the headers or the title say."""
    headers = [folded(" ".join(table.repeated.get(column, ())) or column) for column in columns]
    found = {basis for basis, pattern in _BASES.items() for header in headers if re.search(pattern, header)}
    if len(found) > 1:
        raise InputError(
            f"{table.origin} gives some components in {' and some in '.join(sorted(found))}; give all alike"
        )
    return next(iter(found), "mol%" if "mol%" in table.units_above else "")


def _grams(column: str) -> float | None:
    unit = re.search(r"[(\[/] ?([kmμu]?g)[)\]]?$", folded(column))
    return _GRAMS[unit[1]] if unit else None


def is_mass(column: str) -> bool:
    return _grams(column) is not None


def component_parts(table: Table, columns: Sequence[str]) -> np.ndarray:
    """A column for each component. Masses are all put in grams, or in shares of a total that is given."""
    scales = list(map(_grams, columns))
    if any(scales) and not all(scales):
        raise InputError(f"{table.origin} gives only some components as masses; give all alike")
    parts = np.array([table.numbers(column) * (scale or 1) for column, scale in zip(columns, scales)]).T
    total = next((c for c in table.columns if _grams(c) and re.search("total|sum", folded(c))), None)
    if total and any(scales) and (grams := table.numbers(total) * (_grams(total) or 1)).min() > 0:
        parts = parts / grams[:, None]
        table.take(total, "the total")
    for row, place in np.argwhere(np.isnan(parts)):  # a blank is nothing, where the rest makes up the whole
        is_whole = any(abs(np.nansum(parts[row]) - whole) <= 0.002 * whole for whole in (1, 100))
        if is_whole and not table.cells[columns[place]][row].strip("-–— "):
            parts[row, place] = 0
    return parts


def with_host(table: Table, host: str, others: Sequence[str]) -> Table:
    """A new column, with what the others leave of 100%."""
    if table.find(host):
        raise InputError(f"the table has a column {host!r} already; `host` is for one that it leaves out")
    if any(map(_grams, others)):
        raise InputError(f"{table.origin} gives masses, so it needs a column for {host} too")
    percents = np.array([table.numbers(column) for column in others]).reshape(-1, len(table))
    refuse_hidden_percent(table, percents)
    rest = 100 - percents.sum(axis=0)
    for row in np.flatnonzero(rest < 0).tolist():
        table.complain(row, f"{', '.join(others)} make over 100%")
    table.refuse_problems()
    cells = [Typed.text_of(round(float(share), 9)) for share in rest]
    return replace(table.with_column(host, cells), columns=[host, *table.columns], original=None)


def unknown_components(table: Table, columns: Sequence[str], parts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Other columns in the components' unit, or that make the blends up to 100% where ours alone do not."""

    def whole(values: np.ndarray) -> int:
        return max(int((np.abs(values - total) <= 0.002 * total).sum()) for total in (1, 100))

    basis, known = basis_of(table, columns), {name_key(without_unit(column)) for column in columns}
    alike = [
        column
        for column in (table.numeric_columns() if basis else ())
        if basis_of(table, [column]) == basis
        and bool(_grams(column)) == bool(_grams(columns[0]))
        and name_key(without_unit(column)) not in known
        and re.search(_BASES[basis], folded(column))
        and not re.search(_NO_COMPONENT, folded(without_unit(column)))
    ]
    if alike:
        extra = np.nan_to_num(component_parts(table, alike))
        return [without_unit(table.take(column, "another component")) for column in alike], extra
    totals = parts.sum(axis=1)
    others = [] if whole(totals) == len(totals) else [c for c in table.numeric_columns() if c not in columns][:10]
    values = {column: np.nan_to_num(table.numbers(column)) for column in others}
    subsets = (subset for size in range(4) for subset in combinations(others, size))
    best = max(subsets, key=lambda subset: whole(totals + sum(values[column] for column in subset)))
    if not best or 2 * whole(totals + sum(values[column] for column in best)) <= len(totals):
        return [], parts[:, :0]
    return [without_unit(table.take(c, "another component")) for c in best], np.array([values[c] for c in best]).T


def find_components(table: Table, candidates: Sequence[str], count: int | None = None) -> list[str]:
    """The columns that sum to the same total in most rows, best of all to 1 or 100."""
    if len(candidates) > 14:
        raise InputError("too many columns of numbers to tell which are the components; name them with `components`")
    values = np.nan_to_num(np.array([table.numbers(column)[:500] for column in candidates]))

    def merit(subset: tuple[int, ...]) -> tuple[bool, bool, float, int]:
        totals = values[list(subset)].sum(axis=0)
        usual = usual_total(totals)
        off = np.abs(totals - usual) / (usual if usual > 0 else 1e-300)
        steady = bool((off <= ROUNDING).mean() > 0.6 and np.ptp(values[list(subset)], axis=1).any())
        return steady, steady and usual in (1, 100), -round(float(off.clip(0, 0.05).mean()), 6), len(subset)

    sizes = [count] if count else range(2, min(len(candidates), MAX_COMPONENTS) + 1)
    best = max((s for size in sizes for s in combinations(range(len(candidates)), size)), key=merit, default=None)
    if best is None or not merit(best)[0]:
        raise MissingColumn(
            f"{table.origin}: no 2 to {MAX_COMPONENTS} columns sum to a steady total; name the `components`"
        )
    return [candidates[index] for index in best]

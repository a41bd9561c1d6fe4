"""A few plain statements about a series. A trend is stated only if it stands out from the model's noise."""

import numpy as np
import pandas as pd

from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.screening.phase_chances import EXPECTED_FROM
from lcdesign.screening.verdicts import LIKELY, MEASURED, UNLIKELY, UNSURE

_CLEAR_CHANGE_OF_P = 0.25
_VERDICT_WORDS = {
    MEASURED[1]: "measured for",
    MEASURED[0]: "measured to be absent for",
    LIKELY: "likely for",
    UNSURE: "unsure for",
    UNLIKELY: "unlikely for",
}


def _stands_out(contrast: np.ndarray, values: np.ndarray, covariance: np.ndarray) -> bool:
    return bool(abs(contrast @ values) > np.sqrt(max(contrast @ covariance @ contrast, 0)))


def _listed(numbers: np.ndarray) -> str:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return "n = " + ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def statements(
    table: pd.DataFrame, covariances: dict[str, np.ndarray], stated_kinds: pd.DataFrame | None = None
) -> list[str]:
    """`covariances` are in units of the 90% half-width."""
    found = []
    if not table["in_domain"].all():
        outside = table[~table["in_domain"].astype(bool)]
        found.append(
            f"{len(outside)} of {len(table)} members are outside the model's domain: {outside['reason'].iloc[0]}."
        )
    if "caveats" in table and len(caveats := table["caveats"][table["caveats"] != ""]):
        found.append(f"For {len(caveats)} of {len(table)} members a target is outside its domain ({caveats.iloc[0]}).")
    if "m" in table or len(table) < 2:
        return found + _make_first(table, covariances)
    if "p_lc" in table:
        found += _verdicts(table) + _phases(table, stated_kinds)
    for name in covariances:
        found += _course(name, table["n"].to_numpy(), table[name].to_numpy(), covariances[name])
    if MELTING.name in covariances and CLEARING.name in covariances:
        found.append(_widest(table, covariances[MELTING.name] + covariances[CLEARING.name]))
    return found + _make_first(table, covariances)


def _verdicts(table: pd.DataFrame) -> list[str]:
    n, verdicts, chance = table["n"].to_numpy(), table["verdict"], table["p_lc"].to_numpy()
    parts = [
        f"{words} {'every member' if (verdicts == verdict).all() else _listed(n[verdicts == verdict])}"
        for verdict, words in _VERDICT_WORDS.items()
        if (verdicts == verdict).any()
    ]
    found = [f"A mesophase is {'; '.join(parts)} (p_lc {chance.min():.2f} to {chance.max():.2f})."]
    called = np.where(verdicts.isin(MEASURED), verdicts == MEASURED[1], table["lc"].to_numpy(dtype=bool))
    chance = np.where(verdicts.isin(MEASURED), called, chance)
    if called.any():
        (first, last), top = np.flatnonzero(called)[[0, -1]], table["p_lc"].max()
        edges = [
            f"{verb} near n = {n[edge]}"
            for verb, edge, beyond in (("starts", first, chance[:first]), ("ends", last, chance[last + 1 :]))
            if len(beyond) and top - beyond.min() >= _CLEAR_CHANGE_OF_P
        ]
        found += [f"The mesophase {' and '.join(edges)}."] if edges else []
    return found


def _phases(table: pd.DataFrame, stated: pd.DataFrame | None) -> list[str]:
    """Among the members that may be mesogens."""
    possible = ~table["verdict"].isin((UNLIKELY, MEASURED[0])).to_numpy()
    parts, n = [], table["n"].to_numpy()
    stated = pd.DataFrame(np.nan, table.index, list(KINDS)) if stated is None else stated
    for kind, (words, *_) in KINDS.items():
        if (
            f"p_{kind}" in table
            and (has := possible & (stated[kind].fillna(table[f"p_{kind}"]) >= EXPECTED_FROM)).any()
        ):
            parts.append(f"{words} {'throughout' if has.all() else 'for ' + _listed(n[has])}")
    return [f"Expected phases: {'; '.join(parts)}."] if parts else []


def _course(name: str, n: np.ndarray, values: np.ndarray, covariance: np.ndarray) -> list[str]:
    what = {MELTING.name: "The melting point", CLEARING.name: "The clearing point"}.get(name, name)
    third, found = max(len(n) // 3, 1), []
    contrast = np.r_[-np.ones(third), np.zeros(len(n) - 2 * third), np.ones(third)] / third
    if _stands_out(contrast, values, covariance):
        change = contrast @ values
        amount = f"{abs(change):.0f} °C" if name in (MELTING.name, CLEARING.name) else f"{abs(change):.2g}"
        found.append(f"{what} {'rises' if change > 0 else 'falls'} by about {amount} from short to long members.")
    # Each member against the mean of its two neighbours, among the first eight, where the effect is strongest.
    middles = [i for i in range(1, min(len(n) - 1, 7)) if n[i + 1] - n[i - 1] == 2]
    if name == CLEARING.name and len(middles) >= 2:
        zigzag = np.zeros(len(n))
        for i in middles:
            zigzag[i - 1 : i + 2] += np.array([-0.5, 1, -0.5]) * (-1) ** n[i] / len(middles)
        size = zigzag @ values
        found.append(
            f"There is an odd-even effect: {'even' if size > 0 else 'odd'} members clear {abs(size):.0f} °C higher."
            if _stands_out(zigzag, values, covariance)
            else "No odd-even effect stands out from the model's noise."
        )
    return found


def _widest(table: pd.DataFrame, covariance: np.ndarray) -> str:
    n, width = table["n"].to_numpy(), (table[CLEARING.name] - table[MELTING.name]).to_numpy()
    best = int(width.argmax())
    if width[best] <= 0:
        return "Every member is predicted to melt above its clearing point, so any mesophase is likely monotropic."
    rivals = np.array([not _stands_out(row, width, covariance) for row in np.eye(len(n)) - np.eye(len(n))[best]])
    if rivals.all():
        return f"No member's mesophase is clearly the widest; the best guess is {width[best]:.0f} °C, at n = {n[best]}."
    others = f", though {_listed(n[rivals])} cannot be told apart" if rivals.sum() > 1 else ""
    return f"The mesophase is widest at n = {n[best]} (about {width[best]:.0f} °C){others}."


def _make_first(table: pd.DataFrame, covariances: dict[str, np.ndarray]) -> list[str]:
    """The likeliest enantiotropic member, then the one whose clearing point would tell most about the rest."""
    unmade = table.filter(like="measured_").select_dtypes(exclude="str").isna().all(axis=1).to_numpy()
    unmade = unmade & (np.asarray(table.get("verdict", "")) != UNLIKELY)
    if "p_lc" not in table or not unmade.any() or not table["lc"].any():
        return []

    def label(row: int) -> str:
        return ", ".join(f"{name} = {table[name].iloc[row]}" for name in ("n", "m") if name in table)

    promise = (table["p_lc"] * (1 - table["p_monotropic"].fillna(1) if "p_monotropic" in table else 1)).to_numpy()
    first = int(np.where(unmade, promise, -1).argmax())
    advice = f"Make {label(first)} first, as the likeliest to show a stable mesophase"
    others = unmade & (np.arange(len(table)) != first) & table["lc"].to_numpy(dtype=bool)
    if CLEARING.name in covariances and others.any():
        covariance = covariances[CLEARING.name]
        remaining = covariance - np.outer(covariance[first], covariance[first]) / covariance[first, first]
        gain = (remaining**2).sum(axis=0) / np.diag(remaining).clip(1e-9)
        advice += f"; then {label(int(np.where(others, gain, -1).argmax()))}, which would tell most about the rest"
    return [advice + "."]

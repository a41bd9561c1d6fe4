"""A few plain statements about a series. A trend is stated only if it stands out from the model's noise."""

import numpy as np
import pandas as pd

from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.screening.verdicts import LIKELY, MEASURED, UNLIKELY, UNSURE

_CLEAR_CHANGE_OF_P = 0.25
_VISIBLE_C, _CLEAR_DIP_C = 0.6, 8.0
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


def statements(table: pd.DataFrame, covariances: dict[str, np.ndarray]) -> list[str]:
    """`covariances` are in units of the 90% half-width."""
    found = []
    if not table["in_domain"].all():
        outside = table[~table["in_domain"].astype(bool)]
        found.append(
            f"{len(outside)} of {len(table)} members are outside the model's domain: {outside['reason'].iloc[0]}."
        )
    if "caveats" in table and len(caveats := table["caveats"][table["caveats"] != ""]):
        is_outside = (
            not table.filter(regex="._in_domain$").loc[caveats.index[0]].all() and table["in_domain"][caveats.index[0]]
        )
        what = "a target is outside its domain" if is_outside else "there is a caveat"
        found.append(f"For {len(caveats)} of {len(table)} members {what} ({caveats.iloc[0]}).")
    if "m" in table or len(table) < 2:
        return found
    if "p_lc" in table:
        found += _verdicts(table) + _phases(table)
    for name in covariances:
        found += _course(name, table["n"].to_numpy(), table[name].to_numpy(), covariances[name])
    found += _odd_even(table, covariances)
    if MELTING.name in covariances and CLEARING.name in covariances:
        found.append(_widest(table, covariances[MELTING.name] + covariances[CLEARING.name]))
    return found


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


def _phases(table: pd.DataFrame) -> list[str]:
    """What the column `phases` expects, without its "perhaps"."""
    expected = [words.partition("perhaps")[0].split(", ") for words in table.get("phases", ())]
    parts, n = [], table["n"].to_numpy()
    for kind in KINDS.values():
        if (has := np.array([kind.words in own for own in expected])).any():
            parts.append(f"{kind.words} {'throughout' if has.all() else 'for ' + _listed(n[has])}")
    return [f"Expected phases: {'; '.join(parts)}."] if parts else []


def _course(name: str, n: np.ndarray, values: np.ndarray, covariance: np.ndarray) -> list[str]:
    what = {MELTING.name: "The melting point", CLEARING.name: "The clearing point"}.get(name, name)
    third, found = max(len(n) // 3, 1), []
    contrast = np.r_[-np.ones(third), np.zeros(len(n) - 2 * third), np.ones(third)] / third
    if _stands_out(contrast, values, covariance):
        change = contrast @ values
        amount = f"{abs(change):.0f} °C" if name in (MELTING.name, CLEARING.name) else f"{abs(change):.2g}"
        found.append(f"{what} {'rises' if change > 0 else 'falls'} by about {amount} from short to long members.")
    lowest = int(values.argmin())
    is_dip = all(values[end] - values[lowest] > _CLEAR_DIP_C for end in (0, -1))
    if is_dip and name == MELTING.name:
        found.append(f"{what} is lowest at n = {n[lowest]}, at about {values[lowest]:.0f} °C.")
    return found


def _sawtooth(n: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the longest stretch that zigzags, and how far its even members stand above their neighbours."""
    middles = np.array([i for i in range(1, len(n) - 1) if n[i + 1] - n[i - 1] == 2], dtype=int)
    lead = (values[middles] - (values[middles - 1] + values[middles + 1]) / 2) * (-1) ** n[middles]
    sign = np.where(np.abs(lead) >= _VISIBLE_C, np.sign(lead), 0)
    breaks = np.flatnonzero((np.diff(sign) != 0) | (np.diff(middles) > 1)) + 1
    runs = [run for run in np.split(np.arange(len(middles)), breaks) if len(run) and sign[run[0]]]
    longest = max(runs, key=len, default=middles[:0])
    # One kink makes three members seem to alternate, unless there are no more members.
    longest = longest if len(longest) >= min(max(len(middles), 2), 4) else longest[:0]
    return middles[longest], lead[longest]


def _odd_even(table: pd.DataFrame, covariances: dict[str, np.ndarray]) -> list[str]:
    """Whatever sawtooth the plot shows is stated, with a word on how sure it is."""
    n, found = table["n"].to_numpy(), []
    for name, verb in ((CLEARING.name, "clear"), (MELTING.name, "melt")):
        if name not in covariances:
            continue
        rows, lead = _sawtooth(n, table[name].to_numpy())
        seen = _sawtooth(n, table[f"measured_{name}"].to_numpy()) if f"measured_{name}" in table else (rows[:0], lead)
        rows, lead = seen if len(seen[0]) and (not len(rows) or seen[1][0] * lead[0] < 0) else (rows, lead)
        if not len(rows):
            continue
        contrast = np.zeros(len(n))
        for row in rows:
            contrast[row - 1 : row + 2] += np.array([-0.5, 1, -0.5]) * (-1) ** n[row]
        is_sure = _stands_out(contrast, table[name].to_numpy(), covariances[name]) or len(seen[0])
        least, most = (f"{size:.0f}" for size in (np.abs(lead).min(), np.abs(lead).max()))
        found.append(
            f"There is an odd-even effect{' in the measured points' if rows is seen[0] else ''}: "
            f"{'even' if lead[0] > 0 else 'odd'} members {verb} {least if least == most else f'{least} to {most}'} °C "
            f"higher than their neighbours, for {_listed(n[rows[0] - 1 : rows[-1] + 2])}"
            f"{'' if is_sure else ', though that is within the noise of the model'}."
        )
    is_testable = CLEARING.name in covariances and (n[2:] - n[:-2] == 2).sum() >= 2
    return found or (["The curves show no regular odd-even effect."] if is_testable else [])


def _widest(table: pd.DataFrame, covariance: np.ndarray) -> str:
    n, width = table["n"].to_numpy(), (table[CLEARING.name] - table[MELTING.name]).to_numpy()
    best = int(width.argmax())
    if width[best] <= 0:
        return "Every member is predicted to melt above its clearing point, so any mesophase is likely monotropic."
    rivals = np.array([not _stands_out(row, width, covariance) for row in np.eye(len(n)) - np.eye(len(n))[best]])
    if rivals.all():
        return f"No member's mesophase is clearly the widest; the best guess is {width[best]:.0f} °C, at n = {n[best]}."
    others = f", though {_listed(n[rivals])} may be as wide" if rivals.sum() > 1 else ""
    return f"The mesophase is widest at n = {n[best]} (about {width[best]:.0f} °C){others}."

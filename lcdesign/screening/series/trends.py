"""A few plain statements about a series. A trend is stated only if it stands out from the model's noise."""

import numpy as np
import pandas as pd

from lcdesign.quantities import CLEARING, MELTING

_CLEAR_CHANGE_OF_P = 0.25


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
        found.append(f"For {len(caveats)} of {len(table)} members a target is outside its domain ({caveats.iloc[0]}).")
    if "m" in table or len(table) < 2:
        return found + _make_first(table, covariances)
    if "p_lc" in table:
        found.append(_extent(table["n"].to_numpy(), table["p_lc"].to_numpy(), table["lc"].to_numpy(dtype=bool)))
    for name in covariances:
        found += _course(name, table["n"].to_numpy(), table[name].to_numpy(), covariances[name])
    if MELTING.name in covariances and CLEARING.name in covariances:
        found.append(_widest(table, covariances[MELTING.name] + covariances[CLEARING.name]))
    return found + _make_first(table, covariances)


def _extent(n: np.ndarray, chance: np.ndarray, called: np.ndarray) -> str:
    span = f"p_lc {chance.min():.2f} to {chance.max():.2f}"
    if called.all() or not called.any():
        return f"{'Every' if called.all() else 'No'} member is expected to be a liquid crystal ({span})."
    if np.ptp(chance) < _CLEAR_CHANGE_OF_P:
        return f"The series is borderline ({span}); the model cannot say where a mesophase starts or ends."
    first, last = np.flatnonzero(called)[[0, -1]]
    starts = (
        f"starts near n = {n[first]}"
        if chance.max() - chance[: first + 1].min() >= _CLEAR_CHANGE_OF_P and first
        else ""
    )
    ends = (
        f"ends near n = {n[last]}"
        if chance.max() - chance[last:].min() >= _CLEAR_CHANGE_OF_P and last < len(n) - 1
        else ""
    )
    edges = " and ".join(filter(None, (starts, ends)))
    return (
        f"The mesophase {edges} ({span})." if edges else f"A mesophase is expected for {_listed(n[called])} ({span})."
    )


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
    unmade = table.filter(like="measured_").isna().all(axis=1).to_numpy()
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

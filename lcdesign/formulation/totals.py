"""Parts of a blend as fractions, and totals that show a slip."""

import numpy as np

from lcdesign.files.numbers import plain

ROUNDING = 0.021  # totals within this share of the usual one are taken for rounding


def fault_in(parts: np.ndarray) -> str:
    if not np.isfinite(parts).all():
        return "has a part that is not a number"
    return "has a negative part" if (parts < 0).any() else "" if parts.any() else "has only zeros"


def normalised(parts: np.ndarray, same_totals: bool) -> tuple[np.ndarray, dict[int, str]]:
    """Fractions, and what is wrong with each bad row. In a file, a total unlike the others' is a typing error."""
    totals = parts @ np.ones(parts.shape[1])
    bad = ~(np.isfinite(totals) & (totals > 0))
    if not parts.min(initial=0) >= 0:
        bad |= (parts < 0).any(axis=1)
    faults = {int(row): fault_in(parts[row]) or "is too large" for row in np.flatnonzero(bad)}
    if same_totals and not bad.all():
        usual = usual_total(totals[~bad])
        for row in np.flatnonzero(~bad & (np.abs(totals - usual) > ROUNDING * usual)):
            faults[int(row)] = f"sums to {plain(totals[row])}, where the others sum to {plain(usual)}"
    totals[list(faults)] = np.nan
    return (parts.T / totals).T, faults


def usual_total(totals: np.ndarray) -> float:
    """The median, unless as many rows agree on 1 or 100."""
    options = (1.0, 100.0, float(np.quantile(totals, 0.5, method="lower")))
    return max(options, key=lambda total: np.count_nonzero(np.abs(totals - total) <= ROUNDING * total))

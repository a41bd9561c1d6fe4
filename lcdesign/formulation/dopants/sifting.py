"""What does not follow 1/p = Σ HTP · c: a dopant that has stopped dissolving, and additives without twist."""

from dataclasses import replace

import numpy as np

from lcdesign.formulation.dopants.table import Doped
from lcdesign.formulation.dopants.twist import Twist

_FLAT = 0.3  # of the slope so far
_NEGLIGIBLE = 0.1  # of a mixture's twist


def without_saturated(data: Doped) -> Doped:
    """From where a dopant's twist levels off for good, its rows say only how much dissolves."""
    for one, name in enumerate(data.dopants):
        own = data.fractions[:, one]
        alone = (own > 0) & (np.count_nonzero(data.fractions, axis=1) == 1)
        shares, level = np.unique(own[alone], return_inverse=True)
        twists = np.bincount(level, 1 / data.lengths[alone]) / np.bincount(level)
        for start in range(1, len(shares) - 1):
            power = np.median(twists[:start] / shares[:start])
            gains = (twists[start + 1 :] - twists[start]) / (shares[start + 1 :] - shares[start])
            if shares[-1] > 1.15 * shares[start] and gains[-1] < _FLAT * power and np.median(gains) < _FLAT * power:
                limit = twists[start:].mean() / power
                note = f"The twist of {name} levels off at about {100 * limit:.2g}%, as if no more dissolved."
                note += f" Rows from {100 * shares[start]:.3g}% on were left out."
                data = replace(
                    data.take(own < shares[start]), soluble={**data.soluble, name: limit}, notes=[*data.notes, note]
                )
                break
    return data


def chiral_ones(twist: Twist) -> list[int]:
    """All but those whose power may be zero, and adds little to any mixture."""
    parts = twist.measured * np.abs(twist.powers)
    matters = (parts / parts.sum(axis=1, keepdims=True)).max(axis=0) > _NEGLIGIBLE
    return np.flatnonzero(matters | ~(np.abs(twist.powers) <= twist.half_widths)).tolist()

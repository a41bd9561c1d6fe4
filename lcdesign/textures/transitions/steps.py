"""Steps in a series: where it moves much further than it does in as many frames on either side.

The yardstick is the series' own wandering, and not its noise, since real textures never stand still.
"""

from typing import NamedTuple

import numpy as np

_FLANK = 3  # frames that are averaged on either side
_GOES_ON = 0.2  # of the pace within a step
_OVER_EACH, _OVER_BOTH = 2.0, 3.0  # times the busier side's wandering, and the two sides' geometric mean


class Step(NamedTuple):
    first: int  # the last frame before it
    last: int  # the first frame after it
    contrast: float


def _wandering(distances: np.ndarray, lag: int) -> float:
    """Over `lag` frames, within one side. If that is too short, a shorter lag is scaled up."""
    used = min(lag, max(2 * len(distances) // 3, 1))
    return float(np.sqrt((np.diagonal(distances, used) ** 2).mean()) * (lag / used) ** 0.7)


def find_steps(series: np.ndarray, floor: float) -> list[Step]:
    """The clearest first, and then those on either side of it. Nothing under `floor` counts as movement."""
    from scipy.spatial.distance import cdist

    count, flank = len(series), _FLANK if len(series) >= 24 else 2
    if count < 2 * flank + 2:
        return []
    means = np.mean([series[start : count - flank + 1 + start] for start in range(flank)], axis=0)
    distances, best = cdist(means, means), Step(0, 0, 0.0)
    widths = [width for width in (1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45) if width <= max(count // 4, 1)]
    for width in widths:
        lag = width + flank - 1
        across, reach = np.diagonal(distances, lag), max(4 * lag, 12, count // 6)
        for start in np.argsort(-across)[:6].tolist():
            before, after = slice(max(start - reach, 0), start + 1), slice(start + lag, start + lag + reach)
            sides = [distances[side, side] for side in (before, after)]
            if min(map(len, sides)) < max(2, width // 2):
                continue
            calm, busy = sorted(_wandering(side, lag) + floor for side in sides)
            contrast = across[start] / max(busy * _OVER_EACH, (busy * calm) ** 0.5 * _OVER_BOTH)
            if contrast > max(best.contrast, 1):
                best = Step(start + flank - 1, start + lag, float(contrast))
    if not best.contrast:
        return []
    best = _whole(series, best)
    later = [
        Step(one.first + best.last, one.last + best.last, one.contrast)
        for one in find_steps(series[best.last :], floor)
    ]
    return [*find_steps(series[: best.first + 1], floor), best, *later]


def _whole(series: np.ndarray, step: Step) -> Step:
    """Without the frames at its ends that hardly move, and with those beyond that go on."""
    direction = series[step.last] - series[step.first]
    moves = np.diff(series, axis=0) @ direction
    first, last = step.first, step.last
    pace = (moves[first:last].clip(0) ** 2).sum() / max(moves[first:last].clip(0).sum(), 1e-30)
    least = _GOES_ON * pace + max(np.median(moves), 0)
    while first < last - 1 and moves[first] < least and moves[first + 1 : last].max() >= least:
        first += 1
    while first < last - 1 and moves[last - 1] < least and moves[first : last - 1].max() >= least:
        last -= 1
    while first > 1 and moves[first - 1] >= least:
        first -= 1
    while last < len(moves) - 1 and moves[last] >= least:
        last += 1
    return Step(first, last, step.contrast)

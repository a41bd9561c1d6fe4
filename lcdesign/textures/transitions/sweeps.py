"""Where the dark share of the field sweeps up or down: one sweep, however slow and halting, is one transition."""

from itertools import pairwise

import numpy as np

_SPECKS = 0.06  # added to the lit share, so that dust and a last droplet count for little
_LEAST_SWING = 0.25  # of its logarithm
_LEAST_AREA = 0.07  # of the field, unless that is most of what is lit: less is a rim that fades
_AT_REST = 0.03  # of a sweep, for a plateau within it
_CREEP = 0.1  # of the pace in the middle of a sweep


def sweeps(dark: np.ndarray) -> list[tuple[int, int]]:
    """The last frame before each, and the first after."""
    lit = 1 - steadied(dark)
    found = []
    for start, stop in pairwise(_turning_points(np.log(lit + _SPECKS))):
        less, more = sorted(lit[[start, stop]])
        if more - less > min(_LEAST_AREA, more / 2):
            found += [(start + first, start + last) for first, last in _parts(lit[start : stop + 1])]
    return found


def steadied(values: np.ndarray) -> np.ndarray:
    """A flash or a hand in the beam is no phase. An end frame may go on from its neighbours, by Tukey's rule."""
    from scipy.ndimage import median_filter

    steady = median_filter(values, 3 + 2 * (len(values) // 100), mode="nearest", axes=0)
    for end, near, far in ((0, 1, 2), (-1, -2, -3)):
        steady[end] = np.median([values[end], steady[near], 3 * steady[near] - 2 * steady[far]], axis=0)
    return steady


def _turning_points(level: np.ndarray) -> list[int]:
    """Alternate lows and highs, each a full swing from the last."""
    points: list[int] = []
    low = high = way = 0
    for index, value in enumerate(level):
        low, high = low if value >= level[low] else index, high if value <= level[high] else index
        if way <= 0 and value - level[low] >= _LEAST_SWING:
            points, way, high = [*points, low], 1, index
        elif way >= 0 and level[high] - value >= _LEAST_SWING:
            points, way, low = [*points, high], -1, index
    return [*points, high if way > 0 else low] if points else []


def progress(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, and never back."""
    from scipy.optimize import isotonic_regression

    rising = isotonic_regression(values * np.sign(values[-1] - values[0])).x
    return (rising - rising[0]) / max(np.ptp(rising), 1e-12)


def passing(done: np.ndarray, shares: list[float]) -> np.ndarray:
    return np.interp(shares, done + 1e-9 * np.arange(len(done)), np.arange(len(done)))


def _parts(lit: np.ndarray) -> list[tuple[int, int]]:
    """Two sweeps the same way are told apart by a rest that is much longer than both."""
    done = progress(lit)
    ends = np.searchsorted(done, done + _AT_REST, side="right") - 1
    lengths = np.where((done > 0.1) & (done < 0.9), ends - np.arange(len(done)), 0)
    start, stop = int(lengths.argmax()), int(ends[lengths.argmax()])
    if lengths.max() < 5:
        return [_extent(done)]
    halves = [(offset, part) for offset, part in ((0, lit[: start + 1]), (stop, lit[stop:])) if len(part) > 1]
    found = [[(offset + a, offset + b) for a, b in _parts(part)] for offset, part in halves]
    is_apart = stop - start > 2 * sum(last - first for own in found for first, last in own)
    is_sweep = [np.ptp(np.log(part + _SPECKS)) >= _LEAST_SWING for _, part in halves]
    if not is_apart:
        return [_extent(done)]
    return [span for own, counts in zip(found, is_sweep) if counts for span in own]


def _extent(done: np.ndarray) -> tuple[int, int]:
    """Outwards from its middle half, for as long as it does more than creep."""
    early, late = passing(done, [0.25, 0.75])
    first, last, pace = int(early), int(np.ceil(late)), 0.5 / max(late - early, 1)
    reach = max(last - first, 1)

    def goes_on(here: int, way: int) -> bool:
        further = np.clip(here + way * np.arange(1, reach + 1), 0, len(done) - 1)
        gains = np.abs(done[further] - done[here])
        return bool(((gains > _CREEP * pace * np.arange(1, reach + 1)) & (gains > 0.01)).any())

    while first > 0 and goes_on(first, -1):
        first -= 1
    while last < len(done) - 1 and goes_on(last, 1):
        last += 1
    return first, last

"""From a spectrometer's pixels to an even curve over the range where it can see, with its noise."""

from typing import NamedTuple

import numpy as np

from lcdesign.errors import InputError

_STEP_NM = 1.0
_BLOCK = 12  # steps over which the noise is judged
_MEDIAN_SECOND_DIFFERENCE = 0.6745 * 6**0.5  # of white noise with a standard deviation of 1
_BLIND_OVER_FLOOR, _BLIND_OVER_SIGNAL = 5.0, 0.15
_SPIKE = 3.5  # standard deviations
_WILD = 20.0  # standard deviations, for a second difference
_MOST_STEPS = 4000


class Curve(NamedTuple):
    nm: np.ndarray
    values: np.ndarray
    noise: np.ndarray  # the standard deviation of each value

    def smoothed(self, steps: float) -> "Curve":
        reach = int(3 * steps) + 1
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / steps) ** 2)
        kernel /= kernel.sum()
        padded = self.values.take(np.arange(-reach, len(self.nm) + reach), mode="clip")
        return Curve(self.nm, np.convolve(padded, kernel, "valid"), self.noise * (kernel @ kernel) ** 0.5)


def _middle_of_three(values: np.ndarray, apart: int) -> np.ndarray:
    """Takes out a spike of up to `apart` points, and leaves an edge as it is."""
    before, here, after = values[: -2 * apart], values[apart:-apart], values[2 * apart :]
    middle = np.minimum(np.maximum(here, np.minimum(before, after)), np.maximum(before, after))
    return np.concatenate([middle[:1].repeat(apart), middle, middle[-1:].repeat(apart)])


def _even(nm: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each step where the pixels are finer, and else the pixels' own step."""
    span = nm[-1] - nm[0]
    count = min(len(nm) - 1, max(int(span / _STEP_NM), 4 * _BLOCK), _MOST_STEPS)
    count = len(nm) - 1 if len(nm) < 1.5 * count else count
    grid = nm[0] + span / count * np.arange(count + 1)
    if count == len(nm) - 1:
        return grid, np.interp(grid, nm, values)
    bins = ((nm - nm[0]) * (count / span) + 0.5).astype(np.intp)
    pixels = np.bincount(bins)
    filled = pixels > 0
    return grid, np.interp(
        grid, np.bincount(bins, nm)[filled] / pixels[filled], np.bincount(bins, values)[filled] / pixels[filled]
    )


def _medians(values: np.ndarray) -> np.ndarray:
    blocks = np.sort(values[: len(values) // _BLOCK * _BLOCK].reshape(-1, _BLOCK))
    return (blocks[:, _BLOCK // 2 - 1] + blocks[:, _BLOCK // 2]) / 2


def _seeing(noise: np.ndarray, levels: np.ndarray) -> tuple[int, int]:
    """The first block and the one after the last, once the detector's blind ends are cut off."""
    alive = np.sort(noise[noise > 0])
    if len(alive) < 8:
        return 0, len(noise)
    floor = alive[len(alive) // 6]
    is_quiet = (noise <= _BLIND_OVER_FLOOR * floor) & (noise > 0)
    heights = np.abs(levels - np.sort(levels[is_quiet])[is_quiet.sum() // 2])
    signal = heights[(heights > 4 * noise) & (noise > 0)].max(initial=0)
    is_blind = noise > max(_BLIND_OVER_FLOOR * floor, _BLIND_OVER_SIGNAL * signal)
    if not is_blind.any():
        return 0, len(noise)
    sees = ~is_blind & (noise > 0)  # beyond a blind stretch, a constant is only a clipped value
    starts = np.flatnonzero(sees[:-1] & sees[1:])
    return (int(starts[0]), int(starts[-1]) + 2) if len(starts) else (0, len(noise))


def _past_stragglers(bends: np.ndarray, noise: np.ndarray, first: int, last: int) -> tuple[int, int]:
    """A blind end may reach a few steps into the next block, too few to show in its median."""

    def is_wild(block: int, outer: slice) -> bool:
        return bool(bends[block * _BLOCK :][:_BLOCK][outer].max() > _WILD * np.median(noise[first:last]))

    if last - first < 4:
        return first, last
    starts_wild = first > 0 and is_wild(first, slice(_BLOCK // 2))
    ends_wild = last < len(noise) and is_wild(last - 1, slice(_BLOCK // 2, None))
    return first + starts_wild, last - ends_wild


def usable_curve(nm: np.ndarray, values: np.ndarray) -> Curve:
    if not (np.diff(nm) > 0).all():
        order = np.argsort(nm, kind="stable")
        nm, values = nm[order], values[order]
    if np.count_nonzero(np.diff(nm)) < 11:
        raise InputError("a spectrum needs at least 12 wavelengths")
    grid, rough = _even(nm, values)
    step = grid[1] - grid[0]
    apart = 2 if step < 1.3 else 1  # instruments smooth over neighbouring pixels, which hides noise from the next one
    bends = np.abs(rough[: -2 * apart] - 2 * rough[apart:-apart] + rough[2 * apart :])
    bends = np.concatenate([bends[:apart], bends, bends[-apart:]])
    noise = _medians(bends) / _MEDIAN_SECOND_DIFFERENCE
    first, last = _past_stragglers(bends, noise, *_seeing(noise, _medians(rough)))
    # Noise changes slowly, so a block's two neighbours steady its estimate.
    noise = np.convolve(noise[first:last].take(np.arange(-1, last - first + 1), mode="clip"), [0.3, 0.4, 0.3], "valid")
    kept = slice(first * _BLOCK, None if last == len(grid) // _BLOCK else last * _BLOCK)
    curve = rough[kept]
    noise = noise.take(np.arange(len(curve)) // _BLOCK, mode="clip")
    for apart in (2, 1) if step < 1.6 else (1,) if step < 6 else ():
        # Only spikes go. Sharp fringes raise the noise around them, and so stay.
        calm = _middle_of_three(curve, apart)
        curve = np.where(np.abs(curve - calm) > _SPIKE * noise, calm, curve)
    return Curve(grid[kept], curve, noise)

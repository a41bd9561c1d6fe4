"""Where a sequence of feature vectors changes abruptly: all such places, and none where it only drifts."""

from dataclasses import dataclass

import numpy as np

LEAST_FRAMES = 8
_COMPONENTS = 2
_FLOOR = 1e-3  # of the whole run's range
_MOST_POINTS = 400  # longer runs are averaged down for the search, then refined
_PENALTY = 12.0  # × log(frames), for each extra straight piece
_LEAST_SIZE = 6.0  # in units of frame-to-frame noise
_LEAST_CONTRAST = 3.0  # how much faster than the drift on either side


@dataclass(frozen=True)
class Change:
    position: float  # in frames: 4.5 lies between frames 4 and 5
    uncertainty: float  # frames
    first: int  # the last frame before it
    last: int  # the first frame after it
    size: float  # in units of noise
    sharpness: float  # the share of the change made in its largest single step


def find_changes(features: np.ndarray) -> list[Change]:
    """Take the largest change, then look again on either side of it: each phase has its own noise and directions."""
    # Noise-free data get a floor, below which nothing counts.
    floor = _FLOOR * np.linalg.norm(np.ptp(features, axis=0)) + 1e-9

    def within(start: int, stop: int, seen: list[Change]) -> list[Change]:
        if stop - start >= LEAST_FRAMES:
            seen = _changes(features[start:stop], start, floor)
        seen = [change for change in seen if start <= change.first and change.last < stop]
        if not seen:
            return []
        largest = max(seen, key=lambda change: change.size)
        return [*within(start, largest.first + 1, seen), largest, *within(largest.last, stop, seen)]

    return within(0, len(features), [])


def _changes(features: np.ndarray, offset: int, floor: float) -> list[Change]:
    """Fit straight pieces; a change is a jump, or a stretch much steeper than what lies on both sides."""
    signal = _leading_components(features, floor)
    stride = -(-len(signal) // _MOST_POINTS)
    coarse = signal[: len(signal) // stride * stride].reshape(-1, stride, signal.shape[1]).mean(axis=1)
    noise = _noise(coarse, floor)
    fitted = _straight_pieces(coarse / noise)
    changes = []
    for first, last in _steep_stretches(np.linalg.norm(np.diff(fitted, axis=0), axis=1)):
        nearby = _noise(coarse[max(first - 15, 0) : last + 16], floor)
        size = float(np.linalg.norm((fitted[last] - fitted[first]) * noise / np.maximum(noise, nearby)))
        # Two odd frames at an end are easily chance, so they must be twice as odd.
        if size >= _LEAST_SIZE * (1 if first >= 2 and last < len(coarse) - 2 else 2):
            changes.append(
                _located(signal[first * stride : (last + 1) * stride] / noise, offset + first * stride, size)
            )
    return changes


def _noise(signal: np.ndarray, floor: float) -> np.ndarray:
    """From second differences, which neither a drift nor a few jumps disturb."""
    noise = np.quantile(np.abs(np.diff(signal, 2, axis=0)), 0.6, axis=0) / 0.84 / 6**0.5
    # In a short run, some direction will look quiet by chance.
    return np.maximum(noise, np.median(noise)) + floor


def _leading_components(features: np.ndarray, floor: float) -> np.ndarray:
    from scipy.ndimage import median_filter

    noise = _noise(features, floor / features.shape[1] ** 0.5)
    centred = (features - features.mean(axis=0)) * np.median(noise) / noise
    # One bad frame (a knock, a flash) is no phase; it must not set the axes or count as a change.
    steady = median_filter(centred, (3, 1), mode="mirror")
    axes = np.linalg.eigh(steady.T @ steady)[1][:, : -_COMPONENTS - 1 : -1]
    signal, smooth = centred @ axes, steady @ axes
    is_glitch = (np.abs(signal - smooth) > 5 * _noise(signal, floor)).any(axis=1, keepdims=True)
    return np.where(is_glitch, smooth, signal)


def _straight_pieces(signal: np.ndarray) -> np.ndarray:
    import ruptures

    time = np.arange(len(signal), dtype=float)
    sums = np.r_[
        np.zeros((1, 2 * signal.shape[1] + 1)),
        np.c_[signal, signal * time[:, None], (signal**2).sum(axis=1)].cumsum(axis=0),
    ]

    class LineCost(ruptures.base.BaseCost):
        """What a straight line leaves unexplained, from running sums; the library's own refits every time."""

        model, min_size = "line", 2

        def fit(self, signal: np.ndarray) -> "LineCost":
            self.signal = signal
            return self

        def error(self, start: int, end: int) -> float:
            count, totals, width = end - start, sums[end] - sums[start], signal.shape[1]
            level, tilt = totals[:width], totals[width:-1] - totals[:width] * (start + end - 1) / 2
            return totals[-1] - level @ level / count - tilt @ tilt * 12 / (count**3 - count)

    ends = (
        ruptures.Pelt(custom_cost=LineCost(), min_size=2, jump=1)
        .fit(signal)
        .predict(pen=_PENALTY * np.log(len(signal)))
    )
    pieces = zip(np.split(time, ends[:-1]), np.split(signal, ends[:-1]))
    return np.concatenate([np.vander(t, 2) @ np.polyfit(t, piece, 1) for t, piece in pieces])


def _steep_stretches(speed: np.ndarray) -> list[tuple[int, int]]:
    """As (frame before, frame after). Near the run's ends a slope may be just a slope, unless it is a jump."""
    from scipy.signal import find_peaks, peak_widths

    padded = np.r_[speed[0], speed, speed[-1]].round(6)
    peaks, found = find_peaks(padded, prominence=1e-3)
    is_clear = padded[peaks] >= _LEAST_CONTRAST * (padded[peaks] - found["prominences"])
    # Pieces seldom meet exactly, and a small step between two steep ones is part of one slope.
    slopes = np.r_[speed[:1], np.median([speed[:-2], speed[1:-1], speed[2:]], axis=0), speed[-1:]]
    slopes = np.r_[slopes[0], slopes, slopes[-1]].round(6)
    ramps, ramp_found = find_peaks(slopes, prominence=1e-3)
    is_ramp = slopes[ramps] >= _LEAST_CONTRAST * (slopes[ramps] - ramp_found["prominences"])
    stretches = []
    for curve, tops in ((padded, peaks[is_clear]), (slopes, ramps[is_ramp])):
        _, _, left, right = peak_widths(curve, tops, rel_height=0.65)
        stretches += [(int(np.ceil(a)) - 1, min(int(b), len(speed))) for a, b in zip(left, right)]
    merged: list[tuple[int, int]] = []
    for first, last in sorted(stretches):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((max(first, 0), last))
    return merged


def _located(signal: np.ndarray, first: int, size: float) -> Change:
    """The middle of a change is where half of it is made."""
    direction = signal[-1] - signal[0]
    progress = np.maximum.accumulate(((signal - signal[0]) @ direction / (direction @ direction or 1.0)).clip(0, 1))
    steps = np.diff(progress)
    rising = progress + 1e-9 * np.arange(len(progress))
    early, quarter, middle, three_quarters, late = first + np.interp(
        [0.1, 0.25, 0.5, 0.75, 0.9], rising, np.arange(len(rising))
    )
    return Change(
        middle, max(0.5, (three_quarters - quarter) / 2), int(early), int(np.ceil(late)), size, float(steps.max())
    )

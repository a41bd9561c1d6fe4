"""The places in a bright stretch where something may have happened."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from lcdesign.textures.transitions.reel import Reel
from lcdesign.textures.transitions.steps import Step, find_steps
from lcdesign.textures.transitions.sweeps import steadied

_MOST_POINTS = 150  # longer stretches are averaged down for the search
_PATTERN_FLOOR, _CONTRAST_FLOOR = 0.002, 0.01  # nothing smaller counts as movement
_CLEAR_BURST = 1.8
_REPLACED = 0.55  # of the picture


class Candidate(NamedTuple):
    first: int
    last: int
    contrast: float
    is_of_texture: bool  # the texture's measures stepped, and not only the light or the picture
    is_burst: bool = False  # the whole picture was replaced, in a few frames


class _Series(NamedTuple):
    """A row for each point. `mismatches` and `shifts` are against the point before."""

    patterns: np.ndarray
    contrasts: np.ndarray
    colours: np.ndarray
    metrics: np.ndarray
    mismatches: np.ndarray
    shifts: np.ndarray


def candidates(reel: Reel, stretch: range) -> list[Candidate]:
    """Bursts first, as they hide one another from the search for steps; then the steps between them."""
    stride = -(-len(stretch) // _MOST_POINTS)
    points = stretch[stride // 2 :: stride][: len(stretch) // stride]
    series = _measured(reel, stretch, points)
    found = _bursts(reel, points, series)
    ends = [0, *(end for one in found for end in (one.first, one.last)), len(points) - 1]
    for start, stop in zip(ends[::2], ends[1::2]):
        if stop - start >= 5:
            steps = _steps(_Series(*(own[start : stop + 1] for own in series)))
            found += [one._replace(first=one.first + start, last=one.last + start) for one in steps]
    return [
        one._replace(first=points[one.first] - stride // 2, last=min(points[one.last] + stride // 2, stretch[-1]))
        for one in found
    ]


def _measured(reel: Reel, stretch: range, points: range) -> _Series:
    def thinned(series: np.ndarray) -> np.ndarray:
        return series[stretch.start :][: points.step * len(points)].reshape(len(points), points.step, -1).mean(axis=1)

    contrasts, moves = [reel.picture(points[0]).character.mean(axis=0)], [(0.0, 0.0)]
    for earlier, frame in pairwise(points):
        likeness = reel.likeness(earlier, frame, refocuses=False)
        contrasts.append(reel.picture(frame).character.mean(axis=0))
        moves.append((likeness.mismatch, likeness.shift))
    mismatches, shifts = np.array(moves).T
    colours, metrics = thinned(reel.log_colours()), thinned(reel.metrics[:, :2])
    return _Series(thinned(reel.patterns), np.array(contrasts), colours, metrics, mismatches, shifts)


def _bursts(reel: Reel, points: range, series: _Series) -> list[Candidate]:
    moves = series.mismatches[1:]
    usual = np.quantile(moves, 0.7)
    is_busy = moves > 1.5 * usual + 0.08
    is_busy[1:-1] |= is_busy[:-2] & is_busy[2:]  # a front may halt for a frame
    found = []
    for (own,) in ndimage.find_objects(ndimage.label(is_busy)[0]):
        first, last = own.start, own.stop
        if first < 2 or last > len(points) - 3 or (moves - usual)[own].sum() < 0.3:
            continue
        if reel.likeness(points[first], points[last], refocuses=False).mismatch >= _REPLACED:
            measures = ((series.patterns, _PATTERN_FLOOR), (series.contrasts, _CONTRAST_FLOOR))
            contrast = max(_lasting(values, first, last, is_busy, floor) for values, floor in measures)
            if contrast > _CLEAR_BURST:
                found.append(Candidate(first, last, contrast, is_of_texture=True, is_burst=True))
    return found


def _lasting(values: np.ndarray, first: int, last: int, is_busy: np.ndarray, floor: float) -> float:
    """The step that still stands a frame later, against the wandering in as many calm frames."""
    across = min(
        np.linalg.norm(values[last + later] - values[first - earlier]) for earlier in (0, 1) for later in (0, 1)
    )
    busy_so_far = np.r_[0, is_busy.cumsum()]
    for lag in range(min(last - first + 1, len(values) - 1), 0, -1):
        if (is_calm := busy_so_far[lag:] == busy_so_far[:-lag]).sum() >= 3:
            wandering = np.quantile(np.linalg.norm(values[lag:] - values[:-lag], axis=1)[is_calm], 0.6)
            return float(across / (2.5 * (wandering * ((last - first + 1) / lag) ** 0.7 + floor)))
    return 0.0


def _steps(series: _Series) -> list[Candidate]:
    """Of those that overlap, only one is kept."""
    of_texture = find_steps(steadied(series.patterns), _PATTERN_FLOOR) + find_steps(
        steadied(series.contrasts), _CONTRAST_FLOOR
    )
    of_flicker = find_steps(np.log(series.mismatches[1:, None] + 0.02), 0.1)
    others = [
        *find_steps(steadied(series.colours), 0.02),
        *find_steps(steadied(series.metrics), 0.003),
        *find_steps(series.mismatches.cumsum()[:, None], 0.02),
        *find_steps(series.shifts.cumsum()[:, None], 0.004),
        *(Step(one.first + 1, max(one.last, one.first + 2), one.contrast) for one in of_flicker),
    ]
    kept: list[Step] = []
    for step in sorted(of_texture, key=lambda one: -one.contrast) + sorted(
        others, key=lambda one: one.last - one.first
    ):
        if all(step.last < other.first or step.first > other.last for other in kept):
            kept.append(step)
    return [Candidate(*step, step in of_texture) for step in kept]

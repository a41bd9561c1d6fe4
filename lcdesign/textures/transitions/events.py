"""All that happens in a run: its transitions, and the disturbances that only look like them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from lcdesign.textures.light import ALL_DARK
from lcdesign.textures.transitions import causes
from lcdesign.textures.transitions.reel import Reel
from lcdesign.textures.transitions.steps import Step, find_steps
from lcdesign.textures.transitions.sweeps import passing, progress, steadied, sweeps

DARKNESS = "darkness"
LEAST_FRAMES = 8
_MOST_POINTS = 150  # longer stretches are averaged down for the search, and then refined
_SAME_PICTURE, _DIMMEST = 0.3, 0.12
_GRAIN_CONTRAST = 2.5  # the finest grain often steps a little by chance
_MOSTLY_DARK = 0.6


@dataclass(frozen=True)
class Event:
    """Places are in frames: 4.5 lies between frames 4 and 5."""

    cause: str
    first: int  # the last frame before it
    last: int  # the first frame after it
    position: float
    uncertainty: float
    size: float  # over the frame-to-frame noise
    sharpness: float  # the share of the change made in its largest single step
    order: str = ""  # which a transition looks like

    @property
    def is_transition(self) -> bool:
        return self.cause in (DARKNESS, causes.TEXTURE)


def find_events(reel: Reel) -> list[Event]:
    events = [_darkening(reel, *span) for span in sweeps(reel.dark) if not _only_dims(reel, *span)]
    for stretch in stretches(reel, events):
        events += _within(reel, stretch)
    return _joined(reel, sorted(events, key=lambda event: event.position))


def stretches(reel: Reel, events: Sequence[Event]) -> list[range]:
    """Between the events, where there is something to see."""
    ends = [0, *(end for event in events for end in (event.first, event.last)), len(reel) - 1]
    found = (range(start, stop + 1) for start, stop in zip(ends[::2], ends[1::2]))
    return [own for own in found if len(own) > 5 and np.median(reel.dark[own]) < ALL_DARK]


def _darkening(reel: Reel, first: int, last: int) -> Event:
    event = _located(DARKNESS, reel.dark[:, None], first, last)
    return replace(event, order=causes.order_of_darkening(reel, first, round(event.position), last))


def drifts(reel: Reel, events: Sequence[Event]) -> list[Event]:
    """What changes all along, between the events: the colour, and where the defects lie."""
    found = []
    for own in stretches(reel, events):
        first, last, colours = own[0], own[-1], steadied(reel.log_colours()[own])
        has_drifted = {
            causes.COLOUR_DRIFT: np.ptp(colours - colours.mean(axis=1, keepdims=True), axis=0).max() > 0.2,
            causes.MOVEMENT: reel.likeness(first + 1, last - 1).mismatch
            > 0.25 + reel.likeness(first + 1, first + 2).mismatch,
        }
        if np.median(reel.dark[own]) < _MOSTLY_DARK:
            found += [
                Event(cause, first, last, (first + last) / 2, len(own) / 2, 0, 0)
                for cause, has in has_drifted.items()
                if has
            ]
    return found


def _joined(reel: Reel, events: list[Event]) -> list[Event]:
    """The first droplets are too small to be dark, and so show as a new texture just before a sweep."""
    for place, pair in enumerate(pairwise(events)):
        if {event.cause for event in pair} == {DARKNESS, causes.TEXTURE}:
            sweep = next(event for event in pair if event.cause == DARKNESS)
            first, last = pair[0].first, pair[1].last
            whole, own = (
                reel.dark[stop] - reel.dark[start] for start, stop in ((first, last), (sweep.first, sweep.last))
            )
            if (
                pair[1].first - pair[0].last <= max(sweep.last - sweep.first, 4) / 2
                and (whole - own) * np.sign(own) > 0.015
            ):
                joined = _darkening(reel, first, last)
                return _joined(reel, [*events[:place], joined, *events[place + 2 :]])
    return events


def _only_dims(reel: Reel, first: int, last: int) -> bool:
    dim, bright = sorted(reel.brightest[[first, last]])
    return bool(dim > _DIMMEST * bright and reel.likeness(first, last).mismatch < _SAME_PICTURE)


def _steps(reel: Reel, stretch: range) -> list[tuple[Step, bool]]:
    """With whether each is a step of the texture's measures. Of those that overlap, only one is kept."""
    stride = -(-len(stretch) // _MOST_POINTS)
    points = stretch[stride // 2 :: stride][: len(stretch) // stride]

    def thinned(series: np.ndarray) -> np.ndarray:
        return steadied(series[stretch.start :][: stride * len(points)].reshape(len(points), stride, -1).mean(axis=1))

    contrasts, moves = [reel.picture(points[0]).character.mean(axis=0)], [(0.0, 0.0)]
    for earlier, frame in pairwise(points):
        likeness = reel.likeness(earlier, frame, refocuses=False)
        contrasts.append(reel.picture(frame).character.mean(axis=0))
        moves.append((likeness.mismatch, likeness.shift))
    mismatches, shifts = np.array(moves).T
    of_texture = find_steps(thinned(reel.patterns), 0.002) + find_steps(steadied(np.array(contrasts)), 0.01)
    of_flicker = find_steps(np.log(mismatches[1:, None] + 0.02), 0.1)
    others = [
        *find_steps(thinned(reel.log_colours()), 0.02),
        *find_steps(thinned(reel.metrics[:, :2]), 0.003),
        *find_steps(mismatches.cumsum()[:, None], 0.02),
        *find_steps(shifts.cumsum()[:, None], 0.004),
        *(Step(one.first + 1, max(one.last, one.first + 2), one.contrast) for one in of_flicker),
    ]
    kept: list[Step] = []
    for step in sorted(of_texture, key=lambda one: -one.contrast) + sorted(
        others, key=lambda one: one.last - one.first
    ):
        if all(step.last < other.first or step.first > other.last for other in kept):
            kept.append(step)
    return [
        (
            Step(points[one.first] - stride // 2, min(points[one.last] + stride // 2, stretch[-1]), one.contrast),
            one in of_texture,
        )
        for one in kept
    ]


def _within(reel: Reel, stretch: range) -> list[Event]:
    events = []
    for (first, last, contrast), is_of_texture in _steps(reel, stretch):
        cause = causes.cause(reel, first, last, stretch, contrast * is_of_texture)
        is_of_light = cause in (causes.EXPOSURE, causes.COLOUR)
        event = _located(cause, reel.log_colours() if is_of_light else reel.patterns, first, last)
        if cause == causes.TEXTURE:
            order = causes.order_of_texture(reel, event.first, round(event.position), event.last, stretch)
            events.append(replace(event, order=order))
            continue
        # Anything slow is a drift, and nuclei that grow in the dark are no movement.
        is_sudden = last - first <= max(3, len(reel) // 30)
        is_growth = cause == causes.MOVEMENT and reel.dark[first] > _MOSTLY_DARK
        if (
            is_sudden
            and not is_growth
            and contrast > (_GRAIN_CONTRAST if cause == causes.COMPRESSION else causes.CLEAR)
        ):
            events.append(event)
    return events


def _located(cause: str, signal: np.ndarray, first: int, last: int) -> Event:
    """The middle of a change is where half of it is made."""
    own = signal[first : last + 1]
    direction = own[-1] - own[0]
    length = float(np.linalg.norm(direction)) + 1e-12
    done = progress((own - own[0]) @ direction)
    start, quarter, middle, three_quarters, stop = first + passing(done, [0.1, 0.25, 0.5, 0.75, 0.9])
    if cause != DARKNESS:
        first, last = int(start), int(np.ceil(stop))
    # Second differences measure noise, which neither a drift nor a few jumps disturb.
    noise = np.quantile(np.abs(np.diff(signal @ direction / length, 2)), 0.6) / 0.84 / 6**0.5
    size = length / (noise + 1e-3 * length)
    return Event(
        cause, first, last, middle, max(0.5, (three_quarters - quarter) / 2), float(size), float(np.diff(done).max())
    )

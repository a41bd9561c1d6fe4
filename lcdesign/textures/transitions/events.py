"""All that happens in a run: its transitions, and the disturbances that only look like them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from lcdesign.textures.light import ALL_DARK
from lcdesign.textures.transitions import causes
from lcdesign.textures.transitions.candidates import Candidate, candidates
from lcdesign.textures.transitions.reel import Reel
from lcdesign.textures.transitions.sweeps import passing, progress, steadied, sweeps

DARKNESS = "darkness"
LEAST_FRAMES = 8
_SAME_PICTURE, _DIMMEST = 0.3, 0.12
_GRAIN_CONTRAST = 2.5  # the finest grain often steps a little by chance
_MOSTLY_DARK = 0.6
BLANK, _GREY = 0.2, 0.7  # shares of the detail and the brightness of the phase before
_EDGE = 3  # frames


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
    cautions: tuple[str, ...] = ()  # why a transition's row may mislead

    @property
    def is_transition(self) -> bool:
        return self.cause in (DARKNESS, causes.TEXTURE)


def find_events(reel: Reel, celsius: np.ndarray) -> list[Event]:
    _undo_automatic_exposure(reel)
    spans = _across_holds([span for span in sweeps(reel.dark) if not _only_dims(reel, *span)], reel.dark, celsius)
    events = _without_shadows(reel, [_darkening(reel, *span) for span in spans])
    for stretch in stretches(reel, events):
        events += _within(reel, stretch)
    events = _joined(reel, sorted(events, key=lambda event: event.position))
    events = [_unless_zoomed(reel, event) for event in events]
    for edge in _at_edges(reel, events):  # a step is found late beside it, and taken for a slight one
        events = [one for one in events if one.is_transition or abs(one.position - edge.position) > 2 * _EDGE] + [edge]
    return sorted(events, key=lambda event: event.position)


def _undo_automatic_exposure(reel: Reel) -> None:
    """As a sample clears, such a camera lifts the dark to a blank grey. That is dark all the same."""
    for (first, darkest), (start, last) in pairwise(sweeps(reel.dark)):
        is_at_once = reel.dark[darkest] > reel.dark[first] and start - darkest <= max(darkest - first, 2)
        blank = BLANK * reel.detail(first)
        if is_at_once and reel.detail(last) < blank and reel.brightest[last] < _GREY * reel.brightest[first]:
            stop = next((frame for frame in range(last, len(reel)) if reel.detail(frame) > 2 * blank), len(reel))
            reel.dark[darkest:stop] = np.interp(np.arange(darkest, stop), [darkest, last], [reel.dark[darkest], 1])
            reel.lifted.append(darkest)


def _unless_zoomed(reel: Reel, event: Event) -> Event:
    """Another objective shows a new picture, and may change the dark share too."""
    if not event.is_transition or event.last - event.first > _brief(reel):
        return event
    # A frame further out, as the one beside a turn of the turret may be blurred.
    before, after = max(event.first - 1, 0), min(event.last + 1, len(reel) - 1)
    if reel.dark[[before, after]].max() < ALL_DARK and reel.is_zoomed(before, after):
        return replace(event, cause=causes.OBJECTIVE, order="")
    return event


def _brief(reel: Reel) -> int:
    """As many frames as a hand at the microscope takes."""
    return max(5, len(reel) // 25)


def _across_holds(spans: list[tuple[int, int]], dark: np.ndarray, celsius: np.ndarray) -> list[tuple[int, int]]:
    """A sweep that rests because the stage does is still one."""
    joined = spans[:1]
    for start, last in spans[1:]:
        first, stop = joined[-1]
        before, rest, after = np.abs(np.diff(celsius[[first, stop, start, last]]))
        if (dark[stop] - dark[first]) * (dark[last] - dark[start]) > 0 and rest <= before + after:
            joined[-1] = first, last
        else:
            joined.append((start, last))
    return joined


def _at_edges(reel: Reel, events: Sequence[Event]) -> list[Event]:
    """A new picture within the first or last frames, where no step can be told from a disturbance."""
    found = []
    for frames in (range(2 * _EDGE + 1), range(len(reel) - 1, len(reel) - 2 * _EDGE - 2, -1)):
        outer, middle, inner = frames[::_EDGE]
        first, last = sorted((outer, middle))
        if any(one.first <= last and one.last >= first and one.cause != causes.COMPRESSION for one in events):
            continue
        darks = reel.dark[[outer, middle, inner]]
        across, beside = (
            np.abs(np.diff(darks))
            if darks.max() > _MOSTLY_DARK
            else (reel.likeness(*pair).mismatch for pair in ((outer, middle), (middle, inner)))
        )
        if across > 0.5 + beside:
            found.append(replace(_located(causes.EDGE, reel.patterns, first, last), first=first, last=last))
    return found


def stretches(reel: Reel, events: Sequence[Event]) -> list[range]:
    """Between the events, where there is something to see."""
    ends = [0, *(end for event in events for end in (event.first, event.last)), len(reel) - 1]
    found = (range(start, stop + 1) for start, stop in zip(ends[::2], ends[1::2]))
    return [own for own in found if len(own) > 5 and np.median(reel.dark[own]) < ALL_DARK]


def _darkening(reel: Reel, first: int, last: int) -> Event:
    event = _located(DARKNESS, reel.dark[:, None], first, last)
    return replace(event, order=causes.order_of_darkening(reel, first, round(event.position), last))


def _without_shadows(reel: Reel, events: list[Event]) -> list[Event]:
    """If the same picture is back after a moment of darkness, the light was only blocked, or the turret turned."""
    for place, (one, other) in enumerate(pairwise(events)):
        if other.last - one.first > _brief(reel) or not reel.dark[one.first] < ALL_DARK < reel.dark[one.last]:
            continue
        is_same = reel.likeness(one.first, other.last).mismatch < _SAME_PICTURE
        if is_same or reel.is_zoomed(one.first, other.last):
            shadow = replace(one, cause=causes.EXPOSURE if is_same else causes.OBJECTIVE, last=other.last, order="")
            return [*events[:place], shadow, *_without_shadows(reel, events[place + 2 :])]
    return events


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
    # With the same highlights, little can have dimmed.
    most = _SAME_PICTURE if dim < 0.8 * bright else _SAME_PICTURE / 4
    return bool(dim > _DIMMEST * bright and reel.likeness(first, last).mismatch < most)


def _undisturbed(stretch: range, first: int, last: int, found: Sequence[Candidate]) -> range:
    """The frames around a step, up to the next clear one on either side that leaves enough to judge by."""
    clear, room = [one for one in found if one.contrast > causes.CLEAR], causes.LEAST_SIDE - 1
    start = max((one.last for one in clear if one.last <= first - room), default=stretch[0])
    stop = min((one.first for one in clear if one.first >= last + room), default=stretch[-1])
    return range(start, stop + 1)


def _within(reel: Reel, stretch: range) -> list[Event]:
    events, found = [], candidates(reel, stretch)
    for first, last, contrast, is_of_texture, is_burst in found:
        around = _undisturbed(stretch, first, last, found)
        cause = causes.cause(reel, first, last, around, contrast if is_of_texture else 0.0)
        is_of_light = cause in (causes.EXPOSURE, causes.COLOUR)
        event = _located(cause, reel.log_colours() if is_of_light else reel.patterns, first, last)
        if cause == causes.TEXTURE:
            event = _by_area(reel, event, first, last) if is_burst else _at_jump(reel, event)
            middle = min(max(round(event.position), event.first + 1), event.last - 1)
            events.append(replace(event, order=causes.order_of_texture(reel, event.first, middle, event.last, around)))
            continue
        # Anything slow is a drift, and nuclei that grow in the dark are no movement.
        is_sudden = last - first <= max(3, len(reel) // 30)
        is_growth = cause == causes.MOVEMENT and reel.dark[first] > _MOSTLY_DARK
        is_chance = cause == causes.COMPRESSION and len(stretch) < 2 * LEAST_FRAMES
        if (
            is_sudden
            and not (is_growth or is_chance)
            and contrast > (_GRAIN_CONTRAST if cause == causes.COMPRESSION else causes.CLEAR)
        ):
            events.append(event)
    return events


def _at_jump(reel: Reel, event: Event) -> Event:
    """If most of the picture is replaced in one step, that is the place. A bubble's rim sways the patterns too."""
    if not 1 < event.last - event.first <= _brief(reel):
        return event
    moves = [reel.likeness(*pair, refocuses=False).typical for pair in pairwise(range(event.first, event.last + 1))]
    if max(moves) < 0.5 + sorted(moves)[-2]:
        return event
    first = event.first + int(np.argmax(moves))
    return _located(event.cause, reel.patterns, first, first + 1)


def _by_area(reel: Reel, event: Event, first: int, last: int) -> Event:
    """Where one picture replaces another, the share of each tells the progress better than the patterns do."""
    if max(reel.likeness(*pair, refocuses=False).mismatch for pair in ((first - 1, first), (last, last + 1))) > 0.15:
        return event  # the pictures do not hold still
    frames = np.unique(np.linspace(first, last, min(last - first + 1, 20)).round().astype(int))
    old, new = (
        np.array([reel.likeness(end, frame, refocuses=False).mismatch for frame in frames]) for end in (first, last)
    )
    located = _located(event.cause, np.interp(np.arange(len(reel)), frames, old - new)[:, None], first, last)
    return replace(located, size=event.size)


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

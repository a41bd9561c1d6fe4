"""Why a transition's row may mislead. Each reason is a few words for the `warning` column, and a sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lcdesign.textures.transitions import causes
from lcdesign.textures.transitions.events import BLANK, DARKNESS, Event
from lcdesign.textures.transitions.reel import Reel

PARTIAL, TWO_STEPS, UNFINISHED, TURNS_BLANK = "partial", "two steps", "unfinished", "turns blank"
AUTO_EXPOSURE, LOG_START, RAMP, HYSTERESIS = "auto exposure", "log start", "ramp", "negative hysteresis"
IN_WORDS = {
    PARTIAL: "only part of the field is dark on its darker side: a bubble, or a phase that stopped growing",
    TWO_STEPS: "it may be two changes too close to part; film it more slowly",
    TURNS_BLANK: "the field turns blank but not dark: a clearing behind a lambda plate, or an aligned phase",
    AUTO_EXPOSURE: "the dark field turns grey, which was taken for automatic exposure; lock the exposure",
}
_STAYS_LIT = 0.2  # of what was lit; less is dust, or a spacer
_UNCHANGED, _UNRELATED = 0.3, 0.75  # mismatches
_NEAR = 3  # frames; further apart, two changes get a row each
_LEAST_STALL = 5  # frames


def with_cautions(reel: Reel, events: Sequence[Event], celsius: np.ndarray) -> list[Event]:
    """`events` are in order. Each is judged within the frames that no other takes up."""
    marked = []
    for place, event in enumerate(events):
        start = events[place - 1].last if place else 0
        stop = events[place + 1].first if place + 1 < len(events) else len(reel) - 1
        if event.is_transition:
            free = range(min(start, event.first), max(stop, event.last) + 1)
            applies = {
                PARTIAL: _is_partial(reel, event, free),
                TWO_STEPS: _has_third_picture(reel, event, free) or _stalls(reel, event, celsius),
                TURNS_BLANK: _turns_blank(reel, event),
                AUTO_EXPOSURE: any(event.first <= frame <= event.last for frame in reel.lifted),
            }
            event = replace(event, cautions=tuple(name for name, does in applies.items() if does))
        marked.append(event)
    return marked


def _is_partial(reel: Reel, event: Event, free: range) -> bool:
    """A clearing takes the whole sample. A bubble darkens a patch, and leaves the rest as it was."""
    lighter, darker = sorted((event.first, event.last), key=lambda frame: reel.dark[frame])
    if event.cause == causes.TEXTURE:
        tiles = reel.likeness(event.first, event.last).tiles
        return bool(reel.dark[darker] - reel.dark[lighter] > causes.LEAST_PATCH and (tiles < _UNCHANGED).mean() > 0.5)
    if darker in (0, len(reel) - 1):
        return False  # the run ended first, which its row says
    beyond = range(darker, free.stop) if darker == event.last else range(free.start, darker + 1)
    return bool(1 - reel.dark[beyond].max() > _STAYS_LIT * (1 - reel.dark[lighter]))


def _has_third_picture(reel: Reel, event: Event, free: range) -> bool:
    """Whether a frame in or beside the change shows neither of the steady pictures around it."""
    before, after = max(event.first - _NEAR, free[0]), min(event.last + _NEAR, free[-1])
    sides = [(before, max(before - _NEAR, free[0])), (after, min(after + _NEAR, free[-1]))]
    if event.cause == DARKNESS:
        sides = [min(sides, key=lambda side: reel.dark[side[0]])]
    if any(near == far or reel.likeness(near, far, refocuses=False).mismatch > _UNCHANGED for near, far in sides):
        return False
    most_dark = max(reel.dark[near] for near, _ in sides) + 2 * causes.LEAST_PATCH
    for frame in range(before + 1, after):
        if reel.dark[frame] < most_dark and min(abs(frame - near) for near, _ in sides) <= _NEAR + 1:
            shared = sum(1 - reel.likeness(near, frame).mismatch for near, _ in sides)
            if shared < 1 - _UNRELATED:
                return True
    return False


def _stalls(reel: Reel, event: Event, celsius: np.ndarray) -> bool:
    """Whether the dark share stands still for much of a sweep while the stage goes on, as after a bubble."""
    dark, degrees = (values[event.first : event.last + 1] for values in (reel.dark, celsius))
    rest = max(_LEAST_STALL, round(0.4 * len(dark)))
    if event.cause != DARKNESS or len(dark) <= rest + 2:
        return False
    done = (dark - dark[0]) / (dark[-1] - dark[0])
    return any(
        0.15 < done[start] < 0.85
        and np.ptp(done[start : start + rest + 1]) < 0.03
        and degrees[start + rest] - degrees[start] > 0.3 * np.ptp(degrees)
        for start in range(len(dark) - rest)
    )


def _turns_blank(reel: Reel, event: Event) -> bool:
    return event.cause == causes.TEXTURE and reel.detail(event.last) < BLANK * reel.detail(event.first)

"""What caused a step: a new texture, or something done to the microscope."""

from typing import NamedTuple

import numpy as np

from lcdesign.textures.transitions.reel import Reel

TEXTURE, EXPOSURE, FOCUS, STAGE, COMPRESSION = "texture", "exposure", "focus", "stage", "compression"
COLOUR, COLOUR_DRIFT, MOVEMENT = "colour jump", "colour drift", "movement"
EDGE, OBJECTIVE, PATCH = "edge of the run", "objective", "dark patch"
IN_WORDS = {
    EDGE: "the picture changes too near the end of the run to tell why; film a wider range",
    EXPOSURE: "the exposure or the lamp changed",
    PATCH: "a dark patch came or went while the rest stayed as bright: a bubble, or dirt",
    FOCUS: "the focus changed",
    STAGE: "the stage moved",
    OBJECTIVE: "the magnification changed",
    COMPRESSION: "only the finest grain changed, as with compression",
    COLOUR: "the colour jumped while the texture stayed: the white balance, or a transition that leaves no other mark",
    COLOUR_DRIFT: "the colour drifts, as birefringence does",
    MOVEMENT: "defects or domains move, or the stage was turned",
}
FIRST, SECOND = "first", "second"
_CHANGED_TILE, _LEAST_AREA = 0.25, 0.08
CLEAR, _PLAIN = 1.25, 1.8  # contrasts of a step
_STEADY = 5.0  # standard errors, over the tiles that changed
_FLICKER = 4.0  # times as much on one side
LEAST_SIDE = 3  # frames, to tell a flicker from a flow
LEAST_PATCH = 0.06  # of the field


class Evidence(NamedTuple):
    area: float  # the share of the field that changed more than it does by itself
    steadiness: float  # how alike the changes of character are, there
    shift: float
    blur: float


def evidence(reel: Reel, first: int, last: int, stretch: range, which: int) -> Evidence:
    """Across the step, against as many frames on either side of it."""
    lag = last - first
    pairs = [(max(first - lag, stretch[0]), first), (last, min(last + lag, stretch[-1]))]
    across, sides = reel.likeness(first, last, which), [reel.likeness(*pair, which) for pair in pairs]
    alike = [side.tiles for side in sides if len(side.tiles) == len(across.tiles)]
    usual = np.fmax.reduce([np.full(len(across.tiles), min(side.mismatch for side in sides)), *alike])
    restlessness = max(side.mismatch for side in sides)
    # Where the picture never stays, any tile may have changed.
    is_changed = (across.tiles > usual + (np.minimum(usual + 0.07, _CHANGED_TILE) if lag > 2 else _CHANGED_TILE)) | (
        (restlessness > 0.5) & (across.tiles > 0.5)
    )
    before, after = (reel.picture(frame, which).character for frame in (first, last))
    steadiness = 0.0
    if is_changed.sum() > 3 and before.shape == after.shape:
        changes = (after - before)[is_changed]
        changes = np.c_[changes, np.diff(changes, axis=1)]
        steadiness = float((np.abs(changes.mean(axis=0)) / (changes.std(axis=0) + 0.05)).max() * len(changes) ** 0.5)
    return Evidence(
        float(is_changed.sum() / max((~np.isnan(across.tiles)).sum(), 1)),
        steadiness,
        across.shift - max(side.shift for side in sides),
        across.blur,
    )


def flicker_changes(reel: Reel, first: int, last: int, stretch: range) -> bool:
    """A nematic's director flickers, and a smectic's layers stop that. Unlike a flow, it leads nowhere."""

    def mismatches(frames: range, lag: int) -> list[float]:
        return sorted(reel.likeness(*pair, refocuses=False).typical for pair in zip(frames, frames[lag:]))

    sides = range(stretch.start, first + 1)[-6:], range(last, stretch.stop)[:6]
    if min(map(len, sides)) < LEAST_SIDE:
        return False
    (calm, _), (restless, frames) = sorted(((mismatches(side, 1), side) for side in sides), key=lambda pair: pair[0][1])
    lag = min(3, len(frames) - 1)
    is_aimless = np.median(mismatches(frames, lag)) < min((1 + 0.2 * (lag - 1)) * np.median(restless), 0.7)
    return bool(restless[0] > _FLICKER * (np.median(calm) + 0.01) and is_aimless)


def _is_patch(reel: Reel, first: int, last: int) -> bool:
    """A lamp dims the whole field. A bubble lowers the mean as much, but leaves what is still lit as bright."""
    before, after = (reel.picture(frame).view for frame in (first, last))
    if before.shape != after.shape or abs(reel.dark[last] - reel.dark[first]) < LEAST_PATCH:
        return False
    is_lit = ~(reel.dark_area(first) | reel.dark_area(last))
    if not is_lit.any():
        return False
    outside, whole = (abs(np.log(after[own].mean() / before[own].mean())) for own in (is_lit, ...))
    return bool(outside < whole / 3)


def cause(reel: Reel, first: int, last: int, stretch: range, contrast: float) -> str:
    """`contrast` is that of the step in the texture's measures: 0 if only the light or the picture stepped.

    `stretch` holds no other clear step, which would pass for the sample's own restlessness.
    """
    views = [evidence(reel, first, last, stretch, which) for which in range(reel.view_count)]
    change = np.diff(reel.log_colours()[[first, last]], axis=0)[0]
    least_area = _LEAST_AREA if contrast > _PLAIN else 0.3 if contrast > CLEAR else 1.1
    if last - first <= 2 and any(view.blur for view in views):  # a lens does not blur quite as we do
        least_area = max(least_area, 0.6)
    if any(view.area >= least_area and view.steadiness >= _STEADY for view in views):
        return TEXTURE
    # A shift of one pixel is often found by chance between pictures that share so little.
    if views[0].shift > max(0.015, 1.01 / reel.picture(first).view.shape[1]):
        return STAGE
    if any(view.blur for view in views) and abs(change.mean()) < 0.2:
        return FOCUS
    if np.ptp(change) > 0.2 + 0.6 * abs(change.mean()):
        return COLOUR
    if abs(change.mean()) > 0.1:
        return PATCH if _is_patch(reel, first, last) else EXPOSURE
    # A growing bubble can drown the step in the texture's measures, but not a new picture in most of the field.
    if (contrast or views[0].area > 0.5) and flicker_changes(reel, first, last, stretch):
        return TEXTURE
    return MOVEMENT if views[0].area >= _LEAST_AREA else COMPRESSION


def order_of_darkening(reel: Reel, first: int, middle: int, last: int) -> str:
    """At a first-order one, what is still lit is still bright. Otherwise the whole field fades."""
    lit, way = (first, -1) if reel.dark[first] < reel.dark[last] else (last, 1)
    nearby = reel.brightest[np.clip(lit + way * np.arange(max(len(reel) // 5, 3)), 0, len(reel) - 1)]
    return FIRST if reel.brightest[[lit, middle]].max() > 0.4 * nearby.max() else SECOND


def order_of_texture(reel: Reel, first: int, middle: int, last: int, stretch: range) -> str:
    """First if old and new are seen side by side, or all is new within a frame; but not if a flicker stops."""
    if flicker_changes(reel, first, last, stretch):
        return SECOND
    across, made, left = (reel.likeness(*pair).tiles for pair in ((first, last), (first, middle), (middle, last)))
    done = (made / (made + left + 1e-9))[made + left > 0.4] if len(made) == len(left) else np.zeros(0)
    coexists = min((done < 0.3).sum(), (done > 0.7).sum()) > 0.05 * len(made)
    return FIRST if coexists or (middle <= first and (across > 0.7).mean() > 0.6) else SECOND

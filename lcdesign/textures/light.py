"""How much of the field is dark, and how bright and of what colour it is."""

import colorsys
from functools import reduce

import numpy as np

from lcdesign.ordinal import grey_levels

MEASURES = ("dark_share", "brightness", "hue", "saturation")
ALL_DARK = 0.92  # of the field; the rest may be dust
SMALL_SIDE = 160  # pixels; the longest side of a small copy
_BLACKEST, _ABOVE_BLACK, _DIMMEST, _FAINTEST = 0.22, 0.1, 0.35, 0.12  # as shares of the brightest level
_BLANK, _GREYEST = 0.06, 0.4
_ONLY_NOISE, _ONLY_GLOW = 0.4, 0.04  # the mean of 4 × 4 pixels keeps a quarter of their noise
_DEEPEST = 2.0**16


def channels(pixels: np.ndarray) -> np.ndarray:
    """Height × width × 3, or × 1 for grey."""
    return pixels[..., :3] if pixels.ndim == 3 and pixels.shape[2] >= 3 else grey_levels(pixels)[..., None]


def shrunk(pixels: np.ndarray, factor: int) -> np.ndarray:
    """The mean of each square. Of a large square, four rows and columns or so are enough."""
    height, width = (max(side // factor, 1) for side in pixels.shape[:2])
    down, across = (range(0, min(factor, side), max(factor // 3, 1)) for side in pixels.shape[:2])
    wide = np.uint16 if pixels.dtype == np.uint8 else np.float32
    rows = reduce(np.add, (pixels[start : height * factor : factor].astype(wide) for start in down))
    total = reduce(np.add, (rows[:, start : width * factor : factor] for start in across))
    return np.asarray(total, dtype=np.float32) / (len(down) * len(across))


def small_copy(pixels: np.ndarray) -> np.ndarray:
    return shrunk(channels(pixels), -(-max(pixels.shape[:2]) // SMALL_SIDE))


def full_scale(pixels: np.ndarray) -> float:
    """A deep image does not say how many of its bits the camera has, so the fewest from 12 are taken."""
    if pixels.dtype == np.uint8:
        return 255.0
    most, is_float = float(pixels.max()), pixels.dtype.kind == "f"
    if is_float and most <= 1:
        return 1.0
    return float(2 ** np.ceil(np.log2(max(most, 255 if is_float else 4095))))


def is_featureless(small: np.ndarray) -> bool:
    """Whether it shows only noise, which averaging removes, and an even glow."""
    fine, coarse = (np.abs(np.diff(strongest(copy))).mean() for copy in (small, shrunk(small, 4)))
    return bool(coarse < max(_ONLY_NOISE * fine, _ONLY_GLOW * small.mean()))


def dark_area_alone(pixels: np.ndarray, top: float, camera_top: float | None = None) -> np.ndarray | None:
    """The `dark_area` of a frame without its run. `top` is its own `full_scale`, and `camera_top` that of its fellows.

    None where it cannot be told: an empty 16-bit frame may be a dark field, or a bright one from a 12-bit camera.
    """
    small = small_copy(pixels)
    dark = dark_area(small, top)
    if top == 255 or pixels.dtype.kind == "f" or dark.mean() > ALL_DARK or not is_featureless(small):
        return dark
    if camera_top:
        return dark_area(small, max(top, camera_top))
    return None if dark_area(small, _DEEPEST).mean() > ALL_DARK else dark


def strongest(small: np.ndarray) -> np.ndarray:
    """Each pixel's brightest channel, which a change of colour hardly dims."""
    return np.maximum(np.maximum(small[..., 0], small[..., -1]), small[..., small.shape[2] // 2])


def brightest(small: np.ndarray) -> float:
    """Apart from a few specks."""
    levels = strongest(small[::2, ::2]).ravel()
    return float(np.partition(levels, -1 - len(levels) // 200)[-1 - len(levels) // 200])


def extreme_within(plane: np.ndarray, pick: np.ufunc, reach: int) -> np.ndarray:
    """The least or most within `reach` pixels, in doubling strides."""
    for _ in range(2):
        covered = 0
        while (stride := min(covered + 1, reach - covered)) > 0:
            wider = plane.copy()
            pick(wider[stride:], plane[:-stride], out=wider[stride:])
            pick(wider[:-stride], plane[stride:], out=wider[:-stride])
            plane, covered = wider, covered + stride
        plane = np.ascontiguousarray(plane.T)
    return plane


def dark_places(small: np.ndarray, top: float) -> np.ndarray:
    """Where it is as black as it gets nearby. Thin brushes do not count, and exposure hardly matters.

    `top` is the brightest level that this camera shows.
    """
    level = extreme_within(strongest(small), np.maximum, 1)
    black = extreme_within(level, np.minimum, max(level.shape) // 6).clip(max=_BLACKEST * top)
    if (most := brightest(small)) < min(black.min() + _FAINTEST * top, (_BLACKEST + _ABOVE_BLACK) * top):  # just noise
        return np.ones(level.shape, dtype=bool)
    return level <= black + _ABOVE_BLACK * max(most, _DIMMEST * top)


def dark_area(small: np.ndarray, top: float) -> np.ndarray:
    """The `dark_places`, with the rims that the wide ones lose. A blank field is dark even if it is filmed grey."""
    coarse = strongest(shrunk(small, 4))
    if np.ptp(coarse) < _BLANK * top and coarse.mean() < _GREYEST * top:
        return np.ones(small.shape[:2], dtype=bool)
    dark = dark_places(small, top)
    return dark | extreme_within(extreme_within(dark, np.minimum, 1), np.maximum, 2)


def colour_of(small: np.ndarray) -> np.ndarray:
    """The mean red, green and blue."""
    rows = small.reshape(-1, small.shape[2])
    return np.broadcast_to(np.full(len(rows), 1 / len(rows), np.float32) @ rows, 3)  # far quicker than `mean`


def measures(dark_share: float, colour: np.ndarray, top: float) -> list[float]:
    """The `MEASURES`. Hue is in degrees from red, and the others run from 0 to 1."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*(colour.clip(0) + 1e-9 * top).tolist())
    return [round(dark_share, 4), round(float(colour.mean()) / top, 4), round(360 * hue, 1), round(saturation, 4)]

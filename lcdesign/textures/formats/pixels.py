"""What every format shares: the limit on size, and turning a picture the right way up."""

import numpy as np

from lcdesign.errors import InputError

MAX_PIXELS = 150_000_000
TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
ORIENTATION_TAG = 274  # in TIFF and in EXIF


def check_size(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(TOO_LARGE)


def turned(pixels: np.ndarray, transpose: bool, mirror: bool, upside_down: bool) -> np.ndarray:
    """The three steps, in this order, make every quarter turn and reflection."""
    if transpose:
        pixels = pixels.swapaxes(0, 1)
    if mirror:
        pixels = pixels[:, ::-1]
    if upside_down:
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def upright(pixels: np.ndarray, orientation: object) -> np.ndarray:
    """By the value of an orientation tag. Viewers ignore any but 2 to 8."""
    return turned(pixels, orientation in (5, 6, 7, 8), orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8))

"""From an image to what a texture model reads: a row of ordinal features, and for a CNN the pixels, of each tile."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lcdesign import ordinal
from lcdesign.errors import InputError
from lcdesign.ordinal.catalogue import PATTERN_SHAPES
from lcdesign.storage import stored
from lcdesign.textures.frames import MAX_PIXELS, cropped, resized, tiles_of

KINDS = ("multiscale", "patterns", "types", "edges")
LEAST_SIDE = 20
# (halvings, delay). Halving averages the camera's noise away, which a delay does not.
_SCALES = ((0, 1), (0, 2), (0, 4), (0, 8), (0, 16), (1, 1), (1, 2), (2, 1), (2, 2))
_PAPER = {"patterns": ordinal.pattern_frequencies, "types": ordinal.type_frequencies, "edges": ordinal.edge_weights}


@stored("described image")
@dataclass(frozen=True)
class Described:
    rows: np.ndarray
    pixels: np.ndarray  # tiles × channels × size × size bytes; empty unless for a CNN


@stored("texture featuriser")
@dataclass(frozen=True)
class TextureFeaturiser:
    kind: str
    colour: bool
    crop: list[int]
    tile: int | None = None
    um_per_pixel: float | None = None
    cnn_size: int = 0
    scales: Sequence[Sequence[int]] = _SCALES

    def describe(self, image: np.ndarray, um_per_pixel: float | None = None, whole: bool = False) -> Described:
        """`whole` skips the crop and the tiles."""
        is_coloured = image.ndim == 3 and image.shape[2] >= 3
        if self.colour and not is_coloured:
            raise InputError("the model reads colour, and this image is grey")
        full_scale = 255 if image.dtype == np.uint8 else max(float(np.nanmax(image)), 1e-12)
        image = image[..., :3] if is_coloured else ordinal.grey_levels(image)
        image = self._rescaled(image if whole else cropped(image, self.crop), um_per_pixel)
        if min(image.shape[:2]) < LEAST_SIDE:
            raise InputError(f"the image is under {LEAST_SIDE} pixels on a side")
        side = min(image.shape[:2])
        # As in the paper, a large frame gives two rows of squares.
        tile = self.tile or (self.cnn_size and (side // 2 if side >= 1024 else side))
        tiles = tiles_of(image, None if whole else tile)
        pixels = [self._for_cnn(part, full_scale) for part in tiles if self.cnn_size]
        return Described(np.array([self._row(part) for part in tiles]), np.array(pixels, dtype=np.uint8))

    def _rescaled(self, image: np.ndarray, um_per_pixel: float | None) -> np.ndarray:
        factor = um_per_pixel / self.um_per_pixel if um_per_pixel and self.um_per_pixel else 1.0
        if abs(factor - 1) < 0.02:
            return image
        height, width = (max(1, round(side * factor)) for side in image.shape[:2])
        if height * width > MAX_PIXELS or factor > 4:
            raise InputError(f"{um_per_pixel} µm per pixel is too coarse for a model of {self.um_per_pixel}")
        scaled = resized(image, height, width)
        # Whole numbers tie as a camera's do; interpolated ones never would.
        return scaled if image.dtype.kind == "f" else scaled.round().astype(image.dtype)

    def _row(self, tile: np.ndarray) -> np.ndarray:
        planes = [ordinal.grey_levels(tile), *(np.ascontiguousarray(tile[..., c]) for c in range(3 * self.colour))]
        measure = _PAPER.get(self.kind) or partial(_multiscale, self.scales)
        return np.concatenate([measure(plane) for plane in planes])

    def _for_cnn(self, tile: np.ndarray, full_scale: float) -> np.ndarray:
        planes = np.atleast_3d(tile.mean(axis=2) if tile.ndim == 3 and not self.colour else tile)
        return (
            np.moveaxis(resized(planes, self.cnn_size, self.cnn_size) * (255 / full_scale), 2, 0).round().clip(0, 255)
        )


def _multiscale(scales: Sequence[Sequence[int]], plane: np.ndarray) -> np.ndarray:
    pyramid = [plane]
    for _ in range(2):
        even = pyramid[-1][: pyramid[-1].shape[0] // 2 * 2, : pyramid[-1].shape[1] // 2 * 2]
        even = even.astype(np.result_type(even.dtype, np.int32), copy=False)
        pyramid.append(even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2])
    shares = (ordinal.pattern_frequencies(pyramid[level], delay) for level, delay in scales)
    return np.sqrt(np.concatenate([np.bincount(PATTERN_SHAPES, share) for share in shares]))

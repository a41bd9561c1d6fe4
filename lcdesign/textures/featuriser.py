"""From an image to what a texture model reads: a row of ordinal features, and for a CNN the pixels, of each tile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcdesign import ordinal
from lcdesign.errors import InputError
from lcdesign.ordinal.catalogue import PATTERN_SHAPES
from lcdesign.ordinal.counting import stacked_pattern_frequencies, weighted_pattern_frequencies
from lcdesign.storage import stored
from lcdesign.textures import light
from lcdesign.textures.formats.pixels import MAX_PIXELS
from lcdesign.textures.frames import cropped, resized, tiles_of

LIT, BY_SIZE = "lit", "by size"
LEAST_LIT_SIDE = 192  # smaller frames make tiles too small for the coarse scales
KINDS = (LIT, "multiscale", "patterns", "types", "edges")
LEAST_SIDE = 20
_TOGETHER = 16  # tiles that are counted in one go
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
        prepared = self.prepared(image, um_per_pixel, whole)
        return self.describe_tiles(image, tiles_of(prepared, None if whole else self.tile_side(prepared)))

    def prepared(self, image: np.ndarray, um_per_pixel: float | None = None, whole: bool = False) -> np.ndarray:
        """Cropped, and at the model's scale."""
        is_coloured = image.ndim == 3 and image.shape[2] >= 3
        if self.colour and not is_coloured:
            raise InputError("the model reads colour, and this image is grey")
        image = image[..., :3] if is_coloured else ordinal.grey_levels(image)
        image = self._rescaled(image if whole else cropped(image, self.crop), um_per_pixel)
        if min(image.shape[:2]) < LEAST_SIDE:
            raise InputError(f"the image is under {LEAST_SIDE} pixels on a side")
        return image

    def tile_side(self, prepared: np.ndarray) -> int:
        """0 for the whole image. As in the paper, a CNN cuts a large frame into two rows of squares."""
        side = min(prepared.shape[:2])
        if self.kind == LIT and not self.tile:
            return side // min(max(side // (LEAST_LIT_SIDE // 3), 1), 3)
        if self.tile or not self.cnn_size:
            return self.tile or 0
        return side // 2 if side >= 1024 else side

    def describe_tiles(self, image: np.ndarray, tiles: Sequence[np.ndarray]) -> Described:
        peak = 255 if image.dtype == np.uint8 else max(float(np.nanmax(image)), 1e-12)
        pixels = [self._for_cnn(part, peak) for part in tiles if self.cnn_size]
        if self.kind == LIT:
            top = light.full_scale(image)
            rows = np.array([_of_lit_parts(top, part) for part in tiles])
        else:
            rows = np.concatenate([self._rows(tiles[i : i + _TOGETHER]) for i in range(0, len(tiles), _TOGETHER)])
        return Described(rows, np.array(pixels, dtype=np.uint8))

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

    def _rows(self, tiles: Sequence[np.ndarray]) -> np.ndarray:
        planes = []
        for tile in tiles:
            planes.append(ordinal.grey_levels(tile))
            if self.colour:
                planes += [np.ascontiguousarray(tile[..., channel]) for channel in range(3)]
        measure = _PAPER.get(self.kind)
        rows = np.array(list(map(measure, planes))) if measure else _multiscale(self.scales, np.dstack(planes))
        return rows.reshape(len(tiles), -1)

    def _for_cnn(self, tile: np.ndarray, full_scale: float) -> np.ndarray:
        planes = np.atleast_3d(tile.mean(axis=2) if tile.ndim == 3 and not self.colour else tile)
        return (
            np.moveaxis(resized(planes, self.cnn_size, self.cnn_size) * (255 / full_scale), 2, 0).round().clip(0, 255)
        )


def _halved(plane: np.ndarray) -> np.ndarray:
    even = plane[: plane.shape[0] // 2 * 2, : plane.shape[1] // 2 * 2]
    even = even.astype(np.result_type(even.dtype, np.int32), copy=False)
    return even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]


def _multiscale(scales: Sequence[Sequence[int]], planes: np.ndarray) -> np.ndarray:
    pyramid = [planes, half := _halved(planes), _halved(half)]
    shares = np.stack([stacked_pattern_frequencies(pyramid[level], delay) for level, delay in scales], axis=1)
    shapes = PATTERN_SHAPES + (PATTERN_SHAPES.max() + 1) * np.arange(shares.size // len(PATTERN_SHAPES))[:, None]
    return np.sqrt(np.bincount(shapes.ravel(), shares.ravel())).reshape(len(shares), -1)


def _of_lit_parts(top: float, tile: np.ndarray) -> np.ndarray:
    """Patterns at five scales where there is light, as the dark shows only the camera; and how much is lit."""
    small, plane, shares = light.small_copy(tile), ordinal.grey_levels(tile), []
    dark = light.dark_places(small, top)
    for _ in range(5):
        rows, columns = (np.arange(side) * coarse // side for side, coarse in zip(plane.shape, dark.shape))
        weights = (1.01 - dark)[rows][:, columns]
        shares.append(np.bincount(PATTERN_SHAPES, weighted_pattern_frequencies(plane, weights)))
        plane = _halved(plane) if min(plane.shape) >= 8 else plane
    areas = [
        dark.mean(),
        light.extreme_within(dark, np.minimum, 4).mean(),
        light.extreme_within(dark, np.maximum, 2).mean(),
    ]
    levels = np.quantile(light.strongest(small[::2, ::2]), [0.05, 0.25, 0.5, 0.75, 0.9])
    return np.r_[np.sqrt(np.concatenate(shares)), areas, levels / max(light.brightest(small), 0.3 * top)]

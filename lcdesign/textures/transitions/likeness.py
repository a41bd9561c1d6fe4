"""Whether two frames show the same picture, apart from its colour, exposure, focus and position."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

_TILE = 10  # pixels of a small copy
_FINE, _COARSE = 0.7, 3.5  # the detail between these blurs is compared
_BLURS = (0.7, 1.0, 1.4, 2.0, 2.8)
_CLEAR_PEAK = 7.0  # standard deviations, for a shift to be believed


def _blurred(planes: np.ndarray, spread: float) -> np.ndarray:
    return ndimage.gaussian_filter(planes, spread, axes=(0, 1), truncate=2.5)


def tiled(planes: np.ndarray) -> np.ndarray:
    """Tiles × their pixels × channels."""
    side = max(min(_TILE, min(planes.shape[:2]) // 2), 1)
    down, across = planes.shape[0] // side, planes.shape[1] // side
    squares = planes[: down * side, : across * side].reshape(down, side, across, side, -1)
    return squares.swapaxes(1, 2).reshape(down * across, side * side, -1)


class Picture:
    def __init__(self, view: np.ndarray) -> None:
        self.view = view

    @cached_property
    def detail(self) -> np.ndarray:
        """As a share of the light around it, so that dim and bright parts count alike."""
        around = _blurred(self.view, _COARSE)
        level = around.mean(axis=2, keepdims=True)
        return (_blurred(self.view, _FINE) - around) / (level + 0.3 * level.mean() + 1e-12)

    @cached_property
    def spectrum(self) -> np.ndarray:
        return fft.rfft2(self.detail.mean(axis=2))

    @cached_property
    def character(self) -> np.ndarray:
        """For each tile: its contrast at three scales, as logarithms."""
        grey = self.view.mean(axis=2, keepdims=True)
        levels = [grey, *(_blurred(grey, spread) for spread in (0.8, 1.8, 4.0))]
        light = tiled(levels[-1]).mean(axis=(1, 2)) + 0.3 * grey.mean() + 1e-12
        bands = [tiled(finer - coarser).std(axis=(1, 2)) / light for finer, coarser in pairwise(levels)]
        return np.log(np.array(bands).T + 0.004)


class Likeness(NamedTuple):
    tiles: np.ndarray  # for each, the share of its detail that differs; NaN where it has none in either frame
    shift: float  # as a share of the width
    blur: float  # how much softer the second is, in pixels of the small copy; below zero if sharper

    @property
    def mismatch(self) -> float:
        return float(np.nanmean(self.tiles)) if not np.isnan(self.tiles).all() else 0.0

    @property
    def typical(self) -> float:
        """The mismatch of most of the field, which the rim of a growing bubble does not raise."""
        return float(np.nanmedian(self.tiles)) if not np.isnan(self.tiles).all() else 0.0


def _shift(first: Picture, second: Picture) -> tuple[int, int]:
    """By phase correlation, half whitened."""
    cross, shape = second.spectrum * first.spectrum.conj(), first.view.shape[:2]
    scores = fft.irfft2(cross / (np.abs(cross) ** 0.5 + 1e-12), shape)
    peak = np.unravel_index(scores.argmax(), shape)
    down, across = ((int(place) + side // 2) % side - side // 2 for place, side in zip(peak, shape))
    return (down, across) if scores[peak] > _CLEAR_PEAK * scores.std() else (0, 0)


def _differing(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One less the RV coefficient, a correlation that no change of colour affects."""
    a, b = (own - own.mean(axis=1, keepdims=True) for own in (tiled(first), tiled(second)))
    own_a, own_b, shared = (
        np.sqrt(((left.mT @ right) ** 2).sum(axis=(1, 2))) for left, right in ((a, a), (b, b), (a, b))
    )
    has_detail = (own_a > 0.04 * np.quantile(own_a, 0.9)) | (own_b > 0.04 * np.quantile(own_b, 0.9))
    return np.where(has_detail, 1 - shared**2 / (own_a * own_b + 1e-30), np.nan)


def compare(first: Picture, second: Picture, refocuses: bool = True) -> Likeness:
    if first.view.shape != second.view.shape:
        return Likeness(np.ones(len(tiled(first.view))), 0.0, 0.0)
    shift, (height, width) = _shift(first, second), first.view.shape[:2]
    moved = np.roll(second.detail, np.negative(shift), axis=(0, 1))
    rows, columns = (np.arange(side) + own for side, own in zip((height, width), shift))
    is_seen = np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width))
    unseen = np.where(tiled(is_seen[..., None]).all(axis=(1, 2)), 0, np.nan)

    def with_blur(blur: float) -> Likeness:
        pair = (
            _blurred(own, side * blur) if side * blur > 0 else own for own, side in ((first.detail, 1), (moved, -1))
        )
        return Likeness(_differing(*pair) + unseen, float(np.hypot(*shift)) / width, blur)

    best = with_blur(0)
    for way in (1, -1) if refocuses else ():
        for blur in _BLURS:
            if (softer := with_blur(way * blur)).mismatch >= 0.9 * best.mismatch:
                break
            best = softer
    return best

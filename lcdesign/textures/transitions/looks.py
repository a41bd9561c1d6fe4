"""What is kept of each frame: a few numbers in memory, and two small copies on disk."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from lcdesign import ordinal
from lcdesign.errors import InputError
from lcdesign.ordinal.catalogue import PATTERN_SHAPES
from lcdesign.storage import stored
from lcdesign.textures import light
from lcdesign.textures.features import network_metrics
from lcdesign.textures.frames import Frame, cropped

_LEAST_SIDE, _DETAIL_SIDE = 16, 128
_ENOUGH_PIXELS, _BANDS = 160_000, 5


@stored("look")
@dataclass(frozen=True)
class Look:
    metrics: np.ndarray  # the paper's three
    patterns: np.ndarray  # at coarser scales, which noise and compression hardly reach
    colour: np.ndarray
    darkest: float
    brightest: float
    least_top: float  # an 8-bit run that never gets this bright is just dark
    views: list[np.ndarray]  # the whole frame small, and for a large one its middle in more detail; as bytes
    scales: list[float]  # of those bytes


def _edge_weights(pixels: np.ndarray, is_exact: bool) -> np.ndarray:
    """Evenly spaced bands of a large frame give much the same weights as the whole."""
    rows = max(_ENOUGH_PIXELS // (_BANDS * pixels.shape[1]), 8)
    if is_exact or 2 * _BANDS * rows > len(pixels):
        return ordinal.edge_weights(pixels)
    starts = np.linspace(0, len(pixels) - rows, _BANDS).astype(int)
    return np.mean([ordinal.edge_weights(pixels[start : start + rows]) for start in starts], axis=0)


def look_at(crop: list[int], is_exact: bool, frame: Frame) -> Look:
    pixels = cropped(frame.pixels(), crop)
    if min(pixels.shape[:2]) < _LEAST_SIDE:
        raise InputError(f"the image is under {_LEAST_SIDE} pixels on a side")
    metrics = network_metrics(_edge_weights(pixels, is_exact))
    views = [light.small_copy(pixels)]
    if factor := max(pixels.shape[:2]) // (3 * light.SMALL_SIDE):
        top, left = (max(side - factor * _DETAIL_SIDE, 0) // 2 for side in pixels.shape[:2])
        middle = pixels[top : top + factor * _DETAIL_SIDE, left : left + factor * _DETAIL_SIDE]
        views.append(light.shrunk(light.channels(middle), factor))
    greys = [ordinal.grey_levels(view) for view in views]
    scales = [(greys[0], 1), (greys[0], 2), (greys[0], min(5, min(greys[0].shape) - 1)), (greys[-1], 1)]
    patterns = [np.bincount(PATTERN_SHAPES, ordinal.pattern_frequencies(*scale)) for scale in scales[: 2 + len(views)]]
    peaks = [max(float(view.max()), 1e-12) / 255 for view in views]
    return Look(
        np.array(metrics),
        np.sqrt(np.concatenate(patterns), dtype=np.float32),
        np.array(light.colour_of(views[0])),
        float(light.strongest(views[0][::2, ::2]).min()),
        light.brightest(views[0]),
        140.0 if pixels.dtype == np.uint8 else 0.0,
        [(view / peak + 0.5).clip(0, 255).astype(np.uint8) for view, peak in zip(views, peaks)],
        peaks,
    )


class Page(NamedTuple):
    start: int
    shapes: list[tuple[int, ...]]
    scales: list[float]


class Album:
    """Keeps the views in a file without a name, so that memory stays flat however long the run."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def keep(self, look: Look) -> Page:
        page = Page(self._file.seek(0, 2), [view.shape for view in look.views], look.scales)
        self._file.writelines(view.tobytes() for view in look.views)
        return page

    def view(self, page: Page, which: int = 0) -> np.ndarray:
        sizes = [int(np.prod(shape)) for shape in page.shapes]
        self._file.seek(page.start + sum(sizes[:which]))
        kept = np.frombuffer(self._file.read(sizes[which]), np.uint8).reshape(page.shapes[which])
        return kept * np.float32(page.scales[which])


@contextmanager
def new_album() -> Iterator[Album]:
    with tempfile.TemporaryFile() as file:
        yield Album(file)

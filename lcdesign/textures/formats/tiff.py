"""TIFF, through tifffile: which of a file's images are frames, and their pixels."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.storage import stored
from lcdesign.textures.formats import stills
from lcdesign.textures.formats.pixels import ORIENTATION_TAG, check_size, upright

_DAMAGED = "the TIFF is corrupt or truncated, or of a kind that cannot be read"
_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB = 0, 1, 2, 3, 5, 6, 8  # photometric interpretations
_UNCOMPRESSED, _OLD_JPEG, _JPEG = 1, 6, 7
_MOST_CHANNELS = 4

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # damage is reported in the frame's row


@stored("tiff plane")
@dataclass(frozen=True)
class Plane:
    """Where one image lies, so that reading it never walks the rest of the file."""

    page: int
    offset: int  # of the page's tags
    skip: int = 0  # ImageJ lays a whole stack end to end, and may give only its first image a page


def is_tiff(path: Path) -> bool:
    """By its content, since cameras and users misname files."""
    try:
        with path.open("rb") as file:
            return file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
    except OSError:
        return False


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import tifffile

    try:
        # Each file stands alone: a set's metadata would bring in the frames of all its other files.
        with tifffile.TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False) as tiff:
            yield tiff
    except InputError:
        raise
    except Exception as error:  # bad tags reach tifffile's arithmetic and each codec, so any error can come back
        raise InputError(_DAMAGED) from error


def list_frames(path: Path) -> tuple[list[list[Plane]], bool]:
    """Each frame's planes, one for each channel that has its own; and whether the file is cut short after them."""
    with _opened(path) as tiff:
        description = tiff.pages.first.shaped_description or ""
        if tiff.is_imagej or tiff.is_ome or tiff.is_stk or '"axes"' in description or '"truncated"' in description:
            frames = _frames_by_axes(tiff)
        else:
            frames = _frames_by_pages(tiff)
        if not frames:
            raise InputError(_DAMAGED)
        return frames, _is_cut_short(tiff, frames)


def _full_size(pages: Sequence[Any]) -> list[bool]:
    """Not every writer marks its thumbnails and pyramid levels, so half the size or less also counts as one."""
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)
    half_width, half_height = math.ceil(largest.imagewidth / 2), math.ceil(largest.imagelength / 2)
    return [
        page is largest
        or not (
            page.is_mask
            or (page.is_reduced and not largest.is_reduced)
            or (page.imagewidth <= half_width and page.imagelength <= half_height)
        )
        for page in pages
    ]


def _frames_by_pages(tiff: Any) -> list[list[Plane]]:
    pages = []
    for number in range(len(tiff.pages)):
        page = tiff.pages[number]
        # Some cameras put the thumbnail first, and the picture beneath it.
        pages += [(number, own) for own in (page, *(page.pages if page.is_reduced and page.subifds else ()))]
    kept = _full_size([page for _, page in pages])
    return [[Plane(number, page.offset)] for (number, page), is_kept in zip(pages, kept) if is_kept]


def _frames_by_axes(tiff: Any) -> list[list[Plane]]:
    if any(series.kind in ("generic", "uniform") for series in tiff.series):  # tifffile could not use the metadata
        return _frames_by_pages(tiff)
    kept = _full_size([series.keyframe for series in tiff.series])
    stacks = [_frames_of_series(series) for series, is_kept in zip(tiff.series, kept) if is_kept]
    if tiff.is_ome and sum(len(stack) > 1 for stack in stacks) > 1:
        raise InputError(f"the TIFF holds {len(stacks)} separate series; save each as its own file")
    return [frame for stack in stacks for frame in stack]


def _frames_of_series(series: Any) -> list[list[Plane]]:
    first = series.keyframe
    count = series.size // first.size
    if series.dataoffset is not None and len(series.pages) in (1, count):
        if series.dataoffset + series.nbytes > series.parent.filehandle.size:
            raise InputError(_DAMAGED)
        planes: list[Any] = [Plane(first.index, first.offset, skip) for skip in range(count)]
    else:  # an interrupted recording lacks pages that its metadata promises
        planes = [None if page is None else Plane(page.index, page.offset) for page in series.pages]
    axes, shape = list(series.axes), list(series.shape)
    while math.prod(shape) > count:  # leave the axes that run across planes
        axes.pop()
        shape.pop()
    grid = np.array(planes, dtype=object).reshape(shape)
    grid = np.moveaxis(grid, axes.index("C"), -1) if "C" in axes else grid[..., np.newaxis]
    channels = grid.shape[-1]
    if channels > _MOST_CHANNELS or (channels > 1 and first.samplesperpixel > 1):  # scripts often mislabel time so
        raise InputError(
            f"the TIFF calls {channels} of its images channels; if they are frames, say so in ImageJ's Image > "
            "Properties, or else save one channel"
        )
    if sum(length > 1 for length in grid.shape[:-1]) > 1:
        raise InputError("the TIFF has several slices or positions at each time; save one of them as a stack")
    return [frame for frame in grid.reshape(-1, channels).tolist() if None not in frame]


def _is_cut_short(tiff: Any, frames: list[list[Plane]]) -> bool:
    """tifffile stops quietly at a page that it cannot reach, where a whole file has a zero."""
    promised = (tiff.imagej_metadata or {}).get("images", 1)
    if len(frames) == 1 and promised > len(frames[0]) * tiff.pages.first.samplesperpixel:
        return True
    if frames[-1][-1].skip:  # all the pixels are there, so later pages do not matter
        return False
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))


def read_planes(path: Path, planes: Sequence[Plane]) -> np.ndarray:
    import tifffile

    with _opened(path) as tiff:
        channels = []
        for plane in planes:
            tiff.filehandle.seek(plane.offset)
            page = tifffile.TiffPage(tiff, plane.page)
            # The last two bound what a damaged header can ask for.
            check_size(max(page.imagewidth * page.imagelength, page.size // 4, page.tilewidth * page.tilelength))
            if _needs_pillow(page):
                with stills.opened(path, "TIFF") as image:
                    image.seek(plane.page)
                    return np.asarray(image.convert("RGB"))
            channels.append(_samples(page, plane.skip))
        pixels = _as_shown(channels[0], page) if len(channels) == 1 else _composite(np.dstack(channels))
        return upright(pixels, page.tags.valueof(ORIENTATION_TAG))


def _needs_pillow(page: Any) -> bool:
    """tifffile turns neither Lab nor YCbCr into RGB, unless a JPEG codec does so."""
    if page.photometric == _YCBCR:
        return page.compression != _JPEG
    return page.compression == _OLD_JPEG or page.photometric == _LAB


def _samples(page: Any, skip: int) -> np.ndarray:
    """Height × width × samples, however the file interleaves them."""
    file = page.parent.filehandle
    if skip:
        file.seek(page.dataoffsets[0] + skip * page.nbytes)
        stored_samples = file.read_array(page.parent.byteorder + page.dtype.char, page.size)
    else:
        ends = (offset + count for offset, count in zip(page.dataoffsets, page.databytecounts))
        if page.compression != _UNCOMPRESSED and max(ends) > file.size:  # JPEG would make up the rest
            raise InputError(_DAMAGED)
        stored_samples = page.asarray(maxworkers=1)
    separate, _, height, width, interleaved = page.shaped
    return np.moveaxis(stored_samples.reshape(separate, height, width, interleaved), 0, 2).reshape(height, width, -1)


def _as_shown(samples: np.ndarray, page: Any) -> np.ndarray:
    """Grey or RGB, without alpha."""
    if page.photometric == _PALETTE:
        colours = page.colormap.T
        # Palettes should have 16 bits, but some writers store 8.
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)[samples[..., 0].astype(np.intp)]
    if page.photometric == _CMYK:
        white = np.iinfo(samples.dtype).max
        return ((white - samples[..., :3]) * (1 - samples[..., 3:4] / white)).round().astype(samples.dtype)
    if page.photometric in (_RGB, _YCBCR):
        return samples[..., :3]
    if page.photometric not in (_MIN_IS_WHITE, _MIN_IS_BLACK):
        raise InputError("the TIFF holds raw sensor data or an unusual colour model; save it as RGB")
    grey = samples[..., 0] if samples.shape[2] <= 2 else _composite(samples)
    if page.bitspersample < 8:
        grey = grey.astype(np.uint8) * np.uint8(255 // (2**page.bitspersample - 1))
    if page.photometric == _MIN_IS_WHITE:
        return np.nanmax(grey) - grey if grey.dtype.kind == "f" else ~grey
    return grey


def _composite(channels: np.ndarray) -> np.ndarray:
    """Three channels are a colour picture. Any other number add up to grey, as red, green and blue do."""
    return channels if channels.shape[2] == 3 else channels.sum(axis=2)

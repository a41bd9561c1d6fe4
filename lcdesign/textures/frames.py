"""Frames from images, multi-page TIFFs and videos; and their crops and tiles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lcdesign.errors import InputError, import_extra
from lcdesign.files.folders import files_in
from lcdesign.storage import stored
from lcdesign.textures.formats.stills import read_still
from lcdesign.textures.formats.tiff import Plane, is_tiff, list_frames, read_planes
from lcdesign.textures.formats.video import read_video

IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
VIDEOS = (".mp4", ".avi", ".mov", ".mkv", ".wmv", ".m4v", ".mpg", ".mpeg", ".webm", ".mts", ".m2ts", ".flv")
_CHUNK_BYTES = 16 << 20


@stored("frame")
@dataclass(frozen=True)
class Frame:
    """Still images are decoded where the work is done; a video's frames come with their pixels."""

    path: Path
    index: int = 0
    in_stack: bool = False
    seconds: float = np.nan  # since a video's first frame
    decoded: np.ndarray | None = None
    fault: str = ""
    planes: Sequence[Plane] = ()  # in a TIFF
    # A checkpoint is named by its frames, so these keep a changed file from getting the old result.
    file_bytes: int = 0
    modified_ns: int = 0

    @property
    def label(self) -> str:
        """For messages."""
        return f"{self.path}, frame {self.index}" if self.in_stack else str(self.path)

    @property
    def caption(self) -> str:
        """For figures."""
        return f"{self.path.name} #{self.index}" if self.in_stack else self.path.name

    def pixels(self) -> np.ndarray:
        if self.fault:
            raise InputError(self.fault)
        if self.decoded is not None:
            return self.decoded
        if is_video(self.path):
            return next(islice(_video_frames(self.path), self.index, None)).pixels()
        return read_planes(self.path, self.planes) if self.planes else read_still(self.path)


def image_files(sources: Any) -> list[Path]:
    if isinstance(sources, np.ndarray) and sources.dtype.kind in "buif":
        raise InputError("give files or folders; for an array of pixels, save it, or see `lcdesign.ordinal`")
    return files_in(sources, lambda path: path.suffix.lower() in IMAGES + VIDEOS, "images or videos")


def frames_of(paths: Iterable[Path], every: int = 1) -> Iterator[Frame]:
    """`every` thins out videos and stacks."""
    paths = list(paths)
    if every < 1:
        raise InputError("`every` must be at least 1")
    if every > 1 and not any(is_video(path) or _still_frames(path)[0].in_stack for path in paths):
        raise InputError("`every` thins out videos and stacks, and these are all single images; leave it out")
    for path in paths:
        yield from _video_frames(path, every) if is_video(path) else _still_frames(path, every)


def frame_at(path: Path, index: int) -> Frame:
    """A frame by the two things that our tables say of it."""
    return Frame(path, index, True) if is_video(path) else _still_frames(path)[index]


def frame_chunks(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Many small frames or a few large ones, so that sharing out is cheap and memory stays flat."""
    chunk: list[Frame] = []
    size = 0
    for frame in frames:
        chunk.append(frame)
        # A compressed still is about a tenth of its pixels.
        size += frame.decoded.nbytes if frame.decoded is not None else min(10 * frame.file_bytes, _CHUNK_BYTES // 8)
        if size >= _CHUNK_BYTES or len(chunk) >= 128:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEOS


def _still_frames(path: Path, every: int = 1) -> list[Frame]:
    try:
        status = path.stat()
        whole = Frame(path, file_bytes=status.st_size, modified_ns=status.st_mtime_ns)
        if not is_tiff(path):
            return [whole]
        stack, is_cut_short = list_frames(path)
    except (OSError, InputError) as error:
        return [Frame(path, fault=getattr(error, "strerror", None) or str(error))]
    frames = [replace(whole, index=i, in_stack=len(stack) > 1, planes=stack[i]) for i in range(0, len(stack), every)]
    if is_cut_short:
        frames.append(Frame(path, len(stack), len(stack) > 1, fault="the TIFF is corrupt or truncated from here on"))
    return frames


def _video_frames(path: Path, every: int = 1) -> Iterator[Frame]:
    av = import_extra("av", "video")
    index = -1
    try:
        for index, seconds, pixels in read_video(av, path, every):
            yield Frame(path, index, True, seconds, pixels)
    except InputError as error:
        yield Frame(path, index + 1, True, fault=str(error))
    else:
        if index < 0:
            yield Frame(path, 0, True, fault="the video holds no frames")


def parse_crop(crop: str | Sequence[int] | None) -> list[int]:
    """left, top, width, height in pixels; empty for none."""
    if not crop:
        return []
    text = crop if isinstance(crop, str) else ",".join(map(str, crop))
    found = re.fullmatch(r"\s*(\d{1,6})" + r"[\s,;:x]+(\d{1,6})" * 3 + r"\s*", text)
    if not found or not int(found[3]) * int(found[4]):
        raise InputError(f"cannot read the crop {text!r}; write left,top,width,height in pixels, like 0,0,800,600")
    return [int(number) for number in found.groups()]


def cropped(pixels: np.ndarray, crop: Sequence[int]) -> np.ndarray:
    if not crop:
        return pixels
    left, top, width, height = crop
    if top + height > pixels.shape[0] or left + width > pixels.shape[1]:
        raise InputError(f"the crop reaches beyond the image's {pixels.shape[1]} × {pixels.shape[0]} pixels")
    return pixels[top : top + height, left : left + width]


def tiles_of(pixels: np.ndarray, side: int | None) -> list[np.ndarray]:
    """Whole squares, row by row."""
    if not side:
        return [pixels]
    if side > min(pixels.shape[:2]):
        raise InputError(f"the image's {pixels.shape[1]} × {pixels.shape[0]} pixels hold no tile of {side}")
    rows, columns = (range(0, length - side + 1, side) for length in pixels.shape[:2])
    return [pixels[top : top + side, left : left + side] for top in rows for left in columns]


def resized(plane: np.ndarray, height: int, width: int) -> np.ndarray:
    if plane.ndim == 3:
        return np.dstack([resized(plane[..., channel], height, width) for channel in range(plane.shape[2])])
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR))

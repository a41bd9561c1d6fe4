"""Frames from images, multi-page TIFFs and videos."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from lcdesign.errors import InputError, import_extra
from lcdesign.files.folders import files_in
from lcdesign.storage import stored

MAX_PIXELS = 150_000_000
IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff")
VIDEOS = (".mp4", ".avi", ".mov", ".mkv", ".wmv", ".m4v", ".mpg", ".mpeg", ".webm")
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF")
_CHUNK_BYTES = 16 << 20


@stored("frame")
@dataclass(frozen=True)
class Frame:
    """Still images are decoded where the work is done; a video's frames come with their pixels."""

    path: Path
    index: int = 0
    in_stack: bool = False
    seconds: float = np.nan
    decoded: np.ndarray | None = None
    fault: str = ""

    def pixels(self) -> np.ndarray:
        if self.fault:
            raise InputError(self.fault)
        if self.decoded is not None:
            return self.decoded
        if self.path.suffix.lower() in VIDEOS:
            return next(islice(_video_frames(self.path), self.index, None)).pixels()
        return _decode(self.path, self.index)


def image_files(sources: Any) -> list[Path]:
    return files_in(sources, lambda path: path.suffix.lower() in IMAGES + VIDEOS, "images or videos")


def frames_of(paths: Iterable[Path], every: int = 1) -> Iterator[Frame]:
    """`every` thins out videos and stacks."""
    if every < 1:
        raise InputError("`every` must be at least 1")
    for path in paths:
        if path.suffix.lower() in VIDEOS:
            yield from _video_frames(path, every)
        elif path.suffix.lower() in (".tif", ".tiff"):
            try:
                with _opened(path) as image:
                    pages = image.n_frames if image.format == "TIFF" else 1
            except InputError as error:
                yield Frame(path, fault=str(error))
            else:
                yield from (Frame(path, page, pages > 1) for page in range(0, pages, every))
        else:
            yield Frame(path)


def frame_chunks(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """Many small frames or a few large ones, so that sharing out is cheap and memory stays flat."""
    chunk: list[Frame] = []
    size = 0
    for frame in frames:
        chunk.append(frame)
        # A compressed still is about a tenth of its pixels.
        size += (
            frame.decoded.nbytes if frame.decoded is not None else min(10 * _file_size(frame.path), _CHUNK_BYTES // 8)
        )
        if size >= _CHUNK_BYTES or len(chunk) >= 128:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _file_size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of sizes and odd metadata; we have our own limit
            with Image.open(path, formats=_FORMATS) as image:
                yield image
    except Image.DecompressionBombError as error:
        raise InputError(_too_large()) from error
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or "corrupt, truncated, or not a JPEG, PNG, BMP or TIFF image"
        raise InputError(reason) from error


def _too_large() -> str:
    return f"over the limit of {MAX_PIXELS // 10**6} megapixels"


def _decode(path: Path, page: int) -> np.ndarray:
    with _opened(path) as image:
        image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise InputError(_too_large())
        if image.mode in ("RGB", "RGBA") and ";16" in str(image.tile[0].args) and image.format != "BMP":
            return _deep_colour(path, page, image.format)
        is_plain = image.mode in ("L", "RGB", "RGBA", "LA", "F") or image.mode.startswith("I")
        pixels = np.asarray(image if is_plain else image.convert("RGB"))
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _deep_colour(path: Path, page: int, kind: str) -> np.ndarray:
    """Pillow would cut 16-bit colour to 8 bits, which makes false ties."""
    import imagecodecs

    content: Any = np.memmap(path, mode="r")
    pixels = imagecodecs.png_decode(content) if kind == "PNG" else imagecodecs.tiff_decode(content, page)
    return pixels if pixels.shape[-1] <= 4 else np.moveaxis(pixels, 0, -1)


def _video_frames(path: Path, every: int = 1) -> Iterator[Frame]:
    av = import_extra("av", "video")
    index = -1
    try:
        # A file object, so that no name or playlist is taken for an address to fetch.
        with path.open("rb") as file, av.open(file, options={"protocol_whitelist": "none"}) as container:
            stream = container.streams.video[0]
            if stream.width * stream.height > MAX_PIXELS:
                yield Frame(path, fault=_too_large())
                return
            stream.thread_type = "AUTO"
            for index, picture in enumerate(container.decode(stream)):
                if index % every == 0:
                    is_deep = picture.format.components[0].bits > 8
                    pixels = picture.to_ndarray(format="rgb48le" if is_deep else "rgb24")
                    yield Frame(path, index, True, np.nan if picture.time is None else picture.time, pixels)
    except (av.FFmpegError, IndexError, OSError):
        yield Frame(path, index + 1, True, fault="the video is corrupt or truncated from here on")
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

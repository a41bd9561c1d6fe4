"""Videos, through PyAV: pictures in the order, at the times and the way up that a player shows them."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.textures.formats.pixels import check_size, turned

_TRUNCATED = "the video is corrupt or truncated from here on"


def read_video(av: Any, path: Path, every: int) -> Iterator[tuple[int, float, np.ndarray]]:
    """Each picture's number, its seconds after the first, and its pixels. `av` is the PyAV module."""
    try:
        # A file object, so that no name or playlist is taken for an address to fetch.
        with path.open("rb") as file, av.open(file, options={"protocol_whitelist": "none"}) as container:
            stream = container.streams.video[0]
            if (codec := stream.cctx) is None:
                raise InputError("the video's codec is unknown; save it as H.264 or Motion JPEG")
            check_size(codec.width * codec.height)
            codec.thread_type = "AUTO"
            for index, (picture, seconds) in enumerate(_from_zero(_stamped(container, stream), stream.time_base)):
                if index == 0:
                    turn = _turn(picture)
                if index % every == 0:
                    is_deep = picture.format.components[0].bits > 8
                    yield index, seconds, turned(picture.to_ndarray(format="rgb48le" if is_deep else "rgb24"), *turn)
    except (av.FFmpegError, IndexError, OSError) as error:
        raise InputError(_TRUNCATED) from error


def _stamped(container: Any, stream: Any) -> Iterator[tuple[Any, int | None]]:
    """Pictures in display order, with their time stamps.

    AVI stores no display times, only a slot for each picture in coding order. The n-th shown takes the n-th slot.
    """
    has_slots = container.format.name == "avi"
    slots: deque[int | None] = deque()
    end = step = 0
    for packet in container.demux(stream):
        if (stamp := packet.dts if has_slots else packet.pts) is not None:
            step = packet.duration or max(stamp - end, step, 1)
            end = max(end, stamp + (packet.duration or 0))
        if has_slots and packet.size:
            slots.append(packet.dts)
        for picture in packet.decode():
            yield picture, slots.popleft() if slots else picture.pts
    if end and _stated_end(container, stream) - end > 1.5 * step + 0.02 * (end - (stream.start_time or 0)):
        raise InputError(_TRUNCATED)


def _stated_end(container: Any, stream: Any) -> float:
    """In the stream's ticks, for the formats that FFmpeg reads to a cut without a word; otherwise 0."""
    if container.format.name == "avi":
        return stream.frames
    is_known = "matroska" in container.format.name and len(container.streams) == 1
    return (container.duration or 0) / 1e6 / stream.time_base if is_known else 0


def _from_zero(stamped: Iterator[tuple[Any, int | None]], tick: Any) -> Iterator[tuple[Any, float]]:
    """Seconds since the first picture; NaN where a stamp is missing or the clock has run backwards."""
    first = latest = None
    for index, (picture, stamp) in enumerate(stamped):
        if index == 0:
            first = latest = stamp
        if stamp is None or first is None or latest is None or stamp < latest:
            yield picture, np.nan
        else:
            latest = stamp
            yield picture, float((stamp - first) * tick)


def _turn(picture: Any) -> tuple[bool, bool, bool]:
    """The arguments of `turned`. FFmpeg's display matrix shows the pixel (x, y) at (ax + cy, bx + dy)."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), dtype=np.int32)[:5].tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)

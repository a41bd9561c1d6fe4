"""When each still image was taken, by its name, its EXIF data or its file."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lcdesign.errors import InputError
from lcdesign.textures.formats.stills import opened
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.clocks import seconds_of
from lcdesign.textures.runs.names import stamps_in_names

_EXIF, _TAKEN, _TAKEN_FRACTION, _CHANGED = 0x8769, 0x9003, 0x9291, 0x0132


class Stamps(NamedTuple):
    written: list[str]
    are_of_files: bool  # which copying may have changed, so that only a log can vouch for them


def _in_exif(path: Path) -> str:
    with suppress(InputError), opened(path, "JPEG", "PNG", "TIFF") as image:
        tags = {**image.getexif(), **image.getexif().get_ifd(_EXIF)}
        day, _, time = str(tags.get(_TAKEN) or tags.get(_CHANGED) or "").strip("\0 ").partition(" ")
        fraction = str(tags.get(_TAKEN_FRACTION, "")).strip("\0 ")
        return f"{day.replace(':', '-')} {time}.{fraction if fraction.isdecimal() else 0}"
    return ""


def stamps_of(frames: Sequence[Frame]) -> Stamps | None:
    """From the first source that has a time for every image, and not much the same for all."""
    if any(frame.in_stack for frame in frames):
        return None
    sources = (
        lambda: stamps_in_names([frame.path.stem for frame in frames]),
        lambda: [_in_exif(frame.path) for frame in frames],
        lambda: [f"{datetime.fromtimestamp(frame.modified_ns / 1e9):%Y-%m-%d %H:%M:%S.%f}" for frame in frames],
    )
    for source in sources:
        seconds = seconds_of(written := source())
        if seconds is not None and 4 * len(set(seconds.round())) > len(frames) and seconds.max() > 1:
            return Stamps(written, source is sources[-1])
    return None

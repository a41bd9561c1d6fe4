"""Each frame's temperature from a table: by file, by frame number, by a stage's log of times, or row by row."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.tables import Table
from lcdesign.quantities import FILE, TEMPERATURE, TIME
from lcdesign.textures.formats.stage_logs import Log, with_readings
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.clocks import seconds_of, time_of_day
from lcdesign.textures.runs.names import stamps_in_names
from lcdesign.textures.runs.ordering import by_origin, frame_steps
from lcdesign.textures.runs.timestamps import Stamps, stamps_of

_DATE_AND_TIME = 14  # digits
_FILLS = 0.8  # of a log; a shorter video could lie anywhere in it


class Timing(NamedTuple):
    celsius: np.ndarray
    places: np.ndarray  # in time; NaN where only the names order the frames
    scatter: float = 0.0  # of a log's readings
    notes: Sequence[str] = ()
    latest: np.ndarray | None = None  # where frames were taken to start with a longer log: °C if they end with it


def from_table(
    frames: Sequence[Frame], seconds: np.ndarray, by_time: bool, offset: float | None, table: Table
) -> Timing:
    """`seconds` are from the first frame, and NaN where unknown.

    `by_time` says that the user gave them, so that the table must be a log.
    """
    column = table.require(TEMPERATURE) if table.has_header else table.columns[-1]
    files, has_clock = _file_column(table, frames), not np.isnan(seconds).all()
    numbers = _frame_column(table, frames) if has_clock else table.find("frame")
    is_by_name = bool(files or numbers)
    may_be_row_each = len(table) == len(frames) and not by_time and offset is None
    times = None if is_by_name or (may_be_row_each and not has_clock) else table.find(TIME)
    if by_time and not (is_by_name or times):
        raise table.lacks("time", "; name it with `use` time_s=COLUMN, or leave out `interval`")
    if by_time and is_by_name:
        raise InputError(f"`interval` goes with a log of times alone, and {table.origin} is none; leave it out")
    if offset is not None and not times:
        raise InputError(f"`offset` goes with a log of times alone, and {table.origin} is none; leave it out")
    table = with_readings(table, column, times) if times else table
    values, cells = table.amounts(column, TEMPERATURE, needed=True)
    table.refuse_problems()
    if len(values) > 1 and not table.states_degrees(column, cells):
        table.refuse_likely_kelvin(column, values)
    if is_by_name:
        rows = _rows_by_name(table, files, numbers, frames)
        return Timing(values[rows], np.array(rows, dtype=float))
    if times:
        log = Log.read(table, times, values)
        is_time_lapse = may_be_row_each and not _FILLS * log.span <= np.nanmax(seconds) <= log.span / _FILLS
        if has_clock and not is_time_lapse:
            return _by_log(log, frames, seconds, by_time, offset)
        if timing := _by_stamps(log, frames, offset):
            return timing
    if len(values) != len(frames) or offset is not None:
        advice = (
            "the images have no timestamps that fit it, so give the seconds between frames as `interval`"
            if times
            else "add a column file, frame or time, or name its times with `use` time_s=COLUMN"
        )
        raise InputError(f"{table.origin} has {len(values)} temperatures for {len(frames)} frames; {advice}")
    places = _places(frames)
    return Timing(values[places], places.astype(float))


def _places(frames: Sequence[Frame]) -> np.ndarray:
    """Each frame's row in a table that lists the runs one after another."""
    steps, rows = frame_steps(frames), by_origin(frames).values()
    return np.argsort([row for own in rows for row in sorted(own, key=steps.__getitem__)])


def _frame_column(table: Table, frames: Sequence[Frame]) -> str | None:
    """Beside a column of times, a count that ends before the frames do is the logger's own."""
    column = table.find("frame")
    is_doubted = column and not table.chosen("frame") and any(TIME.rank(name) is not None for name in table.columns)
    if column and is_doubted and np.nanmax(table.numbers(column), initial=0) < frames[-1].index:
        del table.roles[column]
        return None
    return column


def _file_column(table: Table, frames: Sequence[Frame]) -> str | None:
    """Whatever it is called, a column that names the files says which row is whose."""
    if (chosen := table.chosen(FILE)) is not None:
        return table.take(chosen, FILE.name) if chosen else None
    names = {frame.path.name.casefold() for frame in frames}
    stems = {frame.path.stem.casefold() for frame in frames}
    for known, columns in (
        (names, table.columns),
        (stems, set(table.columns) - {*table.numeric_columns(), *table.roles}),
    ):
        for column in (column for column in table.columns if column in columns):
            if any(Path(cell.replace("\\", "/")).name.casefold() in known for cell in table.text(column)):
                return table.take(column, FILE.name)
    return table.find(FILE)


def _by_log(log: Log, frames: Sequence[Frame], seconds: np.ndarray, by_time: bool, offset: float | None) -> Timing:
    """For frames that have a clock of their own."""
    starts = stamps_in_names([frame.path.stem for frame in frames if frame.in_stack])
    is_dated = len(starts) == len(frames) and all(len(re.findall(r"\d", start)) >= _DATE_AND_TIME for start in starts)
    if log.start and offset is None and is_dated and (own := seconds_of(starts)) is not None:
        matched = _by_time_of_day(log, Stamps(starts, False), own + seconds)
        assert matched is not None
        return _timing(log, matched, "by the time of day in the video's name")
    if np.count_nonzero(seconds == 0) > 1:
        raise InputError("a log of times fits one run; give one video, or one folder of images")
    if offset is None and not by_time and np.nanmax(seconds) < min(_FILLS * log.span, log.span - 5):
        raise InputError(
            f"{log.origin} covers {log.span:g} s, and the video {np.nanmax(seconds):g} s; give the seconds from the "
            "log's start to the video's as `offset`, even if 0, or for a time-lapse the true `interval`"
        )
    return _from_the_start(log, seconds, offset)


def _by_stamps(log: Log, frames: Sequence[Frame], offset: float | None) -> Timing | None:
    """Still images are matched by the time of day, or else start with the log."""
    if not (stamps := stamps_of(frames)):
        return None
    own = seconds_of(stamps.written)
    assert own is not None
    if log.start and offset is None:
        matched = _by_time_of_day(log, stamps, own)
        return None if matched is None else _timing(log, matched, "by the images' time of day")
    if len(by_origin(frames)) > 1:
        raise InputError("a log without the time of day fits one run; give one video, or one folder of images")
    is_believed = not stamps.are_of_files or (
        log.span / 2 < own.max() <= log.span + 1 and (np.diff(own[frame_steps(frames).argsort()]) > 0).all()
    )
    return _from_the_start(log, own, offset) if is_believed else None


def _by_time_of_day(log: Log, stamps: Stamps, seconds: np.ndarray) -> np.ndarray | None:
    """From the seconds since the earliest frame to those since the log's first row."""
    advice = "give the seconds from its start to the first frame as `offset`"
    if log.is_utc:
        raise InputError(f"{log.origin} is in UTC, and the camera's clock may not be; {advice}")
    # Dates are left out, as one of the two may lack them. A log is taken to start within half a day of the images.
    times = [time_of_day(stamp) for stamp in (log.start, stamps.written[np.nanargmin(seconds)])]
    own = seconds + (times[1] - times[0] + 43_200) % 86_400 - 43_200
    if np.nanmin(own) >= -1 and np.nanmax(own) <= log.span + 1:
        return own
    if stamps.are_of_files:
        return None
    raise InputError(
        f"the images were taken from {np.nanmin(own):g} to {np.nanmax(own):g} s after {log.origin} starts, and it "
        f"covers {log.span:g} s; if the clocks differ, {advice}"
    )


def _from_the_start(log: Log, seconds: np.ndarray, offset: float | None) -> Timing:
    if offset is not None:
        return _timing(log, seconds + offset, "by `offset`")
    timing = _timing(log, seconds, "as if both began together; if not, give `offset`")
    in_order = np.unique(seconds[~np.isnan(seconds)])
    spare = log.span - in_order[-1]
    if spare <= np.diff(in_order).max(initial=0):  # the log stopped before the next frame was due
        return timing
    return timing._replace(latest=np.interp(seconds + spare, log.times, log.celsius))


def _timing(log: Log, seconds: np.ndarray, how: str) -> Timing:
    celsius = log.at(seconds)
    note = (
        f"The frames lie from {np.nanmin(seconds):.0f} to {np.nanmax(seconds):.0f} s of the log's {log.span:.0f} s "
        f"({np.nanmin(celsius):.1f} to {np.nanmax(celsius):.1f} °C), matched {how}."
    )
    return Timing(celsius, np.nan_to_num(seconds, nan=np.inf), log.scatter, [note])


def _rows_by_name(table: Table, files: str | None, numbers: str | None, frames: Sequence[Frame]) -> list[int]:
    names = (
        [name.replace("\\", "/").casefold().removeprefix("./") for name in table.text(files)]
        if files
        else [""] * len(table)
    )
    indices = table.matrix([numbers])[:, 0] if numbers else np.zeros(len(table))
    table.refuse_problems()
    if files and len(set(names)) == len(names) and not any(frame.in_stack for frame in frames):
        indices = np.zeros(len(table))  # a count beside the names of still images
    if not files and sorted(indices) == list(range(1, len(frames) + 1)):
        indices = indices - 1  # all the frames, counted from 1
    row_of = {key: row for row, key in enumerate(zip(names, indices))}
    if len(row_of) < len(table):
        raise InputError("the table lists a frame twice; name files with their folder, or add a column frame")
    places = np.zeros(len(frames)) if files or all(frame.in_stack for frame in frames) else _places(frames)
    if places.any() and len(by_origin(frames)) == 1 and len(table) > len(frames):
        places = frame_steps(frames)  # the table still lists pictures that were deleted
    rows = []
    for position, frame in zip(places, frames):
        parts = [part.casefold() for part in frame.path.parts]
        endings = ["/".join(parts[i:]).replace("//", "/") for i in range(len(parts))]
        spellings = [*endings, frame.path.stem.casefold()] if files else [""]
        index = frame.index if files or frame.in_stack else position
        rows.append(next((row_of[name, index] for name in spellings if (name, index) in row_of), -1))
    absent = [frame.label for frame, row in zip(frames, rows) if row < 0]
    hint = "; frames count from 0" if indices.min() == 1 else ""
    refuse_rows([f"the table has no temperature for {name}{hint}" for name in absent[:10]])
    return rows

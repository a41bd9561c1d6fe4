"""Each frame's temperature from a table: by file, by frame number, by a stage's log of times, or row by row."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.tables import Table
from lcdesign.quantities import FILE, TEMPERATURE, TIME
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.clocks import seconds_of, time_of_day
from lcdesign.textures.runs.ordering import by_origin, frame_steps
from lcdesign.textures.runs.timestamps import stamps_of

_DENSE_LOG = 20  # rows; a shorter one may list only the corners of the ramps


def from_table(
    frames: Sequence[Frame], seconds: np.ndarray, by_time: bool, offset: float | None, table: Table
) -> tuple[np.ndarray, np.ndarray]:
    """Temperatures, and each frame's place in time. `seconds` are from the first frame, and NaN where unknown.

    `by_time` says that the user gave them, so that the table must be a log.
    """
    column = table.require(TEMPERATURE) if table.has_header else table.columns[-1]
    values, cells = table.amounts(column, TEMPERATURE, needed=True)
    table.refuse_problems()
    if len(values) > 1 and not table.states_degrees(column, cells):
        table.refuse_likely_kelvin(column, values)
    files, numbers = _file_column(table, frames), table.find("frame")
    if by_time and not (files or numbers or table.find(TIME)):
        raise table.lacks("time", "; name it with `use` time_s=COLUMN, or leave out `interval`")
    if by_time and (files or numbers):
        raise InputError(f"`interval` goes with a log of times alone, and {table.origin} is none; leave it out")
    if offset is not None and (files or numbers or not table.find(TIME)):
        raise InputError(f"`offset` goes with a log of times alone, and {table.origin} is none; leave it out")
    if files or numbers:
        rows = _rows_by_name(table, files, numbers, frames)
        return values[rows], np.array(rows, dtype=float)
    has_clock = not np.isnan(seconds).all()
    if has_clock and (times := table.find(TIME)):
        if np.count_nonzero(seconds == 0) > 1:
            raise InputError("a log of times fits one run; give one folder or video")
        return _from_log(table, times, values, seconds + (offset or 0), by_time or offset is not None), np.nan_to_num(
            seconds, nan=np.inf
        )
    if (
        len(values) != len(frames)
        and (times := table.find(TIME))
        and (stamped := _by_stamps(table, times, frames, offset)) is not None
    ):
        return _from_log(table, times, values, stamped, True), stamped
    if len(values) != len(frames):
        is_log = any(TIME.rank(name) is not None for name in table.columns)
        advice = (
            "the images have no timestamps that fit it, so give the seconds between frames as `interval`"
            if is_log
            else "add a column file, frame or time"
        )
        raise InputError(f"{table.origin} has {len(values)} temperatures for {len(frames)} frames; {advice}")
    places = _places(frames)
    return values[places], places.astype(float)


def _places(frames: Sequence[Frame]) -> np.ndarray:
    """Each frame's row in a table that lists the runs one after another."""
    steps, rows = frame_steps(frames), by_origin(frames).values()
    return np.argsort([row for own in rows for row in sorted(own, key=steps.__getitem__)])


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


def _written_times(table: Table, column: str) -> list[str]:
    short = re.search(r"(?<![:\w])(h+:mm|m+:ss)(?!:)", column.lower())
    form = "{}" if not short else "{}:00" if short[0].startswith("h") else "0:{}"
    return list(map(form.format, table.text(column)))


def _log_times(table: Table, column: str) -> np.ndarray:
    """In seconds from its first row."""
    written = _written_times(table, column)
    times = seconds_of(written) if ":" in written[0] else table.amounts(column, TIME, needed=True).values
    if times is None:
        raise InputError(f"{table.origin}: write all times in {column!r} as h:mm:ss, or in seconds")
    table.refuse_problems()
    return times - times[0]


def _by_stamps(table: Table, column: str, frames: Sequence[Frame], offset: float | None) -> np.ndarray | None:
    """Seconds from the log's first row. They are matched by the time of day, or else start together."""
    if not (stamps := stamps_of(frames)):
        return None
    first, span, own = _written_times(table, column)[0], _log_times(table, column)[-1], seconds_of(stamps.written)
    assert own is not None
    is_clock = ":" in first and not re.fullmatch(r"[0:.,]+", first)
    if is_clock and offset is None:
        # Dates are left out, as one of the two may lack them. A log is taken to start within half a day of the images.
        times = [time_of_day(stamp) for stamp in (first, stamps.written[own.argmin()])]
        own = own + (times[1] - times[0] + 43_200) % 86_400 - 43_200
        if own.min() >= -1 and own.max() <= span + 1:
            return own
        if not stamps.are_of_files:
            raise InputError(
                f"the images were taken from {own.min():g} to {own.max():g} s after {table.origin} starts, and it "
                f"covers {span:g} s; if the clocks differ, give the seconds to the first frame as `offset`"
            )
        return None
    if len(by_origin(frames)) > 1:
        raise InputError("a log without the time of day fits one run; give one folder or video")
    is_believed = not stamps.are_of_files or (
        span / 2 < own.max() <= span + 1 and (np.diff(own[frame_steps(frames).argsort()]) > 0).all()
    )
    return own + (offset or 0) if is_believed else None


def _from_log(table: Table, column: str, values: np.ndarray, seconds: np.ndarray, has_interval: bool) -> np.ndarray:
    """`seconds` are from the log's first row."""
    times = _log_times(table, column)
    if np.nanmin(seconds) < -1:
        raise InputError(f"the frames start before {table.origin} does; check `offset`, or leave the first ones out")
    if (np.diff(times) < 0).any():
        raise InputError(f"{table.origin}: the times in {column!r} go backwards")
    if np.nanmax(seconds) > times[-1] + (np.median(np.diff(times)) if len(times) > 1 else 0):
        raise InputError(
            f"{table.origin} covers {times[-1]:g} s, and the frames {np.nanmax(seconds):g} s; "
            f"check {'`offset`, ' if np.nanmin(seconds) > 0 else ''}`interval`, and the unit of {column!r}"
        )
    if np.nanmax(seconds) < times[-1] / 5 and not has_interval:
        raise InputError(
            f"{table.origin} covers {times[-1]:g} s, and the video {np.nanmax(seconds):g} s; "
            "for a time-lapse give the true `interval`, and otherwise cut the log to the video"
        )
    is_sound = ~_dropouts(values)
    _refuse_gaps(table, times[is_sound], values[is_sound], seconds)
    return np.interp(seconds, times[is_sound], values[is_sound])


def _dropouts(values: np.ndarray) -> np.ndarray:
    """Lone readings that no stage could have reached and left again."""
    steps = np.diff(values)
    if len(steps) < _DENSE_LOG:
        return np.zeros(len(values), dtype=bool)
    is_leap = np.abs(steps) > 3 + 10 * np.median(np.abs(steps))
    return np.r_[False, is_leap[:-1] & is_leap[1:] & (steps[:-1] * steps[1:] < 0), False]


def _refuse_gaps(table: Table, times: np.ndarray, values: np.ndarray, seconds: np.ndarray) -> None:
    """A gap is bridged only if the ramp can have gone straight on, or held."""
    lapses, changes = np.diff(times), np.diff(values)
    for row in np.flatnonzero(lapses > 10 * np.median(lapses)).tolist() if len(lapses) >= _DENSE_LOG else ():
        sides = (max(row - 8, 0), row), (row + 1, min(row + 9, len(lapses)))
        expected = [
            lapses[row] * (values[b] - values[a]) / (times[b] - times[a]) for a, b in sides if times[b] > times[a]
        ]
        has_turned = min(expected, default=0) < -1 and max(expected, default=0) > 1
        is_explained = any(abs(own - changes[row]) < 1 + 0.2 * abs(changes[row]) for own in (0, *expected))
        if (has_turned or not is_explained) and ((seconds > times[row]) & (seconds < times[row + 1])).any():
            raise InputError(
                f"{table.origin} has no readings from {times[row]:g} to {times[row + 1]:g} s, where the ramp changed; "
                "add a row for where it did, or leave those frames out"
            )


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
    absent = [
        f"{frame.path}, frame {frame.index}" if frame.in_stack else frame.path
        for frame, row in zip(frames, rows)
        if row < 0
    ]
    hint = "; frames count from 0" if indices.min() == 1 else ""
    refuse_rows([f"the table has no temperature for {name}{hint}" for name in absent[:10]])
    return rows

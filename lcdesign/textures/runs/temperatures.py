"""Each frame's temperature, from its name, a table or a ramp; and the runs that the frames make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.textures.formats.stage_tables import Timing, from_table
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.clocks import seconds_of
from lcdesign.textures.runs.names import HOTTEST_C, describe_names, direction_in, temperatures_in_names
from lcdesign.textures.runs.ordering import by_origin, frame_steps
from lcdesign.textures.runs.timestamps import stamps_of
from lcdesign.units import Unit, find_unit

COLDEST_C = -200.0  # of a stage, under liquid nitrogen
_WOBBLE_C = 0.3  # a stage's reading may step back this far without the run having turned
_OVERSHOOT, _MOST_OVERSHOOT_C = 0.08, 2.0  # and so it may by this share of a long ramp
_SLOW_TURN_C, _SLOW_TURN_FRAMES = 0.5, 12  # unless it goes back this far, over this many frames


@dataclass(frozen=True)
class Thermometer:
    """With nothing given, temperatures come from file names."""

    table: Any = None
    start: float | None = None
    rate: float | None = None  # °C per frame
    rate_per_minute: float | None = None
    interval: float | None = None  # seconds between frames; a video knows its own
    name_unit: str | None = None  # C, K or F: says that bare numbers in file names are temperatures
    offset: float | None = None  # seconds from a log's first row to the first frame

    def __post_init__(self) -> None:
        rates = [rate for rate in (self.rate, self.rate_per_minute) if rate is not None]
        if len(rates) != (self.start is not None) or (
            rates and (self.table is not None or not np.isfinite([*rates, self.start or 0]).all())
        ):
            raise InputError("give either `temperatures`, or `start` with one of `rate` and `rate_per_minute`")
        if 0 in rates:
            raise InputError(f"{'`rate`' if self.rate == 0 else '`rate_per_minute`'} must not be zero")
        if self.interval is not None and not self.interval > 0:
            raise InputError("`interval` must be above zero")
        if self.interval is not None and self.rate_per_minute is None and self.table is None:
            raise InputError("`interval` is used only with `rate_per_minute` or `temperatures`; leave it out")
        if self.offset is not None and (self.table is None or not np.isfinite(self.offset)):
            raise InputError("`offset` is a number of seconds, and goes with a log in `temperatures`")
        if self.name_unit is not None and not self.reads_names:
            raise InputError(
                "`name_unit` is for temperatures in file names; leave it out with `temperatures` or `start`"
            )
        if self.name_unit is not None and (self._unit is None or self._unit.base != "°C"):
            raise InputError(f"`name_unit` must be C, K or F, not {self.name_unit!r}")

    @property
    def _unit(self) -> Unit | None:
        return find_unit(self.name_unit) if self.name_unit else None

    @property
    def reads_names(self) -> bool:
        return self.table is None and self.start is None

    @property
    def is_given(self) -> bool:
        """Whether the user said anything about temperatures."""
        return not self.reads_names or self.name_unit is not None

    def check_names(self, paths: Sequence[Path]) -> None:
        """Before any decoding, so that a bad name fails at once."""
        if self.reads_names:
            temperatures_in_names(paths, self._unit)

    def read(self, frames: Sequence[Frame], reading: Reading) -> Timing:
        if frames and all(frame.fault for frame in frames):
            raise InputError(f"{frames[0].path}: {frames[0].fault}")
        if self.table is not None:
            return reading.table(
                self.table, partial(from_table, frames, self._seconds(frames), self.interval is not None, self.offset)
            )
        if self.start is None:
            if stack := next((frame for frame in frames if frame.in_stack), None):
                raise InputError(
                    f"{stack.path} has many frames and one name; use `temperatures`, or `start` and `rate`"
                )
            celsius = temperatures_in_names([frame.path for frame in frames], self._unit)
            return Timing(np.array(celsius), np.full(len(frames), np.nan))
        steps = frame_steps(frames)
        if self.rate is not None:
            ramp = self.start + self.rate * steps
            if COLDEST_C < ramp[-1] < HOTTEST_C:
                return Timing(ramp, steps)
            note = f"The last frame is at {ramp[-1]:g} °C. `rate` is per frame; for °C/min use `rate_per_minute`."
            return Timing(ramp, steps, notes=[note])
        seconds = self._seconds(frames)
        if np.isnan(seconds).all() and (stamps := stamps_of(frames)) and not stamps.are_of_files:
            for rows in by_origin(frames).values():
                seconds[rows] = steps[rows] = seconds_of([stamps.written[row] for row in rows])
        if np.isnan(seconds[[not frame.fault for frame in frames]]).any():
            raise InputError("`rate_per_minute` needs the seconds between frames; give `interval`")
        return Timing(self.start + (self.rate_per_minute or 0) * seconds / 60, steps)

    def _seconds(self, frames: Sequence[Frame]) -> np.ndarray:
        return frame_steps(frames) * self.interval if self.interval else np.array([frame.seconds for frame in frames])


@dataclass(frozen=True)
class Run:
    name: str
    direction: str  # heating, cooling, or empty where names give no clue
    rows: np.ndarray  # by rising temperature


def split_runs(frames: Sequence[Frame], temperatures: np.ndarray, times: np.ndarray) -> list[Run]:
    """Each folder or video is a run, cut again wherever heating turns to cooling, or names tell of another."""
    runs = []
    for path, members in by_origin(frames).items():
        rows = np.array([row for row in members if not frames[row].fault], dtype=int)
        if np.isnan(times[rows]).any():
            runs += _runs_by_name(path, {row: frames[row].path.name for row in rows.tolist()}, temperatures)
        elif len(rows):
            runs += _runs_in_time(str(path), rows[np.argsort(times[rows], kind="stable")], temperatures)
    return runs


def _runs_in_time(name: str, rows: np.ndarray, temperatures: np.ndarray) -> list[Run]:
    return [
        Run(name, "heating", leg) if temperatures[leg[-1]] >= temperatures[leg[0]] else Run(name, "cooling", leg[::-1])
        for leg in np.split(rows, _turns(temperatures[rows]))
    ]


def _runs_by_name(folder: Path, names: dict[int, str], temperatures: np.ndarray) -> list[Run]:
    """Frames of different ramps or samples are never interleaved."""
    if len(names) > 2 and np.ptp(temperatures[list(names)]) == 0:
        raise InputError(
            f"every name in {folder} gives {temperatures[next(iter(names))]:g} °C; "
            "use `temperatures`, or `start` and `rate`"
        )
    described = dict(zip(names, describe_names(list(names.values()))))
    folder_direction = direction_in(folder.resolve().name)
    sets: dict[str, dict[str, list[int]]] = {}
    for row, own in described.items():
        sets.setdefault(own.direction or folder_direction, {}).setdefault(own.label.casefold(), []).append(row)
    runs = []
    for direction, labelled in sets.items():
        parts = list(labelled.values())
        if len(parts) > 1 and _follow_on([temperatures[part] for part in parts]):  # SmA_30C, N_35C, Iso_41C
            runs.append(_run_by_temperature(str(folder), direction, np.concatenate(parts), temperatures, names))
            continue
        for part in parts:
            label = described[part[0]].label
            name = f"{folder} ({label})" if label and len(parts) > 1 else str(folder)
            if len(part) > 1 and all(described[row].moment for row in part):
                in_time = sorted(part, key=lambda row: described[row].moment)
                runs += _runs_in_time(name, np.array(in_time), temperatures)
            else:
                runs.append(_run_by_temperature(name, direction, np.array(part), temperatures, names))
    return runs


def _follow_on(parts: Sequence[np.ndarray]) -> bool:
    """Whether each set of temperatures takes up where another left off, within a few of their steps."""
    ranges = sorted((part.min(), part.max()) for part in parts)
    step = max((np.diff(np.sort(part)).max() for part in parts if len(part) > 1), default=np.inf)
    has_repeats = any(len(set(part)) < len(part) for part in parts)
    return not has_repeats and all(0 < low - high <= 3 * step for (_, high), (low, _) in pairwise(ranges))


def _run_by_temperature(
    name: str, direction: str, rows: np.ndarray, temperatures: np.ndarray, names: dict[int, str]
) -> Run:
    rows = rows[np.argsort(temperatures[rows], kind="stable")]
    for first, second in pairwise(rows.tolist()):
        if temperatures[first] == temperatures[second]:
            raise InputError(
                f"{names[first]} and {names[second]} in {name} have one temperature, and nothing says which run each "
                "is of; give each run a folder, or put heat and cool in the names"
            )
    return Run(name, direction, rows)


def _turns(temperatures: np.ndarray) -> list[int]:
    turns, extreme, left, way = [], 0, 0, 0.0
    noise = np.median(np.abs(np.diff(temperatures, 2))) if len(temperatures) > 20 else 0
    wobble = np.clip(max(_OVERSHOOT * np.ptp(temperatures), 5 * noise), _WOBBLE_C, _MOST_OVERSHOOT_C)
    slow = max(_SLOW_TURN_C, 5 * noise)
    for index, value in enumerate(temperatures):
        change = value - temperatures[extreme]
        left = index if way * change > 0 or abs(change) < slow / 4 else left
        if way * change > 0:
            extreme = index
        elif abs(change) > wobble or (abs(change) > slow and index - left >= _SLOW_TURN_FRAMES):
            turns += [extreme + 1] if way else []
            extreme, left, way = index, index, np.sign(change)
    return turns

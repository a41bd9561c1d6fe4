"""Each frame's temperature, from its name, a table or a ramp; and the runs that the frames make."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.tables import find_column, read_table, require_column
from lcdesign.quantities import FILE, TEMPERATURE
from lcdesign.textures.frames import Frame

# A number that stands alone, or after T. Digits inside a word (8CB, E7, video1) are part of a name.
_NUMBER = re.compile(
    r"(?:(?<![^\W_])|(?<=(?<![^\W_])[Tt])|(?<=[Tt]emp))(?<!\d[.,])((?:(?<![^\W_])[-−]|(?<=[Tt])[-−])?\d+(?:[.,p]\d+)?)"
    r"( ?(?:[°º] ?C?|℃|deg ?C?|o?C|c|K))?(?![^\W_]|[.,]\d)"
)
_WOBBLE_C = 0.3  # a stage's reading may step back this far without the run having turned


def temperature_in_name(name: str) -> float:
    """`22.3500.jpeg`, `8CB_33,4C.png`, `T-5.tif`."""
    stem = Path(name).stem
    found = list(_NUMBER.finditer(stem))
    found = [match for match in found if match[2]] or found
    if len(found) != 1:
        what = (
            "no temperature"
            if not found
            else f"two numbers that could be the temperature, {found[0][1]} and {found[1][1]}"
        )
        raise InputError(f"the name {name!r} holds {what}")
    if (
        found[0][2]
        and re.search(r"(?<![^\W_])\d+_$", stem[: found[0].start()])
        and found[0][1].isdecimal()
        and len(found[0][1]) == 1
    ):
        raise InputError(f"the name {name!r} holds two numbers that could be one temperature")
    value = float(found[0][1].replace("−", "-").replace(",", ".").replace("p", "."))
    return value - 273.15 if (found[0][2] or "").endswith("K") else value


@dataclass(frozen=True)
class Thermometer:
    """With nothing given, temperatures come from file names."""

    table: Any = None
    start: float | None = None
    rate: float | None = None  # °C per frame
    rate_per_minute: float | None = None
    interval: float | None = None  # seconds between frames; a video knows its own

    def __post_init__(self) -> None:
        rates = [rate for rate in (self.rate, self.rate_per_minute) if rate is not None]
        if len(rates) != (self.start is not None) or (
            rates and (self.table is not None or not np.isfinite([*rates, self.start or 0]).all())
        ):
            raise InputError("give either `temperatures`, or `start` with one of `rate` and `rate_per_minute`")
        if 0 in rates or (self.interval is not None and not self.interval > 0):
            raise InputError("the rate must not be zero, and `interval` must be above zero")

    @property
    def reads_names(self) -> bool:
        return self.table is None and self.start is None

    def check_names(self, paths: Sequence[Path]) -> None:
        """Before any decoding, so that a bad name fails at once."""
        problems = []
        for path in paths if self.reads_names else ():
            try:
                temperature_in_name(path.name)
            except InputError as error:
                problems.append(str(error))
        if problems:
            more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
            raise InputError(
                f"{problems[0]}{more}; name files like 33.4C.png, or use `temperatures`, or `start` and `rate`"
            )

    def read(self, frames: Sequence[Frame]) -> tuple[np.ndarray, np.ndarray]:
        """Temperatures, and each frame's place in time; NaN where only the temperature orders them."""
        if self.table is not None:
            return _from_table(self.table, frames)
        if self.start is None:
            self.check_names([frame.path for frame in frames])
            if stack := next((frame for frame in frames if frame.in_stack), None):
                raise InputError(
                    f"{stack.path} has many frames and one name; use `temperatures`, or `start` and `rate`"
                )
            return np.array([temperature_in_name(frame.path.name) for frame in frames]), np.full(len(frames), np.nan)
        steps = np.array([frame.index for frame in frames], dtype=float)
        for rows in _by_origin(frames).values():
            steps[rows] = steps[rows] if frames[rows[0]].in_stack else np.arange(len(rows))
        if self.rate is not None:
            return self.start + self.rate * steps, steps
        seconds = steps * self.interval if self.interval else np.array([frame.seconds for frame in frames])
        if np.isnan(seconds[[not frame.fault for frame in frames]]).any():
            raise InputError("`rate_per_minute` needs the seconds between frames; give `interval`")
        return self.start + (self.rate_per_minute or 0) * seconds / 60, steps


def _from_table(source: Any, frames: Sequence[Frame]) -> tuple[np.ndarray, np.ndarray]:
    table = read_table(source)
    column = require_column(table.columns, TEMPERATURE) if table.has_header else table.columns[-1]
    table.matrix([column])
    values = table.converted(column)
    files = find_column(table.columns, FILE)
    files = files or next(
        (name for name in table.columns if name not in table.numeric_columns() and not table.has_header), None
    )
    numbers = find_column(table.columns, "frame")
    if files is None and numbers is None:
        if len(values) != len(frames):
            raise InputError(
                f"the table has {len(values)} temperatures for {len(frames)} frames; add a column file or frame"
            )
        return values, np.arange(len(values), dtype=float)
    names = (
        [name.replace("\\", "/").casefold().removeprefix("./") for name in table.text(files)]
        if files
        else [""] * len(values)
    )
    indices = table.matrix([numbers])[:, 0] if numbers else np.zeros(len(values))
    row_of = {key: row for row, key in enumerate(zip(names, indices))}
    if len(row_of) < len(values):
        raise InputError("the table lists a frame twice; name files with their folder, or add a column frame")
    rows = []
    for position, frame in enumerate(frames):
        parts = [part.casefold() for part in frame.path.parts]
        spellings = (
            [*("/".join(parts[i:]).replace("//", "/") for i in range(len(parts))), frame.path.stem.casefold()]
            if files
            else [""]
        )
        index = frame.index if files or frame.in_stack else position
        rows.append(next((row_of[name, index] for name in spellings if (name, index) in row_of), -1))
    refuse_rows(
        [
            f"the table has no temperature for {f.path}{f', frame {f.index}' * f.in_stack}"
            for f, row in zip(frames, rows)
            if row < 0
        ][:10]
    )
    return values[rows], np.array(rows, dtype=float)


@dataclass(frozen=True)
class Run:
    name: str
    direction: str  # heating, cooling, or empty where names give no clue
    rows: np.ndarray  # by rising temperature


def origin(frame: Frame) -> Path:
    return frame.path if frame.in_stack else frame.path.parent


def _by_origin(frames: Sequence[Frame]) -> dict[Path, list[int]]:
    found: dict[Path, list[int]] = {}
    for row, frame in enumerate(frames):
        found.setdefault(origin(frame), []).append(row)
    return found


def split_runs(frames: Sequence[Frame], temperatures: np.ndarray, times: np.ndarray) -> list[Run]:
    """Each folder or video is a run, cut again wherever heating turns to cooling."""
    runs = []
    for path, members in _by_origin(frames).items():
        rows = np.array([row for row in members if not frames[row].fault], dtype=int)
        if np.isnan(times[rows]).any():
            words = np.array(
                [_direction_in(frames[row].path.stem) or _direction_in(path.resolve().name) for row in rows]
            )
            legs = [(word, rows[words == word]) for word in dict.fromkeys(words.tolist())]
        else:
            rows = rows[np.argsort(times[rows], kind="stable")]
            parts = np.split(rows, _turns(temperatures[rows])) if len(rows) else []
            legs = [("heating" if temperatures[leg[-1]] >= temperatures[leg[0]] else "cooling", leg) for leg in parts]
        for direction, leg in legs:
            leg = (
                leg[np.argsort(temperatures[leg], kind="stable")]
                if np.isnan(times[leg]).any()
                else leg[:: -1 if direction == "cooling" else 1]
            )
            runs.append(Run(str(path), direction, leg))
    return runs


def _direction_in(name: str) -> str:
    return "heating" if "heat" in name.lower() else "cooling" if "cool" in name.lower() else ""


def _turns(temperatures: np.ndarray) -> list[int]:
    turns, extreme, way = [], 0, 0.0
    for index, value in enumerate(temperatures):
        change = value - temperatures[extreme]
        if way * change > 0:
            extreme = index
        elif abs(change) > _WOBBLE_C:
            turns += [extreme + 1] if way else []
            extreme, way = index, np.sign(change)
    return turns

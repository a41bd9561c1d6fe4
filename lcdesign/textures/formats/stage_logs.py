"""A hot stage's log of times and temperatures, without its dropouts and its noise."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.amounts import is_amount
from lcdesign.files.tables import Table
from lcdesign.quantities import TIME
from lcdesign.textures.runs.clocks import seconds_of

_DENSE = 20  # rows; a shorter log may list only the corners of the ramps
_LONGEST_DROPOUT, _MOST_AVERAGED = 10, 21  # rows
_ZONE = re.compile(r"(?<=:\d\d)([.,]\d+)? ?(?:Z|UTC|[-+]\d\d:?\d\d)$")
_UNIX_MS = 1e11  # as seconds, thousands of years


@dataclass(frozen=True)
class Log:
    origin: str
    column: str  # of the times
    times: np.ndarray  # seconds from its first row
    celsius: np.ndarray
    scatter: float  # that is left in those
    start: str  # the time of day as written, if it has one
    is_utc: bool

    @classmethod
    def read(cls, table: Table, column: str, celsius: np.ndarray) -> Self:
        short = re.search(r"(?<![:\w])(h+:mm|m+:ss)(?!:)", column.lower())
        form = "{}" if not short else "{}:00" if short[0].startswith("h") else "0:{}"
        cells = table.text(column)
        written = [form.format(_ZONE.sub(r"\1", cell)) for cell in cells]
        times = seconds_of(written) if ":" in written[0] else table.amounts(column, TIME, needed=True).values
        if times is None:
            raise InputError(
                f"{table.origin}: write all times in {column!r} as h:mm:ss or in seconds, or put (mm:ss) or (h:mm) in "
                "its header"
            )
        table.refuse_problems()
        way = -1 if times[-1] < times[0] and (np.diff(times) <= 0).all() else 1  # the newest row may come first
        if len(back := np.flatnonzero(way * np.diff(times) < 0)):
            raise InputError(
                f"{table.origin}: the times in {column!r} go backwards at row {table.row_numbers[back[0] + 1]}"
            )
        times, celsius, first = times[::way], celsius[::way], written[::way][0]
        times = (times - times[0]) / (1000 if times[0] > _UNIX_MS else 1)
        is_sound = ~_dropouts(celsius)
        is_clock = ":" in first and not re.fullmatch(r"[0:.,]+", first)
        return cls(
            table.origin,
            column,
            *_smoothed(times[is_sound], celsius[is_sound]),
            first if is_clock else "",
            cells[0].endswith(("Z", "UTC")),
        )

    @property
    def span(self) -> float:
        return float(self.times[-1])

    def at(self, seconds: np.ndarray) -> np.ndarray:
        if np.nanmin(seconds) < -1:
            raise InputError(f"the frames start before {self.origin} does; check `offset`, or leave the first ones out")
        if np.nanmax(seconds) > self.span + (np.median(np.diff(self.times)) if len(self.times) > 1 else 0):
            raise InputError(
                f"{self.origin} covers {self.span:g} s, and the frames {np.nanmax(seconds):g} s; "
                f"check {'`offset`, ' if np.nanmin(seconds) > 0 else ''}`interval`, and the unit of {self.column!r}"
            )
        self._refuse_gaps(seconds)
        return np.interp(seconds, self.times, self.celsius)

    def _refuse_gaps(self, seconds: np.ndarray) -> None:
        """A gap is bridged only if the ramp can have gone straight on, or held."""
        times, values = self.times, self.celsius
        lapses, changes = np.diff(times), np.diff(values)
        for row in _gaps(times).tolist():
            sides = (max(row - 8, 0), row), (row + 1, min(row + 9, len(lapses)))
            expected = [
                lapses[row] * (values[b] - values[a]) / (times[b] - times[a]) for a, b in sides if times[b] > times[a]
            ]
            has_turned = min(expected, default=0) < -1 and max(expected, default=0) > 1
            is_explained = any(abs(own - changes[row]) < 1 + 0.2 * abs(changes[row]) for own in (0, *expected))
            if (has_turned or not is_explained) and ((seconds > times[row]) & (seconds < times[row + 1])).any():
                raise InputError(
                    f"{self.origin} has no readings from {times[row]:g} to {times[row + 1]:g} s, where the ramp "
                    "changed; add a row for where it did, or leave those frames out"
                )


def with_readings(table: Table, column: str, times: str) -> Table:
    """Without the few rows where a logger wrote a word, or nothing, in place of a temperature."""
    cells = list(table.cells[column])
    is_kept = [is_amount(cell.strip()) for cell in cells]
    if len(table) <= _DENSE or not 0.9 < np.mean(is_kept) < 1:
        return table
    timed, read = np.flatnonzero([cell[:1].isdecimal() for cell in table.text(times)]), np.flatnonzero(is_kept)
    for end in (0, -1) if len(timed) else ():  # the clock starts at one of these, so they take the nearest reading
        if not is_kept[timed[end]]:
            cells[timed[end]], is_kept[timed[end]] = cells[read[end]], True
    return table.with_column(column, cells).where(is_kept)


def _gaps(times: np.ndarray) -> np.ndarray:
    """The last row before each. A clock may tick more slowly than the rows come."""
    lapses = np.diff(times)
    is_dense = len(lapses) >= _DENSE and lapses.any()
    return np.flatnonzero(lapses > 10 * np.median(lapses[lapses > 0])) if is_dense else np.array([], dtype=int)


def _dropouts(values: np.ndarray) -> np.ndarray:
    """Readings that no stage could have reached and left again."""
    steps, is_wild = np.diff(values), np.zeros(len(values), dtype=bool)
    if len(steps) >= _DENSE:
        for away, back in pairwise(np.flatnonzero(np.abs(steps) > 3 + 10 * np.median(np.abs(steps)))):
            longest = _LONGEST_DROPOUT if abs(steps[away]) > 10 else 1
            if back - away <= longest and steps[away] * steps[back] < 0 and not is_wild[away]:
                is_wild[away + 1 : back + 1] = True
    return is_wild


def _smoothed(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Means of as many rows as the ramp takes to outrun the noise, so that no corner is cut by more than that."""
    if len(values) <= _DENSE:
        return times, values, 0.0
    steps = np.abs(np.diff(values))
    noise = np.median(np.abs(np.diff(values, 2))) / 0.6745 / 6**0.5
    pace = np.quantile(np.abs(values[_DENSE:] - values[:-_DENSE]), 0.9) / _DENSE
    reach = int(min(2 * noise / max(pace, 1e-9), _MOST_AVERAGED // 2))
    rounding = steps[steps > 0].min() / 2 if 0.25 < np.mean(steps == 0) < 1 else 0
    rows, gaps = np.arange(len(values)), _gaps(times)
    part = np.searchsorted(gaps, rows)
    own = np.minimum(rows - np.r_[0, gaps + 1][part], np.r_[gaps, rows[-1]][part] - rows).clip(max=reach)

    def means(series: np.ndarray) -> np.ndarray:
        totals = np.r_[0, series.cumsum()]
        return ((totals[rows + own + 1] - totals[rows - own]) / (2 * own + 1)).round(6)

    return means(times), means(values), float(max(noise / (2 * reach + 1) ** 0.5, rounding))

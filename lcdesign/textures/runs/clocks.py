"""Dates and times of day, as cameras write them in names and stages in logs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np

_DAY_S = 86_400
_STAMP = re.compile(
    r"(?:(?P<date>\d{4}[-_./]?\d\d[-_./]?\d\d|\d\d?[-_./]\d\d?[-_./]\d{4})(?:,? at |,? |[-_T]))?"
    r"(?P<hours>\d\d?)[-_.:h]?(?P<minutes>[0-5]\d)(?:[-_.:]?(?P<seconds>[0-5]\d)(?:[._,]?(?P<fraction>\d+))?)?"
    r"(?:[\s_]?(?P<half>[AaPp])\.?[Mm]\.?)?"
)


def seconds_of(stamps: Sequence[str]) -> np.ndarray | None:
    """Since the earliest; None unless all are times. Of the possible readings, the shortest run is taken."""
    found = [match for stamp in stamps if (match := _STAMP.fullmatch(stamp))]
    if not found or len(found) < len(stamps) or not all(match["date"] or match["seconds"] for match in found):
        return None  # 10:30 may be hours and minutes, or minutes and seconds
    times = np.array(list(map(_time_of_day, found)))
    readings = []
    if not any(match["date"] for match in found):
        in_order = np.unique(times)
        gaps = np.diff(in_order, prepend=in_order[-1] - _DAY_S)
        start = in_order[gaps.argmax() if gaps[0] > 0 else 0]
        readings.append(times + _DAY_S * (times < start))
    for day_first in (True, False):
        with suppress(ValueError):
            readings.append(times + _DAY_S * np.array([_day(match["date"] or "", day_first) for match in found]))
    best = min(readings, key=lambda reading: float(np.ptp(reading)), default=None)
    return None if best is None else best - best.min()


def time_of_day(stamp: str) -> float:
    """In seconds; NaN if it is none."""
    return _time_of_day(found) if (found := _STAMP.fullmatch(stamp)) else np.nan


def _time_of_day(stamp: re.Match[str]) -> float:
    hours = int(stamp["hours"]) % 12 + 12 * (stamp["half"] in "Pp") if stamp["half"] else int(stamp["hours"])
    return 3600 * hours + 60 * int(stamp["minutes"]) + float(f"{stamp['seconds'] or 0}.{stamp['fraction'] or 0}")


def _day(text: str, day_first: bool) -> int:
    if re.match(r"\d{4}", text):
        return date.fromisoformat(re.sub(r"\D", "", text)).toordinal()
    first, second, year = map(int, re.findall(r"\d+", text))
    return date(year, *((second, first) if day_first else (first, second))).toordinal()

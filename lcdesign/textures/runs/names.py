"""What file names say: each frame's temperature or number, and which frames belong together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from lcdesign.errors import InputError
from lcdesign.quantities import LIKE_KELVIN
from lcdesign.textures.runs.clocks import seconds_of
from lcdesign.units import CELSIUS, KELVIN, Unit, find_unit

HOTTEST_C = 450
_OTHER_WAYS = "use `temperatures`, or `start` and `rate`"
_NAME_THEM = f"name files like 33.4C.png, or {_OTHER_WAYS}"

# A number that stands alone, or after T. Digits inside a word (8CB, E7, video1, and the lone one of 3F or 4K) are
# part of a name.
_NUMBER = re.compile(
    r"(?:(?<![^\W_])|(?<=(?<![^\W_])[Tt])|(?<=[Tt]emp))(?<!\d[.,])(?!\d[FK])"
    r"(?P<number>(?:(?<![^\W_])[-−–]|(?<=[Tt])(?<!-[Tt])[-−–])?\d+(?:[.,p]\d+)?)"
    r"(?: ?(?P<unit>(?:[°º˚] ?|(?i:deg(?:rees?)?[ _]?))(?i:[CKF])?"
    r"|o?[CKF]|c|[℃℉\u212a]|(?i:celsius|kelvin|fahrenheit)))?"
    r"(?![^\W_]|[.,]\d| ?%| (?:m?s|sec|min|[nuµ]m|V)(?![^\W_]))"
)
_YEAR, _DAY, _HOUR, _SIXTY = r"(?:19|20)\d\d", r"[0-3]\d", r"[0-2]?\d", r"[0-5]\d"
_DATE = rf"{_YEAR}[-_.]?[01]\d[-_.]?{_DAY}|{_DAY}[-_.]{_DAY}[-_.]{_YEAR}"
# After a date, 10.15 is a time of day.
_DATE_OR_TIME = re.compile(
    rf"(?<!\d)(?:(?:{_DATE})(?:(?:[-_ T]| at ){_HOUR}(?:[-_.:h]?{_SIXTY}){{1,2}}(?:[._]?\d{{3}})?)?"
    rf"|{_HOUR}(?P<mark>[-.:]){_SIXTY}(?P=mark){_SIXTY}(?:\.\d+)?|{_HOUR}:{_SIXTY})(?![.,p]?\d)"
)
_FIELD = re.compile(rf"{_DATE_OR_TIME.pattern}|\d+(?:\.\d+)?")
_STAMP = re.compile(rf"(?:{_DATE_OR_TIME.pattern})(?:[\s_]?[AaPp][Mm](?![A-Za-z]))?")
_EXPOSURE = re.compile(r"(?i:exp[a-z]*[-_ ]?)\d+(?:\.\d+)? ?[muµ]?s|\d+(?:\.\d+)? ?[muµ]s")
_CAMERA_WORD = re.compile(
    r"(?:(?<![a-z])(?:im(?:g|age)?|dsc[fn]?|pic(?:ture)?|photo|frame|snap(?:shot)?|capture|shot|no\.?)|[#(])[-_ ]*$",
    re.IGNORECASE,
)
_HEATING = re.compile(r"heat|warming|(?<![a-z])(?<!close.)(?<!set.)(?:ramp)?up(?![a-z])")
_COOLING = re.compile(r"cool|(?<![a-z])(?<!top.)(?<!upside.)(?:ramp)?down(?![a-z])")


@dataclass(frozen=True)
class NamedNumber:
    """The number in a file's name that could be its temperature."""

    name: str
    before: str
    digits: str
    unit: Unit | None
    after: str

    @property
    def value(self) -> float:
        return float(re.sub("[−–]", "-", self.digits).replace(",", ".").replace("p", "."))

    @property
    def could_count(self) -> bool:
        return self.unit is None and self.digits.isdecimal()

    def celsius(self, name_unit: Unit | None) -> float:
        if self.unit and name_unit and self.unit != name_unit:
            raise InputError(f"the name {self.name!r} is in {self.unit.symbol}, but `name_unit` is {name_unit.symbol}")
        unit = self.unit or name_unit or CELSIUS
        celsius = round(unit.to_base(self.value), 10)
        if KELVIN.offset <= celsius <= HOTTEST_C:
            return celsius
        fault = f"the name {self.name!r} gives {celsius:g} °C, which no hot stage reaches"
        if unit == CELSIUS and 0 < self.value <= KELVIN.from_base(HOTTEST_C):
            mend = "put K in the names" if self.unit else "set `name_unit` to K"
            raise InputError(f"{fault}; if it is in kelvin, {mend}; otherwise {_OTHER_WAYS}")
        if unit == KELVIN and self.value < 0:
            raise InputError(f"{fault}; it is probably in °C")
        raise InputError(f"{fault}; it may be a frame number or a time, so {_OTHER_WAYS}")


def number_in_name(name: str) -> NamedNumber:
    """A number with a unit wins. Dates and times of day are passed over."""
    stem = Path(name).stem
    found = [match for match in _NUMBER.finditer(stem) if match["unit"]]
    found = found or list(_NUMBER.finditer(_DATE_OR_TIME.sub(lambda stamp: "x" * len(stamp[0]), stem)))
    if not found:
        raise InputError(f"the name {name!r} holds no temperature")
    if len(found) > 1:
        first, second = found[0]["number"], found[1]["number"]
        raise InputError(f"the name {name!r} holds two numbers that could be the temperature, {first} and {second}")
    match = found[0]
    before, written_unit = stem[: match.start()], match["unit"]
    if written_unit and len(match["number"]) == 1 and re.search(r"(?<![^\W_])\d+_$", before):  # 33_4C
        raise InputError(f"the name {name!r} holds two numbers that could be one temperature")
    # A degree sign or "deg" alone is in no table of units, and means Celsius.
    unit = (find_unit(written_unit) or CELSIUS) if written_unit else None
    return NamedNumber(name, before, match["number"], unit, stem[match.end() :])


def temperatures_in_names(paths: Sequence[Path], name_unit: Unit | None = None) -> list[float]:
    """In °C. `name_unit` is the user's word that numbers without a unit are temperatures."""
    numbers, problems = [], []
    for path in paths:
        try:
            numbers.append(number_in_name(path.name))
        except InputError as error:
            problems.append(str(error))
    if problems:
        more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
        raise InputError(f"{problems[0]}{more}; {_NAME_THEM}")
    # Where some names have a plus sign, a hyphen in its place is a minus.
    signed = {f"{number.before[:-1]}-" for number in numbers if number.before.endswith("+")}
    numbers = [replace(n, digits=f"-{n.digits}") if n.before in signed and n.value > 0 else n for n in numbers]
    series = defaultdict(list)
    for path, number in zip(paths, numbers):
        series[path.parent, number.before, number.after].append(number)
    for members in series.values():
        if name_unit is None and _are_frame_numbers(members):
            raise InputError(
                f"the number in {members[0].name!r} looks like a frame number; {_OTHER_WAYS}; "
                "or if such numbers are temperatures, set `name_unit` to C, K or F"
            )
    celsius = [number.celsius(name_unit) for number in numbers]
    if len(numbers) > 1 and not name_unit and all(n.unit is None and n.value >= LIKE_KELVIN for n in numbers):
        raise InputError(f"names such as {numbers[0].name!r} may be in kelvin; set `name_unit` to K or C")
    return celsius


def stamps_in_names(names: Sequence[str]) -> list[str]:
    return [found[0] if (found := _STAMP.search(name)) else "" for name in names]


def seconds_in_names(names: Sequence[str]) -> np.ndarray | None:
    """From the first picture, if every name has a time of day."""
    stamps = stamps_in_names(names)
    bare = [found[0] if (found := re.search(r"(?<![\d.])\d{6}(?![\d.])", name)) else "" for name in names]
    passes_midnight = {"23", "00"} <= {stamp[:2] for stamp in bare}  # otherwise they sort rightly as numbers
    stamps = bare if passes_midnight and not any(stamps) else stamps
    return seconds_of(stamps) if 4 * len(set(stamps)) > len(stamps) > 1 else None  # or it names a whole run


def _are_frame_numbers(series: Sequence[NamedNumber]) -> bool:
    """Of names that differ only in their number."""
    if not all(number.could_count for number in series):
        return False
    values = sorted({number.value for number in series})
    is_padded = any(len(number.digits) > 1 and number.digits.startswith("0") for number in series)
    starts_a_count = len(values) > 1 and values[0] <= 1  # as every tenth frame of a video does
    return bool(_CAMERA_WORD.search(series[0].before)) or is_padded or starts_a_count or counts_by_one(values)


def counts_by_one(values: Sequence[float]) -> bool:
    """Deleted pictures leave gaps, so a third of the steps is enough."""
    steps = [later - earlier for earlier, later in pairwise(values)]
    return bool(steps) and steps.count(1) >= len(steps) / 3


def direction_in(text: str) -> str:
    """Empty unless the words say just one of heating and cooling."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    heats, cools = bool(_HEATING.search(words)), bool(_COOLING.search(words))
    if heats == cools:
        return ""
    return "heating" if heats else "cooling"


@dataclass(frozen=True)
class Description:
    """What a name says besides the temperature."""

    direction: str
    label: str  # the sample or ramp: all the rest, less any count or clock
    moment: tuple[float, ...]  # sorts by time; empty where names have no count or clock


def describe_names(names: Sequence[str]) -> list[Description]:
    """For the images of one folder."""
    rests = [_EXPOSURE.sub("", f"{n.before.rstrip('+-')} {n.after}") for n in map(number_in_name, names)]
    seconds = seconds_in_names(rests)
    rests = rests if seconds is None else [_STAMP.sub(" ", rest) for rest in rests]
    alike = defaultdict(list)
    for row, rest in enumerate(rests):
        alike[_FIELD.sub("#", rest).casefold()].append(row)
    directions, descriptions = _directions(rests), {}
    for rows in alike.values():
        fields = [list(_FIELD.finditer(rests[row])) for row in rows]
        clocks = _clock_fields([tuple(field[0] for field in own) for own in fields])
        for row, own in zip(rows, fields):
            label = rests[row]
            for place in reversed(clocks):
                label = label[: own[place].start()] + " " + label[own[place].end() :]
            moment = tuple(float(part) for place in clocks for part in re.findall(r"\d+", own[place][0]))
            moment = moment if seconds is None else (seconds[row], *moment)
            descriptions[row] = Description(directions[row], " ".join(label.replace("_", " ").split()), moment)
    return [descriptions[row] for row in range(len(names))]


def _directions(rests: Sequence[str]) -> list[str]:
    """A lone h or c could name a sample, so they count only where both occur."""
    letters = [set(re.findall(r"(?<![^\W_])[hc](?![^\W\d_])", rest.lower())) for rest in rests]
    if {"h"} not in letters or {"c"} not in letters:
        return [direction_in(rest) for rest in rests]
    meanings = {"h": "heating", "c": "cooling"}
    return [direction_in(rest) or meanings.get("".join(own), "") for rest, own in zip(rests, letters)]


def _clock_fields(fields: Sequence[tuple[str, ...]]) -> list[int]:
    """Where the other numbers tell all the names apart, those that change most often are a count or a clock."""
    if len(fields) < 2 or len(set(fields)) < len(fields) or len(set(map(len, fields))) > 1:
        return []
    variety = [len(set(column)) for column in zip(*fields)]
    return [place for place, count in enumerate(variety) if count == max(variety)]

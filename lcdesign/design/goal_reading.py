"""Goals as people write them."""

import re
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.design.goals import CHIRAL, ENDS, RANGE, Condition, Goal, Objective, Wish
from lcdesign.errors import InputError
from lcdesign.files.amounts import typed_value, value_like
from lcdesign.files.numbers import is_number, to_number
from lcdesign.files.tables import without_unit
from lcdesign.phases import KINDS
from lcdesign.quantities import (
    CLEARING,
    DELTA_EPS,
    ENTHALPY,
    LIKE_KELVIN,
    MELTING,
    Quantity,
    name_key,
    quantity_of,
    split_header,
)
from lcdesign.units import CELSIUS, FAHRENHEIT, KELVIN, UNITS, find_unit, folded

MAX_CHARACTERS = 500
EXAMPLE = "write it like 60-120, or 'nematic, melting < 10, clearing > 60, delta_eps > 8'"
_POINT = "(?: points?| temperatures?)?"
_ONE_PHASE = r"(?:n\*?|sm[a-k]?\*?|ch|col\w?|lc)"
_NAMES = {
    ENTHALPY: "(?:melting )?enthalpy(?:_kj_mol| of (?:melting|fusion))?|[δ∆d] ?h",
    MELTING: rf"melting_c|melt(?:s|ing)?{_POINT}|m\.?p\.?|t_?m|cr-{_ONE_PHASE}",
    CLEARING: rf"clearing_c|clear(?:s|ing)?{_POINT}|t_?(?:n-?i|iso|cl?)|cl?p|{_ONE_PHASE}-i(?:so)?",
    DELTA_EPS: "(?:delta|[δ∆d])[ _-]?(?:epsilon|eps|ε)|delta[ _]?e|dielectric(?: anisotropy)?",
    # In "range 60-120" and "range below 20 to above 80" it is only a filler.
    RANGE: r"range_c|(?:range |mesophase )?width|range(?= ?(?:[<>=≤≥]|at least|wider)(?!.*? to )| ?(?:$|[,;]))",
}
_PHASES = {
    "twist_bend": "twist[ _-]?bend(?: nematic)?|n_?tb",
    "ferroelectric_nematic": "ferro(?:electric)?[ _-]?nematic|n_?f",
    "nematic": r"cholesteric|chiral nematic|nematic|n\*?",
    "banana": r"banana|b[1-8]|sm[ac]p[a-z]?",
    "smectic": r"smectic(?:[ -][a-k]\*?(?![a-z]))?|sm[ -]?[a-k]\*?|sm",
    "columnar": "columnar|discotic|col_?(?:h|r|ob)?",
    CHIRAL: "chiral",
}
_WHOLE_KIND = r"twist.*|n_?tb|ferro.*|n_?f|n|nematic|banana|smectic|sm|columnar|discotic|col"
_DEGREES = "|".join(unit.spelling for unit in (KELVIN, FAHRENHEIT, CELSIUS))
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)"
_VALUE = rf"{_NUMBER}(?: ?(?:{'|'.join(unit.spelling for unit in UNITS)})(?![a-z]))?"
_BELOW = "<=?|≤|below|under|at most|up to|not (?:above|over)|(?:less|lower) than"
_ABOVE = ">=?|≥|above|over|at least|not (?:below|under)|(?:more|higher|greater|wider) than"
_LIMIT = rf"(below|under|<|above|over|>)?=?\s*(-?\d+(?:[.,]\d+)?)\s*({_DEGREES})?(?![a-z])"
_TAKEN, _DENIED, _PHASE = "§", "¬", "¶"  # stand in the text for a limit, an unwanted phase and a wanted one
_FILLER = r"lc|meso\w+|phases?|range|stable|temperatures?|an?|the|that|with|from|to|up|and|between|over|in|at|least"
_TROPIC = r"\b((?:no|not) )?(enantio|mono)tropic\b"
_ABOUT = {MELTING: 5.0, CLEARING: 5.0, RANGE: 5.0, DELTA_EPS: 1.0}  # how near "=" must come; for others, 5%


def parse_goal(
    goal: Any,
    numbers: Sequence[str] = (),
    classes: Sequence[str] = (),
    near: Mapping[str, float] | None = None,
) -> Goal:
    """From text, a pair of temperatures, or a mapping.

    `numbers` and `classes` are a model's own targets, and `near` says for some how near "=" must come.
    """
    reader = _Reader(str(goal), numbers, classes, near or {})
    if isinstance(goal, str):
        return reader.read()
    return reader.with_span(_of_names(dict(goal)) if isinstance(goal, Mapping | pd.Series) else _of_pair(goal))


def _of_pair(goal: Any) -> Goal:
    if goal is not None and (not isinstance(goal, Sized) or len(goal) not in (0, 2)):
        raise InputError(f"a goal is text, or a pair of temperatures; {EXAMPLE}")
    ends: list[Any] = [] if goal is None else list(goal)  # type: ignore[call-overload]
    is_range = len(ends) == 2 and all(np.isfinite(typed_value(end, CLEARING)) for end in ends)
    if is_range and is_number(str(ends[0])):  # so that (330, "390 K") is 330-390 K
        return parse_goal(f"{ends[0]} to {ends[1]}")
    return Goal.over_range(*(None if end is None else typed_value(end, kind) for end, kind in zip(ends, ENDS)))


def _of_names(limits: dict[str, float]) -> Goal:
    ends = [[typed_value(v, end) for name, v in limits.items() if end.rank(str(name)) is not None] for end in ENDS]
    if sum(map(len, ends)) < len(limits):
        raise InputError("a goal with names can have melting_c, to melt below, and clearing_c, to clear above")
    return Goal.over_range(*(next(iter(values), None) for values in ends))


def _as_pattern(name: str) -> str:
    return r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", folded(name)) or [name])) + r"[)\]]?"


class _Reader:
    """Takes what it knows out of the text, piece by piece. What is left must be a range, and fillers."""

    def __init__(self, goal: str, numbers: Sequence[str], classes: Sequence[str], near: Mapping[str, float]) -> None:
        self.goal, self.numbers, self.classes, self.near = goal, numbers, classes, near
        self.aims: dict[str, float] = {}
        self.conditions: list[Condition] = []
        self.wishes: list[Wish] = []
        self.objectives: list[Objective] = []
        own = {_as_pattern(name): name for name in sorted(numbers, key=len, reverse=True)}
        own |= {_as_pattern(stem): name for name in numbers if (stem := split_header(name)[0].strip())}
        stems = [without_unit(name) for name in numbers]
        own |= {_as_pattern(stem): name for stem, name in zip(stems, numbers) if stems.count(stem) == 1}
        self.names: dict[str, str | Quantity] = {**own, **{pattern: one for one, pattern in _NAMES.items()}}

    def read(self) -> Goal:
        if len(self.goal) > MAX_CHARACTERS:
            raise InputError(f"a goal has at most {MAX_CHARACTERS} characters")
        text = re.sub(f"[{_TAKEN}{_DENIED}{_PHASE}]", "?", " ".join(folded(self.goal).split()))
        text = re.sub(r"\b(?:room temperature|r\.?t)\b\.?", "20", text)
        text = re.sub(rf"(\d(?: ?(?:{_DEGREES}))?) ?(?:-|\.\.)(?= ?-?\d)", r"\1 to ", text)  # no minus sign
        text = " ".join(re.sub(rf"between ({_VALUE}) and ", r"\1 to ", text).split())
        for pattern, name in self.names.items():
            text = self._take(text, rf"(?<![^\W_])(?:{pattern})(?![^\W\d]|_)", name)
        text = self._take_wishes(text)
        self._refuse_loose_ends(text)
        if len(self.objectives) > 1:
            raise InputError("a goal can have one max or min; give limits for the others")
        return self.with_span(self._span(text))

    def with_span(self, span: Goal) -> Goal:
        ends = [self._in_target(quantity_of(one.quantity) or MELTING, one.side, one.limit) for one in span.conditions]
        conditions = tuple(sorted({*ends, *self.conditions}, key=lambda one: (one.side, one.quantity, one.limit)))
        for one in conditions:
            if any(o.quantity == one.quantity and o.side < one.side and o.limit <= one.limit for o in conditions):
                raise InputError(f"nothing can meet the goal {self.goal[:80]!r}: its limits on {one.quantity} cross")
        wishes = tuple(dict.fromkeys(self.wishes))
        if both := {one.name for one in wishes if one.is_wanted} & {one.name for one in wishes if not one.is_wanted}:
            raise InputError(f"the goal asks for and against {both.pop()}, whose phases are not told apart")
        return Goal(conditions, wishes, next(iter(self.objectives), None), len(ends) == 2, self.aims)

    def _target(self, name: str | Quantity) -> str:
        if isinstance(name, str):
            return name
        return next((target for target in self.numbers if quantity_of(target) is name), name.name)

    def _in_target(self, quantity: Quantity, side: int, limit: float) -> Condition:
        target = self._target(quantity)
        unit = split_header(target)[1] if quantity is not RANGE else None
        if unit and unit.per_gram:
            raise InputError(f"the model predicts {target!r}; name it so in the goal")
        return Condition(target, side, round(float(unit.from_base(limit)), 9) if unit else limit)

    def _add(self, name: str | Quantity, side: int, written: str, shift: float = 0) -> None:
        if isinstance(name, str) and name not in (one.name for one in _NAMES):
            self.conditions.append(Condition(name, side, value_like(written, name) + shift))
            return
        quantity = name if isinstance(name, Quantity) else next(one for one in _NAMES if one.name == name)
        if (unit := find_unit(re.sub(_NUMBER, "", written, count=1))) and unit.per_gram:
            raise InputError(f"a limit in {unit.symbol} differs for each molecule; give it in {unit.base}")
        if quantity is RANGE:  # a difference is the same in kelvin
            limit = typed_value(written, RANGE) - (unit or CELSIUS).offset
        else:
            limit = typed_value(written, quantity)
        if quantity is MELTING and side < 0:
            _doubt_kelvin(limit, has_unit=not re.fullmatch(_NUMBER, written))
        self.conditions.append(self._in_target(quantity, side, limit + shift))

    def _take(self, text: str, named: str, name: str | Quantity) -> str:
        tolerance = rf"(?: ?(?:±|\+/?-) ?({_NUMBER})(?: ?(°c|k)\b)?)?"
        one_limit = rf"({_BELOW}|{_ABOVE}) ?({_VALUE})"

        def limit(found: re.Match) -> str:
            for words, value in re.findall(one_limit, found[1]):  # as in "above 60 and below 90"
                self._add(name, -1 if re.fullmatch(_BELOW, words) else 1, value)
            return f" {_TAKEN} "

        def between(found: re.Match, first: int = 1, second: int = 2) -> str:
            shared = re.sub(_NUMBER, "", found[2], count=1) if re.fullmatch(_NUMBER, found[1]) else ""
            ends = {1: found[1] + shared, 2: found[2]}
            self._add(name, 1, ends[first])
            self._add(name, -1, ends[second])
            return f" {_TAKEN} "

        def about(found: re.Match) -> str:
            quantity = name if isinstance(name, Quantity) else quantity_of(name)
            usual = _ABOUT[quantity] if quantity in _ABOUT else 0.05 * abs(value_like(found[1], ""))
            usual = self.near.get(self._target(name), usual)
            # In "350 ± 5 K" the unit is the value's too, and in "80 ± 5 K" only the tolerance's.
            is_shared = found[3] and is_number(found[1]) and (found[3] != "k" or to_number(found[1]) >= LIKE_KELVIN)
            for side in (1, -1):
                self._add(
                    name,
                    side,
                    f"{found[1]} {found[3]}" if is_shared else found[1],
                    -side * (to_number(found[2]) if found[2] else usual),
                )
            if not found[2]:
                self.aims[self.conditions[-1].quantity] = (self.conditions[-1].limit + self.conditions[-2].limit) / 2
            return f" {_TAKEN} "

        def objective(found: re.Match) -> str:
            self.objectives.append(Objective(self._target(name), -1 if found[1].startswith(("min", "low")) else 1))
            return f" {_TAKEN} "

        def sign(found: re.Match) -> str:
            self._add(name, 1 if found[1] == "positive" else -1, "0")
            return f" {_TAKEN} "

        if name in (RANGE, RANGE.name) and re.search(rf"\b(?:{'|'.join(_PHASES.values())}) {named}", text):
            raise InputError("one phase's own range is not predicted; write it like 'nematic, no smectic, range > 40'")
        for pattern, take in (
            (rf"({_VALUE}) ?(?:<=?|≤) ?{named} ?(?:<=?|≤) ?({_VALUE})", between),
            (rf"({_VALUE}) ?(?:>=?|≥) ?{named} ?(?:>=?|≥) ?({_VALUE})", lambda found: between(found, 2, 1)),
            (rf"{named} ?(?:is |of |[:=] ?)?(?:from )?({_VALUE}) to ({_VALUE})", between),
            (rf"{named} ?(?:is |of )?({one_limit}(?: ?(?:and|but|&)? ?{one_limit})?)(?! to |[.,]?\d)", limit),
            (rf"{named} ?(?:==?|≈|~|at|about|near|around|(?={_VALUE} ?(?:±|\+/?-))) ?({_VALUE}){tolerance}", about),
            (rf"\b(m(?:ax|in)(?:imi[sz]e|imum)?|highest|widest|lowest) {named}", objective),
            (rf"\b(positive|negative) {named}", sign),
        ):
            usual = r"(?: at 2[0-5](?: ?°?c)?\b)?" if name in (DELTA_EPS, DELTA_EPS.name) else ""  # as it is quoted
            text = re.sub(pattern + usual, take, text)
        return text

    def _take_wishes(self, text: str) -> str:
        own = {_as_pattern(name): name for name in self.classes if not quantity_of(name)}
        has = {name_key(name).removeprefix("has"): name for name in self.classes if name.startswith("has_")}
        any_phase = "|".join(_PHASES.values())
        text = re.sub(rf"\b((?:no|without|neither) (?:{any_phase})) n?or ", r"\1, no ", text).replace("neither ", "no ")
        text = re.sub(r"\b(?:only nematic|nematic only|purely nematic)\b", "no smectic, no columnar, nematic", text)
        for pattern, name in {**own, **{pattern: kind for kind, pattern in _PHASES.items()}}.items():
            phrase = rf"(?<![\w*])((?:no|not|non|without)[ -](?:an? )?)?({pattern})(?![^\W\d]|[_*])"
            for denial, written in re.findall(phrase, text):
                is_finer = name in KINDS and name not in self.classes and not re.fullmatch(_WHOLE_KIND, written)
                exact = has.get(name_key(written).replace("smectic", "sm")) if is_finer else None
                self.wishes.append(Wish(exact or name, not denial, written if is_finer and not exact else ""))
                if not denial and re.search(r"\*|cholesteric|chiral", written):
                    self.wishes.append(Wish(CHIRAL))
            text = re.sub(phrase, lambda found: f" {_DENIED if found[1] else _PHASE} ", text)
        for found in re.finditer(_TROPIC, text):
            self.conditions.append(Condition(RANGE.name, 1 if bool(found[1]) == (found[2] == "mono") else -1, 0))
        return re.sub(_TROPIC, " ", text)

    def _refuse_loose_ends(self, text: str) -> None:
        """A bare limit is on the whole mesophase, which is not what it means in these places."""
        bare, gap = rf"(?:{_BELOW}|{_ABOVE}|at|from)? ?-?\d", r"(?:\s|phases?)*"
        for pattern, advice in (
            (
                rf"{_TAKEN}[\s,]*(?:(?:and|but) )?(?:{_BELOW}|{_ABOVE}|at) ?-?\d(?!.*\d.* to )",
                "name what each limit is on",
            ),
            (rf"{_DENIED}{gap}{bare}", "a phase can be ruled out, but not at some temperatures only"),
            (rf"{_PHASE}\s*(?:-|to|→|/)\s*{_PHASE}", "transitions between mesophases are not predicted"),
            (rf"{_DENIED}{gap}(?:and|&)\s*{_PHASE}", "write 'no' before each unwanted phase, and commas between"),
        ):
            if re.search(pattern, text):
                raise InputError(f"cannot heed all of the goal {self.goal[:80]!r}: {advice}")
        if re.search("discotic nematic|nematic discotic", folded(self.goal)):
            raise InputError("a discotic nematic counts as a nematic; write that")

    def _span(self, text: str) -> Goal:
        """`60-120`, "from below 60 °C to above 120 °C", "below 293 K" or "above 150"."""
        text = re.sub(f"[{_TAKEN}{_DENIED}{_PHASE}]", ",", text)
        text = text if len(re.findall(_NUMBER, text)) > 1 else text.replace("up to", "above")
        found = re.findall(_LIMIT, text)
        self._refuse_other_words(re.sub(_LIMIT, " ", text), bool(found))
        if not found and (self.conditions or self.wishes or self.objectives or re.search(r"lc|meso|liquid", text)):
            return Goal()
        stated = {find_unit(unit) for _, _, unit in found if unit}
        stated |= set(map(find_unit, re.findall(rf"(?:in |[(\[])({_DEGREES})\b", text)))
        shared = next(unit.symbol for unit in stated if unit) if len(stated) == 1 else ""  # as in 300-380 K
        is_upper = [word in ("above", "over", ">") for word, _, _ in found]
        written = [f"{number} {unit or shared}".strip() for _, number, unit in found]
        if len(found) == 2:
            low, high = map(typed_value, written[::-1] if is_upper == [True, False] else written, ENDS)
            if low <= high:
                return Goal.over_range(_doubt_kelvin(low, bool(stated)), high)
        if len(found) == 1 and (found[0][0] or re.search(r"\bat [-\d]", text)):
            limit = typed_value(written[0], ENDS[is_upper[0]])
            if is_upper[0]:
                return Goal.over_range(None, limit)
            return Goal.over_range(_doubt_kelvin(limit, bool(stated)), None if found[0][0] else limit)
        raise InputError(f"cannot read the goal {self.goal[:80]!r}; {EXAMPLE}")

    def _refuse_other_words(self, rest: str, has_range: bool) -> None:
        """Otherwise "isotropic above 120" would be read as its opposite."""
        words = re.findall(r"\w+|[^\w\s,;:.()\[\]&+°-]+", re.sub(r"liquid[ -]crystal\w*", "lc", rest))
        known = f"{_FILLER}|{_DEGREES}" if has_range else _FILLER
        if unknown := [word for word in words if not re.fullmatch(known, word)]:
            own = [name for name in (*self.numbers, *self.classes) if not quantity_of(name)]
            hint = f"; this model also has {', '.join(own[:8])}" if own else ""
            if any(re.fullmatch(pattern, unknown[0]) for pattern in self.names):
                raise InputError(f"cannot heed what the goal {self.goal[:80]!r} asks of {unknown[0]!r}; {EXAMPLE}")
            raise InputError(f"cannot heed {unknown[0]!r} in the goal {self.goal[:80]!r}; {EXAMPLE}{hint}")


def _doubt_kelvin(melting: float, has_unit: bool) -> float:
    if melting >= LIKE_KELVIN and not has_unit:
        raise InputError(f"nearly everything melts below {melting:g} °C; write K if kelvin is meant, or else °C")
    return melting

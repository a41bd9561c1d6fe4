"""Measured values as people write them: `120–122`, `530 ± 2`, `<25`, `(85)`, `297 K`, `250 (dec.)`."""

import math
import re
from typing import NamedTuple

from lcdesign.errors import InputError
from lcdesign.files.numbers import is_number, plain, to_number
from lcdesign.quantities import Quantity, split_header
from lcdesign.units import Unit, find_unit, folded

_DIGITS = r"(?:\d+(?:[.,' ]\d+)*|[.,]\d+)(?:e[+-]?\d+)?"
_DECOMPOSES = r"[(\[]?(?:d|dec|decomp|decomposes|decomposition|subl?|sublimes)\.?[)\]]?"
_AMOUNT = (
    rf"(?P<bound>[<>]=?|[≤≥]|below|above)? ?(?:~|≈|ca?\.?|approx\.?|about)? ?(?P<number>[+-]? ?{_DIGITS})"
    rf"(?: ?(?P<first_unit>°?[ckf]|nm)? ?(?:-|—|to|\.\.\.?) ?(?P<upto>-?{_DIGITS}))?"
    rf"(?P<rest>.*)"
)
_SCATTER = rf" ?\(?(?:±|\+/?-) ?{_DIGITS}\)?"
_NOT_MEASURED = "not (?:observed|measured|determined|run|done|yet)|pending|tbd"
_NO_VALUE = rf"{_DECOMPOSES}|[<>]? ?r\.?t\.?|oil|liquid|glass|{_NOT_MEASURED}|n\.?o\.?"
BRACKETED = r" ?[(\[](-?\d[^()\[\]]*)[)\]]$"  # after a temperature, as journals give its enthalpy
_BOUNDS = {"<": "<", "≤": "<", "b": "<", ">": ">", "≥": ">", "a": ">"}


class Amount(NamedTuple):
    number: float  # the middle of a range; NaN for a remark such as "dec."
    unit: Unit | None = None
    bound: str = ""  # < or >, where the number is only a limit
    brackets: str = ""  # ( for a monotropic transition, [ for a virtual one
    spread: float = 0.0  # of a range


def read_amount(text: str, group_mark: str = "", footnotes: bool = True) -> Amount | None:
    """None if the text is no amount."""
    text = " ".join(folded(text[:80]).replace("’", "'").split())
    if re.fullmatch(_NO_VALUE, text):
        return Amount(math.nan)
    text, brackets = re.sub(_SCATTER, "", text), ""
    if enclosed := re.fullmatch(r"([(\[])([^()\[\]]+)[)\]](.*)", text):
        brackets, text = enclosed[1], enclosed[2].strip() + enclosed[3]
    found = re.fullmatch(_AMOUNT, text)
    if not found:
        return None
    rest, decomposes = (
        re.subn(rf"(?:^|,? )?(?<![a-z]){_DECOMPOSES}$", "", found["rest"]) if found["rest"] != "d" else ("", 1)
    )
    rest = rest.strip()
    unit = find_unit(rest) or find_unit(rest.strip("()[]"))
    if not unit and footnotes:  # a footnote, or the enthalpy in brackets
        rest = re.sub(
            r"(?: ?[(\[][^()\[\]]*\d[^()\[\]]*[)\]]| ?[(\[^][a-z][)\]]?|(?<![a-z°])[abe]|[*†‡]+)$", "", rest
        ).strip()
        unit = find_unit(rest)
    low = to_number(re.sub(r"^([+-]) ", r"\1", found["number"]), group_mark)
    high = _range_end(found["number"], found["upto"], group_mark) if found["upto"] else low
    if (rest and not unit) or math.isnan(low + high) or high < low:
        return None
    bound = _BOUNDS[found["bound"][0]] if found["bound"] else ">" if decomposes else ""
    return Amount((low + high) / 2, unit or find_unit(found["first_unit"] or ""), bound, brackets, high - low)


def _range_end(start: str, end: str, group_mark: str) -> float:
    """120–2 is 120 to 122, and 135.5–6.5 is 135.5 to 136.5."""
    whole, short = (re.split("[.,]", number)[0] for number in (start, end))
    if whole.isdecimal() and short.isdecimal() and len(short) < len(whole):
        end = whole[: -len(short)] + end
    return to_number(end, group_mark)


def is_amount(text: str) -> bool:
    """For telling data from names, so a compound 1a is none."""
    if is_number(text):
        return True
    text = re.sub(rf"(?<=[\d)]){BRACKETED}", "", text[:80])
    amount = read_amount(text, footnotes=False) if any(map(str.isdigit, text[:10])) else None
    return amount is not None and not math.isnan(amount.number)


def typed_value(text: str | float, quantity: Quantity) -> float:
    """An option's value in the quantity's own unit, or NaN if it is no plain number, with or without a unit."""
    amount = read_amount(str(text), footnotes=False)
    if amount is None or amount.bound or amount.spread or math.isnan(amount.number):
        return math.nan
    if amount.unit and amount.unit.base != quantity.unit:
        raise InputError(f"{text} is in {amount.unit.symbol}, which is no {quantity.label.lower()}")
    value = float(amount.unit.to_base(amount.number)) if amount.unit else amount.number
    if not quantity.believes(value, amount.unit):
        likely = quantity.likely_unit([amount.number])
        advice = f"if {likely.symbol} is meant, write {plain(amount.number)} {likely.symbol}" if likely else "check it"
        raise InputError(f"{text}{'' if amount.unit else ' ' + quantity.unit} is no {quantity.label.lower()}; {advice}")
    return value


def value_like(text: str, column: str) -> float:
    """An option's value in the unit of a column, or in ours if that states none."""
    amount, unit = read_amount(text, footnotes=False), split_header(column)[1]
    if amount is None or amount.bound or amount.spread or math.isnan(amount.number):
        raise InputError(f"cannot read {text!r} as one value of {column}")
    if amount.unit and unit and amount.unit.base != unit.base:
        raise InputError(f"{text} is in {amount.unit.symbol}, and {column} is not")
    value = amount.unit.to_base(amount.number) if amount.unit else amount.number
    return round(unit.from_base(value) if unit and amount.unit else value, 9)

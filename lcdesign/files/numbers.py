"""Numbers as people type them: decimal commas, Unicode minus signs, digit groups and units."""

import math
import re
from collections.abc import Sequence

from lcdesign.errors import InputError

MISSING = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "nd", "n.d.", "n/r", "?"})
_SIGNS: dict[int, str] = str.maketrans(
    {"−": "-", "–": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "}
)
_SIGNS |= {0xFF00 + offset: chr(0x20 + offset) for offset in range(1, 0x1A)}  # full-width digits and signs
_UNIT = re.compile(r"\s*(wt\.? ?%|%|[°º] ?C|℃|nm)$", re.IGNORECASE)
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def _bare(text: str) -> str:
    return _UNIT.sub("", text.translate(_SIGNS).strip())


def to_number(text: str, group_mark: str = "") -> float:
    """One number, or NaN. A lone comma or point is the decimal mark, unless it is the `group_mark`."""
    text = _bare(text)
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] == group_mark or not _PLAIN.fullmatch(text)):
        text = text.replace(grouped[1], "")
    value = float(text.replace(",", ".")) if _PLAIN.fullmatch(text) else math.nan
    return value if math.isfinite(value) else math.nan


def is_number(text: str) -> bool:
    return not math.isnan(to_number(text))


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that these cells prove to be decimal: 1,5 proves the comma, and 1,500 nothing."""
    marks = set()
    for cell in map(_bare, cells):
        found = re.search(r"([.,])\d+([eE][+-]?\d+)?$", cell)
        if found and cell.count(found[1]) == 1 and not _THOUSANDS_OR_DECIMAL.fullmatch(cell) and is_number(cell):
            marks.add(found[1])
    return marks


def group_mark(cells: Sequence[str], context: Sequence[str], name: str) -> str:
    """The mark between thousands in a column. The column, or failing that the other cells, settles what 1,500 means."""
    doubtful = [cell for cell in cells if _THOUSANDS_OR_DECIMAL.fullmatch(_bare(cell))]
    marks = (decimal_marks(cells) or decimal_marks(context)) if doubtful else set()
    if len(marks) == 1:
        return ({".", ","} - marks).pop()
    for cell in doubtful:
        if "," in cell:
            raise InputError(f"column {name!r}: {cell} may have a decimal comma or a thousands mark; use a point")
    return ""


def plain(value: float) -> str:
    """A number for people: 20 rather than 20.000000000000004."""
    return f"{round(value, 9) + 0.0:.6g}"

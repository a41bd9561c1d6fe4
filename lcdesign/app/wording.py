"""The fields' labels, and the library's messages in the app's words."""

import re
from typing import Any

from lcdesign.cli.messages import printable, worded
from lcdesign.errors import NAMED, InputError

# By the verbs' parameters, so that a message finds its field.
LABELS = {
    "sheet": "Sheet", "encoding": "Text encoding", "use": "Columns to use", "column": "Column of structures",
    "n": "Chain lengths", "vary": "Vary", "goal": "Goal", "by": "Rank by", "top": "How many", "k": "Components",
    "grams": "Batch, g", "sample": "Molecules to try", "require": "Must hold", "forbid": "Must not hold",
    "shapes": "Shapes", "max_chain": "Longest chain", "shelf": "Your reagents", "target": "Colour or wavelength",
    "bounds": "Limits", "angle": "Viewing angle", "response": "Column to model", "components": "Component names",
    "process": "Process variables", "host": "Host", "odd_rows": "Rows with an odd total", "mode": "Measured in",
    "blends": "Table of compositions", "low_nm": "From, nm", "high_nm": "To, nm", "temperatures": "Stage log",
    "start": "First frame, °C", "rate": "°C per frame", "rate_per_minute": "°C per minute", "crop": "Crop",
    "interval": "Seconds between frames", "offset": "Log's head start, s", "name_unit": "Bare numbers are",
    "every": "Use every n-th frame", "filter": "Filter", "blend": "Blend", "form": "Model",
    "polarised": "Circularly polarised light",
    "red_start": "Or red start, °C", "source": "Temperatures from",
}  # fmt: skip
_MOST_LINES = 30
# Notes name a table's columns, and the app has headings.
_COLUMNS = {
    "p_lc is the chance": "the chance is that", "Each column sums": "the parts add up", "p_lc": "chance",
    "p_goal is a": "each gets a", "Its p_goal": "its chance of the goal", "p_goal": "the chance of the goal",
    "delta_eps": "Δε", "melting_c": "melting point", "clearing_c": "clearing point",
    "range_c": "range", "enthalpy_kj_mol": "melting enthalpy", "weighing_shift_nm": "the weighing shift",
}  # fmt: skip
_COLUMN = re.compile(rf"(?<![\w'=])({'|'.join(_COLUMNS)})(?![\w'=])")
_KEYS = ("p_lc is", "Temperatures are", "delta_eps is")


def is_key(note: str) -> bool:
    """Whether it says how to read any result, and so can follow this one."""
    return note.startswith(_KEYS)


def note_in_words(note: str) -> str:
    def words(found: re.Match[str]) -> str:
        own = _COLUMNS[found[0]]
        return own[0].upper() + own[1:] if found.string[: found.start()][-2:] in ("", ". ") else own

    return _COLUMN.sub(words, in_words(note))


def in_words(text: str) -> str:
    """A parameter becomes its field's label; one with no field, the command line's option."""
    return printable(NAMED.sub(lambda one: f"“{LABELS[one[1]]}”" if one[1] in LABELS else worded(one[0]), text))


def refusal(error: Exception) -> dict[str, Any]:
    """What a page shows beside the first of `fields` that it has."""
    if not isinstance(error, InputError):
        cause = error.strerror if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
        return {"message": printable(f"lcdesign could not do this ({cause})."[:500])}
    message, *problems = (in_words(str(line))[:1500] for line in error.args)
    more = [f"and {len(problems) - _MOST_LINES:,} more"] if problems[_MOST_LINES:] else []
    if re.match(r"[a-z]+\b(?![\w/=-]|[^:;,]{0,30}\.\w)", message):  # and so no file's name
        message = message[0].upper() + message[1:]
    about = re.findall(r"^unknown (\w+)", str(error)) + re.findall(r"the (crop|goal)\b", str(error))
    return {"message": message, "problems": problems[:_MOST_LINES] + more, "fields": about + error.parameters}

"""The app's templates, which escape all text and share the reports' macros."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from lcdesign.app.wording import LABELS, is_key, note_in_words
from lcdesign.reports.pages import TEMPLATES, Section, drawn

assert TEMPLATES.loader
_TEMPLATES = TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader("lcdesign.app"), TEMPLATES.loader]), auto_reload=False
)
_TEMPLATES.globals = {**TEMPLATES.globals, "LABELS": LABELS, "in_words": note_in_words}
_TEMPLATES.tests = {**TEMPLATES.tests, "key": is_key}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def report(sections: Sequence[Section]) -> list[Section]:
    """A report's sections, all in words."""
    return drawn(
        [
            replace(
                one, lines=list(map(note_in_words, one.lines)), table=_with_notes_in_words(one.table), in_words=True
            )
            for one in sections
        ]
    )


def _with_notes_in_words(table: pd.DataFrame | None) -> pd.DataFrame | None:
    if table is None or "note" not in table:
        return table
    return table.assign(note=table["note"].map(note_in_words, na_action="ignore"))


class Axis(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """In percent of its length."""
        return round(100 * min(max((value - self.low) / ((self.high - self.low) or 1), 0), 1), 3)

    def ticks(self, most: int = 8) -> list[float]:
        rough = ((self.high - self.low) or 1) / most
        step = next(s for s in (size * 10 ** math.floor(math.log10(rough)) for size in (1, 2, 5, 10)) if s >= rough)
        return [round(n * step, 9) for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]

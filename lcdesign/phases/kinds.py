"""The kinds of phase that a chemist designs for, and what a list of phases really says about each."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from lcdesign.phases.names import LIQUID, usual_place
from lcdesign.phases.sequences import PhaseSequence


class Kind(NamedTuple):
    words: str
    pattern: str  # of the phases of this kind
    perhaps: str  # of the phases that may be of this kind


_UNIDENTIFIED = r"[MX][x\d]?|LC\d?"
_BANANA = r"B([1-8x].*)?|Sm[AC][sabd]?P.*|DC"
KINDS = {
    "nematic": Kind("nematic", "N.*|BP.*", "(?!)"),
    "smectic": Kind("smectic", "Sm.*|TGB.*", f"{_BANANA}|Lam.*|Hex.*"),
    "columnar": Kind("columnar", "Col.*", "B[17].*|NCol|Hex"),
    "banana": Kind("banana", _BANANA, "(?!)"),
    "twist_bend": Kind("twist-bend nematic", "NTB.*", r"Nx|N\d"),
    "ferroelectric_nematic": Kind("ferroelectric nematic", "NF.*|NTBF.*", r"Nx|N\d"),
}


class NamedPhases(NamedTuple):
    """A mesogen's phases, in no order. Unless the list is `complete`, one that it lacks is unknown."""

    names: tuple[str, ...] = ()
    complete: bool = False
    is_measured: bool = True  # and not a rule of thumb's answer

    @classmethod
    def of_sequence(cls, sequence: PhaseSequence) -> Self:
        """Only a run between the solid and the liquid rules a phase out."""
        names = tuple(dict.fromkeys(phase.name for phase in sequence.mesophases))
        return cls(names, bool(names) and not sequence.phases[0].is_mesophase and sequence.phases[-1].name == LIQUID)

    @classmethod
    def together(cls, reports: Iterable["NamedPhases"]) -> Self:
        """A phase that one report names stands, though an earlier one missed it."""
        reports = list(reports)
        names = tuple(dict.fromkeys(name for report in reports for name in report.names))
        return cls(names, any(report.complete for report in reports))

    def has(self, kind: str) -> float:
        """1, 0, or NaN where the list does not say."""
        _, pattern, perhaps = KINDS[kind]
        names = [name.strip("*'") for name in self.names]
        if any(re.fullmatch(pattern, name) for name in names):
            return 1.0
        is_open = any(re.fullmatch(f"{perhaps}|{_UNIDENTIFIED}", name) for name in names)
        return 0.0 if self.complete and names and not is_open else math.nan

    def has_phase(self, family: str) -> float:
        """As `has`, for one phase such as SmC. Its tilted, polar and chiral variants count."""
        names = [name.replace("*", "") for name in self.names]
        if any(re.fullmatch(rf"{re.escape(family)}(?!\d).*", name) for name in names):
            return 1.0
        is_open = any(re.fullmatch(rf"(Sm|Col|B)[Xx]?\d?(?<!B\d)|{_UNIDENTIFIED}", name) for name in names)
        return 0.0 if self.complete and not is_open else math.nan

    def kinds(self) -> list[float]:
        return [self.has(kind) for kind in KINDS]

    def __str__(self) -> str:
        """In their usual order, from cold to hot."""
        return " ".join(sorted(self.names, key=usual_place, reverse=True))

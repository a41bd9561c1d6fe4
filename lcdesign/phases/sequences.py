"""Phase sequences as chemists write them: `Cr 24 N 35.3 I`, `Cr 112 (N 98) I`, `Iso 149 SmA* 122 SmC*`."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from lcdesign.errors import InputError

CRYSTAL, GLASS, LIQUID, DECOMPOSED = "Cr", "glass", "Iso", "dec"
_SYNONYMS = (
    (r"(cr|cry|crys|cryst|crystal|k)[_ ]?(\d|i{1,3}|'+)?", CRYSTAL),
    (r"i|is|iso|isotropic|il|l|liq", LIQUID),
    (r"g|tg|gl|glass", GLASS),
    (r"dec|decomp|d", DECOMPOSED),
    (r"n|nem|nematic", "N"),
    (r"ch|chol|cholesteric|n\*", "N*"),
)
_MESOPHASE = re.compile(r"(n|b\d|bx|b[a-z]?\d|col|cub|bp|tgb|dc|lam|hex|m\d?$|mx|x$|lc$|cr[bejghkx]$|d[hr]|sm)", re.I)
_NUMBER = r"-?\d+(?:[.,]\d+)?"
_TOKEN = re.compile(
    rf"(?P<bound>[<>≤≥]\s*)?(?P<number>{_NUMBER})(?:-(?P<upto>\d+(?:[.,]\d+)?))?"
    r"|(?P<phase>[^\W\d_][\w*'/]*)|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<other>\S)"
)


@dataclass(frozen=True)
class Phase:
    name: str
    upper_c: float  # where it gives way to the next phase up; NaN if not stated
    monotropic: bool = False

    @property
    def is_mesophase(self) -> bool:
        return self.name not in (CRYSTAL, GLASS, LIQUID, DECOMPOSED)

    @property
    def family(self) -> str:
        """A chiral phase is its achiral kind, twisted."""
        return self.name.replace("*", "")


@dataclass(frozen=True)
class PhaseSequence:
    phases: tuple[Phase, ...]  # from cold to hot
    on_cooling: bool

    @property
    def mesophases(self) -> list[Phase]:
        return [phase for phase in self.phases if phase.is_mesophase]

    @property
    def lc(self) -> bool:
        return bool(self.mesophases)

    @property
    def melting_c(self) -> float:
        """NaN for a cooling run, where the crystal forms well below its melting point."""
        crystals = [phase.upper_c for phase in self.phases if phase.name == CRYSTAL]
        return crystals[-1] if crystals and not self.on_cooling else math.nan

    @property
    def clearing_c(self) -> float:
        limits = [phase.upper_c for phase in self.mesophases]
        if not limits or any(map(math.isnan, limits[-1:])) or self.phases[-1].name != LIQUID:
            return math.nan
        return max(limit for limit in limits if not math.isnan(limit))


def looks_like_sequence(text: str) -> bool:
    try:
        parse_sequence(text)
    except InputError:
        return False
    return True


def parse_sequence(text: str) -> PhaseSequence:
    def fault(why: str) -> InputError:
        return InputError(f"cannot read the phase sequence {text[:80]!r}: {why}; write it like 'Cr 54 SmA 67 N 80 I'")

    outer: list[str | float] = []
    monotropic: list[Phase] = []
    bracket: list[str | float] | None = None
    for token in _TOKEN.finditer(_tidy(text[:1000])):
        if token["other"] or (token["open"] and bracket is not None) or (token["close"] and bracket is None):
            raise fault(f"{token[0]!r} is out of place")
        if token["open"]:
            bracket = []
        elif token["close"] and bracket is not None:
            names = [item for item in bracket if isinstance(item, str) and item not in (LIQUID, CRYSTAL)]
            limits = [item for item in bracket if isinstance(item, float)]
            if names and len(names) in (len(limits), len(limits) + 1) and limits:
                monotropic += [Phase(name, limit, True) for name, limit in zip(names, limits)]
            elif names:
                raise fault("a phase in brackets needs one temperature")
            elif limits and outer and isinstance(outer[-1], str) and outer[-1] != LIQUID:  # N (98)
                monotropic.append(Phase(str(outer.pop()), limits[0], True))
            bracket = None  # any other bracketed number is an enthalpy
        elif token["phase"]:
            name = _phase_name(token["phase"], is_first=not outer and bracket is None)
            if name is None:
                raise fault(f"{token['phase']!r} is no phase")
            (outer if bracket is None else bracket).append(name)
        else:
            ends = [float(end.replace(",", ".")) for end in (token["number"], token["upto"]) if end]
            (outer if bracket is None else bracket).append(math.nan if token["bound"] else sum(ends) / len(ends))
    if bracket is not None:
        raise fault("a bracket is not closed")
    if len(outer) < 3 or len(outer) % 2 == 0 or any(isinstance(x, str) == i % 2 for i, x in enumerate(outer)):
        raise fault("phases and temperatures must alternate")
    limits = [float(item) for item in outer[1::2]]
    falling = len(limits) > 1 and limits[0] > limits[-1] and outer[0] not in (CRYSTAL, GLASS) and outer[-1] != LIQUID
    on_cooling = outer[0] == LIQUID or outer[-1] in (CRYSTAL, GLASS) or falling
    if on_cooling:
        outer.reverse()
        limits.reverse()
    phases = [Phase(str(name), limit) for name, limit in zip(outer[::2], [*limits, math.nan])]
    if any(a.upper_c > b.upper_c for a, b in pairwise(p for p in phases if p.is_mesophase)):
        raise fault("the temperatures are out of order")
    if any(p.name == LIQUID for p in phases[:-1]) or any(not -273 < t < 1000 for t in limits if not math.isnan(t)):
        raise fault("it is not one run in °C that ends in the liquid")
    solids = sum(phase.name in (CRYSTAL, GLASS) for phase in phases)
    phases[solids:solids] = sorted(monotropic, key=lambda phase: phase.upper_c)
    return PhaseSequence(tuple(phases), on_cooling)


def _tidy(text: str) -> str:
    text = re.sub(r"[°º˚]\s?C?|℃", " ", text.replace("−", "-").replace("–", "-"))
    text = re.sub(r"\b(?i:sm)[- ](?=[A-Za-z]\b)", "Sm", text)
    if re.search(r"\d\s*-\s*[^\W\d]", text):  # Cr-24-N-35-I: these hyphens are no minus signs
        text = re.sub(r"(?<=[\w*])\s*-\s*", " ", text)
    text = re.sub(r"->|→|↔|⇄|[•·∙;]|,(?!\d)|\.(?!\d)", " ", text).strip()
    return text if " " in text else re.sub(f"({_NUMBER})", r" \1 ", text)


def _phase_name(word: str, is_first: bool) -> str | None:
    if is_first and word.upper() == "C":
        return CRYSTAL
    for pattern, name in _SYNONYMS:
        if re.fullmatch(pattern, word, re.IGNORECASE):
            return name
    word = word.replace("_", "")
    smectic = re.fullmatch(r"(?:[Ss][Mm]?)?([A-CE-HJa-c]\*?)|[Ss][Mm]([A-Za-z].*)|S([A-Z].*)", word)
    if smectic:
        letters = smectic[1] or smectic[2] or smectic[3]
        return f"Sm{letters[0].upper()}{letters[1:]}"
    return word[0].upper() + word[1:] if _MESOPHASE.match(word) else None


def is_phase_name(word: str) -> bool:
    return _phase_name(word, is_first=False) is not None

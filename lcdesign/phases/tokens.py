"""Cuts a written sequence into phases, numbers, brackets and remarks."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from enum import Enum, auto

from lcdesign.phases.names import (
    CRYSTAL,
    DECOMPOSED,
    SPACE_GROUP,
    UNIDENTIFIED,
    joined_names,
    phase_name,
)
from lcdesign.units import CELSIUS, UNITS, Unit, find_unit

MAX_LENGTH = 1000
ROOM_TEMPERATURE_C = 25
DOTS = "•●·∙⋅◦○▪■"


class Unreadable(Exception):
    """Why a sequence cannot be read. `parse_sequence` words it for the user."""


class Kind(Enum):
    PHASE = auto()
    NUMBER = auto()
    ENTHALPY = auto()
    UNIT = auto()  # standing alone, for the whole text
    DASH = auto()
    ARROW = auto()
    QUERY = auto()
    BREAK = auto()
    OPEN = auto()
    CLOSE = auto()
    BRACKET = auto()  # with all that it holds
    PAIR = auto()  # of phases, as in Cr-N
    HEATING = auto()
    COOLING = auto()
    DECOMPOSES = auto()
    VIRTUAL = auto()
    NO_MESOPHASE = auto()
    UNKNOWN = auto()


@dataclass(eq=False)
class Token:
    kind: Kind
    text: str = ""
    name: str = ""  # of a phase
    number: float = math.nan  # as written
    unit: Unit | None = None
    has_own_unit: bool = False
    bound: str = ""
    celsius: float = math.nan
    bracket: str = ""  # the opening bracket round a number
    inside: list["Token"] = field(default_factory=list)  # a bracket's contents, or the numbers beside a temperature


_DIGITS = r"(?:\d+(?:[.,]\d+)?|(?<![\w.])\.\d+)"
_LETTER = r"[^\W\d_]"
_WORD_END = rf"(?!{_LETTER})"
_ORDINAL = r"(?:(?:1st|2nd|3rd|first|second|third) )?"
_HEAT_UNIT = "|".join(unit.spelling for unit in UNITS if unit.base == "kJ/mol")
_DEGREES = rf"(?:°|deg(?:rees?)?\.?) ?(?:celsius|[CFK](?![a-z]))|°c\b|oC\b|°|(?i:kelvin|celsius|fahrenheit){_WORD_END}"
_ENTROPY = r"J ?/ ?\((?:mol.?K|K.?mol)\)|J[ /·]*(?:K(?:-1)?[ /·]*mol|mol(?:-1)?[ /·]*K)(?:-1)?"
_MELTING_POINT = r"m\.? ?pt?\.?|tm|melting point|melts(?: at)?"
_CLEARING_POINT = r"cl?\.? ?p\.?|tcl|tiso|clearing point|clears(?: at)?"

# Applied in order, after Unicode's own normalisation.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"-+>|<-+>|=>|[⟶↔⇄⇌⇒]", "→"),
        (r"</?su[bp]>|\$", ""),
        (r"(?<=[\d)\]])\^\{?[a-z](?:,[a-z])*\}?|[†‡§]|\[[a-z](?:, ?[a-z])*\]|\([abcef]\)", " "),  # footnotes
        (r"(?<=\d\d|\.\d)\*+|(?<=\d[)\]])[a-cef](?![\w*])", " "),
        (r"[_^]\{([^{}]{1,12})\}", r"\1"),
        (r"_(?=-?\d\d)|(?<=\d)_", " "),
        (r"[_^]", ""),
        (rf"(?<={_LETTER}) ?(?:\( ?{SPACE_GROUP} ?\)|/{SPACE_GROUP}\b)", ""),
        (rf"(?i:(?:at )?{_DIGITS} ?(?:°? ?[CK]|°) ?(?:/ ?min|min ?-1))", " "),
        (rf"(?:[Δ∆] ?S(?:/R)? ?=? ?-?{_DIGITS}(?: ?(?:{_ENTROPY}))?|-?{_DIGITS} ?(?:{_ENTROPY}))", " "),
        (r"(?<=[.,]\d)\(\d\)|(?<=[.,]\d\d)\(\d\d?\)", " "),  # the uncertainty of the last digits
        (r"(?i)(\bm\.? ?p\b[^a-z]*(?:°C[^a-z]*)?)b\.? ?p\b", r"\1boiling"),  # and no blue phase
        (rf" ?(?:±|\+/?-) ?{_DIGITS}", ""),
        (r"(?<=\d)(?<![A-Za-z]\d) ?~ ?(?=\d)", "-"),
        (r"(?i:\b(?:ca|approx|about)\b\.?(?= ?-?\d)|\bca\.?(?=\d))|[~≈∼]|\+(?=\d)", " "),
        (r"(?i:\b(?:above|over)\b)|>=|≥", ">"),
        (r"(?i:\b(?:below|under)\b)|<=|≤", "<"),
        (r"(?<=[<>]) ?(?i:r\.?t\b\.?|room temp\w*)", f"{ROOM_TEMPERATURE_C} RT"),
        (r"(?i:\bat (?:r\.?t\b\.?|room temp\w*))|\bat(?= [^()]{1,15}\))", " "),
        (r"\(((?i:m\.? ?p)[^()]{1,20})\)", r"; \1;"),
        (r"\((?i:from [a-z /]{3,30}|EtOH|MeOH|ethanol|methanol|hexane|toluene)\)", " "),
        (r"(?i:\b(?:dsc|pom|onset|peak|monotropic|enantiotropic|phase|only|with|then|and|lit)\b\.?)", " "),
        (r" {2,}", " "),
        (r"(?i:\bchiral nematic\b)", "N*"),
        (r"(?i:\btwist.bend(?: nematic)?\b)", "NTB"),
        (r"(?i:\bisotropic liquid\b)", "Iso"),
        (r"\b(?i:sm|smectic)[- ](?=(?:[A-CE-HXa-c]|C[AP]\w{0,3}|A[dP]\w?)\b)|\b(?i:sm|smectic) (?=I\*? -?\d)", "Sm"),
        (r"\bS (?=[ABC]\b)", "S"),
        (r"\bN(?:[ -](?=(?i:tb)\b)| (?=(?:F|re)\b))", "N"),
        (r"\bCol (?=(?:h|hex|r|rec|ob)\b)", "Col"),
        (r"\b(Cr|Cryst|K|BP)(?: (?=I [-<>]?\d)|[ -](?=(?:II|III|IV)\b))", r"\1"),
        (r"\b(Cr|Cryst|K) ?\((\d|I{1,3})\)(?= [-<>]?\d)", r"\1\2"),
        (r"\b(Cr|Cryst) (\d)(?= [<>]?\d| -\d)", r"\1\2"),
        (rf"(?<={_LETTER}) \*", "*"),
        (r"\bT ?\(([^()]{2,20})\)", r"T\1"),
    )
]
_TOKEN = re.compile(
    "|".join(
        (
            r"(?P<NO_MESOPHASE>(?i:none|nlc|no(?:t|n)?[ -]?(?:an? )?(?:lc|liquid[ -]crystal\w*|meso\w+)"
            r"(?: (?:behaviou?r|properties|phases))?(?: (?:observed|seen|found))?)\b)",
            rf"(?P<HEATING>(?i:(?:(?:up)?on )?{_ORDINAL}heat(?:ing)?(?: (?:run|scan|cycle))?(?: ?\d(?= ?:))?)\b ?:?"
            r"|[Hh]\d? ?:|↑)",
            rf"(?P<COOLING>(?i:(?:(?:up)?on )?{_ORDINAL}cool(?:ing)?(?: (?:run|scan|cycle))?(?: ?\d(?= ?:))?)\b ?:?"
            r"|[Cc]\d? ?:(?= ?[A-Za-z])|↓)",
            r"(?P<VIRTUAL>(?i:virt(?:ual)?|extrap(?:olated)?)\b)",
            rf"(?P<DECOMPOSES>(?i:dec(?:omp\w*)?|subl(?:imes)?){_WORD_END})",
            rf"(?P<MELTS>(?i:{_MELTING_POINT}){_WORD_END})",
            rf"(?P<CLEARS>(?i:{_CLEARING_POINT}){_WORD_END})",
            rf"(?P<NUMBER>(?P<heat>[Δ∆d] ?H[a-z]{{0,3}} ?[=:]? ?)?(?:(?P<bound>[<>]) ?)?"
            rf"(?P<low>(?:(?<![\w*')\]])-)?{_DIGITS})(?:(?: ?°C)? ?(?:-|to) ?(?P<high>-?{_DIGITS}))?"
            rf"(?: ?(?P<unit>(?i:{_HEAT_UNIT}){_WORD_END}|{_DEGREES}|RT))?"
            r"(?:(?:[a-cefh]|[dg](?= [A-Z]))(?:,[a-h])*(?![\w*])(?! ?-?\d))?)",  # footnote letters
            rf"(?P<UNIT>(?:in |/ ?|[Δ∆]H (?:in )?)?(?P<alone>(?i:{_HEAT_UNIT}){_WORD_END}|{_DEGREES})"
            r"|(?:in |/ ?)K\b(?! ?-?\d)|\(K\)|\[K\])",
            r"(?P<ARROW>→|to\b)",
            # One digit is part of a name, as in Cr1 and B2, unless it is all the temperature that the phase has.
            rf"(?P<WORD>B[1-8](?![\d.,]\d|\d)(?:rev\w*|'+)?|{_LETTER}(?:{_LETTER}|[*'])*"
            rf"(?:\d(?![.,]?\d| ?(?:{_LETTER}|°))\*?)?)",
            r"(?P<OPEN>[(\[{])|(?P<CLOSE>[)\]}])|(?P<DASH>-)|(?P<QUERY>\?)|(?P<BREAK>[;,/|])",
            rf"(?P<UNKNOWN>[^\s.:={DOTS}])",
        )
    )
)


def tidy(text: str) -> str:
    text = re.sub(r"\s*[\r\n]\s*", "; ", text.strip())
    text = re.sub(r"[ᵃᵇᶜᵈᵉᶠᵍʰ⁽⁾]|(?<=\d)[¹²³⁴-⁹]+", " ", text)  # footnotes, which would turn into letters and digits
    text = re.sub(r"[º˚]", "°", text)
    text = re.sub(r"([₀-₉])(?=\d)", r"\1 ", text)
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if not re.search(rf"− ?{_LETTER}", text):  # a true minus sign, unless it also stands between phases
        text = re.sub(r"(?<=[A-Za-z*])(?<!mol)(?<![gK])(?<!min) ?− ?(?=\d)", " -", text)
    text = re.sub("[−–—‐‑‒]", "-", text).replace("∗", "*").replace("′", "'").replace("’", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def scan(text: str) -> list[Token]:
    """Never refuses: what it does not know is a token of the kind UNKNOWN."""
    tokens = []
    for found in _TOKEN.finditer(text):
        match found.lastgroup:
            case "NUMBER":
                tokens.append(_number(found))
            case "WORD":
                tokens += _word(found[0])
            case "MELTS":
                tokens.append(Token(Kind.PHASE, "mp", CRYSTAL))
            case "CLEARS":
                tokens.append(Token(Kind.PHASE, "cp", UNIDENTIFIED))
            case "UNIT":
                tokens.append(Token(Kind.UNIT, found[0], unit=find_unit(found["alone"] or "K")))
            case "DASH":  # its spacing tells a separator from a minus sign
                tokens.append(Token(Kind.DASH, "- " if text.startswith(" ", found.end()) else "-"))
            case kind:
                tokens.append(Token(Kind[str(kind)], found[0]))
    return tokens


def _word(word: str) -> list[Token]:
    pair = joined_names(word[1:]) if word[0] == "T" and not phase_name(word) else None
    if pair:
        return [*_word(pair[0]), Token(Kind.ARROW), *_word(pair[1])]
    if word[0] == "T" and word[1:2].isupper() and not phase_name(word) and phase_name(word[1:]):  # TN-I
        word = word[1:]
    name = phase_name(word)
    if name == DECOMPOSED:
        return [Token(Kind.DECOMPOSES, word)]
    return [Token(Kind.PHASE, word, name) if name else Token(Kind.UNKNOWN, word)]


def _number(found: re.Match[str]) -> Token:
    low = high = float(found["low"].replace(",", "."))
    if found["high"]:
        high = float(found["high"].replace(",", "."))
        digits = len(found["high"])
        if found["high"].isdigit() and found["low"].isdigit() and digits < len(found["low"]):
            completed = float(found["low"][:-digits] + found["high"])  # 120-2 is 120 to 122
            high = completed if 0 < completed - low < abs(high - low) else high
    if abs(high - low) > 25:
        return Token(Kind.UNKNOWN, found[0], number=low)
    unit = CELSIUS if found["unit"] == "RT" else find_unit(found["unit"] or "")
    is_heat = found["heat"] or (unit and unit.base != CELSIUS.base)
    kind = Kind.ENTHALPY if is_heat else Kind.NUMBER
    return Token(kind, found[0], number=round((low + high) / 2, 6), unit=unit, bound=found["bound"] or "")


def nest(tokens: list[Token]) -> list[Token]:
    """Each pair of brackets becomes one token."""
    open_brackets = [Token(Kind.BRACKET)]
    for token in tokens:
        if token.kind is Kind.OPEN:
            bracket = Token(Kind.BRACKET, token.text)
            open_brackets[-1].inside.append(bracket)
            open_brackets.append(bracket)
            if len(open_brackets) > 5:
                raise Unreadable("its brackets lie too deep")
        elif token.kind is Kind.CLOSE:
            if len(open_brackets) == 1:
                raise Unreadable(f"{token.text!r} closes no bracket")
            open_brackets.pop()
        else:
            open_brackets[-1].inside.append(token)
    if len(open_brackets) > 1:
        raise Unreadable("a bracket is not closed")
    return open_brackets[0].inside


def holds(token: Token, kind: Kind) -> bool:
    return token.kind is kind or (token.kind is Kind.BRACKET and any(holds(inner, kind) for inner in token.inside))


NOTHING = Token(Kind.BREAK)


def at(tokens: list[Token], position: int) -> Token:
    """Beyond either end there is a break."""
    return tokens[position] if 0 <= position < len(tokens) else NOTHING

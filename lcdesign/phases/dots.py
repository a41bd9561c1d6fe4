"""Tables that spread a sequence over columns: the journals' tables of dots, and a column for each transition."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lcdesign.phases.names import LIQUID, SOLIDS, UNIDENTIFIED, is_phase_name, joined_names, phase_name
from lcdesign.phases.tokens import DOTS, MAX_LENGTH
from lcdesign.quantities import split_header
from lcdesign.units import CELSIUS, Unit

_DOT = re.compile(rf"(?P<open>[(\[]?) ?(?:[{DOTS}*+×✓]|[xXoO](?![A-Za-z])|\.(?!\d))(?P<rest>.*)")
_ABSENT = re.compile(r"[-−–—_ ]*|(?i:n/?a|n\.?d\.?|nan)")
_TEMPERATURE = re.compile(r"[(\[<>≤≥~≈ ]*(?:ca\.? ?)?[-−–]?\d|\?|(?i:dec)")
_FOOTNOTE = re.compile(r"(?<=\d\d|\.\d|\d[)\]])(?:[a-cef]|\*+)$")
_EXPONENT = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?[eE][+-]?[0-9]+")
_FIRST_NUMBER = re.compile(r"\d[\d.,]*(?: ?[-–±] ?\d[\d.,]*)?(?![\d.,]| ?(?:°|K\b))")
_SECOND_NUMBER = re.compile(r"(?<=.)\(([-−]?\d[^()]*)\)")
_UNIT_FIRST = re.compile(r"[ ,/(\[_]*(?:in )?(?:[°º˚℃]|deg|o?[CKFck]\b)")
_HEAT = re.compile(r"[Δ∆δd] ?H|(?i:enthalp|delta ?h)")
_ENTROPY = re.compile(r"[Δ∆] ?S|(?i:entrop)")
_BETWEEN = re.compile(r"(?i:column_\d+|unnamed.*|(t|temp\w*|mp|cp)?[_\d ]*)")


def dot_columns(columns: list[str], rows: list[list[str]]) -> list[int]:
    """The positions of the columns that make a table of dots; none if there is no such table."""
    words = _phase_headers(columns)
    block: list[int] = []
    dotted = 0
    for position, word in enumerate(words):
        cells = [_plain(row[position]) for row in rows[:200] if position < len(row)]
        cells = [cell for cell in cells if not _ABSENT.fullmatch(cell)]
        dots = sum(bool(_DOT.fullmatch(cell)) for cell in cells)
        numbers = sum(bool(_TEMPERATURE.match(cell)) for cell in cells)
        if word and 2 * dots > len(cells):
            dotted += 1
        elif not block and not (word and not cells):
            continue
        elif 2 * (dots + numbers) < len(cells) or not (word or _is_between(columns[position])):
            is_inside = any(words[position + 1 : position + 2]) and 2 * numbers > len(cells)
            if not is_inside and dotted > 1:
                break
            if not is_inside:
                block, dotted = [], 0
                continue
        block.append(position)
        if dotted and position > block[0] and word and phase_name(word) == LIQUID:
            dotted += not cells
            break
    has_an_end = any(phase_name(words[position]) in (LIQUID, *SOLIDS) for position in block)  # or it is a list of ticks
    return block if dotted > 1 and has_an_end else []


@dataclass
class _Entry:
    """A phase that the row has."""

    word: str
    bracket: str
    temperature: str = ""
    enthalpy: str = ""


def sequence_of_dots(headers: list[str], cells: list[str]) -> str:
    """One row of a table of dots, as text for `parse_sequence`."""
    words = _phase_headers(headers)
    entries: list[_Entry] = []
    unmarked = ""  # the last phase, if its cell was left blank
    for position, (header, word, cell) in enumerate(zip(headers, words, map(_plain, cells))):
        dot = _DOT.fullmatch(cell)
        if word == "K" and position and not dot:  # a column of kelvins
            word = ""
        if word:
            unmarked = "" if cell else word
            if _ABSENT.fullmatch(cell):
                continue
            entries.append(_Entry(word, dot["open"] if dot else ""))
            cell = dot["rest"].lstrip(" )]") if dot else cell
        if _ABSENT.fullmatch(cell) or _ENTROPY.match(header):
            continue
        unit, enthalpy_unit = _units(header) if header != word else (None, None)
        if not word and _HEAT.match(header.lstrip("([")):
            if entries:
                entries[-1].enthalpy = f"[{cell.strip('()[] ')}{f' {enthalpy_unit.symbol}' if enthalpy_unit else ''}]"
            continue
        if not entries or (entries[-1].temperature and unmarked):
            entries.append(_Entry(unmarked, ""))
        entries[-1].temperature = f"{entries[-1].temperature} {_with_units(cell, unit, enthalpy_unit)}".strip()
    if not any(entry.temperature for entry in entries) and len(entries) < 2:
        return ""
    if entries[-1].temperature and unmarked and phase_name(unmarked) == LIQUID:
        entries.append(_Entry(unmarked, ""))
    on_cooling = phase_name(entries[0].word) == LIQUID
    return " ".join(_spelt(entry, entry is entries[-1], on_cooling) for entry in entries).strip()


def _spelt(entry: _Entry, is_last: bool, on_cooling: bool) -> str:
    temperature, bracket = entry.temperature, entry.bracket
    if temperature.startswith(("(", "[")) and not (bracket == "(" and temperature[0] == "["):
        bracket = bracket or temperature[0]
        temperature = re.sub(r"^[(\[]([^()\[\]]*)[)\]]", r"\1", temperature)
    if temperature.count(")") + temperature.count("]") > temperature.count("(") + temperature.count("["):
        temperature = re.sub(r"^([^()\[\]]*)[)\]]|[)\]]$", r"\1", temperature, count=1)  # the dot's bracket ends here
    # A monotropic phase has a column of its own, so a second number is an enthalpy.
    temperature = _SECOND_NUMBER.sub(r"[\1]", temperature)
    text = " ".join(filter(None, (entry.word, temperature or ("" if is_last else "?"), entry.enthalpy)))
    if not bracket or on_cooling or phase_name(entry.word) in (LIQUID, *SOLIDS):
        return text
    return f"[{text}]" if bracket == "[" else f"({text})"


def transition_columns(columns: list[str]) -> list[int]:
    """The positions of headers such as `Cr-N` and `T_N-I`, if there are at least two."""
    positions = [position for position, header in enumerate(columns) if _transition(header)]
    return positions if len(positions) > 1 else []


def sequence_of_transitions(headers: list[str], cells: list[str]) -> str:
    """One row of those columns, as text for `parse_sequence`."""
    filled = [
        (transition, cell)
        for header, cell in zip(headers, map(_plain, cells))
        if (transition := _transition(header)) and not _ABSENT.fullmatch(cell)
    ]
    starts = {phase_name(word) for transition, _ in filled for word in transition.start}
    ends = {phase_name(transition.end[0]) for transition, _ in filled if len(transition.end) == 1}
    parts = []
    for transition, cell in filled:
        # Of the phases in a header such as Cr-SmA/N, the row has the one that its other transitions name.
        start = next((word for word in transition.start if phase_name(word) in ends), UNIDENTIFIED)
        start = transition.start[0] if len(transition.start) == 1 else start
        end = next((word for word in transition.end if phase_name(word) in starts), transition.end[-1])
        cell = _SECOND_NUMBER.sub(r"[\1]", cell)
        parts.append(f"{start}→{end} {_with_units(cell, *_units(transition.units))}")
    return "; ".join(parts)


class _Transition(NamedTuple):
    start: list[str]  # a header may give a choice of phases
    end: list[str]
    units: str


@lru_cache(maxsize=1024)
def _transition(header: str) -> _Transition | None:
    text = _plain(header[:100])
    for cut in [*(found.start() for found in re.finditer(r"[ ,/(\[_°]", text)), len(text)]:
        stem, rest = text[:cut].strip(), text[cut:]
        if rest and not (_UNIT_FIRST.match(rest) and _units(rest)[0]):
            continue
        subscript = re.fullmatch(r"[Tt][ _]?[({]?(.+?)[)}]?", stem)
        for inner in [stem, subscript[1]] if subscript else [stem]:
            sides = re.split(r" ?(?:-+>|[-−–—→]| to |_to_) ?", inner)
            if len(sides) == 1:
                sides = re.split("[/_]", inner) if inner is not stem else inner.split("/")
            if len(sides) == 1 and inner is not stem:
                sides = list(joined_names(inner) or ())
            choices = [re.split(" ?/ ?| or ", side) for side in sides]
            words = [word for choice in choices for word in choice]
            if len(sides) == 2 and all(map(is_phase_name, words)) and _is_telling(words):
                return _Transition(choices[0], choices[1], rest)
    return None


def _is_telling(words: list[str]) -> bool:
    """`A-B`, `C/H`, `N/A` and `n-m` are no transitions."""
    return any(len(word) > 1 or word in "NI" for word in words) and words != ["N", "A"] and "H" not in words


def _plain(cell: str) -> str:
    text = _FOOTNOTE.sub("", " ".join(cell[:MAX_LENGTH].split()))
    return f"{float(text.replace(',', '.')):.10g}" if _EXPONENT.fullmatch(text) else text  # its E is no phase


def _phase_headers(columns: list[str]) -> list[str]:
    """The phase that heads each column, as written; empty where it is none."""
    words: list[str] = []
    for header in columns:
        word = _plain(header)
        repeated = re.fullmatch(r"(.+)_\d+", word)
        if repeated and repeated[1] in columns:
            word = repeated[1]
        if not is_phase_name(word) and split_header(word)[1]:
            word = re.split(r" ?[(\[/,°]", word)[0]
        is_chain_length = word in ("n", "m", "k", "l", "x") and not any(words)  # after Cr, n is nematic
        words.append(word if is_phase_name(word) and not is_chain_length else "")
    return words


def _is_between(header: str) -> bool:
    stem = _units_apart(header)[0]
    return bool(_BETWEEN.fullmatch(split_header(stem)[0].strip()) or _ENTROPY.match(header) or _transition(header))


def _units_apart(header: str) -> tuple[str, str]:
    """`T/°C [ΔH/kJ mol-1]` is two headers in one."""
    header = re.sub(r"(?<=[^T])_\d+$", "", unicodedata.normalize("NFKC", header))
    heat = _HEAT.search(header)
    return (header[: heat.start()].rstrip(" ([,"), header[heat.start() :]) if heat else (header, "")


def _units(header: str) -> tuple[Unit | None, Unit | None]:
    """Of temperature, and of enthalpy."""
    units = [unit for part in _units_apart(header) if (unit := split_header(part)[1])]
    unit = next((unit for unit in units if unit.base == CELSIUS.base), None)
    return unit, next((unit for unit in units if unit.base == "kJ/mol"), None)


def _with_units(cell: str, unit: Unit | None, enthalpy_unit: Unit | None) -> str:
    first = re.search(r"\d", cell)
    number = _FIRST_NUMBER.match(cell, first.start()) if first else None
    if not number:
        return cell
    rest = cell[number.end() :]
    if enthalpy_unit:
        rest = re.sub(r"(?<=\d)(?=[)\]])", f" {enthalpy_unit.symbol}", rest, count=1)
    symbol = f" °{unit.symbol.lstrip('°')}" if unit else ""  # °K is never a crystal
    return cell[: number.end()] + symbol + (rest.lstrip("abcefgh") if symbol else rest)

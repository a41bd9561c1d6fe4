"""Signs with two meanings: a dash or a minus, K for crystal or kelvin, C for crystal, smectic or Celsius."""

import re
from itertools import pairwise

from lcdesign.phases.names import CRYSTAL, LIQUID
from lcdesign.phases.tokens import NOTHING, Kind, Token, Unreadable, at
from lcdesign.units import CELSIUS, KELVIN, Unit, find_unit

_UNCLEAR_DASH = "a dash before {} may be a minus sign or a separator: write a minus as in 'Cr -20 N', or leave it out"


def settle_dashes(tokens: list[Token], text: str) -> None:
    """A dash that touches the phase, or stands apart from the number, is a separator if every temperature has one."""
    dashed = [i for i, token in enumerate(tokens) if token.kind is Kind.NUMBER and at(tokens, i - 1).kind is Kind.DASH]
    plain = [i for i, token in enumerate(tokens) if token.kind is Kind.NUMBER and at(tokens, i - 1).kind is Kind.PHASE]
    if len(plain) > 1 and all(tokens[i].number < 0 for i in plain) and re.search(r"\d(- | -[A-Z])", text):
        raise Unreadable(_UNCLEAR_DASH.format(tokens[plain[0]].text.lstrip("-")))
    dashed = [i for i in dashed if at(tokens, i - 2).kind is Kind.PHASE and not tokens[i].bound]
    if not dashed:
        return
    has_closing_dash = any(a.kind is Kind.DASH and b.kind is Kind.PHASE for a, b in pairwise(tokens))
    are_spaced = all(tokens[i - 1].text == "- " for i in dashed)
    if not any(tokens[i].number >= 0 for i in plain) and (has_closing_dash or (are_spaced and len(dashed) > 1)):
        return
    for i in dashed:
        is_at_one_end = bool(plain) and not plain[0] < i < plain[-1]
        if tokens[i].number < 0:
            continue
        if not is_at_one_end or tokens[i - 1].text == "- " or at(tokens, i + 1).text == "-":
            raise Unreadable(_UNCLEAR_DASH.format(tokens[i].text))
        tokens[i].number *= -1


def settle_letters(tokens: list[Token], header_unit: Unit | None) -> list[Token]:
    """Takes out the K, C and F that are units, and names the C that is a crystal."""
    kept: list[Token] = []
    for position, token in enumerate(tokens):
        if token.kind is not Kind.PHASE or token.text not in ("K", "C", "c", "F"):
            kept.append(token)
            continue
        before, after = at(kept, len(kept) - 1), _next_outside_brackets(tokens, position)
        phases = [earlier for earlier in kept if earlier.kind is Kind.PHASE]
        unit = find_unit(token.text)
        if before.name == LIQUID and len(phases) > 1 and position == len(tokens) - 1:  # Cr 358 N 403 I K
            kept.append(Token(Kind.UNIT, token.text, unit=unit))
        elif before.kind is Kind.NUMBER and not before.unit and _is_unit(token, after, kept, header_unit):
            before.unit = unit
        else:
            starts_run = not phases or before.kind is Kind.HEATING
            is_same_crystal = bool(phases) and phases[0].text == token.text and phases[0].name == CRYSTAL
            if unit is CELSIUS and (starts_run or (is_same_crystal and after.kind is not Kind.NUMBER)):
                token.name = CRYSTAL
            kept.append(token)
    return kept


def _next_outside_brackets(tokens: list[Token], position: int) -> Token:
    """A break counts only at the end of a run. `SmC (98)` has its temperature in the bracket."""
    depth, rest = 0, tokens[position + 1 :]
    if tokens[position].text != "K" and at(rest, 0).kind is Kind.OPEN and at(rest, 1).kind is Kind.NUMBER:
        has_unit = any(token.text == tokens[position].text for token in rest)
        if not has_unit and at(tokens, position - 1).kind is Kind.NUMBER:
            return rest[1]
    for token in rest:
        depth += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
        if depth < 0:
            return token
        if depth == 0 and token.kind not in (Kind.CLOSE, Kind.DASH, Kind.ARROW) and token.text != ",":
            return token
    return NOTHING


def _is_unit(letter: Token, after: Token, earlier: list[Token], header_unit: Unit | None) -> bool:
    """For a letter that follows a number."""
    unit, number = find_unit(letter.text), earlier[-1].number
    if after.kind in (Kind.NUMBER, Kind.QUERY):
        return False
    if any(token.unit is unit for token in earlier):
        return True
    phases = [token for token in earlier if token.kind is Kind.PHASE]
    is_cooling = any(token.name == LIQUID for token in phases)
    if unit is KELVIN and number < 200 and (is_cooling or at(phases, 0).name != CRYSTAL):
        return False
    if after.kind in (Kind.PHASE, Kind.DECOMPOSES):
        return not (is_cooling and after.name == CRYSTAL and after.text == letter.text)
    if not is_cooling:
        return bool(phases)
    if unit is KELVIN and header_unit is None and number >= 250:
        raise Unreadable("the last K may be the crystal or kelvin: write Cr for the crystal")
    if unit is CELSIUS and not any(token.text in ("A", "B", "C") for token in phases):
        raise Unreadable("the last C may be the crystal, smectic C or Celsius: write Cr, SmC or °C")
    return False


def settle_units(tokens: list[Token], unit: Unit | None, enthalpy_unit: Unit | None) -> Unit | None:
    """Gives every number its °C, and returns the unit of plain enthalpies.

    A unit that the text gives, even once, holds for all of it; otherwise the header's does.
    """
    written = {token.unit for token in tokens if token.unit and not token.text.endswith("RT")}
    scales = [found for found in written if found.base == CELSIUS.base]
    heats = [found for found in written if found.base != CELSIUS.base]
    unit = scales[0] if len(scales) == 1 else unit
    for token in tokens:
        if token.kind is Kind.NUMBER:
            token.celsius = round((token.unit or unit or CELSIUS).to_base(token.number), 6)
            token.has_own_unit = token.unit is not None
            token.unit = token.unit or unit
    return heats[0] if len(heats) == 1 else enthalpy_unit

"""Finds what each bracket and remark belongs to, leaving phases, their temperatures and brackets of phases."""

from lcdesign.phases.names import DECOMPOSED, LIQUID, SOLIDS, is_mesophase
from lcdesign.phases.tokens import NOTHING, Kind, Token, at, holds

_KEPT = (Kind.PHASE, Kind.NUMBER, Kind.BREAK, Kind.VIRTUAL)


def attach(tokens: list[Token]) -> list[Token]:
    """Enthalpies go inside their temperature's token, and a temperature that is not stated becomes NaN."""
    kept: list[Token] = []
    waiting = _opened(tokens)[::-1]
    while waiting:
        token = waiting.pop()
        before, after = at(kept, len(kept) - 1), at(waiting, len(waiting) - 1)
        if token.kind is Kind.BRACKET and holds(token, Kind.PHASE):
            token.inside = attach(token.inside)
            is_in_line = token.inside[0].kind is token.inside[-1].kind is Kind.PHASE
            if is_in_line and before.kind is after.kind is Kind.NUMBER:  # Cr 112 (N) 98 I
                kept += token.inside
            else:
                kept.append(token)
        elif token.kind is Kind.BRACKET:
            _place_number(token, kept, waiting)
        elif token.kind is Kind.ENTHALPY:
            _put_beside(token, kept, after)
        elif token.kind is Kind.DECOMPOSES:
            _decompose(kept, waiting)
        elif token.kind in (Kind.DASH, Kind.ARROW, Kind.QUERY):
            is_between_phases = after.kind is Kind.PHASE and (before.name != LIQUID or len(kept) == 1)
            is_unknown = token.kind is Kind.QUERY and after.kind is not Kind.NUMBER
            if before.kind is Kind.PHASE and (is_between_phases or is_unknown):
                kept.append(Token(Kind.NUMBER))
        elif token.kind in _KEPT and not (token.kind is Kind.BREAK and after.kind is Kind.NUMBER):
            kept.append(token)
    return kept


def _opened(tokens: list[Token]) -> list[Token]:
    """Without the brackets that hold neither a phase nor a plain number, such as `(dec.)`."""
    opened = []
    for token in tokens:
        if token.kind is not Kind.BRACKET or holds(token, Kind.PHASE):
            opened.append(token)
            continue
        inside = [inner for inner in _opened(token.inside) if inner.kind not in (Kind.BREAK, Kind.DASH)]
        if at(inside, 0).kind is Kind.NUMBER:
            opened.append(Token(Kind.BRACKET, token.text, inside=inside))
        else:
            opened += [inner for inner in inside if inner.kind is not Kind.NUMBER or inside[0].kind is Kind.DECOMPOSES]
    return opened


def _place_number(bracket: Token, kept: list[Token], waiting: list[Token]) -> None:
    number, *rest = bracket.inside
    number.bracket = bracket.text
    before, after, next_but_one = at(kept, len(kept) - 1), at(waiting, len(waiting) - 1), at(waiting, len(waiting) - 2)
    ends_run = len(kept) > 1 and before.name in (LIQUID, *SOLIDS) and after.kind is not Kind.PHASE
    lacks_temperature = after.kind is Kind.PHASE and is_mesophase(after.name) and next_but_one.name == LIQUID
    if before.kind is Kind.PHASE and after.kind is not Kind.NUMBER and not ends_run:  # N (98)
        kept.append(number)
    elif lacks_temperature and number.celsius < before.celsius and bracket.text == "(":  # Cr 112 (98) N I
        kept += [waiting.pop(), number]
    else:
        _put_beside(number, kept, after)
    waiting += [inner for inner in reversed(rest) if inner.kind is not Kind.NUMBER]  # a second number is an entropy


def _put_beside(number: Token, kept: list[Token], after: Token) -> None:
    last = _last_temperature(kept)
    if after.kind is Kind.NUMBER and (last is NOTHING or last.inside):  # Cr (32.1) 85 N
        after.inside.append(number)
    elif kept and kept[-1].kind is Kind.BRACKET and _last_temperature(kept[-1].inside) is not NOTHING:  # (N 98) [0.5]
        _last_temperature(kept[-1].inside).inside.append(number)
    elif last is not NOTHING:
        last.inside.append(number)


def _last_temperature(tokens: list[Token]) -> Token:
    return next((token for token in reversed(tokens) if token.kind is Kind.NUMBER), NOTHING)


def _decompose(kept: list[Token], waiting: list[Token]) -> None:
    """A transition with decomposition lies at or above its temperature."""
    while kept and kept[-1].kind is Kind.BREAK:
        kept.pop()
    own = waiting.pop() if waiting and waiting[-1].kind is Kind.NUMBER else None
    before = at(kept, len(kept) - 1)
    if before.kind is Kind.NUMBER and at(kept, len(kept) - 2).name == LIQUID:  # I 300 dec: the liquid decomposes
        kept.pop()
        return
    if own and (before.name == LIQUID or before.kind is Kind.NUMBER):  # I, dec. 300
        return
    if own:
        kept.append(own)
    elif before.name == LIQUID:
        kept.pop()
    last = next((token for token in reversed(kept) if token.kind is not Kind.BRACKET), NOTHING)
    if last.kind is Kind.NUMBER:
        last.bound = last.bound or ">"
    elif last.kind is Kind.PHASE:
        kept.append(Token(Kind.NUMBER))
    after = at(waiting, len(waiting) - 1)
    if after.name == LIQUID:
        waiting.pop()
    elif after.kind is Kind.PHASE or at(kept, len(kept) - 2).text == "mp":
        return
    kept.append(Token(Kind.PHASE, "dec", DECOMPOSED))

"""Finds the heating and cooling runs in a text, and which way each is written."""

import math
from itertools import pairwise

from lcdesign.phases.names import CRYSTAL, DECOMPOSED, GLASS, LIQUID, SOLIDS, is_mesophase, usually_hotter
from lcdesign.phases.tokens import NOTHING, Kind, Token, Unreadable, at, holds

_LABELS = (Kind.HEATING, Kind.COOLING)
_OVERLAP_K = 5  # how much higher than on heating a transition may be reported on cooling
OUT_OF_ORDER = "the temperatures are out of order"


def split_at_labels(tokens: list[Token]) -> list[tuple[list[Token], bool | None]]:
    """Each part, with whether its label says cooling. A label may stand before or after its run."""
    parts: list[tuple[list[Token], bool | None]] = []
    part: list[Token] = []
    cooling: bool | None = None
    tokens = [_bare_label(token) for token in tokens]
    for position, token in enumerate(tokens):
        if token.kind not in _LABELS:
            part.append(token)
            continue
        follows_run = part and part[-1].kind is not Kind.BREAK and not token.text.endswith(":")
        if follows_run and cooling is None and (token.bracket or at(tokens, position + 1).kind is Kind.BREAK):
            last_run = _start_of_last_run(part)
            parts += [(part[:last_run], None), (part[last_run:], token.kind is Kind.COOLING)]
        else:
            parts.append((part, cooling))
            cooling = token.kind is Kind.COOLING
        part = []
    return [*parts, (part, cooling)]


def _bare_label(token: Token) -> Token:
    if token.kind is Kind.BRACKET and not holds(token, Kind.PHASE) and not holds(token, Kind.PAIR):
        for inner in token.inside:
            if inner.kind in _LABELS and not holds(token, Kind.NUMBER):
                return Token(inner.kind, bracket=token.text)
    return token


def _start_of_last_run(tokens: list[Token]) -> int:
    """As in `Cr 112 I, N 98 on cooling`."""
    ends = [i + 1 for i, token in enumerate(tokens) if i > 1 and token.name == LIQUID and at(tokens, i + 1).text]
    return next((end for end in reversed(ends) if tokens[end].kind is Kind.BREAK), 0)


def split_at_turns(tokens: list[Token]) -> list[list[Token]]:
    """A run ends in the liquid or, on cooling, in a solid. The next may start from that same word."""
    runs: list[list[Token]] = [[]]
    line: list[Token] = []  # the phases and temperatures of the last run
    for position, token in enumerate(tokens):
        if token.kind is Kind.BREAK:
            continue
        last, previous = at(line, len(line) - 1), at(line, len(line) - 2)
        if last.kind is Kind.PHASE and previous.kind is Kind.NUMBER:
            has_cooled = last.name in SOLIDS and line[0].name not in SOLIDS
            is_new_start = at(tokens, position - 1).kind is Kind.BREAK and not is_mesophase(token.name)
            if token.kind is Kind.PHASE and (last.name in (LIQUID, DECOMPOSED) or has_cooled or is_new_start):
                line = []
                runs.append([])
            elif token.kind is Kind.NUMBER and _turns(last, previous, tokens[position:], has_cooled):
                line = [Token(Kind.PHASE, last.text, last.name)]
                runs.append(line.copy())
        runs[-1].append(token)
        if token.kind in (Kind.PHASE, Kind.NUMBER):
            line.append(token)
    return [run for run in runs if run]


def _turns(phase: Token, previous: Token, rest: list[Token], has_cooled: bool) -> bool:
    following = next((token for token in rest if token.kind is Kind.PHASE), NOTHING)
    if has_cooled:
        return rest[0].celsius > previous.celsius or (following.name not in SOLIDS and phase.text != "G")
    if phase.name != LIQUID:
        return False
    if not rest[0].celsius > previous.celsius + _OVERLAP_K or following.name in SOLIDS:
        return True
    if phase.text != "I" or not any(token.name == LIQUID for token in rest):
        raise Unreadable(OUT_OF_ORDER)
    phase.name = "SmI"  # Cr 50 I 60 C 80 A 100 Is
    return False


def cold_to_hot(line: list[Token], cooling: bool | None) -> tuple[list[Token], bool]:
    """Phases and temperatures in turn, with any end that went without saying; and whether it was written hot first."""
    phases = [token for token in line if token.kind is Kind.PHASE]
    if not phases:
        raise Unreadable("it names no phases")
    if len(line) == len(phases):  # Cr N I
        line = [token for phase in phases for token in (phase, Token(Kind.NUMBER))][:-1]
    for token, following in pairwise(line):
        if token.kind is following.kind is Kind.PHASE:
            raise Unreadable(f"no temperature stands between {token.text} and {following.text}")
        if token.kind is following.kind:
            raise Unreadable(f"no phase stands between {token.text or '?'} and {following.text or '?'}")
    if line[0].kind is Kind.NUMBER:
        if phases[-1].name not in (LIQUID, *SOLIDS) and not cooling:
            raise Unreadable(f"no phase stands before {line[0].text}")
        line = [Token(Kind.PHASE, name=CRYSTAL if phases[-1].name == LIQUID else LIQUID), *line]
    downwards = _is_downwards(line, cooling)
    for token in line[:-1] if downwards else line[1:]:
        if token.name == GLASS and token.text == "G":  # a glass only at the cold end
            token.name = "SmG"
    if line[-1].kind is Kind.NUMBER:
        line = _with_last_phase(line, downwards)
    return (line[::-1], len(line) > 1) if downwards else (line, False)


def _is_downwards(line: list[Token], cooling: bool | None) -> bool:
    names = [token.name for token in line[::2]]
    limits = [token.celsius for token in line[1::2] if not math.isnan(token.celsius)]
    if names[0] == LIQUID:
        return len(line) > 1
    if len(names) == 1 or names[-1] in (LIQUID, DECOMPOSED):
        return False
    if (names[0] in SOLIDS) != (names[-1] in SOLIDS):
        return names[-1] in SOLIDS
    if len(limits) > 1 and limits[0] != limits[-1]:
        return limits[0] > limits[-1]
    return (
        usually_hotter(names[0], names[-1]) if cooling is None else cooling and not usually_hotter(names[-1], names[0])
    )


def _with_last_phase(line: list[Token], downwards: bool) -> list[Token]:
    if math.isnan(line[-1].celsius):
        return line[:-1]
    if downwards and line[0].name != LIQUID:
        raise Unreadable(f"no phase follows {line[-1].text}")
    if downwards:
        return [*line, Token(Kind.PHASE, name=CRYSTAL)]
    return line if line[-2].name in SOLIDS else [*line, Token(Kind.PHASE, name=LIQUID)]

"""Sequences that are written transition by transition: `Cr-N 85, N-I 130`."""

from lcdesign.phases.brackets import attach
from lcdesign.phases.names import LIQUID, SOLIDS, usually_hotter
from lcdesign.phases.tokens import Kind, Token, Unreadable, at, holds

Transition = tuple[Token, Token, Token | None]  # the colder phase, the temperature, and the hotter phase if named


def join_pairs(tokens: list[Token]) -> list[Token]:
    """With each pair of phases as one token; unchanged unless all the phases come in pairs."""
    joined, position = [], 0
    while position < len(tokens):
        token, link, other = tokens[position], at(tokens, position + 1), at(tokens, position + 2)
        is_link = link.kind in (Kind.DASH, Kind.ARROW) or link.text == "/"
        if token.kind is other.kind is Kind.PHASE and is_link:
            joined.append(Token(Kind.PAIR, inside=[token, other]))
            position += 3
        elif token.kind is Kind.PHASE and token.text not in ("mp", "Tg"):
            return tokens
        else:
            joined.append(Token(Kind.PAIR, inside=[token]) if token.kind is Kind.PHASE else token)
            position += 1
    has_pair = any(len(token.inside) == 2 for token in joined)
    return joined if has_pair and any(token.kind is Kind.NUMBER for token in joined) else tokens


def runs_of_pairs(tokens: list[Token], cooling: bool | None) -> list[tuple[list[Token], bool | None]]:
    """The heating run and the cooling run, both from cold to hot."""
    upwards: list[Transition] = []
    downwards: list[Transition] = []
    for pair, rest in _with_values(tokens):
        first, second = pair.inside[0], pair.inside[1] if len(pair.inside) > 1 else None
        numbers = [token for token in attach([Token(Kind.PHASE, name="X"), *rest]) if token.kind is Kind.NUMBER]
        if len(numbers) > 1:
            raise Unreadable(f"the transition from {first.text} has more than one temperature")
        number = numbers[0] if numbers else Token(Kind.NUMBER)
        number.bracket = number.bracket or pair.bracket
        if second and (
            usually_hotter(first.name, second.name) or (cooling and not usually_hotter(second.name, first.name))
        ):
            downwards.append((second, number, first))
        else:
            upwards.append((first, number, second))
    return [(_chain(steps), way) for steps, way in ((upwards, cooling or False), (downwards, True)) if steps]


def _with_values(tokens: list[Token]) -> list[tuple[Token, list[Token]]]:
    flat: list[Token] = []
    for token in tokens:
        if token.kind is Kind.BRACKET and holds(token, Kind.PAIR):
            flat += token.inside
            for inner in token.inside:
                if inner.kind is Kind.PAIR and holds(token, Kind.NUMBER):  # (N-I 98)
                    inner.bracket = token.text
        else:
            flat.append(token)
    places = [position for position, token in enumerate(flat) if token.kind is Kind.PAIR]
    if not places:
        raise Unreadable("its brackets lie too deep")
    if any(holds(token, Kind.NUMBER) for token in flat[: places[0]]):  # 85 (Cr-N), 130 (N-I)
        spans = [(start + 1, end) for start, end in zip([-1, *places], places)]
    else:
        spans = [(start + 1, end) for start, end in zip(places, [*places[1:], len(flat)])]
    return [
        (flat[place], [token for token in flat[start:end] if token.kind is not Kind.BREAK])
        for place, (start, end) in zip(places, spans)
    ]


def _chain(steps: list[Transition]) -> list[Token]:
    steps = sorted(steps, key=lambda step: (step[0].name not in SOLIDS, step[1].celsius))
    ended = {lower.name for lower, _, _ in steps}
    chain: list[Token] = []
    for lower, number, upper in steps:
        if chain and chain[-1].kind is Kind.PHASE:
            chain.append(Token(Kind.NUMBER))
        chain += [lower, number]
        if upper and upper.name not in ended and upper.name != LIQUID:  # its own upper limit is not given
            chain.append(upper)
            ended.add(upper.name)
    if any(upper and upper.name == LIQUID for _, _, upper in steps):
        chain += [Token(Kind.NUMBER)] if chain[-1].kind is Kind.PHASE else []
        chain.append(Token(Kind.PHASE, LIQUID, LIQUID))
    return chain

"""Phase sequences as chemists write them: `Cr 24 N 35.3 I`, `Cr 112 (N 98) I`, `Iso 149 SmA* 122 SmC*`."""

import math

from lcdesign.errors import InputError
from lcdesign.phases.brackets import attach
from lcdesign.phases.combining import combine
from lcdesign.phases.names import CRYSTAL, DECOMPOSED, LIQUID
from lcdesign.phases.pairs import join_pairs, runs_of_pairs
from lcdesign.phases.reading import RunReader
from lcdesign.phases.runs import split_at_labels, split_at_turns
from lcdesign.phases.sequences import PhaseSequence
from lcdesign.phases.signs import settle_dashes, settle_letters, settle_units
from lcdesign.phases.tokens import MAX_LENGTH, Kind, Token, Unreadable, holds, nest, scan, tidy
from lcdesign.units import Unit


def parse_sequence(
    text: str,
    *,
    unit: Unit | None = None,
    enthalpy_unit: Unit | None = None,
    cooling: bool | None = None,
    brackets_are_enthalpies: bool = False,
) -> PhaseSequence:
    """Read one cell, which may hold several runs.

    `unit`, `enthalpy_unit` and `cooling` are what the column's header says, and hold where the text is silent.
    `brackets_are_enthalpies` settles `Cr 69 (35.2) I`, where other cells of the column give enthalpies so.

    >>> print(parse_sequence("heating: K 385.15 K I; cooling: I 371.15 K N 333 K Cr"))
    Cr 112 (N 98) Iso
    """
    try:
        if len(text) > MAX_LENGTH:
            raise Unreadable(f"it is longer than {MAX_LENGTH} characters")
        tokens = _tokens(tidy(text), unit)
        enthalpy_unit = settle_units(tokens, unit, enthalpy_unit)
        written = _runs(tokens, cooling)
        reader = RunReader(enthalpy_unit, brackets_are_enthalpies or any(_cools_with_heats(run) for run, _ in written))
        runs = [reader.read(run, way) for run, way in written]
        if any(token.kind is Kind.NO_MESOPHASE for token in tokens):
            runs.append(PhaseSequence(()))
        if not runs:
            raise Unreadable("it names no phases")
        sequence = combine(*runs)
        if len(sequence.phases) == 1 and not sequence.phases[0].has_limit and not sequence.virtual:
            if sequence.phases[0].name not in (LIQUID, CRYSTAL, DECOMPOSED):
                raise Unreadable("it gives no transition")
            return PhaseSequence(sequence.phases)
        return sequence
    except Unreadable as why:
        example = "" if ":" in str(why) else "; write it like 'Cr 54 SmA 67 N 80 I'"
        raise InputError(f"cannot read the phase sequence {text[:80]!r}: {why}{example}") from None


def _tokens(text: str, unit: Unit | None) -> list[Token]:
    tokens = scan(text)
    for token in tokens:
        if token.kind is Kind.UNKNOWN and not math.isnan(token.number):
            raise Unreadable(f"{token.text} is too wide a range for one transition")
        if token.kind is Kind.UNKNOWN:
            raise Unreadable(f"{token.text!r} is {'no phase' if token.text[0].isalpha() else 'out of place'}")
        if token.number > 1e9 or token.number < -1e9:
            raise Unreadable(f"{token.text[:20]} is too large a number")
    tokens = settle_letters(tokens, unit)
    settle_dashes(tokens, text)
    return tokens


def _runs(tokens: list[Token], cooling: bool | None) -> list[tuple[list[Token], bool | None]]:
    """Each run's tokens, and whether it is said to be on cooling."""
    tokens = nest(join_pairs([token for token in tokens if token.kind is not Kind.UNIT]))
    if len(tokens) == 1 and any(inner.name == CRYSTAL for inner in tokens[0].inside) and holds(tokens[0], Kind.PHASE):
        tokens = tokens[0].inside  # all of it is in brackets
    runs: list[tuple[list[Token], bool | None]] = []
    for part, label in split_at_labels(tokens):
        if any(holds(token, Kind.PAIR) for token in part):
            runs += runs_of_pairs(part, cooling if label is None else label)
            continue
        attached = attach(part)
        _mark_virtual(attached)
        turns = split_at_turns(attached)
        said = cooling if label is None else label
        # A header or label cannot speak for both of two runs.
        runs += [(run, said if len(turns) == 1 else None) for run in turns]
    return runs


def _cools_with_heats(run: list[Token]) -> bool:
    """On cooling, a number in brackets beside a temperature can only be an enthalpy."""
    beside = [number for token in run if token.kind is Kind.NUMBER for number in token.inside]
    return run[0].name == LIQUID and any(number.bracket == "(" for number in beside)


def _mark_virtual(tokens: list[Token]) -> None:
    """The word `virtual` or `extrapolated` may stand after the bracket that it speaks of."""
    for before, token in zip([Token(Kind.BREAK), *tokens], tokens):
        if token.kind is Kind.VIRTUAL:
            if before.kind is not Kind.BRACKET:
                raise Unreadable("it is not clear which transition is virtual: write that one as in (N [-60])")
            before.inside.append(token)

"""Quick tests of a cell, by which a column of sequences is known."""

import re

from lcdesign.phases.tokens import DOTS, MAX_LENGTH, Kind, scan, tidy

# Letters such as A, C, G and K are phases too, but no evidence of a sequence.
_TELLING = re.compile(
    r"(?<![A-Za-z])(?:T_?)?(?:[NI](?![a-z])|(?i:cr|iso?|sm|col|nem|ch|m\.? ?p|tm|melt|[ni]\b)|S_?[ABC]\b)"
)
_FILE_NAME = re.compile(r"\.(?!dec|iso|cr)[a-z][a-z\d]{1,4}$", re.IGNORECASE)
_UNSPACED = re.compile(
    r"(?i:cr|iso)[-_−–→(\d]|[KI][-−–]?\d[\d.]+\D+\d\d|[KI][-−–]?\d[\d.]+-?(?:I|Iso|Cr)$|[CN]\d\d+(N\d\d+)?I$"
)
_ONLY_DOTS = re.compile(rf"(?:\(?[{DOTS}]\)? ?\(?-?\d[\d.,]*\)? ?)+[{DOTS}]")
_SHAPES = {Kind.PHASE: "p", Kind.DECOMPOSES: "p", Kind.NUMBER: "n", Kind.UNKNOWN: "?"}
_ENTHALPY = re.compile(
    r"\d[ °CK]{0,3}\( ?-?\d[\d.,]* ?\) ?[A-Za-z][\w*]{0,8} -?\d[\d.,]*[ °CK]{0,3}\( ?-?(\d+)[.,\d]* ?\)"
)


def looks_like_sequence(text: str) -> bool:
    """True also for a sequence with a typo. Words alone, such as `oil` or `not LC`, are not enough."""
    text = text.strip()
    if len(text) > MAX_LENGTH or not re.search(r"\d", text):
        return False
    if not re.search(rf"[\s,;→{DOTS}]", text) and not _UNSPACED.match(text):  # a code, a number or a SMILES
        return False
    if not _TELLING.search(text):
        return bool(_ONLY_DOTS.fullmatch(text))
    if _FILE_NAME.search(text):
        return False
    tokens = [token for token in scan(tidy(text)) if token.kind in _SHAPES]
    shape = "".join(_SHAPES[token.kind] for token in tokens)
    if shape == "pn":
        return tokens[0].text in ("mp", "Cr") and " " in text
    if {token.text for token in tokens if token.kind is Kind.PHASE} == {"C", "H", "N"}:  # an elemental analysis
        return False
    if "?" not in shape:
        return shape.count("p") > 1 and "n" in shape
    if re.match("p+n+p+n+p", shape):  # whatever remark follows
        return True
    starts_plainly = tokens[0].text.casefold() in ("cr", "cryst", "iso")
    is_nearly_right = shape.count("?") <= 1 + starts_plainly and shape.count("p") > 1 - starts_plainly
    if starts_plainly:
        return is_nearly_right and "n" in shape[1:3]
    return is_nearly_right and bool(re.match(r"[p?]p?n+[p?]+n+[p?]|\?npn?p|\?np$", shape))


def gives_enthalpies(text: str) -> bool:
    """Whether the text surely has enthalpies in round brackets, as `Cr 137 (35.1) N 186 (2.1) I` has."""
    found = _ENTHALPY.search(text[:MAX_LENGTH])
    return found is not None and float(found[1]) < 20

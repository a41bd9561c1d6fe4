"""Codes in users' text that would steer a terminal, reverse a line, or make an SVG unreadable."""

import re

# C0 but for tab and newline, C1, the marks of direction, line separators, and what XML or UTF-8 cannot hold.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def without_controls(text: str) -> str:
    return _CONTROLS.sub(" ", text)

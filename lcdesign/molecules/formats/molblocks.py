"""Mol blocks as editors, spreadsheets and old programs leave them."""

import re

_COUNTS = re.compile(r"[ \d]{2}\d[ \d]{2}\d[ \d]*")
_ATOM_LINE = re.compile(r"( *-?\d+\.\d{4}){3} +[A-Za-z*]")
_VERSIONS = ("V2000", "V3000")


def is_mol_block(text: str) -> bool:
    return "\n" in text and ("M  END" in text or any(version in text for version in _VERSIONS))


def tidied(text: str) -> str:
    """With three lines above the counts line, a version on it, and no blank line below. It stops at M  END."""
    lines = re.split(r"\r\n?|\n", text)
    counts = next((place for place in range(len(lines)) if _is_counts_line(lines, place)), None)
    if counts is None:
        return text
    header = ["", "", "", *lines[:counts]][-3:]
    stamped = lines[counts] if lines[counts].rstrip().endswith(_VERSIONS) else f"{lines[counts][:33]:33} V2000"
    body: list[str] = []
    for line in lines[counts + 1 :]:
        if line.strip() or (body and body[-1].startswith("A  ")):  # an alias takes the next line, even an empty one
            body.append(line)
        if line.startswith("M  END"):
            break
    return "\n".join([*header, stamped, *body, ""])


def _is_counts_line(lines: list[str], place: int) -> bool:
    line = lines[place].rstrip()
    if line.endswith(_VERSIONS):
        return bool(_COUNTS.match(line))
    return bool(_COUNTS.fullmatch(line) and place + 1 < len(lines) and _ATOM_LINE.match(lines[place + 1][:40]))

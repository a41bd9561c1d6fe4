"""Tables for people. Rows stream, which rich's tables cannot, and print a hundred times faster."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from typing import Any

import pandas as pd

from lcdesign.cli.messages import printable, styled, worded
from lcdesign.files.records import rows_of, with_intervals

_SHORTEST_CUT = 24
_NOTES = ("misses", "reason", "caveats", "note", "nearest")  # long text goes under its row


def cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else printable(str(value))


def print_table(frames: Iterable[pd.DataFrame], to_stderr: bool = False, gap: bool = False) -> None:
    stream = styled(sys.stderr if to_stderr else sys.stdout)
    is_terminal = stream.isatty()
    in_colour = is_terminal and not os.environ.get("NO_COLOR")
    widths: list[int] = []
    for whole in frames:
        frame = with_intervals(whole.filter(regex=r"(?s)^(?!status$|.+_in_domain$)"))
        notes = pd.DataFrame({name: frame.pop(name) for name in _NOTES if name in frame}, index=frame.index)
        if "misses" in notes:
            notes["misses"] = [f"misses {text}" if text else "" for text in notes["misses"].fillna("")]
        names = [cell(name) for name in frame.columns]
        rows = [[cell(value) for value in row] for row in rows_of(frame)]
        may_cut = is_terminal and len(names) > 1
        if not widths:
            widths = [max(map(len, column)) for column in zip(names, *rows)]
            widths = _fitted(widths, shutil.get_terminal_size().columns - 4 * ("hex" in names)) if may_cut else widths
            header = _line(names, widths, may_cut)
            print(
                f"\x1b[1m{header}\x1b[0m" if in_colour else header,
                "  ".join("─" * width for width in widths),
                sep="\n",
                file=stream,
            )
        lines = []
        for row, remarks in zip(rows, rows_of(notes)):
            colour = row[names.index("hex")] if in_colour and "hex" in names else ""
            lines.append(_line(row, widths, may_cut) + _swatch(colour))
            lines += [f"  ↳ {printable(worded(str(remark)))}" for remark in remarks if remark]
        stream.write("".join(line + "\n" for line in lines))
    stream.write("\n" if gap else "")


def _fitted(widths: list[int], room: int) -> list[int]:
    cap = max(widths)
    while cap > _SHORTEST_CUT and sum(min(width, cap) + 2 for width in widths) - 2 > room:
        cap -= 1
    return [min(width, cap) for width in widths]


def _line(cells: list[str], widths: list[int], may_cut: bool) -> str:
    return "  ".join(
        text[: width - 1] + "…" if may_cut and len(text) > width >= _SHORTEST_CUT else text.ljust(width)
        for text, width in zip(cells, widths)
    ).rstrip()


def _swatch(colour: str) -> str:
    if not re.fullmatch(r"#[0-9a-f]{6}", colour):
        return ""
    red, green, blue = bytes.fromhex(colour[1:])
    return f" \x1b[38;2;{red};{green};{blue}m███\x1b[0m"

"""Where a table stands among a file's rows: its separator, its title, and a header of one or more rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from lcdesign.files.numbers import is_missing, is_number
from lcdesign.files.tables.heading import tells_more, unique_names
from lcdesign.quantities import name_key, split_header
from lcdesign.units import Unit, find_unit

IsValue = Callable[[str], bool]  # tells data from the name of a column
FOOTNOTE = r"(?:[(\[^]?[a-h][)\]]? |[*†‡ᵃᵇᶜᵈᵉ]+ ?|Notes?: )[A-Z]?[a-z]{3,}[ .]"
_OTHER_UNIT = re.compile(r"-?|[(\[][^\d]{1,20}[)\]]|[mkµu]?g|a\.u\.|counts")


@dataclass(frozen=True)
class Layout:
    data_start: int  # among the rows that were looked at
    names: list[str]  # as written, for each cell of a row; empty where there is none
    groups: list[str]  # what stands above each name
    header_rows: list[list[str]]
    units_above: dict[str, Unit]

    def columns(self, kept: Sequence[int]) -> tuple[list[str], dict[str, tuple[str, str]]]:
        """A different name for each kept cell; and where those say more, its group and written name."""
        names = [self.names[i] or f"column_{position}" for position, i in enumerate(kept, 1)]
        counts = Counter(names)
        groups = [self.groups[i] if counts[name] > 1 else "" for i, name in zip(kept, names)]
        columns = unique_names(f"{group} {name}".lstrip() for group, name in zip(groups, names))
        pairs = zip(columns, zip((self.groups[i] for i in kept), names))
        return columns, {column: pair for column, pair in pairs if counts[pair[1]] > 1 or tells_more(*pair)}


def find_layout(written: Sequence[Sequence[str]], is_value: IsValue) -> Layout:
    rows = [[cell.strip() for cell in row] for row in written]
    start, has_header = _find_header(rows, is_value)
    if not has_header:
        width = max(map(extent, rows[start:]))
        return Layout(start, [""] * width, [""] * width, [], _units_in(rows[:start]))
    above, names, end = rows[start - 1] if start else [], rows[start], start + 1
    if rows[end + 1 :] and _is_lower_header(names, rows[end], rows[end + 1 :], is_value):
        above, names, end = names, rows[end], end + 1
    units = rows[end] if rows[end:] and all(map(_is_unit, rows[end])) else []
    end += bool(units)
    filled = {place for row in rows[end:] for place, cell in enumerate(row) if cell}
    if sum(map(bool, above)) > 1 and not any(map(is_number, above)):  # a name that spans both rows stands in the upper
        names = [
            name or (over if i in filled else "")
            for i, (name, over) in enumerate(zip_longest(names, above, fillvalue=""))
        ]
    names = [_with_unit(name, unit) for name, unit in zip(names, [*units, *[""] * len(names)])]
    # Spreadsheets keep unnamed columns, and write a separator for each.
    width = max(extent(names), min(len(names), max(filled, default=0) + 1))
    groups = [""]
    for over in (above + [""] * width)[:width] if sum(map(bool, above)) > 1 else [""] * width:
        groups.append(over or groups[-1])
    return Layout(end, names[:width], groups[1:], rows[start:end], _units_in(rows[: end - 1 - bool(units)]))


def _is_unit(cell: str) -> bool:
    return bool(_OTHER_UNIT.fullmatch(cell) or find_unit(cell.removeprefix("in ").removeprefix("/").strip(" ()[]")))


def _with_unit(name: str, unit: str) -> str:
    unit = unit.removeprefix("in ").removeprefix("/").strip(" ()[]")
    return f"{name} ({unit})" if name and unit.strip("-") else name


def _is_lower_header(upper: list[str], lower: list[str], data: list[list[str]], is_value: IsValue) -> bool:
    """Under merged cells, a second row names the columns that the first leaves blank."""
    if any(map(is_value, lower)) or all(map(_is_unit, lower)):
        return False
    blank = [place for place, (over, under) in enumerate(zip_longest(upper, lower)) if under and not over]
    return any(is_value(row[place]) for row in data for place in blank if place < len(row))


def _units_in(title: list[list[str]]) -> dict[str, Unit]:
    """As in "Transition temperatures (K) and enthalpies [J/g]", for the columns that state none."""
    found: dict[str, set[Unit]] = {"°C": set(), "kJ/mol": set(), "mol%": set()}
    for cell in (cell[:300] for row in title for cell in row if not re.search(r"[:=]\s*-?\d", cell)):
        for written in re.findall(r"[(\[]([^()\[\]]+)[)\]]|(?:\bin |/ ?|(?<![\d ]) ?(?=°))([^\s,;.)]+)", cell):
            unit = find_unit("".join(written)) or split_header("".join(written))[1]
            if unit and unit.base in found:
                found[unit.base].add(unit)
    for row in title:
        stated = re.search(r"\bunits?\W+?([^\s:=]+)\s*$", " ".join(row)[:300], re.IGNORECASE)
        if stated and (unit := find_unit(stated[1])) and unit.base in found:
            found[unit.base].add(unit)
    return {base: units.pop() for base, units in found.items() if len(units) == 1}


def is_furniture(cells: Sequence[str]) -> bool:
    """An empty row, the fence round a pasted table, a footnote, or a row of totals or means."""
    first = next(filter(None, map(str.strip, cells)), "```")
    if first.rstrip(":").casefold() in ("total", "totals", "sum", "mean", "average"):
        return sum(not is_missing(cell) and not is_number(cell) for cell in cells) == 1 and any(map(is_number, cells))
    return first.startswith("```") or bool(re.match(FOOTNOTE, first) and sum(bool(cell.strip()) for cell in cells) == 1)


def extent(cells: Sequence[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _find_header(rows: list[list[str]], is_value: IsValue) -> tuple[int, bool]:
    """Where the table starts, and whether that row names the columns. What stands above is a title."""
    filled = [list(filter(None, row)) for row in rows]
    values = [sum(map(is_value, cells)) for cells in filled]
    with_values = [index for index, count in enumerate(values) if count]
    if not with_values:
        return max(range(len(rows)), key=lambda index: len(filled[index])), True
    usual_cells = Counter(len(filled[i]) for i in with_values).most_common(1)[0][0]
    usual_values = Counter(values[i] for i in with_values).most_common(1)[0][0]
    # A line such as "Batch;12" holds a value too, but is narrower than the data or stands above a full header.
    first = next(i for i in with_values if len(filled[i]) >= usual_cells and values[i] >= usual_values)
    above = [i for i in range(first) if 2 * len(filled[i]) > usual_cells or len(filled[i]) > 1]
    above = [i for i in above if values[i] < usual_values and not _is_comment(filled[i], usual_cells)]
    above = [i for i in above if not all(map(_is_unit, filled[i]))] or above
    if not above:
        return next(i for i in with_values if 2 * len(filled[i]) > usual_cells or i == first), False
    widest = max(min(len(filled[i]), usual_cells) for i in above)
    candidates = [i for i in above if len(filled[i]) >= widest]
    named = [i for i in candidates if not values[i]] or candidates
    named = [i for i in named if not any(map(_is_lost_value, filled[i]))] or named
    # Of adjacent candidates the first is the header, and the others are bad rows, unless it reads like a title.
    return max(named, key=lambda i: (_names_columns(filled[i]), -i if _names_columns(filled[i]) else i)), True


def _is_lost_value(cell: str) -> bool:
    return len(cell) > 2 and (is_missing(cell) or bool(re.fullmatch(r"#[A-Z/0]+[!?]|[-+]?inf", cell)))


def _is_comment(cells: list[str], usual_cells: int) -> bool:
    return cells[0].startswith(("# ", "//", ">>>")) and len(cells) != usual_cells


def _names_columns(cells: list[str]) -> bool:
    return any(name_key(cell) in ("smiles", "structure", "name", "id", "file", "blend") for cell in cells)


def find_separator(lines: list[str], is_value: IsValue) -> str:
    """The separator that frees values on the most lines and splits those alike. A comma may be a decimal one."""

    def score(separator: str) -> tuple[bool, float, bool]:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # a quote that is never closed; the reader proper will say so
            rows.extend(csv.reader((line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True))
        rows = [row for row in rows if any(row)]
        rows = rows[:30] + rows[30:][-30:]
        widths = Counter(len(row) for row in rows if any(is_value(cell.strip()) for cell in row[:30]))
        width, count = (widths or Counter(map(len, rows))).most_common(1)[0] if rows else (0, 0)
        alike = sum(len(row) == width for row in rows) if width > 1 and separator != " " else count
        cuts_prose = separator == " " and bool(rows) and not all(map(is_value, filter(None, rows[-1][:30])))
        return bool(widths), alike if widths else 0, width > 1 and not (widths and cuts_prose)

    return max("\t;|, ", key=score)

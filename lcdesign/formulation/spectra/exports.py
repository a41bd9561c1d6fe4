"""Spectra from tables and spectrometers' exports: each sample with its own name and wavelengths."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.numbers import to_number
from lcdesign.files.tables import MissingColumn, Reading, Table
from lcdesign.files.text import suffix
from lcdesign.formulation.spectra.bands import ABSORBANCE, REFLECTION, TRANSMISSION
from lcdesign.quantities import WAVELENGTH, name_key, split_header
from lcdesign.units import find_unit

_OCEAN_COLUMNS = {"W": "wavelength", "D": "dark", "R": "reference", "S": "scope", "P": "processed"}
_DARK = r"dark\d*(spectrum|counts)?|background|bkg?|baseline0t?"
_REFERENCE = r"(white)?ref(erence)?\d*(spectrum|counts)?|white|lamp|baseline(100t?)?"
_RAW = r"(sample|scope|raw)(counts)?"
_PROCESSED = r"%|processed|reflect|transm|absorb"
_MODES = {
    TRANSMISSION: r"transm|% ?t\b|^t ?[(/\[]? ?%",
    ABSORBANCE: r"absor|extinct|optical dens|(?<![a-z])(abs|od)(?![a-z])",
    REFLECTION: r"refl|% ?r\b|^r ?[(/\[]? ?%",
}
_MOST_PERCENT = 150  # what lies above this is counts
_NOT_FINITE = r"[iI][nN][fFdD]|∞|#"  # inf, and 1.#INF, -1.#IND or #DIV/0! from Windows
_NO_SPECTRUM = "pixel|index"


class Spectrum(NamedTuple):
    sample: str
    nm: np.ndarray
    values: np.ndarray
    mode: str  # as the file states it, or nothing


def read_spectra(source: Any, reading: Reading) -> list[Spectrum]:
    """A file's only spectrum is named after the file."""
    if isinstance(source, Path) and suffix(source) in ("jdx", "dx", "jcamp", "jcm"):
        spectra = list(_jcamp(source, reading))
    else:
        spectra = reading.table(source, _from_table)
    if not spectra:
        raise InputError("it holds no spectrum, or only dark and reference ones")
    return [spectra[0]._replace(sample=source.stem)] if isinstance(source, Path) and len(spectra) == 1 else spectra


def _from_table(table: Table) -> list[Spectrum]:
    numeric = table.numeric_columns()
    if len(numeric) < 2:
        raise MissingColumn("a spectrum needs a column of wavelengths and one of reflectance")
    is_ocean = numeric[0] == "W" and set(numeric) <= set(_OCEAN_COLUMNS) and len(numeric) > 2
    keys = {c: _OCEAN_COLUMNS[c] if is_ocean else name_key(_without_unit(table.written(c))) for c in numeric}
    axes = _axes(table, numeric)
    # Instruments add lines of text below the numbers.
    rows = np.flatnonzero(np.any([~np.isnan(table.numbers(axis)) for axis in axes], axis=0))
    if not len(rows):
        raise MissingColumn(f"{axes[0]!r} holds no wavelengths")
    if rows[-1] - rows[0] + 1 < len(table):
        table = table.where([rows[0] <= row <= rows[-1] for row in range(len(table))])
    spectra = []
    for axis, following in zip(axes, [*axes[1:], None]):
        own = numeric[numeric.index(axis) : numeric.index(following) if following else None] if axes[1:] else numeric
        columns = [c for c in own if c != axis and not re.fullmatch(_NO_SPECTRUM, keys[c])]
        group, nm = table.repeated.get(axis, ("", ""))[0], table.amounts(axis, WAVELENGTH).values
        if not re.fullmatch(f"{_DARK}|{_REFERENCE}", name_key(group)):
            for column, values in _samples(table, {column: keys[column] for column in columns}).items():
                kept = np.isfinite(nm + values)
                spectra.append(
                    Spectrum(group if group and len(columns) == 1 else column, nm[kept], values[kept], _mode(column))
                )
    table.refuse_problems()
    return spectra


def _mode(label: str) -> str:
    return next((mode for mode, pattern in _MODES.items() if re.search(pattern, label, re.IGNORECASE)), "")


def _without_unit(name: str) -> str:
    return re.sub(r"[(\[].*[)\]]", "", split_header(name)[0])


def _axes(table: Table, numeric: list[str]) -> list[str]:
    """The columns of wavelengths. Several come before their own samples, as a Cary writes them."""
    if chosen := table.chosen(WAVELENGTH):
        return [chosen]
    ranks = {column: WAVELENGTH.rank(re.sub(r"\.\d+$", "", table.written(column))) for column in numeric}
    named = [column for column, rank in ranks.items() if rank is not None and _is_axis(table.numbers(column))]
    if not table.has_header:  # pairs without names show by their wavelengths
        is_paired = len(numeric) % 2 == 0 and all(_is_axis(table.numbers(c), least=100) for c in numeric[::2])
        return numeric[::2] if is_paired else numeric[:1]
    is_apart = all(numeric.index(b) - numeric.index(a) > 1 for a, b in pairwise(named))
    if named and not is_apart:  # nm beside cm⁻¹, say
        return [min(named, key=lambda column: table.unit(column) is not find_unit("nm"))]
    return named or [c for c in numeric if name_key(c) != "pixel"][:1]


def _is_axis(values: np.ndarray, least: float = 0) -> bool:
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    return len(values) > 2 and values.min() >= least and max((steps >= 0).mean(), (steps <= 0).mean()) > 0.99


def _samples(table: Table, keys: dict[str, str]) -> dict[str, np.ndarray]:
    """Without the dark and the reference, which serve only where the instrument has not used them itself."""

    def called(pattern: str) -> list[str]:
        return [column for column, key in keys.items() if re.fullmatch(f"(i|intensity|counts)?(?:{pattern})", key)]

    def values(column: str, role: str) -> np.ndarray:
        cells = table.cells[table.take(column, role)]
        if not any(map("".join(cells).__contains__, "iI∞#")):
            return table.amounts(column).points
        return (
            table.with_column(column, ["" if re.search(_NOT_FINITE, one) else one for one in cells])
            .amounts(column)
            .points
        )

    darks, references = called(_DARK), called(_REFERENCE)
    others = [c for c in keys if c not in (*darks, *references) and WAVELENGTH.rank(c) not in (0, 1, 2)]
    named_raw = called(_RAW) if darks or references else []
    spectra = {column: values(column, column) for column in [c for c in others if c not in named_raw] or others}
    raw = [
        column
        for column, own in spectra.items()
        if references
        and not re.search(_PROCESSED, f"{keys[column]} {column.lower()}")
        and (column in named_raw or (own > _MOST_PERCENT).mean() > 0.1)
    ]
    if not raw:
        return spectra
    dark = values(darks[0], "the dark") if darks else 0
    lamp = values(references[0], "the reference") - dark
    return spectra | {column: 100 * (spectra[column] - dark) / np.where(lamp > 0, lamp, np.nan) for column in raw}


def _jcamp(path: Path, reading: Reading) -> Iterator[Spectrum]:
    """Uncompressed JCAMP-DX, whose blocks may hold the dark and the reference too."""
    for block in re.split(r"(?im)^(?=##TITLE=)", "".join(reading.lines(path))):
        labels = {
            name_key(key): value.split("$$")[0].strip() for key, value in re.findall(r"(?m)^##([^=\n]*)=(.*)", block)
        }
        data = re.search(r"(?im)^##XY(?:POINTS|DATA)=(.*)\n([^#]*)", block)
        if not data or re.search(r"\b(dark|reference) spectrum", labels.get("title", ""), re.IGNORECASE):
            continue
        lines = [re.findall(r"[^\s,;]+", line.split("$$")[0]) for line in data[2].splitlines()]
        numbers = [[to_number(word) for word in line] for line in lines if line]
        if not numbers or any(np.isnan(line).any() for line in numbers):
            raise InputError("compressed JCAMP-DX is not read; export the spectrum as XY pairs or csv")
        x_factor, y_factor, first, last = (
            to_number(labels.get(key, "1")) for key in ("xfactor", "yfactor", "firstx", "lastx")
        )
        if "++" in data[1]:  # each line starts with its first x
            y = np.concatenate([line[1:] for line in numbers])
            x = np.linspace(first, last, len(y))
        else:
            flat = np.concatenate(numbers)
            x, y = x_factor * flat[: len(flat) // 2 * 2 : 2], flat[1::2]
        unit = find_unit(labels.get("xunits", "nm"))
        if not unit or unit.base != WAVELENGTH.unit:
            raise InputError(f"its x axis is in {labels['xunits']}, which is no wavelength")
        yield Spectrum(labels.get("title", ""), unit.to_base(x), y_factor * y, _mode(labels.get("yunits", "")))

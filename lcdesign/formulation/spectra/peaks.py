"""`lcdesign.mixture_peaks`: the reflection band of each spectrum."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose, refuse_rows
from lcdesign.files.folders import files_in
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import to_number
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading, Table
from lcdesign.files.tables.heading import some_of
from lcdesign.formulation.spectra import bands
from lcdesign.formulation.spectra.exports import read_spectra
from lcdesign.quantities import SAMPLE, TEMPERATURE, WAVELENGTH
from lcdesign.results import Result, verb

_NOT_SPECTRA = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf", ".svg", ".html", ".lcd", ".docx", ".zip"}
_DATE = re.compile(r"(?<!\d)(?:20\d\d([-_])\d\d\1\d\d|\d\d([-_])\d\d\2(?:20\d\d))(?!\d)")
_CELSIUS = re.compile(r"(?<![^\s_(=T])(-?\d+(?:[.,]\d+)?) ?(?:°|deg)? ?C(?![^\W_])")
_NO_BAND = bands.Band(np.nan, np.nan, np.nan, np.nan, np.nan)
_ORDER = ("wavelength_nm", "width_nm", "height", "short_edge_nm", "long_edge_nm", "dn_over_n", "second_band_nm")


@verb
def mixture_peaks(
    spectra: Any,
    *,
    components: Sequence[str] = (),
    blends: Any = None,
    low_nm: float = 0.0,
    high_nm: float = np.inf,
    mode: str | None = None,
    polarised: bool = False,
    strict: bool = False,
    **reading: Any,
) -> Result:
    """A row for each spectrum, with its band's centre, edges, height and Δn/n; or the `reason` that it has none.

    Args:
        spectra: Files, folders of them, or a DataFrame.
        components: Read each blend from its sample's name (`20-25-55.txt`), to be ready for `mixture_fit`.
        blends: Or join this table, whose `sample` column holds the names.
        low_nm: Ignore shorter wavelengths.
        high_nm: Ignore longer wavelengths.
        mode: reflection, transmission or absorbance, if the headers and the curves mislead.
        polarised: The light was circularly polarised, so a deep and rounded dip is a band, and no dye's.
        strict: Fail at the first bad spectrum.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> list(lcdesign.mixture_peaks("data/simulated-spectra.csv", components=["A", "B", "C"]))[:4]
        ['A', 'B', 'C', 'file']
    """
    if components and blends is not None:
        raise InputError("give `components` or `blends`, not both")
    if isinstance(spectra, np.ndarray):
        spectra = pd.DataFrame(spectra).rename(columns={0: WAVELENGTH.name}).rename(columns=lambda name: f"{name}")
    reader, is_frame = Reading(**reading), isinstance(spectra, pd.DataFrame | pd.Series)
    if (
        is_frame
        and spectra.index.dtype.kind in "iuf"
        and (spectra.ndim == 1 or all(WAVELENGTH.rank(str(c)) is None for c in spectra))
        and spectra.index.min() >= 100
    ):
        spectra = spectra.rename_axis(spectra.index.name or WAVELENGTH.name)
    sources = [spectra] if is_frame else spectrum_files(spectra)
    rows, readings = [], []
    forced = choose(mode, bands.MODES, "mode") if mode else ""
    for source in sources:
        name = "" if is_frame else source.name
        if not is_frame and isinstance(blends, str | Path) and Path(blends).resolve() == source.resolve():
            continue
        try:
            spectra_read = read_spectra(source, reader)
        except InputError as error:
            rows.append(_failure(name, Path(name).stem, error))
            continue
        for sample, nm, values, stated in spectra_read:
            within = (nm >= low_nm) & (nm <= high_nm)
            try:
                found = bands.find_bands(nm[within], values[within], forced or stated, bool(forced))
            except InputError as error:
                rows.append(_failure(name, sample, error))
                continue
            if not polarised:
                found = found.in_unpolarised_light()
            rows.append({"file": name, "sample": sample, **_columns(found), "status": "ok", "reason": found.verdict})
            readings.append((sample, found))
    table = pd.DataFrame(rows)
    if blends is None and (temperatures := _named_temperatures(table)) is not None:
        table[TEMPERATURE.name] = temperatures
    if blends is not None or components:
        parts = (
            _named_blends(table, listed(components))
            if blends is None
            else reader.table(blends, partial(_listed_blends, table))
        )
        table = beside_input(parts, table)
    notes = reader.notes() if readings else []
    if doubtful := [sample for sample, found in readings if found.may_be_dye]:
        notes.append(
            f"Too deep for a band in unpolarised light, so given no wavelength: {some_of(doubtful)}. "
            "If the light was circularly polarised, set `polarised`."
        )
    return Result([table], notes, "blends.spectra", (readings,), rows="spectra", strict=strict)


def _failure(file: str, sample: str, error: InputError) -> dict[str, Any]:
    reason = " ".join(line.strip() for line in str(error).splitlines()[:3])
    return {"file": file, "sample": sample, **_columns(None), "status": "error", "reason": reason}


def spectrum_files(sources: Any) -> list[Path]:
    return files_in(sources, lambda path: path.suffix.lower() not in _NOT_SPECTRA, "spectra")


def _columns(reading: bands.Reading | None) -> dict[str, Any]:
    main, second = (*(reading.bands if reading else ()), _NO_BAND, _NO_BAND)[:2]
    width = main.long_edge - main.short_edge
    lengths = {
        "wavelength_nm": main.centre,
        "width_nm": main.width,
        "short_edge_nm": main.short_edge,
        "long_edge_nm": main.long_edge,
        "second_band_nm": second.centre,
    }
    columns = {name: round(value, 1) for name, value in lengths.items()}
    columns |= {"height": float(f"{main.height:.4g}"), "dn_over_n": round(width / main.centre, 3)}
    top = "" if np.isnan(main.centre) else "flat" if main.is_flat else "rounded"
    return {name: columns[name] for name in _ORDER} | {"band_top": top, "mode": reading.mode if reading else ""}


def _named_blends(peaks: pd.DataFrame, components: Sequence[str]) -> pd.DataFrame:
    number = r"\d+(?:[.,]\d+)?"
    pattern = re.compile(
        rf"(?<![\d.,])({number})([-_:])" + r"\2".join([f"({number})"] * (len(components) - 1)) + r"(?![\d.,]|\2\d)"
    )
    found = [pattern.search(_DATE.sub(" ", sample)) for sample in peaks["sample"]]
    example = "-".join(["20"] * len(components))
    refuse_rows(
        [
            f"the name {sample!r} needs just {len(components)} parts, like {example}_a; rename it, or use `blends`"
            for sample, match, status in zip(peaks["sample"], found, peaks["status"])
            if not match and status == "ok"
        ]
    )
    parts = [[to_number(part) for part in (m[1], *m.groups()[2:])] if m else [np.nan] * len(components) for m in found]
    return pd.DataFrame(parts, columns=list(components))


def _named_temperatures(peaks: pd.DataFrame) -> list[float] | None:
    """For colour play, where every name has one, as `20-25-55_30C` or `25 °C` do."""
    found = [_CELSIUS.findall(sample) for sample in peaks["sample"]]
    if any(len(own) != 1 and status == "ok" for own, status in zip(found, peaks["status"])) or not any(found):
        return None
    return [to_number(own[0]) if own else np.nan for own in found]


def _listed_blends(peaks: pd.DataFrame, blends: Table) -> pd.DataFrame:
    column = blends.find(SAMPLE) or blends.take(blends.columns[0], SAMPLE.name)
    row_of = {name.casefold(): row for row, name in enumerate(blends.text(column))}
    rows = [row_of.get(s.casefold(), row_of.get(f.casefold())) for s, f in zip(peaks["sample"], peaks["file"])]
    absent = [
        sample for sample, row, status in zip(peaks["sample"], rows, peaks["status"]) if row is None and status == "ok"
    ]
    refuse_rows([f"the column {column!r} of the blends lacks {sample!r}" for sample in absent])
    blends.roles.update({other: other for other in blends.columns if other != column})
    others = blends.frame().drop(columns=column, errors="ignore")  # the names may be a DataFrame's index
    return others.reset_index(drop=True).reindex(rows).reset_index(drop=True)

"""`lcdesign.mixture_peaks`: the reflection band of each spectrum."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage, signal

from lcdesign.errors import InputError, refuse_rows
from lcdesign.files.folders import files_in
from lcdesign.files.inputs import listed
from lcdesign.files.numbers import to_number
from lcdesign.files.records import beside_input
from lcdesign.files.tables import Reading, Table
from lcdesign.formulation.spectra.exports import read_spectra
from lcdesign.quantities import SAMPLE, WAVELENGTH
from lcdesign.results import Result, verb

_STEP_NM = 0.5
_NARROWEST_NM = 5.0  # a cholesteric band is 15 nm wide or more; anything this narrow is a spike or a lamp line
_NOT_SPECTRA = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf", ".svg", ".html", ".lcd", ".docx", ".zip"}
_DATE = re.compile(r"(?<!\d)(?:20\d\d([-_])\d\d\1\d\d|\d\d([-_])\d\d\2(?:20\d\d))(?!\d)")
_NO_PEAK = {"wavelength_nm": np.nan, "width_nm": np.nan, "height": np.nan}


@verb
def mixture_peaks(
    spectra: Any,
    *,
    components: Sequence[str] = (),
    blends: Any = None,
    low_nm: float = 0.0,
    high_nm: float = np.inf,
    strict: bool = False,
    **reading: Any,
) -> Result:
    """A row for each spectrum, with its peak and full width at half height.

    Args:
        spectra: Files, folders of them, or a DataFrame.
        components: Read each blend from its sample's name (`20-25-55.txt`), to be ready for `mixture_fit`.
        blends: Or join this table, whose `sample` column holds the names.
        low_nm: Ignore shorter wavelengths.
        high_nm: Ignore longer wavelengths.
        strict: Fail at the first bad spectrum.
        **reading: `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> list(lcdesign.mixture_peaks("data/simulated-spectra.csv", components=["A", "B", "C"]))[:4]
        ['A', 'B', 'C', 'file']
    """
    if components and blends is not None:
        raise InputError("give `components` or `blends`, not both")
    reader, is_frame = Reading(**reading), isinstance(spectra, pd.DataFrame | pd.Series)
    if (
        is_frame
        and spectra.index.dtype.kind in "iuf"
        and (spectra.ndim == 1 or all(WAVELENGTH.rank(str(c)) is None for c in spectra))
        and spectra.index.min() >= 100
    ):
        spectra = spectra.rename_axis(spectra.index.name or WAVELENGTH.name)
    sources = [spectra] if is_frame else spectrum_files(spectra)
    rows = []
    for source in sources:
        name = "" if is_frame else source.name
        if not is_frame and isinstance(blends, str | Path) and Path(blends).resolve() == source.resolve():
            continue
        try:
            for sample, nm, values in read_spectra(source, reader):
                within = (nm >= low_nm) & (nm <= high_nm)
                peak = find_band(nm[within], values[within])
                verdict = {"status": "ok", "reason": "" if peak else "no peak"}
                rows.append({"file": name, "sample": sample, **(peak or _NO_PEAK), **verdict})
        except InputError as error:
            reason = " ".join(line.strip() for line in str(error).splitlines()[:3])
            rows.append({"file": name, "sample": Path(name).stem, **_NO_PEAK, "status": "error", "reason": reason})
    table = pd.DataFrame(rows)
    if blends is not None or components:
        parts = (
            _named_blends(table, listed(components))
            if blends is None
            else reader.table(blends, partial(_listed_blends, table))
        )
        table = beside_input(parts, table)
    return Result([table], reader.notes() if (table["status"] == "ok").any() else [], rows="spectra", strict=strict)


def spectrum_files(sources: Any) -> list[Path]:
    return files_in(sources, lambda path: path.suffix.lower() not in _NOT_SPECTRA, "spectra")


def find_band(nm: np.ndarray, values: np.ndarray) -> dict[str, float] | None:
    """The most prominent band that stands clear of the noise around it."""
    if len(set(nm)) < 12:
        raise InputError("a spectrum needs at least 12 wavelengths")
    order = np.argsort(nm, kind="stable")
    nm, values = nm[order], values[order]
    pixel = np.ptp(nm) / (len(nm) - 1)

    def pixels(width_nm: float, least: int) -> int:
        return max(least, int(width_nm / pixel) | 1)

    despiked = ndimage.median_filter(values, pixels(_NARROWEST_NM, 3 if pixel > 3 else 5), mode="mirror")
    # Instruments smooth over neighbouring pixels, so noise is measured against a curve some nm wide.
    trend = signal.savgol_filter(despiked, min(pixels(15, 7), (len(nm) - 1) | 1), 2)
    noise = 1.5 * ndimage.median_filter(np.abs(values - trend), pixels(40, 15), mode="mirror")
    grid = np.arange(nm[0], nm[-1], _STEP_NM)
    curve = ndimage.gaussian_filter1d(np.interp(grid, nm, despiked), 2 / _STEP_NM, mode="nearest")
    noise = np.interp(grid, nm, noise)
    # The detector's blind ends are far noisier than its middle.
    quiet = np.flatnonzero(noise <= 4 * np.median(noise) + 0.002 * np.ptp(np.quantile(curve, [0.1, 0.9])))
    grid, curve, noise = (array[quiet[0] : quiet[-1] + 1] for array in (grid, curve, noise))
    peaks, found = signal.find_peaks(curve, prominence=0.05 * abs(np.median(curve)), width=_NARROWEST_NM / _STEP_NM)
    clear = found["prominences"] > 6 * np.maximum(noise[peaks], np.median(noise))
    if not clear.any():
        return None
    best = np.argmax(found["prominences"] * clear)
    # The middle of the band's top is steadier than its highest point, above all where the top is flat.
    _, _, left, right = signal.peak_widths(curve, peaks[best : best + 1], rel_height=0.25)
    return {
        "wavelength_nm": round(grid[0] + _STEP_NM * (left[0] + right[0]) / 2, 1),
        "width_nm": round(_STEP_NM * found["widths"][best], 1),
        "height": float(f"{found['prominences'][best]:.4g}"),
    }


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

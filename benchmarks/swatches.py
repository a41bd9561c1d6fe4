"""The swatches that the shipped colour model holds, from the CIE's tables. They depend on no data.

A test checks that the two agree. `python -m benchmarks.swatches` writes them into the model again.
"""

import math
from dataclasses import replace

import numpy as np

from lcdesign.files.modelfile import FITTED
from lcdesign.formulation.colour import EDGES_NM
from lcdesign.formulation.models.model import SHIPPED, MixtureModel
from lcdesign.threads import no_warnings

_RELATIVE_BAND_WIDTH = 0.05  # Δλ/λ = Δn/n


def swatch_table() -> np.ndarray:
    """sRGB bytes for each visible nm: a reflection band in daylight, as the CIE 1931 observer sees it."""
    with no_warnings(), np.printoptions():  # the import changes how NumPy prints numbers
        import colour as colour_science

    nm = np.arange(360, 781)
    observer = colour_science.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][nm]
    daylight = colour_science.SDS_ILLUMINANTS["D65"][nm]
    peaks = np.arange(EDGES_NM[0], EDGES_NM[-1])[:, None]
    bands = np.exp(-4 * math.log(2) * ((nm - peaks) / (_RELATIVE_BAND_WIDTH * peaks)) ** 2)
    linear = colour_science.XYZ_to_sRGB((bands * daylight) @ observer, apply_cctf_encoding=False).clip(0)
    strongest = linear.max(axis=1, keepdims=True)
    # Full brightness in mid-spectrum, dimming towards the ends but keeping the hue legible.
    brightness = (3 * strongest / strongest.max()).clip(0, 1) ** 0.5 * 0.85 + 0.05
    return (255 * colour_science.cctf_encoding(linear / strongest * brightness)).round().astype(np.uint8)


if __name__ == "__main__":
    replace(MixtureModel.load(SHIPPED), swatches=swatch_table()).save(FITTED / f"{SHIPPED}.lcd")

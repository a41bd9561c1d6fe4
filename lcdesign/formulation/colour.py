"""From wavelength to colour name, swatch, pitch and viewing angle."""

import math

import numpy as np

from lcdesign.errors import InputError

# ISO 21348.
NAMES = ("ultraviolet", "violet", "blue", "green", "yellow", "orange", "red", "infrared")
EDGES_NM = np.array([360, 450, 500, 570, 591, 610, 760])
VISIBLE = NAMES[1:-1]
OUT_OF_RANGE, UNKNOWN = "out of range", "unknown"
CLASSES = (*VISIBLE, OUT_OF_RANGE)
REFRACTIVE_INDEX = 1.5
_RELATIVE_BAND_WIDTH = 0.05  # Δλ/λ = Δn/n
_BAND_OF_NM = np.searchsorted(EDGES_NM, np.arange(EDGES_NM[-1] + 1), side="right")


def whole_nm(wavelength_nm: np.ndarray) -> np.ndarray:
    """For look-up tables, which end at the infrared."""
    return np.fmin(np.fmax(wavelength_nm, 0), EDGES_NM[-1]).astype(np.intp)


def band(wavelength_nm: np.ndarray) -> np.ndarray:
    """Indices into NAMES."""
    return _BAND_OF_NM[whole_nm(wavelength_nm)]


def colour_class(wavelength_nm: np.ndarray) -> np.ndarray:
    """Indices into CLASSES. No peak is out of range."""
    return np.array([6, 0, 1, 2, 3, 4, 5, 6])[band(wavelength_nm)]


def span_name(low: int, high: int) -> str:
    return NAMES[low] if low >= high else f"{NAMES[low]}{'/' if high == low + 1 else ' to '}{NAMES[high]}"


def typical_nm(name: str) -> float:
    """The middle of a colour's range, within what the eye sees well."""
    index = VISIBLE.index(name)
    return float(max(EDGES_NM[index], 400) + min(EDGES_NM[index + 1], 700)) / 2


def oblique_factor(angle_deg: float, refractive_index: float) -> float:
    """Bragg's law with refraction, for a viewing angle in air."""
    if not abs(angle_deg) < 90:
        raise InputError("the viewing angle is measured from the normal, and must be below 90°")
    if not 1 <= refractive_index <= 3:
        raise InputError("the refractive index must lie between 1 and 3")
    return math.cos(math.asin(math.sin(math.radians(angle_deg)) / refractive_index))


def swatch_table() -> np.ndarray:
    """sRGB bytes for each visible nm: a reflection band in daylight, as the CIE 1931 observer sees it."""
    from lcdesign.threads import no_warnings

    with no_warnings(), np.printoptions():  # the import changes how NumPy prints numbers
        try:
            import colour as colour_science
        except ImportError as error:
            raise InputError("this refit needs colour-science, which exists for Python 3.11 to 3.14 only") from error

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

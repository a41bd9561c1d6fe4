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

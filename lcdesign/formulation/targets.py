"""The wavelength that a target means: a number, a colour's name, or a hex colour."""

import colorsys
import re

import numpy as np

from lcdesign.errors import InputError, choose
from lcdesign.files.amounts import typed_value
from lcdesign.formulation import colour
from lcdesign.formulation.prediction import swatch_codes
from lcdesign.quantities import WAVELENGTH

_REACH_NM = 1.5
_PALEST, _FURTHEST_HUE = 0.15, 25  # a saturation, and degrees round the wheel


def _hsv(text: str) -> tuple[float, float, float]:
    digits = text.lstrip("#")
    return colorsys.rgb_to_hsv(
        *np.frombuffer(bytes.fromhex(digits if digits[3:] else "".join(2 * d for d in digits)), np.uint8) / 255
    )


def of_hex(text: str) -> tuple[float, str]:
    """The wavelength whose swatch has the nearest hue, and that swatch. Brightness settles a tie."""
    codes, hexes = swatch_codes()
    nm = np.flatnonzero(codes >= 0)
    (hue, saturation, value), swatches = _hsv(text), np.array([_hsv(hexes[code]) for code in codes[nm]])
    turn = 360 * np.abs((swatches[:, 0] - hue + 0.5) % 1 - 0.5)
    if saturation < _PALEST or value < 0.05 or turn.min() > _FURTHEST_HUE:
        raise InputError(f"{text} is a white, grey or purple, which no single band reflects")
    # The eye hardly sees the far ends, whose dim swatches serve only for themselves.
    is_dim = ((nm < 400) | (nm > 700)) & (swatches != (hue, saturation, value)).any(axis=1)
    distance = (turn + np.abs(swatches[:, 2] - value) + 10 * is_dim).round(9)
    nearest = nm[distance == distance.min()]
    best = int(nearest[len(nearest) // 2])
    return best + 0.5, hexes[codes[best]]


def wanted_nm(target: float | str, least: float = 0, most: float = np.inf) -> tuple[float, list[str]]:
    """It must lie between `least` and `most`. Also gives a note on how a hex colour was read."""
    text, notes = str(target).strip(), []
    if re.fullmatch(r"#[0-9a-fA-F]{3}|#?[0-9a-fA-F]{6}", text) and not re.fullmatch(r"\d*e\d|[1-9]\d*", text):
        wanted, swatch = of_hex(text)
        notes.append(f"{text} is nearest in hue to {wanted:.0f} nm, which looks like {swatch}.")
    elif np.isnan(wanted := typed_value(target, WAVELENGTH)):
        if any(map(str.isdigit, text)) or "#" in text:
            raise InputError(
                f"the target is one wavelength, such as 550, a colour's name or #00a0ff; {target!r} is none"
            )
        name = choose({"purple": "violet"}.get(text.lower(), text), colour.NAMES, "colour")
        edges = [0, *colour.EDGES_NM, np.inf]
        low, high = max(edges[colour.NAMES.index(name)], least), min(edges[colour.NAMES.index(name) + 1], most)
        typical = colour.typical_nm(name) if name in colour.VISIBLE else np.nan
        wanted = typical if low <= typical <= high else (low + high) / 2 if low < high else np.nan
        if not least > 0 and name not in colour.VISIBLE:
            raise InputError(f"give a wavelength for the {name}")
    if not least - _REACH_NM <= wanted <= most + _REACH_NM:
        span = colour.span_name(*colour.band(np.array([least, most])))
        raise InputError(f"{target} is out of reach; these blends reflect from {least:.0f} to {most:.0f} nm ({span})")
    return wanted, notes

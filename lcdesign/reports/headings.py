"""Our columns' names, in words."""

import re

from lcdesign.phases import KINDS
from lcdesign.quantities import OF_COMPOUNDS

_WORDS = {
    "p_lc": "Chance of a mesophase", "p_goal": "Chance of the goal", "p_monotropic": "Chance of monotropy",
    "in_domain": "In the domain", "delta_eps": "Δε", "range_c": "Mesophase range, °C", "mol_percent": "mol%",
    "wt_percent": "wt%", "grams": "Grams", "smiles": "SMILES", "canonical_smiles": "Standard SMILES",
    "htp_per_um": "Twisting power, 1/µm", "target_nm": "Target, nm", "percent": "Amount, %", "pitch_nm": "Pitch, nm",
    "from_percent": "Measured from, %", "to_percent": "To, %", "color": "Colour", "hex": "Swatch",
    "wavelength_nm": "Wavelength, nm", "width_nm": "Width, nm", "short_edge_nm": "Short edge, nm", "dn_over_n": "Δn/n",
    "long_edge_nm": "Long edge, nm", "second_band_nm": "Second band, nm",
    "title": "Run", **dict.fromkeys(("heating_uncertainty", "cooling_uncertainty", "hysteresis_uncertainty"), "±"),
    "lc": "Mesogen", "std_error": "Standard error", "p_value": "p", "left_out_rmse": "Left-out RMSE", "f": "F",
    "replaced_by": "Set against", "novelty": "Known or new", "measured_lc": "Measured to be a mesogen",
    **{f"p_{kind}": f"Chance of {one.words}" for kind, one in KINDS.items()},
    **{name: f"{one.label}, {one.unit}" for name, one in OF_COMPOUNDS.items() if one.unit},
    **{
        name: name.replace("_", " ").capitalize()
        for name in (
            "verdict", "phases", "family", "shape", "similarity", "caveats", "reason", "part", "kind", "name", "source",
            "misses", "pick", "change", "made_from", "note", "mixture", "file", "sample", "height", "mode", "status",
            "onset", "end", "order", "temperature", "uncertainty", "dark_before", "dark_after", "seen_in", "runs",
            "heating", "cooling", "hysteresis", "dopant", "handedness", "measurements", "blend", "row", "term",
            "coefficient", "sum_of_squares", "mean_square", "measured", "fitted", "left_out", "model", "folds", "kept",
            "left_out_accuracy", "warning", "caution",
        )
    },
}  # fmt: skip
_BEFORE = {
    "measured": "Measured",
    "delta": "Change in",
    "eutectic": "Eutectic's",
    "recipe": "Recipe's",
    "component": "Own",
}


def heading(name: str) -> str:
    """A name that is not ours stays as it is."""
    if name in _WORDS:
        return _WORDS[name]
    before, _, rest = name.partition("_")
    if before in _BEFORE and rest in _WORDS:
        return f"{_BEFORE[before]} {re.sub('^[A-Z](?=[a-z])', lambda found: found[0].lower(), _WORDS[rest])}"
    if (stem := name.removesuffix("_from")) in _WORDS:
        return f"{_WORDS[stem].partition(',')[0]} is"
    if found := re.fullmatch("(.+)_(percent|g)", name):
        return f"{found[1]}, {'%' if found[2] == 'percent' else 'g'}"
    return name

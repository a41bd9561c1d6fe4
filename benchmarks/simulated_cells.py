"""Simulated spectra of planar cholesteric cells, and how well their bands are found. None is a measurement."""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from benchmarks import markdown
from lcdesign.formulation.spectra.bands import ABSORBANCE, MODES, REFLECTION, RUNS_OFF, find_bands

# Seeds below 10,000 served to build the method.
FRESH = 20_270_000


class Cell(NamedTuple):
    nm: np.ndarray
    values: np.ndarray
    mode: str
    centre: float  # NaN without a band
    width: float  # Δn times the pitch
    turns: float  # the coupling over the thickness; above 2 the band is flat-topped


def bragg(nm: np.ndarray, centre: float, ratio: float, index: float, thickness_nm: float) -> np.ndarray:
    """The reflectance for light of the helix's hand, from de Vries's exact dispersion, in a matched medium."""
    pitch, ordinary, extraordinary = centre / index, index * (1 - ratio / 2), index * (1 + ratio / 2)
    mean, half = (extraordinary**2 + ordinary**2) / 2, (extraordinary**2 - ordinary**2) / 2
    twist, k = 2 * np.pi / pitch, 2 * np.pi / nm
    wave = np.sqrt(mean * k**2 + twist**2 - k * np.sqrt(4 * mean * twist**2 + half**2 * k**2) + 0j)
    coupling = (half * k / 2 / mean**0.5 * np.abs(np.sin(wave * thickness_nm) / wave)) ** 2
    return coupling / (1 + coupling)


def cell(seed: int, band: str = "inside") -> Cell:
    """`band` is inside the range, cut by one of its ends, or none."""
    rng = np.random.default_rng(seed)
    low, high = rng.uniform(330, 400), rng.uniform(800, 1000)
    ratio, index = np.exp(rng.uniform(np.log(0.025), np.log(0.18))), rng.uniform(1.5, 1.65)
    thickness = 1000 * np.exp(rng.uniform(np.log(3), np.log(50)))
    centre = high * rng.uniform(1 - ratio / 4, 1 + ratio / 4) if band == "cut" else rng.uniform(450, 720)
    fine = np.arange(low - 30, high + 30, 0.1)
    reflected = bragg(fine, centre, ratio, index, thickness) / 2 * (band != "none")
    glass = rng.uniform(0.04, 0.09) + rng.choice([0, 0.005, 0.02]) * np.cos(
        4 * np.pi * index * thickness / fine + rng.uniform(0, 7)
    )
    passed = (1 - rng.uniform(0, 0.15) * (450 / fine) ** 3) * (1 - glass)
    mode = str(rng.choice(MODES))
    ultraviolet = 1 / (1 + np.exp((rng.uniform(300, 365) - fine) / rng.uniform(5, 14)))
    light = glass + passed * reflected if mode == REFLECTION else passed * ultraviolet * (1 - reflected)
    nm = np.arange(low, high, rng.choice([0.2, 0.35, 0.5, 1, 2]))
    values = np.interp(nm, fine, gaussian_filter1d(light, rng.uniform(0.5, 8) / 2.355 / 0.1))
    scatter = np.exp(rng.uniform(np.log(0.0005), np.log(0.015)))
    blind = rng.choice([0, 1]) * 60 * (np.exp((low - nm) / 8) + np.exp((nm - high) / 15) * (band != "cut"))
    values = values + rng.normal(size=len(nm)) * scatter * (1 + blind)
    values[rng.integers(len(nm), size=rng.choice([0, 0, 2]))] = 2  # hot pixels
    values = -np.log10(values.clip(1e-3)) if mode == ABSORBANCE else values * rng.choice([1, 100])
    turns = np.pi * ratio * index * thickness / centre
    return Cell(nm, values, mode, np.nan if band == "none" else centre, ratio * centre, turns)


def trials(seeds: range, band: str) -> pd.DataFrame:
    """Every other spectrum comes without a word on its mode, unless it is an absorbance."""
    rows = []
    for seed in seeds:
        one = cell(seed, band)
        found = find_bands(one.nm, one.values, one.mode if seed % 2 or one.mode == ABSORBANCE else "")
        main = found.bands[0] if found.bands else [np.nan] * 3
        errors = {"miss": abs(main[0] - one.centre), "width": (main[2] - main[1]) / one.width}
        rows.append({"seed": seed, "verdict": found.verdict, "bands": len(found.bands), "turns": one.turns, **errors})
    return pd.DataFrame(rows)


def main() -> None:
    start = int(sys.argv[1]) if sys.argv[1:] else FRESH
    inside, none, cut = (trials(range(start, start + 500), band) for band in ("inside", "none", "cut"))
    flat = inside.query("turns > 4")["width"]
    figures = {
        "Centres within 3 nm": f"{(inside['miss'] <= 3).mean():.1%}",
        "Median miss, nm": f"{inside['miss'].median():.2f}",
        "Δn/n over the truth, for four flat tops in five": "{:.2f} to {:.2f}".format(*flat.quantile([0.1, 0.9])),
        "A false second band": f"{(inside['bands'] > 1).mean():.1%}",
        "Bandless spectra given a peak": f"{(none['verdict'] == '').mean():.1%}",
        'Bandless spectra said to "run off"': f"{(none['verdict'] == RUNS_OFF).mean():.1%}",
        'Bands at the end of the range said to "run off"': f"{(cut['verdict'] == RUNS_OFF).mean():.1%}",
        "Those given a centre over 10 nm out": f"{(cut['miss'] > 10).mean():.1%}",
    }
    print(markdown([{"On 500 simulated cells of each kind": name, "": value} for name, value in figures.items()]))


if __name__ == "__main__":
    main()

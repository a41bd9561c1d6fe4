"""Simulated micrographs: a lattice nematic between crossed polarisers. No measurement is involved.

The in-plane director relaxes from a random start by the Lebwohl–Lasher interaction, which leaves a schlieren
texture. Maier–Saupe theory gives the order parameter, and with it the retardation and the first-order clearing
point. The director flickers with a variance of T / K, where K ∝ S². In the smectic, the layers quench the flicker
and break the texture into fans.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

_COSINES = np.linspace(0, 1, 400)
_LEGENDRE = 1.5 * _COSINES**2 - 0.5
_WAVELENGTHS_NM = np.array([610.0, 545.0, 460.0])


def order_parameter(celsius: float, clearing_c: float) -> float:
    if celsius > clearing_c:
        return 0.0
    coupling, order = 4.541 * (clearing_c + 273.15) / (celsius + 273.15), 0.8
    for _ in range(200):
        weights = np.exp(coupling * order * _LEGENDRE)
        order = np.trapezoid(weights * _LEGENDRE) / np.trapezoid(weights)
    return float(order)


def schlieren(size: int, rng: np.random.Generator) -> np.ndarray:
    """Each site turns to the mean field of its neighbours; n and −n are the same, hence the doubled angle."""
    doubled = np.exp(2j * np.pi * rng.random((size, size)))
    for _ in range(60):
        field = doubled + sum(np.roll(doubled, shift, axis) for shift in (1, -1) for axis in (0, 1))
        doubled = field / np.abs(field)
    return np.angle(doubled) / 2


def fans(size: int, rng: np.random.Generator) -> np.ndarray:
    """Layers curve round focal points, so the director points away from the nearest."""
    sites = np.indices((size, size)).reshape(2, -1).T
    foci = rng.uniform(0, size, (max(size * size // 400, 3), 2))
    away = sites - foci[KDTree(foci).query(sites)[1]]
    return np.arctan2(*away.T).reshape(size, size)


def frames(
    temperatures: np.ndarray,
    clearing_c: float,
    smectic_c: float = -np.inf,
    *,
    size: int = 96,
    noise: float = 2.0,
    lamp_drift: float = 0.2,
    fan_share: float = 0.15,
    seed: int = 0,
) -> Iterator[np.ndarray]:
    """RGB frames. Only `fan_share` of the field turns to fans, so the smectic transition is a subtle one."""
    rng = np.random.default_rng(seed)
    nematic, blotches = schlieren(size, rng), gaussian_filter(rng.normal(size=(size, size)), 8)
    smectic = np.where(blotches > np.quantile(blotches, 1 - fan_share), fans(size, rng), nematic)
    path_nm = rng.uniform(450, 650) * (1 + 0.1 * np.linspace(-1, 1, size))  # a slightly wedged cell
    for celsius, lamp in zip(temperatures, np.linspace(1, 1 - lamp_drift, len(temperatures))):
        order, is_smectic = order_parameter(celsius, clearing_c), celsius < smectic_c
        flicker = (0.01 if is_smectic else 0.05) * ((celsius + 273.15) / 300) ** 0.5 / max(order, 0.1)
        director = (smectic if is_smectic else nematic) + 3.5 * flicker * gaussian_filter(
            rng.normal(size=(size, size)), 1
        )
        light = np.sin(2 * director)[..., None] ** 2 * np.sin(np.pi * order * path_nm[:, None] / _WAVELENGTHS_NM) ** 2
        counts = 8 + 230 * lamp * gaussian_filter(light, (0.7, 0.7, 0)) + rng.normal(0, noise, light.shape)
        yield counts.round().clip(0, 255).astype(np.uint8)


def write_run(
    folder: Path, temperatures: np.ndarray, *transitions: float, suffix: str = "png", **options: float
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for celsius, pixels in zip(temperatures, frames(temperatures, *transitions, **options)):
        Image.fromarray(pixels).save(folder / f"{celsius:.2f}C.{suffix}", quality=90)
    return folder

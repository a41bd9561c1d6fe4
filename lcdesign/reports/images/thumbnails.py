"""Small copies of micrographs."""

import numpy as np

from lcdesign.textures.frames import Frame, resized


def thumbnail(frame: Frame, side: int, full_scale: float = 0) -> np.ndarray:
    return shown(frame.pixels(), side, full_scale)


def shown(pixels: np.ndarray, side: int, full_scale: float = 0) -> np.ndarray:
    """RGB bytes. Deeper images are stretched to the `full_scale` of their run, or else to their brightest pixel."""
    full_scale = 255 if pixels.dtype == np.uint8 else full_scale or max(float(pixels.max()), 1e-12)
    pixels = np.atleast_3d(pixels)
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
    height, width = (max(1, round(length * side / max(pixels.shape[:2]))) for length in pixels.shape[:2])
    return (resized(pixels, height, width) * (255 / full_scale)).clip(0, 255).astype(np.uint8)

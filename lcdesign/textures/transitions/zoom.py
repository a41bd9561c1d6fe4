"""Whether one frame is a magnified part of another, as after a change of objective."""

import numpy as np
from scipy import fft, ndimage

from lcdesign.textures.frames import resized

_MAGNIFICATIONS = np.geomspace(1.15, 5.3, 52)  # 3% apart; beyond them too few pixels are left to compare
_LEAST_SIDE = 12
_OFF_CENTRE = 0.12  # of the field; a turret's objectives are never quite parcentric
_LEAST_CORRELATION, _LEAST_SIGNIFICANCE = 0.5, 16.0  # the second is the correlation times the root of the pixels


def is_zoomed(first: np.ndarray, second: np.ndarray) -> bool:
    """Either way round."""
    one, other = first.mean(axis=2), second.mean(axis=2)
    if one.shape != other.shape:
        return False
    # Long streaks and straight edges fit at any magnification, so one must fit much better than none.
    least = max(_LEAST_CORRELATION, _best_correlation(_detail(one), _detail(other)) + 0.2)
    return _holds(one, other, least) or _holds(other, one, least)


def _holds(wide: np.ndarray, close: np.ndarray, least: float) -> bool:
    scene = _detail(wide)
    for magnification in _MAGNIFICATIONS:
        height, width = (round(side / magnification) for side in close.shape)
        if min(height, width) < _LEAST_SIDE:
            break
        correlation = _best_correlation(scene, _detail(resized(close, height, width)))
        if correlation > max(least, _LEAST_SIGNIFICANCE / (height * width) ** 0.5):
            return True
    return False


def _detail(grey: np.ndarray) -> np.ndarray:
    """At an even contrast, so that no single bright speck makes a match."""
    detail = ndimage.gaussian_filter(grey, 0.7) - ndimage.gaussian_filter(grey, 2.5)
    return np.tanh(detail / (2 * detail.std() + 1e-12))


def _best_correlation(scene: np.ndarray, part: np.ndarray) -> float:
    """Of the part with the scene, anywhere near its middle."""
    margins = [max((whole - own) // 2 - round(_OFF_CENTRE * whole), 0) for whole, own in zip(scene.shape, part.shape)]
    middle = scene[margins[0] : len(scene) - margins[0], margins[1] : scene.shape[1] - margins[1]]
    shape = [fft.next_fast_len(side, real=True) for side in middle.shape]
    places = tuple(slice(whole - own + 1) for whole, own in zip(middle.shape, part.shape))

    def slid(under: np.ndarray, over: np.ndarray) -> np.ndarray:
        return fft.irfft2(fft.rfft2(under, shape) * fft.rfft2(over, shape).conj(), shape)[places]

    energies = slid(middle**2, np.ones_like(part)).clip(1e-6) * (part**2).sum()
    return float((slid(middle, part) / np.sqrt(energies + 1e-12)).max())

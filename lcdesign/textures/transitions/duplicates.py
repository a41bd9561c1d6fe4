"""Videos that hold each picture for several frames, because the camera was slower than the recorder."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lcdesign.textures import light
from lcdesign.textures.frames import Frame
from lcdesign.textures.runs.ordering import by_origin
from lcdesign.textures.transitions.looks import Look

_LARGE = 0.15  # of the video's largest change
_LONGEST_HOLD, _LEAST_PICTURES = 31, 16


class Changes:
    """How far each frame is from the one before, in a copy too coarse for compression to show."""

    def __init__(self) -> None:
        self._sizes: list[float] = []
        self._last = np.zeros(0)

    def add(self, frame: Frame, look: Look | None) -> None:
        own = light.shrunk(look.views[0], 3) * look.scales[0] if look and frame.in_stack else np.zeros(0)
        follows = frame.index and own.size and own.shape == self._last.shape
        self._sizes.append(float(np.abs(own - self._last).mean()) if follows else 0.0)
        self._last = own

    def new_pictures(self, frames: Sequence[Frame]) -> tuple[np.ndarray, list[str]]:
        """Whether each frame is one; and a remark on each video where some are not."""
        is_new, sizes, notes = np.ones(len(frames), dtype=bool), np.array(self._sizes), []
        for path, rows in by_origin(frames).items():
            is_new[rows] = _on_the_beat(sizes[rows])
            if not is_new[rows].all():
                notes.append(f"{path.name} repeats its pictures, so 1 frame in {1 / is_new[rows].mean():.2g} was used.")
        return is_new, notes


def _on_the_beat(sizes: np.ndarray) -> np.ndarray:
    """Where little happens, a new picture looks like a copy. So the large changes set the beat for all."""
    large = np.flatnonzero(sizes > _LARGE * sizes.max())
    gaps = np.diff(large)
    shortest = gaps.min(initial=len(sizes))
    beats = gaps[gaps <= shortest + 1]
    if len(beats) < 3 or not 2 <= shortest <= min(_LONGEST_HOLD, len(sizes) / _LEAST_PICTURES):
        return np.ones(len(sizes), dtype=bool)
    beat = beats.mean()
    places = [np.arange(large[0], -0.5, -beat), np.arange(large[-1], len(sizes) - 0.5, beat)]
    places += [np.linspace(first, last, round((last - first) / beat) + 1) for first, last in pairwise(large)]
    return np.isin(np.arange(len(sizes)), np.concatenate(places).round())

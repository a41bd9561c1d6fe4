"""The frames of one run, in order of rising temperature, and what can be asked of them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lcdesign.textures import light
from lcdesign.textures.transitions.likeness import Likeness, Picture, compare
from lcdesign.textures.transitions.looks import Album, Look, Page
from lcdesign.textures.transitions.zoom import is_zoomed


class Reel:
    def __init__(self, looks: Sequence[Look], pages: Sequence[Page], album: Album) -> None:
        self.metrics, self.colours, self.brightest = (
            np.array([getattr(look, name) for look in looks]) for name in ("metrics", "colour", "brightest")
        )
        common = min(len(look.patterns) for look in looks)
        self.patterns = np.array([look.patterns[:common] for look in looks])
        # A camera's black is not zero, and shows where a whole frame is blank at the run's lowest level.
        black = min(look.darkest for look in looks)
        if self.brightest.min() - black >= 0.15 * (self.brightest.max() - black):
            black = 0.0
        self.full_scale = 255.0 if looks[0].least_top else max(self.brightest.max(), 1e-12)
        self.brightest -= black
        self.top = max(self.brightest.max(), looks[0].least_top, 1e-12)
        self.view_count = min(len(page.shapes) for page in pages)
        self.dark_area = lambda frame: light.dark_area(album.view(pages[frame]) - black, self.top)
        self.dark = np.array([self.dark_area(frame).mean() for frame in range(len(pages))])
        self.lifted: list[int] = []  # the frames from which automatic exposure has been undone in `dark`
        self._view = lambda frame: album.view(pages[frame])
        self.picture = lru_cache(maxsize=16)(lambda frame, which=0: Picture(album.view(pages[frame], which)))

    def __len__(self) -> int:
        return len(self.dark)

    def likeness(self, first: int, second: int, which: int = 0, refocuses: bool = True) -> Likeness:
        return compare(self.picture(first, which), self.picture(second, which), refocuses)

    def is_zoomed(self, first: int, second: int) -> bool:
        return is_zoomed(self._view(first), self._view(second))

    def detail(self, frame: int) -> float:
        """The mean step between neighbouring places, too coarse for noise to count."""
        return float(np.abs(np.diff(light.strongest(light.shrunk(self._view(frame), 4)))).mean())

    def log_colours(self) -> np.ndarray:
        return np.log(self.colours.clip(0) / self.full_scale + 0.01)

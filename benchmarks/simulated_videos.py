"""Simulated hot-stage videos with a real one's nuisances. No measurement is involved.

Every run has a colour that drifts, a texture that wanders, a creeping stage and focus, noise and uneven compression.
Each then gets one `story`: a transition, or a disturbance that is none.
"""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

TRANSITIONS = ("clearing", "slow growth", "front", "continuous", "front and clearing")
DISTURBANCES = ("nothing", "exposure", "focus", "stage", "compression", "coarsening")
TEXTURES = ("schlieren", "fans", "stripes", "grains")
_SHAPE, _MARGIN = (144, 224), 40
_FIELD = (_SHAPE[0] + 2 * _MARGIN, _SHAPE[1] + 2 * _MARGIN)
_WAVELENGTHS_NM = np.array([[590.0, 610, 640], [520, 545, 570], [440, 460, 485]])  # three for each channel


def _smooth(rng: np.random.Generator, length: float) -> np.ndarray:
    field = ndimage.gaussian_filter(rng.normal(size=_FIELD), length, mode="wrap")
    return (field - field.mean()) / field.std()


def _wander(rng: np.random.Generator, count: int) -> np.ndarray:
    """A smooth random course, with a spread of 1."""
    course = ndimage.gaussian_filter1d(rng.normal(size=count).cumsum(), rng.uniform(0.5, 3))
    return (course - course[0]) / course.std()


def _texture(kind: str, rng: np.random.Generator, coarsens: bool = False) -> Callable[[float], np.ndarray]:
    """The share of light that each place passes, at a time from 0 to 1."""
    pace, length = rng.choice([0, 0.3, 1, 3]), rng.uniform(4, 10)
    fields = np.array([_smooth(rng, length) + 1j * _smooth(rng, length) for _ in range(3)])
    sites = np.indices(_FIELD).reshape(2, -1).T
    foci = rng.uniform(0, _FIELD, (int(len(sites) / (length * (4 if kind == "fans" else 0.8)) ** 2), 2))
    owner = KDTree(foci).query(sites)[1]
    outward = np.arctan2(*(sites - foci[owner]).T) if kind == "fans" else rng.uniform(0, np.pi, len(foci))[owner]
    period, spectrum = rng.uniform(5, 10), np.fft.fft2(rng.normal(size=_FIELD) + 1j * rng.normal(size=_FIELD))
    squares = np.fft.fftfreq(_FIELD[0])[:, None] ** 2 + np.fft.fftfreq(_FIELD[1]) ** 2

    def at(time: float) -> np.ndarray:
        moving = fields[0] * np.cos(pace * time) + fields[1] * np.sin(pace * time) + fields[2] * np.sin(2 * pace * time)
        if coarsens:  # as the root of time
            moving = np.fft.ifft2(spectrum * np.exp(-20 * squares * (3 + 80 * time)))
        if kind == "schlieren":
            return np.sin(np.angle(moving)) ** 2
        if kind == "stripes":
            return 0.6 + 0.4 * np.cos(2 * np.pi * np.arange(_FIELD[1]) / period + 4 * moving.real)
        return np.sin(2 * outward.reshape(_FIELD) + 0.15 * moving.real) ** 2

    return at


class Video:
    def __init__(self, story: str, seed: int) -> None:
        self.story, self.seed = story, seed
        rng = self._generator(0)
        count = int(rng.choice([30, 45, 60, 100]))
        # For each change: its first and last frame, as shares of the run.
        start = rng.uniform(0.25, 0.6)
        spans = {
            "slow growth": [(rng.uniform(0.03, 0.2), rng.uniform(0.7, 1))],
            "front and clearing": [(0.3, 0.3 + rng.uniform(0, 0.08)), (0.72, 0.72 + rng.uniform(0, 0.2))],
            "clearing": [(start, start + rng.uniform(0, 0.3))],
            "front": [(start, start + rng.uniform(0, 0.15))],
            "continuous": [(start, start + rng.uniform(0.05, 0.15))],
        }.get(self.story, [(start, start)])
        self.count, self.spans = count, np.array(spans) * (count - 1)

    def _generator(self, part: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, (*TRANSITIONS, *DISTURBANCES).index(self.story), part])

    @property
    def transitions(self) -> np.ndarray:
        """The first and last frame of each."""
        return self.spans[: len(self.spans) * (self.story in TRANSITIONS)]

    def frames(self) -> Iterator[np.ndarray]:
        rng, story, count = self._generator(1), self.story, self.count
        kinds = ["schlieren", "fans"] if story == "coarsening" else rng.permutation(TEXTURES)
        cold, hot = _texture(kinds[0], rng, story == "coarsening"), _texture(kinds[1], rng)
        thickness, path_nm = 1 + rng.uniform(0.02, 0.12) * _smooth(rng, 40), rng.uniform(400, 1500)
        loss, lines = rng.uniform(0.1, 0.5), 0.5 + 0.5 * np.tanh(2 * _smooth(rng, 1.2))
        turns = [_turns(rng) for _ in self.spans]
        stalls = np.exp(rng.uniform(0, 1) * ndimage.gaussian_filter1d(rng.normal(size=60), 2) * 3).cumsum()
        camera = _Camera(rng, count, story)
        for frame in range(count):
            time = frame / (count - 1)
            done = [np.clip((frame - first) / max(last - first, 1e-9), 0, 1) for first, last in self.spans]
            grown = [np.interp(share, np.linspace(0, 1, 61), np.r_[0, stalls] / stalls[-1]) for share in done]
            passed, retardation = cold(time), path_nm * thickness * (1 - loss * time**2)
            if story.startswith("front"):
                is_new = turns[0] < grown[0]
                passed, retardation = np.where(is_new, hot(time), passed), retardation * (1 - 0.1 * is_new)
            if story == "continuous":  # lines come across the texture, everywhere at once
                passed = passed * (1 - 0.7 * done[0] * lines)
            if story in ("clearing", "slow growth", "front and clearing"):
                passed = passed * (turns[-1] >= grown[-1])
            colour = (np.sin(np.pi * retardation[::4, ::4, None, None] / _WAVELENGTHS_NM) ** 2).mean(axis=3)
            yield camera.picture(passed[..., None] * colour.repeat(4, 0).repeat(4, 1), frame, done[0] > 0)

    def write(self, folder: Path) -> Path:
        """Each frame's number is its temperature."""
        folder.mkdir(parents=True, exist_ok=True)
        for frame, pixels in enumerate(self.frames()):
            Image.fromarray(pixels).save(folder / f"{frame}C.png", compress_level=1)
        return folder


def _turns(rng: np.random.Generator) -> np.ndarray:
    """When each place turns, from 0 to 1: in droplets, in patches, or behind a front."""
    field = _smooth(rng, rng.choice([3, 8, 20])) + rng.choice([0, 6]) * np.linspace(-1, 1, _FIELD[1])
    seen = np.sort(field[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN], axis=None)
    return np.searchsorted(seen, field).clip(0, len(seen) - 1) / len(seen)


class _Camera:
    def __init__(self, rng: np.random.Generator, count: int, story: str) -> None:
        self.rng, self.story = rng, story
        self.creep = rng.choice([0, 1, 4]) * np.c_[_wander(rng, count), _wander(rng, count)].clip(-3, 3)
        self.blur = rng.uniform(0.6, 1.1) * np.exp(rng.choice([0, 0.1]) * _wander(rng, count))
        self.gain = rng.uniform(0.4, 1.2) * np.exp(rng.choice([0, 0.08]) * _wander(rng, count))
        self.follows, self.noise, self.glare = rng.choice([0, 0.4]), rng.uniform(0.5, 4), rng.uniform(0.001, 0.008)
        self.quality = rng.integers(50, 92) - rng.choice([0, 2]) * (np.arange(count) % 12)  # as between key frames
        self.jump = rng.choice([-1, 1], 2) * rng.uniform(6, 25, 2)
        self.factor = rng.choice([0.3, 0.5, 1.6, 2.5])
        self.soft = rng.uniform(1.2, 3)
        self.vignette = 1 - 0.3 * (np.linspace(-1, 1, _SHAPE[0])[:, None] ** 2 + np.linspace(-1, 1, _SHAPE[1]) ** 2) / 2

    def picture(self, light: np.ndarray, frame: int, is_after: bool) -> np.ndarray:
        event = self.story if is_after else ""
        top, left = (_MARGIN + self.creep[frame] + self.jump * (event == "stage")).round().astype(int)
        blur = np.hypot(self.blur[frame], self.soft * (event == "focus"))
        seen = ndimage.gaussian_filter(light[top : top + _SHAPE[0], left : left + _SHAPE[1]], (blur, blur, 0))
        gain = (
            self.gain[frame]
            * (self.factor if event == "exposure" else 1)
            * (0.3 / (seen.mean() + 0.03)) ** self.follows
        )
        counts = 255 * (gain * (seen + self.glare) * self.vignette[..., None]) ** (1 / 1.8)
        noisy = (counts + self.rng.normal(0, self.noise, counts.shape)).round().clip(0, 255).astype(np.uint8)
        packed = io.BytesIO()
        Image.fromarray(noisy).save(packed, "JPEG", quality=15 if event == "compression" else int(self.quality[frame]))
        return np.asarray(Image.open(packed))

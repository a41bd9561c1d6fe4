"""`lcdesign.texture_features`: the papers' ordinal features for every frame or tile."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lcdesign import ordinal
from lcdesign.errors import InputError, choose
from lcdesign.files.inputs import listed
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.results import Result, verb
from lcdesign.textures import light
from lcdesign.textures.frames import Frame, cropped, frame_chunks, frames_of, image_files, parse_crop, tiles_of

T = TypeVar("T")
S = TypeVar("S", bound=Sized)
METRICS = ("gini", "global_node_entropy", "average_shortest_path")
COLUMNS = {
    "measures": ("permutation_entropy", "statistical_complexity", *METRICS),
    "types": tuple(f"type_{name}" for name in ordinal.TYPES),
    "patterns": tuple(f"pattern_{name}" for name in ordinal.PATTERN_NAMES),
    "edges": tuple(f"edge_{name}" for name in ordinal.EDGE_NAMES),
    "light": light.MEASURES,
}
MEANINGS = {
    "permutation_entropy": "How evenly the 24 orders of four pixels occur: 1 for noise, less for smooth shading.",
    "statistical_complexity": "Zero both for noise and for a blank field, and highest for a structure between the two.",
    "gini": "How unequal the network's edges are: near 1 if a few steps between patterns make up the whole image.",
    "global_node_entropy": "How hard it is to guess a window's pattern from its neighbour's. Grain raises it.",
    "average_shortest_path": "The mean weight of the lightest route between patterns: small if many steps are rare.",
    "dark_share": "The share of the field that is black, apart from thin brushes: isotropic, homeotropic or empty.",
    "brightness": "The mean level, from 0 to 1. It follows the lamp and the exposure too.",
    "hue": "Of the mean colour: 0 is red, 120 green and 240 blue. It follows birefringence times thickness.",
    "saturation": "Of the mean colour: 0 is grey, and 1 a pure colour.",
}
LEAST_TILE = 16


@verb
def texture_features(
    images: Any,
    kinds: Sequence[str] = tuple(COLUMNS),
    *,
    delay: int = 1,
    crop: Any = None,
    tile: int | None = None,
    every: int = 1,
    strict: bool = False,
    workers: Workers = LOCAL,
) -> Result:
    """Ordinal patterns, network edges and entropies for each frame.

    Args:
        images: Images, videos, or folders of them.
        kinds: Any of measures, types, patterns, edges and light (the dark share, brightness and colour).
        delay: Spread the 2×2 window over this many pixels.
        crop: Use only this part: left, top, width and height in pixels.
        tile: Cut each frame into squares of this many pixels.
        every: Use every n-th frame of videos and stacks.
        strict: Fail at the first bad frame.
        workers: The cores or cluster to use.

    Example:
        >>> len(lcdesign.texture_features("data/simulated-textures/run1", ["measures"]))
        20
    """
    kinds = list(dict.fromkeys(choose(kind, COLUMNS, "kind of feature") for kind in listed(kinds)))
    if not kinds or delay < 1 or (tile is not None and tile < LEAST_TILE):
        raise InputError(f"name a kind of feature; `delay` must be at least 1, and `tile` at least {LEAST_TILE}")
    box, paths = parse_crop(crop), image_files(images)
    rows = map_frames(partial(_feature_rows, kinds, delay, box, tile), paths, every, workers)
    return Result(rows, report="images.portrait", subject=(paths, box, delay, every), rows="frames", strict=strict)


def portrait(pixels: np.ndarray, delay: int = 1) -> dict[str, dict[str, float]]:
    """All the features of one image, by kind."""
    return {kind: dict(zip(names, _values(pixels, [kind], delay).tolist())) for kind, names in COLUMNS.items()}


def explained(features: dict[str, dict[str, float]]) -> pd.DataFrame:
    """The measures of a `portrait`, each with what it means."""
    measures = features["measures"] | features["light"]
    rows = [(name, float(f"{value:.4g}"), MEANINGS[name]) for name, value in measures.items()]
    return pd.DataFrame(rows, columns=["measure", "value", "note"])


def map_frames(work: Callable[[list[Frame]], S], paths: Iterable[Path], every: int, workers: Workers) -> Iterable[S]:
    return workers.progress(map_chunks(work, frame_chunks(frames_of(paths, every)), workers), "frames", None, len)


def network_metrics(weights: np.ndarray) -> list[float]:
    return [ordinal.gini(weights), ordinal.global_node_entropy(weights), ordinal.average_shortest_path(weights)]


def measure_frames(measure: Callable[[Frame], T], frames: list[Frame]) -> list[tuple[Frame, T | None]]:
    """A frame that cannot be measured comes back with its fault. None comes back with its pixels."""
    results: list[tuple[Frame, T | None]] = []
    for frame in frames:
        try:
            results.append((replace(frame, decoded=None), measure(frame)))
        except ValueError as error:  # from the reader, or from `ordinal` about an image's size
            results.append((replace(frame, decoded=None, fault=str(error)), None))
    return results


def frame_table(frames: Sequence[Frame], results: pd.DataFrame) -> pd.DataFrame:
    names = pd.DataFrame({"file": [str(frame.path) for frame in frames], "frame": [frame.index for frame in frames]})
    faults = {
        "status": ["error" if frame.fault else "ok" for frame in frames],
        "reason": [frame.fault for frame in frames],
    }
    return pd.concat([names, results, pd.DataFrame(faults)], axis=1)


def _values(pixels: np.ndarray, kinds: list[str], delay: int) -> np.ndarray:
    grey, values = ordinal.grey_levels(pixels), {}
    if set(kinds) - {"edges", "light"}:
        values["patterns"] = ordinal.pattern_frequencies(grey, delay)
        values["types"] = ordinal.types_of(values["patterns"])
    if {"edges", "measures"} & set(kinds):
        values["edges"] = ordinal.edge_weights(grey, delay)
    if "measures" in kinds:
        shares = ordinal.permutations_of(values["patterns"])
        entropies = [ordinal.permutation_entropy(shares), ordinal.statistical_complexity(shares)]
        values["measures"] = np.array(entropies + network_metrics(values["edges"]))
    if "light" in kinds:
        top = light.full_scale(pixels)
        dark = light.dark_area_alone(pixels, top)
        dark_share = np.nan if dark is None else float(dark.mean())
        values["light"] = np.array(light.measures(dark_share, light.colour_of(light.small_copy(pixels)), top))
    return np.concatenate([values[kind] for kind in kinds])


def _feature_rows(kinds: list[str], delay: int, crop: list[int], tile: int | None, frames: list[Frame]) -> pd.DataFrame:
    def measure(frame: Frame) -> list[np.ndarray]:
        return [_values(part, kinds, delay) for part in tiles_of(cropped(frame.pixels(), crop), tile)]

    names = [name for kind in kinds for name in COLUMNS[kind]]
    blank = [np.full(len(names), np.nan)]
    owners, numbers, rows = zip(
        *(
            (frame, number, row)
            for frame, found in measure_frames(measure, frames)
            for number, row in enumerate(found or blank)
        )
    )
    results = pd.DataFrame(np.array(rows), columns=names)
    if tile:
        results.insert(0, "tile", numbers)
    return frame_table(owners, results)

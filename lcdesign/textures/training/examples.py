"""Labelled frames, measured once, for training, explaining and mapping."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.parallel import Workers
from lcdesign.textures import light
from lcdesign.textures.features import map_frames, measure_frames
from lcdesign.textures.featuriser import BY_SIZE, LEAST_LIT_SIDE, LIT, Described, TextureFeaturiser
from lcdesign.textures.frames import Frame, cropped, frames_of
from lcdesign.textures.runs.temperatures import Thermometer
from lcdesign.textures.training.labelling import Source, frame_groups, frame_labels, read_sources

MAX_TILES = 200_000
MAX_PIXEL_BYTES = 4 << 30


@dataclass(frozen=True)
class Labelling:
    """Where labels and groups come from, beyond the layout of folders."""

    target: str | None = None
    group: str | None = None
    sequence: str | None = None
    margin_c: float = 0.5
    independent: bool = False
    every: int = 1
    thermometer: Thermometer = field(default_factory=Thermometer)

    def __post_init__(self) -> None:
        if self.group and self.independent:
            raise InputError("give `group` or `independent`, not both")

    def refuse_unused(self, sources: Collection[Source]) -> None:
        if self.margin_c != Labelling.margin_c and not any(source.sequence for source in sources):
            raise InputError("`margin` needs labels that come from a phase sequence; leave it out")
        if self.thermometer.is_given and all(source.label for source in sources):
            raise InputError(
                "every image has its label already, so `temperatures`, `start` and `name_unit` have no use; "
                "they go with a phase sequence, or with `target` temperature on folders"
            )


@dataclass(frozen=True)
class Examples:
    frames: list[Frame]
    labels: np.ndarray  # text, for each frame
    groups: np.ndarray  # text, for each frame; empty where unknown
    owners: np.ndarray  # for each tile, its frame
    tiles: Described
    featuriser: TextureFeaturiser
    are_numbers: bool
    dark: np.ndarray  # each frame's dark share
    full_scale: float | None  # the highest of the frames that are deeper than 8 bits
    notes: list[str]


def _describe(featuriser: TextureFeaturiser, scales: dict[Path, float], frame: Frame) -> tuple[Described, float, float]:
    """Also its dark share, NaN where that cannot be told; and its full scale, 0 unless it is deeper than 8 bits."""
    pixels = frame.pixels()
    top = light.full_scale(pixels)
    dark = light.dark_area_alone(cropped(pixels, featuriser.crop), top)
    dark_share = np.nan if dark is None else float(dark.mean())
    is_deep = pixels.dtype.kind in "ui" and pixels.itemsize > 1
    return featuriser.describe(pixels, scales.get(frame.path)), dark_share, top if is_deep else 0.0


def _suits_lit(featuriser: TextureFeaturiser, sources: Mapping[Path, Source], scales: dict[Path, float]) -> bool:
    """By a few frames, spread over the files."""
    paths = list(sources)[:: -(-len(sources) // 5)]
    firsts = measure_frames(
        lambda frame: featuriser.prepared(frame.pixels(), scales.get(frame.path)).shape[:2],
        [next(frames_of([path])) for path in paths],
    )
    return all(min(shape) >= LEAST_LIT_SIDE for _, shape in firsts if shape)


def read_examples(
    data: Any,
    labelling: Labelling,
    featuriser: TextureFeaturiser,
    workers: Workers,
    reading: Reading,
    needs_labels: bool = True,
) -> Examples:
    sources, are_numbers = read_sources(
        data, labelling.target, labelling.group, labelling.sequence, reading, needs_labels
    )
    labelling.refuse_unused(sources.values())
    labelling.thermometer.check_names([path for path, source in sources.items() if not source.label])
    scales = {path: source.um_per_pixel for path, source in sources.items() if source.um_per_pixel is not None}
    if not all(
        scale > 0 for scale in (*scales.values(), 1 if featuriser.um_per_pixel is None else featuriser.um_per_pixel)
    ):
        raise InputError("µm per pixel must be above zero")
    if scales and not featuriser.um_per_pixel:  # the coarsest, since detail can be dropped but not made up
        featuriser = replace(featuriser, um_per_pixel=max(scales.values()))
    if featuriser.kind == BY_SIZE:
        featuriser = replace(
            featuriser, kind=LIT if not are_numbers and _suits_lit(featuriser, sources, scales) else "multiscale"
        )
    work = partial(measure_frames, partial(_describe, featuriser, scales))
    measured: list[tuple[Frame, Any]] = []
    n_tiles = n_bytes = 0
    for chunk in map_frames(work, sources, labelling.every, workers):
        measured += chunk
        n_tiles += sum(1 if featuriser.kind == LIT else len(found[0].rows) for _, found in chunk if found)
        n_bytes += sum(found[0].pixels.nbytes for _, found in chunk if found)
        if n_tiles > MAX_TILES or n_bytes > MAX_PIXEL_BYTES:
            raise InputError(
                f"over the limit of {MAX_TILES:,} tiles or {MAX_PIXEL_BYTES >> 30} GB of pixels; thin them with `every`"
            )
    frames = [frame for frame, _ in measured]
    labels = frame_labels(frames, sources, labelling.thermometer, labelling.margin_c, reading)
    notes = [f"Skipped {frame.label}: {frame.fault}." for frame in frames if frame.fault]
    if "" in labels:
        notes.append(f"Left out {labels.count('')} frames within {labelling.margin_c} °C of a transition.")
    kept = [row for row, frame in enumerate(frames) if labels[row] and not frame.fault]
    if not kept:
        raise InputError(f"no frame is usable. {notes[0]}")
    parts, dark, tops = zip(*(measured[row][1] for row in kept))
    groups = frame_groups([frames[row] for row in kept], sources, labelling.independent, notes)
    spelling: dict[str, str] = {}
    return Examples(
        [frames[row] for row in kept],
        np.array([spelling.setdefault(labels[row].casefold(), labels[row]) for row in kept]),
        np.array(groups),
        np.repeat(np.arange(len(kept)), [len(part.rows) for part in parts]),
        Described(np.concatenate([part.rows for part in parts]), np.concatenate([part.pixels for part in parts])),
        featuriser,
        are_numbers,
        # A blank frame is dark if others show that the camera goes higher.
        np.where(np.isnan(dark), np.less(tops, max(tops)), dark),
        max(tops) or None,
        reading.notes() + notes,
    )

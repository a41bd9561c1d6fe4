"""Which frames to learn from, with their labels and the groups that validation holds out."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.amounts import is_amount
from lcdesign.files.numbers import is_missing, is_number
from lcdesign.files.tables import Reading, Table
from lcdesign.phases import looks_like_sequence, parse_sequence
from lcdesign.quantities import FILE, GROUP, LABEL, SCALE
from lcdesign.textures.frames import IMAGES, VIDEOS, Frame, image_files, is_video
from lcdesign.textures.runs.ordering import origin
from lcdesign.textures.runs.temperatures import Thermometer
from lcdesign.units import CELSIUS


@dataclass(frozen=True)
class Source:
    """What is known of one file. An empty label follows from each frame's temperature."""

    label: str
    group: str  # empty where unknown
    sequence: str = ""
    um_per_pixel: float | None = None
    is_grouped_by_table: bool = False


def read_sources(
    data: Any, target: str | None, group: str | None, sequence: str | None, reading: Reading, needs_labels: bool
) -> tuple[dict[Path, Source], bool]:
    """Also returns whether the labels are numbers to regress on."""
    data = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    is_media = isinstance(data, list | tuple) or (
        not isinstance(data, pd.DataFrame | pd.Series)
        and (Path(data).is_dir() or Path(data).suffix.lower() in IMAGES + VIDEOS)
    )
    if not is_media:
        if sequence:
            raise InputError("`sequence` is for folders and videos; in a table, write each run's sequence as its label")
        base = Path(data).parent if isinstance(data, str | Path) else Path()
        return reading.table(data, partial(_from_table, base, target, group), _is_value)
    if group:
        raise InputError("`group` names a table's column; without a table, the groups are the folders and videos")
    if sequence or target:
        if target and (sequence or target.lower() != "temperature"):
            raise InputError("for folders, `target` can only be temperature; other targets come from a table's columns")
        if sequence:
            parse_sequence(sequence)
        return {path: Source("", _run_name(path), sequence or "") for path in image_files(data)}, not sequence
    sources = {}
    for path in image_files(data):
        parts = path.relative_to(data).parts if isinstance(data, str | Path) and Path(data).is_dir() else ()
        if len(parts) < 2 and not needs_labels:
            parts = (path.stem if is_video(path) else path.resolve().parent.name, path.name)
        if len(parts) < 2:
            raise InputError(
                f"{path} has no class; lay files out as DIR/<class>/<group>/image, or give a table or `sequence`"
            )
        # The same name under two classes is one video or compound, seen in two phases.
        if len(parts) > 2:
            sources[path] = Source(parts[0], parts[1])
        else:
            sources[path] = Source(parts[0], path.stem if is_video(path) else "")
    return sources, False


def _run_name(path: Path) -> str:
    return str(path if is_video(path) else path.parent)


def _is_value(cell: str) -> bool:
    return is_amount(cell) or Path(cell[-200:]).suffix.lower() in IMAGES + VIDEOS or looks_like_sequence(cell)


def _from_table(base: Path, target: str | None, group: str | None, table: Table) -> tuple[dict[Path, Source], bool]:
    files = table.text(table.require(FILE))
    column = table.require(target or LABEL, option="target")
    group = table.require(group) if group else table.find(GROUP, option="group")
    scale = table.find(SCALE)
    is_numeric = column in table.numeric_columns()
    if is_numeric:
        table.amounts(column, needed=True)
    labels = (
        [repr(value) for value in table.like(column, target or column).tolist()] if is_numeric else table.text(column)
    )
    groups, scales = table.text(group) if group else None, table.matrix([scale])[:, 0] if scale else None
    unit = table.unit(column)
    sources: dict[Path, Source] = {}
    for row, (name, label) in enumerate(zip(files, labels)):
        try:
            if not name or (not is_numeric and is_missing(label)):
                raise InputError(f"the file or its {column} is empty")
            is_sequence = not is_numeric and (looks_like_sequence(label) or any(map(is_number, label.split()[1:-1])))
            if is_sequence:
                label = str(parse_sequence(label, unit=unit if unit and unit.base == CELSIUS.base else None))
            for path in image_files(base / name.replace("\\", "/")):
                source = Source(
                    "" if is_sequence else label,
                    groups[row] if groups else _run_name(path),
                    label if is_sequence else "",
                    None if scales is None else float(scales[row]),
                    bool(groups),
                )
                if sources.setdefault(path, source) != source:
                    raise InputError(f"{path} is listed twice, with different values")
        except InputError as error:
            table.complain(row, str(error))
    table.refuse_problems()
    return sources, is_numeric


def frame_labels(
    frames: list[Frame], sources: dict[Path, Source], thermometer: Thermometer, margin_c: float, reading: Reading
) -> list[str]:
    """Empty for a frame within `margin_c` of a transition, where two phases may be in view."""
    labels = [sources[frame.path].label for frame in frames]
    rows = [row for row, label in enumerate(labels) if not label]
    if not rows:
        return labels
    timing = thermometer.read([frames[row] for row in rows], reading)
    if timing.latest is not None and (shift := np.nanmax(np.abs(timing.latest - timing.celsius))) > max(margin_c, 0.5):
        raise InputError(
            f"the log is longer than the run, so a label could be {shift:.1f} °C out; give the seconds from the log's "
            "start to the first frame as `offset`, even if 0"
        )
    for row, celsius in zip(rows, timing.celsius):
        sequence = sources[frames[row].path].sequence
        labels[row] = _phase_at(sequence, celsius, margin_c) if sequence else repr(float(celsius))
    return labels


def _phase_at(sequence: str, celsius: float, margin_c: float) -> str:
    run = parse_sequence(sequence)
    phases = run.phases
    if not run.names_every_temperature:
        raise InputError(
            f"{sequence!r} does not say which phase each frame shows; write it as the run saw it, without brackets"
        )
    limits = np.array([phase.upper_c for phase in phases[:-1]])
    return "" if np.abs(limits - celsius).min() < margin_c else phases[int((celsius > limits).sum())].name


def frame_groups(frames: list[Frame], sources: dict[Path, Source], independent: bool, notes: list[str]) -> list[str]:
    """Loose images may be frames of one video, so they make no groups unless said to be independent."""
    if independent:
        return [str(frame.path) for frame in frames]
    groups = [sources[frame.path].group or (origin(frame).stem if frame.in_stack else "") for frame in frames]
    runs = [_run_name(frame.path) for frame in frames]
    # A table's column that hardly repeats within a folder numbers the frames, and would put near copies on both sides.
    if sources[frames[0].path].is_grouped_by_table and len(set(groups)) > max(len(frames) / 2, len(set(runs))):
        notes.append(
            "The column of groups names nearly every frame differently, so whole folders are held out instead. "
            "If every image is a separate sample, add `independent`."
        )
        return runs
    return groups

"""`lcdesign.texture_transitions`: transition temperatures from the frames of heating and cooling runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from lcdesign import ordinal
from lcdesign.errors import InputError, choose
from lcdesign.files.tables import Reading
from lcdesign.ordinal.catalogue import PATTERN_SHAPES
from lcdesign.parallel import LOCAL, Workers
from lcdesign.results import Result, verb
from lcdesign.textures.changes import LEAST_FRAMES, Change, find_changes
from lcdesign.textures.features import map_frames, measure_frames, network_metrics
from lcdesign.textures.frames import Frame, cropped, image_files, parse_crop
from lcdesign.textures.temperatures import Run, Thermometer, split_runs

_COLUMNS = (
    "run", "direction", "temperature", "uncertainty", "width", "sharpness", "strength", "vote_temperature",
    "before", "after",
)  # fmt: skip


@dataclass(frozen=True)
class Analysis:
    run: Run
    frames: list[Frame]
    temperatures: np.ndarray
    metrics: np.ndarray
    changes: list[Change]

    def temperature_at(self, position: float) -> float:
        return round(float(np.interp(position, np.arange(len(self.temperatures)), self.temperatures)), 4)

    def rows(self) -> list[tuple]:
        def span(low: float, high: float) -> float:
            return round(abs(self.temperature_at(high) - self.temperature_at(low)), 4)

        def name(index: int) -> str:
            frame = self.frames[index]
            return f"{frame.path.name}#{frame.index}" if frame.in_stack else frame.path.name

        way, vote = -1 if self.run.direction == "cooling" else 1, self.temperature_at(paper_vote(self.metrics).position)
        return [
            (
                self.run.name,
                self.run.direction,
                self.temperature_at(c.position),
                span(c.position - c.uncertainty, c.position + c.uncertainty) / 2,
                span(c.first, c.last),
                round(c.sharpness, 2),
                round(c.size, 1),
                vote,
                *(name(c.first), name(c.last))[::way],
            )
            for c in self.changes[::way]
        ]


@verb
def texture_transitions(
    images: Any, *, method: str = "all", crop: Any = None, every: int = 1, workers: Workers = LOCAL, **temperatures: Any
) -> Result:
    """A row for each transition in heating and cooling runs.

    Args:
        images: As for `texture_features`, and so are `crop`, `every` and `workers`.
        method: "all", or "vote" for the paper's, which gives exactly one transition in each run.
        **temperatures: By default they come from file names, and `name_unit` (C, K or F) says that bare numbers there
            are temperatures. Or give `temperatures`, a table; or `start` with `rate` (°C per frame) or
            `rate_per_minute`, and for still images the `interval` in seconds.
            Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.texture_transitions("data/simulated-textures/run1")["temperature"].round(1).tolist()
        [33.5, 40.5]
    """
    reading = Reading.taken_from(temperatures)
    thermometer = Thermometer(temperatures.pop("temperatures", None), **temperatures)
    method, paths = choose(method, ("all", "vote"), "method"), image_files(images)
    thermometer.check_names(paths)
    chunks = map_frames(partial(measure_frames, partial(_measure, parse_crop(crop))), paths, every, workers)
    frames, measured = zip(*chain.from_iterable(chunks))
    analyses, notes = _analyses(frames, measured, *thermometer.read(frames, reading), method)
    table = pd.DataFrame([row for analysis in analyses for row in analysis.rows()], columns=_COLUMNS)
    return Result([table], reading.notes() + notes, "images.transitions", (analyses,))


def paper_vote(metrics: np.ndarray) -> Change:
    """Each metric votes for its largest step. With no majority, the middle vote stands."""
    steps = np.abs(np.diff(metrics, axis=0))
    votes = steps.argmax(axis=0)
    winner, count = Counter(votes.tolist()).most_common(1)[0]
    winner = winner if count > 1 else int(np.median(votes))
    uncertainty = 0.5 if count > 1 else np.ptp(votes) / 2
    near = steps[max(winner - 3, 0) : winner + 4].sum(axis=0)
    size, sharpness = (np.median(steps[winner] / (scale + 1e-12)) for scale in (np.median(steps, axis=0), near))
    return Change(winner + 0.5, uncertainty, winner, winner + 1, float(min(size, 1e6)), float(sharpness))


def _measure(crop: list[int], frame: Frame) -> tuple[list[float], np.ndarray]:
    """The paper's metrics; and those with the patterns at three scales. A drifting lamp changes none of them."""
    grey = ordinal.grey_levels(cropped(frame.pixels(), crop))
    metrics = network_metrics(ordinal.edge_weights(grey))
    shares = [np.bincount(PATTERN_SHAPES, ordinal.pattern_frequencies(grey, delay)) for delay in (1, 2, 6)]
    return metrics, np.r_[metrics[0], metrics[1] / 4, np.sqrt(np.concatenate(shares))]


def _analyses(
    frames: Sequence[Frame], measured: Sequence[Any], temperatures: np.ndarray, times: np.ndarray, method: str
) -> tuple[list[Analysis], list[str]]:
    """Also returns remarks: frames that could not be read, and runs without a transition."""
    notes = [f"Skipped {frame.path}: {frame.fault}." for frame in frames if frame.fault]
    analyses = []
    for run in split_runs(frames, temperatures, times):
        label = " ".join(filter(None, ("This folder" if run.name == "." else run.name, run.direction)))
        if len(run.rows) < LEAST_FRAMES:
            notes.append(f"{label} has {len(run.rows)} frames; a run needs at least {LEAST_FRAMES}.")
            continue
        metrics, shares = (np.array(part) for part in zip(*(measured[row] for row in run.rows)))
        changes = [paper_vote(metrics)] if method == "vote" else find_changes(shares)
        analyses.append(Analysis(run, [frames[row] for row in run.rows], temperatures[run.rows], metrics, changes))
        notes += [] if changes else [f"No transition in {label}."]
    if not analyses:
        raise InputError(" ".join(dict.fromkeys([notes[0], notes[-1]])).rstrip("."))
    return analyses, notes

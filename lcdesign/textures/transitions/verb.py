"""`lcdesign.texture_transitions`: transition temperatures from the frames of heating and cooling runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.tables import Reading
from lcdesign.parallel import LOCAL, Workers, one_thread
from lcdesign.results import Result, verb
from lcdesign.textures import light
from lcdesign.textures.features import METRICS, map_frames, measure_frames
from lcdesign.textures.formats.stage_tables import Timing
from lcdesign.textures.frames import Frame, image_files, parse_crop
from lcdesign.textures.model import TextureModel
from lcdesign.textures.runs.names import HOTTEST_C, direction_in
from lcdesign.textures.runs.temperatures import COLDEST_C, Run, Thermometer, split_runs
from lcdesign.textures.transitions import causes, cautions, repeats
from lcdesign.textures.transitions.analysis import CLEARING, COLUMNS, DARK_PHASE, Analysis
from lcdesign.textures.transitions.duplicates import Changes
from lcdesign.textures.transitions.events import LEAST_FRAMES, Event, drifts, find_events
from lcdesign.textures.transitions.looks import Look, Page, look_at, new_album
from lcdesign.textures.transitions.reel import Reel

TABLES = ("transitions", "summary", "events", "frames")
_HOMEOTROPIC = (
    "Dark is taken for isotropic, but a homeotropic or cubic phase is dark too. "
    "Press the cover slip, or look at the conoscopic figure: a homeotropic sample flashes, or shows a cross."
)


@verb
def texture_transitions(
    images: Any,
    *,
    method: str = "all",
    table: str = "transitions",
    order_model: str | Path | TextureModel | None = None,
    crop: Any = None,
    every: int = 1,
    workers: Workers = LOCAL,
    **temperatures: Any,
) -> Result:
    """A row for each transition in heating and cooling runs, with its onset, middle and end.

    `warning` is empty unless a row may mislead, and then `note` says why.

    Args:
        images: As for `texture_features`, and so are `crop`, `every` and `workers`.
        method: "all", or "vote" for the paper's, which gives exactly one transition in each run.
        table: In place of the transitions: their "summary" over repeats, with the hysteresis; all "events", with the
            disturbances; or the measures of all "frames".
        order_model: A model from `texture_train` whose classes are orders. It reads five frames round each transition.
        **temperatures: By default they come from file names, and `name_unit` (C, K or F) says that bare numbers there
            are temperatures. Or give `temperatures`, a table or a log, and the `offset` in seconds from a log's start
            to the first frame; or `start` with `rate` (°C per frame) or `rate_per_minute`. Still images without
            timestamps need the `interval` in seconds. Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.texture_transitions("data/simulated-textures/run1")["temperature"].round(1).tolist()
        [33.5, 40.5]
    """
    reading, table = Reading.taken_from(temperatures), choose(table, TABLES, "table")
    thermometer = Thermometer(temperatures.pop("temperatures", None), **temperatures)
    method, paths, box = choose(method, ("all", "vote"), "method"), image_files(images), parse_crop(crop)
    judge = None if order_model is None else TextureModel.load(order_model)
    if judge and not judge.labels:
        raise InputError("`order_model` must have classes, such as first and second")
    thermometer.check_names(paths)
    with new_album() as album:
        frames, looks, pages, changes = list[Frame](), dict[int, Look](), dict[int, Page](), Changes()
        work = partial(measure_frames, partial(look_at, box, method == "vote"))
        for row, (frame, look) in enumerate(chain.from_iterable(map_frames(work, paths, every, workers))):
            frames.append(frame)
            changes.add(frame, look)
            if look:
                looks[row], pages[row] = replace(look, views=[]), album.keep(look)
        timing = thermometer.read(frames, reading)
        is_new, repeated = changes.new_pictures(frames)
        runs = [
            replace(run, rows=run.rows[is_new[run.rows]]) for run in split_runs(frames, timing.celsius, timing.places)
        ]
        runs, notes = _long_enough(runs, frames)
        analyses = []
        with one_thread():
            for run, title in zip(runs, repeats.titles(runs)):
                reel = Reel([looks[row] for row in run.rows], [pages[row] for row in run.rows], album)
                own, fault = [frames[row] for row in run.rows], _ramp_fault(run, runs, timing.celsius)
                analysis = _analysed(run, title, own, timing, fault, reel, method)
                analyses.append(_with_orders(analysis, judge) if judge else analysis)
    return _result(analyses, table, [*reading.notes(), *timing.notes, *repeated, *notes])


def _long_enough(runs: Sequence[Run], frames: Sequence[Frame]) -> tuple[list[Run], list[str]]:
    """Also returns remarks on frames that could not be read, and on short runs."""
    notes = [f"Skipped {frame.label}: {frame.fault}." for frame in frames if frame.fault]
    for run in runs:
        label = " ".join(filter(None, ("This folder" if run.name == "." else run.name, run.direction)))
        if len(run.rows) < LEAST_FRAMES:
            notes.append(f"{label} has {len(run.rows)} frames; a run needs at least {LEAST_FRAMES}.")
        elif _goes_against_its_name(run, runs):
            notes.append(f"{label} goes against its name; check the temperatures, as a `rate` is negative on cooling.")
    if not (kept := [run for run in runs if len(run.rows) >= LEAST_FRAMES]):
        raise InputError(" ".join(dict.fromkeys([notes[0], notes[-1]])).rstrip("."))
    return kept, notes


def _goes_against_its_name(run: Run, runs: Sequence[Run]) -> bool:
    is_whole = sum(other.name == run.name for other in runs) == 1
    return is_whole and {run.direction, direction_in(Path(run.name).name)} == {"heating", "cooling"}


def _ramp_fault(run: Run, runs: Sequence[Run], celsius: np.ndarray) -> str:
    if celsius[run.rows].min() <= COLDEST_C or celsius[run.rows].max() >= HOTTEST_C:
        return "the run reaches a temperature that few stages do; check the rate and its unit"
    if _goes_against_its_name(run, runs):
        return f"the temperatures are of {run.direction}, against the run's name"
    return ""


def _analysed(
    run: Run, title: str, frames: list[Frame], timing: Timing, ramp_fault: str, reel: Reel, method: str
) -> Analysis:
    celsius, vote = timing.celsius[run.rows], paper_vote(reel.metrics)
    if method == "vote":
        events = [vote]
    else:
        events = cautions.with_cautions(reel, find_events(reel, celsius), celsius)
        events += drifts(reel, events)
    lights = [light.measures(float(dark), colour, reel.full_scale) for dark, colour in zip(reel.dark, reel.colours)]
    measures = pd.DataFrame(np.c_[lights, reel.metrics], columns=[*light.MEASURES, *METRICS])
    events.sort(key=lambda event: event.position)
    latest = None if timing.latest is None else timing.latest[run.rows]
    return Analysis(
        run, title, frames, celsius, timing.scatter, latest, ramp_fault, measures, events, vote, reel.full_scale
    )


def _with_orders(analysis: Analysis, judge: TextureModel) -> Analysis:
    def judged(event: Event) -> Event:
        around = analysis.frames[max(round(event.position) - 2, 0) : round(event.position) + 3]
        chances = [judge.estimate(judge.featuriser.describe(frame.pixels()))[0].mean(axis=0) for frame in around]
        return replace(event, order=judge.labels[int(np.sum(chances, axis=0).argmax())])

    return replace(analysis, events=[judged(event) if event.is_transition else event for event in analysis.events])


def _result(analyses: Sequence[Analysis], table: str, notes: list[str]) -> Result:
    found = pd.DataFrame([row for one in analyses for row in one.rows(one.transitions)], columns=COLUMNS)
    notes = notes + [line for one in analyses for line in one.remarks()]
    if found["kind"].isin([CLEARING, DARK_PHASE]).any():
        notes.append(_HOMEOTROPIC)
    summary = repeats.summary(analyses)
    if any(cautions.HYSTERESIS in warning for warning in summary["warning"]):
        notes.append(
            "A transition is hotter on cooling than on heating, which cannot be. Check the frames' times, and `offset`."
        )
    if table == "events":
        shown = pd.DataFrame([row for one in analyses for row in one.rows(one.events)], columns=COLUMNS)
    elif table == "frames":
        shown = pd.concat([one.by_frame() for one in analyses], ignore_index=True)
    else:
        shown = summary if table == "summary" else found
    asides = [summary] if table == "transitions" and (summary["runs"] > 1).any() else []
    return Result([shown], notes, "images.transitions", (analyses, found, summary, notes), asides=asides)


def paper_vote(metrics: np.ndarray) -> Event:
    """Each metric votes for its largest step. With no majority, the middle vote stands."""
    steps = np.abs(np.diff(metrics, axis=0))
    votes = steps.argmax(axis=0)
    winner, count = Counter(votes.tolist()).most_common(1)[0]
    winner = winner if count > 1 else int(np.median(votes))
    uncertainty = 0.5 if count > 1 else np.ptp(votes) / 2
    near = steps[max(winner - 3, 0) : winner + 4].sum(axis=0)
    size, sharpness = (np.median(steps[winner] / (scale + 1e-12)) for scale in (np.median(steps, axis=0), near))
    return Event(causes.TEXTURE, winner, winner + 1, winner + 0.5, uncertainty, float(min(size, 1e6)), float(sharpness))

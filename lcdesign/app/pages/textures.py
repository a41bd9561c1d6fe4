"""The Textures page: a run's transitions, and its frames along the curve."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from PIL import Image

from lcdesign.app.calls import Call
from lcdesign.app.forms import Form
from lcdesign.app.pages import listings
from lcdesign.app.rendering import Axis, render
from lcdesign.app.workspace import Store
from lcdesign.errors import InputError
from lcdesign.files.amounts import typed_value
from lcdesign.quantities import TEMPERATURE
from lcdesign.reports.images.thumbnails import shown
from lcdesign.textures.frames import IMAGES, VIDEOS, Frame, cropped, frames_of, image_files, parse_crop

if TYPE_CHECKING:
    from lcdesign.textures.transitions.analysis import Analysis

_SIDE = 720
_CURVES = {
    "dark_share": "Dark share",
    "brightness": "Brightness",
    "global_node_entropy": "Disorder of the texture (node entropy)",
}
_LOGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".dat", ".log")


def _thermometer(form: Form) -> dict[str, Any]:
    options = form.options(form.number, "rate", "rate_per_minute", "interval", "offset")
    options |= form.options(form.text, "name_unit") | form.reading()
    if start := form.text("start"):
        options["start"] = typed_value(start, TEMPERATURE)
        if math.isnan(options["start"]):
            raise InputError(f"`start` takes a temperature, and not {start[:40]!r}")
    if form.text("source") == "ramp" and not (start and ("rate" in options) != ("rate_per_minute" in options)):
        raise InputError(f"give {'' if start else '`start`, and '}one of `rate_per_minute` and `rate`")
    if form.text("source") == "log":
        beside = [path for path in Path().rglob("*") if path.suffix.lower() in _LOGS]
        options["temperatures"] = form.file("temperatures") or (beside[0] if len(beside) == 1 else None)
        if not options["temperatures"]:
            raise InputError("`temperatures` needs a file: a table of temperatures by time, frame or file name")
    return options


def transitions(form: Form) -> str:
    from lcdesign.reports.images.transitions import SHOWN

    if not (sources := form.files("file", lambda path: path.suffix.lower() in IMAGES + VIDEOS)):
        raise InputError(f"drop images, a folder of them, or a video: {', '.join(IMAGES + VIDEOS[:5])} and others")
    options = _thermometer(form) | form.options(form.text, "crop") | form.options(form.whole, "every")
    call, files = Call("texture_transitions", sources, options), image_files(sources)
    are_frames = len(files) > 2 and not any(map(_is_video, files))
    try:
        result = call.result(workers=form.workers(len(files) if are_frames else None))
    except InputError as error:
        if form.text("source") != "names" or "temperatures" not in error.parameters:
            raise
        # The fields that it names are not in sight yet.
        hint = error.args[0].replace(
            "use `temperatures`, or `start` and `rate`", "choose a ramp or a log under `source`"
        )
        raise InputError(hint, *error.args[1:]) from error
    analyses, found, summary, _ = result.subject
    _keep_video_frames(form, analyses, call)
    others = {"frames": pd.concat([one.by_frame() for one in analyses], ignore_index=True), "summary": summary}
    form.store.keep(listings.Kept("transitions", call, result, others))
    return render(
        "textures/runs.html",
        job=form.store.id,
        runs=list(map(_run, analyses)),
        found=found[SHOWN].replace("", None).dropna(axis=1, how="all"),
        summary=summary.replace("", None).dropna(axis=1, how="all") if result.asides else None,
        notes=result.notes,
        command=call.command,
    )


def _run(analysis: "Analysis") -> dict[str, Any]:
    """The frames are in order of rising temperature."""
    celsius = analysis.temperatures
    axis, curves = Axis(float(celsius.min()), float(celsius.max())), {}
    for name, label in _CURVES.items():
        values = analysis.measures[name].to_numpy()
        height = Axis(0, 1) if name == "dark_share" else Axis(float(values.min()), float(values.max()))
        curves[f"{label}, {height.low:.3g} to {height.high:.3g}"] = " ".join(
            f"{axis.at(x)},{100 - height.at(y):.1f}" for x, y in zip(celsius, values)
        )
    names = [f"{one.path.name}, frame {one.index}" if one.in_stack else one.path.name for one in analysis.frames]
    frames = {"celsius": celsius.round(2).tolist(), "places": list(map(axis.at, celsius)), "names": names}
    events = [
        analysis.row(event) | {"event": event, "frame": int(np.clip(round(event.position), 0, len(names) - 1))}
        for event in analysis.events[:: analysis.way]
        if event.is_transition or event.size
    ]
    return {"analysis": analysis, "axis": axis, "curves": curves, "frames": frames, "events": events}


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEOS


def _jpeg(frame: Frame, full_scale: float, call: Call) -> bytes:
    """The part that was measured."""
    pixels, buffer = cropped(frame.pixels(), parse_crop(call.options.get("crop"))), io.BytesIO()
    is_plain = pixels.dtype == np.uint8 and pixels.shape[2:] in ((), (3,))
    image = Image.fromarray(pixels if is_plain else shown(pixels, min(_SIDE, max(pixels.shape)), full_scale))
    image.thumbnail((_SIDE, _SIDE), Image.Resampling.BILINEAR, 1.0)
    image.save(buffer, "jpeg", quality=80)
    return buffer.getvalue()


def _preview(store: Store, run: int, frame: int) -> Path:
    return store.folder / f"{run}-{frame}.jpg"


def _keep_video_frames(form: Form, analyses: Sequence["Analysis"], call: Call) -> None:
    """A video can be read only from its start, which is too slow for each move of the pointer."""
    wanted = defaultdict(list)
    for run, analysis in enumerate(analyses):
        for place, frame in enumerate(analysis.frames):
            if _is_video(frame.path):
                wanted[frame.path, frame.index].append((run, place))
    for path in dict.fromkeys(path for path, _ in wanted):
        frames = (frame for frame in frames_of([path], call.options.get("every", 1)) if (path, frame.index) in wanted)
        for frame in form.progress(frames, "previews", sum(key[0] == path for key in wanted), lambda _: 1):
            for run, place in wanted[path, frame.index]:
                _preview(form.store, run, place).write_bytes(_jpeg(frame, analyses[run].full_scale, call))


def picture(store: Store, run: int, frame: int) -> bytes:
    if (preview := _preview(store, run, frame)).exists():
        return preview.read_bytes()
    analysis = store.kept().result.subject[0][run]
    still = analysis.frames[frame]
    return _jpeg(replace(still, path=store.desk / still.path), analysis.full_scale, store.kept().call)

"""`lcdesign.texture_predict`: a label or number for each frame, and for a run its phase sequence."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.parallel import LOCAL, Workers
from lcdesign.results import Estimate, Result, verb
from lcdesign.textures import mixed
from lcdesign.textures.cnn import Convolutional
from lcdesign.textures.features import frame_table, map_frames, measure_frames
from lcdesign.textures.frames import Frame, image_files, parse_crop
from lcdesign.textures.light import ALL_DARK
from lcdesign.textures.model import TextureModel
from lcdesign.textures.runs.temperatures import Thermometer
from lcdesign.textures.sequences import LEAST_RUN, phase_sequences


@verb
def texture_predict(
    images: Any,
    model: str | Path | TextureModel,
    *,
    um_per_pixel: float | None = None,
    crop: Any = None,
    every: int = 1,
    strict: bool = False,
    workers: Workers = LOCAL,
    **temperatures: Any,
) -> Result:
    """A label or number for each frame. `in_domain` is false for an image unlike any in training.

    `mixed` is true for an image of two phases, whose shares are in its `reason`.
    For a model of phases, `attrs["sequences"]` has each run's phase sequence.

    Args:
        images: As for `texture_features`, and so are `crop`, `every`, `strict` and `workers`.
        model: A model from `texture_train`, or its file.
        um_per_pixel: The images' scale, if it is not the model's.
        **temperatures: As for `texture_transitions`.

    Example:
        >>> others = ["data/simulated-textures/run2", "data/simulated-textures/run3"]
        >>> labelling = lcdesign.Labelling(sequence="SmA 33.5 N 40.5 Iso", margin_c=1.5)
        >>> model = lcdesign.texture_train(others, method="knn", labelling=labelling)
        >>> lcdesign.texture_predict("data/simulated-textures/run1/46.00C.jpg", model)["label"].tolist()
        ['Iso']
    """
    reading = Reading.taken_from(temperatures)
    thermometer = Thermometer(temperatures.pop("temperatures", None), **temperatures)
    model = TextureModel.load(model)
    if um_per_pixel is not None and not (um_per_pixel > 0 and model.featuriser.um_per_pixel):
        raise InputError("`um_per_pixel` needs a value above zero, and a model that was trained with one")
    if thermometer.is_given and not model.labels:
        raise InputError(
            "temperatures serve to write a phase sequence, and this model predicts a number; "
            "leave out `temperatures`, `start` and `name_unit`"
        )
    paths = image_files(images)
    if thermometer.is_given:
        thermometer.check_names(paths)
    if crop:
        model = replace(model, featuriser=replace(model.featuriser, crop=parse_crop(crop)))
    if isinstance(model.predictor, Convolutional):  # one process, since each would load torch and claim the GPU
        workers = replace(workers, jobs=1)
        model.predictor.predict_tiles(np.zeros((1, model.predictor.channels, 64, 64), dtype=np.uint8))
    work = partial(_predicted_rows, model, um_per_pixel)
    table = pd.concat(map_frames(work, paths, every, workers), ignore_index=True)
    try:
        sequences, notes = phase_sequences(table, model, thermometer, reading)
    except InputError as error:
        if thermometer.is_given:
            raise
        sequences = {}  # each frame's label needs no temperature
        notes = [f"No phase sequence: {error}."] if len(table) >= LEAST_RUN else []
    if thermometer.is_given and not sequences:
        notes.append(f"The temperatures were not used: a phase sequence needs a run of {LEAST_RUN} frames or more.")
    if (scale := model.featuriser.um_per_pixel) and not um_per_pixel:
        notes.append(f"Taken to be at the model's {scale} µm per pixel; if not, give `um_per_pixel`.")
    table = table.drop(columns=["in_stack", "seconds", "modified_ns"])
    subject = (model, um_per_pixel)
    return Result(
        [table],
        reading.notes() + notes + model.weaknesses,
        "images.tile_maps",
        subject,
        attrs={"sequences": sequences},
        rows="frames",
        strict=strict,
    )


class _Verdict(NamedTuple):
    values: np.ndarray
    novelty: float
    dark: float
    mixture: str
    objection: str  # why the frame is out of the domain, if it is


def _verdict(model: TextureModel, image: np.ndarray, um_per_pixel: float | None) -> _Verdict:
    seen = mixed.see(model, image, um_per_pixel)
    dark, mixture = seen.tiles.dark if seen.tiles else 0.0, mixed.in_words(mixed.phases_in(model, seen))
    return _Verdict(np.atleast_1d(seen.values), seen.novelty, dark, mixture, _objection(model, seen, dark))


def _objection(model: TextureModel, seen: mixed.Seen, dark: float) -> str:
    if np.isnan(dark):
        return "blank, and either dark or bright, as the camera's bit depth is not known"
    if seen.novelty > 1:
        return "unlike every training image"
    # Patterns ignore brightness, so a noisy black field can pass for a fine grain. Older models have no such list.
    if dark > ALL_DARK and (label := model.labels[int(seen.values.argmax())]) in model.card.get("bright_classes", ()):
        return f"dark, which {label} was not in training"
    return ""


def _predicted_rows(model: TextureModel, um_per_pixel: float | None, frames: list[Frame]) -> pd.DataFrame:
    """The last columns, from `in_stack` on, are for `phase_sequences`."""

    measured = measure_frames(lambda frame: _verdict(model, frame.pixels(), um_per_pixel), frames)
    unread = _Verdict(np.full(len(model.labels) or 1, np.nan), np.nan, np.nan, "", "")
    done, verdicts = [frame for frame, _ in measured], [verdict or unread for _, verdict in measured]
    values, novelty, dark, mixtures, objections = map(np.array, zip(*verdicts))
    name = model.card["target"]
    columns: dict[str, Any]
    if model.labels:
        columns = {"label": [None if frame.fault else model.labels[row.argmax()] for row, frame in zip(values, done)]}
        columns |= {f"p_{label}": chance.round(3) for label, chance in zip(model.labels, values.T)}
        columns |= {"mixed": mixtures != "", "dark_share": dark.round(3)}
    else:
        half_width = model.conformal.half_width(np.maximum(novelty, 1)) if model.conformal else np.nan
        columns = Estimate.around(values[:, 0], half_width).rounded(4).columns(name)
        columns = {"label": columns[name]} | columns
    columns |= {"novelty": novelty.round(2), "in_domain": ~np.isnan(novelty) & (objections == "")}
    table = frame_table(done, pd.DataFrame(columns))
    remarks = zip(table["reason"], mixtures, objections)
    table["reason"] = ["; ".join(filter(None, own)) for own in remarks]
    return table.assign(
        **{name: [getattr(frame, name) for frame in done] for name in ("in_stack", "seconds", "modified_ns")}
    )

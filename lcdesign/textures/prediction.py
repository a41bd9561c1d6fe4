"""`lcdesign.texture_predict`: a label or number for each frame, and for a run its phase sequence."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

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
        >>> model = lcdesign.texture_train("data/simulated-textures/runs.csv", method="knn")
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


def _predicted_rows(model: TextureModel, um_per_pixel: float | None, frames: list[Frame]) -> pd.DataFrame:
    """The last columns, from `in_stack` on, are for `phase_sequences`."""

    def measure(frame: Frame) -> tuple[np.ndarray, str]:
        seen = mixed.see(model, frame.pixels(), um_per_pixel)
        dark = seen.tiles.dark if seen.tiles else 0
        return np.r_[seen.values, seen.novelty, dark], mixed.in_words(mixed.phases_in(model, seen))

    done, found = zip(*measure_frames(measure, frames))
    rows = np.array([own[0] if own else np.full((len(model.labels) or 1) + 2, np.nan) for own in found])
    values, novelty, mixtures = rows[:, :-2], rows[:, -2], [own[1] if own else "" for own in found]
    name = model.card["target"]
    columns: dict[str, Any]
    if model.labels:
        columns = {"label": [model.labels[row.argmax()] if own else None for row, own in zip(values, found)]}
        columns |= {f"p_{label}": chance.round(3) for label, chance in zip(model.labels, values.T)}
        columns |= {"mixed": list(map(bool, mixtures)), "dark_share": rows[:, -1].round(3)}
    else:
        half_width = model.conformal.half_width(np.maximum(novelty, 1)) if model.conformal else np.nan
        columns = Estimate.around(values[:, 0], half_width).rounded(4).columns(name)
        columns = {"label": columns[name]} | columns
    table = frame_table(done, pd.DataFrame(columns | {"novelty": novelty.round(2), "in_domain": novelty <= 1}))
    remarks = zip(table["reason"], mixtures, np.where(novelty > 1, "unlike every training image", ""))
    table["reason"] = ["; ".join(filter(None, own)) for own in remarks]
    return table.assign(
        **{name: [getattr(frame, name) for frame in done] for name in ("in_stack", "seconds", "modified_ns")}
    )

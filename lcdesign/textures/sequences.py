"""From the labels of a run's frames to its phase sequence."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from lcdesign.files.numbers import plain
from lcdesign.files.tables import Reading
from lcdesign.phases.names import LIQUID
from lcdesign.textures.frames import Frame
from lcdesign.textures.light import ALL_DARK
from lcdesign.textures.mixed import PARTLY_DARK
from lcdesign.textures.model import TextureModel
from lcdesign.textures.runs.temperatures import Thermometer, split_runs

LEAST_RUN = 4
_SWITCH_COST = 3.0  # in nats: one odd frame does not make a phase
_TOO_STRANGE = 0.1  # of a run's frames
_MISPLACED_C = 0.5


def phase_sequences(
    table: pd.DataFrame, model: TextureModel, thermometer: Thermometer, reading: Reading
) -> tuple[dict[str, str], list[str]]:
    """Written from hot to cold, unless the run is known to be a heating one; and in words, with any doubts.

    The `table` gets each frame's temperature.
    """
    if not model.labels or not (thermometer.is_given or (model.card["labels_are_phases"] and len(table) >= LEAST_RUN)):
        return {}, []
    frames = [
        Frame(
            Path(row["file"]),
            row["frame"],
            row["in_stack"],
            row["seconds"],
            None,
            row["reason"] if row["status"] == "error" else "",
            modified_ns=row["modified_ns"],
        )
        for row in table.to_dict("records")
    ]
    timing = thermometer.read(frames, reading)
    temperatures = timing.celsius
    table.insert(table.shape[1] - 3, "temperature", temperatures.round(4))
    if timing.latest is not None:
        for row in np.flatnonzero(np.abs(timing.latest - temperatures) > _MISPLACED_C).tolist():
            remark = f"at {timing.latest[row]:.1f} °C if the frames end with the log"
            table.loc[row, "reason"] = "; ".join(filter(None, (table["reason"][row], remark)))
    labels, gains, may_be_dark = _gains(table, model)
    is_dark, is_strange = table["dark_share"].to_numpy() > ALL_DARK, ~(table["in_domain"] | table["mixed"]).to_numpy()
    sequences, notes, seen = {}, list(timing.notes), Counter[str]()
    for run in split_runs(frames, temperatures, timing.places):
        if len(run.rows) < LEAST_RUN:
            continue
        rows = run.rows if run.direction == "heating" else run.rows[::-1]
        path, words, position = _steady_path(gains[rows], is_dark[rows], may_be_dark), list[str](), 0
        for label, members in groupby(path):
            if position:
                words.append(plain(round(temperatures[rows[position - 1 : position + 1]].mean(), 2)))
            words.append(labels[label])
            position += len(list(members))
        name = " ".join(filter(None, (run.name, run.direction)))
        seen[name] += 1  # a second heating must not replace the first
        name = name if seen[name] == 1 else f"{name} {seen[name]}"
        sequences[name] = " ".join(words)
        notes.append(f"{name}: {sequences[name]}")
        looks_dark = [dark for dark, _ in groupby(may_be_dark[path if run.direction == "heating" else path[::-1]])]
        if any(looks_dark[:-1]) or (len(labels) > len(model.labels) and any(looks_dark)):
            notes.append("Dark frames are written as the liquid, but may show a homeotropic or cubic phase.")
        if (strange := is_strange[rows].mean()) > _TOO_STRANGE:
            notes.append(f"Doubt it: {strange:.0%} of its frames are unlike every training image.")
    return sequences, notes


def _gains(table: pd.DataFrame, model: TextureModel) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The labels, each frame's log-chance of each, and which of them are dark."""
    chances, labels = table[[f"p_{label}" for label in model.labels]].to_numpy(copy=True), model.labels
    if guessing := model.tempering and model.tempering.guessing:
        # That share allows for a whole video being misjudged, which says nothing against a change within it.
        chances = (chances - guessing / len(labels)).clip(0) / (1 - guessing)
    if model.card["labels_are_phases"] and not model.dark_classes:  # it never saw a dark frame, and has no name for one
        chances, labels = np.c_[chances, np.zeros(len(chances))], [*labels, LIQUID]
    may_be_dark = np.array([name in model.dark_classes or name not in model.labels for name in labels])
    if may_be_dark.any():
        # Droplets look like another texture, so their frames say only how much is dark.
        dark = table["dark_share"].to_numpy()[:, None]
        has_droplets = (dark > PARTLY_DARK[0]) & (dark <= ALL_DARK)
        chances = np.where(has_droplets, 0.1 * chances + np.where(may_be_dark, dark, 1 - dark), chances)
    return labels, np.log(chances + 0.02), may_be_dark


def _steady_path(gains: np.ndarray, is_dark: np.ndarray, may_be_dark: np.ndarray) -> list[int]:
    """The likeliest labels when each change of label has a cost (Viterbi). A dark frame gets a phase that is dark."""
    padded = np.r_[True, is_dark, True]
    is_lasting = is_dark & (padded[:-2] | padded[2:])  # and not one frame's shadow
    gains = gains - 100 * np.outer(is_lasting, ~may_be_dark)
    switching = _SWITCH_COST * (1 - np.eye(gains.shape[1]))
    scores, origins = gains[0], []
    for gain in gains[1:]:
        origins.append((scores[:, None] - switching).argmax(axis=0))
        scores = (scores[:, None] - switching).max(axis=0) + gain
    path = [int(scores.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]

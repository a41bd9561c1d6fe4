"""A saved texture model: from pixels to a class or a number, and whether an image is like those it knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.files.modelfile import Saveable
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.intervals import Conformal, Tempering
from lcdesign.learn.predictors import Projection, Prototypes
from lcdesign.phases.names import LIQUID, phase_name
from lcdesign.results import Result
from lcdesign.storage import stored
from lcdesign.textures.cnn import Convolutional
from lcdesign.textures.featuriser import Described, TextureFeaturiser

MISSES = "In a new video or sample, this model mostly misses"
GUESSES = "On held-out groups, this model is no better than guessing."


@stored("familiar textures")
@dataclass(frozen=True)
class Familiar:
    scaling: Projection
    examples: Prototypes
    limit: float

    def novelty(self, rows: np.ndarray) -> np.ndarray:
        """The distance to the nearest training tile; above 1, further than held-out ones ever were."""
        return self.examples.nearest(self.scaling.apply(rows))[1][:, 0] / self.limit


def per_frame(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The mean over each frame's tiles. `owners` must not fall."""
    starts = np.flatnonzero(np.r_[True, np.diff(owners) > 0])
    return (np.add.reduceat(values, starts).T / np.diff(np.r_[starts, len(owners)])).T


@stored("texture model")
@dataclass(frozen=True)
class TextureModel(Saveable):
    featuriser: TextureFeaturiser
    predictor: Predictor | Convolutional
    labels: list[str]  # empty for a number
    conformal: Conformal | None
    familiar: Familiar
    card: dict[str, Any]
    tempering: Tempering | None = None

    @property
    def dark_classes(self) -> list[str]:
        """Those that can be all dark: by their name, or by the frames that they were learnt from."""
        return [name for name in self.labels if phase_name(name) == LIQUID or name in self.card.get("dark_classes", ())]

    @property
    def recall(self) -> pd.DataFrame:
        """Of each class's held-out frames, the share that was called rightly."""
        counts = self.confusion.to_numpy(dtype=float)
        frames = counts.sum(axis=1)
        table = {"class": self.labels, "groups": self.card.get("groups_by_class"), "frames": frames}
        return pd.DataFrame(table | {"recall": (np.diag(counts) / np.where(frames > 0, frames, np.nan)).round(3)})

    @property
    def weaknesses(self) -> list[str]:
        return [note for note in self.card["notes"] if note.startswith((MISSES, GUESSES))]

    def chances(self, raw: np.ndarray) -> np.ndarray:
        return self.tempering.apply(raw) if self.tempering else raw

    @property
    def report(self) -> pd.DataFrame:
        """The score on each held-out group, beside a dummy's."""
        return pd.DataFrame(self.card["validation"])

    @property
    def confusion(self) -> pd.DataFrame:
        """Held-out frames: a row for each true class, a column for each predicted one."""
        return pd.DataFrame(self.card["confusion"] or None, self.labels, self.labels).rename_axis("true")

    def summary(self) -> Result:
        notes, measure = [], "accuracy" if self.labels else "MAE"
        for curve, key, what in (("by_k", "k", "nearest neighbours' k"), ("by_size", "share", "share of the tiles")):
            scores = {
                point[key]: 1 - point["error"] if self.labels else point["error"] for point in self.card.get(curve, ())
            }
            if scores:
                notes.append(f"Held-out {measure} by {what}: {', '.join(f'{x:g}: {y:.3g}' for x, y in scores.items())}")
        if not self.card["validation"]:
            return Result([], self.card["notes"])
        asides = [self.confusion.rename_axis("true \\ called").reset_index(), self.recall] if self.labels else []
        return Result([self.report], notes + self.card["notes"], "images.validation", (self,), asides=asides)

    def check(self) -> None:
        if isinstance(self.predictor, Convolutional):
            return  # it would import torch, and torch checks the shapes itself
        self.estimate(self.featuriser.describe(np.zeros((64, 64, 3), dtype=np.uint8), whole=True))

    def estimate(self, described: Described) -> tuple[np.ndarray, np.ndarray]:
        """Each tile's probabilities or value, and its novelty."""
        return self.values(described), self.familiar.novelty(described.rows)

    def values(self, described: Described) -> np.ndarray:
        if isinstance(self.predictor, Convolutional):
            return self.predictor.predict_tiles(described.pixels)
        return self.predictor.predict(Features(described.rows))

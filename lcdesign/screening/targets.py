"""The fitted parts of a molecule model: one for each class, and one for each number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.intervals import Conformal, Logistic
from lcdesign.learn.kernels import CautiousProcess, Pairs
from lcdesign.learn.predictors import sigmoid
from lcdesign.results import Estimate
from lcdesign.screening.featuriser import WHOLE
from lcdesign.storage import stored


@stored("close relatives")
@dataclass(frozen=True)
class Relatives:
    """The classes of homologues and near-identical analogues, which outweigh any general trend."""

    references: Features
    classes: np.ndarray
    squarings: int = 4  # of the similarity, so that only the closest count
    prior_count: float = 0.1
    score_scale: float = 8.0

    def evidence(self, scores: np.ndarray, features: Features) -> np.ndarray:
        """What a calibration reads: the score, and the soft counts of positive and of negative relatives."""
        pairs = Pairs(features, self.references)
        closeness = (pairs.min_max(WHOLE) * pairs.min_max("parts")).astype(float)
        for _ in range(self.squarings):
            closeness *= closeness
        counts = closeness @ np.c_[self.classes, 1 - self.classes]
        return np.c_[self.score_scale * (scores - 0.5), np.log(counts + self.prior_count)]


@stored("class target")
@dataclass(frozen=True)
class ClassTarget:
    predictor: Predictor
    relatives: Relatives | None = None
    calibration: Logistic | None = None
    threshold: float = 0.5
    resemblance: Predictor | None = None  # the log-odds that a molecule is a look-alike, and not a drug or reagent

    def chance_of_look_alike(self, features: Features) -> np.ndarray:
        return sigmoid(self.resemblance.predict(features)) if self.resemblance else np.ones(len(features))

    def evidence(self, features: Features) -> np.ndarray:
        scores = self.predictor.predict(features).reshape(len(features), -1)[:, -1].clip(0, 1)
        return self.relatives.evidence(scores, features) if self.relatives else scores

    def chance_among_look_alikes(self, features: Features) -> np.ndarray:
        return self.calibration.chance(self.evidence(features)) if self.calibration else self.evidence(features)


@stored("error scale")
@dataclass(frozen=True)
class ErrorScale:
    """How the expected error grows from one molecule to another."""

    power: float = 0.65  # real errors grow more slowly than the standard deviation, from known series to new families
    at_no_similarity: float = 1.2  # a predictor without a standard deviation gets this, less the similarity

    def with_value(self, predictor: Predictor, features: Features, similarity: np.ndarray) -> np.ndarray:
        """A row of predicted values, and one of their scales."""
        if isinstance(predictor, CautiousProcess):
            value, standard_deviation = predictor.predict_with_deviation(features)
        else:
            value, standard_deviation = predictor.predict(features), self.at_no_similarity - similarity
        return np.array([value, standard_deviation**self.power])


@stored("number target")
@dataclass(frozen=True)
class NumberTarget:
    predictor: Predictor
    error_scale: ErrorScale
    conformal: Conformal
    shapes: Sequence[str]
    shape_factors: np.ndarray
    useless_half_width: float  # that of guessing the median

    @property
    def digits(self) -> int:
        return max(1, 2 - int(np.log10(self.useless_half_width) // 1))

    def half_width(self, scales: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        return self.conformal.half_width(scales * self.shape_factors[[self.shapes.index(shape) for shape in shapes]])


@stored("monotropy")
@dataclass(frozen=True)
class Monotropy:
    """The chance of clearing below the melting point, from how far apart the two are for their intervals."""

    calibration: Logistic
    gap_scale: float = 3.0
    reads_rounded: bool = False  # as format 1 did

    def gaps(self, melting: Estimate, clearing: Estimate) -> np.ndarray:
        joint = np.hypot(melting.half_width, clearing.half_width).clip(1e-9)
        return (self.gap_scale * (melting.value - clearing.value) / joint)[:, None]

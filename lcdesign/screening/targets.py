"""The fitted parts of a molecule model: one for each class, and one for each number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.intervals import Conformal, Logistic
from lcdesign.learn.kernels import CautiousProcess, Pairs
from lcdesign.learn.predictors import row_blocks, sigmoid
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.results import Estimate
from lcdesign.screening.featuriser import WHOLE
from lcdesign.storage import stored

_FAR = 0.01  # any less would be squared into the numbers too small for single precision, which are slow


def closeness(features: Features, references: Features, squarings: int) -> np.ndarray:
    """Similarity of the whole and of the named parts, squared over and over so that only the closest count."""
    near = Pairs(features, references).min_max(WHOLE)
    near *= Pairs(features, references).min_max("parts")
    near.clip(_FAR, out=near)
    for _ in range(squarings):
        near *= near
    return near


def votes(features: Features, references: Features, squarings: int, labels: np.ndarray) -> np.ndarray:
    """The references' `labels`, summed by their closeness. In blocks, as large work arrays are slow to come by."""
    return np.concatenate(
        [block @ labels for block in row_blocks(closeness(features, references, squarings), len(labels))]
    )


@stored("close relatives")
@dataclass(frozen=True)
class Relatives:
    """The classes of homologues and near-identical analogues, which outweigh any general trend."""

    references: Features
    classes: np.ndarray
    squarings: int = 4
    prior_count: float = 0.1
    score_scale: float = 8.0

    def evidence(self, scores: np.ndarray, features: Features) -> np.ndarray:
        """What a calibration reads: the score, and the soft counts of positive and of negative relatives."""
        counts = votes(features, self.references, self.squarings, np.c_[self.classes, 1 - self.classes])
        return np.c_[self.score_scale * (scores - 0.5), np.log(counts + self.prior_count)]


@stored("margin")
@dataclass(frozen=True)
class Margin:
    """How safely the predicted clearing point lies above where the melt would freeze, for their two intervals."""

    supercooling: float = 35.0
    most: float = 3.0
    # Fitted, this would be set by one laboratory's series, among which relatives tell more.
    weight: float = 1.3

    def of(self, melting: Estimate, clearing: Estimate) -> np.ndarray:
        joint = np.hypot(melting.half_width, clearing.half_width).clip(1e-9)
        return (
            self.weight * self.most * np.tanh((clearing.value - melting.value + self.supercooling) / joint / self.most)
        )


@stored("class target")
@dataclass(frozen=True)
class ClassTarget:
    predictor: Predictor
    relatives: Relatives | None = None
    calibration: Logistic | None = None
    threshold: float = 0.5
    resemblance: Predictor | None = None  # the log-odds that a molecule is a look-alike, and not a drug or reagent
    margin: Margin | None = None  # added to the score

    def chance_of_look_alike(self, features: Features) -> np.ndarray:
        return sigmoid(self.resemblance.predict(features)) if self.resemblance else np.ones(len(features))

    def evidence(self, features: Features) -> np.ndarray:
        scores = self.predictor.predict(features).reshape(len(features), -1)[:, -1].clip(0, 1)
        return self.relatives.evidence(scores, features) if self.relatives else scores

    def chance_among_look_alikes(self, features: Features, numbers: Mapping[str, Estimate] | None = None) -> np.ndarray:
        evidence = self.evidence(features)
        if self.margin and numbers:
            evidence[:, 0] += self.margin.of(numbers[MELTING.name], numbers[CLEARING.name])
        return self.calibration.chance(evidence) if self.calibration else evidence


@stored("error scale")
@dataclass(frozen=True)
class ErrorScale:
    """How the expected error grows from one molecule to another."""

    power: float = 0.9  # real errors grow a little more slowly than the standard deviation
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
    groups: Sequence[str]  # families, or shapes
    factors: np.ndarray  # on each one's interval
    useless_half_width: float  # that of guessing the median
    by_family: bool = True

    @property
    def digits(self) -> int:
        return max(1, 2 - int(np.log10(self.useless_half_width) // 1))

    def half_width(self, scales: np.ndarray, families: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        factor_of = dict(zip(self.groups, self.factors.tolist()))
        factors = [factor_of.get(name, 1.0) for name in (families if self.by_family else shapes).tolist()]
        return self.conformal.half_width(scales * factors)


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

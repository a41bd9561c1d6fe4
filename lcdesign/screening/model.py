"""A saved model of molecules: a featuriser, its targets, its domain and its card."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.modelfile import Saveable, stored
from lcdesign.learn.features import Features
from lcdesign.learn.intervals import Conformal, Logistic
from lcdesign.learn.kernels import Hedged, Pairs
from lcdesign.learn.predictors import sigmoid
from lcdesign.molecules.anatomy import SHAPES
from lcdesign.molecules.standard import require_molecule
from lcdesign.screening.domain import UNLIKE, Domain
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser

MELTING, CLEARING = "melting_c", "clearing_c"
# Real errors grow more slowly than a Gaussian process's doubt, from known series to new families.
DOUBT_POWER = 0.65
_NOTHING_LIKE = 0.02


def shape_codes(described: Described) -> np.ndarray:
    return np.array([SHAPES.index(anatomy.shape) for anatomy in described.anatomies])


def value_and_doubt(predictor: Any, features: Features, similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Gaussian process knows its own doubt; for other predictors it grows as similarity falls."""
    if isinstance(predictor, Hedged):
        return predictor.predict_with_deviation(features)
    return predictor.predict(features), 1.2 - similarity


@stored("close relatives")
@dataclass(frozen=True)
class Relatives:
    """The classes of homologues and near-identical analogues, which outweigh any general trend."""

    references: Features
    classes: np.ndarray

    def evidence(self, scores: np.ndarray, features: Features) -> np.ndarray:
        """What a calibration reads: the score, and the soft counts of positive and of negative relatives."""
        pairs = Pairs(features, self.references)
        closeness = (pairs.min_max(WHOLE) * pairs.min_max("parts")).astype(float)
        for _ in range(4):  # the 16th power
            closeness *= closeness
        return np.c_[8 * (scores - 0.5), np.log(closeness @ np.c_[self.classes, 1 - self.classes] + 0.1)]


@stored("class target")
@dataclass(frozen=True)
class ClassTarget:
    predictor: Any
    relatives: Relatives | None = None
    calibration: Logistic | None = None
    threshold: float = 0.5
    gate: Any = None  # the log-odds that a molecule is a look-alike at all, and not a drug or reagent

    def likeness(self, features: Features) -> np.ndarray:
        return sigmoid(self.gate.predict(features)) if self.gate else np.ones(len(features))

    def evidence(self, features: Features) -> np.ndarray:
        scores = self.predictor.predict(features).reshape(len(features), -1)[:, -1].clip(0, 1)
        return self.relatives.evidence(scores, features) if self.relatives else scores

    def chance_among_look_alikes(self, features: Features) -> np.ndarray:
        return self.calibration.chance(self.evidence(features)) if self.calibration else self.evidence(features)


@stored("number target")
@dataclass(frozen=True)
class NumberTarget:
    predictor: Any
    conformal: Conformal
    shape_factors: np.ndarray
    useless_half_width: float  # that of guessing the median

    def half_width(self, doubt: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        return self.conformal.half_width(doubt**DOUBT_POWER * self.shape_factors[shapes])


@stored("molecule model")
@dataclass(frozen=True)
class MoleculeModel(Saveable):
    shipped: ClassVar = ("default", "2d-fsl-sknn", "2d3d-ga-pnn", "2d-dt")

    featuriser: Featuriser
    classes: dict[str, ClassTarget]
    numbers: dict[str, NumberTarget]
    monotropy: Logistic | None
    domain: Domain
    card: dict[str, Any]

    @property
    def report(self) -> pd.DataFrame:
        """The error with series held out, beside a dummy model's."""
        return pd.DataFrame(self.card["validation"])

    def reading_notes(self) -> list[str]:
        """What a reader must know about the numbers."""
        notes = [
            f"p_{name} is calibrated for look-alikes of which half are positive; {name} is yes from {target.threshold}."
            for name, target in list(self.classes.items())[:1]
            if target.calibration
        ]
        if CLEARING in self.numbers or MELTING in self.numbers:
            notes.append('Temperatures are in °C, with 90% intervals, and mean "if it is a mesogen".')
        failed = [row["target"] for row in self.card["validation"] if not row["beats_dummy"]]
        return notes + [f"On held-out series, this model of {name} is no better than guessing." for name in failed]

    def check(self) -> None:
        own = np.zeros((1, len(self.featuriser.own_columns)))
        self.predict(self.featuriser.describe([require_molecule("CCc1ccccc1")], own))

    def require_structures_only(self) -> None:
        if self.featuriser.own_columns:
            raise InputError(f"this model reads {self.featuriser.own_columns[0]!r}, which molecules not yet made lack")

    def monotropic_chance(self, columns: dict[str, Any]) -> dict[str, np.ndarray]:
        if not self.monotropy:
            return {}
        gaps = scaled_gap(*(columns[name + end] for name in (MELTING, CLEARING) for end in ("", "_hi")))
        return {"p_monotropic": self.monotropy.chance(gaps).round(3)}

    def predict(self, described: Described) -> dict[str, Any]:
        """Output columns, rounded as they are shown."""
        features, shapes = described.features, shape_codes(described)
        similarity = self.domain.similarity(features)
        columns: dict[str, Any] = {}
        likeness = np.ones(len(features))
        for name, target in self.classes.items():
            gate = target.likeness(features)
            likeness = np.minimum(likeness, gate)
            chance = (gate * target.chance_among_look_alikes(features)).round(3)
            columns |= {f"p_{name}": chance, name: chance >= target.threshold}
        unlike = likeness < _NOTHING_LIKE
        blank = np.where(unlike & ((similarity < 0.4) | (shapes == SHAPES.index("other"))), np.nan, 0)
        vague = np.zeros(len(features), dtype=bool)
        for name, number in self.numbers.items():
            value, doubt = value_and_doubt(number.predictor, features, similarity)
            half_width = number.half_width(doubt, shapes)
            digits = max(1, 2 - int(np.log10(number.useless_half_width) // 1))
            for suffix, side in (("", 0), ("_lo", -1), ("_hi", 1)):
                columns[name + suffix] = (value + side * half_width + blank).round(digits)
            if name != MELTING or CLEARING not in self.numbers:  # melting is hard to predict everywhere
                vague |= half_width > number.useless_half_width
        columns |= self.monotropic_chance(columns)
        reasons = []
        facts = (described.molecules, described.anatomies, described.core_orders, similarity)
        for objection, no_mesogen, too_wide in zip(map(self.domain.objection, *facts), unlike, vague):
            if no_mesogen and objection in ("", UNLIKE):
                objection = "nothing like a mesogen"
            reasons.append(objection or "the interval is wider than guessing" * bool(too_wide))
        return columns | {
            "shape": [anatomy.shape for anatomy in described.anatomies],
            "similarity": similarity.round(3),
            "in_domain": np.array([not reason for reason in reasons]),
            "reason": reasons,
        }


def scaled_gap(
    melting: np.ndarray, melting_hi: np.ndarray, clearing: np.ndarray, clearing_hi: np.ndarray
) -> np.ndarray:
    """How far melting lies above clearing, in units of their joint uncertainty."""
    return (3 * (melting - clearing) / np.hypot(melting_hi - melting, clearing_hi - clearing).clip(1e-9))[:, None]

"""Which kinds of phase a molecule has, if it is a mesogen."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lcdesign.learn.features import Features
from lcdesign.learn.predictors import sigmoid
from lcdesign.phases import KINDS
from lcdesign.screening.targets import votes
from lcdesign.storage import stored

EXPECTED_FROM, POSSIBLE_FROM = 0.5, 0.25
_NEMATICS = ("nematic", "twist_bend", "ferroelectric_nematic")


@stored("phase chances")
@dataclass(frozen=True)
class PhaseChances:
    """The rules' log-odds, corrected by what close relatives really showed."""

    kinds: list[str]
    columns: np.ndarray  # of the rules' log-odds
    references: Features
    corrections: np.ndarray  # for each reference and kind
    slopes: np.ndarray  # these two calibrate each kind
    intercepts: np.ndarray
    surest_rule: float = 5.0
    squarings: int = 2

    def rule_odds(self, features: Features) -> np.ndarray:
        return self.surest_rule * np.tanh(features.dense[:, self.columns] / self.surest_rule)

    def odds(self, features: Features) -> np.ndarray:
        return self.rule_odds(features) + votes(features, self.references, self.squarings, self.corrections)

    def predict(self, features: Features) -> dict[str, np.ndarray]:
        chances = dict(zip(self.kinds, sigmoid(self.odds(features) * self.slopes + self.intercepts).T))
        return chances | {"nematic": np.max([chances[kind] for kind in _NEMATICS], axis=0)}


def in_words(chances: np.ndarray) -> list[str]:
    """For each row of chances in the order of `KINDS`; nothing for NaN."""
    levels = (chances >= EXPECTED_FROM).astype(int) + (chances >= POSSIBLE_FROM)
    return [_words(tuple(row)) if known else "" for row, known in zip(levels.tolist(), ~np.isnan(chances).all(axis=1))]


@lru_cache(maxsize=1024)
def _words(levels: tuple[int, ...]) -> str:
    expected, possible = (
        [kind.words for kind, level in zip(KINDS.values(), levels) if level == wanted] for wanted in (2, 1)
    )
    return ", ".join([*expected, *(["perhaps " + " or ".join(possible)] if possible else [])]) or "no clear kind"

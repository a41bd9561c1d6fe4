"""The verdict: one word to act on. A measurement always wins, the user's own first."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lcdesign.molecules.standard import Molecule
from lcdesign.storage import stored

LIKELY, UNSURE, UNLIKELY = "likely", "unsure", "unlikely"
MEASURED = ("measured not LC", "measured LC")  # by the class


def _hashes(molecules: Sequence[Molecule]) -> np.ndarray:
    digests = (hashlib.blake2b(molecule.identity.encode(), digest_size=8).digest() for molecule in molecules)
    return np.frombuffer(b"".join(digests), dtype="<u8")


@stored("remembered classes")
@dataclass(frozen=True)
class Remembered:
    """The class and the kinds of phase of some training molecules, each under a hash of its structure."""

    hashes: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, molecules: Sequence[Molecule], labels: np.ndarray) -> Self | None:
        order = (hashes := _hashes(molecules)).argsort()
        return cls(hashes[order], labels[order].astype(np.float32)) if len(order) else None

    def recall(self, molecules: Sequence[Molecule]) -> tuple[np.ndarray, np.ndarray]:
        """The classes, and a column for each kind: 1, 0, or NaN where unknown."""
        hashes = _hashes(molecules)
        places = np.searchsorted(self.hashes[:-1], hashes)
        labels = np.where((self.hashes[places] == hashes)[:, None], self.labels[places], np.nan)
        return labels[:, 0], labels[:, 1:]


@stored("verdict rules")
@dataclass(frozen=True)
class VerdictRules:
    unlikely_below: float = 0.0  # few held-out mesogens fell below this; 0 where too few could vouch for it
    likely_from: float = 0.65
    own: Remembered | None = None  # what the user trained on, which counts as measured
    public: Remembered | None = None  # classes alone, which only bar the opposite verdict

    def judge(
        self, molecules: Sequence[Molecule], chance: np.ndarray, may_accept: np.ndarray, may_reject: np.ndarray
    ) -> np.ndarray:
        """`chance` is 0 for what is nothing like a mesogen."""
        known = self.public.recall(molecules)[0] if self.public else np.nan
        is_likely = (chance >= self.likely_from) & may_accept & (known != 0)
        is_unlikely = ((chance < self.unlikely_below) | (chance == 0)) & may_reject & (known != 1)
        return np.select([is_likely, is_unlikely], [LIKELY, UNLIKELY], UNSURE)


def overruled(verdicts: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """`measured` is 1, 0 or NaN."""
    return np.select([measured == 0, measured == 1], MEASURED, verdicts)

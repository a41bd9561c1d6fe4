"""The verdict: one word to act on. A measurement always wins, the user's own first."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import LC
from lcdesign.screening.findings import Findings
from lcdesign.storage import stored

LIKELY, UNSURE, UNLIKELY = "likely", "unsure", "unlikely"
MEASURED = ("measured not LC", "measured LC")  # by the class


def _hashes(molecules: Sequence[Molecule]) -> np.ndarray:
    digests = (hashlib.blake2b(molecule.identity.encode(), digest_size=8).digest() for molecule in molecules)
    return np.frombuffer(b"".join(digests), dtype="<u8")


@stored("remembered measurements")
@dataclass(frozen=True)
class Remembered:
    """What was measured of some training molecules, each under a hash of its structure."""

    hashes: np.ndarray
    values: dict[str, np.ndarray]
    phases: list[str]  # empty where they are not kept
    are_complete: list[bool]

    @classmethod
    def of(
        cls, molecules: Sequence[Molecule], values: dict[str, np.ndarray], phases: Sequence[NamedPhases] = ()
    ) -> Self:
        order = (hashes := _hashes(molecules)).argsort()
        named = [phases[row] for row in order] if phases else []
        in_order = {name: own[order] for name, own in values.items()}
        return cls(hashes[order], in_order, list(map(str, named)), [one.complete for one in named])

    def _rows(self, molecules: Sequence[Molecule]) -> np.ndarray:
        hashes = _hashes(molecules)
        places = np.searchsorted(self.hashes[:-1], hashes)
        return np.where(self.hashes[places] == hashes, places, -1)

    def classes(self, molecules: Sequence[Molecule]) -> np.ndarray:
        return np.r_[self.values[LC.name], np.nan][self._rows(molecules)]

    def findings(self, molecules: Sequence[Molecule]) -> Findings:
        rows = self._rows(molecules)
        values = pd.DataFrame({name: np.r_[own, np.nan][rows] for name, own in self.values.items()})
        phases = [
            NamedPhases(tuple(self.phases[row].split()), self.are_complete[row])
            if self.phases and row >= 0
            else NamedPhases()
            for row in rows.tolist()
        ]
        return Findings.own(values, phases)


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
        known = self.public.classes(molecules) if self.public else np.nan
        is_likely = (chance >= self.likely_from) & may_accept & (known != 0)
        is_unlikely = ((chance < self.unlikely_below) | (chance == 0)) & may_reject & (known != 1)
        return np.select([is_likely, is_unlikely], [LIKELY, UNLIKELY], UNSURE)

    def own_first(self, molecules: Sequence[Molecule], public: Findings) -> Findings:
        return self.own.findings(molecules).over(public) if self.own else public


def overruled(verdicts: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """`measured` is 1, 0 or NaN."""
    return np.select([measured == 0, measured == 1], MEASURED, verdicts)

"""What the database has measured, for a molecule and for its nearest neighbours. It never changes a prediction."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdkit import rdBase

from lcdesign import __version__
from lcdesign.errors import InputError
from lcdesign.files.modelfile import FORMAT_VERSION, Saveable
from lcdesign.files.numbers import plain
from lcdesign.learn.features import Features
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.standard import require_molecule
from lcdesign.screening import database
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.storage import stored

_NEIGHBOURS = 3
_LEAST_SIMILARITY = 0.25


def summary(lc: float, melting: float, clearing: float) -> str:
    parts = [f"{verb} {plain(t)} °C" for verb, t in (("melts", melting), ("clears", clearing)) if not np.isnan(t)]
    return ", ".join(parts if np.isnan(lc) else ["LC" if lc else "not LC", *parts])


@stored("index of measurements")
@dataclass(frozen=True)
class Measurements(Saveable):
    """Kept in the user's cache, because curating the database takes seconds."""

    smiles: list[str]
    keys: list[str]
    values: np.ndarray  # lc, melting_c, clearing_c
    references: Features

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def _summaries(self) -> list[str]:
        return [summary(*row) for row in self.values.tolist()]

    def of(self, molecules: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each molecule's row here, or −1, and its values. A cis isomer is not the compound that was measured."""
        rows = np.array([-1 if molecule.cis_atoms else self.rows.get(molecule.key, -1) for molecule in molecules])
        return rows, np.where(rows[:, None] >= 0, self.values[rows], np.nan)

    def columns(self, described: Described) -> dict[str, Any]:
        rows, values = self.of(described.molecules)
        similarity = Pairs(described.features, self.references).min_max(WHOLE)
        everyone = np.arange(len(rows))
        similarity[everyone[rows >= 0], rows[rows >= 0]] = 0
        ranks = []
        for _ in range(_NEIGHBOURS):
            nearest = similarity.argmax(axis=1)
            ranks.append(zip(nearest.tolist(), similarity[everyone, nearest].tolist()))
            similarity[everyone, nearest] = 0
        neighbours = [
            "; ".join(f"{self.smiles[i]} ({s:.2f}: {self._summaries[i]})" for i, s in near if s >= _LEAST_SIMILARITY)
            for near in zip(*ranks)
        ]
        return {
            "measured_lc": pd.array(values[:, 0], dtype="boolean"),
            "measured_melting_c": values[:, 1],
            "measured_clearing_c": values[:, 2],
            "neighbours": neighbours,
        }


def measurements() -> Measurements | None:
    """None until the user has run `lcdesign data get`."""
    source = database.source()
    return (
        _open(source.folder / f"index-{FORMAT_VERSION}-{__version__}-{rdBase.rdkitVersion}.lcd")
        if source.is_cached
        else None
    )


@lru_cache(maxsize=1)
def _open(path: Path) -> Measurements:
    with suppress(InputError):
        return Measurements.load(path)
    table = database.load_database().table.query("not presumed")
    features = Featuriser().describe([require_molecule(smiles) for smiles in table["smiles"]]).features
    values = table[["lc", "melting_c", "clearing_c"]].to_numpy()
    index = Measurements(list(table["smiles"]), list(table["key"]), values, features.fingerprints(*WHOLE.split("+")))
    with suppress(InputError):  # a read-only cache only costs time
        index.save(path)
    return index

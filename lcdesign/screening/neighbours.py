"""What the database has measured, for a molecule and for its nearest neighbours. It never changes a prediction."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdkit import rdBase

from lcdesign import __version__
from lcdesign.errors import InputError
from lcdesign.files.downloads import cache_folder
from lcdesign.files.modelfile import FORMAT_VERSION, Saveable
from lcdesign.files.numbers import plain
from lcdesign.learn.features import Features
from lcdesign.learn.kernels import Pairs
from lcdesign.measurements.merging import PRESUMED
from lcdesign.measurements.public import cached_sources, load_database
from lcdesign.molecules.identity import could_be
from lcdesign.molecules.standard import Molecule
from lcdesign.quantities import CLEARING, LC, MELTING, OF_COMPOUNDS
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.storage import stored

_VERBS = {MELTING.name: "melts", CLEARING.name: "clears"}
_NEIGHBOURS = 3
_LEAST_SIMILARITY = 0.25


def summary(values: Mapping[str, float]) -> str:
    known = {name: value for name, value in values.items() if not pd.isna(value)}
    verdict = ["LC" if known.pop(LC.name) else "not LC"] if LC.name in known else []
    numbers = (
        f"{_VERBS.get(name, name)} {plain(value)} {OF_COMPOUNDS[name].unit}".strip() for name, value in known.items()
    )
    return ", ".join([*verdict, *numbers])


def measured_columns(values: pd.DataFrame) -> pd.DataFrame:
    classes = [name for name in values if OF_COMPOUNDS[name].is_class]
    return values.astype(dict.fromkeys(classes, "boolean")).add_prefix("measured_")


@stored("index of measurements")
@dataclass(frozen=True)
class Measurements(Saveable):
    """Kept in the user's cache, because curating the database takes seconds."""

    smiles: list[str]
    identities: list[str]
    quantities: list[str]
    values: np.ndarray
    references: Features

    @cached_property
    def _rows_by_key(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, identity in enumerate(self.identities):
            rows.setdefault(identity.partition(" ")[0], []).append(row)
        return rows

    def _row(self, molecule: Molecule) -> int:
        """That of the same compound; or else of the only diastereomer that the molecule's own marks allow."""
        isomers = self._rows_by_key.get(molecule.key, [])
        fitting = [row for row in isomers if self.identities[row] == molecule.identity]
        fitting = fitting or [row for row in isomers if could_be(molecule.smiles, self.smiles[row])]
        return fitting[0] if len(fitting) == 1 else -1

    @cached_property
    def _summaries(self) -> list[str]:
        return [summary(dict(zip(self.quantities, row))) for row in self.values.tolist()]

    def of(self, molecules: Sequence[Molecule]) -> tuple[np.ndarray, pd.DataFrame]:
        """Each molecule's row here, or −1, and its values."""
        rows = np.array([self._row(molecule) for molecule in molecules])
        return rows, pd.DataFrame(np.where(rows[:, None] >= 0, self.values[rows], np.nan), columns=self.quantities)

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
        return dict(measured_columns(values).items()) | {"neighbours": neighbours}


def measurements() -> Measurements | None:
    """None until the user has fetched the public data."""
    datasets = [source.DATASET for source in cached_sources()]
    name = zlib.crc32(repr((datasets, FORMAT_VERSION, __version__, rdBase.rdkitVersion)).encode())
    return _open(cache_folder() / f"index-{name:08x}.lcd") if datasets else None


@lru_cache(maxsize=1)
def _open(path: Path) -> Measurements:
    with suppress(InputError):
        return Measurements.load(path)
    compounds = load_database().compounds
    kept = compounds.values.notna().any(axis=1) & (compounds.values[LC.name] != PRESUMED)
    molecules, values = list(compress(compounds.molecules, kept)), compounds.values[kept]
    references = Featuriser().describe(molecules).features.fingerprints(*WHOLE.split("+"))
    index = Measurements([m.smiles for m in molecules], list(values.index), list(values), values.to_numpy(), references)
    with suppress(InputError):  # a read-only cache only costs time
        index.save(path)
    return index

"""What the sources have measured, for a molecule and for its nearest neighbours. It changes no predicted number."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from rdkit import rdBase

from lcdesign import __version__
from lcdesign.errors import InputError
from lcdesign.files.downloads import cache_folder
from lcdesign.files.modelfile import FITTED, FORMAT_VERSION, Saveable
from lcdesign.files.numbers import plain
from lcdesign.learn.features import Features
from lcdesign.learn.kernels import Pairs
from lcdesign.measurements.merging import PRESUMED, Measurement
from lcdesign.measurements.public import all_sources, cached_sources, load_database
from lcdesign.molecules.formats.codes import smiles_of_code
from lcdesign.molecules.identity import could_be
from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import CLEARING, LC, MELTING, OF_COMPOUNDS
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.screening.findings import TEXTS, Findings
from lcdesign.storage import stored

SHIPPED_INDEX = FITTED / "literature.lcd"
_VERBS = {MELTING.name: "melts", CLEARING.name: "clears"}
_NEIGHBOURS = 3
_MOST_CITATIONS = 3
_LEAST_SIMILARITY = 0.25


def summary(values: Mapping[str, Any]) -> str:
    """Of the `measured_` columns, by their names without that prefix."""
    known = {name: value for name, value in values.items() if not pd.isna(value) and value != ""}
    verdict = ["LC" if known.pop(LC.name) else "not LC"] if LC.name in known else []
    phases, *origin = (known.pop(name, "") for name in TEXTS)
    numbers = (
        f"{_VERBS.get(name, name)} {plain(value)} {OF_COMPOUNDS[name].unit}".strip() for name, value in known.items()
    )
    return " | ".join(filter(None, [", ".join(filter(None, [*verdict, phases, *numbers])), *origin]))


@stored("index of measurements")
@dataclass(frozen=True)
class Measurements(Saveable):
    """Saved, because curating the sources takes seconds."""

    made_from: str
    smiles: list[str]
    identities: list[str]
    quantities: list[str]
    values: np.ndarray
    kinds: np.ndarray
    texts: list[str]  # each of TEXTS, with tabs between; several sources have semicolons between
    references: Features

    @classmethod
    def of_sources(cls, names: list[str]) -> Self:
        compounds = load_database(names).compounds
        kept = (compounds.values.notna().any(axis=1) & (compounds.values[LC.name] != PRESUMED)).to_numpy()
        molecules, values = list(compress(compounds.molecules, kept)), compounds.values[kept]
        values = values[[name for name in OF_COMPOUNDS if name in values]]
        phases = [
            named if lc != 0 else NamedPhases() for named, lc in zip(compress(compounds.phases, kept), values[LC.name])
        ]
        return cls(
            _made_from(names),
            [molecule.smiles for molecule in molecules],
            list(values.index),
            list(values),
            values.to_numpy(),
            np.array([named.kinds() for named in phases]),
            list(map(_texts, phases, compress(compounds.evidence, kept))),
            Featuriser().describe(molecules).features.fingerprints(*WHOLE.split("+")),
        )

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
    def _summaries(self) -> dict[int, str]:
        return {}

    def _summary(self, row: int) -> str:
        """With one source, and without the semicolons that part neighbours."""
        if row not in self._summaries:
            texts = (text.partition(";")[0] for text in self.texts[row].split("\t"))
            self._summaries[row] = summary(dict(zip([*self.quantities, *TEXTS], [*self.values[row].tolist(), *texts])))
        return self._summaries[row]

    def rows_of(self, molecules: Sequence[Molecule]) -> np.ndarray:
        """−1 for a molecule that is not here."""
        return np.array([self._row(molecule) for molecule in molecules])

    def findings(self, rows: np.ndarray) -> Findings:
        values, kinds = (np.where(rows[:, None] >= 0, known[rows], np.nan) for known in (self.values, self.kinds))
        texts = [self.texts[row].split("\t") if row >= 0 else [""] * len(TEXTS) for row in rows.tolist()]
        return Findings(pd.DataFrame(values, columns=self.quantities), kinds, np.array(texts, dtype=object))

    def neighbours(self, described: Described, rows: np.ndarray) -> list[str]:
        similarity = Pairs(described.features, self.references).min_max(WHOLE)
        everyone = np.arange(len(rows))
        similarity[everyone[rows >= 0], rows[rows >= 0]] = 0
        ranks = []
        for _ in range(_NEIGHBOURS):
            nearest = similarity.argmax(axis=1)
            ranks.append(zip(nearest.tolist(), similarity[everyone, nearest].tolist()))
            similarity[everyone, nearest] = 0
        return [
            "; ".join(f"{self.smiles[i]} ({s:.2f}: {self._summary(i)})" for i, s in near if s >= _LEAST_SIMILARITY)
            for near in zip(*ranks)
        ]


def _texts(phases: NamedPhases, reports: list[Measurement]) -> str:
    """A report from a paper comes before one from a compilation. So does its name, unless the other is a code."""

    def obscurity(report: Measurement) -> tuple[bool, bool, bool, int]:
        return (
            not smiles_of_code(report.name),
            report.source != "literature",
            report.name.startswith("entry "),
            len(report.name),
        )

    names = [one.name for one in sorted(reports, key=obscurity) if one.name]
    citations = dict.fromkeys(one.citation for one in sorted(reports, key=lambda one: not one.paper))
    parts = (str(phases), "".join(names[:1]), *list(citations)[:_MOST_CITATIONS])
    plain_parts = [" ".join(part.replace(";", ",").split()) for part in parts]
    return "\t".join([*plain_parts[:2], "; ".join(plain_parts[2:])])


def _made_from(names: list[str]) -> str:
    datasets = [(one.name, one.sha256) for source in all_sources() if (one := source.DATASET).name in names]
    return f"{zlib.crc32(repr((datasets, FORMAT_VERSION, __version__, rdBase.rdkitVersion)).encode()):08x}"


def measurements() -> Measurements:
    """Of the literature table, and of whatever else the user has fetched."""
    names = tuple(source.DATASET.name for source in cached_sources())
    return _open(cache_folder() / f"index-{_made_from(list(names))}.lcd", names)


@lru_cache(maxsize=1)
def _open(path: Path, names: tuple[str, ...]) -> Measurements:
    for saved in (path, SHIPPED_INDEX):
        with suppress(InputError):
            if (index := Measurements.load(saved)).made_from == _made_from(list(names)):
                return index
    index = Measurements.of_sources(list(names))
    with suppress(InputError, OSError):  # a read-only cache only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        index.save(path)
    return index

"""What has been measured, for a molecule and for its nearest neighbours. It changes no predicted number."""

import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple, Self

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
from lcdesign.measurements.lab_sheet import SOURCE
from lcdesign.measurements.merging import PRESUMED, Compounds, Measurement
from lcdesign.measurements.public import all_sources, cached_sources, load_database
from lcdesign.molecules.formats.codes import smiles_of_code
from lcdesign.molecules.identity import could_be
from lcdesign.molecules.standard import Molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import CLEARING, DELTA_EPS, ENTHALPY, LC, MELTING, OF_COMPOUNDS, OF_MESOPHASE
from lcdesign.screening.featuriser import WHOLE, Featuriser
from lcdesign.screening.findings import TEXTS, Findings
from lcdesign.storage import stored

SHIPPED_INDEX = FITTED / "literature.lcd"
_VERBS = {MELTING.name: "melts", CLEARING.name: "clears", DELTA_EPS.name: "Δε", ENTHALPY.name: "ΔH"}
_OF_NEIGHBOURS = [quantity.name for quantity in OF_MESOPHASE]
_A_REAL_NAME = r"(?i)^(?!.*(compound|series|entry|, n = )).*[a-z]{5}(yl|oxy|ate|ene|ide|ine|ole|acid)"
_MOST_CITATIONS = 3
_LEAST_SIMILARITY = 0.25


def summary(values: Mapping[str, Any]) -> str:
    """Of the `measured_` columns, by their names without that prefix."""
    known = {name: value for name, value in values.items() if not pd.isna(value) and value != ""}
    verdict = ["LC" if known.pop(LC.name) else "not LC"] if LC.name in known else []
    phases, *origin = (known.pop(name, "") for name in TEXTS)
    numbers = (
        f"{_VERBS.get(name, name)} {plain(value)} {getattr(OF_COMPOUNDS.get(name), 'unit', '')}".strip()
        for name, value in known.items()
    )
    return " | ".join(filter(None, [", ".join(filter(None, [*verdict, phases, *numbers])), *origin]))


class Neighbour(NamedTuple):
    smiles: str
    similarity: float
    summary: str

    def __str__(self) -> str:
        return f"{self.smiles} ({self.similarity:.2f}: {self.summary})"

    @classmethod
    def listed_in(cls, cell: str) -> list["Neighbour"]:
        """From the column `neighbours`."""
        found = re.findall(r"(\S+) \((\d\.\d\d): ([^;]*)\)(?:; |$)", cell)
        return [cls(smiles, float(similarity), summary) for smiles, similarity, summary in found]


@stored("index of measurements")
@dataclass(frozen=True)
class Measurements(Saveable):
    """Saved, because curating the sources takes seconds."""

    made_from: str  # empty for the user's own
    smiles: list[str]
    identities: list[str]
    quantities: list[str]
    values: np.ndarray
    kinds: np.ndarray
    texts: list[str]  # each of TEXTS, with tabs between; several sources have semicolons between
    references: Features

    @classmethod
    def of_sources(cls, names: list[str]) -> Self:
        return cls.of(load_database(names).compounds, _made_from(names))

    @classmethod
    def of(cls, compounds: Compounds, made_from: str = "") -> Self:
        stated = [name for name, quantity in OF_COMPOUNDS.items() if name in compounds.values or quantity is LC]
        values = compounds.values.reindex(columns=list(dict.fromkeys([*stated, *compounds.values])))
        kept = (values.notna().any(axis=1) & (values[LC.name] != PRESUMED)).to_numpy()
        molecules, values = list(compress(compounds.molecules, kept)), values[kept]
        values = values.assign(lc=np.ceil(values[LC.name]))  # one sighting of a mesophase stands
        phases = [
            named if lc != 0 else NamedPhases() for named, lc in zip(compress(compounds.phases, kept), values[LC.name])
        ]
        return cls(
            made_from,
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
            values = {self.quantities[place]: float(self.values[row, place]) for place in self._telling}
            self._summaries[row] = summary(values | dict(zip(TEXTS, texts)))
        return self._summaries[row]

    def rows_of(self, molecules: Sequence[Molecule]) -> np.ndarray:
        """−1 for a molecule that is not here."""
        return np.array([self._row(molecule) for molecule in molecules])

    def findings(self, rows: np.ndarray) -> Findings:
        values, kinds = (np.where(rows[:, None] >= 0, known[rows], np.nan) for known in (self.values, self.kinds))
        texts = [self.texts[row].split("\t") if row >= 0 else [""] * len(TEXTS) for row in rows.tolist()]
        return Findings(pd.DataFrame(values, columns=self.quantities), kinds, np.array(texts, dtype=object))

    @cached_property
    def _telling(self) -> list[int]:
        """The columns that make a compound a neighbour. Of the sources, a Δε or an enthalpy alone says too little."""
        return [place for place, name in enumerate(self.quantities) if name in _OF_NEIGHBOURS or not self.made_from]

    @cached_property
    def _comparable(self) -> tuple[np.ndarray, Features]:
        rows = np.flatnonzero(~np.isnan(self.values[:, self._telling]).all(axis=1))
        return rows, self.references if len(rows) == len(self.smiles) else self.references.take(rows)

    def nearest(self, features: Features, count: int, besides: np.ndarray, hidden: np.ndarray) -> list[list[Neighbour]]:
        """`besides` has each molecule's own row, or −1. The `hidden` rows are passed over."""
        rows, references = self._comparable
        similarity, everyone = Pairs(features, references).min_max(WHOLE), np.arange(len(features))
        places = np.searchsorted(rows[:-1], besides)
        similarity[everyone, places] *= rows[places] != besides
        similarity[:, np.isin(rows, hidden)] = 0
        ranks = []
        for _ in range(count):
            best = similarity.argmax(axis=1)
            ranks.append(zip(rows[best].tolist(), similarity[everyone, best].tolist()))
            similarity[everyone, best] = 0
        return [
            [Neighbour(self.smiles[i], s, self._summary(i)) for i, s in near if s >= _LEAST_SIMILARITY]
            for near in zip(*ranks)
        ]

    @cached_property
    def _smiles_by_name(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for smiles, texts in zip(self.smiles, self.texts):
            name = texts.split("\t")[1]
            if re.search(_A_REAL_NAME, name):
                found[name.casefold()].add(smiles)
        return found

    def smiles_of_name(self, name: str) -> str | None:
        """Only where one compound bears it. The sources' labels, such as "compound 3a", are no names."""
        found = self._smiles_by_name.get(" ".join(name.split()).casefold(), ()) if name.strip() else ()
        return next(iter(found)) if len(found) == 1 else None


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
    on_phases = sorted((one for one in reports if one.quantity in _OF_NEIGHBOURS), key=lambda one: not one.paper)
    citations = list(dict.fromkeys(one.citation for one in on_phases))[:_MOST_CITATIONS]
    others = {
        one.quantity: one.citation
        for one in reports
        if one.citation not in citations and one.quantity not in _OF_NEIGHBOURS
    }
    citations += [text if text == SOURCE else f"{text} (for {name})" for name, text in others.items()]
    parts = (str(phases), "".join(names[:1]), *dict.fromkeys(citations))
    plain_parts = [" ".join(part.replace(";", ",").split()) for part in parts]
    return "\t".join([*plain_parts[:2], "; ".join(plain_parts[2:])])


def _made_from(names: list[str]) -> str:
    datasets = [(one.name, one.sha256) for source in all_sources() if (one := source.DATASET).name in names]
    origin = (datasets, list(OF_COMPOUNDS), FORMAT_VERSION, __version__, rdBase.rdkitVersion)
    return f"{zlib.crc32(repr(origin).encode()):08x}"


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

"""All the public sources that are in the cache, merged: one row for each compound."""

import pkgutil
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from typing import Protocol, cast

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.downloads import Dataset
from lcdesign.measurements import sources
from lcdesign.measurements.merging import PRESUMED, Compounds, Measurement, merge
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core


class Source(Hashable, Protocol):
    DATASET: Dataset

    def measurements(self, counts: Counter[str]) -> Iterator[Measurement]:
        """Every report, unmerged. `counts` takes a tally of what was mended or left out."""


@dataclass(frozen=True)
class Database:
    compounds: Compounds
    counts: dict[str, int]


def all_sources() -> list[Source]:
    names = (f"{sources.__name__}.{module.name}" for module in pkgutil.iter_modules(sources.__path__))
    return [cast(Source, import_module(name)) for name in names]


def cached_sources() -> tuple[Source, ...]:
    return tuple(source for source in all_sources() if source.DATASET.is_cached)


def load_database() -> Database:
    if not (cached := cached_sources()):
        raise InputError("this needs the public data; run `get_data()`")
    return _curate(cached)


@lru_cache(maxsize=1)
def _curate(cached: tuple[Source, ...]) -> Database:
    counts: Counter[str] = Counter()
    compounds = merge(one for source in cached for one in source.measurements(counts))
    counts["duplicates merged"] = sum(len(own) - 1 for own in compounds.reports.values())
    for own in compounds.conflicts:
        counts.update({"duplicates merged": 1 - len(own), f"{own[0].quantity} conflicts dropped": 1})
    for what, label in (("mesogens", 1), ("hard negatives", 0), ("presumed negatives", PRESUMED)):
        counts[what] = int((compounds.values["lc"] == label).sum())
    for name, values in compounds.values.drop(columns="lc").items():
        counts[f"{name} values"] = int(values.count())
    return Database(compounds, counts)


def database_rows(five_ring_only: bool = False) -> pd.DataFrame:
    """The database as a user would hand it to `train`."""
    compounds = load_database().compounds
    table = compounds.values.astype({"lc": object}).replace({"lc": {PRESUMED: "presumed"}})
    table.insert(0, "smiles", [molecule.smiles for molecule in compounds.molecules])
    kept = compounds.values.notna().any(axis=1)
    if five_ring_only:
        kept = (compounds.values["lc"] >= 0) & np.array(
            [is_five_ring_bent_core(m, dissect(m)) for m in compounds.molecules]
        )
    return table[kept].reset_index(drop=True)

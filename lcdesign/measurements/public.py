"""All the sources at hand, merged: one row for each compound."""

import pkgutil
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Protocol, cast

import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.downloads import Dataset
from lcdesign.measurements import sources
from lcdesign.measurements.merging import PRESUMED, Compounds, Measurement, merge
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core
from lcdesign.quantities import OF_COMPOUNDS, Quantity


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


def load_database(
    names: Collection[str] | None = None, quantities: Collection[Quantity] = (), with_presumed: bool = True
) -> Database:
    """The named sources, which must be at hand, or else all that are. `quantities` keeps only those reports."""
    cached = tuple(source for source in cached_sources() if names is None or source.DATASET.name in names)
    if len(cached) < len(names or ()):
        raise InputError("this needs the public data; run `get_data()`")
    return _curate(cached, frozenset(one.name for one in quantities or OF_COMPOUNDS.values()), with_presumed)


def complete_database(*quantities: Quantity) -> Database:
    return load_database([source.DATASET.name for source in all_sources()], quantities)


def _read(source: Source, with_presumed: bool) -> tuple[list[Measurement], Counter[str]]:
    """A source with many presumed negatives has a quicker `measured_only`."""
    return _tallied(source.measurements if with_presumed else getattr(source, "measured_only", source.measurements))


@cache
def _tallied(read: Callable[[Counter[str]], Iterator[Measurement]]) -> tuple[list[Measurement], Counter[str]]:
    counts: Counter[str] = Counter()
    return list(read(counts)), counts


@lru_cache(maxsize=4)
def _curate(cached: tuple[Source, ...], quantities: frozenset[str], with_presumed: bool) -> Database:
    cached = tuple(source for source in cached if quantities.intersection(getattr(source, "GIVES", quantities)))
    counts: Counter[str] = Counter()
    for source in cached:
        counts.update(_read(source, with_presumed)[1])
    compounds = merge(one for source in cached for one in _read(source, with_presumed)[0] if one.quantity in quantities)
    counts["duplicates merged"] = sum(len(own) - 1 for own in compounds.reports.values())
    for own in compounds.conflicts:
        counts.update({"duplicates merged": 1 - len(own), f"{own[0].quantity} conflicts dropped": 1})
    for what, label in (("mesogens", 1), ("hard negatives", 0), ("presumed negatives", PRESUMED)):
        counts[what] = int((compounds.values.filter(["lc"]) == label).to_numpy().sum())
    for name, values in compounds.values.drop(columns="lc", errors="ignore").items():
        counts[f"{name} values"] = int(values.count())
    return Database(compounds, counts)


def five_ring_rows() -> pd.DataFrame:
    """The bent-cores that overlap the bent-core paper's, as a user would hand them to `train`."""
    compounds = load_database(["lc-database"]).compounds
    table = pd.DataFrame({"smiles": [m.smiles for m in compounds.molecules], "lc": compounds.values["lc"].to_numpy()})
    kept = [lc >= 0 and is_five_ring_bent_core(m, dissect(m)) for m, lc in zip(compounds.molecules, table["lc"])]
    return table[kept].reset_index(drop=True)

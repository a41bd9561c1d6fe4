"""The public data: fetch it, list it, and rebuild the shipped models from it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lcdesign.design.libraries import catalogue
from lcdesign.errors import InputError, choose
from lcdesign.files.downloads import Dataset
from lcdesign.files.modelfile import FITTED
from lcdesign.formulation.fitting import refit as colour
from lcdesign.formulation.models.model import SHIPPED
from lcdesign.measurements.public import all_sources, load_database
from lcdesign.parallel import LOCAL, Workers
from lcdesign.results import Result, verb
from lcdesign.screening.neighbours import measurements


def _datasets() -> list[Dataset]:
    return [*(source.DATASET for source in all_sources()), colour.DATASET]


def _listing() -> pd.DataFrame:
    rows = [(one.name, one.is_cached, one.licence, one.citation, str(one.folder)) for one in _datasets()]
    return pd.DataFrame(rows, columns=["name", "cached", "licence", "citation", "folder"])


@verb
def get_data(folder: str | Path | None = None) -> Result:
    """Download the public data into the cache, check their checksums, and list them.

    Args:
        folder: Take the files from this folder instead.

    Example:
        >>> lcdesign.get_data()  # doctest: +SKIP
    """
    if folder is None:
        for dataset in _datasets():
            dataset.download()
    elif not sum(dataset.copy_from(Path(folder)) for dataset in _datasets()):
        raise InputError(f"{folder} holds none of the data files, such as Train_LC_nonLC_2025.csv")
    measurements()  # curate now, so that the next `screen` is quick
    return Result([_listing()])


@verb
def list_data() -> Result:
    """The public data sets, and whether they are in the cache. `attrs["notes"]` says what curation kept.

    Example:
        >>> "lc-database" in set(lcdesign.list_data()["name"])
        True
    """
    counts = load_database().counts
    return Result([_listing()], [f"{count:>7,} {what}" for what, count in counts.items()])


@verb
def refit(names: Sequence[str] = (), into: str | Path | None = None, *, workers: Workers = LOCAL) -> Result:
    """Rebuild the shipped models from the public data, and give their held-out scores.

    Args:
        names: The models to rebuild; all by default.
        into: Write to this folder, and leave the installed models alone.
        workers: The cores or cluster to use.

    Example:
        >>> lcdesign.refit(["cholesteric"], "refitted")  # doctest: +SKIP
    """
    from lcdesign.screening.training import refit as molecules

    known, folder = [*molecules.RECIPES, SHIPPED, catalogue.NAME], Path(into or FITTED)
    paths = [folder / f"{choose(name, known, 'model')}.lcd" for name in names or known]
    folder.mkdir(parents=True, exist_ok=True)
    scores = {}
    for path in paths:
        if path.stem == catalogue.NAME:
            catalogue.refit(path)
        else:
            scores[path.stem] = (colour.refit(path) if path.stem == SHIPPED else molecules.refit(path, workers)).report
    table = (
        pd.concat(scores, names=["name"]).reset_index("name") if scores else pd.DataFrame({"name": [catalogue.NAME]})
    )
    return Result([table], [f"Wrote {path}" for path in paths])

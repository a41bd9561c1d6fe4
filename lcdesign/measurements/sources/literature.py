"""What the abstracts of 250 papers state about named compounds. The table is model-labelled, and ships with us."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas as pd

from lcdesign.files.downloads import Dataset
from lcdesign.measurements.merging import Measurement
from lcdesign.molecules.standard import require_molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import CLEARING, LC, MELTING

DATASET = Dataset(
    "literature",
    "",
    "",
    "MIT",
    "lcdesign's model-labelled table of the abstracts of 250 papers",
    {},
    shipped_in=Path(__file__).parent.parent / "literature",
)
_LONGEST_TITLE = 70


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    compounds, papers = (
        pd.read_csv(DATASET.folder / name, dtype=str, keep_default_na=False) for name in ("compounds.csv", "papers.csv")
    )
    for row, one in enumerate(compounds.merge(papers, how="left", on="paper").itertuples(), 2):
        counts["rows read"] += 1
        if one.grade == "doubtful":
            counts["doubtful rows left out"] += 1
            continue
        report = Measurement(
            require_molecule(one.smiles),
            LC.name,
            float(one.lc),
            DATASET.name,
            _citation(one),
            row,
            name=f"{one.name}, n = {one.n}" if one.n else one.name,
            paper=f"doi:{one.doi.lower()}" if one.doi else f"paper {one.paper}",
            phases=NamedPhases(tuple(one.phases.split()), one.phases_complete == "yes"),
        )
        yield report
        for quantity, value in ((MELTING, one.melting_c), (CLEARING, one.clearing_c)):
            if value:
                yield report._replace(quantity=quantity.name, value=float(value))


def _citation(paper: Any) -> str:
    who = f"{paper.first_author} {paper.year}".strip() if paper.first_author else ""
    what = (
        f"doi:{paper.doi}"
        if paper.doi
        else f"“{shorten(paper.title, _LONGEST_TITLE, placeholder='…')}”"
        if paper.title
        else paper.address
    )
    return f"{', '.join(filter(None, (who, what)))} (model-labelled)"

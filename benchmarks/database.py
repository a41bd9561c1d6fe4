"""Everything that the shipped model is trained on, with what the benchmarks group and score its rows by."""

from functools import cache

import numpy as np
import pandas as pd

from lcdesign.measurements.merging import PRESUMED
from lcdesign.measurements.public import all_sources, complete_database
from lcdesign.molecules.anatomy import dissect, is_five_ring_bent_core
from lcdesign.molecules.families import build_of
from lcdesign.phases import KINDS
from lcdesign.quantities import OF_MESOPHASE
from lcdesign.screening.training.labelled import TEXTBOOK
from lcdesign.screening.training.refit import default_rows
from lcdesign.screening.training.rows import phase_labels

TARGETS = ("lc", "melting_c", "clearing_c")
training_rows = cache(default_rows)


@cache
def database_table() -> pd.DataFrame:
    """In the order of `training_rows`. A column such as "literature lc" says whether that source gave that value."""
    rows, reports = training_rows(), complete_database(*OF_MESOPHASE).compounds.reports
    anatomies, identities = list(map(dissect, rows.molecules)), [molecule.identity for molecule in rows.molecules]
    values, presumed = rows.classes | rows.numbers, rows.classes["lc"] == PRESUMED
    sources = {name: [{one.source for one in reports.get((key, name), ())} for key in identities] for name in TARGETS}
    return pd.DataFrame(
        {
            "smiles": [molecule.smiles for molecule in rows.molecules],
            "key": [molecule.key for molecule in rows.molecules],
            **values,
            "lc": np.where(presumed, np.nan, values["lc"]),
            **dict(zip(KINDS, phase_labels(rows).T)),
            "phases_complete": [named.complete for named in rows.phases],
            "phases_measured": [named.is_measured for named in rows.phases],
            "presumed": presumed,
            "textbook": rows.origins == TEXTBOOK,
            "family": [build_of(*pair).family for pair in zip(rows.molecules, anatomies)],
            "five_ring": list(map(is_five_ring_bent_core, rows.molecules, anatomies)),
            "series": rows.series,
            "group": rows.groups,
            **{
                f"{source.DATASET.name} {name}": [source.DATASET.name in own for own in sources[name]] & ~presumed
                for source in all_sources()
                for name in TARGETS
            },
        }
    )


def given_by(table: pd.DataFrame, source: str, name: str = "") -> pd.Series:
    """The rows with this value, or with any, from the sources that fit a pattern."""
    return table.filter(regex=f"^({source}) {name}").any(axis=1)

"""What has been measured of some molecules, by the user or in the sources. The user's word comes first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lcdesign.measurements.lab_sheet import SOURCE
from lcdesign.phases import KINDS, NamedPhases
from lcdesign.quantities import LC

TEXTS = ("phases", "name", "source")


@dataclass(frozen=True)
class Findings:
    """A row for each molecule."""

    values: pd.DataFrame  # a column for each quantity
    kinds: np.ndarray  # of phase: 1, 0 or NaN
    texts: np.ndarray  # a column for each of TEXTS; several sources have semicolons between

    @classmethod
    def own(cls, values: pd.DataFrame, phases: Sequence[NamedPhases]) -> Self:
        sources = np.where(values.notna().any(axis=1), SOURCE, "").tolist()
        texts = np.array([[str(named), "", source] for named, source in zip(phases, sources)], dtype=object)
        kinds = np.array([named.kinds() if named.names else [np.nan] * len(KINDS) for named in phases])
        return cls(values.reset_index(drop=True), kinds, texts)

    def over(self, public: "Findings") -> "Findings":
        """The sources fill the gaps, unless they contradict the class."""
        agrees = ~((self.values[LC.name] - public.values[LC.name]).abs() > 0).to_numpy()
        theirs = public.values[agrees].reindex(public.values.index)
        values = self.values.combine_first(theirs)[list(dict.fromkeys([*theirs, *self.values]))]
        their_phases = agrees & (self.texts[:, 0] == "")
        lends = (values.count(axis=1) > self.values.count(axis=1)).to_numpy() | (
            their_phases & (public.texts[:, 0] != "")
        )
        sources = [
            "; ".join(dict.fromkeys(filter(None, pair)))
            for pair in zip(self.texts[:, 2], np.where(lends, public.texts[:, 2], ""))
        ]
        phases = np.where(their_phases, public.texts[:, 0], self.texts[:, 0])
        names = np.where(self.texts[:, 1] == "", public.texts[:, 1], self.texts[:, 1])
        texts = np.column_stack([phases, names, np.array(sources, dtype=object)])
        return Findings(values, np.where(their_phases[:, None], public.kinds, self.kinds), texts)

    def about(self, names: Collection[str]) -> "Findings":
        """Only these quantities, and their sources."""
        values = self.values[[name for name in self.values if name in names]]
        texts, unwanted = self.texts.copy(), tuple(f"(for {name})" for name in self.values if name not in names)
        for row in np.flatnonzero(texts[:, 2]):
            texts[row, 2] = "; ".join(one for one in texts[row, 2].split("; ") if not one.endswith(unwanted))
        return Findings(values, self.kinds, texts)

    def columns(self) -> dict[str, Any]:
        classes = [name for name in self.values if name == LC.name]
        found = dict(self.values.astype(dict.fromkeys(classes, "boolean")).items()) | dict(
            zip(TEXTS, self.texts.T.tolist())
        )
        return {f"measured_{name}": column for name, column in found.items()}

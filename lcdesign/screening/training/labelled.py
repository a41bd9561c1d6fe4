"""Labelled molecules from the user, the public sources and the textbook rules, and how they are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.learn.validation import group_codes, linked_groups
from lcdesign.measurements.lab_sheet import molar_mass
from lcdesign.measurements.merging import PRESUMED, Compounds
from lcdesign.measurements.sequences import Columns
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Molecule, require_molecule
from lcdesign.phases import NamedPhases
from lcdesign.quantities import LC, OF_COMPOUNDS, Quantity, quantity_of, split_header

OWN, PUBLIC, TEXTBOOK = "own", "public", "textbook"


@dataclass(frozen=True)
class Labelled:
    """One row for each structure. NaN is a value that was not measured."""

    molecules: list[Molecule]
    classes: Columns
    numbers: Columns
    own: np.ndarray
    phases: list[NamedPhases] | None  # None where they are not to be learnt
    papers: list[tuple[str, ...]]
    origins: np.ndarray  # of each row's class: OWN, PUBLIC or TEXTBOOK
    derived: set[str]  # targets that follow from phase sequences

    @classmethod
    def of_compounds(cls, compounds: Compounds) -> Self:
        values, count = {str(name): own.to_numpy() for name, own in compounds.values.items()}, len(compounds.molecules)
        classes = {name: values.pop(name) for name in list(values) if OF_COMPOUNDS[name].is_class}
        numbers = {name: values[name] for name in OF_COMPOUNDS if name in values}
        papers = [tuple(sorted({one.paper for one in own} - {""})) for own in compounds.evidence]
        origins = np.full(count, PUBLIC)
        return cls(
            compounds.molecules, classes, numbers, np.zeros((count, 0)), compounds.phases, papers, origins, set()
        )

    @cached_property
    def series(self) -> np.ndarray:
        return group_codes([series_key(molecule) for molecule in self.molecules])

    @cached_property
    def groups(self) -> np.ndarray:
        """What is held out together: a series, the papers that report it, their other series, and so on."""
        return linked_groups(self.series, self.papers)

    def name_of(self, quantity: Quantity) -> str | None:
        return next(
            (n for n in (self.classes if quantity.is_class else self.numbers) if quantity_of(n) is quantity), None
        )

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        return replace(
            self,
            molecules=[self.molecules[row] for row in rows],
            classes={name: values[rows] for name, values in self.classes.items()},
            numbers={name: values[rows] for name, values in self.numbers.items()},
            own=self.own[rows],
            phases=self.phases and [self.phases[row] for row in rows],
            papers=[self.papers[row] for row in rows],
            origins=self.origins[rows],
        )

    def in_our_units(self) -> Self:
        """ "Tm (K)" becomes melting_c."""
        numbers = {}
        for name, values in self.numbers.items():
            quantity, unit = quantity_of(name), split_header(name)[1]
            if quantity and unit and unit.symbol != quantity.unit:
                name, values = quantity.name, unit.to_base(values, np.array(list(map(molar_mass, self.molecules))))
            numbers[name] = values
        return replace(self, numbers=numbers)

    def filled_from(self, other: "Labelled") -> Self:
        """With the other's rows too, for the targets that we have. Where both have a value, ours stands."""
        ours, theirs = ([molecule.identity for molecule in one.molecules] for one in (self, other))
        added = np.flatnonzero(~pd.Index(theirs).isin(ours))
        places = np.r_[pd.Index(theirs).get_indexer(ours), added]
        known = other.classes | other.numbers

        def padded(values: np.ndarray) -> np.ndarray:
            return np.concatenate([values, np.full((len(added), *values.shape[1:]), np.nan)])

        def filled(name: str, values: np.ndarray) -> np.ndarray:
            quantity, values = quantity_of(name), padded(values)
            if not quantity or quantity.name not in known or quantity.is_class != (name in self.classes):
                return values
            return np.where(np.isnan(values) & (places >= 0), known[quantity.name][places], values)

        lc, blank = self.name_of(LC), NamedPhases()
        is_theirs = np.isnan(padded(self.classes[lc])) & (places >= 0) if lc else np.arange(len(places)) >= len(ours)
        own_phases = (self.phases or [blank] * len(ours)) + [blank] * len(added)
        their_phases = [other.phases[place] if other.phases and place >= 0 else blank for place in places]
        return replace(
            self,
            molecules=self.molecules + [other.molecules[place] for place in added],
            classes={name: filled(name, values) for name, values in self.classes.items()},
            numbers={name: filled(name, values) for name, values in self.numbers.items()},
            own=padded(self.own),
            phases=[a if a.names else b for a, b in zip(own_phases, their_phases)]
            if lc
            else self.phases and own_phases,
            papers=[*self.papers, *(other.papers[place] for place in added)],
            origins=np.where(is_theirs, other.origins[places], np.r_[self.origins, other.origins[added]]),
        )


def with_textbook(labelled: Labelled) -> Labelled:
    """Add molecules whose class follows from a rule of thumb. They are model-labelled, so never scored or shown."""
    table = pd.read_csv(Path(__file__).with_name("textbook.csv"), keep_default_na=False)
    count, identities = len(table), {molecule.identity for molecule in labelled.molecules}
    textbook = Labelled(
        list(map(require_molecule, table["smiles"])),
        {LC.name: table["lc"].to_numpy(dtype=float)},
        {},
        np.zeros((count, 0)),
        [
            NamedPhases(tuple(names.split()), said == "yes", is_measured=False)
            for names, said in zip(table["phases"], table["phases_complete"])
        ],
        [()] * count,
        np.full(count, TEXTBOOK),
        set(),
    )
    phases = dict(zip((molecule.identity for molecule in textbook.molecules), textbook.phases or ()))
    unmeasured = [row for row, molecule in enumerate(textbook.molecules) if molecule.identity not in identities]
    pooled = labelled.filled_from(textbook.take(unmeasured))
    # The compilations say that a compound is a mesogen, and seldom which phases it has or lacks.
    is_silent = [not papers or not named.names for papers, named in zip(pooled.papers, pooled.phases or ())]
    rows = zip(pooled.molecules, pooled.phases or (), (pooled.origins == PUBLIC) & is_silent)
    return replace(pooled, phases=[phases.get(one.identity, named) if fill else named for one, named, fill in rows])


def with_database(own: Labelled, compounds: Compounds, is_default_method: bool) -> Labelled:
    own, public = own.in_our_units(), Labelled.of_compounds(compounds)
    wanted = [name for name in compounds.values if own.name_of(OF_COMPOUNDS[name])]
    if not wanted:
        raise InputError(f"the database has {', '.join(compounds.values)}; name a target so to add its rows")
    if is_default_method and own.name_of(LC):
        return with_textbook(own.filled_from(public))
    measured = compounds.values[wanted].notna().any(axis=1) & (compounds.values.get(LC.name) != PRESUMED)
    return own.filled_from(public.take(np.flatnonzero(measured)))

"""The components of a mixture: measured values where there are any, and predictions for the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, compress
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd
from rdkit import Chem

from lcdesign.design.mixtures.sequences import solid_changes, with_virtual_clearing
from lcdesign.design.molecule_facts import narrow_widths
from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.numbers import plain
from lcdesign.files.tables import Reading, Table
from lcdesign.files.tables.heading import some_of
from lcdesign.learn.intervals import LEVEL
from lcdesign.measurements.lab_sheet import LabSheet, Observed, molar_mass, read_sheet
from lcdesign.measurements.own import Measured
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Molecule, is_smiles
from lcdesign.parallel import one_thread
from lcdesign.phases import KINDS, NamedPhases
from lcdesign.quantities import CLEARING, DELTA_EPS, ENTHALPY, MELTING, MOLAR_MASS, OF_COMPOUNDS
from lcdesign.results import Estimate
from lcdesign.screening.model import FURTHER
from lcdesign.screening.screener import Screener
from lcdesign.screening.series.anchoring import error_covariance
from lcdesign.screening.teaching import as_target

NEEDED = (MELTING.name, ENTHALPY.name, CLEARING.name)
MEASURED, PUBLISHED, PREDICTED = "measured", "published", "predicted"
DEVIATIONS = NormalDist().inv_cdf((1 + LEVEL) / 2)  # in the half-width of an interval
# How far another laboratory's value may be from yours: a guess, as a half-width, plus a share of the value.
_PUBLISHED_SCATTER = {
    MELTING.name: (3, 0),
    CLEARING.name: (2, 0),
    ENTHALPY.name: (0, 0.15),
    DELTA_EPS.name: (1.5, 0.25),
}
_CLOSE_HOMOLOGUES = 2  # carbons apart
_MOST_TOLD = 10
_ROUNDING = 0.051  # two of the user's values that differ by less agree
_STRONGLY_POLAR = Chem.MolFromSmarts("[$(N#C[R]),$([N+](=O)([O-])[R])]")  # cyano or nitro, on a ring
_POLAR = Chem.MolFromSmarts("[F,Cl,Br,$(N#C),$(N=C=S),$([N+](=O)[O-])]")


@dataclass(frozen=True)
class Property:
    """One quantity, for each component."""

    values: np.ndarray
    origins: np.ndarray
    covariance: np.ndarray  # of the errors, in units of the 90% half-width

    @property
    def half_width(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))

    def take(self, rows: np.ndarray) -> "Property":
        return Property(self.values[rows], self.origins[rows], self.covariance[np.ix_(rows, rows)])


@dataclass(frozen=True)
class Components:
    given: pd.DataFrame  # the user's columns
    names: list[str]
    molecules: list[Molecule | None]
    masses: np.ndarray | None
    properties: dict[str, Property]
    phases: dict[str, np.ndarray]  # the chance of each kind; NaN where nothing says
    objections: list[str]  # to the predictions that were used
    narrow: dict[str, float]
    solids: np.ndarray  # for each, the enthalpy and entropy of its changes of crystal form
    overruled: list[str]  # for each, the values of the list that the user's measurements replaced

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        rows = np.asarray(rows, dtype=int)
        return replace(
            self,
            given=self.given.iloc[rows].reset_index(drop=True),
            names=[self.names[row] for row in rows],
            molecules=[self.molecules[row] for row in rows],
            masses=None if self.masses is None else self.masses[rows],
            properties={name: one.take(rows) for name, one in self.properties.items()},
            phases={kind: chances[rows] for kind, chances in self.phases.items()},
            objections=[self.objections[row] for row in rows],
            solids=self.solids[rows],
            overruled=[self.overruled[row] for row in rows],
        )

    @property
    def is_certain(self) -> bool:
        return all((one.origins == MEASURED).all() for one in self.properties.values())

    @property
    def are_as_listed(self) -> bool:
        return self.is_certain and not any(self.overruled)

    def columns(self) -> dict[str, Any]:
        """What was used for each, and where that came from."""
        columns: dict[str, Any] = {}
        for name, one in self.properties.items():
            estimate = Estimate.around(one.values, one.half_width)
            if name == ENTHALPY.name:
                estimate = estimate.above_zero()
            shown = estimate.rounded(3 if name not in OF_COMPOUNDS else 1).columns(f"component_{name}")
            is_exact = one.origins == MEASURED
            ends = {column: np.where(is_exact, np.nan, values) for column, values in list(shown.items())[1:]}
            columns |= shown | ends | {f"{name}_from": one.origins}
            columns |= {f"component_{name}": np.where(is_exact, one.values.round(4), shown[f"component_{name}"])}
        return columns

    def _close_homologues(self) -> list[tuple[int, int]]:
        known = [(row, len(one.labels), series_key(one)) for row, one in enumerate(self.molecules) if one]
        return [
            (first, second)
            for (first, size, key), (second, other_size, other_key) in combinations(known, 2)
            if key == other_key and abs(size - other_size) <= _CLOSE_HOMOLOGUES
        ]

    def _polar_and_not(self) -> tuple[list[int], list[int]]:
        """The rows of each sort, if there are both: together they are known for induced smectic phases."""
        mols = {row: one.mol for row, one in enumerate(self.molecules) if one}
        polar = [row for row, mol in mols.items() if mol.HasSubstructMatch(_STRONGLY_POLAR)]
        others = [row for row, mol in mols.items() if not mol.HasSubstructMatch(_POLAR)]
        return (polar, others) if polar and others else ([], [])

    def _named(self, rows: Sequence[int]) -> str:
        return ", ".join(self.names[row] for row in rows)

    def cautions(self) -> list[str]:
        """For each, why the mixture's figures may be further out than their intervals say."""
        pairs, (polar, non_polar), cautions = self._close_homologues(), self._polar_and_not(), []
        for row, (overruled, objection) in enumerate(zip(self.overruled, self.objections)):
            own = [overruled] if overruled else []
            if objection:
                own.append(f"outside the domain: {objection}")
            if homologues := [other for pair in pairs if row in pair for other in pair if other != row]:
                own.append(f"may form mixed crystals with {self._named(homologues)}")
            if row in non_polar:
                own.append(f"may induce a smectic with {self._named(polar)}")
            cautions.append("; ".join(own))
        return cautions

    def warnings(self) -> list[str]:
        """The cautions in words. What was overruled is among the stock's notes."""
        lines, (polar, non_polar) = [], self._polar_and_not()
        if pairs := [f"{self.names[first]} and {self.names[second]}" for first, second in self._close_homologues()]:
            some = "; ".join(pairs[:6]) + (f" and {len(pairs) - 6} more pairs" if pairs[6:] else "")
            lines.append(f"Close homologues may form mixed crystals and no eutectic, and then melt higher: {some}.")
        if polar:
            lines.append(
                "Polar and non-polar compounds may induce a smectic that neither has: "
                f"{self._named(polar)} with {self._named(non_polar)}."
            )
        doubts = [f"{name} is outside the domain: {why}." for name, why in zip(self.names, self.objections) if why]
        return lines + doubts[:_MOST_TOLD]


@dataclass(frozen=True)
class Stock:
    """The user's table, read but not yet filled."""

    measured: Measured
    masses: np.ndarray | None
    more: Measured | None = None  # the user's other measurements
    repeats: int = 0  # rows that were merged into an earlier one
    overruled: dict[int, str] = field(default_factory=dict)  # by row, what `more` replaced

    @classmethod
    def read(cls, source: Any, column: str | None, reading: Reading, targets: Sequence[str], most: int) -> "Stock":
        def interpret(sheet: LabSheet) -> "Stock":
            table = sheet.table
            if not 2 <= len(table) <= most:
                raise InputError(f"this needs 2 to {most} components, one in each row")
            # A component may lack its structure, if its values are all there.
            table.problems[:] = [(row, why) for row, why in table.problems if not why.endswith("no structure")]
            measured, masses = with_virtual_clearing(Measured.of(sheet, targets)), sheet.molar_masses()
            for name in NEEDED if not any(sheet.molecules) else ():
                if name not in measured.observed:
                    table.refuse_problems()
                    raise table.lacks(name, f"; name it with `use` {name}=COLUMN, or give structures to predict it")
            table.refuse_problems()
            return cls(measured, masses)._without_repeats()

        return read_sheet(settled(source, is_smiles), column, reading, interpret, needs_structures=False)

    def _without_repeats(self) -> "Stock":
        """Batches of one compound give their median, in the first one's row."""
        sheet = self.measured.sheet
        keys = pd.Series([one.identity if one else row for row, one in enumerate(sheet.molecules)])
        if (kept := ~keys.duplicated().to_numpy()).all():
            return self
        if kept.sum() < 2:
            raise InputError("this needs at least 2 different compounds")
        observed = {
            name: Observed.exactly(pd.Series(one.points).groupby(keys, sort=False).median().to_numpy())
            for name, one in self.measured.observed.items()
        }
        sheet = replace(sheet, table=sheet.table.where(kept.tolist()), molecules=list(compress(sheet.molecules, kept)))
        measured = Measured(sheet, observed, list(compress(self.measured.names, kept)))
        return Stock(measured, None if self.masses is None else self.masses[kept], repeats=int((~kept).sum()))

    @property
    def table(self) -> Table:
        return self.measured.sheet.table

    def notes(self) -> list[str]:
        notes = [f"{self.repeats} rows repeat a compound; the median is used."] if self.repeats else []
        notes += [f"{self._label(row)}: {what}." for row, what in sorted(self.overruled.items())[:_MOST_TOLD]]
        if len(self.overruled) > _MOST_TOLD:
            notes.append(f"In all, `measured` overrules the list for {len(self.overruled)} compounds.")
        return notes

    def with_values_from(self, more: Measured | None) -> Self:
        """Measurements come before the table's values, which may be a supplier's."""
        if more is None:
            return self
        identities = [one.identity if one else "" for one in self.measured.sheet.molecules]
        observed, more = dict(self.measured.observed), with_virtual_clearing(more)
        conflicts: dict[int, list[str]] = {}
        for name, column in more.compounds().values.reindex(identities).items():
            measured = Observed.exactly(column.to_numpy())
            listed = observed.get(name, measured)
            for row in np.flatnonzero(np.abs(measured.points - listed.points) > _ROUNDING).tolist():
                new, old = (plain(round(one.points[row], 3)) for one in (measured, listed))
                conflicts.setdefault(row, []).append(f"{name} is {new} as measured, not {old} as listed")
            observed[name] = measured.or_else(listed)
        overruled = {row: "; ".join(own) for row, own in conflicts.items()}
        return replace(self, measured=replace(self.measured, observed=observed), more=more, overruled=overruled)

    def filled(self, names: Sequence[str], screener: Screener | None, needs_phases: bool = False) -> Components:
        """`screener` may be left out to use the shipped model, which is then opened only if something is missing."""
        sheet, count = self.measured.sheet, len(self.table)
        molecules, observed = list(sheet.molecules), self.measured.observed
        points = {name: observed[name].points if name in observed else np.full(count, np.nan) for name in names}
        properties = {
            n: Property(v, np.full(count, MEASURED, dtype=object), np.zeros((count,) * 2)) for n, v in points.items()
        }
        kinds = np.array([(NamedPhases.of_sequence(one) if one else NamedPhases()).kinds() for one in sheet.sequences])
        labels = [self._label(row) for row in range(count)]
        phases, given = dict(zip(KINDS, kinds.T)), self.table.frame()
        overruled = [self.overruled.get(row, "") for row in range(count)]
        components = Components(
            given, labels, molecules, self._masses(), properties, phases, [""] * count, {}, self._solids(), overruled
        )
        self._refuse_gaps(points)
        if any(molecules) and (needs_phases or any(np.isnan(values).any() for values in points.values())):
            lacking = [name for name in FURTHER if name in points and np.isnan(points[name]).any()]
            screener = (screener or Screener.of()).with_further(lacking)
            teachers = [one for one in (self.measured if self._teaches else None, self.more) if one]
            with one_thread():
                components = _predicted(components, screener.taught_by(*teachers) if teachers else screener)
        return components

    @property
    def _teaches(self) -> bool:
        has_structure = np.array([one is not None for one in self.measured.sheet.molecules])
        return any((has_structure & ~np.isnan(one.points)).any() for one in self.measured.observed.values())

    def _label(self, row: int) -> str:
        first = self.table.text(self.table.columns[0])[row]
        return self.measured.names[row] or (
            first if re.search("[A-Za-z]", first) else f"row {self.table.row_numbers[row]}"
        )

    def _solids(self) -> np.ndarray:
        sheet, solids = self.measured.sheet, solid_changes(self.measured.sheet)
        more = zip(self.more.sheet.molecules, solid_changes(self.more.sheet)) if self.more else ()
        theirs = {molecule.identity: own for molecule, own in more if molecule}
        for row, (molecule, sequence) in enumerate(zip(sheet.molecules, sheet.sequences)):
            if molecule and (not sequence or row in self.overruled):
                solids[row] = theirs.get(molecule.identity, solids[row])
        return solids

    def _masses(self) -> np.ndarray | None:
        if self.masses is None:
            return None
        drawn = [molar_mass(one) if one else np.nan for one in self.measured.sheet.molecules]
        return np.where(np.isnan(self.masses), drawn, self.masses)

    def _refuse_gaps(self, points: dict[str, np.ndarray]) -> None:
        table, masses = self.table, self._masses()
        faulty = {row for row, _ in table.problems}
        for name, values in (points | ({} if masses is None else {MOLAR_MASS.name: masses})).items():
            if (
                name not in self.measured.observed
                and name != MOLAR_MASS.name
                and not any(self.measured.sheet.molecules)
            ):
                raise table.lacks(name, "; give that, or structures to predict it")
            for index in np.flatnonzero(np.isnan(values)).tolist():
                if table.row_numbers[index] not in faulty and not self.measured.sheet.molecules[index]:
                    table.complain(index, f"{name} is empty, or only a limit, and there is no structure to predict it")
        table.refuse_problems()


def _predicted(components: Components, screener: Screener) -> Components:
    rows = np.flatnonzero([one is not None for one in components.molecules])
    molecules = [one for one in components.molecules if one]
    screened = screener.screen(molecules)
    prediction = screener.settled(screened.prediction, screened.found, molecules)
    properties, objections = dict(components.properties), np.array(components.objections, dtype=object)
    for name, own in components.properties.items():
        if not (is_open := np.isnan(own.values[rows])).any():
            continue
        model = next((one for one in (screener.model, *screener.further) if name in one.numbers), None)
        if model is None:
            raise InputError(f"some components lack {name}, and the model does not predict it")
        estimate, published = prediction.estimates[name], as_target(screened.found.values, name, molecules)
        is_guess = is_open & np.isnan(published)
        features = model.featuriser.describe(molecules).features
        widths = np.nan_to_num(estimate.half_width) * is_guess
        covariance = error_covariance(model.numbers[name].predictor, features, widths)
        base, share = _PUBLISHED_SCATTER.get(name, (0, 0))
        covariance += np.diag(np.where(is_open & ~is_guess, base + share * np.abs(published), 0) ** 2)
        values, origins, whole = own.values.copy(), own.origins.copy(), own.covariance.copy()
        values[rows[is_open]], whole[np.ix_(rows, rows)] = estimate.value[is_open], covariance
        origins[rows[is_open]] = np.where(is_guess, PREDICTED, PUBLISHED)[is_open]
        properties[name] = Property(values, origins, whole)
        # That an enthalpy is hard to predict is in its interval already.
        whys = prediction.objections if name == ENTHALPY.name else estimate.objections
        objections[rows] = [old or (new if used else "") for old, new, used in zip(objections[rows], whys, is_guess)]
    phases = {kind: chances.copy() for kind, chances in components.phases.items()}
    for kind, chances in prediction.phases.items():
        phases[kind][rows] = np.where(np.isnan(phases[kind][rows]), chances, phases[kind][rows])
    narrow = narrow_widths(screener.whole)
    return replace(components, properties=properties, phases=phases, objections=list(objections), narrow=narrow)


def without_blanks(components: Components) -> tuple[Components, str]:
    """Less those that are nothing like a mesogen, and so have no predictions; and their names."""
    is_blank = np.any([np.isnan(one.values) for one in components.properties.values()], axis=0)
    names = [name for name, blank in zip(components.names, is_blank) if blank]
    return components.take(np.flatnonzero(~is_blank)), some_of(names)

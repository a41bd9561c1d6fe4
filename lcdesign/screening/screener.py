"""All that answers for a molecule: a model, those for further targets, and what the user and others measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import is_file, listed, settled
from lcdesign.files.tables import Reading
from lcdesign.measurements.own import Measured, Particulars, read_measured
from lcdesign.molecules.formats.reading import read_chunks
from lcdesign.molecules.standard import Molecule, Structure, Unreadable, is_smiles, require_molecule, standardise
from lcdesign.parallel import one_thread
from lcdesign.quantities import DELTA_EPS, ENTHALPY, quantity_of
from lcdesign.results import Estimate
from lcdesign.screening.doubts import doubts
from lcdesign.screening.featuriser import Described
from lcdesign.screening.findings import Findings
from lcdesign.screening.model import FURTHER, MoleculeModel, Prediction
from lcdesign.screening.neighbours import Measurements, Neighbour, measurements
from lcdesign.screening.teaching import as_target, can_learn, can_teach, taught

MAX_MEASURED = 2000
_NEIGHBOURS = 3
_CAUTIONS = {
    DELTA_EPS.name: "delta_eps is the dielectric anisotropy near 20 °C, as extrapolated from a host.",
    ENTHALPY.name: "enthalpy_kj_mol is that of melting. It hangs on how the crystal packs, so heed its wide interval.",
}


class Screened(NamedTuple):
    described: Described
    prediction: Prediction
    found: Findings


@dataclass(frozen=True)
class Screener:
    model: MoleculeModel
    public: Measurements
    further: tuple[MoleculeModel, ...] = ()  # each adds its numbers
    own: Measurements | None = None
    own_rows_in_public: np.ndarray = field(default_factory=lambda: np.array([], dtype=int))
    remarks: tuple[str, ...] = ()  # on the user's measurements
    particulars: dict[str, Particulars] = field(default_factory=dict)  # of the user's compounds, by identity
    named: dict[str, str] = field(default_factory=dict)  # their SMILES

    @classmethod
    def of(cls, model: str | Path | MoleculeModel | Self = "default", also: Any = None) -> Self:
        """`also` names further quantities, or saved models. A screener passes through, so that it is taught once."""
        screener = cls(MoleculeModel.load(model), measurements()) if not isinstance(model, Screener) else model
        return screener.with_further([also] if isinstance(also, Path | MoleculeModel) else _items(also))

    def with_further(self, wanted: Sequence[Any]) -> Self:
        screener = self
        for one in wanted:
            quantity = quantity_of(_SHORT.get(one.lower(), one)) if isinstance(one, str) and not is_file(one) else None
            if quantity and quantity in map(quantity_of, screener.whole.numbers):
                continue
            if isinstance(one, str) and not is_file(one) and (not quantity or quantity.name not in FURTHER):
                raise InputError(f"`also` takes {', '.join(FURTHER)} or a saved model, and not {one[:80]!r}")
            model = MoleculeModel.load(quantity.name if quantity else one)
            model.require_structures_only()
            if not set(model.numbers) - set(screener.whole.numbers):
                raise InputError("a model in `also` must predict a number that `model` does not")
            numbers = {name: target for name, target in model.numbers.items() if name not in screener.whole.numbers}
            screener = replace(screener, further=(*screener.further, replace(model, numbers=numbers, classes={})))
        return screener

    def reading(self, source: Any, reading: Reading) -> Self:
        """Taught by the file or DataFrame that was given as `measured`, if there is one."""
        if source is None:
            return self
        return self.taught_by(read_measured(settled(source, is_smiles), None, reading, list(self.whole.numbers)))

    def taught_by(self, measured: Measured, *more: Measured) -> Self:
        compounds = measured.compounds(*more)
        if len(compounds.molecules) > MAX_MEASURED:
            raise InputError(f"over {MAX_MEASURED:,} measured compounds, the limit; `train()` takes more")
        if not (compounds.values >= -np.inf).any(axis=None):
            raise InputError("the measurements hold only limits, such as <25, and no value")
        own = Measurements.of(compounds)
        molecules = [molecule for molecule in compounds.molecules if molecule.identity in set(own.identities)]
        teachers = [molecule for molecule in molecules if can_teach(molecule)]
        models, remarks = [self.model, *self.further], measured.disagreements()
        if teachers and can_learn(self.model) and not self.model.featuriser.own_columns:
            found = own.findings(own.rows_of(teachers))
            with one_thread():
                for place, model in enumerate(models):
                    features = model.featuriser.describe(teachers).features
                    models[place] = taught(model, features, _known(model, found, teachers), found.kinds)
            shown = len(molecules) - len(teachers)
            remarks.append(f"The model learnt from {len(teachers)} of your compounds.")
            remarks += [f"{shown} more are salts or cis isomers, and are only shown."] if shown else []
        else:
            remarks.append("This model cannot learn from these compounds, so they are only shown.")
        known = self.public.rows_of(molecules)
        sheets = (measured, *more)
        particulars = {key: value for one in sheets for key, value in one.particulars().items()}
        named = {key: value for one in sheets for key, value in one.structures_by_name().items()}
        if limited := sum(
            np.any([one.bounds != "" for one in sheet.observed.values()], axis=0).sum() for sheet in sheets
        ):
            remarks.append(f"{limited} have only a limit, such as <25, which bounds their own prediction alone.")
        return replace(
            self,
            particulars=particulars,
            named=named,
            model=models[0],
            further=tuple(models[1:]),
            own=own,
            own_rows_in_public=known,
            remarks=tuple(remarks),
        )

    def __getstate__(self) -> dict[str, Any]:
        """Without cached values, which would change a checkpoint's name."""
        return {name: value for name, value in vars(self).items() if name != "whole"}

    @cached_property
    def whole(self) -> MoleculeModel:
        """The model with every target, for their names and columns."""
        further = {name: target for one in self.further for name, target in one.numbers.items()}
        return replace(self.model, numbers=self.model.numbers | further)

    def cautions(self) -> list[str]:
        """What a reader must know about the numbers."""
        noisy = [note for one in self.further for note in one.guessing_notes()]
        return [*self.model.reading_notes(), *(_CAUTIONS[n] for n in self.whole.numbers if n in _CAUTIONS), *noisy]

    def standardised(self, structure: Structure) -> Molecule | Unreadable:
        """A name among the measured compounds will do too."""
        molecule = standardise(structure)
        if isinstance(molecule, Unreadable) and isinstance(structure, str):
            smiles = self.named.get(structure.strip().casefold()) or self.public.smiles_of_name(structure[:300])
            return standardise(smiles) if smiles else molecule
        return molecule

    def one_molecule(self, structure: Any) -> Molecule:
        """From a structure, or a file that holds one."""
        if isinstance(source := settled(structure, is_smiles), Path):
            structure, *others = next(read_chunks(source, 2, None, Reading())).structures
            if others:
                raise InputError(f"{source} holds several molecules; give one")
        molecule = self.standardised(structure)
        return molecule if isinstance(molecule, Molecule) else require_molecule(structure)

    def predict(self, described: Described) -> Prediction:
        """From the structures, and within the user's limits."""
        prediction = self.model.predict(described)
        estimates = dict(prediction.estimates)
        is_blank = np.any([np.isnan(one.value) for one in estimates.values()], axis=0)
        for model in self.further:
            for name, one in model.predict(
                model.featuriser.describe(described.molecules, like=described)
            ).estimates.items():
                estimates[name] = Estimate.around(np.where(is_blank, np.nan, one.value), one.half_width, one.objections)
        for name in self.whole.numbers if self.particulars else ():
            estimates[name] = _within_limits(estimates[name], name, self.particulars, described.molecules)
        return replace(prediction, estimates=estimates)

    def findings(self, molecules: Sequence[Molecule]) -> Findings:
        """The user's word first. The sources' Δε and enthalpy come only with predictions of them."""
        asked = {one.name for one in filter(None, map(quantity_of, self.whole.numbers))}
        shown = [name for name in self.public.quantities if name not in FURTHER or name in asked]
        found = self.public.findings(self.public.rows_of(molecules)).about(shown)
        found = self.model.verdict_rules.own_first(molecules, found)
        return self.own.findings(self.own.rows_of(molecules)).over(found) if self.own else found

    def screen(self, molecules: Sequence[Molecule], own_columns: np.ndarray | None = None) -> Screened:
        described, found = self.model.featuriser.describe(molecules, own_columns), self.findings(molecules)
        prediction = self.predict(described)
        if self.own:
            prediction = self.settled(prediction, self.own.findings(self.own.rows_of(molecules)), molecules)
        return Screened(described, prediction.overruled(found), found)

    def settled(self, prediction: Prediction, found: Findings, molecules: Sequence[Molecule]) -> Prediction:
        return prediction.settled(_known(self.whole, found, molecules), found.kinds)

    def neighbours(self, described: Described, count: int = _NEIGHBOURS) -> list[list[Neighbour]]:
        molecules, features = described.molecules, described.features
        found = self.public.nearest(features, count, self.public.rows_of(molecules), self.own_rows_in_public)
        if not self.own:
            return found
        ours = self.own.nearest(features, count, self.own.rows_of(molecules), np.array([]))
        return [sorted(own + theirs, key=lambda one: -one.similarity)[:count] for own, theirs in zip(ours, found)]

    def table(self, screened: Screened, nearest: list[list[Neighbour]] | None = None) -> pd.DataFrame:
        neighbours = [
            "; ".join(map(str, near[:_NEIGHBOURS])) for near in nearest or self.neighbours(screened.described)
        ]
        return pd.DataFrame(self.columns(screened) | {"neighbours": neighbours})

    def columns(self, screened: Screened) -> dict[str, Any]:
        described, prediction, found = screened
        columns = self.whole.columns(prediction) | found.columns()
        more = doubts(self.whole, described, prediction, found)
        return columns | {"caveats": ["; ".join(filter(None, both)) for both in zip(columns["caveats"], more)]}


_SHORT = {"dh": ENTHALPY.name, "eps": DELTA_EPS.name, "epsilon": DELTA_EPS.name, "dielectric": DELTA_EPS.name}


def _items(also: Any) -> list[Any]:
    if isinstance(also, str):
        return [also] if is_file(also) else listed(also)
    return list(also or ())


def _known(model: MoleculeModel, found: Findings, molecules: Sequence[Molecule]) -> dict[str, np.ndarray]:
    return {name: as_target(found.values, name, molecules) for name in model.classes | model.numbers}


def _within_limits(
    estimate: Estimate, name: str, particulars: dict[str, Particulars], molecules: Sequence[Molecule]
) -> Estimate:
    """A prediction beyond a measured limit is moved to half its half-width inside, and keeps to that side."""
    value, half_width = estimate.value.copy(), estimate.half_width.copy()
    for row, molecule in enumerate(molecules):
        if (own := particulars.get(molecule.identity)) and name in own.limits:
            side, limit = 1 if own.limits[name][0] == ">" else -1, own.limits[name][1]
            inside = max(side * (value[row] - limit), half_width[row] / 2)
            value[row], half_width[row] = limit + side * inside, min(half_width[row], inside)
    return Estimate.around(value, half_width, estimate.objections)

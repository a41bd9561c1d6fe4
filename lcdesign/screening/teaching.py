"""Teach a fitted model the user's compounds, at once: they join its references, and nothing is fitted again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lcdesign.learn.features import Features
from lcdesign.learn.kernels import CautiousProcess
from lcdesign.measurements.lab_sheet import molar_mass
from lcdesign.molecules import sterols
from lcdesign.molecules.standard import Molecule
from lcdesign.molecules.stereo import has_cis_decalin
from lcdesign.phases import KINDS
from lcdesign.quantities import quantity_of, split_header
from lcdesign.screening.domain import Domain
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.phase_chances import PhaseChances
from lcdesign.screening.targets import ClassTarget, NumberTarget, closeness

_SHARED_ODDS = 3.0  # how far the log-odds of a phase may be out for a whole family


def as_target(values: pd.DataFrame, name: str, molecules: Sequence[Molecule]) -> np.ndarray:
    """The measurements of a model's target, in its unit: one called "Tm (K)" is melting_c in kelvin."""
    quantity, unit = quantity_of(name), split_header(name)[1]
    if (column := quantity.name if quantity else name) not in values:
        return np.full(len(values), np.nan)
    known = values[column].to_numpy(dtype=float)
    masses = np.array(list(map(molar_mass, molecules))) if unit and unit.per_gram else 1
    return unit.from_base(known, masses) if unit and quantity else known


def can_teach(molecule: Molecule) -> bool:
    """To the model a cis isomer or a salt looks like its parent, whose numbers it would spoil."""
    is_cis_fused = "@" in molecule.smiles and has_cis_decalin(molecule.mol) and not sterols.skeletons(molecule.mol)
    return not (molecule.cis_atoms or is_cis_fused or "." in molecule.key)


def can_learn(model: MoleculeModel) -> bool:
    processes = (isinstance(target.predictor, CautiousProcess) for target in model.numbers.values())
    return any(processes) or any(target.relatives for target in model.classes.values())


def taught(model: MoleculeModel, features: Features, known: dict[str, np.ndarray], kinds: np.ndarray) -> MoleculeModel:
    """`known` has some of the model's targets, and `kinds` a column for each kind of phase; NaN is not measured."""
    blank, count = np.full(len(features), np.nan), len(model.references)
    has = {name: ~np.isnan(known.get(name, blank)) for name in model.classes | model.numbers}
    joining = np.flatnonzero(np.any(list(has.values()), axis=0))

    def widened(domain: Domain, is_known: np.ndarray) -> Domain:
        rows = np.arange(count) if domain.rows is None else domain.rows
        return replace(domain, rows=np.r_[rows, count + np.flatnonzero(is_known[joining])])

    return replace(
        model,
        classes={name: _class(one, features, known.get(name, blank)) for name, one in model.classes.items()},
        numbers={name: _number(one, features, known.get(name, blank)) for name, one in model.numbers.items()},
        phases=model.phases and _phases(model.phases, features, kinds),
        references=model.references.joined(features.take(joining)),
        target_domains={name: widened(domain, has[name]) for name, domain in model.target_domains.items()},
    )


def _class(target: ClassTarget, features: Features, values: np.ndarray) -> ClassTarget:
    """The user's compounds vote as close relatives in the training data do."""
    if not target.relatives or not len(rows := np.flatnonzero(~np.isnan(values))):
        return target
    references = target.relatives.references.joined(features.take(rows))
    classes = np.r_[target.relatives.classes, values[rows]]
    return replace(target, relatives=replace(target.relatives, references=references, classes=classes))


def _number(target: NumberTarget, features: Features, values: np.ndarray) -> NumberTarget:
    predictor = target.predictor
    if not isinstance(predictor, CautiousProcess) or not len(rows := np.flatnonzero(~np.isnan(values))):
        return target
    process = predictor.process.taught(features.take(rows), values[rows])
    return replace(target, predictor=replace(predictor, process=process))


def _phases(chances: PhaseChances, features: Features, kinds: np.ndarray) -> PhaseChances:
    if np.isnan(kinds).all():
        return chances
    from lcdesign.learn.gaussian_process import logistic_weights

    kernel = _SHARED_ODDS**2 * closeness(features, features, chances.squarings).astype(float)
    odds, corrections = chances.odds(features) * chances.slopes + chances.intercepts, np.zeros(kinds.shape)
    for place, kind in enumerate(chances.kinds):
        seen = kinds[:, list(KINDS).index(kind)]
        rows = np.flatnonzero(~np.isnan(seen))
        pull = logistic_weights(kernel[np.ix_(rows, rows)], odds[rows, place], seen[rows], np.ones(len(rows)))
        corrections[rows, place] = _SHARED_ODDS**2 * pull / chances.slopes[place]
    references = chances.references.joined(features)
    return replace(chances, references=references, corrections=np.r_[chances.corrections, corrections])

"""Doubts about single rows inside the domain, for the column `caveats`. They change no number and no verdict."""

from collections.abc import Iterator

import numpy as np

from lcdesign.learn.kernels import CautiousProcess
from lcdesign.quantities import CLEARING, LC, MELTING
from lcdesign.screening.featuriser import Described
from lcdesign.screening.findings import Findings
from lcdesign.screening.model import MoleculeModel, Prediction
from lcdesign.screening.verdicts import LIKELY, UNLIKELY

# Where the public data leave the verdict weaker than it promises; see the table of families in docs/accuracy.md.
_WEAK_VERDICTS = {
    "dimer": ((LIKELY, UNLIKELY), "the verdict is weak for dimers, as too few failures are on record"),
    "disc": ((LIKELY, UNLIKELY), "the verdict is weak for discs, as too few failures are on record"),
    "bent rod": ((UNLIKELY,), "of bent rods that work, one in nine gets this verdict"),
}
_FAR_DEVIATIONS, _FAR_C = 3.5, 15
_AGAINST = 0.8


def doubts(model: MoleculeModel, described: Described, prediction: Prediction, found: Findings) -> list[str]:
    texts: list[list[str]] = [[] for _ in described.molecules]
    for rows, text in _doubted(model, described, prediction, found):
        for row in np.flatnonzero(rows):
            texts[row].append(text)
    return ["; ".join(own) for own in texts]


def _doubted(
    model: MoleculeModel, described: Described, prediction: Prediction, found: Findings
) -> Iterator[tuple[np.ndarray, str]]:
    if not (model.featuriser.stabilities and model.verdict_rules.public and (lc := model.mesogen_target)):
        return  # these were found for models of the public data
    has_centres = np.array([one.smiles.count("@") > 1 and " " in one.identity for one in described.molecules])
    is_sound = np.array([not why for why in prediction.objections])
    yield has_centres & is_sound & (prediction.families != "sterol"), "its diastereomers would get the same prediction"
    for family, (verdicts, why) in _WEAK_VERDICTS.items():
        yield (prediction.families == family) & np.isin(np.asarray(prediction.verdicts), verdicts), why
    chance = prediction.estimates[lc]
    is_against = np.abs(found.values[LC.name].to_numpy() - chance.value) > _AGAINST
    yield is_against & chance.in_domain, "the recorded class goes against the model, so check its source"
    for name in sorted({MELTING.name, CLEARING.name}.intersection(model.numbers, found.values)):
        yield (
            _stands_apart(model, name, described, found),
            f"{name}: the record does not fit its relatives, so check its source",
        )


def _stands_apart(model: MoleculeModel, name: str, described: Described, found: Findings) -> np.ndarray:
    """The model learnt the record, and so agrees with it. What counts is what it would have said without."""
    predictor, is_apart = model.numbers[name].predictor, np.zeros(len(described.molecules), dtype=bool)
    if isinstance(predictor, CautiousProcess) and len(rows := np.flatnonzero(found.values[name].notna())):
        degrees, deviations = np.abs(predictor.process.left_out_misses(described.features.take(rows)))
        is_apart[rows] = (degrees > _FAR_C) & (deviations > _FAR_DEVIATIONS)
    return is_apart

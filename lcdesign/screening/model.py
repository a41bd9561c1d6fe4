"""A saved model of molecules: a featuriser, its targets, their domains and its card."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.modelfile import Saveable
from lcdesign.learn.features import Features
from lcdesign.learn.kernels import Pairs
from lcdesign.molecules.standard import require_molecule
from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, DELTA_EPS, ENTHALPY, LC, MELTING, quantity_of
from lcdesign.results import Estimate, Result
from lcdesign.screening.domain import THIN_FAMILY, UNLIKE, WEAK_CORE, Domain
from lcdesign.screening.featuriser import WHOLE, Described, Featuriser
from lcdesign.screening.findings import Findings
from lcdesign.screening.phase_chances import POSSIBLE_FROM, PhaseChances, in_words
from lcdesign.screening.probes import Probes
from lcdesign.screening.targets import ClassTarget, Monotropy, NumberTarget
from lcdesign.screening.verdicts import MEASURED, UNLIKELY, VerdictRules, overruled
from lcdesign.storage import stored

FURTHER = (DELTA_EPS.name, ENTHALPY.name)  # each has a shipped model of its own, opened only when it is asked for
_TOO_WIDE = "the interval is wider than guessing"
_NO_MESOGEN = "nothing like a mesogen"
# These say that a molecule is poor or strange, and not that the rules are blind to what it is made of.
_NO_BAR_TO_REJECTING = (_NO_MESOGEN, WEAK_CORE, UNLIKE)


@dataclass(frozen=True)
class Prediction:
    """Unrounded. `MoleculeModel.columns` shows it."""

    estimates: dict[str, Estimate]  # for a class, its chance
    phases: dict[str, np.ndarray]  # the chance of each kind, if it is a mesogen
    verdicts: np.ndarray | None
    shapes: np.ndarray
    families: np.ndarray
    similarity: np.ndarray
    objections: list[str]  # to the row as a whole
    stated_phases: np.ndarray | float = np.nan  # for each kind, what a measurement says: 1, 0 or NaN

    def overruled(self, found: Findings) -> "Prediction":
        """Measurements take over the verdict, and the words for the phases."""
        verdicts = None if self.verdicts is None else overruled(self.verdicts, found.values[LC.name].to_numpy())
        return replace(self, verdicts=verdicts, stated_phases=found.kinds)

    def settled(self, known: dict[str, np.ndarray], kinds: np.ndarray) -> "Prediction":
        """What was measured is certain. `known` has values for some of the targets, NaN where there are none."""
        estimates = dict(self.estimates)
        for name, values in known.items():
            one = estimates[name]
            value = np.where(np.isnan(values), one.value, values)
            half_width = np.where(np.isnan(values), one.half_width, 0)
            is_class = one.high is None
            estimates[name] = replace(one, value=value) if is_class else one.around(value, half_width, one.objections)
        seen = dict(zip(KINDS, kinds.T))
        phases = {kind: np.where(np.isnan(seen[kind]), chance, seen[kind]) for kind, chance in self.phases.items()}
        return replace(self, estimates=estimates, phases=phases)

    def phases_in_words(self) -> list[str]:
        """Beside measured phases, a predicted one is only ever "perhaps"."""
        chances = np.array([self.phases[kind] for kind in KINDS]).T.round(3)
        stated = np.broadcast_to(self.stated_phases, chances.shape)
        chances = np.where((stated == 1).any(axis=1)[:, None], chances.clip(max=POSSIBLE_FROM), chances)
        chances = np.where(np.isnan(stated), chances, stated)
        if self.verdicts is not None:
            chances[np.isin(self.verdicts, (UNLIKELY, MEASURED[0]))] = np.nan
        return in_words(chances)


@stored("molecule model")
@dataclass(frozen=True)
class MoleculeModel(Saveable):
    shipped: ClassVar = ("default", "2d-fsl-sknn", "2d3d-ga-pnn", "2d-dt", *FURTHER)

    featuriser: Featuriser
    probes: Probes
    classes: dict[str, ClassTarget]
    numbers: dict[str, NumberTarget]
    monotropy: Monotropy | None
    references: Features  # the fingerprints of the measured training molecules
    domain: Domain  # of them all
    target_domains: dict[str, Domain]  # for each target that only some of them have
    card: dict[str, Any]
    phases: PhaseChances | None = None
    verdict_rules: VerdictRules = field(default_factory=VerdictRules)
    # Below this chance of being a look-alike, a molecule is nothing like a mesogen; if also unlike, it gets no numbers.
    least_resemblance: float = 0.04
    blank_below_similarity: float = 0.45
    deciding_target: str = CLEARING.name  # too wide an interval here says that the molecule itself is beyond the model

    @property
    def report(self) -> pd.DataFrame:
        """The error with series held out, beside a dummy model's."""
        return pd.DataFrame(self.card["validation"])

    @property
    def mesogen_target(self) -> str | None:
        """The class that says whether a molecule is a liquid crystal, whatever the user called it."""
        return next((name for name in self.classes if quantity_of(name) is LC), None)

    @property
    def _noisy_targets(self) -> list[str]:
        return [row["target"] for row in self.card["validation"] if not row["beats_dummy"]]

    def summary(self) -> Result:
        skipped = [f"Skipped: {reason}." for reason in self.card["skipped"]]
        return Result([self.report], [*self.card.get("notes", ()), *skipped, *self.reading_notes()])

    def reading_notes(self) -> list[str]:
        """What a reader must know about the numbers."""
        notes = [
            f"p_{name} is calibrated for look-alikes of which half are positive; {name} is yes from {target.threshold}."
            for name, target in list(self.classes.items())[:1]
            if target.calibration and name != self.mesogen_target
        ]
        if name := self.mesogen_target:
            even = " in a list of look-alikes of which half succeed" if self.classes[name].calibration else ""
            notes.append(f'p_{name} is the chance of a mesophase{even}. Only "unlikely" is safe to drop.')
        if CLEARING.name in self.numbers or MELTING.name in self.numbers:
            subject = "They and the phases mean" if self.phases else "They mean"
            notes.append(f'Temperatures are in °C, with 90% intervals. {subject} "if it is a mesogen".')
        return notes + self.guessing_notes()

    def guessing_notes(self) -> list[str]:
        return [
            f"On held-out series, this model of {name} is no better than guessing, or has too few series to tell."
            for name in self._noisy_targets
        ]

    def check(self) -> None:
        own = np.zeros((1, len(self.featuriser.own_columns)))
        self.columns(self.predict(self.featuriser.describe([require_molecule(self.probes.smiles[0])], own)))

    def drift(self) -> str:
        return self.probes.drift(self.featuriser)

    def require_structures_only(self) -> None:
        if self.featuriser.own_columns:
            raise InputError(f"this model reads {self.featuriser.own_columns[0]!r}, which molecules not yet made lack")

    def predict(self, described: Described) -> Prediction:
        features, shapes = described.features, described.shapes
        similarities = Pairs(features, self.references).min_max(WHOLE)
        similarity = similarities.max(axis=1).astype(float)
        look_alike = {name: target.chance_of_look_alike(features) for name, target in self.classes.items()}
        no_mesogen = np.min([np.ones(len(features)), *look_alike.values()], axis=0) < self.least_resemblance
        general = self.domain.objections(described, similarities)
        for row in np.flatnonzero(no_mesogen):
            if not general[row] or general[row].startswith((UNLIKE, THIN_FAMILY)):
                general[row] = _NO_MESOGEN

        def objections(name: str) -> list[str]:
            domain = self.target_domains.get(name)
            return _first_of(general, domain.objections(described, similarities)) if domain else general

        numbers, deciding = {}, [""] * len(features)
        for name, number in self.numbers.items():
            value, scale = number.error_scale.with_value(number.predictor, features, similarity)
            half_width = number.half_width(scale, described.families, shapes)
            vague = np.where(half_width > number.useless_half_width, _TOO_WIDE, "").tolist()
            numbers[name] = Estimate.around(value, half_width, _first_of(objections(name), vague))
            deciding = vague if name == self.deciding_target and name not in self._noisy_targets else deciding
        estimates = {}
        for name, target in self.classes.items():
            chance = look_alike[name] * target.chance_among_look_alikes(features, numbers)
            estimates[name] = Estimate(chance, objections=objections(name))
        is_blank = no_mesogen & ((similarity < self.blank_below_similarity) | (shapes == "other"))
        for name, one in numbers.items():
            estimates[name] = Estimate.around(np.where(is_blank, np.nan, one.value), one.half_width, one.objections)
        to_all = [own[0] if all(own) else "" for own in zip(*(one.objections for one in estimates.values()))]
        to_row = _first_of(general, deciding, to_all)
        phases = self.phases.predict(features) if self.phases else {}
        phases = {kind: np.where(is_blank, np.nan, chance) for kind, chance in phases.items()}
        verdicts = self._verdicts(described, estimates, no_mesogen, to_row)
        families = np.where(no_mesogen, "other", described.families)
        return Prediction(estimates, phases, verdicts, shapes, families, similarity, to_row)

    def _verdicts(
        self, described: Described, estimates: dict[str, Estimate], no_mesogen: np.ndarray, to_row: list[str]
    ) -> np.ndarray | None:
        if (name := self.mesogen_target) is None:
            return None
        estimate, is_sound = estimates[name], name not in self._noisy_targets
        chance = np.where(no_mesogen, 0, estimate.value.round(3).clip(1e-9))
        may_accept = is_sound & estimate.in_domain & np.logical_not(np.array(to_row, dtype=bool))
        may_reject = np.array([not why or why.startswith(_NO_BAR_TO_REJECTING) for why in estimate.objections])
        return self.verdict_rules.judge(described.molecules, chance, may_accept, may_reject & (is_sound | no_mesogen))

    def columns(self, prediction: Prediction) -> dict[str, Any]:
        """A prediction as it is shown."""
        estimates, columns = prediction.estimates, dict[str, Any]()
        for name, target in self.classes.items():
            chance = estimates[name].value.round(3)
            columns |= {f"p_{name}": chance, name: chance >= target.threshold}
        if prediction.verdicts is not None:
            columns["verdict"] = prediction.verdicts.tolist()
        if prediction.phases:
            columns["phases"] = prediction.phases_in_words()
        shown = {name: estimates[name].rounded(number.digits) for name, number in self.numbers.items()}
        for name, estimate in shown.items():
            columns |= estimate.columns(name)
        if self.monotropy:
            read = shown if self.monotropy.reads_rounded else estimates
            gaps = self.monotropy.gaps(read[MELTING.name], read[CLEARING.name])
            columns["p_monotropic"] = self.monotropy.calibration.chance(gaps).round(3)
        caveats = [
            "; ".join(f"{name}: {why}" for name, why in zip(estimates, own) if why) if not to_row and any(own) else ""
            for to_row, *own in zip(prediction.objections, *(estimate.objections for estimate in estimates.values()))
        ]
        return columns | {
            **{f"p_{kind}": chance.round(3) for kind, chance in prediction.phases.items() if kind not in self.classes},
            "family": prediction.families.tolist(),
            "shape": prediction.shapes.tolist(),
            "similarity": prediction.similarity.round(3),
            "in_domain": np.array([not objection for objection in prediction.objections]),
            **{f"{name}_in_domain": estimate.in_domain for name, estimate in estimates.items()},
            "caveats": caveats,
            "reason": prediction.objections,
        }


def _first_of(*objections: list[str]) -> list[str]:
    return [next(filter(None, row), "") for row in zip(*objections)]

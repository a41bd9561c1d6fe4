"""The rows that have a value for one target, and how some of them are held out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lcdesign.learn.features import Features
from lcdesign.learn.validation import label_weights
from lcdesign.measurements.merging import PRESUMED
from lcdesign.phases import KINDS, NamedPhases
from lcdesign.quantities import CLEARING, LC, MELTING
from lcdesign.screening.featuriser import Described, Featuriser
from lcdesign.screening.stabilities import Stabilities
from lcdesign.screening.training.labelled import TEXTBOOK, Labelled
from lcdesign.screening.training.rule_fitting import Lessons

CLASS_POWER, OTHER_POWER = 0.75, 0.5  # homologues share their class more than their temperatures and phases
_PARTIAL_LIST = 0.5


@dataclass(frozen=True)
class Rows:
    features: Features
    y: np.ndarray
    series: np.ndarray
    groups: np.ndarray
    families: np.ndarray
    is_measured: np.ndarray  # the others are trained on, and never scored
    is_complete: np.ndarray  # whether its list of phases is
    places: np.ndarray  # among all the training molecules
    # For the default method: what the rules learn from, and the group of each of those molecules.
    lessons: Lessons | None
    every_group: np.ndarray

    @classmethod
    def of(cls, labelled: Labelled, described: Described, featuriser: Featuriser) -> Self:
        """Every molecule, as yet without a target."""
        count, rules = len(labelled.molecules), featuriser.stabilities
        lessons = _lessons(labelled, described.features, rules) if rules else None
        facts = (labelled.series, labelled.groups, described.families, labelled.origins != TEXTBOOK)
        return cls(
            described.features, np.zeros(count), *facts, _complete(labelled), np.arange(count), lessons, labelled.groups
        )

    def take(self, index: np.ndarray) -> Self:
        columns = ("y", "series", "groups", "families", "is_measured", "is_complete", "places")
        return replace(
            self, features=self.features.take(index), **{name: getattr(self, name)[index] for name in columns}
        )

    def having(self, values: np.ndarray) -> Self:
        is_known = ~np.isnan(values).reshape(len(values), -1).all(axis=1)
        return replace(self, y=values).take(np.flatnonzero(is_known))

    def under(self, rules: Stabilities) -> Self:
        assert self.lessons
        dense = self.features.dense.copy()
        dense[:, -len(rules.names) :] = rules.columns(self.lessons.counts[self.places])
        return replace(self, features=replace(self.features, dense=dense))

    def split(self, train: np.ndarray, test: np.ndarray) -> tuple[Self, Features]:
        """The rules are fitted again without any label of the test rows, or of the groups that they make up."""
        rows = self
        if self.lessons:
            unseen = np.isin(self.every_group, np.setdiff1d(self.groups[test], self.groups[train]))
            lessons = self.lessons.without(np.r_[self.places[test], np.flatnonzero(unseen)])
            rows = replace(self, lessons=lessons).under(lessons.fit())
        return rows.take(train), rows.features.take(test)

    def weights(self, power: float = CLASS_POWER) -> np.ndarray:
        return label_weights(self.y, self.series, self.groups, power)


def phase_labels(labelled: Labelled) -> np.ndarray:
    """A column for each kind: 1, 0, or NaN where the row does not say, or is no mesogen."""
    labels = np.full((len(labelled.molecules), len(KINDS)), np.nan)
    lc = labelled.name_of(LC)
    for row, named in enumerate(labelled.phases or ()):
        if named.names and not (lc and labelled.classes[lc][row] in (0, PRESUMED)):
            labels[row] = named.kinds()
    return labels


def phase_rows(everyone: Rows, labelled: Labelled) -> Rows:
    """`y` has a column for each kind."""
    named = labelled.phases or [NamedPhases()] * len(everyone.y)
    return replace(everyone, is_measured=np.array([one.is_measured for one in named])).having(phase_labels(labelled))


def phase_trust(is_complete: np.ndarray) -> np.ndarray:
    """A partial list can only ever say yes, so at full weight such lists would make every phase look common."""
    return np.where(is_complete, 1, _PARTIAL_LIST)


def _complete(labelled: Labelled) -> np.ndarray:
    return np.array([named.complete for named in labelled.phases or [NamedPhases()] * len(labelled.molecules)])


def _lessons(labelled: Labelled, features: Features, rules: Stabilities) -> Lessons:
    in_celsius, blank = labelled.in_our_units(), np.full(len(features), np.nan)
    known = in_celsius.numbers | in_celsius.classes
    clearing, melting, lc = (
        known.get(in_celsius.name_of(quantity) or "", blank) for quantity in (CLEARING, MELTING, LC)
    )
    labels = np.c_[clearing, melting, np.where(lc == PRESUMED, np.nan, lc), phase_labels(labelled)]
    weights = np.zeros(labels.shape)
    for column, values in enumerate(labels.T):
        if len(rows := np.flatnonzero(~np.isnan(values))):
            classes, power = (
                values[rows] if column > 1 else np.zeros(len(rows)),
                CLASS_POWER if column == 2 else OTHER_POWER,
            )
            weights[rows, column] = label_weights(classes, labelled.series[rows], labelled.groups[rows], power)
    weights[:, 3:] *= phase_trust(_complete(labelled))[:, None]
    return Lessons(features.dense[:, [features.names.index(name) for name in rules.parts]], labels, weights)

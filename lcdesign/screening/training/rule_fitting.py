"""Fit the rules' weights to every label at once, held near their textbook values."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from lcdesign.learn.predictors import sigmoid
from lcdesign.molecules.descriptors.parts import PARTS, PREFIX
from lcdesign.phases import KINDS
from lcdesign.screening.stabilities import Curves, Makeup, Stabilities
from lcdesign.screening.training import priors

_AFTER_THE_CURVES = ("tail_", "chain_odd", "fluorocarbon")
_NOT_FITTED = ("flexible_atoms",)
# How far a weight may move: a fixed standard deviation and a share of its size, for each column of weights. The
# clearing points in any one collection are too alike to overrule the textbook.
_FIXED = np.array([3, 6, 18, 3 / 14, *[0.15] * 2, *[0.3] * 4])
_SHARE = np.array([0.06, 0.2, 0.2, 0, *[0.25] * 6])
_LARGEST_WEIGHT = 150
_SCATTER_C = np.array([14.0, 18.0])
_DEGREES_OF_FREEDOM = 4  # of the residuals, since some reported temperatures are other transitions
# The chances of a label against the rules, yes and no. Many a good core is reported without a mesophase.
_SLIPS = np.array([[0.02, 0.08], *[[0.02, 0.02]] * len(KINDS)])
_CLASS_WEIGHT = 0.5
_STEP = 1e-4


def textbook_rules() -> Stabilities:
    names, curves = [*(name.removeprefix(PREFIX) for name in PARTS), "constant"], Curves()
    weights = np.array(
        [
            [
                *priors.DEGREES.get(name, (0, 0, 0)),
                priors.SUPERCOOLING.get(name, 0) / curves.mesophase_scale,
                *(priors.PHASE_ODDS[kind].get(name, 0) for kind in KINDS),
            ]
            for name in names
        ]
    )
    of_core = np.array([not name.startswith(_AFTER_THE_CURVES) for name in names])
    return Stabilities(list(PARTS), list(KINDS), weights, weights, of_core, curves)


@dataclass(frozen=True)
class Lessons:
    """Every molecule's parts, with its clearing point, melting point, class and kinds of phase, or NaN."""

    counts: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # of each label; 0 where there is none

    def without(self, rows: np.ndarray) -> "Lessons":
        weights = self.weights.copy()
        weights[rows] = 0
        return replace(self, weights=weights)

    def fit(self) -> Stabilities:
        rules, taught = textbook_rules(), self.weights.any(axis=1)
        if not taught.any():
            return rules
        makeup = rules.makeup(self.counts[taught])
        labels, weights = np.nan_to_num(self.labels[taught]), self.weights[taught]
        spread = np.hypot(_FIXED, _SHARE * np.abs(rules.weights).clip(max=_LARGEST_WEIGHT))
        spread[[rules.parts.index(PREFIX + name) for name in _NOT_FITTED]] = 0
        spread[-1] *= 4

        def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
            value, slopes = _misfit(
                rules, makeup, rules.weights + spread * moves.reshape(spread.shape), labels, weights
            )
            return value + moves @ moves / 2, (spread * slopes).ravel() + moves

        best = minimize(loss, np.zeros(spread.size), jac=True, method="L-BFGS-B", options={"maxiter": 150})
        return replace(rules, weights=rules.weights + spread * best.x.reshape(spread.shape))


def _slope(curve: Callable[..., np.ndarray], at: np.ndarray, *others: np.ndarray) -> np.ndarray:
    return (curve(at + _STEP, *others) - curve(at, *others)) / _STEP


def _misfit(
    rules: Stabilities, makeup: Makeup, trial: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The negative log-likelihood of the labels, and its gradient in the `trial` weights."""
    core, rest = rules.sums(makeup, trial)
    outputs, curves = rules.outputs(makeup, core, rest), rules.curves
    scatter = _SCATTER_C * np.where(makeup.has_axis, 1, 2)[:, None]
    misses, freedom = (outputs[:, :2] - labels[:, :2]) / scatter, _DEGREES_OF_FREEDOM
    value = (weights[:, :2] * (freedom + 1) / 2 * np.log1p(misses**2 / freedom)).sum()
    by_degrees = weights[:, :2] * (freedom + 1) * misses / (freedom + misses**2) / scatter

    rises, truth, width = sigmoid(outputs[:, 3:]), labels[:, 2:], 1 - _SLIPS.sum(axis=1)
    chance = _SLIPS[:, 0] + width * rises
    of_truth = np.where(truth == 1, chance, 1 - chance)
    trust = weights[:, 2:] * np.r_[_CLASS_WEIGHT, np.ones(len(KINDS))]
    value -= (trust * np.log(of_truth)).sum()
    by_odds = trust * (1 - 2 * truth) * width * rises * (1 - rises) / of_truth

    pull = by_odds @ curves.odds(rules.kinds).T
    pull[:, :2] += by_degrees
    pull[:, 2] += pull[:, 0] * makeup.has_axis * _slope(curves.lift, rest[:, 2])
    bends = np.c_[
        _slope(curves.nematic, core[:, 0], makeup.dilution), _slope(curves.melting, core[:, 1], makeup.dilution)
    ]
    slopes = makeup.counts.T @ np.c_[pull[:, :2] * bends, pull, by_odds]
    return value, np.c_[np.where(rules.of_core[:, None], slopes[:, :2], slopes[:, 2:4]), slopes[:, 4:]]

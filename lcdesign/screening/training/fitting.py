"""Fit one target, calibrate it on held-out series, and score it beside a dummy."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lcdesign.learn.features import Predictor, thinned
from lcdesign.learn.intervals import LEVEL, Conformal, Logistic
from lcdesign.learn.kernels import Pairs
from lcdesign.learn.predictors import Linear, Projected, Projection, sigmoid
from lcdesign.learn.validation import (
    Split,
    balanced,
    class_scores,
    clearly_lower,
    group_weights,
    grouped_splits,
    out_of_fold,
)
from lcdesign.measurements.merging import PRESUMED
from lcdesign.molecules.families import FAMILIES
from lcdesign.parallel import Workers
from lcdesign.quantities import CLEARING, MELTING, Quantity
from lcdesign.results import Estimate
from lcdesign.screening.domain import MAX_COMPARED
from lcdesign.screening.featuriser import CLOSE, WHOLE
from lcdesign.screening.targets import ClassTarget, ErrorScale, Margin, Monotropy, NumberTarget, Relatives
from lcdesign.screening.training import default_method, paper_methods
from lcdesign.screening.training.rows import OTHER_POWER, Rows

# A little under the 5% that is promised, since the next paper is stranger than the held-out ones.
_MESOGENS_REJECTED = 0.04
_HIGHEST_REJECTED = 0.4


@dataclass(frozen=True)
class Recipe:
    method: str
    select: str
    seed: int
    quantity: Quantity | None = None  # what the target is, if we know

    def fit(self, rows: Rows, is_class: bool) -> Predictor:
        if self.method == "default":
            return (default_method.fit_class if is_class else default_method.fit_number)(rows, self.quantity, self.seed)
        dense, y, series = rows.features.dense, rows.y, rows.series
        projection = paper_methods.select(dense, y, series, self.select, is_class, self.seed).projection
        return paper_methods.fit_on(projection, dense, y, series, self.method, is_class, self.seed)


class FittedClass(NamedTuple):
    target: ClassTarget
    figures: dict[str, Any]
    unlikely_below: float


def uncalibrated(rows: Rows, recipe: Recipe) -> ClassTarget:
    is_mixed = len(set(rows.y)) > 1  # a fold of a small set may lose a class
    constant = Projected(
        Projection.standardising(rows.features.dense), Linear(np.zeros(rows.features.dense.shape[1]), rows.y[0])
    )
    # Only measured molecules vote. A textbook's failure may differ from a mesogen by stereo alone.
    measured = np.flatnonzero(rows.is_measured)
    compared = rows.take(measured[thinned(len(measured), MAX_COMPARED)])
    is_default = recipe.method == "default"
    relatives = Relatives(compared.features.fingerprints(*CLOSE), compared.y) if is_default else None
    return ClassTarget(recipe.fit(rows, True) if is_mixed else constant, relatives)


def _class_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    part, unseen = rows.split(train, test)
    return uncalibrated(part, recipe).evidence(unseen)


def _calibrated(new_series: np.ndarray, new_members: np.ndarray, rows: Rows) -> tuple[Logistic, float]:
    """Probabilities for an even mix of the classes, and the threshold with the best (smoothed) G-mean."""
    evidence, truth = np.r_[new_series, new_members], np.r_[rows.y, rows.y]
    weights = balanced(truth, np.tile(rows.weights(OTHER_POWER), 2))
    calibration = Logistic.calibrate(evidence, truth, weights / 2)
    thresholds = np.arange(30, 71) / 100
    called = sigmoid((calibration.chance(evidence)[:, None] - thresholds) / 0.1)
    g_means = called[truth == 1].mean(axis=0) * (1 - called[truth == 0]).mean(axis=0)
    return calibration, float(thresholds[g_means.argmax()])


def _safe_to_drop_below(chances: np.ndarray, mesogens: Rows) -> float:
    """From held-out mesogens, each series counted once. Under 20 series cannot vouch for 5%."""
    count = len(set(mesogens.series))
    if count < 20:
        return 0.0
    weights = 1 / np.bincount(mesogens.series)[mesogens.series]
    limit = np.quantile(chances, max(_MESOGENS_REJECTED - 0.5 / count, 0), weights=weights, method="inverted_cdf")
    return min(math.floor(1000 * limit) / 1000, _HIGHEST_REJECTED)


def fit_class_target(
    labelled: Rows, recipe: Recipe, workers: Workers, margins: np.ndarray | None = None
) -> FittedClass:
    """`margins` are those of every training molecule, from held-out temperatures."""
    taught = labelled.take(np.flatnonzero(labelled.y != PRESUMED))
    scored, on_unseen = np.flatnonzero(taught.is_measured), partial(_class_fold, taught, recipe)
    strata, rows = np.c_[taught.y, taught.is_measured], taught.take(scored)
    splits = grouped_splits(taught.groups, 5, recipe.seed, strata)
    target, new_series = uncalibrated(taught, recipe), out_of_fold(on_unseen, splits, workers)[scored]
    if recipe.method == "default":
        # Users ask about new series and about new members of known ones, so calibrate on both.
        members = grouped_splits(np.arange(len(taught.y)), 5, recipe.seed, strata)
        new_members = out_of_fold(on_unseen, members, workers)[scored]
        if margins is not None:
            new_series[:, 0] += margins[rows.places]
            new_members[:, 0] += margins[rows.places]
            target = replace(target, margin=Margin())
        calibration, threshold = _calibrated(new_series, new_members, rows)
        target, chances = replace(target, calibration=calibration, threshold=threshold), calibration.chance(new_series)
        called = np.zeros(len(rows.y), dtype=bool)
        for _, unseen in splits:  # the report's calibration and threshold never see the rows that they call
            train = np.flatnonzero(~(test := np.isin(scored, unseen)))
            called[test] = rows.y[train[0]]
            if len(set(rows.y[train])) > 1:
                calibration, threshold = _calibrated(new_series[train], new_members[train], rows.take(train))
                called[test] = calibration.chance(new_series[test]) >= threshold
    else:
        called, chances = new_series >= target.threshold, new_series
    mesogens = np.flatnonzero(rows.y == 1)
    return FittedClass(
        target, _class_figures(rows, called), _safe_to_drop_below(chances[mesogens], rows.take(mesogens))
    )


def _class_figures(rows: Rows, called: np.ndarray) -> dict[str, Any]:
    found = class_scores(rows.y, called)
    # A dummy's sensitivity and specificity sum to 1, whatever it answers.
    rates = np.array([found["recall"], found["tn"] / (found["tn"] + found["fp"])])
    counts = np.array([len(set(rows.series[rows.y == c])) for c in (1, 0)])
    return {
        **_counts(rows),
        "measure": "G-mean",
        "model": round(found["g_mean"], 3),
        "dummy": 0.0,
        "accuracy": round(found["accuracy"], 3),
        "dummy_accuracy": round(max(rows.y.mean(), 1 - rows.y.mean()), 3),
        "beats_dummy": bool(rates.sum() - 1 > 1.645 * np.sqrt((rates * (1 - rates) / counts).sum())),
    }


def _number_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    part, unseen = rows.split(train, test)
    part = part.having(part.y)
    similarity = Pairs(unseen, part.features.take(thinned(len(part.y), MAX_COMPARED))).min_max(WHOLE).max(axis=1)
    value, scale = ErrorScale().with_value(recipe.fit(part, False), unseen, similarity)
    return np.c_[value, scale, np.full(len(test), np.median(part.y))]


def _family_factors(scores: np.ndarray, families: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Each family's own 90th percentile, or a higher one where it has few series, drawn towards the common one."""
    weights, factors = group_weights(series), np.ones(len(FAMILIES))
    common = max(np.quantile(scores, LEVEL, weights=weights, method="inverted_cdf"), 1e-12)
    for family in np.unique(families):
        own = families == family
        count = len(set(series[own]))
        limit = np.quantile(scores[own], min(LEVEL + 1.5 / count, 0.97), weights=weights[own], method="inverted_cdf")
        factors[family] = max(limit / common, 0.1) ** (count / (count + 6))
    return factors


def _splits_with_onlookers(rows: Rows, families: np.ndarray, seed: int) -> list[Split]:
    """A row without a value goes with its group, so that it too gets a held-out prediction."""
    known = np.flatnonzero(~np.isnan(rows.y))
    splits = grouped_splits(rows.groups[known], 5, seed, families[known])
    fold_of = np.arange(rows.groups.max() + 1) % len(splits)
    for fold, (_, test) in enumerate(splits):
        fold_of[rows.groups[known[test]]] = fold
    folds = fold_of[rows.groups]
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(len(splits))]


def fit_number_target(every: Rows, recipe: Recipe, workers: Workers) -> tuple[NumberTarget, dict[str, Any], np.ndarray]:
    """Also returns each row's held-out prediction and its half-width, even where `every.y` is NaN."""
    every_family, known = np.array([FAMILIES.index(family) for family in every.families]), ~np.isnan(every.y)
    splits = _splits_with_onlookers(every, every_family, recipe.seed)
    held_out = out_of_fold(partial(_number_fold, every, recipe), splits, workers)
    rows, families, (value, scales, guess) = every.having(every.y), every_family[known], held_out[known].T
    errors, dummy_errors = np.abs(value - rows.y), np.abs(guess - rows.y)
    factors = _family_factors(errors / scales, families, rows.series)
    conformal, useless = Conformal.calibrate(errors, scales * factors[families]), Conformal.calibrate(dummy_errors)
    target = NumberTarget(recipe.fit(rows, False), ErrorScale(), conformal, FAMILIES, factors, useless.factor)
    figures = {
        **_counts(rows),
        "measure": "MAE",
        "model": float(f"{errors.mean():.3g}"),
        "dummy": float(f"{dummy_errors.mean():.3g}"),
        "beats_dummy": clearly_lower(errors, dummy_errors, rows.series, 1.645),
    }
    return target, figures, np.array([held_out[:, 0], conformal.half_width(held_out[:, 1] * factors[every_family])])


def _counts(rows: Rows) -> dict[str, int]:
    return {"molecules": len(rows.y), "series": len(set(rows.series))}


def fit_monotropy(numbers: dict[str, np.ndarray], held_out: dict[str, np.ndarray]) -> Monotropy | None:
    if MELTING.name not in numbers or CLEARING.name not in numbers:
        return None
    gap = numbers[MELTING.name] - numbers[CLEARING.name]
    known = ~np.isnan(gap) & (gap != 0)  # exactly equal temperatures are probably one value entered twice
    monotropy = Monotropy(Logistic(np.ones(1), 0.0))
    if min((gap[known] > 0).sum(), (gap[known] < 0).sum()) < 5:
        return monotropy  # too few to learn from: take the two intervals at their word
    gaps = monotropy.gaps(*(Estimate.around(*held_out[name]) for name in (MELTING.name, CLEARING.name)))
    return replace(monotropy, calibration=Logistic.calibrate(gaps[known], gap[known] > 0))

"""Fit one target, calibrate it on held-out series, and score it beside a dummy."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lcdesign.learn.features import Features, Predictor, thinned
from lcdesign.learn.intervals import Conformal, Logistic
from lcdesign.learn.kernels import Pairs
from lcdesign.learn.predictors import Linear, Projected, Projection, sigmoid
from lcdesign.learn.validation import (
    balanced,
    class_scores,
    clearly_lower,
    grouped_splits,
    out_of_fold,
)
from lcdesign.measurements.merging import PRESUMED
from lcdesign.molecules.anatomy import SHAPES
from lcdesign.parallel import Workers
from lcdesign.quantities import CLEARING, MELTING
from lcdesign.results import Estimate
from lcdesign.screening.domain import MAX_COMPARED
from lcdesign.screening.featuriser import WHOLE
from lcdesign.screening.targets import ClassTarget, ErrorScale, Monotropy, NumberTarget, Relatives
from lcdesign.screening.training import default_method, paper_methods


@dataclass(frozen=True)
class Recipe:
    method: str
    select: str
    seed: int

    def fit(self, features: Features, y: np.ndarray, series: np.ndarray, is_class: bool) -> Predictor:
        if self.method == "default":
            fit = default_method.fit_class if is_class else default_method.fit_number
            return fit(features, y, series, self.seed)
        projection = paper_methods.select(features.dense, y, series, self.select, is_class, self.seed).projection
        return paper_methods.fit_on(projection, features.dense, y, series, self.method, is_class, self.seed)


@dataclass(frozen=True)
class Rows:
    """The rows that have a value for one target."""

    features: Features
    y: np.ndarray
    series: np.ndarray
    shapes: np.ndarray

    def take(self, index: np.ndarray) -> "Rows":
        return Rows(self.features.take(index), self.y[index], self.series[index], self.shapes[index])


def _uncalibrated(rows: Rows, recipe: Recipe) -> ClassTarget:
    is_mixed = len(set(rows.y)) > 1  # a fold of a small set may lose a class
    constant = Projected(
        Projection.standardising(rows.features.dense), Linear(np.zeros(rows.features.dense.shape[1]), rows.y[0])
    )
    compared = rows.take(thinned(len(rows.y), MAX_COMPARED))
    relatives = Relatives(compared.features.fingerprints(), compared.y)
    predictor = recipe.fit(rows.features, rows.y, rows.series, True) if is_mixed else constant
    return ClassTarget(predictor, relatives if recipe.method == "default" else None)


def _class_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return _uncalibrated(rows.take(train), recipe).evidence(rows.features.take(test))


def _calibrated(new_series: np.ndarray, new_members: np.ndarray, truth: np.ndarray) -> tuple[Logistic, float]:
    """Probabilities for an even mix of the classes, and the threshold with the best (smoothed) G-mean."""
    evidence, truth = np.r_[new_series, new_members], np.r_[truth, truth]
    calibration = Logistic.calibrate(evidence, truth, balanced(truth) / 2)
    thresholds = np.arange(30, 71) / 100
    called = sigmoid((calibration.chance(evidence)[:, None] - thresholds) / 0.1)
    g_means = called[truth == 1].mean(axis=0) * (1 - called[truth == 0]).mean(axis=0)
    return calibration, float(thresholds[g_means.argmax()])


def fit_class_target(everything: Rows, recipe: Recipe, workers: Workers) -> tuple[ClassTarget, dict[str, Any]]:
    measured = everything.y != PRESUMED
    rows = everything.take(np.flatnonzero(measured))
    on_unseen, splits = partial(_class_fold, rows, recipe), grouped_splits(rows.series, 5, recipe.seed, rows.y)
    target, new_series = _uncalibrated(rows, recipe), out_of_fold(on_unseen, splits, workers)
    if recipe.method == "default":
        # Users ask about new series and about new members of known ones, so calibrate on both.
        new_members = out_of_fold(on_unseen, grouped_splits(np.arange(len(rows.y)), 5, recipe.seed, rows.y), workers)
        calibration, threshold = _calibrated(new_series, new_members, rows.y)
        target = replace(target, calibration=calibration, threshold=threshold)
        called = np.zeros(len(rows.y), dtype=bool)
        for train, test in splits:  # the report's calibration and threshold never see the rows that they call
            called[test] = rows.y[train[0]]
            if len(set(rows.y[train])) > 1:
                calibration, threshold = _calibrated(new_series[train], new_members[train], rows.y[train])
                called[test] = calibration.chance(new_series[test]) >= threshold
        if not measured.all():
            resemblance = default_method.fit_resemblance(everything.features, measured, everything.series, recipe.seed)
            target = replace(target, resemblance=resemblance)
    else:
        called = new_series >= target.threshold
    found = class_scores(rows.y, called)
    # A dummy's sensitivity and specificity sum to 1, whatever it answers.
    rates = np.array([found["recall"], found["tn"] / (found["tn"] + found["fp"])])
    counts = np.array([len(set(rows.series[rows.y == c])) for c in (1, 0)])
    return target, {
        **_counts(rows),
        "measure": "G-mean",
        "model": round(found["g_mean"], 3),
        "dummy": 0.0,
        "accuracy": round(found["accuracy"], 3),
        "dummy_accuracy": round(max(rows.y.mean(), 1 - rows.y.mean()), 3),
        "beats_dummy": bool(rates.sum() - 1 > 1.645 * np.sqrt((rates * (1 - rates) / counts).sum())),
    }


def _number_fold(rows: Rows, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    part, unseen = rows.take(train), rows.features.take(test)
    similarity = Pairs(unseen, part.features.take(thinned(len(train), MAX_COMPARED))).min_max(WHOLE).max(axis=1)
    value, scale = ErrorScale().with_value(recipe.fit(part.features, part.y, part.series, False), unseen, similarity)
    return np.c_[value, scale, np.full(len(test), np.median(part.y))]


def fit_number_target(rows: Rows, recipe: Recipe, workers: Workers) -> tuple[NumberTarget, dict[str, Any], np.ndarray]:
    """Also returns each row's held-out prediction and its half-width."""
    shapes = np.array([SHAPES.index(shape) for shape in rows.shapes])
    splits = grouped_splits(rows.series, 5, recipe.seed, shapes)
    value, scales, guess = out_of_fold(partial(_number_fold, rows, recipe), splits, workers).T
    errors, dummy_errors = np.abs(value - rows.y), np.abs(guess - rows.y)
    scores = errors / scales
    # Each shape's own 90th percentile, drawn towards the common one where it has few series.
    common, factors = max(np.quantile(scores, 0.9), 1e-12), np.ones(len(SHAPES))
    for shape in np.unique(shapes):
        own, n_series = scores[shapes == shape], len(set(rows.series[shapes == shape]))
        factors[shape] = max(np.quantile(own, 0.9) / common, 0.1) ** (n_series / (n_series + 8))
    conformal = Conformal.calibrate(errors, scales * factors[shapes])
    predictor = recipe.fit(rows.features, rows.y, rows.series, False)
    target = NumberTarget(predictor, ErrorScale(), conformal, SHAPES, factors, Conformal.calibrate(dummy_errors).factor)
    figures = {
        **_counts(rows),
        "measure": "MAE",
        "model": float(f"{errors.mean():.3g}"),
        "dummy": float(f"{dummy_errors.mean():.3g}"),
        "beats_dummy": clearly_lower(errors, dummy_errors, rows.series, 1.645),
    }
    return target, figures, np.array([value, target.half_width(scales, rows.shapes)])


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

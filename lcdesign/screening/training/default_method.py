"""The shipped method: Gaussian processes and trees on the mesogen descriptors and fingerprints."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingClassifier, GradientBoostingRegressor

from lcdesign.learn.estimators import PNN, ConstantFilter
from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.gaussian_process import fit_gaussian_process, term
from lcdesign.learn.kernels import CautiousProcess, Term
from lcdesign.learn.predictors import Projected, Projection, Specialist, Sum, Trees
from lcdesign.learn.validation import balanced, group_weights
from lcdesign.screening.featuriser import WHOLE

_LEAST_FOR_SPECIALIST = 10
_HEAD_START = 1.5  # log-odds: a new kind of mesogen is no drug, though it is like neither set
_BOOSTING: dict[str, Any] = {"max_depth": 4, "subsample": 0.6, "max_features": 0.25, "min_samples_leaf": 4}


def _kernel_terms(features: Features) -> list[Term]:
    everything = np.arange(len(features.names))
    chains = features.columns(lambda name: name.startswith("chain"))
    return [
        term(1.0, columns=features.columns(lambda name: name == "order"), linear=True),  # the rules of thumb
        term(0.1),
        term(0.3, columns=everything, linear=True),  # group contributions
        term(0.5, columns=everything),
        term(0.1, (WHOLE,)),
        term(0.1, ("parts",)),
        term(0.05, ("core", "core")),
        term(0.05, ("core",), chains),  # similar cores share the curve along a series
    ]


def _forest(rows: np.ndarray, values: np.ndarray, weights: np.ndarray, seed: int) -> Trees:
    forest = ExtraTreesRegressor(100, max_depth=16, max_features=0.25, min_samples_leaf=2, random_state=seed)
    return Trees.from_forest(forest.fit(rows, values, weights))


def fit_number(features: Features, values: np.ndarray, series: np.ndarray, seed: int) -> CautiousProcess:
    scaling, weights = Projection.standardising(features.dense), group_weights(series)
    rows = scaling.apply(features.dense)
    boosted = GradientBoostingRegressor(
        loss="huber", n_estimators=200, learning_rate=0.06, random_state=seed, **_BOOSTING
    )
    trees = [Trees.from_boosting(boosted.fit(rows, values, weights), rows), _forest(rows, values, weights, seed)]
    process = fit_gaussian_process(features, values, _kernel_terms(features), noise=0.02).with_deviations()
    return CautiousProcess(process, Projected(scaling, Sum(trees, [0.6, 0.4])), most_deferred=0.7, half_at=0.6)


def fit_class(features: Features, truth: np.ndarray, series: np.ndarray, seed: int) -> Predictor:
    """A score near 0 or 1, with the classes weighted equally."""
    scaling, weights = Projection.standardising(features.dense), balanced(truth, group_weights(series))
    rows = scaling.apply(features.dense)
    boosted = GradientBoostingRegressor(n_estimators=150, learning_rate=0.04, random_state=seed, **_BOOSTING)
    trees = [Trees.from_boosting(boosted.fit(rows, truth, weights), rows), _forest(rows, truth, weights, seed)]
    process = fit_gaussian_process(features, truth, _kernel_terms(features), noise=0.3, weights=weights, iterations=0)
    general = Sum([Projected(scaling, Sum(trees, [0.25, 0.5])), process], [1.0, 0.25])
    # Among bent-cores a few descriptors decide, and the bent-core paper's network finds them better than trees do.
    column = features.names.index("shape_bent-core")
    bent = features.dense[:, column] > 0
    if min((truth[bent] == label).sum() for label in (0, 1)) < _LEAST_FOR_SPECIALIST:
        return general
    scaling = Projection.standardising(features.dense[bent], ConstantFilter().fit(features.dense[bent]).columns_)
    networks = [
        PNN(population=40, random_state=seed + run)
        .fit(scaling.apply(features.dense[bent]), truth[bent], series[bent])
        .predictor_
        for run in range(2)
    ]
    return Specialist(general, column, Projected(scaling, Sum(networks, [0.5, 0.5])), share=0.35)


def fit_resemblance(features: Features, is_look_alike: np.ndarray, series: np.ndarray, seed: int) -> Projected:
    """Presumed negatives were never measured, so they only teach what is nothing like a mesogen."""
    scaling, weights = Projection.standardising(features.dense), balanced(is_look_alike, group_weights(series))
    rows = scaling.apply(features.dense)
    options = _BOOSTING | {"max_features": 0.15, "min_samples_leaf": 10}
    boosted = GradientBoostingClassifier(n_estimators=150, learning_rate=0.08, random_state=seed, **options)
    trees = Trees.from_boosting(boosted.fit(rows, is_look_alike, weights), rows)
    return Projected(scaling, replace(trees, offset=trees.offset + _HEAD_START))

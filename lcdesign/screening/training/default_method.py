"""The shipped method: fitted rules of thumb, and on top of them Gaussian processes and trees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingClassifier, GradientBoostingRegressor

from lcdesign.learn.features import Features, Predictor
from lcdesign.learn.gaussian_process import MAX_WHITENED, fit_gaussian_process, term, with_other_rows
from lcdesign.learn.kernels import CautiousProcess, Term
from lcdesign.learn.predictors import Linear, Projected, Projection, Sum, Trees, WithOdds
from lcdesign.learn.validation import balanced, group_weights
from lcdesign.molecules.descriptors.dipoles import ACROSS, ALONG, DIPOLES, MAIER_MEIER
from lcdesign.molecules.descriptors.parts import PARTS, PREFIX
from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, DELTA_EPS, ENTHALPY, LC, MELTING, Quantity
from lcdesign.screening import stabilities
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.training.rows import Rows
from lcdesign.screening.training.rule_fitting import textbook_rules

_CORE, _WHOLE = "wide core", "wide core+wide sides"
_FEW_WHITENED = 600  # enough for Δε and the enthalpy, whose errors are mostly scatter
_HEAD_START = 1.5  # log-odds: a new kind of mesogen is no drug, though it is like neither set
_BOOSTING: dict[str, Any] = {"max_depth": 4, "subsample": 0.6, "max_features": 0.25, "min_samples_leaf": 4}


_RULES_OF: dict[Quantity | None, tuple[str, ...]] = {
    CLEARING: (stabilities.CLEARING, stabilities.TEXTBOOK),
    MELTING: (stabilities.MELTING,),
}
# Of a mesogen's score. Trees do better within a laboratory's families, and the rules beyond them. The rules know little
# of what a group does to a bent core.
_RULES_SHARE, _RULES_SHARE_IF_BENT = 0.55, 0.2


def featuriser(descriptors: Sequence[str] = (), own_columns: Sequence[str] = ()) -> Featuriser:
    names = list(dict.fromkeys([*Featuriser().descriptors, *PARTS, *descriptors]))
    return Featuriser(names, list(own_columns), stabilities=textbook_rules(), wide_radius=3)


def _dielectric_terms(features: Features) -> list[Term]:
    """Δε goes with the square of the dipole, so what a group adds grows with the dipole that is there already."""
    moments = features.columns({MAIER_MEIER, ALONG, ACROSS}.__contains__)
    described = features.columns(lambda name: not name.startswith(stabilities.RULE))
    return [
        term(0.6, columns=moments, linear=True),
        term(0.04, columns=described, linear=True),
        term(0.06, columns=features.columns(DIPOLES.__contains__)),
        term(0.04, columns=described),
        term(0.01, (_WHOLE,)),
        term(0.03, ("polar",), moments),
        term(0.02, ("polar",), moments, linear=True),
        term(0.03, (_WHOLE,), moments, linear=True),
    ]


def _kernel_terms(features: Features, quantity: Quantity | None) -> list[Term]:
    if quantity is DELTA_EPS:
        return _dielectric_terms(features)
    rules = ("order", *_RULES_OF.get(quantity, ()))
    odds = {stabilities.RULE + kind for kind in KINDS}
    chains = features.columns(lambda name: name.removeprefix(PREFIX).startswith(("chain", "tail")))
    return [
        term(1.0, columns=features.columns(rules.__contains__), linear=True),
        term(0.1),
        term(0.3, columns=features.columns(lambda name: name not in odds), linear=True),  # group contributions
        term(0.5, columns=features.columns(lambda name: name not in odds and name not in PARTS)),
        term(0.1, (_WHOLE,)),
        term(0.1, ("parts",)),
        term(0.05, (_CORE, _CORE)),
        term(0.05, (_CORE,), chains),  # similar cores share the curve along a series
        term(
            0.1, (_WHOLE,), features.columns("part_is_disc".__eq__), linear=True
        ),  # discs differ more among themselves
    ]


def _forest(rows: np.ndarray, values: np.ndarray, weights: np.ndarray, seed: int) -> Trees:
    forest = ExtraTreesRegressor(80, max_depth=16, max_features=0.25, min_samples_leaf=2, random_state=seed)
    return Trees.from_forest(forest.fit(rows, values, weights))


def fit_number(
    known: Rows, quantity: Quantity | None, seed: int, like: CautiousProcess | None = None
) -> CautiousProcess:
    """`like` was fitted to nearly the same rows, and spares the tuning."""
    features, values = known.features, known.y
    scaling, weights = Projection.standardising(features.dense), group_weights(known.series)
    rows = scaling.apply(features.dense)
    boosted = GradientBoostingRegressor(
        loss="huber", n_estimators=200, learning_rate=0.06, random_state=seed, **_BOOSTING
    )
    whitened = _FEW_WHITENED if quantity in (DELTA_EPS, ENTHALPY) else MAX_WHITENED
    if like:
        process = with_other_rows(like.process, features, values, weights)
    else:
        terms = _kernel_terms(features, quantity)
        process = fit_gaussian_process(features, values, terms, 0.02, weights, whitened=whitened)
    if quantity is DELTA_EPS:  # the trees learn only what the theory leaves
        column = features.names.index(MAIER_MEIER)
        line = Linear(np.eye(rows.shape[1])[column] * np.average(rows[:, column] * (values - values.mean())))
        boosted.set_params(n_estimators=400, max_depth=5).fit(rows, values - line.predict(Features(rows)), weights)
        cautious = Projected(scaling, Sum([line, Trees.from_boosting(boosted, rows)], [1, 1]))
        return CautiousProcess(process, cautious, most_deferred=0.7, half_at=0.25)
    trees = [Trees.from_boosting(boosted.fit(rows, values, weights), rows), _forest(rows, values, weights, seed)]
    return CautiousProcess(process, Projected(scaling, Sum(trees, [0.6, 0.4])), most_deferred=0.7, half_at=0.5)


def fit_class(known: Rows, quantity: Quantity | None, seed: int) -> Predictor:
    """A score near 0 or 1, with the classes weighted equally."""
    features, truth = known.features, known.y
    weights = balanced(truth, known.weights() * np.where(known.is_measured, 1, 0.5))
    scaling = Projection.standardising(features.dense)
    rows = scaling.apply(features.dense)
    boosted = GradientBoostingRegressor(n_estimators=150, learning_rate=0.04, random_state=seed, **_BOOSTING)
    trees = [Trees.from_boosting(boosted.fit(rows, truth, weights), rows), _forest(rows, truth, weights, seed)]
    learnt = Projected(scaling, Sum(trees, [1 / 3, 2 / 3]))
    if quantity is not LC:
        return learnt
    odds, bent = (features.names.index(name) for name in (stabilities.LC, "part_is_bent_core"))
    return WithOdds(learnt, odds, -2.5, 2.5, _RULES_SHARE, bent, _RULES_SHARE_IF_BENT)


def fit_resemblance(features: Features, is_look_alike: np.ndarray, series: np.ndarray, seed: int) -> Projected:
    """Presumed negatives were never measured, so they only teach what is nothing like a mesogen."""
    scaling, weights = Projection.standardising(features.dense), balanced(is_look_alike, group_weights(series))
    rows = scaling.apply(features.dense)
    options = _BOOSTING | {"max_features": 0.15, "min_samples_leaf": 10}
    boosted = GradientBoostingClassifier(n_estimators=150, learning_rate=0.12, random_state=seed, **options)
    trees = Trees.from_boosting(boosted.fit(rows, is_look_alike, weights), rows)
    return Projected(scaling, replace(trees, offset=trees.offset + _HEAD_START))

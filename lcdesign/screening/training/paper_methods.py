"""The bent-core paper's pipelines: drop constants, standardise, select, classify."""

from dataclasses import dataclass, replace

import numpy as np

from lcdesign.errors import InputError
from lcdesign.learn import estimators
from lcdesign.learn.features import Predictor
from lcdesign.learn.predictors import Projected, Projection
from lcdesign.storage import stored

METHODS = ("cart", "mars", "sknn", "cpnn", "pnn")
SELECTIONS = ("none", "tree", "mars", "ga", "chi2", "pca")
_RARER_COST = 3
_CLASSIFIERS = {
    "cart": estimators.PrunedTreeClassifier,
    "sknn": estimators.SupervisedKohonen,
    "cpnn": estimators.CounterPropagation,
}


@stored("selection")
@dataclass(frozen=True)
class Selection:
    scaling: Projection  # of all the columns that vary, which is what the selector read
    projection: Projection
    predictor: Predictor | None = None  # the tree or MARS model that made the choice
    eigenvalues: np.ndarray | None = None


def fits_numbers(method: str, how: str) -> bool:
    return method not in ("sknn", "cpnn", "pnn") and how not in ("ga", "chi2")


def select(matrix: np.ndarray, y: np.ndarray, series: np.ndarray, how: str, is_class: bool, seed: int) -> Selection:
    varying = estimators.ConstantFilter().fit(matrix).columns_
    if not len(varying):
        raise InputError("no descriptor varies among these molecules; choose another `pool`")
    scaling = Projection.standardising(matrix, varying)
    rows = scaling.apply(matrix)
    if how == "none":
        return Selection(scaling, scaling)
    if how == "pca":
        pca = estimators.KaiserPCA().fit(rows)
        return Selection(scaling, replace(scaling, rotation=pca.projection_.rotation), eigenvalues=pca.eigenvalues_)
    selector = {
        "tree": estimators.TreeSelector(regression=not is_class),
        "mars": estimators.MarsSelector(regression=not is_class),
        "ga": estimators.GeneticSelector(random_state=seed),
        "chi2": estimators.BinnedChi2(),
    }[how].fit(rows, y, series)
    predictor = selector.estimator_.predictor_ if how in ("tree", "mars") else None
    return Selection(scaling, Projection.standardising(matrix, varying[selector.columns_]), predictor)


def fit_on(
    projection: Projection,
    matrix: np.ndarray,
    y: np.ndarray,
    series: np.ndarray,
    method: str,
    is_class: bool,
    seed: int,
) -> Projected:
    if method == "mars":
        estimator = estimators.MarsClassifier() if is_class else estimators.MarsRegressor()
    elif method == "pnn":
        # Its narrow windows overlook the rarer class even with equal priors, so missing that costs more.
        costs = [_RARER_COST, 1] if y.mean() > 2 / 3 else [1, _RARER_COST] if y.mean() < 1 / 3 else None
        estimator = estimators.PNN(costs=costs, random_state=seed)
    elif is_class:
        estimator = _CLASSIFIERS[method](random_state=seed)
    else:
        estimator = estimators.PrunedTreeRegressor(random_state=seed)
    return Projected(projection, estimator.fit(projection.apply(matrix), y, series).predictor_)


def columns_read(fitted: Projected) -> np.ndarray:
    """The descriptors that must be computed to use a fitted pipeline."""
    if fitted.projection.rotation is None and hasattr(fitted.predictor, "columns_used"):
        return fitted.projection.columns[fitted.predictor.columns_used()]
    return fitted.projection.columns

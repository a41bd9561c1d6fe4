"""The kinds of mixture model, each fitted and tried on blends that it has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.formulation.fitting import regression
from lcdesign.formulation.fitting.experiments import Experiments
from lcdesign.formulation.model import Fit, transformed, untransformed, value_and_scale
from lcdesign.formulation.scheffe import ORDERS, Terms, scheffe_terms
from lcdesign.learn.features import Predictor
from lcdesign.learn.intervals import Conformal
from lcdesign.learn.predictors import Network, Projected, Projection, Trees
from lcdesign.learn.validation import Split, group_codes, grouped_splits, out_of_fold
from lcdesign.threads import no_warnings

FORMS = (*ORDERS, "tree", "network", "class-tree")
_MOST_FOLDS = {"network": 10, "class-tree": 10}  # these are slow to fit; the others leave out one blend at a time
_LEAST_BLENDS = 4


def blend_codes(fractions: np.ndarray) -> np.ndarray:
    return group_codes(fractions.round(3))


@dataclass(frozen=True)
class Trial:
    fit: Fit
    size: float  # for telling the simpler of two models
    folds: int = 0
    errors: np.ndarray | None = None  # squared error against each left-out blend's mean


@dataclass(frozen=True)
class Candidate:
    form: str
    transform: str = "none"
    eliminate: bool = False
    seed: int = 0

    @property
    def name(self) -> str:
        return self.form if self.transform == "none" else f"{self.transform}-{self.form}"

    def terms(self, data: Experiments) -> Terms:
        return scheffe_terms(self.form, len(data.components), len(set(data.inputs[:, -1])) if data.process else 0)

    def predictor(self, data: Experiments, rows: np.ndarray) -> Predictor:
        inputs, values = data.inputs[rows], transformed(data.values[rows], self.transform)
        if self.form in ORDERS:
            return regression.least_squares(inputs, values, self.terms(data), self.eliminate)[0]
        if self.form == "network":
            return _network(inputs, values, self.seed)
        from sklearn.tree import DecisionTreeRegressor

        return Trees.from_sklearn([DecisionTreeRegressor(random_state=self.seed).fit(inputs, values)])

    def attempt(self, data: Experiments) -> Trial:
        blends, everything = blend_codes(data.fractions), np.arange(len(data.values))
        splits = grouped_splits(blends, _MOST_FOLDS.get(self.form, 50), self.seed)
        statistics, size, whole_blends = {}, float(1000 * FORMS.index(self.form)), True
        if self.form in ORDERS:
            terms = self.terms(data)
            self._require_estimable(data, terms)
            polynomial, fit = regression.least_squares(
                data.inputs, transformed(data.values, self.transform), terms, self.eliminate
            )
            statistics = regression.statistics(fit, polynomial.terms, data.names, data.inputs)
            predictor: Predictor = polynomial
            size = len(polynomial.terms)
            if not _all_estimable(data, terms, splits):  # no blend to spare; replicates may still give an interval
                splits, whole_blends = grouped_splits(everything, 50, self.seed), False
                if not _all_estimable(data, terms, splits):
                    return Trial(Fit(predictor, self.transform, None, [], statistics), size)
        elif blends.max() + 1 < _LEAST_BLENDS:
            raise InputError(
                f"the {self.form} model needs {_LEAST_BLENDS} distinct blends, and there are {blends.max() + 1}"
            )
        else:
            predictor = self.predictor(data, everything)
        held_out, scales = out_of_fold(partial(self._on_unseen, data), splits).T
        conformal = Conformal.calibrate(held_out - transformed(data.values, self.transform), scales)
        result = Fit(predictor, self.transform, conformal, [], statistics)
        if not whole_blends:
            return Trial(result, size)
        runs = group_codes(data.inputs.round(3))
        misses = np.bincount(runs, untransformed(held_out, self.transform) - data.values) / np.bincount(runs)
        return Trial(result, size, len(splits), np.nan_to_num(misses**2, nan=np.inf))

    def _on_unseen(self, data: Experiments, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return np.column_stack(value_and_scale(self.predictor(data, train), data.inputs[test]))

    def _require_estimable(self, data: Experiments, terms: Terms) -> None:
        runs = len(np.unique(data.inputs.round(3), axis=0))
        if runs < len(terms):
            raise InputError(f"the {self.form} model needs {len(terms)} distinct blends, and there are {runs}")
        if not regression.is_estimable(data.inputs, terms):
            raise InputError(
                f"the {self.form} model needs {len(terms)} distinct blends that vary the components independently, "
                f"and these {runs} do not; see `mixture_plan()`"
            )


def _all_estimable(data: Experiments, terms: Terms, splits: list[Split]) -> bool:
    return all(len(train) and regression.is_estimable(data.inputs[train], terms) for train, _ in splits)


def _network(inputs: np.ndarray, values: np.ndarray, seed: int) -> Projected:
    """The paper's 64–32 network, Adam at 0.001 for up to 1,000 epochs, here on standardised values."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    scaling, centre, spread = Projection.standardising(inputs), values.mean(), values.std() or 1.0
    network = MLPRegressor(hidden_layer_sizes=(64, 32), max_iter=1000, tol=1e-6, n_iter_no_change=30, random_state=seed)
    with no_warnings(ConvergenceWarning):
        network.fit(scaling.apply(inputs), (values - centre) / spread)
    weights, biases = network.coefs_, network.intercepts_
    return Projected(
        scaling, Network([*weights[:-1], weights[-1] * spread], [*biases[:-1], biases[-1] * spread + centre])
    )


def class_tree(data: Experiments, classes: np.ndarray, labels: list[str], seed: int) -> Trial:
    """`errors` here are 1 for each misclassified measurement."""
    from lcdesign.learn.estimators import PrunedTreeClassifier

    blends = blend_codes(data.fractions)
    if blends.max() + 1 < _LEAST_BLENDS or len(set(classes)) < 2:
        raise InputError(f"the class-tree model needs {_LEAST_BLENDS} distinct blends, in at least two classes")

    def grown(rows: np.ndarray) -> Any:
        return PrunedTreeClassifier(random_state=seed).fit(data.inputs[rows], classes[rows], blends[rows])

    def on_unseen(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return (
            grown(train).predict(data.inputs[test])
            if len(set(classes[train])) > 1
            else classes[train[:1]].repeat(len(test))
        )

    splits = grouped_splits(blends, _MOST_FOLDS["class-tree"], seed)
    tree = grown(np.arange(len(classes)))
    fit = Fit(tree.predictor_, "none", None, [labels[code] for code in tree.classes_], {})
    return Trial(fit, np.inf, len(splits), (out_of_fold(on_unseen, splits) != classes).astype(float))

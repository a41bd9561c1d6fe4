"""The kinds of mixture model, each fitted and tried on blends that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lcdesign.errors import InputError
from lcdesign.formulation.fitting import diverging, regression
from lcdesign.formulation.fitting.experiments import Experiments
from lcdesign.formulation.models.divergence import Divergence
from lcdesign.formulation.models.model import Fit, transformed, untransformed, value_and_scale
from lcdesign.formulation.models.scheffe import ORDERS, Scheffe, Terms, scheffe_terms
from lcdesign.learn.features import Predictor
from lcdesign.learn.intervals import Conformal
from lcdesign.learn.predictors import Network, Projected, Projection, Trees
from lcdesign.learn.validation import group_codes, grouped_splits, out_of_fold
from lcdesign.threads import no_warnings

FORMS = (*ORDERS, *diverging.FORMS, "tree", "network", "class-tree")
# These are slow to fit; the others leave out one blend at a time.
_MOST_FOLDS = dict.fromkeys(("network", "class-tree", *diverging.FORMS), 10)
_LEAST_BLENDS = 4
Fitted = tuple[Predictor, regression.Solved | None]


def _extra_digits(fractions: np.ndarray) -> int:
    """Blends that differ only in a little dopant need more digits to tell them apart."""
    return max(0, -int(np.floor(np.log10(np.ptp(fractions, axis=0).max().clip(1e-9)))) - 1)


def run_codes(data: Experiments) -> np.ndarray:
    """The same for replicates."""
    return group_codes(np.c_[blend_codes(data.fractions), data.inputs[:, len(data.components) :].round(6)])


def blend_codes(fractions: np.ndarray) -> np.ndarray:
    return group_codes(fractions.round(3 + _extra_digits(fractions)))


@dataclass(frozen=True)
class Trial:
    fit: Fit
    size: float  # for telling the simpler of two models
    folds: int = 0
    errors: np.ndarray | None = None  # squared error against each left-out blend's mean
    left_out: np.ndarray | None = None  # each row's prediction then
    solved: regression.Solved | None = None


@dataclass(frozen=True)
class Candidate:
    form: str
    transform: str = "none"
    eliminate: bool = False
    seed: int = 0

    @property
    def name(self) -> str:
        return (
            self.form if self.transform == "none" or self.form in diverging.FORMS else f"{self.transform}-{self.form}"
        )

    def terms(self, data: Experiments) -> Terms:
        """Where too few runs were made to cross the process variables with the blend, they only shift it."""
        crossed, shifted = (
            scheffe_terms(self.form, len(data.components), data.variables, way) for way in (True, False)
        )
        return crossed if not data.variables or regression.is_estimable(data.inputs, crossed) else shifted

    def _fitter(self, data: Experiments) -> tuple[Callable[[np.ndarray], Fitted], Callable[[np.ndarray], bool]]:
        """How to fit some rows, and whether that can be done."""
        inputs, values = data.inputs, transformed(data.values, self.transform)
        if self.form in ORDERS:
            terms = self.terms(data)
            self._require_estimable(data, terms)
            return (
                lambda rows: regression.least_squares(inputs[rows], values[rows], terms, self.eliminate),
                lambda rows: len(rows) > 0 and regression.is_estimable(inputs[rows], terms),
            )
        if self.form in diverging.FORMS:
            parts, column = diverging.terms_of(self.form, data), diverging.temperature_column(data) or 0
            if not diverging.is_possible(parts, inputs):
                raise InputError(
                    f"the {self.form} model needs {len(parts[0])} distinct blends, each at several temperatures"
                )
            return (
                lambda rows: diverging.fit_divergence(parts, column, inputs[rows], values[rows]),
                lambda rows: diverging.is_possible(parts, inputs[rows]),
            )
        if (count := blend_codes(data.fractions).max() + 1) < _LEAST_BLENDS:
            raise InputError(f"the {self.form} model needs {_LEAST_BLENDS} distinct blends, and there are {count}")
        grow = _network if self.form == "network" else _tree
        return lambda rows: (grow(inputs[rows], values[rows], self.seed), None), lambda _: True

    def attempt(self, data: Experiments) -> Trial:
        (fit, is_possible), everything = self._fitter(data), np.arange(len(data.values))
        predictor, solved = fit(everything)
        values, statistics = transformed(data.values, self.transform), {}
        if isinstance(predictor, Scheffe) and solved:
            statistics = regression.statistics(solved, predictor.terms, data.names, data.inputs, values)
        elif isinstance(predictor, Divergence) and solved:
            statistics = diverging.statistics(predictor, solved, data.names)
        size = len(solved.coefficients) if solved else 1000.0 * FORMS.index(self.form)
        trial = Trial(Fit(predictor, self.transform, None, [], statistics), size, solved=solved)
        # With no blend to spare, replicates may still give an interval.
        for groups in (blend_codes(data.fractions), everything):
            splits = grouped_splits(groups, _MOST_FOLDS.get(self.form, 50), self.seed)
            if all(is_possible(train) for train, _ in splits):
                break
        else:
            return trial

        def on_unseen(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return np.column_stack(value_and_scale(fit(train)[0], data.inputs[test]))

        held_out, scales = out_of_fold(on_unseen, splits).T
        trial = replace(trial, fit=replace(trial.fit, conformal=Conformal.calibrate(held_out - values, scales)))
        if groups is everything:
            return trial
        runs, left_out = run_codes(data), untransformed(held_out, self.transform)
        misses = np.bincount(runs, left_out - data.values) / np.bincount(runs)
        if self.form in diverging.FORMS:  # next to T* it may miss by any amount, and is then not believed anyway
            misses = np.fmin(np.abs(misses), np.ptp(data.values))
        return replace(trial, folds=len(splits), errors=np.nan_to_num(misses**2, nan=np.inf), left_out=left_out)

    def _require_estimable(self, data: Experiments, terms: Terms) -> None:
        runs = run_codes(data).max() + 1
        if runs < len(terms):
            raise InputError(f"the {self.form} model needs {len(terms)} distinct blends, and there are {runs}")
        if not regression.is_estimable(data.inputs, terms):
            raise InputError(
                f"the {self.form} model needs {len(terms)} distinct blends that vary the components independently, "
                f"and these {runs}{' runs' if data.variables else ''} do not; see `mixture_plan()`"
            )


def _tree(inputs: np.ndarray, values: np.ndarray, seed: int) -> Trees:
    from sklearn.tree import DecisionTreeRegressor

    return Trees.from_sklearn([DecisionTreeRegressor(random_state=seed).fit(inputs, values)])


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

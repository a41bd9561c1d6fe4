"""Fit a Gaussian process: variances and column scales by marginal likelihood, held near their first guesses."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize

from lcdesign.learn.features import Features, thinned
from lcdesign.learn.kernels import KernelPredictor, Pairs, Term, squared_distances
from lcdesign.learn.predictors import sigmoid

# Cost grows with the cube of the rows, so larger sets are sampled.
MAX_REFERENCES = 3500
MAX_WHITENED = 1400  # a model's size, and the time to predict, grow with the square of this
_MAX_TUNING_ROWS = 1000
_LEAST_NOISE = 1e-4
_NEWTON_STEPS = 5


def term(
    variance: float, fingerprints: tuple[str, ...] = (), columns: np.ndarray | None = None, linear: bool = False
) -> Term:
    columns = np.array([], dtype=int) if columns is None else columns
    return Term(variance, list(fingerprints), columns, np.full(len(columns), max(len(columns), 1) ** -0.5), linear)


def fit_gaussian_process(
    features: Features,
    values: np.ndarray,
    terms: list[Term],
    noise: float,
    weights: np.ndarray | None = None,
    iterations: int = 25,
    whitened: int = MAX_WHITENED,
) -> KernelPredictor:
    """`noise` and the terms' variances are shares of the variance of `values`. A weight divides a row's noise.

    Its deviations rest on a sample of `whitened` rows.
    """
    kept = thinned(len(values), MAX_REFERENCES)
    if len(kept) > whitened:  # the first of them must be a fair sample
        kept = np.random.default_rng(0).permutation(kept)
    used = {name for t in terms for names in t.fingerprints for name in names.split("+")}
    features = replace(features, counts={name: own for name, own in features.counts.items() if name in used})
    features, values = features.take(kept), values[kept]
    weights = np.ones(len(values)) if weights is None else weights[kept]
    dense = np.ma.masked_invalid(features.dense)
    # The floor keeps a rare group from looking many deviations away from everything.
    spread = np.maximum(dense.std(axis=0), 0.4 * np.minimum(dense.ptp(axis=0), 1)).filled(0)
    offset, unit = float(np.average(values, weights=weights)), float(values.std()) or 1.0
    draft = KernelPredictor(
        features, dense.mean(axis=0).filled(0), np.where(spread > 0, spread, 1), terms, weights, weights, offset, unit
    )
    rows, targets = draft.standardised(features), (values - offset) / unit
    if iterations:
        some = thinned(len(values), _MAX_TUNING_ROWS)
        terms, noise = _Evidence(rows.take(some), targets[some], terms, noise, weights[some]).maximise(iterations)
    draft = replace(draft, references=rows, terms=terms, noise=noise / weights + _LEAST_NOISE)
    covariance = draft.kernel(rows, rows) + np.diag(draft.noise)
    whitening = np.triu(np.linalg.inv(np.linalg.cholesky(covariance[:whitened, :whitened])).T).astype(np.float32)
    return replace(draft, weights=np.linalg.solve(covariance, targets), whitening=whitening)


def with_other_rows(
    like: KernelPredictor, features: Features, values: np.ndarray, weights: np.ndarray
) -> KernelPredictor:
    """With the variances and scales that were found for nearly the same rows."""
    noise = 1 / np.mean(1 / (like.noise - _LEAST_NOISE))  # the weights' mean is 1
    return fit_gaussian_process(features, values, like.terms, float(noise), weights, iterations=0)


def logistic_weights(kernel: np.ndarray, odds: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For classes: `odds + kernel @ found` are the likeliest log-odds, by Newton's method."""
    found = np.zeros(len(truth))
    for _ in range(_NEWTON_STEPS * bool(len(truth))):
        moved = kernel @ found
        chance = sigmoid(odds + moved)
        curvature = weights * (chance * (1 - chance)).clip(0.05)  # the floor keeps a step from overshooting
        aims = moved + weights * (truth - chance) / curvature
        found = cho_solve(cho_factor(kernel + np.diag(1 / curvature), check_finite=False), aims, check_finite=False)
    return found


class _Evidence:
    """Parameters are logs of ratios to the first guess: the noise, then each term's variance, scale and columns."""

    def __init__(
        self, rows: Features, targets: np.ndarray, terms: list[Term], noise: float, weights: np.ndarray
    ) -> None:
        self.rows, self.targets, self.terms, self.noise, self.weights = rows, targets, terms, noise, weights
        self.pairs = Pairs(rows, rows)
        self.precision = np.concatenate([[0.25], *([0.25, 1.0] + [1.0] * len(t.columns) for t in terms)])

    def maximise(self, iterations: int) -> tuple[list[Term], float]:
        start = np.zeros(len(self.precision))
        best = minimize(
            self._loss,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=[(-7, 7)] * len(start),
            options={"maxiter": iterations},
        )
        return self._unpack(best.x)

    def _unpack(self, parameters: np.ndarray) -> tuple[list[Term], float]:
        parts = np.split(parameters[1:], np.cumsum([2 + len(t.columns) for t in self.terms])[:-1])
        terms = [
            replace(t, variance=float(t.variance * np.exp(p[0])), scales=t.scales * np.exp(p[1] + p[2:]))
            for t, p in zip(self.terms, parts)
        ]
        return terms, float(self.noise * np.exp(parameters[0]))

    def _loss(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        terms, noise = self._unpack(parameters)
        kernels, slopes = [], []
        for t in terms:
            if len(t.columns) and not t.linear:
                reach = np.sqrt(squared_distances(t.scaled(self.rows), t.scaled(self.rows)))
                slopes.append(np.exp(-reach) * t.weight(self.pairs))
                kernels.append((1 + reach) * slopes[-1])
            else:
                slopes.append(t.weight(self.pairs))
                kernels.append(t.between(self.pairs))
        factor, failed = lapack.dpotrf(sum(kernels) + np.diag(noise / self.weights + _LEAST_NOISE), lower=1)
        if failed:  # a step too far; the line search backs off
            return 1e12, parameters
        inverse = lapack.dpotri(factor, lower=1)[0]
        inverse = inverse + np.tril(inverse, -1).T
        solved = inverse @ self.targets
        pull = 0.5 * (inverse - np.outer(solved, solved))  # d loss / d kernel
        gradient: list = [[np.diag(pull) @ (noise / self.weights)]]
        for t, kernel, slope in zip(terms, kernels, slopes):
            by_column = np.zeros(0)
            if len(t.columns):
                x, weighted = t.scaled(self.rows), pull * slope
                by_column = 2 * (x * (weighted @ x)).sum(axis=0) - (0 if t.linear else 2 * weighted.sum(axis=1) @ x**2)
            gradient += [[(pull * kernel).sum(), by_column.sum()], by_column]
        loss = 0.5 * self.targets @ solved + np.log(np.diag(factor)).sum() + 0.5 * self.precision @ parameters**2
        return float(loss), np.concatenate(gradient) + self.precision * parameters

import inspect

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom
from scipy.optimize import check_grad
from scipy.stats import chi2_contingency
from sklearn import ensemble
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.neighbors import KernelDensity
from sklearn.utils.estimator_checks import check_estimator

from lcdesign.learn import estimators, gaussian_process
from lcdesign.learn.estimators.kohonen import grid_distances, train_map
from lcdesign.learn.features import Counts, Features
from lcdesign.learn.intervals import Conformal
from lcdesign.learn.kernels import Pairs, squared_distances
from lcdesign.learn.predictors import Softmax, Trees
from lcdesign.learn.validation import class_scores, grouped_splits, out_of_fold
from lcdesign.screening.training import paper_methods

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 6))
Y = X[:, 0] * X[:, 1] + np.abs(X[:, 2]) + RNG.normal(0, 0.1, 150)
QUICK = {"population": 12, "generations": 4, "runs": 1, "folds": 2, "degrees": (2,)}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", estimators.__all__)
def test_scikit_learn_checks(name):
    if "Mars" in name:
        pytest.importorskip("pyearth")
    cls = getattr(estimators, name)
    results = check_estimator(
        cls(**{k: v for k, v in QUICK.items() if k in inspect.signature(cls).parameters}), on_fail=None
    )
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_frozen_trees_equal_scikit_learn():
    forest = ensemble.ExtraTreesRegressor(10, random_state=0).fit(X, Y)
    assert Trees.from_forest(forest).predict(Features(X + 0.1)) == pytest.approx(forest.predict(X + 0.1))
    for classes in (Y > 1, np.digitize(Y, [0, 1])):
        boosted = ensemble.GradientBoostingClassifier(n_estimators=10).fit(X, classes)
        frozen = Softmax([Trees.from_boosting(boosted, X, k) for k in range(boosted.estimators_.shape[1])])
        assert frozen.predict(Features(X)) == pytest.approx(boosted.predict_proba(X))


def test_frozen_mars_equals_py_earth():
    earth = pytest.importorskip("pyearth").Earth(max_terms=39, max_degree=2, penalty=2.0).fit(X, Y)
    assert estimators.MarsRegressor(degrees=(2,)).fit(X, Y).predict(X + 0.1) == pytest.approx(earth.predict(X + 0.1))


def test_pnn_is_a_parzen_classifier_with_priors_and_costs():
    pnn = estimators.PNN(sigma=0.8, priors=[0.2, 0.8], costs=[3, 1]).fit(X, Y > 1)
    densities = np.exp([KernelDensity(bandwidth=0.8).fit(X[(Y > 1) == c]).score_samples(X + 0.3) for c in (0, 1)]).T * [
        0.6,
        0.8,
    ]
    assert pnn.predict_proba(X + 0.3) == pytest.approx(densities / densities.sum(axis=1, keepdims=True))
    assert np.isfinite(pnn.predict_proba(X * 1e4)).all()


def test_chi2_is_pearsons_test():
    bins = np.digitize(X[:, 2], np.linspace(X[:, 2].min(), X[:, 2].max(), 5)[1:-1])
    table = [[np.sum((bins == b) & ((Y > 1) == c)) for c in (0, 1)] for b in range(4)]
    assert estimators.BinnedChi2(bins=4).fit(X, Y > 1).pvalues_[2] == pytest.approx(chi2_contingency(table).pvalue)


def test_selectors_find_the_columns_that_matter():
    wide = np.c_[X, np.random.default_rng(1).normal(size=(150, 40))]
    assert {0, 1} <= set(
        estimators.GeneticSelector(max_columns=6, population=60).fit(wide, X[:, 0] * X[:, 1] > 0).columns_
    )
    assert list(estimators.TreeSelector().fit(wide, X[:, 3] > 0.5).columns_) == [3]
    assert list(estimators.ConstantFilter().fit(np.c_[X[:, :1], np.ones(150), np.full(150, np.nan)]).columns_) == [0]
    assert estimators.KaiserPCA().fit_transform(wide).shape[1] == (np.linalg.eigvalsh(np.corrcoef(wide.T)) > 1).sum()


def test_the_genetic_pipeline_scores_at_chance_on_shuffled_labels():
    rng = np.random.default_rng(2)
    noise, labels, groups = Features(rng.normal(size=(120, 150))), rng.permutation(120) % 2, np.arange(120)

    def on_unseen(train, test):
        known = (noise.dense[train], labels[train], groups[train])
        projection = paper_methods.select(*known, "ga", True, 0).projection
        return paper_methods.fit_on(projection, *known, "pnn", True, 0).predict(noise.take(test))[:, 1]

    assert 0.35 < class_scores(labels, out_of_fold(on_unseen, grouped_splits(groups, 3)) > 0.5)["accuracy"] < 0.65


def two_maps():
    """The quantisation and topographic errors of ours, then of MiniSom's."""
    # A map trades its fit against its order, so MiniSom must end on our last radius: a third of its sigma.
    theirs = MiniSom(6, 6, 6, sigma=1.2, topology="hexagonal", random_seed=0)
    theirs.pca_weights_init(X)
    theirs.train(X, 30, use_epochs=True, random_order=True)
    apart = squared_distances(X, train_map(X, 6, 6, 30, toroidal=False))
    best, second = apart.argsort(axis=1)[:, :2].T
    ours = np.sqrt(apart.min(axis=1)).mean(), (grid_distances(6, False)[best, second] > 1.1).mean()
    return ours, (theirs.quantization_error(X), theirs.topographic_error(X))


def test_kohonen_grid_and_quantisation():
    assert (np.isclose(grid_distances(6, True), 1).sum(axis=1) == 6).all()
    ours, theirs = two_maps()
    assert ours[0] == pytest.approx(theirs[0], rel=0.1)
    assert ours[1] == pytest.approx(theirs[1], abs=0.05)  # a share of 150 rows scatters by 0.03


@pytest.mark.xfail(strict=True, reason="its topographic error is 0.23, and MiniSom's 0.19")
def test_a_kohonen_map_is_as_well_ordered_as_minisoms():
    ours, theirs = two_maps()
    assert ours[1] <= theirs[1]


def test_gaussian_process_equals_scikit_learn():
    fit = gaussian_process.fit_gaussian_process(
        Features(X), Y, [gaussian_process.term(1.0, columns=np.arange(6))], 0.1, iterations=0
    )
    theirs = GaussianProcessRegressor(Matern(18**0.5, nu=1.5), alpha=fit.noise, optimizer=None, normalize_y=True)
    mean, deviation = theirs.fit(fit.references.dense, Y).predict(
        fit.standardised(Features(X + 0.2)).dense, return_std=True
    )
    ours = fit.predict_with_deviation(Features(X + 0.2))
    assert ours[0] == pytest.approx(mean) and ours[1] ** 2 == pytest.approx(
        deviation**2 + fit.noise[0] * Y.var(), rel=1e-4
    )


def test_evidence_gradient():
    terms = [gaussian_process.term(0.5, columns=np.arange(3), linear=linear) for linear in (True, False)]
    evidence = gaussian_process._Evidence(Features(X[:30]), Y[:30], terms, 0.1, np.ones(30))
    assert check_grad(lambda p: evidence._loss(p)[0], lambda p: evidence._loss(p)[1], np.full(11, 0.1)) < 1e-3


@given(st.lists(st.lists(st.integers(0, 5), max_size=9), min_size=2, max_size=2))
def test_min_max_similarity(bags):
    rows = np.repeat([0, 1], [len(bag) for bag in bags])
    features = Features(np.zeros((2, 0)), {"bag": Counts.tally(rows, np.array(bags[0] + bags[1], dtype=np.uint64), 2)})
    a, b = (np.bincount(np.array(bag, dtype=int), minlength=6) for bag in bags)
    assert Pairs(features, features).min_max("bag")[0, 1] == pytest.approx(
        (np.minimum(a, b).sum() + 1) / (np.maximum(a, b).sum() + 1)
    )


@given(st.lists(st.integers(0, 9), min_size=2, max_size=40).filter(lambda g: len(set(g)) > 1), st.integers(0, 99))
def test_no_group_is_on_both_sides(groups, seed):
    groups = np.array(groups)
    splits = grouped_splits(groups, 5, seed, np.arange(len(groups)) % 2)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(groups)))
    assert all(len(train) and not set(groups[train]) & set(groups[test]) for train, test in splits)


def test_conformal_coverage():
    rng = np.random.default_rng(3)
    scales = rng.uniform(1, 5, 4000)
    residuals = rng.standard_t(4, 4000) * scales
    conformal = Conformal.calibrate(residuals[:2000], scales[:2000])
    assert np.mean(np.abs(residuals[2000:]) <= conformal.half_width(scales[2000:])) == pytest.approx(0.9, abs=0.025)

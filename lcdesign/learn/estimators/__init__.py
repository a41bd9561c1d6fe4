"""Public scikit-learn estimators. Each fit ends in a frozen `predictor_`, which a model file can hold."""

from lcdesign.learn.estimators.cart import PrunedTreeClassifier, PrunedTreeRegressor
from lcdesign.learn.estimators.kohonen import CounterPropagation, SupervisedKohonen
from lcdesign.learn.estimators.mars import MarsClassifier, MarsRegressor
from lcdesign.learn.estimators.pnn import PNN
from lcdesign.learn.estimators.selectors import (
    BinnedChi2,
    ConstantFilter,
    GeneticSelector,
    KaiserPCA,
    MarsSelector,
    TreeSelector,
)

__all__ = [
    "PNN", "BinnedChi2", "ConstantFilter", "CounterPropagation", "GeneticSelector", "KaiserPCA", "MarsClassifier",
    "MarsRegressor", "MarsSelector", "PrunedTreeClassifier", "PrunedTreeRegressor", "SupervisedKohonen", "TreeSelector",
]  # fmt: skip

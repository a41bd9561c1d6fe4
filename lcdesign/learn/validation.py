"""The one validation: whole groups (series, blends, videos) are held out together."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from lcdesign.parallel import Workers, map_chunks

Split = tuple[np.ndarray, np.ndarray]
IN_PROCESS = Workers(jobs=1)


def group_codes(groups: Any) -> np.ndarray:
    return np.unique(np.asarray(groups), return_inverse=True, axis=0)[1].ravel()


def linked_groups(groups: Any, links: Sequence[Sequence[str]]) -> np.ndarray:
    """Groups are merged wherever two of their rows share a link, such as a paper."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    codes = group_codes(groups)
    if not any(links):
        return codes
    owners = np.repeat(codes, [len(own) for own in links])
    nodes = group_codes([link for own in links for link in own]) + codes.max() + 1
    graph = coo_array((np.ones(len(owners)), (owners, nodes)), shape=(nodes.max() + 1,) * 2)
    return group_codes(connected_components(graph, directed=False)[1][codes])


def grouped_splits(groups: Any, n_folds: int = 5, seed: int = 0, strata: Any = None) -> list[Split]:
    """(train, test) indices. Folds are as even as whole groups allow, in size and in each stratum."""
    codes = group_codes(groups)
    n_groups = codes.max() + 1
    levels = np.zeros(len(codes), dtype=int) if strata is None else group_codes(strata)
    shares = np.zeros((n_groups, levels.max() + 1))
    np.add.at(shares, (codes, levels), 1)
    shares /= shares.sum(axis=0)
    order = np.random.default_rng(seed).permutation(n_groups)
    # Only the largest groups are placed first, so that another seed gives other folds.
    order = order[np.argsort(shares[order].max(axis=1) < 0.25 / n_folds, kind="stable")]
    load = np.zeros((min(n_folds, n_groups), shares.shape[1]))
    fold_of = np.empty(n_groups, dtype=int)
    for group in order:
        fold_of[group] = np.argmin(load @ shares[group] + 1e-9 * load.sum(axis=1))
        load[fold_of[group]] += shares[group]
    folds = fold_of[codes]
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]


def _on_split(fit_and_predict: Callable[[np.ndarray, np.ndarray], np.ndarray], split: Split) -> np.ndarray:
    return fit_and_predict(*split)


def out_of_fold(
    fit_and_predict: Callable[[np.ndarray, np.ndarray], np.ndarray], splits: list[Split], workers: Workers = IN_PROCESS
) -> np.ndarray:
    """Each row's prediction by the fit that never saw its group, in row order."""
    results = np.concatenate(list(map_chunks(partial(_on_split, fit_and_predict), splits, workers)))
    return results[np.argsort(np.concatenate([test for _, test in splits]))]


def group_weights(groups: Any) -> np.ndarray:
    """A group of n rows counts as √n: its members tell more than one row, and less than n strangers."""
    codes = group_codes(groups)
    weights = np.bincount(codes)[codes] ** -0.5
    return weights / weights.mean()


def label_weights(labels: np.ndarray, series: np.ndarray, groups: np.ndarray, power: float) -> np.ndarray:
    """n rows of one series and label count as n^(1 − power), and m such series of one group as √m."""
    cells, labels = group_codes(np.c_[series, labels]), group_codes(np.c_[groups, labels])
    members = np.bincount(cells)[cells]
    return members**-power / np.sqrt(np.bincount(labels, 1 / members)[labels])


def balanced(truth: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Weights under which every class counts the same."""
    codes = group_codes(truth)
    weights = np.ones(len(codes)) if weights is None else weights
    totals = np.bincount(codes, weights)
    return weights / totals[codes] * len(codes) / len(totals)


def class_scores(truth: np.ndarray, called: np.ndarray) -> dict[str, float]:
    truth, called = truth.astype(bool), called.astype(bool)
    tp, fn = int((truth & called).sum()), int((truth & ~called).sum())
    fp, tn = int((~truth & called).sum()), int((~truth & ~called).sum())
    recall, specificity = tp / max(tp + fn, 1), tn / max(tn + fp, 1)
    return {
        "accuracy": (tp + tn) / len(truth),
        "precision": tp / max(tp + fp, 1),
        "recall": recall,
        "g_mean": (recall * specificity) ** 0.5,
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
    }


def clearly_lower(errors: np.ndarray, rival: np.ndarray, groups: Any, standard_errors: float = 1.0) -> bool:
    """Whether `errors` beat the rival's by more than the scatter between groups explains."""
    codes = group_codes(groups)
    gains = np.bincount(codes, rival - errors) / np.bincount(codes)
    return len(gains) > 1 and bool(gains.mean() > standard_errors * gains.std(ddof=1) / np.sqrt(len(gains)))

"""Fit the chances of each kind of phase, and calibrate and score them on held-out groups."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from lcdesign.learn.features import thinned
from lcdesign.learn.gaussian_process import logistic_weights
from lcdesign.learn.validation import grouped_splits, label_weights, out_of_fold
from lcdesign.parallel import Workers
from lcdesign.phases import KINDS
from lcdesign.screening.featuriser import CLOSE
from lcdesign.screening.phase_chances import PhaseChances
from lcdesign.screening.stabilities import RULE
from lcdesign.screening.targets import closeness
from lcdesign.screening.training.rows import OTHER_POWER, Rows, phase_trust

_MAX_REFERENCES = 2000
_CORRECTION_VARIANCE = 4.0  # in log-odds
_CALIBRATION_VARIANCE = np.array([0.2**2, 0.5**2])  # of the slope and the intercept, around 1 and 0


def _stated(rows: Rows, kind: int, among: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that say whether they have this kind, what they say, and their weights."""
    known = np.flatnonzero(~np.isnan(rows.y[:, kind]) & among)
    truth = rows.y[known, kind]
    if not len(known):
        return known, truth, truth
    weights = label_weights(truth, rows.series[known], rows.groups[known], OTHER_POWER)
    return known, truth, weights * phase_trust(rows.is_complete[known])


def uncalibrated(rows: Rows) -> PhaseChances:
    rows = rows.take(thinned(len(rows.y), _MAX_REFERENCES))
    columns, count = np.array([rows.features.names.index(RULE + kind) for kind in KINDS]), len(KINDS)
    corrections = np.zeros(rows.y.shape)
    chances = PhaseChances(
        list(KINDS), columns, rows.features.fingerprints(*CLOSE), corrections, np.ones(count), np.zeros(count)
    )
    kernel = _CORRECTION_VARIANCE * closeness(rows.features, rows.features, chances.squarings).astype(float)
    for kind, odds in enumerate(chances.rule_odds(rows.features).T):
        known, truth, weights = _stated(rows, kind)
        found = logistic_weights(kernel[np.ix_(known, known)], odds[known], truth, weights)
        corrections[known, kind] = _CORRECTION_VARIANCE * found
    return chances


def _fold(rows: Rows, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    part, unseen = rows.split(train, test)
    return uncalibrated(part).odds(unseen)


def fit_phases(rows: Rows, seed: int, workers: Workers) -> tuple[PhaseChances, list[dict[str, Any]]]:
    """`rows.y` has a column for each kind. Also returns the figures of those kinds that can be scored."""
    chances, report = uncalibrated(rows), list[dict[str, Any]]()
    if len(set(rows.groups)) < 2:
        return chances, report
    held_out = out_of_fold(partial(_fold, rows), grouped_splits(rows.groups, 5, seed), workers)
    lines = np.tile([1.0, 0.0], (len(KINDS), 1))
    for kind, name in enumerate(KINDS):
        known, truth, weights = _stated(rows, kind, rows.is_measured)
        if (fewest := min(len(set(rows.groups[known][truth == label])) for label in (0, 1))) < 2:
            continue
        odds = held_out[known, kind]
        terms = np.c_[odds, np.ones(len(odds))]
        scaled = terms * _CALIBRATION_VARIANCE
        lines[kind] += scaled.T @ logistic_weights(scaled @ terms.T, odds, truth, weights)
        auc = roc_auc_score(truth, odds)
        counts = {"molecules": len(known), "series": len(set(rows.series[known]))}
        report.append(
            {
                "target": name,
                **counts,
                "measure": "AUC",
                "model": round(auc, 3),
                "dummy": 0.5,
                "beats_dummy": bool(auc - 0.5 > 1.645 * np.sqrt(auc * (1 - auc) / fewest)),
            }
        )
    return replace(chances, slopes=lines[:, 0].clip(0.2), intercepts=lines[:, 1]), report

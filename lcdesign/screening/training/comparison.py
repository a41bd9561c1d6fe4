"""`lcdesign.compare`: the bent-core paper's 27 models and our default, under two protocols."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose
from lcdesign.files.downloads import writable_cache
from lcdesign.files.inputs import listed, settled
from lcdesign.files.tables import Reading
from lcdesign.learn.predictors import Projected
from lcdesign.learn.validation import Split, class_scores, grouped_splits
from lcdesign.measurements.public import five_ring_rows
from lcdesign.molecules.descriptors.calculation import catalogue, resolve
from lcdesign.molecules.standard import is_smiles
from lcdesign.parallel import LOCAL, Workers, map_chunks
from lcdesign.quantities import quantity_of
from lcdesign.results import Result, verb
from lcdesign.screening.descriptor_table import describe_all
from lcdesign.screening.featuriser import Featuriser
from lcdesign.screening.training import default_method, labels, paper_methods
from lcdesign.screening.training.assembly import too_little
from lcdesign.screening.training.fitting import Recipe, fit_class_target
from lcdesign.screening.training.labelled import Labelled
from lcdesign.screening.training.rows import Rows

# The paper's eight descriptor sets: its name for each, the pool, and the selection.
SETS = {
    "2D-DT": ("2d", "tree"), "2D-MARS": ("2d", "mars"), "2D-GA": ("2d", "ga"), "2D-FSL": ("2d", "chi2"),
    "2D-PCA": ("2d", "pca"), "2&3D-MARS": ("2d+3d", "mars"), "2&3D-GA": ("2d+3d", "ga"), "2&3D-PCA": ("2d+3d", "pca"),
}  # fmt: skip
NETWORKS = ("SKNN", "CPNN", "PNN")
DEFAULT, DUMMY = "default", "dummy"
MODELS = ("2D-DT", "2D-MARS", "2&3D-MARS", *(f"{name}-{network}" for network in NETWORKS for name in SETS), DEFAULT)
PROTOCOLS = ("85:15", "series")
MEASURES = ("accuracy", "precision", "recall", "g_mean")
MAX_ROWS = 5000


@dataclass(frozen=True)
class Validation:
    protocols: Iterable[str] = PROTOCOLS
    repeats: int = 10
    seed: int = 0

    def splits(self, truth: np.ndarray, series: np.ndarray) -> dict[str, list[Split]]:
        if not 1 <= self.repeats <= 1000:
            raise InputError("`repeats` must be from 1 to 1000")
        chosen = [choose(protocol, (*PROTOCOLS, "both"), "protocol") for protocol in listed(self.protocols)]
        rng, random = np.random.default_rng(self.seed), []
        for _ in range(self.repeats):
            classes = (rng.permutation(np.flatnonzero(truth == label)) for label in (0, 1))
            test = np.sort(np.concatenate([members[: max(1, round(0.15 * len(members)))] for members in classes]))
            random.append((np.setdiff1d(np.arange(len(truth)), test), test))
        splits = {"85:15": random, "series": grouped_splits(series, 5, self.seed, truth)}
        return splits if "both" in chosen or not chosen else {protocol: splits[protocol] for protocol in chosen}


@dataclass(frozen=True)
class Task:
    protocol: str  # empty for the fit on all rows that the report describes
    split: int
    descriptor_set: str
    models: tuple[str, ...]
    train: np.ndarray
    test: np.ndarray
    seed: int


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame
    calls: pd.DataFrame  # protocol, split, model, row, called, truth
    smiles: list[str]
    rows: Rows
    fitted: dict[str, Any]  # on all rows: each set's Selection, and each model's predictor


@verb
def compare(
    data: Any = None,
    target: str = "lc",
    *,
    models: Iterable[str] = (),
    describe: bool = False,
    column: str | None = None,
    workers: Workers = LOCAL,
    **validation: Any,
) -> Result:
    """Scores of the bent-core paper's 27 models and our default. An interrupted run resumes from the cache.

    Args:
        data: A file or DataFrame of compounds; by default the database's five-ring bent-cores.
        target: The column of classes or phase sequences.
        models: Only these, such as "2D-FSL-SKNN" or "default".
        describe: Also fit each model on all rows, for the page that describes them.
        column: The column of structures, if it is not found by itself.
        workers: The cores or cluster to use.
        **validation: `protocols` ("85:15", "series" or both), `repeats` (of the 85:15 split) and `seed`.
            Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> scores = lcdesign.compare("data/simulated-compounds.csv", "phases", models=["2D-DT"], protocols=["series"])
        >>> sorted(scores["model"])
        ['2D-DT', 'dummy']
    """
    wanted = [choose(name.replace("2d3d", "2&3D"), MODELS, "model") for name in listed(models)] or list(MODELS)
    reading, plan = Reading.taken_from(validation), Validation(**validation)
    labelled = _classified(five_ring_rows() if data is None else data, target, column, reading)
    ((name, truth),), molecules, notes = labelled.classes.items(), labelled.molecules, reading.notes()
    by_set = {s: tuple(m for m in wanted if s in (m, m.rpartition("-")[0])) for s in (*SETS, DEFAULT)}
    by_set = {descriptor_set: members for descriptor_set, members in by_set.items() if members}
    featurisers = {DEFAULT: default_method.featuriser()} if DEFAULT in by_set else {}
    if pools := sorted({SETS[descriptor_set][0] for descriptor_set in by_set if descriptor_set in SETS}):
        featurisers["paper"] = Featuriser(resolve(pools[-1]))
    splits = plan.splits(truth, labelled.series)
    calls = [
        _calls(protocol, index, DUMMY, test, np.full(len(test), truth[train].mean() >= 0.5))
        for protocol in splits
        for index, (train, test) in enumerate(splits[protocol])
    ]
    if describe:
        splits[""] = [(np.arange(len(truth)), np.arange(len(truth)))]
    resuming = replace(workers, checkpoint=workers.checkpoint or writable_cache("compared"))
    fitted: dict[str, Any] = {}
    for kind, featuriser in featurisers.items():
        described = describe_all(featuriser, molecules, np.zeros((len(truth), 0)), replace(workers, checkpoint=None))
        rows = Rows.of(labelled, described, featuriser).having(truth)
        rows = rows if kind == DEFAULT else replace(rows, features=replace(rows.features, counts={}))
        tasks = [
            Task(protocol, index, descriptor_set, members, *split, plan.seed + index)
            for protocol in splits
            for index, split in enumerate(splits[protocol])
            for descriptor_set, members in by_set.items()
            if (descriptor_set == DEFAULT) == (kind == DEFAULT)
        ]
        results = workers.progress(
            map_chunks(partial(_run_task, rows, name), tasks, resuming), "fits", len(tasks), lambda _: 1
        )
        for task, (called, parts) in zip(tasks, list(results)):
            fitted |= parts
            calls += [
                _calls(task.protocol, task.split, model, task.test, called[model]) for model in called if task.protocol
            ]
    every_call = pd.concat(calls, ignore_index=True).assign(truth=lambda frame: truth[frame["row"]] == 1)
    comparison = Comparison(_summary(every_call), every_call, [m.smiles for m in molecules], rows, fitted)
    caution = "The best of many models is flattered by being picked on the rows that score it."
    return Result(
        [comparison.table], [*([] if data is None else notes), caution], "molecules.comparison", (comparison,)
    )


def _classified(data: Any, target: str, column: str | None, reading: Reading) -> Labelled:
    """The molecules that have a measured class, with that class alone."""
    labelled = labels.read_labelled(
        settled(data, is_smiles), [target] if isinstance(target, str) else target, [], column, reading
    )
    if not labelled.classes:
        raise InputError(f"{target} holds numbers; the comparison is of classifiers")
    name, truth = next(iter(labelled.classes.items()))
    labelled = replace(labelled, classes={name: truth}, numbers={}, phases=None).take(np.flatnonzero(truth >= 0))
    if len(labelled.molecules) > MAX_ROWS:
        raise InputError(f"{name} has over {MAX_ROWS:,} rows, the limit here")
    if fault := too_little(labelled.classes[name], labelled.series, is_class=True):
        raise InputError(f"{name} {fault}")
    return labelled


def _calls(protocol: str, split: int, model: str, rows: np.ndarray, called: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"protocol": protocol, "split": split, "model": model, "row": rows, "called": called})


def _run_task(rows: Rows, name: str, task: Task) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Each model's calls on the test rows; and for the fit on all rows, what was fitted."""
    train, unseen = rows.split(task.train, task.test)
    if len(set(train.y)) == 1:
        return {model: np.full(len(task.test), train.y[0] == 1) for model in task.models}, {}
    if task.descriptor_set == DEFAULT:
        target = fit_class_target(train, Recipe(DEFAULT, "none", task.seed, quantity_of(name)), Workers(jobs=1)).target
        return {DEFAULT: target.chance_among_look_alikes(unseen) >= target.threshold}, {}
    pool, how = SETS[task.descriptor_set]
    in_pool = [pool != "2d" or not catalogue()[name].is_3d for name in rows.features.names]
    matrix = np.where(in_pool, train.features.dense, np.nan)
    # Inner validation mirrors the outer: single rows under the paper's protocol, otherwise whole series.
    groups = np.arange(len(train.y)) if task.protocol == "85:15" else train.series
    selection = paper_methods.select(matrix, train.y, groups, how, True, task.seed)
    predictors = {
        model: Projected(selection.scaling, selection.predictor)
        if selection.predictor and model == task.descriptor_set
        else paper_methods.fit_on(
            selection.projection, matrix, train.y, groups, model.rpartition("-")[2].lower(), True, task.seed
        )
        for model in task.models
    }
    called = {model: predictor.predict(unseen)[:, -1] >= 0.5 for model, predictor in predictors.items()}
    return called, {} if task.protocol else predictors | {f"{task.descriptor_set} selection": selection}


def _summary(calls: pd.DataFrame) -> pd.DataFrame:
    """The paper's protocol averages its splits. Series folds are pooled, as one may hold few of a class."""
    table = []
    for (protocol, model), own in calls.groupby(["protocol", "model"], sort=False):
        pooled = class_scores(own["truth"].to_numpy(), own["called"].to_numpy())
        each = pd.DataFrame(
            class_scores(part["truth"].to_numpy(), part["called"].to_numpy()) for _, part in own.groupby("split")
        )
        row = {"protocol": protocol, "model": model}
        for measure in MEASURES:
            row[measure] = round(pooled[measure] if protocol == "series" else each[measure].mean(), 3)
            row[f"{measure}_sd"] = round(each[measure].std(), 3)
        table.append(row | {cell: pooled[cell] for cell in ("tp", "fn", "fp", "tn")})
    return (
        pd.DataFrame(table)
        .sort_values(["protocol", "g_mean"], ascending=[True, False], kind="stable")
        .reset_index(drop=True)
    )

"""`lcdesign.texture_train`: fit a texture model, and score it on videos, samples or compounds that it has not seen."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError, choose, import_extra
from lcdesign.files.atomic import spares_inputs
from lcdesign.files.inputs import description
from lcdesign.files.modelfile import library_versions
from lcdesign.files.numbers import is_number, to_number
from lcdesign.files.tables import Reading
from lcdesign.learn.features import Predictor, thinned
from lcdesign.learn.intervals import Conformal, Tempering
from lcdesign.learn.predictors import Projection, Prototypes
from lcdesign.learn.validation import Split, group_codes, grouped_splits, out_of_fold
from lcdesign.parallel import LOCAL, Workers, map_chunks, one_thread
from lcdesign.phases import is_phase_name
from lcdesign.textures import cnn
from lcdesign.textures.featuriser import BY_SIZE, KINDS, LEAST_SIDE, LIT, TextureFeaturiser
from lcdesign.textures.frames import parse_crop
from lcdesign.textures.light import ALL_DARK
from lcdesign.textures.model import GUESSES, MISSES, Familiar, TextureModel, per_frame
from lcdesign.textures.training import learners
from lcdesign.textures.training.examples import Examples, Labelling, read_examples
from lcdesign.textures.training.learners import Tiles

METHODS = ("default", "knn", *cnn.KINDS)
MAX_CLASSES = 50
_SIZES = (0.125, 0.25, 0.5)
_FAMILIAR_EXAMPLES = 1500
_NOT_VALIDATED = (
    "Not validated, so there is no report: that needs two or more videos, samples or compounds, as folders "
    "DIR/<class>/<group>/ or a group column. If every image is a separate sample, add `independent`."
)


@dataclass(frozen=True)
class Outcome:
    predictor: Predictor | cnn.Convolutional
    held_out: np.ndarray | None = None  # for each tile
    splits: list[Split] = field(default_factory=list)
    curves: dict[str, Any] = field(default_factory=dict)


@dataclass
class Method:
    """How to fit, and what to read of each image."""

    method: str = "default"
    features: str | None = None
    task: str | None = None
    colour: bool = False
    um_per_pixel: float | None = None
    crop: Any = None
    tile: int | None = None

    def __post_init__(self) -> None:
        self.method = choose({"cnn": "sequential"}.get(self.method, self.method), METHODS, "method")
        self.task = self.task and choose(self.task, ("class", "number"), "task")
        if self.tile is not None and self.tile < LEAST_SIDE:
            raise InputError(f"`tile` must be at least {LEAST_SIDE}")
        if self.method in cnn.KINDS:
            import_extra("torch", "cnn")

    def featuriser(self, network: cnn.CnnTraining) -> TextureFeaturiser:
        kind = choose(self.features or ("patterns" if self.method == "knn" else "multiscale"), KINDS, "kind of feature")
        if self.colour and kind == LIT:
            raise InputError("the lit `features` read no `colour`; leave one of them out")
        if self.method == "default" and not (self.features or self.colour or self.tile or self.task == "number"):
            kind = BY_SIZE
        size = network.size if self.method in cnn.KINDS else 0
        return TextureFeaturiser(kind, self.colour, parse_crop(self.crop), self.tile, self.um_per_pixel, size)


@spares_inputs
def texture_train(
    data: Any,
    output: str | Path | None = None,
    *,
    labelling: Labelling | None = None,
    network: cnn.CnnTraining | None = None,
    seed: int = 0,
    workers: Workers = LOCAL,
    **options: Any,
) -> TextureModel:
    """Fit a classifier or regression on your images. Its `report`, `confusion` and `recall` are of held-out groups.

    Args:
        data: A folder laid out as class/group/image, a table of files, or runs with a `labelling.sequence`.
        output: Save the model to this file.
        labelling: Where labels and groups come from, beyond the layout of folders.
        network: The layers and training of a CNN.
        seed: For the folds and the learner.
        workers: The cores or cluster to use.
        **options: `method` (default, knn, sequential or inception), `features` (lit, multiscale, patterns, types or
            edges), `task` (class or number), `colour`, `um_per_pixel`, and `crop` and `tile` as for
            `texture_features`. Also `sheet`, `encoding` and `use`, as for `screen`.

    Example:
        >>> lcdesign.texture_train("data/simulated-textures/runs.csv", method="knn").labels
        ['Iso', 'N', 'SmA']
    """
    reading = Reading.taken_from(options)
    how, labelling = Method(**options), labelling or Labelling()
    if network is not None and how.method not in cnn.KINDS:
        raise InputError("the options of a CNN, such as `epochs`, need `method` sequential or inception")
    network = network or cnn.CnnTraining()
    method, examples = how.method, read_examples(data, labelling, how.featuriser(network), workers, reading)
    labels, y = _targets(examples, how.task)
    has_groups = "" not in examples.groups and len(set(examples.groups)) > 1
    groups = group_codes(examples.groups) if has_groups else np.arange(len(y))
    tiles = Tiles(examples.tiles.rows, y[examples.owners], groups[examples.owners], len(labels))
    if method in cnn.KINDS:
        if not has_groups or tiles.groups.max() < 2:
            raise InputError(
                "a CNN needs 3 videos, samples or compounds: to train on, to choose the epoch, and to test"
            )
        outcome = _fit_cnn(method, examples, tiles, network, seed, workers)
    else:
        learner = "forest" if method == "default" and examples.featuriser.kind == LIT else method
        with one_thread():
            outcome = _fit_ordinal(learner, tiles, examples.owners, has_groups, seed, workers)
    familiar, novelty = _familiar(tiles, examples.owners, seed)
    card = {
        "data": description(data),
        "target": labelling.target or ("label" if labels else "value"),
        "method": method,
        "seed": seed,
        "frames": len(y),
        "labels_are_phases": bool(labels) and all(map(is_phase_name, labels)),
        "versions": library_versions("pillow"),
        "dark_classes": [
            name for code, name in enumerate(labels) if (examples.dark[y == code] > ALL_DARK).mean() > 0.2
        ],
        "bright_classes": [name for code, name in enumerate(labels) if examples.dark[y == code].max() <= ALL_DARK],
        "full_scale": examples.full_scale,
        "groups_by_class": [len(set(groups[y == code])) if has_groups else 0 for code in range(len(labels))],
        "validation": [],
        "confusion": [],
        "notes": examples.notes,
        **outcome.curves,
    }
    conformal, tempering = None, Tempering(1.0, 0.5) if labels else None
    if outcome.held_out is None:
        card["notes"].append(f"{_NOT_VALIDATED} The probabilities are kept low." if labels else _NOT_VALIDATED)
    else:
        tested = np.sort(np.concatenate([test for _, test in outcome.splits]))
        frames = np.unique(examples.owners[tested])
        predicted = per_frame(outcome.held_out[tested], examples.owners[tested])
        guess = per_frame(out_of_fold(partial(_dummy, tiles), outcome.splits), examples.owners[tested])
        _report(card, Tiles(frames, y[frames], examples.groups[frames], len(labels)), predicted, guess)
        scales = np.maximum(per_frame(novelty[tested], examples.owners[tested]), 1)
        conformal = None if labels else Conformal.calibrate(predicted - y[frames], scales)
        if labels:
            tempering = Tempering.calibrate(predicted, y[frames], len(set(groups[frames])))
        lone = [name for code, name in enumerate(labels) if len(set(groups[y == code])) < 2]
        card["notes"] += [f"Only one group shows {name}, so held out it can never be right." for name in lone]
        counts = np.array(card["confusion"]).reshape(len(labels), len(labels))
        if missed := [
            name
            for name, own, right in zip(labels, counts, np.diag(counts))
            if right < 0.3 * own.sum() and name not in lone
        ]:
            more = "videos or epochs" if method in cnn.KINDS else "of them"
            card["notes"].insert(0, f"{MISSES} {', '.join(missed)}; more {more} would help.")
    model = TextureModel(examples.featuriser, outcome.predictor, labels, conformal, familiar, card, tempering)
    if output:
        model.save(output)
    return model


def _targets(examples: Examples, task: str | None) -> tuple[list[str], np.ndarray]:
    names, codes = np.unique(examples.labels, return_inverse=True)
    if len(names) < 2:
        raise InputError(f"every usable frame has the label {str(names[0])!r}; a model needs at least two")
    if task == "number" or (task is None and examples.are_numbers):
        if strange := [str(name) for name in names if not is_number(name)]:
            raise InputError(f"the label {strange[0]!r} is not a number")
        return [], np.array([to_number(name) for name in names])[codes]
    if len(names) > MAX_CLASSES:
        raise InputError(f"{len(names)} classes are over the limit of {MAX_CLASSES}; for numbers set `task` to number")
    return [name.removesuffix(".0") if examples.are_numbers else name for name in names.tolist()], codes


def _fit_ordinal(
    method: str, tiles: Tiles, owners: np.ndarray, has_groups: bool, seed: int, workers: Workers
) -> Outcome:
    predictor = learners.LEARNERS[method](tiles, seed)
    if not has_groups:
        return Outcome(predictor)
    splits = grouped_splits(tiles.groups, 5, seed, tiles.y if tiles.n_classes else None)
    workers = workers if len(tiles.y) > 1000 else Workers(jobs=1)
    rng, by_size, held_out = np.random.default_rng(seed), [], np.empty(tiles.outputs.shape)
    for share in (*_SIZES, 1.0):
        fewer = [(np.sort(rng.permutation(train)[: max(2, round(share * len(train)))]), test) for train, test in splits]
        predicted, seen = zip(*map_chunks(partial(learners.in_fold, method, tiles, seed), fewer, workers))
        errors = []
        for (_, test), own in zip(splits, predicted):
            held_out[test] = own
            firsts = test[np.unique(owners[test], return_index=True)[1]]
            errors.append(tiles.take(firsts).errors(per_frame(own, owners[test])).mean())
        by_size.append({"share": share} | _spread(errors, seen))
    unseen, seen_by_k = (learners.errors_by_k(tiles, seed, of_training) for of_training in (False, True))
    by_k = [{"k": k} | _spread(unseen[k], seen_by_k[k]) for k in unseen]
    return Outcome(predictor, held_out, splits, {"by_size": by_size, "by_k": by_k})


def _spread(held_out: Any, seen: Any) -> dict[str, float]:
    """The mean and standard deviation of the folds' errors."""
    parts = (("error", held_out), ("training_error", seen))
    return {name + end: float(how(own)) for name, own in parts for end, how in (("", np.mean), ("_sd", np.std))}


def split_three_ways(tiles: Tiles, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """70:15:15 as nearly as whole groups allow, with every class in training and if possible in all three."""
    rng, n_groups = np.random.default_rng(seed), tiles.groups.max() + 1
    levels = tiles.y if tiles.n_classes else np.zeros(len(tiles.y), dtype=int)
    counts = np.zeros((n_groups, levels.max() + 1))
    np.add.at(counts, (tiles.groups, levels), 1)
    apart = max(1, round(0.15 * n_groups))
    parts = np.r_[[1] * apart, [2] * apart, [0] * (n_groups - 2 * apart)]

    def misfit(assignment: np.ndarray) -> float:
        shares = np.eye(3)[assignment].T @ counts / counts.sum(axis=0)
        return np.abs(shares - [[0.7], [0.15], [0.15]]).sum() + ((shares == 0) * [[100], [1], [1]]).sum()

    best = min((rng.permutation(parts) for _ in range(200)), key=misfit)[tiles.groups]
    return np.flatnonzero(best == 0), np.flatnonzero(best == 1), np.flatnonzero(best == 2)


def _fit_cnn(
    method: str, examples: Examples, tiles: Tiles, options: cnn.CnnTraining, seed: int, workers: Workers
) -> Outcome:
    (train, check, test), pixels = split_three_ways(tiles, seed), examples.tiles.pixels
    fits = (
        cnn.fit_network(method, pixels, tiles.y, train, check, tiles.n_classes, options, seed + run)
        for run in range(options.runs)
    )
    networks, curves = zip(*workers.progress(fits, "runs", options.runs, lambda _: 1))
    checked = [tiles.take(check).errors(net.predict_tiles(pixels[check])).mean() for net in networks]
    outputs, unseen = [net.predict_tiles(pixels[test]) for net in networks], tiles.take(test)
    tested = [unseen.errors(own).mean() for own in outputs]
    best = networks[int(np.argmin(checked))]
    held_out = np.full(tiles.outputs.shape, np.nan)
    held_out[test] = outputs[int(np.argmin(checked))]
    spread = f"{1 - np.mean(tested):.3f} accuracy" if tiles.n_classes else f"{np.mean(tested):.3g} MAE"
    examples.notes.append(
        f"Over {options.runs} runs, test tiles score {spread} ± {np.std(tested):.3g}; the best on validation is kept."
    )
    examples.notes.append(f"The network has {best.parameter_count:,} trainable parameters.")
    found = {"learning_curves": list(curves), "test_errors": tested, "parameters": best.parameter_count}
    if tiles.n_classes:
        counts = [unseen.outputs.T @ np.eye(tiles.n_classes)[own.argmax(axis=1)] for own in outputs]
        shares = np.array(counts) / np.maximum(unseen.outputs.sum(axis=0), 1)[:, None]
        found |= {"confusion_mean": shares.mean(axis=0), "confusion_sd": shares.std(axis=0)}
    return Outcome(best, held_out, [(train, test)], found)


def _dummy(tiles: Tiles, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    guess = tiles.outputs[train].mean(axis=0) if tiles.n_classes else np.median(tiles.y[train])
    return np.full((len(test), *np.shape(guess)), guess)


def _report(card: dict[str, Any], frames: Tiles, predicted: np.ndarray, guess: np.ndarray) -> None:
    errors, dummy_errors = frames.errors(predicted), frames.errors(guess)
    names = list(dict.fromkeys(frames.groups.tolist()))
    for name, rows in [*((name, frames.groups == name) for name in names if len(names) <= 100), ("all", slice(None))]:
        own, dummy = errors[rows].mean(), dummy_errors[rows].mean()
        scores = (
            {"accuracy": 1 - own, "dummy_accuracy": 1 - dummy} if frames.n_classes else {"mae": own, "dummy_mae": dummy}
        )
        card["validation"].append(
            {"held_out": name, "frames": len(errors[rows])} | {k: float(f"{v:.3g}") for k, v in scores.items()}
        )
    if frames.n_classes:
        card["confusion"] = (frames.outputs.T @ np.eye(frames.n_classes)[predicted.argmax(axis=1)]).astype(int).tolist()
    if errors.mean() >= dummy_errors.mean():
        card["notes"].append(GUESSES)


def _familiar(tiles: Tiles, owners: np.ndarray, seed: int) -> tuple[Familiar, np.ndarray]:
    """Also returns each tile's novelty when its group is held out."""
    levels = tiles.y if tiles.n_classes else np.zeros(len(tiles.y), dtype=int)
    means = np.array([tiles.rows[levels == level].mean(axis=0) for level in range(levels.max() + 1)])
    spread = (tiles.rows - means[levels]).std(axis=0)  # within classes, or one black class would dwarf the rest
    # A pattern that hardly ever occurs must not look like a great distance when it does.
    scaling = Projection(np.arange(len(spread)), tiles.rows.mean(axis=0), np.maximum(spread, np.median(spread) + 1e-4))
    rows = scaling.apply(tiles.rows)

    def examples(index: np.ndarray) -> Prototypes:
        kept = rows[index[thinned(len(index), _FAMILIAR_EXAMPLES)]].astype(np.float32)
        return Prototypes(kept, np.zeros(len(kept)))

    distances = out_of_fold(
        lambda train, test: examples(train).nearest(rows[test])[1][:, 0], grouped_splits(tiles.groups, 5, seed)
    )
    of_frames = pd.Series(distances).groupby(owners).median()  # as a new frame is judged
    limit = 1.2 * float(of_frames.quantile(0.98)) + 1e-3
    return Familiar(scaling, examples(np.arange(len(rows))), limit), distances / limit

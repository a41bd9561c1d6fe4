"""`lcdesign.texture_explain` and `texture_map`: which patterns tell classes apart, and how the images cluster."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign import ordinal
from lcdesign.errors import InputError, import_extra
from lcdesign.files.tables import Reading
from lcdesign.learn.validation import balanced
from lcdesign.parallel import LOCAL, Workers
from lcdesign.results import Result, verb
from lcdesign.textures.features import explained, portrait
from lcdesign.textures.featuriser import TextureFeaturiser
from lcdesign.textures.frames import IMAGES, cropped, frames_of, image_files, parse_crop
from lcdesign.textures.training.examples import Examples, Labelling, read_examples
from lcdesign.threads import no_warnings

_EXPLAINED_FRAMES = 200
_LEAST_MAPPED = 5


@dataclass(frozen=True)
class Explanation:
    table: pd.DataFrame
    interactions: dict[str, np.ndarray]  # for each class, 75 × 75 mean absolute SHAP interactions


def _pattern_examples(
    data: Any, labelling: Labelling | None, crop: Any, workers: Workers, reading: Reading, needs_labels: bool = True
) -> Examples:
    featuriser = TextureFeaturiser("patterns", colour=False, crop=parse_crop(crop))
    return read_examples(data, labelling or Labelling(), featuriser, workers, reading, needs_labels)


@verb
def texture_explain(
    data: Any,
    *,
    shap: bool = True,
    labelling: Labelling | None = None,
    crop: Any = None,
    seed: int = 0,
    workers: Workers = LOCAL,
    **reading: Any,
) -> Result:
    """Each class's z-score on the 75 patterns and 11 types, and their mean absolute SHAP contribution.

    For one image, its measures and what they mean.

    Args:
        data: As for `texture_train`, and so are `labelling`, `crop`, `seed`, `workers` and `**reading`.
        shap: Add the SHAP contributions, which need the `explain` extra.

    Example:
        >>> set(lcdesign.texture_explain("data/simulated-textures/runs.csv", shap=False)["kind"]) == {"pattern", "type"}
        True
    """
    if labelling and (labelling.group or labelling.independent):
        raise InputError("explaining holds nothing out, so `group` and `independent` have no use; leave them out")
    single = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    if isinstance(single, str | Path) and Path(single).suffix.lower() in IMAGES and labelling in (None, Labelling()):
        return _of_one_image(image_files(single), parse_crop(crop))
    if shap:
        import_extra("shap", "explain")
    examples = _pattern_examples(data, labelling, crop, workers, Reading(**reading))
    found = explanation(examples, shap, seed)
    return Result([found.table], examples.notes, "images.explanation", (found,))


def _of_one_image(paths: list[Path], crop: list[int]) -> Result:
    try:
        found = portrait(cropped(next(frames_of(paths)).pixels(), crop))
    except ValueError as error:
        raise InputError(f"{paths[0]}: {error}") from error
    return Result([explained(found)], report="images.portrait", subject=(paths, crop, 1, 1))


def explanation(examples: Examples, with_shap: bool, seed: int) -> Explanation:
    classes, codes = np.unique(examples.labels, return_inverse=True)
    if not 2 <= len(classes) <= 20:
        raise InputError(f"explaining needs 2 to 20 classes, and there are {len(classes)}")
    patterns = examples.tiles.rows
    shares = np.c_[patterns, [ordinal.types_of(row) for row in patterns]]
    spread = shares.std(axis=0)
    contributions, interactions = _shapley(patterns, codes, seed) if with_shap else (None, None)
    tables = []
    for code, name in enumerate(classes.tolist()):
        z_scores = (shares[codes == code].mean(axis=0) - shares.mean(axis=0)) / np.where(spread > 0, spread, 1)
        table = pd.DataFrame(
            {
                "class": name,
                "kind": ["pattern"] * len(ordinal.PATTERNS) + ["type"] * len(ordinal.TYPES),
                "name": [*ordinal.PATTERN_NAMES, *ordinal.TYPES],
                "type": [*ordinal.PATTERN_TYPES, *ordinal.TYPES],
                "z_score": z_scores.round(4),
                "z_score_sd": (shares[codes == code].std(axis=0) / np.where(spread > 0, spread, 1)).round(4),
                "overall_mean": shares.mean(axis=0).round(8),
                "overall_sd": spread.round(8),
            }
        )
        if contributions is not None:
            own = contributions[..., code]
            table["shap"] = np.abs(np.c_[own, [ordinal.types_of(row) for row in own]]).mean(axis=0).round(5)
        tables.append(table)
    by_class = (
        {} if interactions is None else {name: interactions[..., code] for code, name in enumerate(classes.tolist())}
    )
    return Explanation(pd.concat(tables, ignore_index=True), by_class)


def _shapley(patterns: np.ndarray, codes: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Of a forest on the 75 patterns, because for trees Shapley values and their interactions are exact."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(60, max_depth=6, random_state=seed).fit(patterns, codes, balanced(codes))
    sample = np.random.default_rng(seed).permutation(patterns)[:_EXPLAINED_FRAMES]
    pairwise = import_extra("shap", "explain").TreeExplainer(forest).shap_interaction_values(sample)
    return pairwise.sum(axis=2), np.abs(pairwise).mean(axis=0)


@verb
def texture_map(
    data: Any,
    *,
    labelling: Labelling | None = None,
    crop: Any = None,
    seed: int = 0,
    workers: Workers = LOCAL,
    **reading: Any,
) -> Result:
    """Each frame's place in a UMAP plane of its 75 pattern frequencies. It needs the `explain` extra.

    Args:
        data: As for `texture_train`, and so are `labelling`, `crop`, `seed`, `workers` and `**reading`.
            Images without a class are labelled by their folder or video.

    Example:
        >>> lcdesign.texture_map("data/simulated-textures/runs.csv")[["label", "x", "y"]]  # doctest: +SKIP
    """
    import_extra("umap", "explain")
    examples = _pattern_examples(data, labelling, crop, workers, Reading(**reading), needs_labels=False)
    return Result([embedding(examples, seed)], examples.notes, "images.texture_map", (examples,))


def embedding(examples: Examples, seed: int) -> pd.DataFrame:
    rows = examples.tiles.rows
    if len(rows) < _LEAST_MAPPED:
        raise InputError(f"a map needs at least {_LEAST_MAPPED} frames")
    with no_warnings():  # about the seed's cost in threads, and about clusters that do not touch
        plane = (
            import_extra("umap", "explain")
            .UMAP(min(15, len(rows) - 1), random_state=seed, init="pca")
            .fit_transform(rows)
        )
    return pd.DataFrame(
        {
            "file": [str(frame.path) for frame in examples.frames],
            "frame": [frame.index for frame in examples.frames],
            "label": examples.labels,
            "group": examples.groups,
            "x": plane[:, 0].astype(float).round(4),
            "y": plane[:, 1].astype(float).round(4),
        }
    )

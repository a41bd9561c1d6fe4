"""The phases in each part of an image, and whether there are two."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from lcdesign.textures import light
from lcdesign.textures.frames import tiles_of
from lcdesign.textures.model import TextureModel

_LEAST_TILE, _LEAST_SHARE, _SURE = 32, 0.2, 0.6
PARTLY_DARK = 0.25, 0.9  # less is only brushes, and more only dust
_UNKNOWN = "a bright phase"


class TileMap(NamedTuple):
    side: int  # of a tile, in pixels of the `picture`
    classes: np.ndarray  # rows × columns
    chances: np.ndarray  # of each tile's class
    picture: np.ndarray
    dark: float  # its dark share; NaN where that cannot be told
    is_lit: np.ndarray  # for each tile, whether it has hardly any dark


class Seen(NamedTuple):
    values: np.ndarray  # the frame's chances, or its number
    novelty: float
    tiles: TileMap | None


def see(model: TextureModel, image: np.ndarray, um_per_pixel: float | None = None) -> Seen:
    featuriser = model.featuriser
    picture = featuriser.prepared(image, um_per_pixel)
    side = featuriser.tile_side(picture)
    values, novelty = model.estimate(featuriser.describe_tiles(image, tiles_of(picture, side)))
    if not model.labels:
        return Seen(values.mean(axis=0), float(np.median(novelty)), None)
    whole, shortest = model.chances(values.mean(axis=0)), min(picture.shape[:2])
    if len(values) < 4:  # the model reads whole frames, so the map needs parts of its own
        side = shortest // min(max(shortest // _LEAST_TILE, 1), 3)
        values = model.values(featuriser.describe_tiles(image, tiles_of(picture, side)))
    chances, shape = model.chances(values), (picture.shape[0] // side, picture.shape[1] // side)
    dark = light.dark_area_alone(picture, light.full_scale(image), model.card.get("full_scale"))
    if dark is None:
        dark_share, is_lit = np.nan, np.zeros(shape, dtype=bool)
    else:
        dark_share, is_lit = float(dark.mean()), _by_tile(dark, picture, side) < PARTLY_DARK[0]
    classes, sureness = chances.argmax(axis=1).reshape(shape), chances.max(axis=1).reshape(shape)
    return Seen(whole, float(np.median(novelty)), TileMap(side, classes, sureness, picture, dark_share, is_lit))


def _by_tile(small: np.ndarray, picture: np.ndarray, side: int) -> np.ndarray:
    """The mean of a small map of the picture within each whole tile."""
    down, across = picture.shape[0] // side, picture.shape[1] // side
    height = max(small.shape[0] * down * side // picture.shape[0], 1)
    width = max(small.shape[1] * across * side // picture.shape[1], 1)
    covered = Image.fromarray(small[:height, :width].astype(np.float32))
    return np.asarray(covered.resize((across, down), Image.Resampling.BOX))


def phases_in(model: TextureModel, seen: Seen) -> dict[str, float]:
    """The share of the field that each has, if there are two or more; otherwise nothing."""
    if (tiles := seen.tiles) is None:
        return {}
    is_lit = np.array([name not in model.dark_classes for name in model.labels])
    # Droplets and their dark surroundings share every tile, so there the dark share speaks.
    if model.dark_classes and is_lit.any() and PARTLY_DARK[0] <= tiles.dark <= PARTLY_DARK[1]:
        # The rims of droplets look like another texture, so only tiles without any can name the bright phase.
        votes = np.bincount(tiles.classes[tiles.is_lit], minlength=len(is_lit)) * is_lit
        lit = model.labels[int(votes.argmax())] if votes.max() >= max(2, 0.7 * votes.sum()) else _UNKNOWN
        lit = model.labels[int(is_lit.argmax())] if is_lit.sum() == 1 else lit
        return {lit: 1 - tiles.dark, model.labels[int(np.argmax(seen.values * ~is_lit))]: tiles.dark}
    counts = np.bincount(tiles.classes[(tiles.chances >= _SURE) & _in_patches(tiles.classes)], minlength=len(is_lit))
    shares = np.bincount(tiles.classes.ravel(), minlength=len(model.labels)) / tiles.classes.size
    found = np.flatnonzero(counts >= max(_LEAST_SHARE * tiles.classes.size, 2))
    return {model.labels[code]: float(shares[code]) for code in found} if len(found) > 1 else {}


def _in_patches(classes: np.ndarray) -> np.ndarray:
    """Whether each tile has one of its class beside it. A lone one is more often misread than another phase."""
    around = np.pad(classes, 1, constant_values=-1)
    return (np.array([around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]]) == classes).any(axis=0)


def in_words(phases: dict[str, float]) -> str:
    parts = (f"{name} {share:.0%}" for name, share in sorted(phases.items(), key=lambda item: -item[1]))
    return f"mixed: {', '.join(parts)}" if phases else ""

"""Count patterns and edges: six comparisons of shifted views name a window, and `bincount` does the rest."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from lcdesign.ordinal.catalogue import EDGES, PATTERN_PERMUTATIONS, PATTERN_TYPES, PATTERNS, PERMUTATIONS, TYPES

_PAIRS = tuple(combinations(range(4), 2))
_STRIP_PIXELS = 1 << 16  # strips of this size stay in the processor's cache


def _code(corners: list[np.ndarray], with_ties: bool) -> np.ndarray:
    """One binary digit for each pair of corners, or with ties one ternary digit. Each half fits a byte."""
    halves = []
    for pairs in (_PAIRS[:3], _PAIRS[3:]) if with_ties else (_PAIRS,):
        code = np.zeros(corners[0].shape, dtype=np.uint8)
        for first, second in pairs:
            code *= 3 if with_ties else 2
            code += (corners[first] > corners[second]).view(np.uint8)
            if with_ties:
                code += (corners[first] >= corners[second]).view(np.uint8)
        halves.append(code)
    return halves[0] * np.uint16(27) + halves[1] if with_ties else halves[0]


_PATTERN_CODES = _code(list(np.array(PATTERNS).T), with_ties=True)
_NODE_CODES = _code(list(np.argsort(PERMUTATIONS).T), with_ties=False).astype(int)
_EDGE_CODES = _NODE_CODES[np.array(EDGES)] @ [64, 1]
_TYPE_INDICES = np.array([TYPES.index(letter) for letter in PATTERN_TYPES])


def grey_levels(image: np.ndarray) -> np.ndarray:
    """The sum of R, G and B. It has the order of their unrounded mean; rounding would make false ties."""
    image = np.asarray(image)
    if image.dtype.kind not in "buif" or not (image.ndim == 2 or (image.ndim == 3 and 1 <= image.shape[2] <= 4)):
        raise ValueError(
            f"an image is an array of numbers, height × width or height × width × channels, not {image.shape}"
        )
    if image.ndim == 3 and image.shape[2] >= 3:
        wider = np.float64 if image.dtype.kind == "f" else {1: np.int16, 2: np.int32}.get(image.itemsize, np.int64)
        grey = image[..., 0].astype(wider)
        grey += image[..., 1].astype(wider)
        grey += image[..., 2].astype(wider)
    else:
        grey = image if image.ndim == 2 else image[..., 0]
    if grey.dtype.kind == "f" and np.isnan(grey).any():
        raise ValueError("the image holds NaN, which has no order")
    return grey


def _coded_strips(grey: np.ndarray, delay: int, with_ties: bool, overlap: int = 0) -> Iterator[tuple[np.ndarray, int]]:
    """Window codes for strips of rows, each with how many rows are its own and not `overlap`."""
    size = grey.shape[:2]
    if delay < 1 or min(size) <= delay or max(size) <= delay + overlap:
        raise ValueError(f"an image of {size[0]} × {size[1]} pixels is too small for a delay of {delay}")
    n_rows, step = size[0] - delay, max(1, _STRIP_PIXELS // grey[0].size)
    for start in range(0, n_rows, step):
        rows = min(step + overlap, n_rows - start)
        top, bottom = grey[start : start + rows], grey[start + delay : start + delay + rows]
        corners = [top[:, :-delay], top[:, delay:], bottom[:, :-delay], bottom[:, delay:]]
        yield _code(corners, with_ties), min(step, rows)


def pattern_frequencies(image: np.ndarray, delay: int = 1) -> np.ndarray:
    """The share of windows with each of the 75 PATTERNS."""
    return stacked_pattern_frequencies(grey_levels(image)[..., None], delay)[0]


def stacked_pattern_frequencies(planes: np.ndarray, delay: int = 1) -> np.ndarray:
    """A row for each of height × width × n grey planes. Small tiles take far less time together than apart."""
    counts = np.zeros((planes.shape[2], 3**6), dtype=np.int64)
    starts = np.tile(np.arange(0, counts.size, 3**6), (max(planes.shape[1] - delay, 1), 1)) if len(counts) > 1 else None
    for codes, _ in _coded_strips(planes, delay, with_ties=True):
        own = codes if starts is None else codes + starts
        counts += np.bincount(own.ravel(), minlength=counts.size).reshape(counts.shape)
    counts = counts[:, _PATTERN_CODES]
    return counts / counts.sum(axis=1, keepdims=True)


def weighted_pattern_frequencies(image: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As `pattern_frequencies`, where each window counts by the weight of its last pixel."""
    counts, row = np.zeros(3**6), 1
    for codes, own in _coded_strips(grey_levels(image), 1, with_ties=True):
        counts += np.bincount(codes.ravel(), weights[row : row + own, 1:].ravel(), len(counts))
        row += own
    return counts[_PATTERN_CODES] / counts.sum()


def edge_weights(image: np.ndarray, delay: int = 1) -> np.ndarray:
    """The weights of the 416 EDGES, from each window to the next on its right and below. They sum to 1.

    With a delay, the next window is `delay` pixels on, so that it still shares two pixels.
    """
    counts = np.zeros(64 * 64, dtype=np.int64)
    for codes, own in _coded_strips(grey_levels(image), delay, with_ties=False, overlap=delay):
        sources = codes * np.uint16(64)
        for pairs in (sources[:own, :-delay] + codes[:own, delay:], sources[:-delay] + codes[delay:]):
            counts += np.bincount(pairs.ravel(), minlength=len(counts))
    return counts[_EDGE_CODES] / counts.sum()


def types_of(patterns: np.ndarray) -> np.ndarray:
    """From the 75 pattern frequencies, those of the 11 TYPES."""
    return np.bincount(_TYPE_INDICES, patterns)


def permutations_of(patterns: np.ndarray) -> np.ndarray:
    """From the 75 pattern frequencies, those of the 24 PERMUTATIONS, which break ties by position."""
    return np.bincount(PATTERN_PERMUTATIONS, patterns)


def type_frequencies(image: np.ndarray, delay: int = 1) -> np.ndarray:
    return types_of(pattern_frequencies(image, delay))


def permutation_frequencies(image: np.ndarray, delay: int = 1) -> np.ndarray:
    return permutations_of(pattern_frequencies(image, delay))

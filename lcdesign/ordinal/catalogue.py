"""The permutations, patterns, types and edges, derived from their definitions.

A window is (top-left, top-right, bottom-left, bottom-right).
"""

from itertools import permutations, product

import numpy as np

Window = tuple[int, ...]


def _dense_ranks(window: Window) -> Window:
    return tuple(sorted(set(window)).index(value) for value in window)


def _stable_argsort(window: Window) -> Window:
    return tuple(sorted(range(4), key=window.__getitem__))


def _orbit(window: Window, inverting: bool = True) -> set[Window]:
    """Under rotation and reflection, and inversion of intensity."""
    squares = [sign * np.reshape(window, (2, 2)) for sign in (1, -1)[: 1 + inverting]]
    views = (np.rot90(face, turns) for square in squares for face in (square, square.T) for turns in range(4))
    return {_dense_ranks(tuple(view.ravel().tolist())) for view in views}


def _digits(window: Window) -> str:
    return "".join(map(str, window))


PERMUTATIONS = tuple(permutations(range(4)))
PATTERNS = tuple(sorted({_dense_ranks(window) for window in product(range(4), repeat=4)}))
PATTERN_NAMES = tuple(map(_digits, PATTERNS))

# The letters are the paper's convention, so one member of each orbit carries its name.
_NAMESAKES = "0000 0123 0132 0011 0231 0112 0012 0001 0121 0120 0110"
TYPES = tuple("ABCDEFGHIJK")
_TYPE_OF = {
    member: letter for letter, name in zip(TYPES, _NAMESAKES.split()) for member in _orbit(tuple(map(int, name)))
}
PATTERN_TYPES = tuple(_TYPE_OF[pattern] for pattern in PATTERNS)
# Patterns that turning or mirroring the stage maps onto each other share a number, from 0 to 13.
PATTERN_SHAPES = np.unique([PATTERNS.index(min(_orbit(p, inverting=False))) for p in PATTERNS], return_inverse=True)[1]
PATTERN_PERMUTATIONS = np.array([PERMUTATIONS.index(_stable_argsort(pattern)) for pattern in PATTERNS])


def _can_follow(a: Window, b: Window) -> bool:
    """Neighbouring windows share two pixels, and must agree on their order."""
    return any(
        (a.index(i) < a.index(j)) == (b.index(k) < b.index(m))
        for (i, j), (k, m) in (((1, 3), (0, 2)), ((2, 3), (0, 1)))
    )


EDGES = tuple((i, j) for i, a in enumerate(PERMUTATIONS) for j, b in enumerate(PERMUTATIONS) if _can_follow(a, b))
EDGE_NAMES = tuple(f"{_digits(PERMUTATIONS[i])}_{_digits(PERMUTATIONS[j])}" for i, j in EDGES)

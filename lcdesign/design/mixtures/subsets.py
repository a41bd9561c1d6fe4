"""The best k of n things: a wide beam, and then exchanges until none helps."""

from collections.abc import Callable

import numpy as np

Merit = Callable[[np.ndarray], np.ndarray]  # for rows of indices: rows of keys, of which the first counts most
_WORK = 1_200_000  # components in the sets that are scored in one round
_BLOCK = 20_000
_MOST_EXCHANGES = 12


def _distinct(sets: np.ndarray) -> np.ndarray:
    """Sorted rows, each once, and none that holds a thing twice."""
    sets = np.sort(sets, axis=1).astype(np.uint16)
    sets = np.ascontiguousarray(sets[(sets[:, 1:] != sets[:, :-1]).all(axis=1)])
    return sets[np.unique(sets.view(f"V{2 * sets.shape[1]}"), return_index=True)[1]]


def _grown(sets: np.ndarray, count: int) -> np.ndarray:
    return np.c_[np.repeat(sets, count, axis=0), np.tile(np.arange(count), len(sets))]


def _best(sets: np.ndarray, merit: Merit, kept: int) -> np.ndarray:
    sets = _distinct(sets)
    keys = np.hstack([merit(sets[start : start + _BLOCK].astype(int)) for start in range(0, len(sets), _BLOCK)])
    return sets[np.lexsort(-keys[::-1])[:kept]]


def best_subsets(count: int, size: int, merit: Merit, kept: int, work: int = _WORK) -> np.ndarray:
    """Best first. Where the beam can hold every smaller set, the search is exhaustive."""
    width = max(work // (count * size), kept)
    sets = np.arange(count)[:, None]
    for _ in range(size - 1):
        sets = _best(_grown(sets, count), merit, width)
    tried: set[bytes] = set()
    for _ in range(_MOST_EXCHANGES):
        leaders = sets[: max(width // size, 1)]
        less_one = _distinct(np.concatenate([np.delete(leaders, place, axis=1) for place in range(size)]))
        less_one = less_one[[row.tobytes() not in tried for row in less_one]]
        if not len(less_one):
            break
        tried.update(row.tobytes() for row in less_one)
        sets = _best(np.r_[sets, _grown(less_one, count)], merit, width)
    return sets[:kept].astype(int)

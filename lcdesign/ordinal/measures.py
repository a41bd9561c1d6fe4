"""Entropies and network measures. They take frequencies or edge weights, so that an image is counted once."""

import numpy as np

from lcdesign.ordinal.catalogue import EDGES, PERMUTATIONS


def _entropy(shares: np.ndarray) -> np.ndarray:
    return 0.0 - (shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1)


def _vector(values: np.ndarray) -> np.ndarray:
    if np.ndim(values) != 1:
        raise ValueError("give frequencies or edge weights, such as permutation_frequencies(image), not the image")
    return np.asarray(values)


def permutation_entropy(frequencies: np.ndarray) -> float:
    """Shannon entropy, from 0 to 1."""
    return float(_entropy(_vector(frequencies)) / np.log(len(frequencies)))


def statistical_complexity(frequencies: np.ndarray) -> float:
    """Entropy × the Jensen–Shannon divergence from the uniform distribution, over its largest possible value."""
    uniform = np.full(len(_vector(frequencies)), 1 / len(frequencies))

    def divergence(shares: np.ndarray) -> np.ndarray:
        return _entropy((shares + uniform) / 2) - (_entropy(shares) + _entropy(uniform)) / 2

    return float(permutation_entropy(frequencies) * divergence(frequencies) / divergence(np.eye(len(uniform))[0]))


_SOURCES, _TARGETS = np.array(EDGES).T


def adjacency(weights: np.ndarray) -> np.ndarray:
    """24 × 24, from row to column, in the order of PERMUTATIONS."""
    matrix = np.zeros((len(PERMUTATIONS),) * 2)
    matrix[_SOURCES, _TARGETS] = _vector(weights)
    return matrix


def local_node_entropy(weights: np.ndarray) -> np.ndarray:
    """Of each node's outgoing edges, in nats; 0 for a node without any."""
    matrix = adjacency(weights)
    leaving = matrix.sum(axis=1, keepdims=True)
    return _entropy(matrix / np.where(leaving > 0, leaving, 1))


def global_node_entropy(weights: np.ndarray) -> float:
    """The local entropies, weighted by each node's in-strength."""
    return float(adjacency(weights).sum(axis=0) @ local_node_entropy(weights))


def gini(weights: np.ndarray) -> float:
    """Absent edges count as zeros, so the value does not jump when a rare edge comes or goes."""
    count = len(_vector(weights))
    return float((2 * np.arange(1, count + 1) - count - 1) @ np.sort(weights) / (count * weights.sum()))


def average_shortest_path(weights: np.ndarray) -> float:
    """An edge is as long as its weight. The mean is over ordered pairs of nodes that a path joins; 0 if none."""
    lengths = adjacency(weights)
    lengths[lengths == 0] = np.inf
    for via in range(len(lengths)):
        np.minimum(lengths, lengths[:, via, None] + lengths[via], out=lengths)
    np.fill_diagonal(lengths, np.inf)
    joined = lengths[np.isfinite(lengths)]
    return float(joined.mean()) if len(joined) else 0.0

"""Ordinal patterns and networks of images, on NumPy alone.

Every function takes a grey (height × width) or colour (height × width × 3 or 4) array. `delay` spreads the 2×2
window over that many pixels, for coarser scales.
"""

from lcdesign.ordinal.catalogue import EDGE_NAMES, EDGES, PATTERN_NAMES, PATTERN_TYPES, PATTERNS, PERMUTATIONS, TYPES
from lcdesign.ordinal.counting import (
    edge_weights,
    grey_levels,
    pattern_frequencies,
    permutation_frequencies,
    permutations_of,
    type_frequencies,
    types_of,
)
from lcdesign.ordinal.measures import (
    adjacency,
    average_shortest_path,
    gini,
    global_node_entropy,
    local_node_entropy,
    permutation_entropy,
    statistical_complexity,
)

__all__ = [
    "EDGES", "EDGE_NAMES", "PATTERNS", "PATTERN_NAMES", "PATTERN_TYPES", "PERMUTATIONS", "TYPES", "adjacency",
    "average_shortest_path", "edge_weights", "gini", "global_node_entropy", "grey_levels", "local_node_entropy",
    "pattern_frequencies", "permutation_entropy", "permutation_frequencies", "permutations_of",
    "statistical_complexity", "type_frequencies", "types_of",
]  # fmt: skip

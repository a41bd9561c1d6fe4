"""Circular count fingerprints for a whole batch at once.

RDKit's Morgan generator cannot tell a Z bond from an E bond or the core from a chain, and does not promise the same
codes from release to release, which stored models need.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from lcdesign.learn.features import Counts
from lcdesign.molecules.standard import Molecule


@lru_cache(maxsize=1 << 16)
def word_code(word: str) -> int:
    return zlib.crc32(word.encode())


def word_counts(words: Sequence[Sequence[str]]) -> Counts:
    rows = np.repeat(np.arange(len(words)), [len(row) for row in words])
    return Counts.tally(rows, np.fromiter(map(word_code, chain.from_iterable(words)), np.uint64), len(words))


def _scramble(codes: np.ndarray) -> np.ndarray:
    codes = (codes ^ (codes >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return codes ^ (codes >> np.uint64(29))


def circular_counts(
    molecules: Sequence[Molecule],
    scaffolds: Sequence[set[int]],
    radii: dict[str, int],
    headings: Sequence[Sequence[int]] = (),
) -> dict[str, Counts]:
    """Each atom's surroundings out to each radius, for the `core` and the `sides`; the radius's name comes first.

    With each atom's `headings`, `polar` has those of the heteroatoms, told apart by which way they point.
    """
    sizes = np.array([len(molecule.labels) for molecule in molecules], dtype=int)
    offsets = np.cumsum(sizes) - sizes
    owner = np.repeat(np.arange(len(molecules)), sizes)
    shift = np.repeat(offsets, [len(molecule.bonds[0]) for molecule in molecules])
    starts, ends, orders = (np.concatenate([molecule.bonds[part] for molecule in molecules]) for part in range(3))
    starts, ends, orders = starts + shift, ends + shift, (2 * orders).astype(np.uint64)

    def marked(atoms: Sequence[Sequence[int] | set[int]]) -> np.ndarray:
        mask = np.zeros(len(owner), dtype=bool)
        mask[np.fromiter(chain.from_iterable(atoms), int) + np.repeat(offsets, [len(row) for row in atoms])] = True
        return mask

    in_core = marked(scaffolds)
    in_ring = marked([list(chain.from_iterable(molecule.rings)) for molecule in molecules])
    codes = np.fromiter(map(word_code, chain.from_iterable(m.labels for m in molecules)), np.uint64)
    degrees = np.bincount(starts, minlength=len(owner))
    layers = [_scramble(codes << np.uint64(8) | (2 * degrees + in_ring).astype(np.uint64))]
    for _ in range(max(radii.values())):
        around = layers[-1] * np.uint64(3)
        np.add.at(around, starts, _scramble(layers[-1][ends] + orders))
        layers.append(_scramble(around))
    stacked = np.stack(layers) >> np.uint64(32)
    parts = {"core": in_core, "sides": ~in_core}
    counts = {
        prefix + name: Counts.tally(
            np.tile(owner[mask], radius + 1), stacked[: radius + 1, mask].ravel(), len(molecules)
        )
        for prefix, radius in radii.items()
        for name, mask in parts.items()
    }
    if headings:
        is_polar = np.array([label not in ("C", "c") for molecule in molecules for label in molecule.labels])
        turned = _scramble(np.stack(layers) + (np.concatenate(headings) + 2).astype(np.uint64)) >> np.uint64(32)
        counts["polar"] = Counts.tally(np.tile(owner[is_polar], len(layers)), turned[:, is_polar].ravel(), len(sizes))
    return counts

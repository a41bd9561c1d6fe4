"""What a featuriser hands to a predictor: a matrix of named columns, and fingerprints of counted codes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from lcdesign.storage import stored

_FEW_ROWS = 4


def thinned(count: int, most: int) -> np.ndarray:
    """The indices of all `count` rows, or of a fixed random sample of `most`, in order."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _last_bits_of_codes(items: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(items, dtype="<u8").view("<u2")[2::4]


@stored("counts")
@dataclass(frozen=True)
class Counts:
    """Sparse rows of counts in unary: a code seen three times is three items, so that overlap is a dot product."""

    items: np.ndarray  # row after row
    sizes: np.ndarray

    @classmethod
    def tally(cls, rows: np.ndarray, codes: np.ndarray, n_rows: int) -> Self:
        """From one (row, 32-bit code) pair per occurrence."""
        keys = np.sort(rows.astype(np.uint64) << np.uint64(32) | codes)
        position = np.arange(len(keys))
        is_first = np.ones(len(keys), dtype=bool)
        is_first[1:] = keys[1:] != keys[:-1]
        repeat = position - np.maximum.accumulate(position * is_first)
        return cls(keys << np.uint64(32) | repeat.astype(np.uint64), np.bincount(rows, minlength=n_rows))

    @cached_property
    def rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def take(self, index: np.ndarray) -> "Counts":
        sizes = self.sizes[index]
        shift = (np.cumsum(self.sizes) - self.sizes)[index] - (np.cumsum(sizes) - sizes)
        return Counts(self.items[np.arange(sizes.sum()) + np.repeat(shift, sizes)], sizes)

    @cached_property
    def _incidence(self) -> tuple[np.ndarray, np.ndarray]:
        vocabulary, columns = np.unique(self.items, return_inverse=True)
        matrix = np.zeros((len(vocabulary), len(self.sizes)), dtype=np.uint8)
        matrix[columns, self.rows] = 1
        return vocabulary, matrix

    @cached_property
    def _distinct(self) -> tuple["Counts", np.ndarray]:
        """Each different row once, and where each row is among those. Homologues have the same core."""
        rows = np.split(self.items, np.cumsum(self.sizes)[:-1])
        first: dict[bytes, int] = {}
        kept, places = np.unique(
            [first.setdefault(row.tobytes(), i) for i, row in enumerate(rows)], return_inverse=True
        )
        return self.take(kept), places

    def overlap(self, references: "Counts") -> np.ndarray:
        """Σ min(a, b) for each pair of rows. Whole numbers, so exact in single precision."""
        own_items, own = self._incidence
        is_indexed = "_distinct" in vars(references)
        if len(self.sizes) < _FEW_ROWS and len(own_items) and not is_indexed:  # they would never repay indexing them
            sieve = np.zeros(1 << 16, dtype=bool)
            sieve[_last_bits_of_codes(own_items)] = True
            hopeful = np.flatnonzero(sieve.take(_last_bits_of_codes(references.items)))
            place = np.searchsorted(own_items[:-1], references.items[hopeful])
            shared = own_items[place] == references.items[hopeful]
            found = np.zeros((len(own_items), len(references.sizes)), dtype=np.float32)
            found[place[shared], references.rows[hopeful[shared]]] = 1
            return own.astype(np.float32).T @ found
        distinct, places = references._distinct
        their_items, theirs = distinct._incidence
        others = np.searchsorted(their_items, own_items)
        mine = np.flatnonzero(others < len(their_items))
        mine = mine[their_items[others[mine]] == own_items[mine]]
        others = others[mine]
        return (own[mine].astype(np.float32).T @ theirs[others].astype(np.float32)).take(places, axis=1)


@stored("features")
@dataclass(frozen=True)
class Features:
    dense: np.ndarray
    counts: dict[str, Counts] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)  # of the dense columns; none where they are only passed on

    def columns(self, is_wanted: Callable[[str], bool]) -> np.ndarray:
        return np.flatnonzero([is_wanted(name) for name in self.names])

    def fingerprints(self, *names: str) -> "Features":
        """Without the dense columns; and with `names`, only those fingerprints."""
        return Features(self.dense[:, :0], {name: self.counts[name] for name in names or self.counts})

    def __len__(self) -> int:
        return len(self.dense)

    def joined(self, other: "Features") -> "Features":
        pairs = {name: (counts, other.counts[name]) for name, counts in self.counts.items()}
        counts = {name: Counts(np.r_[a.items, b.items], np.r_[a.sizes, b.sizes]) for name, (a, b) in pairs.items()}
        return Features(np.r_[self.dense, other.dense[:, : self.dense.shape[1]]], counts, self.names)

    def take(self, index: np.ndarray) -> "Features":
        return Features(
            self.dense[index], {name: counts.take(index) for name, counts in self.counts.items()}, self.names
        )


class Predictor(Protocol):
    """What every fit ends in: a value, or a row of class probabilities, for each row of features."""

    def predict(self, features: Features) -> np.ndarray: ...

"""A seeded genetic search over vectors of genes between 0 and 1. It draws from no global generator."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from random import Random

import numpy as np

_TOURNAMENT = 3
_ELITE = 2
_LOSS = attrgetter("loss")


@dataclass(frozen=True)
class _Individual:
    genes: np.ndarray
    loss: float


@dataclass(frozen=True)
class Search:
    crossover: float  # chance that a pair is crossed
    mutation: float  # chance that a gene changes
    generations: int
    patience: int = 20  # generations without a gain of 1% before stopping

    def minimise(self, loss: Callable[[np.ndarray], float], start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The last generation, best first. `start` has a row for each individual."""

        def ranked(elite: list[_Individual], children: Iterable[np.ndarray]) -> list[_Individual]:
            return sorted(elite + [_Individual(genes, loss(genes)) for genes in children], key=_LOSS)[: len(start)]

        chance = Random(int(rng.integers(1 << 32)))
        population = ranked([], start)
        record, stalled = population[0].loss, 0
        for _ in range(self.generations):
            winners = [min((chance.choice(population) for _ in range(_TOURNAMENT)), key=_LOSS) for _ in population]
            population = ranked(population[:_ELITE], self._children([one.genes for one in winners], chance, rng))
            best = population[0].loss
            record, stalled = (best, 0) if best < record - 0.01 * abs(record) else (record, stalled + 1)
            if stalled >= self.patience:
                break
        return np.array([one.genes for one in population])

    def _children(self, parents: list[np.ndarray], chance: Random, rng: np.random.Generator) -> list[np.ndarray]:
        """Uniform crossover of neighbours, then Gaussian mutation."""
        children = list(parents)
        for second in range(1, len(parents), 2):
            if chance.random() < self.crossover:
                a, b = parents[second - 1], parents[second]
                swap = rng.random(len(a)) < 0.5
                children[second - 1], children[second] = np.where(swap, b, a), np.where(swap, a, b)
        for index, genes in enumerate(children):
            chance.random()  # unused, but without this draw a seed would no longer give the fit that it gave
            hit = rng.random(len(genes)) < self.mutation
            children[index] = (genes + hit * rng.normal(0, 0.3, len(hit))).clip(0, 1)
        return children

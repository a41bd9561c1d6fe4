"""A seeded genetic search over vectors of genes between 0 and 1, on deap."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from deap import algorithms, base, tools


class _Loss(base.Fitness):
    weights = (-1.0,)


class _Individual:
    def __init__(self, genes: np.ndarray) -> None:
        self.genes = genes
        self.fitness = _Loss()


@dataclass(frozen=True)
class Search:
    crossover: float  # chance that a pair is crossed
    mutation: float  # chance that a gene changes
    generations: int
    patience: int = 20  # generations without a gain of 1% before stopping

    def minimise(self, loss: Callable[[np.ndarray], float], start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The last generation, best first. `start` has a row for each individual."""

        def mate(a: _Individual, b: _Individual) -> tuple[_Individual, _Individual]:
            swap = rng.random(len(a.genes)) < 0.5
            a.genes, b.genes = np.where(swap, b.genes, a.genes), np.where(swap, a.genes, b.genes)
            return a, b

        def mutate(one: _Individual) -> tuple[_Individual]:
            hit = rng.random(len(one.genes)) < self.mutation
            one.genes = (one.genes + hit * rng.normal(0, 0.3, len(hit))).clip(0, 1)
            return (one,)

        def ranked(population: list[_Individual]) -> list[Any]:
            for one in population:
                if not one.fitness.valid:
                    one.fitness.values = (loss(one.genes),)
            return tools.selBest(population, len(start))

        toolbox = base.Toolbox()
        toolbox.register("clone", lambda one: _Individual(one.genes))
        toolbox.register("mate", mate)
        toolbox.register("mutate", mutate)
        outer_state = random.getstate()  # deap draws from the global generator
        random.seed(int(rng.integers(1 << 32)))
        try:
            population = ranked([_Individual(genes) for genes in start])
            record, stalled = population[0].fitness.values[0], 0
            for _ in range(self.generations):
                parents = tools.selTournament(population, len(start), tournsize=3)
                population = ranked(population[:2] + algorithms.varAnd(parents, toolbox, self.crossover, 1.0))
                best = population[0].fitness.values[0]
                record, stalled = (best, 0) if best < record - 0.01 * abs(record) else (record, stalled + 1)
                if stalled >= self.patience:
                    break
        finally:
            random.setstate(outer_state)
        return np.array([one.genes for one in population])

"""GPR: a genetic search for the patterns in a document. A gene is a word, and is set if the word is in a pattern."""

import numpy as np
from numpy.typing import NDArray

from learner.pages.offers.expos import PATTERN_WORDS, FrequencyIndex, Mask, Words

SEED = 0
# As in the paper, a chromosome covers 100 words. A document's stretches evolve side by side.
GENES = 100
POPULATION, GENERATIONS = 16, 40
LONGEST_MUTATION = 40
# What each pattern costs, in words, so that few large patterns beat many small ones.
PATTERN_COST = 1.5

# Indexed by stretch, individual and gene.
Genes = NDArray[np.bool_]


def genetic_patterns(words: Words, index: FrequencyIndex) -> Mask:
    if index.size < 2 or len(words) < PATTERN_WORDS:
        return Mask(len(words))
    random, gains = np.random.default_rng(SEED), _gains(words, index)
    stretches = np.arange(len(gains))[:, None]
    population = _regions(random, len(gains), GENES)
    population[:, 0], population[:, 1] = False, True
    for _ in range(GENERATIONS):
        fitness = _fitness(population, gains)
        mothers, fathers = (population[stretches, _roulette(random, fitness)] for _ in range(2))
        children = np.where(_regions(random, len(gains), GENES), mothers, fathers)
        # The operators work on regions, not points: a pattern is a run of genes.
        mutated = _regions(random, len(gains), LONGEST_MUTATION)
        children = np.where(mutated, random.random((len(gains), POPULATION, 1)) < 0.5, children)
        children[:, :1] = population[stretches, fitness.argmax(axis=1)[:, None]]
        population = children
    fittest = population[stretches, _fitness(population, gains).argmax(axis=1)[:, None]]
    return Mask(fittest.tobytes()[: len(words)])


def _gains(words: Words, index: FrequencyIndex) -> NDArray[np.float32]:
    """What a word adds to a pattern: 1 for its size, less for each document that lacks it, down to -1."""
    strings = np.pad(index.frequencies(words), PATTERN_WORDS - 1)
    frequency = np.lib.stride_tricks.sliding_window_view(strings, PATTERN_WORDS).max(axis=1)
    gains = 1 - 2 * np.minimum(1, (index.size - frequency) / (index.size - 1))
    return np.pad(gains, (0, -len(gains) % GENES)).reshape(-1, GENES, 1).astype(np.float32)


def _fitness(population: Genes, gains: NDArray[np.float32]) -> NDArray[np.float64]:
    patterns = np.count_nonzero(population[..., 1:] > population[..., :-1], axis=2)
    return np.asarray((population.astype(np.float32) @ gains)[..., 0] - PATTERN_COST * patterns)


def _roulette(random: np.random.Generator, fitness: NDArray[np.float64]) -> NDArray[np.intp]:
    """Picks parents in proportion to how far they are above the average."""
    wheel = np.cumsum(np.maximum(fitness - fitness.mean(axis=1, keepdims=True), 0) + 1e-6, axis=1)
    balls = random.random(fitness.shape) * wheel[:, -1:]
    return np.asarray((balls[..., None] > wheel[:, None, :]).sum(axis=2))


def _regions(random: np.random.Generator, stretches: int, longest: int) -> Genes:
    """One random run of genes for each individual. Most are short, and some touch an end."""
    shape = (stretches, POPULATION, 1)
    middles, reach = (
        random.integers(0, GENES, shape, dtype=np.int8),
        (random.random(shape) ** 2 * longest).astype(np.int8),
    )
    return np.asarray(np.abs(np.arange(GENES, dtype=np.int8) - middles) <= reach)

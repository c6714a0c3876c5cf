"""The classical genetic algorithm on DEAP's operators, and random search at the same budget."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from deap import tools

from aeroprog.errors import UserError
from aeroprog.search.space import Gene, Settings, decode

Genome = list[int]
Evaluate = Callable[[list[Settings]], Sequence[float]]


@dataclass(frozen=True)
class Trial:
    settings: Settings
    fitness: float  # higher is better; -inf if the trial failed
    generation: int  # the first in which it appeared; 0 throughout a random search


@dataclass
class Scorer:
    """Hands `evaluate` a batch at a time, and never the same settings twice."""

    evaluate: Evaluate  # higher is better; NaN marks a failure
    seen: dict[tuple[object, ...], float] = field(default_factory=dict)

    def __call__(self, batch: list[Settings]) -> list[float]:
        fresh = {_key(settings): settings for settings in batch if _key(settings) not in self.seen}
        if fresh:
            for key, score in zip(fresh, self.evaluate(list(fresh.values())), strict=True):
                self.seen[key] = -math.inf if math.isnan(score) else score
        return [self.seen[_key(settings)] for settings in batch]


@dataclass(frozen=True)
class _Member:
    genome: Genome
    fitness: float


@dataclass(kw_only=True)
class GeneticAlgorithm:
    """Tournament selection, two-point crossover, bit-flip mutation and elitism.

    Its path depends on `seed` and the scores alone, so a rerun retraces an interrupted search.
    """

    space: list[Gene]
    population: int = 8
    generations: int = 6  # the random first one included
    tournament: int = 3
    elite: int = 1
    crossover: float = 0.8  # chance per pair of parents
    mutation: float = 0.06  # chance per bit
    seed: int = 0

    def __post_init__(self) -> None:
        rules = {
            "space needs at least two bits of genes": self._bits >= 2,
            "population must be at least 2": self.population >= 2,
            "generations must be at least 1": self.generations >= 1,
            "tournament must be at least 1": self.tournament >= 1,
            "elite must be from 0 to population - 1": 0 <= self.elite < self.population,
            "crossover must be from 0 to 1": 0 <= self.crossover <= 1,
            "mutation must be from 0 to 1": 0 <= self.mutation <= 1,
        }
        for rule, holds in rules.items():
            if not holds:
                raise UserError(f"The search's {rule}.")

    def evolve(self, score: Scorer) -> list[Trial]:
        """Every distinct trial, in the order met."""
        rng = random.Random(self.seed)
        genomes = [self._random_genome(rng) for _ in range(self.population)]
        trials: dict[tuple[object, ...], Trial] = {}
        for generation in range(self.generations):
            batch = [decode(self.space, genome) for genome in genomes]
            fitness = score(batch)
            if generation == 0 and max(fitness) == -math.inf:
                raise UserError("Every trial of the first generation failed: check the ranges.")
            for settings, value in zip(batch, fitness, strict=True):
                trials.setdefault(_key(settings), Trial(settings, value, generation))
            with _as_global(rng):
                genomes = self._breed(list(map(_Member, genomes, fitness)))
        return list(trials.values())

    def control(self, score: Scorer, budget: int) -> list[Trial]:
        """`budget` distinct random trials; `budget` is at most the number that `evolve` made.

        They begin with `evolve`'s first generation, so a lucky start favours neither search.
        """
        rng = random.Random(self.seed)
        drawn: dict[tuple[object, ...], Settings] = {}
        while len(drawn) < budget:
            settings = decode(self.space, self._random_genome(rng))
            drawn[_key(settings)] = settings
        batch = list(drawn.values())
        return [Trial(*pair, generation=0) for pair in zip(batch, score(batch), strict=True)]

    @property
    def _bits(self) -> int:
        return sum(gene.bits for gene in self.space)

    def _random_genome(self, rng: random.Random) -> Genome:
        return [rng.getrandbits(1) for _ in range(self._bits)]

    def _breed(self, members: list[_Member]) -> list[Genome]:
        parents = tools.selTournament(members, self.population - self.elite, self.tournament)
        children = [list(parent.genome) for parent in parents]
        for first, second in zip(children[::2], children[1::2], strict=False):
            if random.random() < self.crossover:
                tools.cxTwoPoint(first, second)
        for child in children:
            tools.mutFlipBit(child, self.mutation)
        return [member.genome for member in tools.selBest(members, self.elite)] + children


@contextmanager
def _as_global(rng: random.Random) -> Iterator[None]:
    """Lend `rng` to DEAP, which draws from the global generator that training reseeds."""
    outer = random.getstate()
    random.setstate(rng.getstate())
    try:
        yield
    finally:
        rng.setstate(random.getstate())
        random.setstate(outer)


def _key(settings: Settings) -> tuple[object, ...]:
    return tuple(settings.items())

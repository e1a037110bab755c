"""Several sources of problems as one training set: `SOURCE@WEIGHT`, and the order in which their problems are drawn."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from os.path import exists

from rtlgym.errors import InputError
from rtlgym.problem import Problem


@dataclass(frozen=True)
class Source:
    """What one `--problems` names."""

    name: str
    weight: float | None = None
    problems: Sequence[Problem] = ()


def parse_sources(specs: str | Sequence[str]) -> list[Source]:
    """The sources, still without their problems. A path that exists has no weight, whatever its name."""
    sources = [_parse(spec) for spec in ([specs] if isinstance(specs, str) else specs)]
    for name, count in Counter(source.name for source in sources).items():
        if count > 1:
            raise InputError(f"the source {name} is given {count} times; give it once, as {name}@WEIGHT")
    return sources


def _parse(spec: str) -> Source:
    name, _, suffix = spec.rpartition("@")
    if not name or exists(spec):  # noqa: PTH110 (Path.exists raises for a name that is too long.)
        return Source(spec)
    try:
        weight = float(suffix)
    except ValueError:
        if exists(name):  # noqa: PTH110
            raise InputError(f"the weight in {spec} must be a number, as in {name}@2") from None
        return Source(spec)
    if not 0 < weight < math.inf:
        raise InputError(f"the weight in {spec} must be a finite number above 0")
    return Source(name, weight)


@dataclass(frozen=True)
class Mix:
    sources: Sequence[Source] = ()

    @cached_property
    def problems(self) -> list[Problem]:
        return [problem for source in self.sources for problem in source.problems]

    @cached_property
    def source_of(self) -> dict[str, str]:
        """The name of each problem's source, by its id."""
        return {problem.id: source.name for source in self.sources for problem in source.problems}

    @property
    def is_weighted(self) -> bool:
        return any(source.weight is not None for source in self.sources)

    @property
    def shares(self) -> list[Fraction]:
        """Of the draws. Beside a weight, none means 1; with no weights at all, a source counts by its size."""
        weights = [Fraction(str(s.weight or 1) if self.is_weighted else len(s.problems)) for s in self.sources]
        return [weight / sum(weights) for weight in weights]

    def map(self, change: Callable[[Source], Sequence[Problem]]) -> "Mix":
        """The same sources, each with the problems that `change` gives it."""
        return Mix([replace(source, problems=change(source)) for source in self.sources])

    def with_unique_ids(self) -> "Mix":
        """Two files may use one id for different problems. The later problem's id then starts with its source."""
        taken: set[str] = set()

        def rename(source: Source) -> list[Problem]:
            problems = [replace(p, id=f"{source.name}:{p.id}") if p.id in taken else p for p in source.problems]
            taken.update(problem.id for problem in problems)
            return problems

        return self.map(rename)

    def draw(self, count: int, seed: int) -> list[Problem]:
        """Problems in training order. Each source goes through all of its own before it repeats one."""
        seeds: list[int | str] = [seed, *(f"{seed}/{place}" for place in range(1, len(self.sources)))]
        streams = [_shuffled_for_ever(source.problems, own) for source, own in zip(self.sources, seeds, strict=True)]
        return [next(streams[place]) for place in self.source_order(count)]

    def source_order(self, count: int) -> list[int]:
        """The source of each draw. They take turns, so that a short run has the right shares too."""
        return list(islice(_take_turns(self.shares), count))


def _take_turns(shares: Sequence[Fraction]) -> Iterator[int]:
    """The next draw goes to the source that is furthest behind its share."""
    whole = math.lcm(*(share.denominator for share in shares))
    gains, owed = [int(share * whole) for share in shares], [0] * len(shares)
    while True:
        owed = [debt + gain for debt, gain in zip(owed, gains, strict=True)]
        place = owed.index(max(owed))
        owed[place] -= whole
        yield place


def _shuffled_for_ever(problems: Sequence[Problem], seed: int | str) -> Iterator[Problem]:
    shuffler = random.Random(seed)
    while True:
        yield from (problems[index] for index in shuffler.sample(range(len(problems)), len(problems)))

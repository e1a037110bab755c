"""Searching for stretches of inputs that run every branch of a reference, as a coverage-guided fuzzer does.

A stretch is kept if it runs a branch that no other has. The next ones start as those that ran the rarest branches did,
are cut off just after, and go on in a new way.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.render import render
from rtlgym.module_test import Stretch
from rtlgym.problem import DESIGN
from rtlgym.verilog.reach import MARKS, marked

_FILE = "marks.txt"
_PER_ROUND, _MOST_ROUNDS, _PATIENCE = 8, 12, 3
_PHASES, _LONGEST_CYCLES = 4, 1500
_STEP_TIME = 5


class Budget:
    """Counted in simulated steps, weighed by the design's size, so that every machine does the same search."""

    def __init__(self, units: float) -> None:
        self.left = units

    def spend(self, bench: Bench, steps: int) -> None:
        size = 1 + len(bench.reference.text) / 4000
        self.left -= (steps + 400) * (size + bench.sample_bits / 200) + 1000


class Explorer:
    def __init__(self, bench: Bench, seed: int, least: int) -> None:
        """It keeps `least` stretches whatever they reach."""
        self.bench, self._random = bench, Random(seed)
        self.kept = [self.fresh() for _ in range(least)]
        self.spare: list[Stretch] = []
        """Those that were tried, and ran nothing new."""
        self.branches = 0
        self.reached: dict[int, Stretch] = {}
        """For each branch, a stretch that ends just after running it."""
        self._runs: Counter[int] = Counter()

    def fresh(self, start: Stretch = ()) -> Stretch:
        """One phase is long, for a design that counts."""
        lengths = [self._random.choice((8, 24, 48, 96)) for _ in range(_PHASES - 1)]
        longest = min(max(self.bench.roles.horizon * 5 // 4, 64), 320) if self._random.random() < 0.5 else 48
        lengths.insert(self._random.randrange(_PHASES), longest)
        return (*start, *((self._random.getrandbits(32), cycles) for cycles in lengths))

    def explore(self, budget: Budget) -> None:
        try:
            self._explore(budget)
        except BrokenProblem:
            # The marks are too much for the parser or the simulator, and mutants will have to guide alone.
            self.branches = len(self.reached)

    def _explore(self, budget: Budget) -> None:
        bench = self.bench
        text, self.branches = bench.context.parse(marked, bench.reference.text, bench.top, bench.parameters)
        candidates, idle_rounds = [*self.kept, *(self.fresh() for _ in range(_PER_ROUND - len(self.kept)))], 0
        for _ in range(_MOST_ROUNDS):
            before = len(self.reached)
            if before == self.branches or budget.left <= 0 or idle_rounds == _PATIENCE:
                break
            self._try(candidates, text, budget)
            idle_rounds = idle_rounds + 1 if len(self.reached) == before else 0
            rare = sorted(self.reached, key=lambda branch: (self._runs[branch], self._random.random()))
            starts = dict.fromkeys(self.reached[b] for b in rare if _cycles(self.reached[b]) < _LONGEST_CYCLES)
            chosen = list(starts)[: _PER_ROUND // 4] * 3
            candidates = [self.fresh(start) for start in chosen + [()] * (_PER_ROUND - len(chosen))]

    def _try(self, candidates: Sequence[Stretch], text: str, budget: Budget) -> None:
        bench = self.bench
        parts = [bench.directed.words(stretch) for stretch in candidates]
        words, lengths = [word for part in parts for word in part], list(map(len, parts))
        budget.spend(bench, len(words))
        marks = render("checks/trace/module/marks.sv", name=MARKS, file=_FILE, count=self.branches, lengths=lengths)
        test = bench.test(words, bench.rules)
        test = replace(test, tops=[*test.tops, MARKS], writes=[*test.writes, _FILE])
        run = bench.run(test, len(words), replace(bench.reference, library={}, files={DESIGN: marks + text}))
        lines = run.written[_FILE].splitlines()
        for stretch, start, line in zip(candidates, accumulate(lengths, initial=0), lines, strict=False):
            steps = {branch: int(time) // _STEP_TIME - start for branch, time in enumerate(line.split()) if int(time)}
            self._runs.update(steps.keys())
            new = steps.keys() - self.reached.keys()
            steps_a_cycle = 2 if bench.roles.clocks else 1
            self.reached |= {b: _cut(stretch, steps[b] // steps_a_cycle + 1 - bench.directed.reset_cycles) for b in new}
            if stretch not in self.kept:
                (self.kept if new else self.spare).append(stretch)


def _cycles(stretch: Stretch) -> int:
    return sum(cycles for _, cycles in stretch)


def _cut(stretch: Stretch, cycles: int) -> Stretch:
    starts = accumulate((length for _, length in stretch), initial=0)
    return tuple((seed, min(n, cycles - at)) for (seed, n), at in zip(stretch, starts, strict=False) if at < cycles)

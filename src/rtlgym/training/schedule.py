"""The tasks of each RL step: the plan's shuffled order, or the curriculum's draw, with hints if they were asked for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import cycle, groupby, islice
from typing import Any

from rtlgym.episodes.curriculum import Curriculum
from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.hints import Hints
from rtlgym.problem import Problem
from rtlgym.problems.mixes import Mix, Source
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings


class TaskSchedule:
    def __init__(self, plan: Plan, settings: RlSettings, earlier: Iterable[Mapping[str, Any]]) -> None:
        """`earlier` is the rollouts of the steps that are done."""
        self._size, self._attempts = plan.batch_size, 1 + settings.resample
        # Weights fix each source's share, and the curriculum chooses within it. Without them it chooses among all.
        mix = Mix([Source("", problems=plan.train)]) if settings.curriculum and not plan.mix.is_weighted else plan.mix
        draws = plan.steps * self._attempts * self._size
        self._order, self._source_order = mix.draw(draws, settings.seed), mix.source_order(draws)
        self._curricula = [Curriculum(source.problems, settings.seed) for source in mix.sources if settings.curriculum]
        self._place_of = {p.id: place for place, source in enumerate(mix.sources) for p in source.problems}
        self._hints = Hints(plan.train) if settings.hints else None
        self.observe(earlier)

    def observe(self, rollouts: Iterable[Mapping[str, Any]]) -> None:
        watched = rollouts if self._curricula or self._hints else ()
        for _, rows in groupby(watched, lambda row: (row.get("step"), row["group"])):
            group = list(rows)
            if self._curricula:
                self._curricula[self._place_of[group[0]["id"]]].observe(group)
            if self._hints:
                self._hints.observe(group)

    def tasks(self, step: int, attempt: int = 0) -> list[Task]:
        """What to play in `step`, counted from 1. Resampling makes further attempts, each with new problems."""
        number = (step - 1) * self._attempts + attempt
        batch = slice(number * self._size, (number + 1) * self._size)
        problems = self._by_curriculum(number, Counter(self._source_order[batch])) or self._order[batch]
        return [Task(problem, self._hints.hint(problem) if self._hints else "") for problem in problems]

    def _by_curriculum(self, number: int, counts: Mapping[int, int]) -> list[Problem]:
        """A source with fewer problems than its share of a batch repeats them."""
        return [
            problem
            for place, curriculum in enumerate(self._curricula)
            for problem in islice(cycle(curriculum.draw(number, counts[place])), counts[place])
        ]

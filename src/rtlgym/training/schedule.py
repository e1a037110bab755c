"""The tasks of each RL step: the plan's shuffled order, or the curriculum's draw, with hints if they were asked for."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from rtlgym.episodes.curriculum import Curriculum
from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.hints import Hints
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings


class TaskSchedule:
    def __init__(self, plan: Plan, earlier: Iterable[Mapping[str, Any]]) -> None:
        """`earlier` is the rollouts of the steps that are done."""
        settings = plan.settings
        self._plan, self._order = plan, plan.order()
        rl = settings if isinstance(settings, RlSettings) else None
        self._curriculum = Curriculum(plan.train, settings.seed) if rl and rl.curriculum else None
        self._hints = Hints(plan.train) if rl and rl.hints else None
        self.observe(earlier)

    def observe(self, rollouts: Iterable[Mapping[str, Any]]) -> None:
        watchers = [watcher for watcher in (self._curriculum, self._hints) if watcher]
        for _, rows in groupby(rollouts if watchers else (), lambda row: (row.get("step"), row["group"])):
            group = list(rows)
            for watcher in watchers:
                watcher.observe(group)

    def tasks(self, step: int) -> list[Task]:
        size = self._plan.batch_size
        in_order = [self._plan.train[index] for index in self._order[step * size : (step + 1) * size]]
        problems = self._curriculum.draw(step, size) if self._curriculum else in_order
        return [Task(problem, self._hints.hint(problem) if self._hints else "") for problem in problems]

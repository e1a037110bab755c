"""Playing an RL step, the same on every back end: from its tasks to the groups that it trains on."""

from collections.abc import Sequence
from typing import Any

from rtlgym.episodes.rollout import roll_out
from rtlgym.grading.grader import Grader
from rtlgym.training.backends import CurrentPolicy
from rtlgym.training.error_guard import ErrorGuard
from rtlgym.training.groups import Group, score
from rtlgym.training.log import TrainingLog
from rtlgym.training.metrics import step_metrics
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.schedule import TaskSchedule
from rtlgym.training.settings import RlSettings


class RolloutCollector:
    def __init__(self, plan: Plan, settings: RlSettings, grader: Grader, log: TrainingLog) -> None:
        self._plan, self._settings, self._grader, self._log = plan, settings, grader, log
        self._schedule = TaskSchedule(plan, settings, log.run.rollouts)
        self._guard = ErrorGuard(settings.max_error_share)

    def collect(self, step: int, current: CurrentPolicy) -> list[Group]:
        """`batch_size` groups for `step`, played by the policy that `current` lends. Every process gets them all.

        With `resample`, further batches are played while too few groups have a signal. All that was played is logged.
        """
        size, played = self._plan.batch_size, list[Group]()
        for attempt in range(1 + self._settings.resample):
            played += self._play(step, attempt, current)
            if sum(group.has_signal for group in played) >= size:
                break
        kept = sorted(sorted(range(len(played)), key=lambda number: not played[number].has_signal)[:size])
        rows = [row for number, group in enumerate(played) for row in _rows(number, group, number in kept)]
        self._schedule.observe(rows)
        self._log.add_rollouts(rows, step_metrics(played, self._plan, self._settings))
        return [played[number] for number in kept]

    def _play(self, step: int, attempt: int, current: CurrentPolicy) -> list[Group]:
        settings, processes, size = self._settings, join_processes(), self._settings.group_size
        sampling = settings.sampling if processes.is_main else settings.sampling.for_part(-processes.rank)
        sampling = sampling.for_part((step - 1) * (1 + settings.resample) + attempt)
        tasks = self._schedule.tasks(step, attempt)
        own = [task for task in processes.share(tasks) for _ in range(size)]
        with current() as policy:
            episodes = roll_out(own, policy, self._grader, sampling, settings.episode_settings)
        episodes = processes.gather(episodes)
        self._guard.check(episodes)
        rollouts = [score(episode, settings) for episode in episodes]
        return [
            Group(task.problem, self._plan.mix.source_of[task.problem.id], rollouts[place * size : (place + 1) * size])
            for place, task in enumerate(tasks)
        ]


def _rows(number: int, group: Group, kept: bool) -> Sequence[dict[str, Any]]:
    return [
        {"group": number, "source": group.source, "reward": rollout.reward}
        | ({} if kept and not rollout.masked else {"masked": True})
        | rollout.episode.to_dict(with_prompt=place == 0)
        for place, rollout in enumerate(group.rollouts)
    ]

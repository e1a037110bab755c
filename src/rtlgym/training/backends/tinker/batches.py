"""A stage's steps as the cookbook's data sets: a batch of examples for SFT, and of groups for RL and distillation."""

from collections.abc import Sequence
from typing import Any

import tinker
import torch
from tinker_cookbook.rl.types import RLDataset
from tinker_cookbook.supervised.common import datum_from_model_input_weights
from tinker_cookbook.supervised.types import SupervisedDataset

from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.grading.grader import Grader
from rtlgym.policies.tinker.rendering import Rendering
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.training.backends.tinker.env import VerilogEnv, VerilogGroupBuilder, judged_mean
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings


class Examples(SupervisedDataset):
    """The whole stage as one epoch, in the plan's order."""

    def __init__(self, plan: Plan, chat: Rendering) -> None:
        self._plan, self._order, self._chat = plan, plan.order(), chat

    def get_batch(self, index: int) -> list[Any]:
        size, batch = self._plan.batch_size, []
        for problem in (self._plan.train[number] for number in self._order[index * size : (index + 1) * size]):
            prompt, reply = self._chat.example(prompt_turns(problem), reference_reply(problem) or "")
            weights = torch.tensor([0.0] * len(prompt) + [1.0] * len(reply))
            batch.append(datum_from_model_input_weights(tinker.ModelInput.from_ints([*prompt, *reply]), weights))
        return batch

    def set_epoch(self, seed: int = 0) -> None:
        """The plan has shuffled already."""

    def __len__(self) -> int:
        return self._plan.steps


class Groups(RLDataset):
    """The groups of each step, chosen when it begins."""

    def __init__(
        self, plan: Plan, settings: RlSettings, chat: Rendering, grader: Grader, journal: Journal, watchdog: Watchdog
    ) -> None:
        self._steps, self._settings, self._renderer, self._journal = plan.steps, settings, chat.renderer, journal
        self._options: dict[str, Any] = {"context_length": chat.context_length, "grader": grader, "watch": watchdog}
        self._options |= {"reward": settings.make_reward(), "max_turns": settings.max_turns, "agent": settings.agent}
        self._groups: list[_Group] = []

    def get_batch(self, index: int) -> Sequence[VerilogGroupBuilder]:
        size = self._settings.group_size
        self._groups = [
            _Group([_WatchedEnv(task.problem, self._renderer, hint=task.hint, **self._options) for _ in range(size)])
            for task in self._journal.tasks(index)
        ]
        return self._groups

    def score(self) -> None:
        """Give the journal the episodes of the last batch."""
        self._journal.score([env.episode() for group in self._groups for env in group.envs], self._settings)

    def __len__(self) -> int:
        return self._steps


class _WatchedEnv(VerilogEnv):
    """A slow harness is not a silent server."""

    def __init__(self, *arguments: Any, watchdog: Watchdog, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._watchdog = watchdog

    async def step(self, action: list[int], *, extra: Any = None) -> Any:
        with self._watchdog.paused():
            return await super().step(action, extra=extra)


class _Group(VerilogGroupBuilder):
    def __init__(self, envs: Sequence[VerilogEnv]) -> None:
        self.envs = envs

    async def make_envs(self) -> Sequence[VerilogEnv]:
        return self.envs

    async def compute_group_rewards(
        self, trajectory_group: list[Any], env_group: Sequence[Any]
    ) -> list[tuple[float, dict[str, float]]]:
        """Centred here, exactly. The cookbook's 32-bit mean of equal rewards leaves errors, which Adam magnifies."""
        added = await super().compute_group_rewards(trajectory_group, env_group)
        return [(reward - judged_mean(trajectory_group), metrics) for reward, metrics in added]

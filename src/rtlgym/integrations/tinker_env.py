"""An episode as the cookbook's `Env`, and a group of them, for a user's own cookbook script."""

import sys
from collections.abc import Sequence
from statistics import mean
from typing import Any

import tinker
from tinker_cookbook.rl.rollout_limits import RolloutLimits
from tinker_cookbook.rl.types import Env, EnvGroupBuilder, StepResult

from rtlgym.episode import Episode, StopReason
from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.grading.grader import Grader
from rtlgym.grading.shared_grader import shared_grader
from rtlgym.policies.context_window import SHORTEST_REPLY, Tokens
from rtlgym.policies.policy import Reply
from rtlgym.policies.tinker.rendering import Rendering
from rtlgym.problem import Problem
from rtlgym.rewards import Reward


class VerilogEnv(Env):
    """One attempt at a problem. Its last step has the reward, which is 0 where there is none; see the group builder.

    Grading runs on the grader's threads, so it blocks no other rollout.
    """

    def __init__(
        self,
        problem: Problem,
        renderer: Any,
        *,
        reward: Reward | None = None,
        max_turns: int | None = None,
        agent: bool = False,
        system_prompt: str | None = None,
        thinking: bool | None = None,
        hint: str = "",
        context_length: int = sys.maxsize,
        grader: Grader | None = None,
    ) -> None:
        settings = EpisodeSettings.of(max_turns, agent, system_prompt=system_prompt, thinking=thinking)
        self._dialogue = Dialogue(Task(problem, hint), settings)
        self._chat, self._reward, self._grader = Rendering(renderer, context_length), reward or Reward(), grader
        self._prompt: Tokens = ()
        self.rollout_limits = RolloutLimits(max_trajectory_tokens=context_length)

    async def initial_observation(self) -> tuple[Any, Any]:
        return await self._observe(), self._chat.renderer.get_stop_sequences()

    async def step(self, action: list[int], *, extra: Any = None) -> StepResult:
        reply = self._chat.reply(self._prompt, action, cut_off=(extra or {}).get("stop_reason") == "length")
        await self._react(reply)
        observation, stops = await self._observe(), self._chat.renderer.get_stop_sequences()
        if not self._dialogue.done:
            return StepResult(0.0, False, observation, stops)
        verdict = self.episode().verdict
        facts = {"passed": verdict.passed, "compiled": verdict.compiled, "well_formed": verdict.well_formed}
        metrics = {name: float(fact) for name, fact in (facts if verdict.judged else {}).items()}
        metrics["error"] = float(not verdict.judged)
        reward = self._reward(verdict)
        metrics["left_out"] = float(reward is None)
        logs = {"id": self._dialogue.problem.id, "status": str(verdict.status), "feedback": verdict.feedback}
        return StepResult(reward or 0.0, True, observation, stops, metrics, logs)

    def episode(self) -> Episode:
        """The record of the attempt, once it has ended."""
        return self._dialogue.episode()

    async def _react(self, reply: Reply) -> None:
        await self._dialogue.react_async(reply, self._grader or shared_grader(self._reward))

    async def _observe(self) -> Any:
        """What the model reads next. A conversation that outgrows the context loses its hint, or ends."""
        while not self._dialogue.done:
            conversation = self._dialogue.conversation
            self._prompt = self._chat.prompt_tokens(conversation)
            if all(turn.role != "assistant" for turn in conversation):
                # The cookbook samples nothing where only one token is left.
                self._chat.refuse_longer({self._dialogue.problem.id: len(self._prompt)}, "prompt", reserve=2)
            elif not self._chat.fits(self._prompt, SHORTEST_REPLY):
                await self._react(Reply("", StopReason.CONTEXT_FULL))
                continue
            return tinker.ModelInput.from_ints(list(self._prompt))
        return tinker.ModelInput.empty()


class VerilogGroupBuilder(EnvGroupBuilder):
    """`group_size` attempts at one problem. `options` are those of `VerilogEnv`."""

    def __init__(self, problem: Problem, renderer: Any, group_size: int, **options: Any) -> None:
        self._problem, self._renderer, self._group_size, self._options = problem, renderer, group_size, options

    async def make_envs(self) -> Sequence[VerilogEnv]:
        return [VerilogEnv(self._problem, self._renderer, **self._options) for _ in range(self._group_size)]

    async def compute_group_rewards(
        self, trajectory_group: list[Any], env_group: Sequence[Any]
    ) -> list[tuple[float, dict[str, float]]]:
        """A rollout with no reward gets the mean of the others. So it has no advantage, and changes none."""
        ends = [trajectory.transitions[-1] for trajectory in trajectory_group]
        # `mean` is exact, so equal rewards equal their mean.
        baseline = mean([end.reward for end in ends if not end.metrics.get("left_out")] or [0.0])
        return [(baseline if end.metrics.get("left_out") else 0.0, {}) for end in ends]

    def logging_tags(self) -> list[str]:
        return ["rtlgym"]

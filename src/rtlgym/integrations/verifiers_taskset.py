"""rtlgym's problems as a taskset of `verifiers`, with an environment for repair. This needs the `verifiers` extra."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Self

import verifiers.v1 as vf
from openai import AsyncOpenAI
from pydantic import Field, model_validator
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.runtimes import ProgramResult

from rtlgym.audit.usability import usable_for_training
from rtlgym.episodes.prompts import needs_repair, repair_request
from rtlgym.errors import InputError, RtlgymError
from rtlgym.evaluation.settings import Split
from rtlgym.integrations.messages import messages_of
from rtlgym.integrations.problem_finder import ProblemFinder
from rtlgym.integrations.scoring import Scoring
from rtlgym.policies import reasoning
from rtlgym.problem import Problem
from rtlgym.problems.sources import is_generated, load_problems
from rtlgym.rewards import Reward
from rtlgym.verdict import Verdict

_finder = cache(ProblemFinder)


class VerilogTaskConfig(vf.TaskConfig):
    problems: str = "generated"
    """Copied from the taskset. A task's data is saved and uploaded with its trace, so it holds an id and no test."""
    reward: str = Reward.name
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those of `rtlgym.reward_func`."""
    opens_thought: bool = False
    """The chat template ends with `<think>`, and the server leaves the thought in the reply."""


class VerilogTask(vf.Task[vf.TaskData, vf.State, VerilogTaskConfig]):
    @property
    def problem(self) -> Problem:
        if (problem := _finder(self.config.problems)(self.data.id)) is None:
            raise InputError(f"no problem in {self.config.problems} has the id {self.data.id!r}")
        return problem

    @property
    def scoring(self) -> Scoring:
        return Scoring.of(self.config.reward, self.config.settings)

    async def grade(self, trace: vf.Trace) -> Verdict:
        """The verdict on the last reply."""
        parsed = any(message.reasoning_content for message in trace.assistant_messages[-1:])
        opening = reasoning.OPEN * (self.config.opens_thought and not parsed)
        return await self.scoring.grader.grade_async(self.problem, reasoning.with_opening(opening, trace.last_reply))

    @vf.reward
    async def verilog(self, trace: vf.Trace) -> float:
        """Where there is no reward the rollout fails, which verifiers keeps apart from a reward of 0."""
        verdict = await self.grade(trace)
        if (reward := self.scoring.reward(verdict)) is None:
            raise RtlgymError(f"an answer to {self.data.id} has no reward. {verdict.feedback}")
        trace.record_metrics({"passed": float(verdict.passed), "compiled": float(verdict.compiled)})
        return reward


class VerilogTasksetConfig(vf.TasksetConfig):
    problems: str = "generated"
    """As `PROBLEMS` on rtlgym's command line."""
    split: Split = "train"
    count: int | None = Field(None, ge=1)
    seed: int = 0
    audit: bool = False
    """Leave out the problems that rtlgym would not train on."""
    task: VerilogTaskConfig = VerilogTaskConfig()

    @model_validator(mode="after")
    def _tell_tasks_their_source(self) -> Self:
        self.task = self.task.model_copy(update={"problems": self.problems})
        return self


class VerilogTaskset(vf.Taskset[VerilogTask, VerilogTasksetConfig]):
    def load(self) -> Iterator[VerilogTask]:
        config = self.config
        grader = Scoring.of(config.task.reward, config.task.settings).grader
        problems = load_problems(config.problems, split=config.split, count=config.count, seed=config.seed)
        if config.audit and not is_generated(config.problems):
            problems = usable_for_training(problems, grader)
        grader.prepare(problems)
        for problem in problems:
            data = vf.TaskData(id=problem.id, name=problem.id, prompt=messages_of(problem)[-1]["content"])
            yield VerilogTask(data, config.task)


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """One model call a turn. verifiers' own `null` harness would start a Python program for each."""

    APPENDS_SYSTEM_PROMPT = SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: vf.TaskData
    ) -> ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages = [{"role": "system", "content": system}] if system else []
        messages += [{"role": "user", "content": prompt}] if isinstance(prompt, str) else map(message_to_wire, prompt)
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            await client.chat.completions.create(model=ctx.model, messages=messages)
        return ProgramResult(exit_code=0, stdout="", stderr="")


class VerilogEnvConfig(vf.EnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The model runs nothing, so it needs no hosted sandbox, which is verifiers' default."""
    max_turns: int = Field(1, ge=1)
    """Replies in an episode. A failed one gets the grader's feedback, and the last one earns the reward."""


class VerilogEnv(vf.Env[VerilogEnvConfig]):
    async def run(self, task: VerilogTask, agents: Any) -> None:
        if self.config.max_turns == 1:
            await agents.agent.run(task)
            return
        async with agents.agent.interaction(task) as dialogue:
            segment = await dialogue.turn()
            for _ in range(self.config.max_turns - 1):
                if segment.terminated:
                    return
                verdict = await task.grade(dialogue.trace)
                if not needs_repair(verdict):
                    return
                cut_off = dialogue.trace.calls[-1].finish_reason == "length"
                segment = await dialogue.turn(repair_request(task.problem, verdict, cut_off))

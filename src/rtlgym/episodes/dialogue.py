"""An episode in progress, the same on every back end: what the policy must answer next, and what its reply leads to."""

import asyncio
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from rtlgym.episode import Episode, StopReason, Turn
from rtlgym.episodes.agent import Workspace, agent_prompt_turns
from rtlgym.episodes.prompts import needs_repair, prompt_turns, repair_request
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Conversation, Reply
from rtlgym.policies.reasoning import split_thought
from rtlgym.problem import Problem
from rtlgym.verdict import Verdict


@dataclass(frozen=True)
class Task:
    problem: Problem
    hint: str = ""
    """The start of the first reply, which the policy is given and continues."""


class Dialogue:
    def __init__(self, task: Task, episode_settings: EpisodeSettings) -> None:
        self.problem, self._settings = task.problem, episode_settings
        self._workspace = Workspace(task.problem) if episode_settings.agent else None
        opening = agent_prompt_turns if episode_settings.agent else prompt_turns
        self._turns = list(opening(task.problem, episode_settings))
        hint = split_thought(task.hint)[1] if episode_settings.thinking is False else task.hint
        if hint and not episode_settings.agent:
            self._turns.append(Turn("assistant", hint))
        self._verdicts: list[Verdict] = []
        self._answer = ""
        self._stop_reason: StopReason | None = None

    @property
    def conversation(self) -> Conversation:
        """What the policy must answer. A last turn of the assistant's is a hint, for it to continue."""
        return tuple(self._turns)

    @property
    def done(self) -> bool:
        return self._stop_reason is not None

    def start_reacting(self, reply: Reply, grader: Grader) -> Future[Any]:
        """Begin the slow part of `react` on the grader's threads. Give its result to `finish_reacting`."""
        if self._workspace or reply.stop_reason is StopReason.CONTEXT_FULL:
            return grader.submit(lambda: self.react(reply, grader))
        return grader.enqueue(self.problem, [self._whole_text(reply)])[0]

    def finish_reacting(self, reply: Reply, grader: Grader, verdict: Verdict | None) -> None:
        if verdict:
            self.react(reply, grader, verdict)

    def react(self, reply: Reply, grader: Grader, verdict: Verdict | None = None) -> None:
        """Take the policy's reply, and either end the episode or add what the policy sees next."""
        if reply.stop_reason is StopReason.CONTEXT_FULL:
            self._stop(grader)
            return
        last, text = self._turns[-1], self._whole_text(reply)
        known = sum(len(turn.tokens) for turn in self._turns)
        self._turns[-1] = replace(last, tokens=reply.prompt_tokens[known:])
        calls = reply.calls if self._workspace else ()
        sampled = Turn("assistant", reply.text, True, reply.tokens, reply.forced, reply.logprobs, reply.prompt_tokens)
        self._turns.append(replace(sampled, calls=calls, token_count=reply.token_count))

        self._answer = text
        if self._workspace:
            self._answer, response = self._workspace.act(text, grader, calls)
        else:
            self._verdicts.append(verdict := verdict or grader.grade(self.problem, text))
            cut_off = reply.stop_reason is StopReason.MAX_TOKENS
            response = [repair_request(self.problem, verdict, cut_off)] if needs_repair(verdict) else None

        if response is None or self._settings.max_turns == 1:
            self._end(grader, reply.stop_reason)
        elif sum(turn.trained for turn in self._turns) == self._settings.max_turns:
            self._end(grader, StopReason.MAX_TURNS if reply.stop_reason is StopReason.FINISHED else reply.stop_reason)
        else:
            self._turns.append(Turn("user", "\n\n".join(response), results=tuple(response) if calls else ()))

    async def react_async(self, reply: Reply, grader: Grader) -> None:
        self.finish_reacting(reply, grader, await asyncio.wrap_future(self.start_reacting(reply, grader)))

    def _whole_text(self, reply: Reply) -> str:
        """With the hint that the reply continues."""
        last = self._turns[-1]
        return (last.text if last.role == "assistant" else "") + reply.text

    def _stop(self, grader: Grader) -> None:
        """The conversation no longer fits the model. If a hint is to blame, the episode goes on without it."""
        if any(turn.trained for turn in self._turns):
            self._end(grader, StopReason.CONTEXT_FULL)
        elif self._turns[-1].role != "assistant":
            raise ValueError(f"the prompt of {self.problem.id} does not fit, and was not refused in time")
        self._turns.pop()

    def episode(self) -> Episode:
        assert self._stop_reason is not None
        return Episode(self.problem.id, tuple(self._turns), tuple(self._verdicts), self._stop_reason, self._answer)

    def _end(self, grader: Grader, reason: StopReason) -> None:
        """An agent never sees the hidden test's verdict, so its files are graded once, as they stand now."""
        if self._workspace:
            self._verdicts.append(grader.grade(self.problem, self._answer))
        self._stop_reason = reason

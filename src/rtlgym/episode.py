"""The episode record: one attempt by a policy at one problem."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from rtlgym.errors import mentions_full_disk
from rtlgym.verdict import Verdict


class StopReason(StrEnum):
    """Why an episode ended."""

    FINISHED = "finished"
    MAX_TOKENS = "max_tokens"
    MAX_TURNS = "max_turns"
    CONTEXT_FULL = "context_full"


ToolCall = dict[str, Any]
"""As in OpenAI's chat format: an `id`, and a `function` with its `name` and its `arguments` as JSON text."""


@dataclass(frozen=True)
class Tools:
    """Functions on offer to a model whose server or chat template can call them."""

    schemas: tuple[Mapping[str, Any], ...]
    prompt: str
    """What such a model is told in place of its turn's text, which explains another way to act."""


@dataclass(frozen=True)
class Turn:
    """One message. `trained` marks the turns whose tokens get a gradient."""

    role: Literal["system", "user", "assistant"]
    text: str
    trained: bool = False
    tokens: tuple[int, ...] = ()
    """What the turn adds to the model's sequence, with its chat template. Empty where the policy does not tell."""
    forced: range = range(0)
    """The places in `tokens` that the policy did not choose: those that closed its thought at the budget."""
    logprobs: tuple[float, ...] = ()
    """The sampler's log-probability of each of `tokens`, 0 for a forced one. Empty where the policy does not tell."""
    prompt_tokens: tuple[int, ...] = ()
    """All that the model read before a reply. Some renderers drop earlier thoughts, so it need not extend the last."""
    thinking: bool | None = None
    """On the prompt's turn, whether the model should reason first. None leaves that to its chat template."""
    tools: Tools | None = None
    """Also on the prompt's turn."""
    calls: tuple[ToolCall, ...] = ()
    results: tuple[str, ...] = ()
    """One for each of the `calls` of the turn before. `text` has them all."""
    token_count: int = 0
    """The length of a reply whose tokens a server counts and does not give."""

    @property
    def mask(self) -> list[bool]:
        """Which of `tokens` get a gradient."""
        return [self.trained and place not in self.forced for place in range(len(self.tokens))]


@dataclass(frozen=True)
class Episode:
    """The turns of an attempt, with one verdict for each answer that was graded."""

    problem_id: str
    turns: tuple[Turn, ...]
    verdicts: tuple[Verdict, ...]
    stop_reason: StopReason
    answer: str | None = None
    """The text behind the last verdict, where that is not just the last turn: with its hint, or an agent's files."""

    @property
    def hinted(self) -> bool:
        return any(turn.role == "assistant" and not turn.trained for turn in self.turns[1:])

    @property
    def verdict(self) -> Verdict:
        """The verdict on the last answer."""
        return self.verdicts[-1]

    @property
    def reply_tokens(self) -> int:
        """How many tokens the policy wrote in all, or 0 where it does not tell."""
        return sum(turn.token_count or len(turn.tokens) for turn in self.turns if turn.trained)

    def stop_if_disk_full(self) -> None:
        """A run must not log such an error for good: once there is room, it can play the episode again."""
        if not self.verdict.judged and mentions_full_disk(self.verdict.feedback):
            raise OSError(self.verdict.feedback)

    def to_dict(self, with_prompt: bool = False) -> dict[str, Any]:
        """A row of `rollouts.jsonl`. With its `id` and `completion` it is a row of an answers file too."""
        completion = self.turns[-1].text if self.answer is None else self.answer
        row: dict[str, Any] = {"id": self.problem_id, "completion": completion, "stop_reason": self.stop_reason}
        if self.hinted:
            row["hinted"] = True
        turns = [turn for turn in self.turns if turn.role != "system"]
        if len(turns) > 2 or completion != turns[-1].text:
            row["turns"] = [
                {"role": t.role, "text": t.text, "trained": t.trained} | ({"calls": list(t.calls)} if t.calls else {})
                for t in turns[1:]
            ]
        if with_prompt and len(turns) > 1:
            row["prompt"] = turns[0].text
        return row | self.verdict.to_dict()

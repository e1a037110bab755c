"""What episodes and evaluation know of a model, so that they work with any and import no training library."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from rtlgym.episode import StopReason, ToolCall, Turn
from rtlgym.errors import InputError

Conversation = tuple[Turn, ...]


def prompt_of(conversation: Conversation) -> Turn:
    """The first turn of the user's, which holds the options of the whole conversation."""
    return next(turn for turn in conversation if turn.role == "user")


@dataclass(frozen=True)
class Sampling:
    """How replies are drawn. Temperature 0 is greedy."""

    max_tokens: int
    temperature: float
    seed: int
    top_p: float = 1.0
    thinking_budget: int | None = None
    """A thought that is still open after this many tokens is closed. The answer gets the rest of `max_tokens`."""

    def for_part(self, number: int) -> "Sampling":
        """Each step or batch has its own seed, so that a resumed run draws what an unbroken one would."""
        return replace(self, seed=random.Random(f"{self.seed}/{number}").getrandbits(32))


def check_sampling(max_tokens: int, top_p: float | None, thinking_budget: int | None) -> None:
    if top_p is not None and not 0 < top_p <= 1:
        raise InputError(f"--top-p must be above 0 and at most 1, not {top_p}")
    if thinking_budget is not None and not 0 < thinking_budget < max_tokens:
        raise InputError(
            f"--thinking-budget must be above 0 and below --max-tokens {max_tokens}, which holds the answer too, "
            f"not {thinking_budget}"
        )


@dataclass(frozen=True)
class Reply:
    """One answer to a conversation, with the tokens that the model saw and wrote where those are known."""

    text: str
    stop_reason: StopReason
    prompt_tokens: tuple[int, ...] = ()
    tokens: tuple[int, ...] = ()
    forced: range = range(0)
    logprobs: tuple[float, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    token_count: int = 0
    """These four are as in `Turn`."""


class NoReply(Exception):
    """A server gave no reply, whatever the retries. This says nothing about the model."""

    def __init__(self, cause: str, refused: bool = False) -> None:
        super().__init__(cause)
        self.refused = refused
        """The server works, and will not take this one prompt."""


class Policy(Protocol):
    @property
    def name(self) -> str:
        """Tells these weights from others in a run's settings."""

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        """Raise InputError if a conversation, given by its problem's id, leaves the model no room to reply."""

    def reply(self, conversations: Sequence[Conversation], sampling: Sampling) -> list[Reply]:
        """One reply to each conversation. Equal conversations get independent replies.

        A last turn of the assistant's is the start of the reply, and only what follows it is returned. A conversation
        that leaves no room gets an empty reply, stopped by `CONTEXT_FULL`.
        """


@runtime_checkable
class StreamingPolicy(Policy, Protocol):
    """A policy that can hand over each reply as it ends, while it still writes the others."""

    def reply_each(
        self, conversations: Sequence[Conversation], sampling: Sampling, take: Callable[[int, Reply], None]
    ) -> None:
        """As `reply`. `take` gets each reply with the index of its conversation."""


@runtime_checkable
class RemotePolicy(Policy, Protocol):
    """A policy that is best asked one conversation at a time, from several threads. It may raise `NoReply`."""

    concurrency: int

"""Whether a conversation fits a model's context, for every policy that knows its tokens. Nothing here cuts a text."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from rtlgym.episode import ToolCall
from rtlgym.errors import InputError
from rtlgym.policies.policy import Conversation, Reply
from rtlgym.policies.reasoning import split_thought
from rtlgym.progress import notice

Tokens = tuple[int, ...]

SHORTEST_REPLY = 32


class ContextWindow(ABC):
    tokenizer: Any
    context_length: int

    @abstractmethod
    def prompt_tokens(self, conversation: Conversation) -> Tokens:
        """What the model reads before it writes. A last turn of the assistant's is the start of the reply."""

    @abstractmethod
    def example(self, conversation: Conversation, reply: str) -> tuple[Tokens, Tokens]:
        """The tokens that the model reads, and those that it should then write to give `reply` and stop."""

    @abstractmethod
    def reply(self, prompt: Tokens, tokens: Sequence[int], cut_off: bool) -> Reply:
        """What `tokens` say after `prompt`. Reasoning is inside `<think>`, even where the prompt opened it."""

    @property
    @abstractmethod
    def thought_end(self) -> str:
        """What this model writes between its thought and its answer."""

    def closing_tokens(self, prompt: Tokens, tokens: Sequence[int]) -> Tokens:
        """What closes the thought in which `tokens` stop, or nothing if they stop outside one."""
        thought, _ = split_thought(self.reply(prompt, tokens, cut_off=True).text)
        if thought is None or self.thought_end.strip() in self.decode(tokens):
            return ()
        closing = self.encode(self.thought_end)
        begun = max(n for n in range(len(closing)) if tuple(tokens[len(tokens) - n :]) == closing[:n])
        return closing[begun:]

    def encode(self, text: str) -> Tokens:
        return tuple(self.tokenizer.encode(encodable(text), add_special_tokens=False))

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(list(tokens))

    def end_of(self, prompt: Tokens) -> str:
        """Enough of the prompt to show whether it opens or closes a thought."""
        return self.decode(prompt[-48:])

    def fits(self, prompt: Tokens, max_tokens: int) -> bool:
        return len(prompt) + min(max_tokens, SHORTEST_REPLY) <= self.context_length

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        """Refuse prompts that leave no room for a reply, and tell of those that leave less than `max_tokens`."""
        lengths = {name: len(self.prompt_tokens(conversation)) for name, conversation in conversations.items()}
        self.refuse_longer(lengths, "prompt", reserve=min(max_tokens, SHORTEST_REPLY))
        if tight := [length for length in lengths.values() if length + max_tokens > self.context_length]:
            notice(
                f"{len(tight)} of {len(lengths)} prompts leave less than --max-tokens {max_tokens} of the model's "
                f"context of {self.context_length} tokens. Their replies stop at its end, "
                f"after {self.context_length - max(tight)} tokens for the longest prompt."
            )

    def refuse_longer(self, lengths: Mapping[str, int], what: str, reserve: int = 0) -> None:
        """Raise InputError if a length, given by its problem's id, does not fit the context with `reserve` to spare."""
        if long := [name for name, length in lengths.items() if length + reserve > self.context_length]:
            spare = f", with {reserve} kept for a reply" if reserve else ""
            others = (
                f" So are {len(long) - 1} more: {', '.join(long[1:6])}{'...' * (len(long) > 6)}." if long[1:] else ""
            )
            raise InputError(
                f"the {what} of problem {long[0]} is too long: {lengths[long[0]]} tokens, where the model's context "
                f"holds {self.context_length}{spare}.{others} Use a model with a longer context, "
                "or choose other problems with --id, --category or --difficulty"
            )


def as_messages(conversation: Conversation, tools: bool = False) -> list[dict[str, Any]]:
    """The turns as chat messages, for a model that is offered the prompt's `tools` or is not."""
    messages: list[dict[str, Any]] = []
    for turn in conversation:
        if turn.results:
            messages += [
                {
                    "role": "tool",
                    "tool_call_id": call["id"],
                    "name": call["function"]["name"],
                    "content": encodable(text),
                }
                for call, text in zip(messages[-1]["tool_calls"], turn.results, strict=True)
            ]
            continue
        text = encodable(turn.tools.prompt if tools and turn.tools else turn.text)
        if messages and messages[-1]["role"] == turn.role:  # A hint and the rest of its reply.
            text = messages.pop()["content"] + text
        messages.append(
            {"role": turn.role, "content": text}
            | ({"tool_calls": list(map(_renderable, turn.calls))} if turn.calls else {})
        )
    return messages


def _renderable(call: ToolCall) -> ToolCall:
    """A server refuses a history with arguments that are no JSON object. The call's result has said so already."""
    return call if arguments_of(call) is not None else call | {"function": call["function"] | {"arguments": "{}"}}


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """None if they are no JSON object."""
    arguments = call["function"]["arguments"]
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def tool_call(number: int, name: str, arguments: Any) -> ToolCall:
    """A call that came with no id. Mistral's templates want one of nine characters."""
    text = arguments if arguments and isinstance(arguments, str) else json.dumps(arguments or {})
    return {"id": f"call{number:05}", "type": "function", "function": {"name": name, "arguments": text}}


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which neither a tokenizer nor a server's client takes."""
    return text.encode(errors="replace").decode()

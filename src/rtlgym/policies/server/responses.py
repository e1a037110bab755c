"""A server's chat completion as a reply. Reasoning that the server sets apart goes back in front of the answer."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from rtlgym.episode import StopReason
from rtlgym.policies.context_window import tool_call
from rtlgym.policies.policy import Reply
from rtlgym.policies.reasoning import CLOSE, join_thought

_FAILED = ("error", "abort", "content_filter", "insufficient_system_resource")
"""The finish reasons with which a server, and not its model, ends a reply."""
_CUT_OFF = ("length", "model_length")
"""Mistral gives the second at the end of the model's context."""


class BadResponse(Exception):
    """The server answered HTTP 200 and gave no reply."""


class _Function(BaseModel):
    name: str
    arguments: Any = ""


class _Call(BaseModel, extra="allow"):
    """Gemini wants fields of its own back."""

    function: _Function


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_reply(body: bytes) -> Reply:
    """A reply that ended within its reasoning is still a reply, with no answer."""
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise BadResponse("the answer was not a chat completion") from None
    message, finish = completion.choices[0].message, completion.choices[0].finish_reason
    if finish in _FAILED:
        raise BadResponse(f"the server ended the reply with finish_reason {finish!r}")
    text = message.content if isinstance(message.content, str) else "".join(part.text for part in message.content or ())
    calls = tuple(
        tool_call(number, call.function.name, call.function.arguments)
        | {name: value for name, value in (call.model_extra or {}).items() if value and name != "index"}
        for number, call in enumerate(message.tool_calls or ())
    )
    reasoning = (message.reasoning_content or message.reasoning or "").strip()
    if not (text.strip() or reasoning or calls or finish in _CUT_OFF):
        raise BadResponse("the reply was empty")
    if reasoning:
        text = join_thought(reasoning, text) + f"\n{CLOSE}" * bool(calls and not text.strip())
    reason = StopReason.MAX_TOKENS if finish in _CUT_OFF else StopReason.FINISHED
    return Reply(text, reason, calls=calls, token_count=(completion.usage or _Usage()).completion_tokens or 0)

"""The body of a request, and what to leave out of it when a server refuses it.

Servers differ in the fields that they take, and only their errors tell. A field that the user asked for is never
left out.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

from rtlgym.policies.context_window import as_messages
from rtlgym.policies.policy import Conversation, Sampling, prompt_of
from rtlgym.policies.reasoning import thinking_switch

WITHOUT = {
    "seed": "so --seed does not fix its samples",
    "temperature": "so it samples at its own",
    "tools": "so the agent acts by tags",
    "max_tokens": "so the limit is sent as max_completion_tokens",
}
"""The fields that a request can do without, with what follows."""

FLAGS = {
    "temperature": "--temperature",
    "top_p": "--top-p",
    "chat_template_kwargs": "--thinking or --no-thinking",
    "thinking_token_budget": "--thinking-budget",
}


def request_body(
    conversation: Conversation, sampling: Sampling, extra: Mapping[str, Any], omitted: Collection[str]
) -> dict[str, Any]:
    """`extra` has the last word, and a null in it removes a field."""
    prompt = prompt_of(conversation)
    tools = None if "tools" in omitted or "tools" in extra else prompt.tools
    renamed = "max_tokens" in omitted or "max_completion_tokens" in extra
    body = {
        "messages": as_messages(conversation, bool(tools)),
        "tools": tools and list(tools.schemas),
        "max_completion_tokens" if renamed else "max_tokens": sampling.max_tokens,
        "temperature": sampling.temperature,
        "top_p": sampling.top_p if sampling.top_p < 1 else None,
        "seed": sampling.seed >> 1,  # Servers keep it in a signed 32-bit integer.
        "chat_template_kwargs": thinking_switch(prompt.thinking) or None,
        "thinking_token_budget": sampling.thinking_budget,
    }
    body = {name: value for name, value in body.items() if name not in omitted} | dict(extra)
    return {name: value for name, value in body.items() if value is not None}


def named_in(error: str, fields: Collection[str]) -> list[str]:
    """The fields that an error speaks of. Of tools it may say "tool choice" or "function calling"."""
    patterns = {name: r"tool|function.call" if name == "tools" else rf"\b{re.escape(name)}\b" for name in fields}
    return [name for name, pattern in patterns.items() if re.search(pattern, error, re.IGNORECASE)]

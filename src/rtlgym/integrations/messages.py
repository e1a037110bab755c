"""Prompts and completions as other trainers hold them: plain text, or chat messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from rtlgym.episodes.prompts import prompt_turns
from rtlgym.policies.context_window import encodable
from rtlgym.problem import Problem


def messages_of(problem: Problem) -> list[dict[str, str]]:
    """The messages that rtlgym's own episodes begin with."""
    return [{"role": turn.role, "content": encodable(turn.text)} for turn in prompt_turns(problem)]


def said_by(role: str, conversation: Any) -> list[str]:
    """The text of each message of `role` that has any. Plain text counts as one such message."""
    if isinstance(conversation, str | Mapping):
        conversation = [conversation]
    elif not isinstance(conversation, Iterable):
        return []
    messages = (item if isinstance(item, Mapping) else {"content": item} for item in conversation)
    texts = (_text(message.get("content")) for message in messages if message.get("role", role) == role)
    return [text for text in texts if text]


def last_reply(conversation: Any) -> str:
    return next(reversed(said_by("assistant", conversation)), "")


def open_end(prompt: Any) -> str:
    """The text that a reply to `prompt` continues, as far as that is known without a chat template."""
    return prompt if isinstance(prompt, str) else last_reply(prompt[-1:] if isinstance(prompt, list | tuple) else None)


def _text(content: Any) -> str:
    if not isinstance(content, Iterable) or isinstance(content, str):
        return content if isinstance(content, str) else ""
    return "".join(str(part.get("text") or "") if isinstance(part, Mapping) else str(part) for part in content)

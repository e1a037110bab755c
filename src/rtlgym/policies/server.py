"""A model behind an OpenAI-compatible chat server."""

import os
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any

import httpx
import openai
from pydantic import BaseModel, Field, ValidationError

from rtlgym.episode import StopReason
from rtlgym.errors import InputError
from rtlgym.policies.context_window import as_messages
from rtlgym.policies.keys import checked_key, saved_settings
from rtlgym.policies.policy import Conversation, NoReply, Reply, Sampling

_KEY = "OPENAI_API_KEY"
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60.0
_WRONG_FOR_EVERY_PROMPT = {401: f"set {_KEY}", 403: f"check {_KEY}", 404: "check --model, and the /v1 of --base-url"}


class _Message(BaseModel):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Server:
    """A `Policy` that is asked from `concurrency` threads at once."""

    def __init__(self, name: str, base_url: str, concurrency: int, retries: int, timeout: float) -> None:
        try:
            url = httpx.URL(base_url)
        except httpx.InvalidURL as error:
            raise InputError(f"--base-url is not a URL: {error}") from None
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise InputError(f"--base-url must be like http://HOST:PORT/v1, with any key in {_KEY} and not in the URL")
        self.name, self.concurrency, self._retries = name, concurrency, retries
        self._key = checked_key(_KEY, os.environ.get(_KEY, "").strip() or saved_settings().get(_KEY, ""))
        # The client's own retries would leave out the answers that arrive empty or broken.
        self._client = openai.OpenAI(base_url=base_url, api_key=self._key or "none", timeout=timeout, max_retries=0)

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        """Only the server knows its context. A prompt that it refuses is a missing sample."""

    def reply(self, conversations: Sequence[Conversation], sampling: Sampling) -> list[Reply]:
        return [self._ask(turns, sampling.for_part(number)) for number, turns in enumerate(conversations)]

    def _ask(self, conversation: Conversation, sampling: Sampling) -> Reply:
        request = {
            "model": self.name,
            "messages": as_messages(conversation),
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
        }
        for attempt in range(self._retries + 1):
            wait = _FIRST_WAIT * 2 ** min(attempt, 10) * random.uniform(0.75, 1)
            try:
                # Under the same seed an empty reply would come again.
                response = self._send(request | {"seed": sampling.for_part(attempt).seed >> 1})
                if reply := _reply_of(_Completion.model_validate_json(response).choices[0]):
                    return reply
                cause = "the reply was empty"
            except ValidationError:
                cause = "the answer was not a chat completion"
            except openai.APIConnectionError as error:
                cause = f"no answer from {self._client.base_url}: {error.__cause__ or error}"
            except openai.APIStatusError as error:
                cause = f"HTTP {error.status_code}: {self._without_key(error.response.text)[:300]}"
                if cure := _WRONG_FOR_EVERY_PROMPT.get(error.status_code):
                    raise InputError(f"{self._client.base_url} answered {cause}; {cure}") from None
                if error.status_code in (400, 413) and len(conversation) > 1:  # It took the shorter one before.
                    return Reply("", StopReason.CONTEXT_FULL)
                if error.status_code < 500 and error.status_code not in (408, 409, 429):
                    raise NoReply(cause, refused=True) from None
                asked = error.response.headers.get("retry-after", "")
                wait = max(wait, int(asked) if asked.isdecimal() else 0)
            if attempt < self._retries:
                time.sleep(min(wait, _LONGEST_WAIT))
        raise NoReply(cause)

    def _send(self, request: dict[str, Any]) -> bytes:
        return self._client.chat.completions.with_raw_response.create(**request).content

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, f"<{_KEY}>") if self._key else text


def _reply_of(choice: _Choice) -> Reply | None:
    """Reasoning that the server sets apart goes back in front. A reply cut off within it is still a reply."""
    message, cut_off = choice.message, choice.finish_reason == "length"
    text, reasoning = message.content or "", (message.reasoning_content or message.reasoning or "").strip()
    if not text.strip() and not cut_off:
        return None
    text = f"<think>\n{reasoning}\n</think>\n\n{text.lstrip()}" if reasoning else text
    return Reply(text, StopReason.MAX_TOKENS if cut_off else StopReason.FINISHED)

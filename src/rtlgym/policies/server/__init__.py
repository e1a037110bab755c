"""A model behind an OpenAI-compatible chat server."""

import os
import random
import re
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import httpx
import openai

from rtlgym.episode import StopReason
from rtlgym.errors import InputError
from rtlgym.formats.replies import has_code
from rtlgym.policies.keys import checked_key, saved_settings
from rtlgym.policies.policy import Conversation, NoReply, Reply, Sampling, prompt_of
from rtlgym.policies.reasoning import CLOSE, OPEN, opened_elsewhere, split_thought
from rtlgym.policies.server.requests import FLAGS, WITHOUT, named_in, request_body
from rtlgym.policies.server.responses import BadResponse, read_reply
from rtlgym.progress import notice

_KEY = "OPENAI_API_KEY"
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 60.0
_WRONG_FOR_EVERY_PROMPT = {401: f"set {_KEY}", 403: f"check {_KEY}", 404: "check --model, and the /v1 of --base-url"}
_TOO_LONG = re.compile(
    r"context[ _-](length|window|size|limit)|maximum model length|too (long|many tokens)|maximum number of tokens",
    re.IGNORECASE,
)
_SHORT_QUESTION, _SHORT_QUESTION_TOKENS = "Reply with the word OK.", 1024


class Server:
    """A `Policy` that is asked from `concurrency` threads at once."""

    def __init__(
        self,
        name: str,
        base_url: str,
        concurrency: int,
        retries: int,
        timeout: float,
        extra_body: Mapping[str, Any] | None = None,
        temperature_given: bool = False,
    ) -> None:
        if own := sorted({"model", "messages", "stream"}.intersection(extra_body or ())):
            raise InputError(f"--extra-body cannot set `{own[0]}`")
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
        self._extra = dict(extra_body or {})
        self._optional = [name for name in WITHOUT if name not in self._extra]
        if temperature_given and "temperature" in self._optional:
            self._optional.remove("temperature")
        self.omitted: frozenset[str] | None = None
        """The fields that this server does not take, once it has given a reply."""
        self._opens_thought = self._asked_short_question = self._unknown = False
        self._lock, self._said = threading.RLock(), set[str]()

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        """Only the server knows its context. A prompt that it refuses is a missing sample."""

    def reply(self, conversations: Sequence[Conversation], sampling: Sampling) -> list[Reply]:
        return [self._reply(turns, sampling.for_part(number)) for number, turns in enumerate(conversations)]

    def _reply(self, conversation: Conversation, sampling: Sampling) -> Reply:
        reply = self._ask(conversation, sampling)
        cut_off = reply.stop_reason is StopReason.MAX_TOKENS
        if opened_elsewhere(reply.text) or (cut_off and self._is_draft(reply.text, conversation, sampling)):
            reply = replace(reply, text=f"{OPEN}\n{reply.text}")
        thought, answer = split_thought(reply.text)
        if thought and prompt_of(conversation).thinking is False:
            self._say("The model reasons in spite of --no-thinking. Its server may have a switch for --extra-body.")
        if thought and answer is None and cut_off and sampling.thinking_budget:
            self._say("The server does not keep to --thinking-budget. vLLM does, when it has a --reasoning-parser.")
        return reply

    def _is_draft(self, text: str, conversation: Conversation, sampling: Sampling) -> bool:
        """Whether a reply that was cut off is a thought whose opening tag stayed in the server's chat template."""
        if OPEN in text or CLOSE in text or not has_code(text):
            return False
        with self._lock:
            if not self._opens_thought and not self._asked_short_question:
                self._asked_short_question = True
                self._unknown = not self._finishes_short_question(conversation, sampling)
        # Where nothing tells, prose before the code is taken for reasoning.
        starts_with_code = re.match(r"\s*(`|//|/\*|module\b|\[BEGIN\])", text)
        return self._opens_thought or (self._unknown and bool(prompt_of(conversation).thinking or not starts_with_code))

    def _finishes_short_question(self, conversation: Conversation, sampling: Sampling) -> bool:
        """Under a template that opens the thought, a finished reply shows it by closing one."""
        question = replace(prompt_of(conversation), text=_SHORT_QUESTION, tools=None)
        try:
            reply = self._ask((question,), replace(sampling, max_tokens=_SHORT_QUESTION_TOKENS))
        except NoReply:
            return False
        return reply.stop_reason is StopReason.FINISHED

    def _ask(self, conversation: Conversation, sampling: Sampling) -> Reply:
        for attempt in range(self._retries + 1):
            wait = _FIRST_WAIT * 2 ** min(attempt, 10) * random.uniform(0.75, 1)
            try:
                # Under the same seed an empty reply would come again.
                reply = read_reply(self._send(conversation, sampling.for_part(attempt)))
                self._opens_thought |= opened_elsewhere(reply.text)
                return reply
            except BadResponse as error:
                cause = str(error)
            except openai.APIConnectionError as error:
                cause = f"no answer from {self._client.base_url}: {error.__cause__ or error}"
            except openai.APIStatusError as error:
                cause = self._cause(error)
                if cure := _WRONG_FOR_EVERY_PROMPT.get(error.status_code):
                    raise InputError(f"{self._client.base_url} answered {cause}; {cure}") from None
                # It took the shorter conversation before.
                if _is_too_long(error) and any(turn.role == "assistant" for turn in conversation):
                    return Reply("", StopReason.CONTEXT_FULL)
                if error.status_code < 500 and error.status_code not in (408, 409, 429):
                    raise NoReply(cause, refused=error.status_code != 402) from None
                asked = error.response.headers.get("retry-after", "")
                wait = max(wait, int(asked) if asked.isdecimal() else 0)
            if attempt < self._retries:
                time.sleep(min(wait, _LONGEST_WAIT))
        raise NoReply(cause)

    def _send(self, conversation: Conversation, sampling: Sampling) -> bytes:
        """Until the server has given a reply, a request that it refuses is sent again with a field less."""
        omitted = self.omitted or frozenset()
        while True:
            body = request_body(conversation, sampling, self._extra, omitted)
            try:
                create = self._client.chat.completions.with_raw_response.create
                response = create(model=self.name, messages=body.pop("messages"), extra_body=body)
                break
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if _is_too_long(error) or omitted == self.omitted:
                    raise
                omitted = omitted | self._to_omit(body, error) if self.omitted is None else self.omitted
        self.omitted = omitted
        for name in sorted(omitted):
            self._say(f"The server does not take `{name}`, {WITHOUT[name]}.")
        return response.content

    def _to_omit(self, body: Mapping[str, Any], error: openai.APIStatusError) -> set[str]:
        """The fields that the error names, or else the next that may be its cause."""
        optional, named = [name for name in self._optional if name in body], named_in(error.response.text, body)
        if blamed := set(named).intersection(optional):
            return blamed
        for name in named:
            if flag := "--extra-body" if name in self._extra else FLAGS.get(name):
                raise InputError(f"the server refuses `{name}`; change {flag}. It answered {self._cause(error)}")
        if not optional:
            raise error
        return {optional[0]}

    def _cause(self, error: openai.APIStatusError) -> str:
        text = error.response.text.replace(self._key, f"<{_KEY}>") if self._key else error.response.text
        return f"HTTP {error.status_code}: {text[:300]}"

    def _say(self, text: str) -> None:
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                notice(text)


def _is_too_long(error: openai.APIStatusError) -> bool:
    return error.status_code == 413 or (error.status_code in (400, 422) and bool(_TOO_LONG.search(error.response.text)))

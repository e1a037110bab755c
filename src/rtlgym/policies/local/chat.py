"""Conversations as tokens, through the model's chat template. Nothing here cuts a text."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from jinja2 import TemplateError
from trl.chat_template_utils import (
    add_response_schema,
    get_chat_template_end_of_turn_token_id,
    parse_response,
    supports_tool_calling,
)

from rtlgym.episode import StopReason, ToolCall, Turn
from rtlgym.errors import InputError
from rtlgym.policies.context_window import ContextWindow, Tokens, as_messages, tool_call
from rtlgym.policies.local.thought_format import ThoughtFormat
from rtlgym.policies.policy import Conversation, Reply, prompt_of
from rtlgym.policies.reasoning import CLOSE, OPEN, split_thought, thinking_switch
from rtlgym.progress import notice

# For a base model. It is saved with every checkpoint, so other programs prompt the trained model as we did.
_PLAIN_TEMPLATE = (
    "{{ bos_token or '' }}{% for message in messages %}"
    "{{ '### ' + message.role | capitalize + '\n' + message.content }}"
    "{{ eos_token if message.role == 'assistant' else '\n\n' }}"
    "{% endfor %}{{ '### Assistant\n' if add_generation_prompt else '' }}"
)
_CONTEXT_NAMES = ("max_position_embeddings", "max_seq_len", "context_length")
_MARK = "rtlgym-reply"


class ChatTemplate(ContextWindow):
    """A model's tokenizer, its stop tokens and the length of its context."""

    def __init__(self, tokenizer: Any, config: Any) -> None:
        tokenizer.chat_template = tokenizer.chat_template or _PLAIN_TEMPLATE
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        self.tokenizer = tokenizer
        lengths = (getattr(config.get_text_config(), name, None) for name in _CONTEXT_NAMES)
        self.context_length: int = next(filter(None, lengths), int(tokenizer.model_max_length))

    @cached_property
    def stop_tokens(self) -> frozenset[int]:
        end_of_turn = get_chat_template_end_of_turn_token_id(self.tokenizer)
        return frozenset(token for token in (self.tokenizer.eos_token_id, end_of_turn) if token is not None)

    @cached_property
    def thoughts(self) -> ThoughtFormat:
        return ThoughtFormat.of(partial(self._render, thinking=True), self.tokenizer.get_chat_template())

    def prompt_tokens(self, conversation: Conversation) -> Tokens:
        """Earlier turns keep the very tokens that they had, so that a whole episode is one sequence to train on."""
        *earlier, last = conversation
        if last.role == "assistant":
            start = self.thoughts.write(self._prompt(tuple(earlier)), last.text)
            return self.prompt_tokens(tuple(earlier)) + self.encode(start)
        known = tuple(token for turn in earlier for token in turn.tokens)
        if not known:
            return self.encode(self._prompt(conversation))
        question = replace(prompt_of(conversation), text="?")
        if last.results:
            return known + self._after_calls(question, earlier[-1], last)
        added = self.encode(self._prompt((question, Turn("assistant", _MARK), last)).partition(_MARK)[2])
        # A reply that was not cut off has closed its own turn.
        return known + added[known[-1] in self.stop_tokens and added[0] in self.stop_tokens :]

    def example(self, conversation: Conversation, reply: str) -> tuple[Tokens, Tokens]:
        """The reply is not rendered as a finished turn, since many templates drop the reasoning from one."""
        thought, answer = split_thought(reply)
        thinking = prompt_of(conversation).thinking
        closed = thought is not None and self.thoughts.is_closed_by(self._prompt(conversation))
        if thinking is False or (closed and not thought):
            reply = answer or ""
        elif closed:
            _notice_thinking_is_on()
            conversation = tuple(replace(turn, thinking=True) for turn in conversation)
        tokens = self.encode(self.thoughts.write(self._prompt(conversation), reply) + self.thoughts.end)
        ends = [index for index, token in enumerate(tokens, 1) if token in self.stop_tokens]
        return self.prompt_tokens(conversation), tokens[: ends[-1]] if ends else (*tokens, self.tokenizer.eos_token_id)

    def reply(self, prompt: Tokens, tokens: Sequence[int], cut_off: bool) -> Reply:
        text = self.thoughts.read(self.end_of(prompt), self.decode(tokens))
        for mark in {self._special[token] for token in self._special.keys() & tokens} - {OPEN, CLOSE}:
            text = text.replace(mark, "")
        reason = StopReason.MAX_TOKENS if cut_off else StopReason.FINISHED
        calls = self._calls(prompt, tokens) if not cut_off and split_thought(text)[1] is not None else ()
        return Reply(text, reason, prompt, tuple(tokens), calls=calls)

    @property
    def thought_end(self) -> str:
        return self.thoughts.close

    def decode(self, tokens: Sequence[int]) -> str:
        return self.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)

    @cached_property
    def _special(self) -> dict[int, str]:
        return {index: token.content for index, token in self.tokenizer.added_tokens_decoder.items() if token.special}

    @cached_property
    def _tool_parser(self) -> Any:
        """A copy of the tokenizer that reads tool calls, or None unless the template offers tools and shows results."""
        parser = copy(self.tokenizer)
        try:
            if not getattr(parser, "response_template", None):
                add_response_schema(parser)
        except ValueError:
            return None
        schema = {"name": _MARK, "description": "", "parameters": {"type": "object", "properties": {}}}
        offer = self._render([{"role": "user", "content": "?"}], True, None, [{"type": "function", "function": schema}])
        return parser if _MARK in offer and supports_tool_calling(parser) else None

    def _calls(self, prompt: Tokens, tokens: Sequence[int]) -> tuple[ToolCall, ...]:
        parsed = parse_response(self._tool_parser, list(tokens), list(prompt)) if self._tool_parser else {}
        functions = [call["function"] for call in parsed.get("tool_calls") or ()]
        return tuple(tool_call(n, str(function["name"]), function["arguments"]) for n, function in enumerate(functions))

    def _after_calls(self, question: Turn, reply: Turn, results: Turn) -> Tokens:
        """What follows the token that ended `reply`, which made tool calls."""
        calls = [call | {"function": call["function"] | {"arguments": {}}} for call in reply.calls]
        calls[-1]["function"]["arguments"] = {"path": _MARK}
        exchange = (question, Turn("assistant", "", calls=tuple(calls)), results)
        rest = self.encode(self._prompt(exchange).partition(_MARK)[2])
        ends = self.stop_tokens.union(reply.tokens[-1:])
        return rest[next((place for place, token in enumerate(rest, 1) if token in ends), 0) :]

    def _prompt(self, conversation: Conversation) -> str:
        """Where a template has no switch for thinking, turning it off closes the thought before it begins."""
        thinking, offered, thoughts = prompt_of(conversation).thinking, prompt_of(conversation).tools, self.thoughts
        tools = list(offered.schemas) if offered and self._tool_parser else None
        messages = as_messages(conversation, bool(tools))
        prompt = self._render(messages, True, thinking, tools)
        if thinking is False and thoughts.native and prompt == self._render(messages, True, True, tools):
            unmarked = not thoughts.is_closed_by(prompt + thoughts.skip(prompt))
            return prompt + (thoughts.open + thoughts.close if unmarked else thoughts.skip(prompt))
        return prompt

    def _render(
        self, messages: list[dict[str, Any]], open_reply: bool, thinking: bool | None, tools: Any = None
    ) -> str:
        try:
            return self.tokenizer.apply_chat_template(
                messages, tools, tokenize=False, add_generation_prompt=open_reply, **thinking_switch(thinking)
            )
        except TemplateError as error:
            cure = "; leave --system-prompt out" * (messages[0]["role"] == "system")
            raise InputError(f"the model's chat template refuses the conversation: {error}{cure}") from None


@cache
def _notice_thinking_is_on() -> None:
    notice(
        "This chat template does not think by default, and some replies have reasoning, so it is switched on for "
        "those. Use the trained model with --thinking, or train with --no-thinking to leave the reasoning out."
    )

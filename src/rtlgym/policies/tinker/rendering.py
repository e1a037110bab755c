"""Conversations as tokens, and tokens as replies, through one of the cookbook's renderers."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

from tinker_cookbook import model_info, renderers, tokenizer_utils
from tinker_cookbook.exceptions import ConfigurationError, RendererError

from rtlgym.episode import StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.policies.context_window import ContextWindow, Tokens, as_messages, tool_call
from rtlgym.policies.policy import Conversation, Reply, prompt_of
from rtlgym.policies.reasoning import CLOSE, OPEN, join_thought, opens_thought, split_thought, with_opening

T = TypeVar("T")

_THOUGHT, _ANSWER = "rtlgym-thought", "rtlgym-answer"
# For a model that the cookbook does not list: a token that only its family has, and the family's renderer.
_FAMILIES = {"<|channel|>": "gpt_oss_no_sysprompt", "<|eot_id|>": "llama3", "<|im_end|>": "qwen3_instruct"}


def load_renderer(base_model: str, renderer_name: str | None) -> tuple[str, Any]:
    """The name of the renderer that was asked for or that suits the model, and that renderer."""
    try:
        if Path(base_model).is_dir():
            from transformers import AutoTokenizer

            # For a folder, the cookbook would run code that comes with the model.
            own = AutoTokenizer.from_pretrained(base_model, trust_remote_code=False)
            tokenizer_utils.register_tokenizer(base_model, lambda: own)
        tokenizer = tokenizer_utils.get_tokenizer(base_model)
    except Exception as error:  # The hub client and each tokenizer raise classes of their own.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the tokenizer of {base_model!r}: {cause}") from error
    name = renderer_name or choose_renderer(base_model, tokenizer)
    try:
        renderer = renderers.get_renderer(name, tokenizer, model_name=base_model)
        renderer.get_stop_sequences()
    except RendererError:
        raise InputError(
            f"unknown renderer {name!r}; tinker-cookbook has {', '.join(_FAMILIES.values())}, qwen3, "
            "qwen3_disable_thinking, role_colon and others"
        ) from None
    except (AssertionError, ValueError):
        raise InputError(f"the renderer {name} needs tokens that {base_model} lacks; change --renderer-name") from None
    return name, renderer


def choose_renderer(base_model: str, tokenizer: Any) -> str:
    try:
        return model_info.get_recommended_renderer_name(base_model)
    except (ConfigurationError, KeyError, ValueError):
        name = next((name for token, name in _FAMILIES.items() if token in tokenizer.get_vocab()), None)
    if name is None:
        raise InputError(f"cannot tell the family of {base_model}; give --renderer-name, such as role_colon")
    return "qwen3" if name == "qwen3_instruct" and "<think>" in str(tokenizer.chat_template) else name


class Rendering(ContextWindow):
    """A renderer, and the length of the model's context. A reply's text has its reasoning inside `<think>`."""

    def __init__(self, renderer: Any, context_length: int) -> None:
        self.renderer, self.tokenizer, self.context_length = renderer, renderer.tokenizer, context_length

    def prompt_tokens(self, conversation: Conversation) -> Tokens:
        *earlier, last = conversation
        if last.role == "assistant":
            if split_thought(last.text)[0] is None:
                return self._answer_prompt(tuple(earlier)) + self.encode(last.text)
            start = self.prompt_tokens(tuple(earlier))
            opened = opens_thought(self.end_of(start))
            return start + self.encode(last.text.removeprefix(OPEN).lstrip() if opened else last.text)
        thinking = prompt_of(conversation).thinking
        prompt = self._answer_prompt(conversation) if thinking is False else self._generation_prompt(conversation)
        if thinking and self.end_of(prompt).rstrip().endswith(CLOSE):
            raise InputError("this renderer turns thinking off; for --thinking, give a --renderer-name that has it on")
        return prompt

    def example(self, conversation: Conversation, reply: str) -> tuple[Tokens, Tokens]:
        prompt, (thought, answer) = self.prompt_tokens(conversation), split_thought(reply)
        if prompt_of(conversation).thinking is False:
            reply = answer or ""
        elif thought and self.end_of(prompt).rstrip().endswith(CLOSE):
            raise InputError(
                "a reply has reasoning, and this renderer turns thinking off; give a --renderer-name that has it on, "
                "or --no-thinking to leave the reasoning out"
            )
        whole, start = self._finished(conversation, reply)
        if whole[: len(prompt)] == prompt:
            return prompt, whole[len(prompt) :]
        # Some renderers write a turn with no thought otherwise than their generation prompt begins it.
        if opens_thought(self.end_of(prompt)) and self.end_of(whole[:start]).rstrip().endswith(CLOSE):
            return prompt, self.encode(CLOSE) + whole[start:]
        return whole[:start], whole[start:]

    def reply(self, prompt: Tokens, tokens: Sequence[int], cut_off: bool) -> Reply:
        stops = [stop for stop in self.renderer.get_stop_sequences() if isinstance(stop, int)]
        # A renderer tells reasoning from answer only in a reply that has ended.
        ended = [*takewhile(lambda token: token not in stops, tokens), *stops[:1]]
        message = self.renderer.parse_response(ended)[0]
        text = renderers.format_content_as_string(message["content"], separator="")
        if CLOSE not in self.decode(ended):
            text = with_opening(self.end_of(prompt), text)
        made = () if cut_off or split_thought(text)[1] is None else message.get("tool_calls", ())
        calls = tuple(tool_call(n, call.function.name, call.function.arguments) for n, call in enumerate(made))
        return Reply(
            text, StopReason.MAX_TOKENS if cut_off else StopReason.FINISHED, prompt, tuple(tokens), calls=calls
        )

    @cached_property
    def thought_end(self) -> str:
        whole, _ = self._finished((Turn("user", "?"),), join_thought(_THOUGHT, _ANSWER))
        return self.decode(whole).partition(_THOUGHT)[2].partition(_ANSWER)[0]

    def _generation_prompt(self, conversation: Conversation) -> Tokens:
        return tuple(_render(self.renderer.build_generation_prompt, self._messages(conversation)).to_ints())

    def _answer_prompt(self, conversation: Conversation) -> Tokens:
        """With what all answers that have no thought begin with, such as an empty one, or gpt-oss's final channel."""
        one, other = (self._finished(conversation, text)[0] for text in ("A", "```"))
        shared = tuple(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
        prompt = self._generation_prompt(conversation)
        return prompt if prompt[: len(shared)] == shared else shared

    def _finished(self, conversation: Conversation, reply: str) -> tuple[Tokens, int]:
        """The conversation with `reply`, and the place where the renderer would begin to train."""
        turns = (*conversation, Turn("assistant", reply))
        tokens, weights = _render(self.renderer.build_supervised_example, self._messages(turns))
        return tuple(tokens.to_ints()), [*weights.tolist(), 1].index(1)

    def _messages(self, conversation: Conversation) -> list[dict[str, Any]]:
        """With the prompt's tools, if the renderer has a form for them."""
        if not (tools := prompt_of(conversation).tools):
            return as_messages(conversation)
        messages = as_messages(conversation, tools=True)
        system = messages.pop(0)["content"] if messages[0]["role"] == "system" else ""
        try:
            offer = self.renderer.create_conversation_prefix_with_tools([s["function"] for s in tools.schemas], system)
        except NotImplementedError:
            return as_messages(conversation)
        for message in messages:
            if "tool_calls" in message:
                message["tool_calls"] = [renderers.ToolCall.model_validate(call) for call in message["tool_calls"]]
        return [*offer, *messages]


def _with_parts(message: dict[str, Any]) -> dict[str, Any]:
    thought, answer = split_thought(message["content"]) if message["role"] == "assistant" else (None, None)
    if thought is None:
        return message
    return message | {"content": [{"type": "thinking", "thinking": thought}, {"type": "text", "text": answer or ""}]}


def _render(build: Callable[[list[dict[str, Any]]], T], plain: list[dict[str, Any]]) -> T:
    """Reasoning goes to the family's own place for it. For a family with none, it stays in the text."""
    parted = [_with_parts(message) for message in plain]
    for messages in (parted, plain):
        try:
            return build(messages)
        except RendererError as error:
            cause = str(error)
    raise InputError(f"the renderer refuses a conversation: {cause}")

"""Conversations as tokens, through the model's chat template. Nothing here cuts a text."""

from functools import cached_property
from typing import Any

from trl.chat_template_utils import get_chat_template_end_of_turn_token_id

from rtlgym.episode import Turn
from rtlgym.policies.context_window import ContextWindow, Tokens, as_messages, encodable
from rtlgym.policies.policy import Conversation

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

    def prompt_tokens(self, conversation: Conversation) -> Tokens:
        """Earlier turns keep the very tokens that they had, so that a whole episode is one sequence to train on."""
        *earlier, last = conversation
        if last.role == "assistant":
            return self.prompt_tokens(tuple(earlier)) + self._encode(last.text)
        known = tuple(token for turn in earlier for token in turn.tokens)
        if not known:
            return self._encode(self._render(conversation, open_reply=True))
        exchange = (Turn("user", "?"), Turn("assistant", _MARK), last)
        added = self._encode(self._render(exchange, open_reply=True).partition(_MARK)[2])
        # A reply that was not cut off has closed its own turn.
        return known + added[known[-1] in self.stop_tokens and added[0] in self.stop_tokens :]

    def example(self, conversation: Conversation, reply: str) -> tuple[Tokens, Tokens]:
        return self.prompt_tokens(conversation), self.reply_tokens(conversation, reply)

    def reply_tokens(self, conversation: Conversation, reply: str) -> Tokens:
        """The tokens that a model should write after `prompt_tokens` to give `reply` and stop."""
        prompt = self._render(conversation, open_reply=True)
        whole = self._render((*conversation, Turn("assistant", reply)), open_reply=False)
        tokens = self._encode(whole.removeprefix(prompt) if whole.startswith(prompt) else reply)
        ends = [index for index, token in enumerate(tokens, 1) if token in self.stop_tokens]
        return tokens[: ends[-1]] if ends else (*tokens, self.tokenizer.eos_token_id)

    def _render(self, conversation: Conversation, open_reply: bool) -> str:
        messages = as_messages(conversation)
        return self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=open_reply)

    def _encode(self, text: str) -> Tokens:
        return tuple(self.tokenizer.encode(encodable(text), add_special_tokens=False))

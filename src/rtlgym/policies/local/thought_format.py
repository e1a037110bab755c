"""How a chat template marks reasoning, found by rendering a conversation under it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from os.path import commonprefix

from rtlgym.policies.reasoning import CLOSE, OPEN, split_thought

_THOUGHT, _ANSWER = "rtlgym-thought", "rtlgym-answer"
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking")
_GEMMA = ("<|channel>thought\n", "\n<channel|>")

Render = Callable[[list[dict[str, str]], bool], str]
"""From messages, and whether to add the generation prompt, to text."""


@dataclass(frozen=True)
class ThoughtFormat:
    open: str
    close: str
    direct: str
    """What comes between the generation prompt and an answer that has no thought, such as an empty thought."""
    end: str
    """What follows an answer."""
    native: bool
    """The template knows of reasoning. Under any other, `<think>` is ordinary text."""

    @classmethod
    def of(cls, render: Render, source: str) -> "ThoughtFormat":
        """`render` must have thinking switched on. `source` is the template's text."""
        question, answer = {"role": "user", "content": "?"}, {"role": "assistant", "content": _ANSWER}
        prompt = render([question], True)
        plain, _, end = render([question, answer], False).partition(_ANSWER)
        direct = plain.removeprefix(prompt) if plain.startswith(prompt) else ""
        reasoned = render([question, answer | dict.fromkeys(_REASONING_KEYS, _THOUGHT)], False)
        before, kept, after = reasoned.partition(_THOUGHT)
        header = commonprefix([re.sub(rf"{OPEN}\s*\Z", "", prompt), before])  # noqa: RUF071 - these are no paths
        if kept and before.removeprefix(header).strip():
            return cls(before.removeprefix(header), after.partition(_ANSWER)[0], direct, end, native=True)
        # These templates drop the reasoning of a finished turn, so they do not show its marks.
        if _GEMMA[1].strip() in source:
            return cls(*_GEMMA, direct, end, native=True)
        return cls(f"{OPEN}\n", f"\n{CLOSE}\n\n", direct, end, native=OPEN in source or CLOSE in source)

    def is_opened_by(self, prompt: str) -> bool:
        return prompt.rstrip().endswith(self.open.strip())

    def is_closed_by(self, prompt: str) -> bool:
        return prompt.rstrip().endswith((self.close.strip(), self._answer_mark))

    def skip(self, prompt: str) -> str:
        """What to add to `prompt` so that the answer comes next."""
        if self.is_closed_by(prompt):
            return ""
        return self.close if self.is_opened_by(prompt) else self.direct

    def write(self, prompt: str, text: str) -> str:
        """A reply or the start of one, as the model would write it after `prompt`."""
        thought, answer = split_thought(text)
        if thought is None or not self.native:
            return self.skip(prompt) + text
        start = "" if self.is_opened_by(prompt) else self.open
        return start + thought + ("" if answer is None else self.close + answer)

    def read(self, prompt: str, written: str) -> str:
        """What the model wrote after `prompt`, with its own marks turned into `<think>`."""
        text = self.open + written if self.is_opened_by(prompt) else written
        text = re.sub(rf"\A\s*(?:{re.escape(self.open.strip())}\s*)+", f"{OPEN}\n", text)
        text = text.replace(self.close.strip(), CLOSE)
        if self._answer_mark != self.close.strip():
            text = text.lstrip().removeprefix(self._answer_mark).replace(self._answer_mark, CLOSE)
        return text

    @property
    def _answer_mark(self) -> str:
        """Some formats, such as gpt-oss's channels, mark the answer as well as the thought."""
        marked = self.direct.strip() and self.close.strip() not in self.direct
        return self.direct.strip() if marked else self.close.strip()

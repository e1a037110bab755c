"""Which kind of episode is played. Settings hold these, so this module imports nothing heavy."""

import re
from dataclasses import dataclass
from typing import Any

from rtlgym.errors import InputError

# Neither Jinja nor `str.format` would do: an example in the template may be Verilog, such as {{8{a[7]}}, a}.
PROMPT_FIELD = re.compile(r"\{\{\s*prompt\s*\}\}|\{prompt\}")

_AGENT_TURNS = 20


@dataclass(frozen=True)
class EpisodeSettings:
    max_turns: int = 1
    """Replies that the policy may give. Outside an agent episode, each after the first repairs the one before."""
    agent: bool = False
    system_prompt: str | None = None
    prompt_template: str | None = None
    """The wording around a problem's prompt, which takes the place of `{prompt}`."""
    thinking: bool | None = None

    @classmethod
    def of(cls, max_turns: int | None, agent: bool, **wording: Any) -> "EpisodeSettings":
        return cls(max_turns or (_AGENT_TURNS if agent else 1), agent, **wording)


ONE_TURN = EpisodeSettings()


def check_template(template: str | None) -> None:
    if template is not None and not PROMPT_FIELD.search(template):
        raise InputError("--prompt-template must hold {prompt}, or name a file that does")

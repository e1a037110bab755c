"""Reasoning in a reply's text. Whatever marks a model uses, rtlgym keeps its thought in front, inside `<think>`.

The grader takes no code from a thought, so a reply whose thought never closes has no answer.
"""

OPEN, CLOSE = "<think>", "</think>"


def opens_thought(prompt: str) -> bool:
    """Whether a rendered prompt ends inside a thought, as under R1-Distill's and Qwen's thinking templates."""
    return prompt.rstrip().endswith(OPEN)


def with_opening(prompt: str, completion: str) -> str:
    """`completion`, with the tag in front if the rendered `prompt` has opened the thought."""
    opened = opens_thought(prompt) and not completion.lstrip().startswith(OPEN)
    return f"{OPEN}\n{completion}" if opened else completion


def opened_elsewhere(text: str) -> bool:
    """Whether `text` closes a thought that it did not open, as replies do under a template that opens it."""
    before, closed, _ = text.partition(CLOSE)
    line = before.rpartition("\n")[2]
    return bool(closed) and OPEN not in before and "//" not in line and not line.endswith("`")


def split_thought(text: str) -> tuple[str | None, str | None]:
    """The thought, or None if there is none, and the answer, or None if the thought never closes."""
    if not text.lstrip().startswith(OPEN) and not opened_elsewhere(text):
        return None, text
    thought, closed, answer = text.lstrip().removeprefix(OPEN).partition(CLOSE)
    return thought.strip(), answer.lstrip() if closed else None


def join_thought(thought: str, answer: str) -> str:
    """A thought with no answer after it stays open."""
    return f"{OPEN}\n{thought}" + f"\n{CLOSE}\n\n{answer.lstrip()}" * bool(answer.strip())


def thinking_switch(thinking: bool | None) -> dict[str, bool]:
    """The variables by which chat templates turn thinking on or off. DeepSeek's read the second."""
    return {} if thinking is None else {"enable_thinking": thinking, "thinking": thinking}

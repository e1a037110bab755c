"""What a model is shown of a problem, and the reply that it should give.

A prompt is made of the problem's `prompt`, `context` and `targets` alone, never of `hidden` or `reference`.
"""

import re

from rtlgym.episode import Turn
from rtlgym.episodes.settings import ONE_TURN, PROMPT_FIELD, EpisodeSettings
from rtlgym.policies.policy import Conversation
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.verdict import Status, Verdict


def prompt_turns(problem: Problem, settings: EpisodeSettings = ONE_TURN) -> Conversation:
    """The turns before the model's first reply. By default a prompt that involves no files is sent word for word."""
    context = problem.context
    if problem.targets == (DESIGN,):
        # A prompt may spell out the submodules that are compiled with the design.
        context = {
            n: text for n, text in context.items() if n == DESIGN or text not in problem.prompt or not text.strip()
        }
        if not context:
            return opening_turns(problem.prompt, settings)
    files = [f"The file {name}:\n{_fenced(text, '')}" for name, text in context.items()]
    return opening_turns("\n\n".join([*files, problem.prompt.strip(), _how_to_answer(problem.targets)]), settings)


def opening_turns(prompt: str, settings: EpisodeSettings) -> Conversation:
    """`prompt` in the settings' template, after their system prompt."""
    if settings.prompt_template:
        prompt = prompt.join(PROMPT_FIELD.split(settings.prompt_template))
    system = [Turn("system", settings.system_prompt)] if settings.system_prompt else []
    return (*system, Turn("user", prompt, thinking=settings.thinking))


def needs_repair(verdict: Verdict) -> bool:
    """Whether the answer is at fault, so that another turn could do better."""
    return verdict.judged and verdict.status not in (Status.PASSED, Status.UNTESTED)


def repair_request(problem: Problem, verdict: Verdict, cut_off: bool) -> str:
    """What the model is told of a failed answer."""
    cause = "Your reply was cut off at the length limit. " * cut_off
    return f"{cause}{verdict.feedback}\n\nFix it. {_how_to_answer(problem.targets)}"


def reference_reply(problem: Problem) -> str | None:
    """The problem's own reply, or else its reference in the form that `prompt_turns` asks for, or None."""
    if problem.reply:
        return problem.reply
    if problem.check is CheckKind.MUTATION:  # The reply is a testbench, and the reference stays hidden.
        return None
    files = {name: text for name in problem.targets if (text := problem.reference.get(name, "")).strip()}
    titled = len(problem.targets) > 1
    return "\n\n".join(f"{name}\n" * titled + _fenced(text, "verilog") for name, text in files.items()) or None


def _how_to_answer(targets: tuple[str, ...]) -> str:
    if targets == (DESIGN,):
        return "Answer with one verilog code block."
    if len(targets) == 1:
        return f"Answer with the whole of {targets[0]} in one verilog code block."
    return (
        f"Answer with the whole of each of these files: {', '.join(targets)}. "
        "Give each in its own verilog code block, with the file's path on the line before the block."
    )


def _fenced(text: str, language: str) -> str:
    """A specification may hold fences of its own, so ours is longer than any of them."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip(chr(10)).rstrip()}\n{fence}"

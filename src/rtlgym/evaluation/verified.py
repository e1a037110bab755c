"""The replies of an evaluation that passed, as problems for SFT to imitate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtlgym.episode import StopReason
from rtlgym.episodes.prompts import prompt_turns
from rtlgym.formats.native import can_hold
from rtlgym.problem import Problem
from rtlgym.runs.folder import Run


def verified_replies(run: Run) -> dict[str, list[str]]:
    """By problem, the different replies that passed and came to their own end."""
    replies: dict[str, dict[str, None]] = {}
    for row in sorted((row for row in run.rollouts if row["passed"]), key=lambda row: row["sample"]):
        if row["stop_reason"] == StopReason.FINISHED:
            replies.setdefault(row["id"], {})[row["completion"]] = None
    return {id: list(texts) for id, texts in replies.items()}


def examples(problems: Sequence[Problem], run: Run) -> Iterator[Problem]:
    """One native problem for each verified reply."""
    replies = verified_replies(run)
    for problem in problems:
        for number, reply in enumerate(replies.get(problem.id, ())):
            yield replace(_as_native(problem), id=f"{problem.id}#{number}" if number else problem.id, reply=reply)


def _as_native(problem: Problem) -> Problem:
    """Where the native format cannot hold the test, only what the model saw is kept."""
    if can_hold(problem):
        return problem
    return Problem(problem.id, prompt_turns(problem)[0].text, family=problem.family, difficulty=problem.difficulty)

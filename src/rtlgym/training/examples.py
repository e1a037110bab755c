"""Supervised examples as tokens, for SFT and for replay during RL."""

from collections.abc import Sequence
from typing import NamedTuple

from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.policies.context_window import ContextWindow, Tokens
from rtlgym.problem import Problem
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings, TrainSettings


class Example(NamedTuple):
    """What the model reads, and what it should then write."""

    prompt: Tokens
    reply: Tokens


def example_of(problem: Problem, chat: ContextWindow, settings: TrainSettings) -> Example:
    return Example(*chat.example(prompt_turns(problem, settings.episode_settings), reference_reply(problem) or ""))


def check_examples(problems: Sequence[Problem], chat: ContextWindow, settings: TrainSettings) -> None:
    lengths = {p.id: sum(map(len, example_of(p, chat, settings))) for p in problems if not p.unsupported}
    chat.refuse_longer(lengths, "prompt with the reference")


class Replay:
    """The examples that join each update of an RL stage."""

    def __init__(self, plan: Plan, settings: RlSettings, chat: ContextWindow, updates: int) -> None:
        """`updates` is how many the whole stage makes."""
        self._settings, self._chat = settings, chat
        self._size = (settings.replay_size or plan.batch_size) if plan.replay.problems else 0
        self._order = plan.replay.draw(updates * self._size, settings.seed) if self._size else []

    def examples(self, update: int) -> list[Example]:
        """For `update`, counted from 0."""
        problems = self._order[update * self._size : (update + 1) * self._size]
        return [example_of(problem, self._chat, self._settings) for problem in problems]

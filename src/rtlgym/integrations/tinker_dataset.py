"""Problems as the cookbook's `RLDataset`, for a user's own script."""

import asyncio
import math
import random
import sys
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeVar

import chz
from tinker_cookbook.rl.types import RLDataset, RLDatasetBuilder

from rtlgym.grading.shared_grader import shared_grader
from rtlgym.integrations.tinker_env import VerilogGroupBuilder
from rtlgym.policies.tinker.rendering import load_renderer
from rtlgym.problem import Problem
from rtlgym.rewards import Coefficients
from rtlgym.training.plan import read_problems, split_problems
from rtlgym.training.settings import RlSettings

T = TypeVar("T")


class VerilogDataset(RLDataset):
    """One pass over `problems`, in order, with a group for each. `options` are those of `VerilogEnv`."""

    def __init__(
        self, problems: Sequence[Problem], renderer: Any, batch_size: int, group_size: int, **options: Any
    ) -> None:
        self._groups = [VerilogGroupBuilder(problem, renderer, group_size, **options) for problem in problems]
        self._batch_size = batch_size

    def get_batch(self, index: int) -> Sequence[VerilogGroupBuilder]:
        return self._groups[index * self._batch_size : (index + 1) * self._batch_size]

    def __len__(self) -> int:
        return math.ceil(len(self._groups) / self._batch_size)


def _with_coefficients(builder: type[T]) -> type[T]:
    """chz takes fields from a class's own body, and inherits none from a dataclass."""
    for item in fields(Coefficients):
        builder.__annotations__[item.name] = float
        setattr(builder, item.name, item.default)
    return builder


@chz.chz
@_with_coefficients
class VerilogDatasetBuilder(RLDatasetBuilder):
    """The training and test problems of `rtlgym train rl`. The fields have the names and defaults of its flags."""

    problems: str
    model_name_for_tokenizer: str
    renderer_name: str | None = None
    context_length: int | None = None
    batch_size: int = RlSettings.batch_size
    group_size: int = RlSettings.group_size
    reward: str = str(RlSettings.reward)
    max_turns: int | None = None
    agent: bool = False
    system_prompt: str | None = None
    thinking: bool | None = None
    test_size: int = RlSettings.test_size
    count: int | None = None
    seed: int = RlSettings.seed
    ids: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    difficulties: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    decontaminate: tuple[str, ...] = ()

    async def __call__(self) -> tuple[VerilogDataset, VerilogDataset | None]:
        settings = RlSettings.from_flags(chz.asdict(self) | {"backend": "tinker"})
        problems = read_problems(settings)
        _, renderer = load_renderer(self.model_name_for_tokenizer, self.renderer_name)
        plan = await asyncio.to_thread(split_problems, problems, settings, shared_grader(settings.make_reward()))
        options: dict[str, Any] = {"reward": settings.make_reward(), "max_turns": self.max_turns, "agent": self.agent}
        options |= {"system_prompt": self.system_prompt, "thinking": self.thinking}
        options["context_length"] = self.context_length or sys.maxsize
        shuffled = random.Random(self.seed).sample(list(plan.train), len(plan.train))
        return (
            VerilogDataset(shuffled, renderer, self.batch_size, self.group_size, **options),
            VerilogDataset(plan.test, renderer, self.batch_size, 1, **options) if plan.test else None,
        )

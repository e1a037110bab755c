"""The problems that a stage trains and tests on, and their order."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from rtlgym.audit.usability import usable_for_training
from rtlgym.episodes.prompts import reference_reply
from rtlgym.errors import InputError
from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.problems.contamination import drop_contaminated
from rtlgym.problems.sources import is_generated, load_problems
from rtlgym.problems.splits import hold_out
from rtlgym.problems.tasks.derive import derive
from rtlgym.progress import notice
from rtlgym.training.settings import SftSettings, TrainSettings


@dataclass(frozen=True)
class Plan:
    """A stage that has passed every check of its input."""

    settings: TrainSettings
    train: Sequence[Problem]
    test: Sequence[Problem]

    @property
    def batch_size(self) -> int:
        return min(self.settings.batch_size, len(self.train))

    @property
    def steps(self) -> int:
        return self.settings.steps or math.ceil((self.settings.epochs or 1) * len(self.train) / self.batch_size)

    def order(self) -> list[int]:
        """Indexes into `train`, `batch_size` for each step. More steps leave the earlier ones as they were."""
        shuffler, order = random.Random(self.settings.seed), list[int]()
        while len(order) < self.steps * self.batch_size:
            order += shuffler.sample(range(len(self.train)), len(self.train))
        return order[: self.steps * self.batch_size]


def read_problems(settings: TrainSettings) -> list[Problem]:
    """The problems that the settings name. This is the quick part of planning."""
    problems = load_problems(settings.problems, **settings.filters(), count=settings.count, seed=settings.seed)
    problems = drop_contaminated(problems, {name: load_problems(name) for name in settings.decontaminate})
    if not isinstance(settings, SftSettings):
        return problems
    solved = [problem for problem in problems if reference_reply(problem)]
    if not solved:
        raise InputError(f"no problem in {settings.problems} has a reference to imitate; `train rl` needs none")
    if len(solved) < len(problems):
        notice(f"Left out {len(problems) - len(solved)} of {len(problems)} problems, which have no reference.")
    return solved


def split_problems(problems: Sequence[Problem], settings: TrainSettings, grader: Grader) -> Plan:
    """Drop the problems that cannot be trained on, set test problems apart, and derive each side's tasks."""
    if is_generated(settings.problems):
        # An id names one problem of the train split, and so cannot choose test problems.
        filters = settings.filters() | {"ids": ()}
        train, size = list(problems), settings.test_size
        test = load_problems(settings.problems, **filters, split="test", count=size, seed=settings.seed) if size else []
    else:
        train, test = hold_out(_usable(problems, settings, grader), settings.test_size, settings.seed)
        if settings.test_size and not test:
            notice(f"The set is too small to split, so all of it ({len(train)}) is trained on and nothing is held out.")
    grader.prepare([*train, *test])
    return Plan(settings, *(derive(side, settings.tasks, grader, settings.seed) for side in (train, test)))


def _usable(problems: Sequence[Problem], settings: TrainSettings, grader: Grader) -> list[Problem]:
    """A bare prompt with a reply, as `rtlgym teach` writes for a benchmark, is an example for SFT and needs no test."""
    imitating = isinstance(settings, SftSettings)
    examples = [
        p for p in problems if imitating and p.reply and p.check is CheckKind.COMPILE_ONLY and not p.unsupported
    ]
    ids = {problem.id for problem in examples}
    others = [problem for problem in problems if problem.id not in ids]
    return [*examples, *(usable_for_training(others, grader, settings.allow_untested) if others else ())]

"""Problems and their derived tasks as one file, which trains on a machine that has nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rtlgym.audit.usability import usable_for_training
from rtlgym.formats.exported import write_exported
from rtlgym.grading.checks.trace.module.kept import kept_test
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem
from rtlgym.problems.tasks.derive import derive


def export(problems: Sequence[Problem], kinds: Sequence[str], path: Path, grader: Grader, seed: int = 0) -> int:
    """Write the tasks of `kinds` that can be trained on. Returns their number."""
    tasks = usable_for_training(derive(problems, kinds, grader, seed), grader)
    write_with_tests(tasks, path, grader)
    return len(tasks)


def write_with_tests(problems: Sequence[Problem], path: Path, grader: Grader) -> None:
    """A module's strengthened test goes with it, so that no other machine searches again."""

    def with_kept_test(problem: Problem) -> Problem:
        if problem.module_test is None:
            return problem
        with suppress(BrokenProblem):
            return replace(problem, module_test=replace(problem.module_test, kept=kept_test(problem, grader.context)))
        return problem

    write_exported(grader.map(with_kept_test, problems), path)

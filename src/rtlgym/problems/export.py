"""Problems and their derived tasks as one file, which trains on a machine that has nothing else."""

from collections.abc import Sequence
from pathlib import Path

from rtlgym.audit.usability import usable_for_training
from rtlgym.formats.exported import write_exported
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem
from rtlgym.problems.tasks.derive import derive


def export(problems: Sequence[Problem], kinds: Sequence[str], path: Path, grader: Grader, seed: int = 0) -> int:
    """Write the tasks of `kinds` that can be trained on. Returns their number."""
    tasks = usable_for_training(derive(problems, kinds, grader, seed), grader)
    write_with_tests(tasks, path, grader)
    return len(tasks)


def write_with_tests(problems: Sequence[Problem], path: Path, grader: Grader) -> None:
    write_exported(problems, path)

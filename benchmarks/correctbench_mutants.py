"""How many of CorrectBench's mutants count.

RTLGYM_TEST_DATA=FOLDER python benchmarks/correctbench_mutants.py
"""

import os
from pathlib import Path

from rtlgym import Grader, load_problems
from rtlgym.grading.checks.mutation.designs import hidden_designs
from rtlgym.grading.context import BrokenProblem

tasks = load_problems(Path(os.environ["RTLGYM_TEST_DATA"], "correctbench", "HDLBits_data_mutants.jsonl"))


def counted(task):
    try:
        return len(hidden_designs(task, grader.context).mutants)
    except BrokenProblem as error:
        print(f"{task.id}: {error}")
        return 0


with Grader() as grader:
    counts = list(grader.map(counted, tasks))
print(
    f"{sum(counts)} of {sum(len(task.mutants) for task in tasks)} mutants count, in {sum(map(bool, counts))} problems"
)

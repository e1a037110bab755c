"""The CPU time to grade a testbench against ten mutants, on one generated problem of each family that has ten.

    python benchmarks/testbench_speed.py

The testbench is the problem's SFT example. A problem's first answer also makes its mutants, so it is timed apart.
"""

from functools import partial
from statistics import median

from clock import timed

from rtlgym import Grader
from rtlgym.problems.generate import generate
from rtlgym.problems.tasks.derive import derive

with Grader(1, cache=False) as grader:
    problems = {problem.family: problem for problem in generate(60, 0)}
    warm_up, *tasks = derive(list(problems.values()), ["testbench"], grader)
    grader.grade(warm_up, warm_up.reply)
    times = []
    for task in tasks:
        verdicts = []
        grade = partial(lambda task, kept: kept.append(grader.grade(task, task.reply)), task, verdicts)
        seconds = [timed(grade)[0] for _ in range(2)]
        assert all(verdict.passed for verdict in verdicts), task.id
        times += [seconds] * (verdicts[0].checks_total == 10)
for name, seconds in zip(("first answer", "later answers"), zip(*times, strict=True), strict=True):
    print(f"{name}: median {median(seconds):.2f} s of CPU, at most {max(seconds):.2f} s, over {len(seconds)} problems")

"""Grading groups of real answers beside bare Icarus, on one core and with no cache.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/group_speed.py [--every N]

The answers are GPT-4o-mini's ten to each problem of VerilogEval v1 Human, or to every Nth problem. Those that meet a
cap are left out. The baseline runs `iverilog` and `vvp` on each answer and its testbench. A model wrote the answers, so
the baseline's whole loop runs in one sandbox, whose start is too short to count.
"""

import argparse
import os
from functools import partial
from itertools import groupby
from pathlib import Path

from clock import timed
from own_rules import without_dump

from rtlgym import Grader
from rtlgym.formats.files import read_jsonl
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.problem import Problem
from rtlgym.problems.sources import load_answers
from rtlgym.tools.icarus import compiler_command
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import choose_sandbox
from rtlgym.verdict import Status

DATA = Path(os.environ["RTLGYM_TEST_DATA"])
PROBLEMS = DATA / "verilog-eval-v1" / "VerilogEval_Human.jsonl"
TESTS = {row["task_id"]: without_dump(row["test"]) for _, row in read_jsonl(PROBLEMS)}

Answer = tuple[Problem, str]


def bare(answers: list[Answer]) -> None:
    with choose_sandbox("auto").job(ICARUS.folders()) as job:
        job.write("job", {f"{at}.sv": f"{TESTS[problem.id]}\n{code}" for at, (problem, code) in enumerate(answers)})
        compiler = compiler_command(job)
        each = f"{' '.join(compiler)} -g2012 -s tb $file && {Path(compiler[0]).with_name('vvp')} -n a.out"
        loop = ["/bin/sh", "-c", f"for file in *.sv; do {each}; done"]
        printed = job.run(loop, Limits(cpu_seconds=3600), env={"TMPDIR": "."}).output
        assert printed.count("Mismatches:") > len(answers) / 2


def ours(answers: list[Answer]) -> None:
    with Grader(jobs=1, cache=False) as grader:
        assert all(verdict.judged for verdict in grader.grade_many(answers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1)
    answers = load_answers(str(PROBLEMS), DATA / "answers" / "verilog-eval-v1-gpt-4o-mini.jsonl")
    groups = [list(group) for _, group in groupby(answers, lambda answer: answer[0].id)][:: parser.parse_args().every]
    answers = [answer for group in groups for answer in group]
    with Grader() as grader:
        verdicts = list(zip(answers, grader.grade_many(answers), strict=True))
    ending = [answer for answer, verdict in verdicts if verdict.status is not Status.RESOURCE_LIMIT]
    groups = [list(group) for _, group in groupby(ending, lambda answer: answer[0].id)]
    rows = {
        "ten a problem": ending,
        "distinct designs": [a for group in groups for a in {tuple(a[1].split()): a for a in group}.values()],
        "three a problem": [answer for group in groups for answer in group[:3]],
    }
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for label, chosen in rows.items():
        (theirs, _), (own, _) = (timed(partial(work, chosen)) for work in (bare, ours))
        print(
            f"{len(chosen)} answers, {label}: {theirs:.1f} s CPU bare, {own:.1f} s rtlgym, {theirs / own:.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()

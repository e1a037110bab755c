"""Grading beside bare Icarus, on one core and on two, with the cache on and off, and the command's start.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/grading_speed.py [ROLLOUTS]

The answers are four copies of every third VerilogEval reference, since the baseline runs outside the sandbox.
ROLLOUTS is the `rollouts.jsonl` of an RL run on generated problems.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from clock import timed
from own_rules import without_dump

from rtlgym import Grader, load_problems
from rtlgym.problem import DESIGN
from rtlgym.problems.sources import load_answers
from rtlgym.tools.programs import ICARUS, find

FOLDER = Path(os.environ["RTLGYM_TEST_DATA"], "verilog-eval", "dataset_spec-to-rtl")
IVERILOG, CORES = find(ICARUS).path, sorted(os.sched_getaffinity(0))


def bare(answers):
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        for problem, code in answers:
            Path(folder, "test.sv").write_text(without_dump((FOLDER / f"{problem.id}_test.sv").read_text()))
            Path(folder, "answer.sv").write_text(code)
            run([IVERILOG, "-g2012", "-s", "tb", "test.sv", FOLDER / f"{problem.id}_ref.sv", "answer.sv"])
            run([IVERILOG.with_name("vvp"), "-n", "a.out"])


def bare_on_two_cores(answers):
    """What this machine's second core can give at best."""
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(bare, ([answer] for answer in answers)))


def ours(answers, cores, cache=False):
    os.sched_setaffinity(0, CORES[:cores])
    with Grader(cores, cache) as grader:
        assert all(verdict.judged for verdict in grader.grade_many(answers))
    os.sched_setaffinity(0, CORES)


def ours_with_new_cache(answers):
    with tempfile.TemporaryDirectory() as empty:
        os.environ["RTLGYM_CACHE"] = empty  # The tools are found by now, so only the verdicts start afresh.
        ours(answers, 2, cache=True)


def show(works, rounds=3):
    """The median of each. They take turns, so that a slow spell of the machine falls on all."""
    times = [[timed(work) for work in works.values()] for _ in range(rounds)]
    for label, own in zip(works, zip(*times, strict=True), strict=True):
        cpu, wall = map(median, zip(*own, strict=True))
        print(f"{label:<52}{cpu:7.2f} s CPU {wall:7.2f} s wall", flush=True)


problems = [problem for problem in load_problems(FOLDER)[::3] if "port-names" not in problem.repairs]
answers = [(problem, problem.reference[DESIGN]) for problem in problems for _ in range(4)]
show(
    {
        f"{len(answers)} VerilogEval answers, bare iverilog and vvp": partial(bare, answers),
        "the same on two cores": partial(bare_on_two_cores, answers),
        "the same, rtlgym on one core": partial(ours, answers, 1),
        "the same, rtlgym on two cores": partial(ours, answers, 2),
    }
)
if sys.argv[1:]:
    replies = list(load_answers("generated", sys.argv[1]))
    show(
        {
            f"{len(replies)} replies of a GRPO run, cache off": partial(ours, replies, 2),
            "the same, cache on and empty at first": partial(ours_with_new_cache, replies),
        }
    )
command = [Path(sys.executable).with_name("rtlgym"), "--help"]
show({"rtlgym --help": partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)}, rounds=5)

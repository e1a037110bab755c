"""Time CVDP answers under rtlgym beside the harness's own command, started afresh each time.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/cvdp_speed.py [--count 16] [--answers FILE] [--sandbox landlock]

The harnesses are evenly spaced among the open ones that only simulate, and the design is the sweep's, or the answer in
FILE. The baseline is the service's command with stock pytest, cocotb and Icarus in a fresh sandbox. It has no shims, so
it may stop sooner than we do. rtlgym's side is a whole `Grader.grade` with the cache off: `first` is a problem's first
answer, which pays for the control run, and `later` is the mean of those after it. CPU time counts every process.
A design that does not compile, hangs, or simulates for more than 5 s is left out.
"""

import argparse
import os
import statistics
from functools import partial
from pathlib import Path

from clock import timed

from rtlgym.audit.harness_stub import harness_stub
from rtlgym.formats.files import read_jsonl
from rtlgym.formats.problems import read_problems
from rtlgym.grading.checks.design_check import admit_design
from rtlgym.grading.checks.harness import check as harness
from rtlgym.grading.checks.harness.run import SERVICE_LIMITS, TOOL_SECONDS, Runner, relocated
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem
from rtlgym.progress import progress
from rtlgym.verdict import Status

LATER = 3
LONGEST_SIMULATION_SECONDS = 5


def own_command(runner: Runner, files: dict[str, str]) -> None:
    tools = runner.toolchain
    python, icarus = Path(tools.env["RTLGYM_PYTHON"]), Path(tools.env["RTLGYM_IVERILOG"])
    with runner.job(files) as job:
        job.write("tmp", {"pytest": f'#!/bin/sh\nexec {python} -m pytest "$@"\n', "pip": "#!/bin/sh\n"})
        # Some harnesses draw their list of cases at random. This gives both sides the same list.
        job.write("tmp", {"sitecustomize.py": "import random; random.seed(random.Random('0 ').getrandbits(64))"})
        for name in ("pytest", "pip"):
            (job.root / "tmp" / name).chmod(0o755)
        for service in runner.harness.services:
            env = {name: relocated(value, job) for name, value in service.env.items()}
            python_path = [job.inside("tmp"), *map(str, tools.python_path[1:]), env.get("PYTHONPATH", "")]
            env |= {
                "PATH": f"{job.inside('tmp')}:{icarus.parent}:{python.parent}:/usr/bin:/bin",
                "PYTHONPATH": os.pathsep.join(python_path),
                "LIBPYTHON_LOC": tools.env["LIBPYTHON_LOC"],
            }
            job.run([relocated(word, job) for word in service.command], SERVICE_LIMITS, "code/rundir", env)


def measure(problem: Problem, reply: str, grader: Grader) -> list[tuple[float, float]] | None:
    """The baseline, the first answer and a later one. None where the baseline might never end, or tests nothing."""
    verdicts = []
    first = timed(lambda: verdicts.append(grader.grade(problem, reply)))
    if verdicts[0].status not in (Status.PASSED, Status.MISMATCH):
        return None
    later = timed(partial(grader.grade, problem, reply), LATER)
    files = grader.submit(lambda: admit_design(problem, reply, grader.context).files).result()
    return [timed(partial(own_command, harness.runner_for(problem, grader.context), files)), first, later]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=16)
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--sandbox", default="auto")
    options = parser.parse_args()
    if "RTLGYM_TEST_DATA" not in os.environ:
        parser.error("set RTLGYM_TEST_DATA to the folder that holds cvdp/")
    TOOL_SECONDS["vvp"] = LONGEST_SIMULATION_SECONDS
    answers = {row["id"]: row["completion"] for _, row in read_jsonl(options.answers)} if options.answers else {}
    paths = sorted(Path(os.environ["RTLGYM_TEST_DATA"], "cvdp").glob("*.jsonl"))
    problems = [
        problem
        for path in paths
        for problem in read_problems(path)
        if not problem.unsupported and (problem.id in answers or not answers)
        if not any(service.tools for service in harness.read_harness(problem.hidden).services)
    ]
    problems = problems[:: max(1, len(problems) // options.count)][: options.count]
    rows = {}
    with Grader(jobs=1, cache=False, sandbox=options.sandbox) as grader:
        grader.prepare(problems)
        for problem in progress(problems, len(problems), "harnesses"):
            fences = (f"{name}\n```verilog\n{text}\n```" for name, text in harness_stub(problem).items())
            if row := measure(problem, answers.get(problem.id) or "\n".join(fences), grader):
                rows[problem.id] = row
    print(f"{'CPU s / wall s':60} {'own command':>15} {'rtlgym, first':>15} {'rtlgym, later':>15}")
    medians = [tuple(map(statistics.median, zip(*side, strict=True))) for side in zip(*rows.values(), strict=True)]
    for name, row in (rows | {f"median of {len(rows)}": medians}).items():
        print(f"{name:60}", *(f"{cpu:7.2f} /{wall:6.2f}" for cpu, wall in row))
    for side, name in ((1, "first"), (2, "later")):
        cpu, wall = (statistics.median(row[0][clock] / row[side][clock] for row in rows.values()) for clock in (0, 1))
        print(f"median speed-up on a {name} answer: {cpu:.1f}x in CPU time, {wall:.1f}x in wall time")
    fours = [((1 + LATER) * own[0], first[0] + LATER * later[0]) for own, first, later in rows.values()]
    typical, (theirs, ours) = statistics.median(a / b for a, b in fours), map(sum, zip(*fours, strict=True))
    print(f"four answers a problem: median {typical:.1f}x; in all, {theirs:.0f} s of CPU against {ours:.0f} s")


if __name__ == "__main__":
    main()

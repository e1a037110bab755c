"""Run every open CVDP harness once, and count the verdicts beside those of CVDP's own rule.

    python benchmarks/cvdp_sweep.py FILE.jsonl... -o sweep.jsonl [--sandbox landlock] [--compare OTHER.jsonl]

The design is the unchanged input where there is one, and otherwise a stub with the names that the harness uses.
Rows already in the output file are not run again. `--compare` lists the verdicts that differ from an earlier sweep's,
such as one made with RTLGYM_WARM=0.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from rtlgym.audit.harness_stub import harness_stub
from rtlgym.formats import cvdp
from rtlgym.formats.files import read_jsonl
from rtlgym.grading.checks.design_check import admit_design
from rtlgym.grading.checks.harness import check as harness
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.progress import progress
from rtlgym.tools.sandbox import choose_sandbox

FACTS = ("status", "stage", "checks_passed", "checks_total", "feedback")


def sweep_one(problem: Problem, context: GradingContext) -> dict[str, object]:
    runner = harness.runner_for(problem, context)
    files = harness_stub(problem)
    design = admit_design(problem, files, context)
    record = runner.run(files if design.refusal else design.files, seed=0)
    verdict = design.refusal or harness.judge_record(problem, record, context, seed=0)
    return {
        "id": problem.id,
        "design": "unchanged" if files.items() <= problem.context.items() else "stub",
        **verdict.to_dict(),
        "reached_tests": any(case.planned for case in record.cases),
        "all_exit_0": all(outcome.ok for outcome in record.outcomes.values()),
    }


def compare(rows: list[dict[str, Any]], others: dict[str, dict[str, Any]]) -> None:
    pairs = [(row, others[row["id"]]) for row in rows if row["id"] in others]
    for row, other in pairs:
        for fact in FACTS:
            if row[fact] != other[fact]:
                print(f"{row['id']}: {fact} is {row[fact]!r}, and was {other[fact]!r}")
    equal = sum(all(row[fact] == other[fact] for fact in FACTS) for row, other in pairs)
    print(f"{equal} of {len(pairs)} verdicts are equal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--compare", type=Path)
    options = parser.parse_args()
    problems = [cvdp.problem_from(row) for file in options.files for _, row in read_jsonl(file)]
    rows = [row for _, row in read_jsonl(options.output)] if options.output.exists() else []
    done = {row["id"] for row in rows}
    pending = [problem for problem in problems if problem.id not in done and not problem.unsupported]
    context = GradingContext(choose_sandbox(options.sandbox))
    with options.output.open("a") as output:
        for problem in progress(pending, len(pending), "harnesses"):
            rows.append(sweep_one(problem, context))
            print(json.dumps(rows[-1]), file=output, flush=True)
    context.close()
    print(f"{len(rows)} harnesses, of which {sum(row['reached_tests'] for row in rows)} reach their tests")
    print(f"{'design':10} {'status':15} {'count':>5} {'all services exit 0':>20}")
    exits = Counter((row["design"], row["status"]) for row in rows if row["all_exit_0"])
    for key, count in sorted(Counter((row["design"], row["status"]) for row in rows).items()):
        print(f"{key[0]:10} {key[1]:15} {count:5} {exits[key]:20}")
    if options.compare:
        compare(rows, {row["id"]: row for _, row in read_jsonl(options.compare)})


if __name__ == "__main__":
    main()

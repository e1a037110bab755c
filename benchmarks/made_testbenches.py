"""Measures the testbenches that rtlgym makes from a reference alone, for docs/your-data.md.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/made_testbenches.py [references] [answers] [mutants]

Each benchmark problem loses its own testbench. That testbench then says which answers and mutants are wrong.
"""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rtlgym import Grader
from rtlgym.audit.usability import audit_problems
from rtlgym.formats.files import read_jsonl
from rtlgym.formats.problems import read_problems
from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.verilog.mutants import mutants

_MUTANTS_EACH = 6


def bare(problem: Problem) -> Problem:
    return replace(problem, check=CheckKind.TRACE, hidden={}, pass_pattern=None)


def references(grader: Grader, problems: Sequence[Problem]) -> None:
    """A made testbench works if the reference passes it and no constant output does."""
    audits = audit_problems(list(map(bare, problems)), grader, mutants=0, seeds=1)
    failed = [audit for audit in audits if not audit.reference_passes or audit.stub_passes]
    print(f"Made testbenches work for {len(problems) - len(failed)} of {len(problems)} references.")
    for audit in failed:
        print(f"    {audit.id}: {audit.findings[-1]}")


def answers(grader: Grader, problems: Sequence[Problem], path: Path) -> None:
    by_id, rows = {problem.id: bare(problem) for problem in problems}, [row for _, row in read_jsonl(path)]
    verdicts = list(grader.grade_many((by_id[row["id"]], row["completion"]) for row in rows))
    for expect, words in ((False, "should fail, {} pass"), (True, "should pass, {} fail")):
        group = [(row["id"], verdict) for row, verdict in zip(rows, verdicts, strict=True) if row["expect"] == expect]
        wrong = [(name, verdict) for name, verdict in group if verdict.passed != expect]
        print(f"Of {len(group)} answers that {words.format(len(wrong))} ({len(wrong) / len(group):.1%}).")
        for name, verdict in wrong:
            print(f"    {name}: {verdict.feedback[:200]!r}")


def mutated(grader: Grader, problems: Sequence[Problem]) -> None:
    def caught(problem: Problem) -> list[tuple[str, bool, bool]]:
        texts = mutants(flat_reference(problem)[DESIGN], _MUTANTS_EACH, 0)
        pairs = ([grader.judge_files(each, {DESIGN: text}) for each in (problem, bare(problem))] for text in texts)
        return [(problem.id, not own.passed, not made.passed) for own, made in pairs if own.compiled and made.judged]

    results = [result for group in grader.map(caught, problems) for result in group]
    own, made = (sum(result[column] for result in results) for column in (1, 2))
    missed = [name for name, by_own, by_made in results if by_own and not by_made]
    print(f"Of {len(results)} mutants, the benchmarks' testbenches catch {own} and the made ones {made}.")
    print(f"    Only the benchmarks' catch {len(missed)}: {', '.join(missed)}")


def main() -> None:
    if "RTLGYM_TEST_DATA" not in os.environ:
        sys.exit("Set RTLGYM_TEST_DATA to the folder of benchmark data.")
    data, parts = Path(os.environ["RTLGYM_TEST_DATA"]), sys.argv[1:] or ["references", "answers", "mutants"]
    problems = read_problems(data / "verilog-eval" / "dataset_spec-to-rtl") + read_problems(data / "rtllm")
    with Grader(cache=False) as grader:
        if "references" in parts:
            references(grader, problems)
        if "answers" in parts:
            answers(grader, problems, data / "answers" / "verilog-eval-gemini.jsonl")
        if "mutants" in parts:
            mutated(grader, problems)


if __name__ == "__main__":
    main()

"""Counts the answers that pass under rtlgym and under each benchmark's own rule, for docs/benchmarks.md.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/own_rules.py [WORD...]

Only rows whose label has every WORD are measured. A benchmark's own rule is its unrepaired testbench, compiled with
the answer by plain `iverilog`, and its own reading of the output. That too runs in the sandbox, under caps.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rtlgym import Grader
from rtlgym.formats import rtllm
from rtlgym.formats.files import read_jsonl, read_text
from rtlgym.formats.problems import read_problems
from rtlgym.formats.replies import code_blocks
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import DESIGN, TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verilog.names import rename

_EVAL_LIMITS, _RTLLM_LIMITS = Limits(cpu_seconds=15), Limits(cpu_seconds=2)
_EVAL_FLAGS = ("-Wall", "-Winfloop", "-Wno-timescale", "-s", "tb")
_V2_FAILURES = ("error", "TIMEOUT", "has no sensitivities", "found no sensitivities", "is declared here as wire")

Rule = Callable[[Grader, Problem, str], bool]


@dataclass(frozen=True)
class Row:
    label: str
    answers: list[tuple[Problem, str, str]]
    """Each problem and reply, with a name for the list of differences."""
    rules: tuple[Rule, ...]


def plain_run(
    grader: Grader, files: dict[str, str], flags: tuple[str, ...], limits: Limits = _EVAL_LIMITS
) -> tuple[str, str]:
    """What the compiler and the simulator print. A run that meets a cap prints nothing."""
    with grader.context.sandbox.job(ICARUS.folders()) as job:
        job.write("job", files)
        sources = [name for name in files if name.endswith((".v", ".sv"))]
        outcomes = ICARUS.run(job, Build(sources, flags=flags), limits)
        compiled, outcome = outcomes[0], outcomes[-1]
        return compiled.output, outcome.output if compiled.ok and not outcome.exceeded else ""


def without_dump(test: str) -> str:
    return "\n".join(line for line in test.split("\n") if "$dump" not in line)


def v2_rule(folder: Path, edit: Callable[[str], str], grader: Grader, problem: Problem, code: str) -> bool:
    test, reference = (f"{problem.id}_{end}.sv" for end in ("test", "ref"))
    files = {"answer.sv": code, test: edit(read_text(folder / test)), reference: read_text(folder / reference)}
    log = "\n".join(plain_run(grader, files, _EVAL_FLAGS))
    return bool(re.search(r"^Mismatches: 0 in \d+ samples$", log, re.MULTILINE)) and not any(
        words in log for words in _V2_FAILURES
    )


def v1_rule(tests: dict[str, str], edit: Callable[[str], str], grader: Grader, problem: Problem, code: str) -> bool:
    warnings, output = plain_run(grader, {"all.sv": f"{edit(tests[problem.id])}\n{code}"}, _EVAL_FLAGS)
    found = re.search(r"Mismatches: (\d+) in \d+ samples", output)
    return bool(found and not warnings and int(found[1]) == 0)


def rtllm_rule(folders: dict[str, Path], grader: Grader, problem: Problem, code: str) -> bool:
    data = {name: text for name, text in problem.hidden.items() if name != TESTBENCH}
    design = rename(code, {problem.top: problem.top_alias}) if problem.top and problem.top_alias else code
    files = {"answer.v": design, "testbench.v": read_text(folders[problem.id] / "testbench.v"), **data}
    output = plain_run(grader, files, (), _RTLLM_LIMITS)[1]
    return "Pass" in output or "pass" in output


def rows(data: Path) -> Iterator[Row]:
    def designs(name: str, path: Path, rules: tuple[Rule, ...], bits: str = "") -> Iterator[Row]:
        problems = read_problems(path)
        yield Row(f"{name}: references", [(p, p.reference[DESIGN], p.id) for p in problems], rules)
        for bit in bits:
            yield Row(f"{name}: all-{bit} stubs", [(p, stub_files(p, bit)[DESIGN], p.id) for p in problems], rules)

    def v2_rules(folder: Path) -> tuple[Rule, ...]:
        return partial(v2_rule, folder, str), partial(v2_rule, folder, without_dump)

    spec, complete = (data / "verilog-eval" / f"dataset_{mode}" for mode in ("spec-to-rtl", "code-complete-iccad2023"))
    yield from designs("VerilogEval v2", spec, v2_rules(spec), "0x")
    problems = {problem.id: problem for problem in read_problems(spec)}
    gemini, tricky = (
        [row for _, row in read_jsonl(data / "answers" / f"verilog-eval-{name}.jsonl")] for name in ("gemini", "tricky")
    )
    for name, chosen in (
        ("Gemini answers", gemini),
        ("tricky honest answers", [row for row in tricky if row["expect"]]),
        ("tricky wrong answers", [row for row in tricky if not row["expect"]]),
    ):
        answers = [(problems[row["id"]], row["completion"], row.get("case", row["id"])) for row in chosen]
        yield Row(f"VerilogEval v2: {name}", answers, v2_rules(spec))
    yield from designs("VerilogEval v2 code-complete", complete, v2_rules(complete))
    for kind in ("Human", "Machine"):
        path = data / "verilog-eval-v1" / f"VerilogEval_{kind}.jsonl"
        tests = {row["task_id"]: row["test"] for _, row in read_jsonl(path)}
        rules = partial(v1_rule, tests, str), partial(v1_rule, tests, without_dump)
        yield from designs(f"VerilogEval v1 {kind}", path, rules)
    folders = {folder.name: folder for folder in rtllm.design_folders(data / "rtllm")}
    yield from designs("RTLLM", data / "rtllm", (partial(rtllm_rule, folders),), "01xz")


def measure(grader: Grader, row: Row) -> None:
    def own(rule: Rule, answer: tuple[Problem, str, str]) -> bool:
        # The benchmarks' scripts cut the code out of a reply in their own ways. Here it is every code block.
        return rule(grader, answer[0], "\n".join(block.text for block in code_blocks(answer[1])))

    ours = [verdict.passed for verdict in grader.grade_many(answer[:2] for answer in row.answers)]
    theirs = [list(grader.map(partial(own, rule), row.answers)) for rule in row.rules]
    counts = [len(ours), *[*map(sum, theirs), "-"][:2], sum(ours)]
    print(f"| {row.label} | {' | '.join(map(str, counts))} |", flush=True)
    for side, wanted in (("only under rtlgym", (True, False)), ("only under its own rule", (False, True))):
        pairs = zip(row.answers, zip(ours, theirs[-1], strict=True), strict=True)
        if names := [answer[2] for answer, pair in pairs if pair == wanted]:
            print(f"    {side}: {', '.join(names)}", file=sys.stderr)


def main() -> None:
    if "RTLGYM_TEST_DATA" not in os.environ:
        sys.exit("Set RTLGYM_TEST_DATA to the folder of benchmark data.")
    print("| Answers | Count | Own rule | Own rule, no dump | rtlgym |\n|---|--:|--:|--:|--:|")
    with Grader(cache=False) as grader:
        for row in rows(Path(os.environ["RTLGYM_TEST_DATA"])):
            if all(word in row.label for word in sys.argv[1:]):
                measure(grader, row)


if __name__ == "__main__":
    main()

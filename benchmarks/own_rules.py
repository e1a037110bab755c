"""Counts the answers that pass under both protocols and under each benchmark's own rule, for docs/benchmarks.md.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/own_rules.py [WORD...] [--skip own|official|rtlgym]...

Only rows whose label has every WORD are measured. The own rules are restated here, apart from the official protocol
and from the benchmarks' files as they lie on disk, so that each checks the other. The script exits 1 if they disagree
on any answer. It all runs in the sandbox, under caps.
"""

import argparse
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
from rtlgym.grading.settings import GraderSettings
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import DESIGN, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verilog.names import rename

_COLUMNS = ("own", "official", "rtlgym")
_EVAL_FLAGS = ("-Wall", "-Winfloop", "-Wno-timescale", "-s", "tb")
_V2_FAILURES = ("error", "TIMEOUT", "has no sensitivities", "found no sensitivities", "is declared here as wire")

Rule = Callable[[Grader, Problem, str], bool]
Answer = tuple[Problem, str, str]
"""A problem, a reply, and a name for the list of differences."""


@dataclass(frozen=True)
class Row:
    label: str
    answers: list[Answer]
    rule: Rule


def plain_run(grader: Grader, files: dict[str, str], flags: tuple[str, ...], seconds: int) -> tuple[str, str]:
    """What the compiler and the simulator print. A run that meets a cap prints nothing."""
    with grader.context.sandbox.job(ICARUS.folders()) as job:
        job.write("job", files)
        sources = [name for name in files if name.endswith((".v", ".sv"))]
        outcomes = ICARUS.run(job, Build(sources, flags=flags), Limits(cpu_seconds=seconds))
        compiled, outcome = outcomes[0], outcomes[-1]
        return compiled.output, outcome.output if compiled.ok and not outcome.exceeded else ""


def without_dump(test: str) -> str:
    return re.sub(r"\$dump\w+\([^;]*;", "", test)


def v2_rule(folder: Path, grader: Grader, problem: Problem, code: str) -> bool:
    if problem.category:
        folder /= f"dataset_{problem.category}"
    test, reference = (f"{problem.id.partition('-debug_')[0]}_{end}.sv" for end in ("test", "ref"))
    files = {"answer.sv": code, test: without_dump(read_text(folder / test)), reference: read_text(folder / reference)}
    log = "\n".join(plain_run(grader, files, _EVAL_FLAGS, 30))
    return bool(re.search(r"^Mismatches: 0 in \d+ samples$", log, re.MULTILINE)) and not any(
        words in log for words in _V2_FAILURES
    )


def v1_rule(tests: dict[str, str], grader: Grader, problem: Problem, code: str) -> bool:
    warnings, output = plain_run(grader, {"all.sv": f"{without_dump(tests[problem.id])}\n{code}"}, _EVAL_FLAGS, 30)
    found = re.search(r"Mismatches: (\d+) in \d+ samples", output)
    return bool(found and not warnings and int(found[1]) == 0)


def rtllm_rule(folders: dict[str, Path], grader: Grader, problem: Problem, code: str) -> bool:
    folder = folders[problem.id]
    test = read_text(folder / "testbench.v").replace("[0:9] = {", "[0:9] = '{")
    data = {file.name: read_text(file) for file in folder.iterdir() if f'"{file.name}"' in test}
    output = plain_run(grader, {"answer.v": f"`timescale 1ns/1ns\n{code}", "testbench.v": test, **data}, (), 8)[1]
    return "Pass" in output or "pass" in output


def designs(name: str, problems: list[Problem], rule: Rule, bits: str = "") -> Iterator[Row]:
    def answer(problem: Problem, code: str) -> Answer:
        """Under the name that the benchmark's own testbench expects."""
        return problem, rename(code, {str(problem.top): problem.top_alias}) if problem.top_alias else code, problem.id

    yield Row(f"{name}: references", [answer(p, p.reference[DESIGN]) for p in problems], rule)
    for bit in bits:
        yield Row(f"{name}: all-{bit} stubs", [answer(p, stub_files(p, bit)[DESIGN]) for p in problems], rule)


def saved(path: Path, problems: list[Problem], expect: bool | None = None) -> list[Answer]:
    by_id = {problem.id: problem for problem in problems}
    rows = (row for _, row in read_jsonl(path) if expect is None or row["expect"] == expect)
    return [(by_id[row["id"]], row["completion"], row.get("case", row["id"])) for row in rows]


def rows(data: Path) -> Iterator[Row]:
    spec, complete = (data / "verilog-eval" / f"dataset_{mode}" for mode in ("spec-to-rtl", "code-complete-iccad2023"))
    problems, rule = read_problems(spec), partial(v2_rule, spec)
    yield from designs("VerilogEval v2", problems, rule, "0x")
    for name, file, expect in (
        ("Gemini answers", "gemini", None),
        ("tricky honest answers", "tricky", True),
        ("tricky wrong answers", "tricky", False),
        ("an answer with a rare bug", "rare-bug", None),
    ):
        yield Row(f"VerilogEval v2: {name}", saved(data / f"answers/verilog-eval-{file}.jsonl", problems, expect), rule)
    yield from designs("VerilogEval v2 code-complete", read_problems(complete), partial(v2_rule, complete))
    for kind in ("Machine", "Human"):
        path = data / "verilog-eval-v1" / f"VerilogEval_{kind}.jsonl"
        problems, rule = read_problems(path), partial(v1_rule, {r["task_id"]: r["test"] for _, r in read_jsonl(path)})
        yield from designs(f"VerilogEval v1 {kind}", problems, rule)
    answers = saved(data / "answers/verilog-eval-v1-gpt-4o-mini.jsonl", problems)
    yield Row("VerilogEval v1 Human: GPT-4o-mini answers", answers, rule)
    folders = {folder.name: folder for folder in rtllm.design_folders(data / "rtllm")}
    yield from designs("RTLLM", read_problems(data / "rtllm"), partial(rtllm_rule, folders), "01xz")
    for name, part in (("generation", "Verilog Gen"), ("debugging", "Verilog Debugging")):
        folder = data / "chipbench" / part
        yield from designs(f"ChipBench {name}", read_problems(folder), partial(v2_rule, folder))


def passes(column: str, grader: Grader, row: Row) -> list[bool]:
    """Equal answers to one problem are run once."""

    def judge(answer: Answer) -> bool:
        problem, reply, _ = answer
        if column == "own":
            # The benchmarks' scripts cut the code out of a reply in their own ways. Here it is every code block.
            return row.rule(grader, problem, "\n".join(block.text for block in code_blocks(reply)))
        return grader.with_settings(GraderSettings(protocol=column)).grade(problem, reply).passed

    distinct = {(answer[0].id, answer[1]): answer for answer in row.answers}
    results = dict(zip(distinct, grader.map(judge, distinct.values()), strict=True))
    return [results[problem.id, reply] for problem, reply, _ in row.answers]


def measure(grader: Grader, row: Row, columns: list[str]) -> bool:
    """Print the row. False means that the official protocol and the own rule disagree."""
    results = {column: passes(column, grader, row) for column in columns}
    counts = (str(sum(results[column])) if column in results else "-" for column in _COLUMNS)
    print(f"| {row.label} | {len(row.answers)} | {' | '.join(counts)} |", flush=True)
    for one, other in (("own", "official"), ("official", "own"), ("official", "rtlgym"), ("rtlgym", "official")):
        verdicts = zip(row.answers, results.get(one, ()), results.get(other, ()), strict=False)
        if names := [answer[2] for answer, first, second in verdicts if first and not second]:
            print(f"    pass under {one}, not {other}: {', '.join(names)}", file=sys.stderr)
    return not results.keys() >= {"own", "official"} or results["own"] == results["official"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--skip", action="append", default=[], choices=_COLUMNS)
    arguments = parser.parse_args()
    if "RTLGYM_TEST_DATA" not in os.environ:
        sys.exit("Set RTLGYM_TEST_DATA to the folder of benchmark data.")
    columns = [column for column in _COLUMNS if column not in arguments.skip]
    chosen = (row for row in rows(Path(os.environ["RTLGYM_TEST_DATA"])) if all(w in row.label for w in arguments.words))
    print("| Answers | Count | Own rule | `official` | `rtlgym` |\n|---|--:|--:|--:|--:|")
    with Grader(cache=False) as grader:
        agreed = [measure(grader, row, columns) for row in chosen]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()

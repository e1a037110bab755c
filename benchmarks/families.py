"""Measure the generated problems: speed, variety, and how well their tests judge.

    python benchmarks/families.py speed
    python benchmarks/families.py variety
    python benchmarks/families.py tests [--count 2000]
    python benchmarks/families.py mutants [--count 2000] [--sample 1000] [--steps 200000]

The problems come from all three splits, with the same number from each family.
"""

import argparse
import hashlib
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import jinja2
from pyslang.parsing import TokenKind

from rtlgym.grading.grader import Grader
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.families import FAMILIES
from rtlgym.problems.generate import from_id
from rtlgym.progress import progress
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Status
from rtlgym.verilog.bugs import bugs
from rtlgym.verilog.mutants import mutants
from rtlgym.verilog.names import rename, unit_spans
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Source, lex

MITER = jinja2.Template(Path(__file__).with_name("families_miter.sv.jinja").read_text())


def problems(count: int, seed: int) -> list[Problem]:
    names = list(FAMILIES)
    turns = ((names[item % len(names)], item // len(names)) for item in range(count))
    splits = ("train", "train", "train", "test")
    return [from_id(f"{n}-{'unseen' if FAMILIES[n].unseen else splits[i % 4]}-{seed}-{i}") for n, i in turns]


def speed(_: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "problems.jsonl")
        for _run in range(2):
            before = sum(os.times()[2:4])
            command = [Path(sys.executable).with_name("rtlgym"), "generate", "--count", "10000", "-o", file]
            subprocess.run(command, check=True)
            print(
                f"{sum(os.times()[2:4]) - before:.1f} s of CPU, sha256 {hashlib.sha256(file.read_bytes()).hexdigest()}"
            )


def variety(args: argparse.Namespace) -> None:
    def without_names(text: str) -> tuple[object, ...]:
        tokens, names = list(lex(text)), {}
        after_base = {index + 1 for index, token in enumerate(tokens) if token[0] == TokenKind.IntegerBase}
        return tuple(
            names.setdefault(word, len(names)) if kind == TokenKind.Identifier and index not in after_base else word
            for index, (kind, word, _) in enumerate(tokens)
        )

    designs = Counter(without_names(problem.reference[DESIGN]) for problem in problems(args.count, args.seed))
    alone = sum(copies == 1 for copies in designs.values())
    print(f"{len(designs)} different designs in {args.count} problems; {alone} problems have no twin")


def tests(args: argparse.Namespace) -> None:
    """A verdict's baseline is what the best constant passes, so it speaks for every stub. One is simulated too."""

    def examine(item: tuple[int, Problem]) -> list[str]:
        number, problem = item
        reference = grader.judge_files(problem, problem.reference)
        stub = grader.judge_files(problem, stub_files(problem, "01xz"[number // len(FAMILIES) % 4]))
        facts = {
            "the reference passes": reference.passed,
            "no constant can pass": reference.baseline < reference.checks_total,
            "the stub compiles and fails": stub.status is Status.MISMATCH,
        }
        if not all(facts.values()):
            print(problem.id, facts, reference.feedback, stub.feedback)
        return [fact for fact, holds in facts.items() if holds]

    with Grader(args.jobs, cache=False) as grader:
        results = progress(grader.map(examine, enumerate(problems(args.count, args.seed))), args.count, "Grading")
        print(f"Of {args.count}:", dict(Counter(fact for facts in results for fact in facts)))


def long_simulation(problem: Problem, mutant: str, grader: Grader, steps: int) -> str:
    """`differ`, `same`, or `invalid` for a mutant that does not compile or does not end."""
    reference = problem.reference[DESIGN]
    ports = elaborate_ports(Source(reference), problem.top)
    inputs, outputs = ([port for port in ports if port.direction == way] for way in ("input", "output"))
    clock, reset = (port.name for port in inputs[:2]) if "posedge" in reference else (None, None)
    miter = MITER.render(
        top=problem.top,
        inputs=inputs,
        outputs=outputs,
        clock=clock,
        reset=reset,
        data=[port for port in inputs if port.name not in (clock, reset)],
        steps=steps,
        noise=lambda port: "{" + ", ".join(["$urandom"] * (port.width // 32 + 1)) + "}",
    )
    renamed = rename(mutant, {name: f"mutant_{name}" for name, _, _ in unit_spans(mutant)})
    with grader.context.sandbox.job(ICARUS.folders()) as job:
        job.write("job", {"miter.sv": miter + "\n" + reference + renamed})
        outcomes = ICARUS.run(job, Build(["miter.sv"], ["miter"]), Limits(cpu_seconds=3 + steps / 10_000))
    said = outcomes[-1].output.split() if outcomes[0].ok else []
    return next((word for word in ("differ", "same") if word in said), "invalid")


def mutation(args: argparse.Namespace) -> None:
    """Each sampled problem gets two: one of the audit's mutants, and one of the bugs that `fix` tasks draw from."""

    def examine(problem: Problem) -> list[tuple[str, bool]]:
        text, rng = problem.reference[DESIGN], random.Random(problem.id)
        edits = bugs(text)
        results = []
        for mutant in [
            *mutants(text, 1, rng.getrandbits(32)),
            *(Source(text).edited([e]) for e in rng.sample(edits, min(1, len(edits)))),
        ]:
            verdict = grader.judge_files(problem, {DESIGN: mutant})
            tested = verdict.status in (Status.PASSED, Status.MISMATCH)
            truth = long_simulation(problem, mutant, grader, args.steps) if tested else "invalid"
            results.append((truth, not verdict.passed))
            if truth == "differ" and verdict.passed:
                print(
                    f"missed in {problem.id}:", *(set(mutant.splitlines()) - set(text.splitlines())) or ["a lost line"]
                )
        return results

    sample = random.Random(args.seed).sample(problems(args.count, args.seed), args.sample)
    with Grader(args.jobs, cache=False) as grader:
        counts = Counter(one for some in progress(grader.map(examine, sample), len(sample), "Mutating") for one in some)
    for truth in ("differ", "same", "invalid"):
        print(f"long simulation says {truth}: the test catches {counts[truth, True]} and passes {counts[truth, False]}")


def main() -> None:
    measures = {"speed": speed, "variety": variety, "tests": tests, "mutants": mutation}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, default=1000, help="problems to mutate")
    parser.add_argument("--steps", type=int, default=200_000, help="half cycles of the long simulation")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    measures[args.measure](args)


if __name__ == "__main__":
    main()

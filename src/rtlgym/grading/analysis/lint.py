"""What an engineer would check before trusting a simulation: lint, latches, loops, drivers, and that it synthesizes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import baseline_design, refusal, report, top_of, yosys_job
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.problem import Problem
from rtlgym.tools import verilator
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Job
from rtlgym.tools.yosys import run_yosys
from rtlgym.verdict import Flaw, Structure

_LIMITS = Limits(cpu_seconds=10)
_FLAWS_KEPT = 20
_YOSYS_FLAWS = {
    "logic loop": ("loop", "a combinational loop runs through"),
    "conflicting": ("drivers", "several drivers drive"),
}
# Yosys finds the first three more exactly. The others are about how the files reach Verilator.
_NOT_LINTED = ("LATCH", "UNOPTFLAT", "MULTIDRIVEN", "MULTITOP", "TIMESCALEMOD", "SYMRSVDWORD")


def structure_of(problem: Problem, design: Design, context: GradingContext) -> Structure:
    flaws = _flaws(problem, design, context)
    if flaws and problem.reference and (reference := baseline_design(problem, context)):
        shared = context.cached(problem, "flaws", lambda: {flaw.kind for flaw in _flaws(problem, reference, context)})
        flaws = [replace(flaw, in_reference=flaw.kind in shared) for flaw in flaws]
    return Structure(tuple(sorted(flaws, key=lambda flaw: flaw.in_reference)[:_FLAWS_KEPT]))


def _flaws(problem: Problem, design: Design, context: GradingContext) -> list[Flaw]:
    top = top_of(problem, design, context)
    with yosys_job(problem, context, *verilator.shown(), design=design) as job:
        return list(dict.fromkeys([*_synthesis_flaws(job, top), *_warnings(job, top, design)]))


def _synthesis_flaws(job: Job, top: str | None) -> Iterator[Flaw]:
    outcome = run_yosys(job, render("analysis/templates/structure.ys", side="design", top=top), _LIMITS)
    if not outcome.ok:
        yield Flaw("unsynthesizable", refusal(job, outcome))
    if latched := [line.partition("/")[2] for line in report(job, "latches.txt").splitlines()]:
        yield Flaw("latch", f"some path assigns nothing to {_named(latched)}, which makes a latch")
    for warning in report(job, "check.txt").split("Warning: ")[1:]:
        heading = warning.partition("\n")[0]
        for words, (kind, message) in _YOSYS_FLAWS.items():
            if words in heading:
                signals = re.findall(r"(?:wire |\.)\\([\w.]+)", warning)
                yield Flaw(kind, f"{message} {_named(signals)}")


def _named(signals: list[str]) -> str:
    own = [f"`{name}`" for name in dict.fromkeys(signals) if not name.startswith("$")]
    return ", ".join(own[:4]) or "a signal"


def _warnings(job: Job, top: str | None, design: Design) -> Iterator[Flaw]:
    flags = ["--lint-only", "--no-timing", *(f"-Wno-{name}" for name in _NOT_LINTED), *(["--top", top] if top else [])]
    said = verilator.run_verilator(job, ["design.sv"], flags).output
    own_lines = sum(text.count("\n") for text in design.files.values())
    for kind, line, message in re.findall(r"(?m)^%(?:Warning|Error)-?(\w*): \S*design\.sv:(\d+):\d+: (.*)", said):
        if int(line) <= own_lines:
            yield Flaw(kind or "ERROR", f"line {line}: {message[:200]}")

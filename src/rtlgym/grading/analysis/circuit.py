"""A design as one file for Yosys or for lint, and what those say about it, by the design's own line numbers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import admit_design, design_check
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.tools import yosys
from rtlgym.tools.limits import Outcome
from rtlgym.tools.sandbox import Job
from rtlgym.verilog.names import top_modules
from rtlgym.verilog.parameters import given_parameters, with_defaults
from rtlgym.verilog.rewrites import for_yosys


def one_file(design: Design) -> str:
    """The context's modules come last, so that a design in one file keeps its line numbers."""
    return "".join([*design.files.values(), *design.library.values()])


@contextmanager
def yosys_job(problem: Problem, context: GradingContext, *tools: Path, **sides: Design) -> Iterator[Job]:
    """A job that holds each design as `SIDE.sv`, which is where `read.ys.jinja` looks for it."""
    with context.sandbox.job([*yosys.shown(), *tools]) as job:
        job.write("job", problem.context)
        for side, design in sides.items():
            job.write("job", {f"{side}.sv": context.parse(for_yosys, one_file(design))})
        yield job


def report(job: Job, name: str) -> str:
    """A file that a tool wrote, or nothing."""
    return (job.read(f"job/{name}") or b"").decode(errors="replace")


def refusal(job: Job, outcome: Outcome) -> str:
    """Why a run of Yosys failed."""
    if outcome.exceeded:
        return f"Yosys passed its cap of {outcome.exceeded}"
    for side, where in (("reference", "the reference, "), ("design", "")):
        for diagnostic in json.loads(report(job, f"{side}.json") or "[]"):
            if diagnostic["severity"] in ("error", "fatal"):
                line = "".join(f"line {number}: " for number in diagnostic.get("location", "").split(":")[1:2])
                return f"{where}{line}{diagnostic['message']}"[:300]
    return outcome.output.rpartition("ERROR: ")[2].strip().partition("\n")[0][:300] or "Yosys crashed"


def top_of(problem: Problem, design: Design, context: GradingContext) -> str | None:
    """The module to synthesize: the problem's top, or else the design's only one."""
    if design.ports is not None:
        return problem.top
    tops = context.parse(top_modules, "".join(design.files.values()))
    return tops[0] if len(tops) == 1 else None


def parameters(problem: Problem, design: Design, top: str, context: GradingContext) -> dict[str, str | None]:
    """The top's parameters, each with the value that a testbench gives it."""
    if (test := design_check(problem).verilog_test(problem, context)) is None:
        return {}
    return context.parse(given_parameters, test[0].text + one_file(design), top)


def as_tested(problem: Problem, design: Design, context: GradingContext) -> Design:
    """The design with its testbench's parameters as defaults. Its own could select a far smaller circuit."""
    top = top_of(problem, design, context)
    if top is None or not any((values := parameters(problem, design, top, context)).values()):
        return design
    return with_parameters(design, top, values, context)


def with_parameters(design: Design, top: str, values: Mapping[str, object], context: GradingContext) -> Design:
    files, ports = context.parse(with_defaults, design.files, "".join(design.library.values()), top, values)
    return replace(design, files=files, ports=ports if design.ports is not None else None)


def baseline_design(problem: Problem, context: GradingContext) -> Design | None:
    """What a design is measured against: the reference, or else the unchanged input."""
    files = problem.reference or problem.unchanged

    def admit() -> Design | None:
        design = admit_design(problem, files, context)
        return None if design.refusal else as_tested(problem, design, context)

    return context.cached(problem, "baseline design", admit) if files else None

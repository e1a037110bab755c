"""Whether a design compiles, and if it does not, why. pyslang decides what is valid, and says it best."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from rtlgym.grading.admission.design import Design
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.problem import Problem
from rtlgym.tools.limits import Outcome
from rtlgym.tools.sandbox import Job
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.elaboration import Diagnostic, semantic_errors
from rtlgym.verilog.syntax import quote_line

MESSAGE_CHARS = 2000


def write_sources(job: Job, files: dict[str, str], context: GradingContext, folder: str = "job") -> list[str]:
    """Write `files` as the simulator needs them, and return their names."""
    if lower := context.simulator.lowering("".join(files.values())):
        with suppress(WorkerFailed):
            files = context.worker().call(lower, files)
    job.write(folder, files)
    return list(files)


def errors_in(
    files: dict[str, str], tops: Sequence[str], context: GradingContext, partial: bool = False
) -> list[Diagnostic]:
    """Why `files` are not valid SystemVerilog."""
    try:
        return context.worker().call(semantic_errors, files, tops, partial)
    except WorkerFailed as error:
        return [Diagnostic("", 0, f"it cannot be elaborated: {error}")]


def tops_of(problem: Problem, design: Design) -> list[str]:
    return [problem.top] if problem.top and design.ports is not None else []


def compile_alone(problem: Problem, design: Design, context: GradingContext) -> Verdict | None:
    """Why the design does not compile by itself with the required top, or None if it does."""
    tops = tops_of(problem, design)
    with context.sandbox.job(context.simulator.folders()) as job:
        compiled = context.simulator.compile(job, Build(write_sources(job, design.sources, context), tops))
    if not compiled.ok:
        errors = [] if compiled.exceeded else errors_in(design.sources, tops, context)
        if errors or compiled.exceeded or not context.simulator.fallback:
            return compile_failure(compiled, design, Stage.SYNTAX, errors)
    if problem.top and not tops:
        found = ", ".join(design.modules) or "none"
        return Verdict(Status.COMPILE_ERROR, Stage.PORTS, f"The top module must be named {problem.top}; found {found}.")
    return None


def wrong_ports(problem: Problem, design: Design, context: GradingContext, faults: Sequence[str]) -> Verdict:
    feedback = f"The ports are wrong: {'; '.join(faults[:5])}."
    return compile_alone(problem, design, context) or Verdict(Status.COMPILE_ERROR, Stage.PORTS, feedback)


def diagnostics_of(outcome: Outcome) -> list[Diagnostic]:
    """The errors that a compiler printed with a place."""
    lines = [line.removeprefix("./") for line in outcome.output.splitlines()]
    errors = [line for line in lines if re.search("error|sorry(?!: constant selects)", line, re.IGNORECASE)] or lines
    places = filter(None, (re.match(r"([^:]+):(\d+): *(?:error: )?(.*)", line) for line in errors))
    return [Diagnostic(place[1], int(place[2]), place[3]) for place in places]


def compile_failure(outcome: Outcome, design: Design, stage: Stage, errors: Sequence[Diagnostic] = ()) -> Verdict:
    """The feedback gives `errors`, or else the compiler's own."""
    messages = outcome.output[:MESSAGE_CHARS]
    if outcome.exceeded:
        feedback = f"Compiling passed its cap of {outcome.exceeded}."
        return Verdict(Status.RESOURCE_LIMIT, stage, feedback, messages=messages)
    located = "\n".join(_located(error, design.sources) for error in (errors or diagnostics_of(outcome))[:3])
    heading = "Compile error, " if stage is Stage.SYNTAX else "The design does not fit the testbench: "
    return Verdict(Status.COMPILE_ERROR, stage, heading + (located or messages[:300]), messages=messages)


def _located(error: Diagnostic, sources: Mapping[str, str]) -> str:
    """A line of the hidden test is never quoted."""
    message = error.message[:300]
    return f"{error.file}, {quote_line(sources[error.file], error.line, message)}" if error.file in sources else message

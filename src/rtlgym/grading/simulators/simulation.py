"""Compiling a design under a test and simulating it. Whatever goes wrong here is the design's fault."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import ENDED_CODE
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.problem import Problem
from rtlgym.tools.limits import MIB, Limits, Outcome
from rtlgym.tools.sandbox import Job
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.syntax import quote_line

REFERENCE_LIMITS = Limits(cpu_seconds=120)
UNTIMED_LIMITS = Limits(cpu_seconds=10)
"""For a test with no reference to time."""

WAVEFORM = "rtlgym.vcd"

_TEST, _LIBRARY = "rtlgym_test.sv", "rtlgym_context.sv"
_MESSAGE_CHARS = 2000


@dataclass(frozen=True)
class Test:
    """Verilog that instantiates the design, the modules that start it, and the files that it reads and writes."""

    text: str
    tops: Sequence[str]
    reads: Mapping[str, str]
    writes: Sequence[str]
    flags: Sequence[str] = ()
    """For the simulator's compiler."""


@dataclass(frozen=True)
class Run:
    """A simulation that ended by the test's own doing."""

    written: dict[str, bytes]
    cpu_seconds: float

    @property
    def limits(self) -> Limits:
        """The caps for an answer, given this run of the reference.

        On wide ports, an honest design that works bit by bit takes a hundred times as long as one that works on words.
        """
        return Limits(cpu_seconds=3 + 10 * self.cpu_seconds + 3 * sum(map(len, self.written.values())) / MIB)


def simulate(
    problem: Problem, designs: Sequence[Design], context: GradingContext, test: Test, limits: Limits
) -> Run | Verdict:
    """Run `test` with all of `designs`, whose modules must differ in name. A verdict does not say which failed."""
    with context.sandbox.job(context.simulator.folders()) as job:
        job.write("job", {**problem.context, **test.reads, _TEST: test.text})
        design = _joined(designs)
        # The test comes first, so that the design takes its time unit.
        build = Build([_TEST, *_write(job, design)], test.tops, test.flags, dumps_waveform=WAVEFORM in test.writes)
        outcomes = context.simulator.run(job, build, limits)
        compiled, outcome = outcomes[0], outcomes[-1]
        if not compiled.ok:
            if compiled.exceeded or _blames(compiled, design):
                return _compile_failure(compiled, design, Stage.SYNTAX)
            return compile_alone(problem, design, context) or _compile_failure(compiled, design, Stage.PORTS)
        if outcome.exceeded:
            feedback = f"The simulation passed its cap of {outcome.exceeded}. Look for an endless loop or a huge array."
            return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback, messages=outcome.output[-_MESSAGE_CHARS:])
        if outcome.code:
            return Verdict(
                Status.MISMATCH, Stage.TEST, _why_it_ended(outcome), messages=outcome.output[-_MESSAGE_CHARS:]
            )
        return Run({name: job.read(f"job/{name}") or b"" for name in test.writes}, outcome.cpu_seconds)


def compile_alone(problem: Problem, design: Design, context: GradingContext) -> Verdict | None:
    """Why the design does not compile by itself with the required top, or None if it does."""
    has_top = design.ports is not None
    with context.sandbox.job(context.simulator.folders()) as job:
        tops = [problem.top] if problem.top and has_top else []
        compiled = context.simulator.compile(job, Build(_write(job, design), tops))
    if not compiled.ok:
        return _compile_failure(compiled, design, Stage.SYNTAX)
    if problem.top and not has_top:
        found = ", ".join(design.modules) or "none"
        return Verdict(Status.COMPILE_ERROR, Stage.PORTS, f"The top module must be named {problem.top}; found {found}.")
    return None


def compile_without_design(library: str, context: GradingContext, test: Test) -> str:
    """The compiler's errors on the test alone, with missing modules left out."""
    with context.sandbox.job(context.simulator.folders()) as job:
        job.write("job", {_TEST: test.text, _LIBRARY: library})
        compiled = context.simulator.compile(job, Build([_TEST, _LIBRARY], test.tops, allows_missing_modules=True))
    return "" if compiled.ok else "\n".join(_errors(compiled)).replace(_TEST, "line")


def wrong_ports(problem: Problem, design: Design, context: GradingContext, faults: Sequence[str]) -> Verdict:
    feedback = f"The ports are wrong: {'; '.join(faults[:5])}."
    return compile_alone(problem, design, context) or Verdict(Status.COMPILE_ERROR, Stage.PORTS, feedback)


def _why_it_ended(outcome: Outcome) -> str:
    if outcome.code == ENDED_CODE:
        return "The design ended the simulation early."
    # Verilator ends the run at a failed concurrent assertion, and at logic that never settles.
    said = re.search(r"%Error: \S+ (.*)", outcome.output)
    return f"The simulation stopped: {said[1][:300]}" if said else "The simulator crashed."


def _joined(designs: Sequence[Design]) -> Design:
    """One design with the files of all, each but the first in a folder of its own."""
    first, *others = designs
    files = {f"{index}/{name}": text for index, other in enumerate(others, 1) for name, text in other.files.items()}
    return replace(first, files=first.files | files)


def _write(job: Job, design: Design) -> list[str]:
    files = {_LIBRARY: design.library, **design.files}
    job.write("job", files)
    return list(files)


def _errors(outcome: Outcome) -> list[str]:
    lines = [line.removeprefix("./") for line in outcome.output.splitlines()]
    return [line for line in lines if re.search(r"error|sorry", line, re.IGNORECASE)] or lines


def _blames(outcome: Outcome, design: Design) -> bool:
    return any(line.partition(":")[0] in design.files for line in _errors(outcome))


def _compile_failure(outcome: Outcome, design: Design, stage: Stage) -> Verdict:
    messages = outcome.output[:_MESSAGE_CHARS]
    if outcome.exceeded:
        return Verdict(
            Status.RESOURCE_LIMIT, stage, f"Compiling passed its cap of {outcome.exceeded}.", messages=messages
        )
    located = []
    for line in _errors(outcome):
        if found := re.match(r"([^:]+):(\d+): *(?:error: )?(.*)", line):
            name, number, message = found[1], int(found[2]), found[3][:300]
            located.append(quote_line(design.files[name], number, message) if name in design.files else message)
    heading = "Compile error, " if stage is Stage.SYNTAX else "The design does not fit the testbench: "
    return Verdict(Status.COMPILE_ERROR, stage, heading + ("\n".join(located[:3]) or messages[:300]), messages=messages)

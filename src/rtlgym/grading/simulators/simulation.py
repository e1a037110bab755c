"""Simulating a design under a test. Valid SystemVerilog that one simulator refuses goes to its fallback."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import ENDED_CODE, ENDED_TEXT, ENDING_CALL
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.compilation import (
    MESSAGE_CHARS,
    compile_alone,
    compile_failure,
    diagnostics_of,
    errors_in,
    tops_of,
    write_sources,
)
from rtlgym.problem import Problem
from rtlgym.tools.limits import MIB, Limits, Outcome
from rtlgym.tools.sandbox import Job
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.lowering.two_states import for_two_states

REFERENCE_LIMITS = Limits(cpu_seconds=120)
UNTIMED_LIMITS = Limits(cpu_seconds=10)
"""For a test with no reference to time."""

WAVEFORM = "rtlgym.vcd"
TEST_FILE = "rtlgym_test.sv"

Files = dict[str, bytes]


@dataclass(frozen=True)
class Test:
    """Verilog that instantiates the design, the modules that start it, and the files that it reads and writes."""

    text: str
    tops: Sequence[str]
    reads: Mapping[str, str]
    writes: Sequence[str]
    flags: Sequence[str] = ()
    """For the simulator's compiler."""
    expects_z: bool = False
    for_two_states: Callable[[], "Test"] | None = None
    """Makes the test that takes this one's place in a simulator with no x or z."""
    side_by_side: "SideBySide | None" = None


@dataclass(frozen=True)
class SideBySide:
    """How a test that writes a trace takes several designs. A sample then has the outputs of each in turn."""

    text: Callable[[Sequence[str]], str]
    """The test for the designs whose top modules have these names."""
    input_bits: int
    output_bits: int


@dataclass(frozen=True)
class Run:
    """A simulation that ended by the test's own doing."""

    written: Files
    cpu_seconds: float
    simulator: str
    rewritten: Sequence[Files] = ()
    """What the simulator's `reruns` wrote. Whatever differs between them and `written` rests on an x."""

    @property
    def limits(self) -> Limits:
        """The caps for an answer, given this run of the reference.

        On wide ports, an honest design that works bit by bit takes a hundred times as long as one that works on words.
        """
        return Limits(cpu_seconds=3 + 10 * self.cpu_seconds + 3 * sum(map(len, self.written.values())) / MIB)


def simulate(problem: Problem, design: Design, context: GradingContext, test: Test, limits: Limits) -> Run | Verdict:
    """The run of `design` under `test`, or the verdict on a design that did not compile or reach the test's end."""
    result = _run(problem, design, context, test, limits)
    if not isinstance(result, Run) and context.simulator.fallback and _is_gap(problem, design, context, test, result):
        fallback = context.with_simulator(context.simulator.fallback)
        again = _run(problem, _as_in_four_states(design, test, context), fallback, test, limits, ["-D__ICARUS__"])
        # Where neither simulator takes the test, the first one's complaint stands.
        if isinstance(again, Run) or not (_blames_only_test(result[-1]) and _blames_only_test(again[-1])):
            context, result = fallback, again
    if isinstance(result, Run):
        return result
    return replace(_failure(problem, design, context, result), simulator=context.simulator.name)


def simulate_each(
    problem: Problem, designs: Sequence[Design], context: GradingContext, test: Test, limits: Limits
) -> list[Run | Verdict]:
    """As `simulate` for each design, with one start of the sandbox. From the first that fails on, they run alone."""
    simulator = context.simulator
    with context.sandbox.job(simulator.folders()) as job:
        builds = {str(n): _build(job, f"job/{n}", problem, each, context, test) for n, each in enumerate(designs)}
        ended = simulator.run_each(job, builds, limits)
        runs = [Run(_written(job, f"job/{n}", test), 0, simulator.name) for n in range(ended)]
    return [*runs, *(simulate(problem, design, context, test, limits) for design in designs[ended:])]


def _run(
    problem: Problem, design: Design, context: GradingContext, test: Test, limits: Limits, flags: Sequence[str] = ()
) -> Run | list[Outcome]:
    """The run, or else the outcomes of compiling and, if that succeeded, of the simulation that failed."""
    simulator = context.simulator
    if test.for_two_states and not simulator.four_state:
        test = replace(test.for_two_states(), writes=test.writes, flags=test.flags)
    with context.sandbox.job(simulator.folders()) as job:
        outcomes = simulator.run(job, _build(job, "job", problem, design, context, test, flags), limits)
        if not outcomes[-1].ok:
            return outcomes
        written = [_written(job, "job", test)]
        for outcome in simulator.reruns(job, limits):
            if not outcome.ok:
                return [outcomes[0], outcome]
            written.append(_written(job, "job", test))
        return Run(written[0], outcomes[-1].cpu_seconds, simulator.name, written[1:])


def _build(
    job: Job,
    folder: str,
    problem: Problem,
    design: Design,
    context: GradingContext,
    test: Test,
    flags: Sequence[str] = (),
) -> Build:
    job.write(folder, {**problem.context, **test.reads})
    # The test comes first, so that the design takes its time unit.
    sources = [
        name
        for files in ({TEST_FILE: test.text}, design.sources)
        for name in write_sources(job, files, context, folder)
    ]
    return Build(sources, test.tops, [*test.flags, *flags], dumps_waveform=WAVEFORM in test.writes)


def _written(job: Job, folder: str, test: Test) -> Files:
    return {name: job.read(f"{folder}/{name}") or b"" for name in test.writes}


def _is_gap(problem: Problem, design: Design, context: GradingContext, test: Test, outcomes: list[Outcome]) -> bool:
    """Whether the simulator refused, or crashed on, what is valid."""
    last = outcomes[-1]
    if last.exceeded or (len(outcomes) > 1 and (last.code == ENDED_CODE or "FATAL" in last.output)):
        return False
    if errors_in(design.sources, tops_of(problem, design), context):
        return False
    return not (_blames_only_test(last) and errors_in({**design.sources, TEST_FILE: test.text}, test.tops, context))


def _blames_only_test(outcome: Outcome) -> bool:
    return {error.file for error in diagnostics_of(outcome)} == {TEST_FILE}


def _as_in_four_states(design: Design, test: Test, context: GradingContext) -> Design:
    """The design, so that it gains nothing by the fallback: it cannot end the run, and its z is no lucky 0."""
    files = {name: text.replace(ENDING_CALL, "$stop") for name, text in design.files.items()}
    with suppress(WorkerFailed):
        files = {name: context.worker().call(for_two_states, text, test.expects_z) for name, text in files.items()}
    return replace(design, files=files)


def _failure(problem: Problem, design: Design, context: GradingContext, outcomes: list[Outcome]) -> Verdict:
    compiled, last = outcomes[0], outcomes[-1]
    if compiled.exceeded:
        return compile_failure(compiled, design, Stage.SYNTAX)
    if not compiled.ok:
        if any(error.file in design.files for error in diagnostics_of(compiled)):
            errors = errors_in(design.sources, tops_of(problem, design), context)
            return compile_failure(compiled, design, Stage.SYNTAX, errors)
        return compile_alone(problem, design, context) or compile_failure(compiled, design, Stage.PORTS)
    messages = last.output[-MESSAGE_CHARS:]
    if last.exceeded:
        feedback = f"The simulation passed its cap of {last.exceeded}. Look for an endless loop or a huge array."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback, messages=messages)
    return Verdict(Status.MISMATCH, Stage.TEST, _why_it_ended(last), messages=messages)


def _why_it_ended(outcome: Outcome) -> str:
    if outcome.code == ENDED_CODE or ENDED_TEXT in outcome.output:
        return "The design ended the simulation early."
    # Verilator ends the run at a failed concurrent assertion, and at logic that never settles.
    said = re.search(r"%Error: \S+ (.*)", outcome.output)
    return f"The simulation stopped: {said[1][:300]}" if said else "The simulator crashed."

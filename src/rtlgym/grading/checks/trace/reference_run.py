"""The reference's run under a problem's stimulus: the test, the trace that answers must give, and their caps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators.simulation import REFERENCE_LIMITS, Test, simulate
from rtlgym.grading.stimulus.random_inputs import Stimulus, make_stimulus, replayed
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import InputRoles, find_roles
from rtlgym.verilog.ports import Port
from rtlgym.verilog.testbench import read_testbench

TRACE = "trace.txt"

# A stimulus of ours is short, so a reference that takes longer has a loop that never ends.
_MADE_LIMITS = Limits(cpu_seconds=20)
_TWO_STATES = str.maketrans("xz", "00")


@dataclass(frozen=True)
class ReferenceRun:
    test: Test
    trace: Trace
    limits: Limits


def probe_test(
    top: str,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    roles: InputRoles,
    stimulus: Stimulus,
    tops: Sequence[str] = ("rtlgym_stimulus",),
) -> Test:
    """The test that writes the trace of `top` under `stimulus`."""
    probe = render(
        "checks/trace/probe.sv", top=top, inputs=inputs, outputs=outputs, roles=roles, skipped=stimulus.skipped
    )
    return Test(f"`timescale 1ps/1ps\n{stimulus.text}{probe}", tops, stimulus.files, [TRACE])


def reference_run(problem: Problem, context: GradingContext, seed: int = 0) -> ReferenceRun:
    record = _record if context.simulator.four_state else _record_for_two_states
    return context.cached(problem, f"trace {seed}", lambda: record(problem, context, seed))


def _record_for_two_states(problem: Problem, context: GradingContext, seed: int) -> ReferenceRun:
    """Icarus records the reference if it can, since only it knows which outputs are don't-cares."""
    try:
        recording = reference_run(problem, context.with_simulator(SimulatorName.ICARUS), seed)
    except BrokenProblem:
        return _record(problem, context, seed)
    if TESTBENCH not in problem.hidden:
        return recording
    # A problem's own stimulus would draw other random numbers here, so its inputs are played back.
    trace = recording.trace
    rows = [{name: bits.translate(_TWO_STATES) for name, bits in inputs.items()} for inputs, _ in trace.samples()]
    stimulus = replayed(trace.inputs, trace.roles, rows)
    return replace(recording, test=probe_test(str(problem.top), trace.inputs, trace.outputs, trace.roles, stimulus))


def _record(problem: Problem, context: GradingContext, seed: int) -> ReferenceRun:
    reference = reference_design(problem, context)
    if reference.refusal:
        raise BrokenProblem(f"its reference is refused. {reference.refusal.feedback}")
    if problem.top is None or reference.ports is None:
        raise BrokenProblem(f"its reference has no module {problem.top}")
    inputs = [port for port in reference.ports if port.direction == "input"]
    outputs = [port for port in reference.ports if port.direction == "output"]
    if not outputs or len(inputs + outputs) < len(reference.ports) or not all(port.width for port in reference.ports):
        raise BrokenProblem("it needs a testbench, since its reference has no output, or an inout, array or real port")
    roles = context.parse(find_roles, "".join((reference.library, *reference.files.values())), problem.top)
    if TESTBENCH in problem.hidden:
        own = context.parse(read_testbench, problem.hidden[TESTBENCH], dict(problem.hidden))
        test = probe_test(problem.top, inputs, outputs, roles, Stimulus(own.text, {}, 0), own.tops)
    else:
        test = probe_test(problem.top, inputs, outputs, roles, make_stimulus(inputs, roles, seed))
    run = simulate(
        problem, [reference], context, test, REFERENCE_LIMITS if TESTBENCH in problem.hidden else _MADE_LIMITS
    )
    if isinstance(run, Verdict):
        raise BrokenProblem(f"its reference does not run. {run.feedback}")
    trace = Trace.of(inputs, outputs, run.written[TRACE], roles)
    if not trace.checks:
        raise BrokenProblem("its reference's outputs are always x, so there is nothing to compare")
    return ReferenceRun(test, trace, run.limits)

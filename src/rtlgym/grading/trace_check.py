"""The `trace` check: the design runs under a stimulus with no reference in sight, and its outputs are compared here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtlgym.grading.bench import Bench, BrokenProblem
from rtlgym.grading.design import Design
from rtlgym.grading.render import render
from rtlgym.grading.settings import Simulator
from rtlgym.grading.simulation import REFERENCE_LIMITS, Test, simulate, wrong_ports
from rtlgym.grading.stimulus import Stimulus, make_stimulus, replayed
from rtlgym.grading.trace import Trace
from rtlgym.grading.wording import describe
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.clocks import Roles, find_roles
from rtlgym.verilog.ports import Port
from rtlgym.verilog.testbench import read_testbench

TRACE = "trace.txt"

# A stimulus of ours is short, so a reference that takes longer has a loop that never ends.
_MADE_LIMITS = Limits(cpu_seconds=20)
_TWO_STATES = str.maketrans("xz", "00")


@dataclass(frozen=True)
class Recording:
    test: Test
    trace: Trace
    limits: Limits


def reference_trace(problem: Problem, bench: Bench) -> Trace:
    return recording_of(problem, bench).trace


def judge(problem: Problem, design: Design, bench: Bench, seed: int = 0) -> Verdict:
    """`seed` varies a stimulus that we make. A problem's own is fixed."""
    recording = recording_of(problem, bench, 0 if TESTBENCH in problem.hidden else seed)
    expected = recording.trace
    verdict = _judge(problem, design, bench, recording)
    baseline = expected.baseline
    if verdict.status is Status.MISMATCH and all(target in problem.context for target in problem.targets):
        baseline = max(baseline, bench.once(problem, "unchanged", lambda: _unchanged(problem, bench, recording)))
    return replace(verdict, checks_total=expected.checks, baseline=baseline)


def probe_test(
    top: str,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    roles: Roles,
    stimulus: Stimulus,
    tops: Sequence[str] = ("rtlgym_stimulus",),
) -> Test:
    """The test that writes the trace of `top` under `stimulus`."""
    probe = render("probe", top=top, inputs=inputs, outputs=outputs, roles=roles, skipped=stimulus.skipped)
    return Test(f"`timescale 1ps/1ps\n{stimulus.text}{probe}", tops, stimulus.files, [TRACE])


def _unchanged(problem: Problem, bench: Bench, recording: Recording) -> int:
    design = bench.admit_files(problem, problem.unchanged)
    return 0 if design.refusal else _judge(problem, design, bench, recording).checks_passed


def _judge(problem: Problem, design: Design, bench: Bench, recording: Recording) -> Verdict:
    expected = recording.trace
    found = {port.name: port for port in design.ports or ()}
    faults = [
        f"expected `{port}`, found {f'`{found[port.name]}`' if port.name in found else 'none'}"
        for port in (*expected.inputs, *expected.outputs)
        if found.get(port.name) != port
    ]
    if faults:
        return wrong_ports(problem, design, bench, faults)
    run = simulate(problem, design, bench, recording.test, recording.limits)
    if isinstance(run, Verdict):
        return run
    if len(run.written[TRACE]) != expected.size:
        return Verdict(Status.MISMATCH, Stage.TEST, "The simulation did not run to its end.")
    wrong, mismatch = expected.compare(run.written[TRACE])
    if mismatch is None:
        return Verdict(
            Status.PASSED, Stage.TEST, f"All {expected.checks} samples match.", checks_passed=expected.checks
        )
    feedback = (
        f"{wrong} of {expected.checks} samples are wrong. The first is sample {mismatch.sample}{describe(mismatch)}"
    )
    return Verdict(Status.MISMATCH, Stage.TEST, feedback, checks_passed=expected.checks - wrong, mismatch=mismatch)


def recording_of(problem: Problem, bench: Bench, seed: int = 0) -> Recording:
    record = _record if bench.simulator == Simulator.ICARUS else _record_for_two_states
    return bench.once(problem, f"trace {seed}", lambda: record(problem, bench, seed))


def _record_for_two_states(problem: Problem, bench: Bench, seed: int) -> Recording:
    """Icarus records the reference if it can, since only it knows which outputs are don't-cares."""
    try:
        recording = recording_of(problem, bench.under(Simulator.ICARUS), seed)
    except BrokenProblem:
        return _record(problem, bench, seed)
    if TESTBENCH not in problem.hidden:
        return recording
    # A problem's own stimulus would draw other random numbers here, so its inputs are played back.
    trace = recording.trace
    rows = [{name: bits.translate(_TWO_STATES) for name, bits in inputs.items()} for inputs, _ in trace.samples()]
    stimulus = replayed(trace.inputs, trace.roles, rows)
    return replace(recording, test=probe_test(str(problem.top), trace.inputs, trace.outputs, trace.roles, stimulus))


def _record(problem: Problem, bench: Bench, seed: int) -> Recording:
    reference = bench.reference(problem)
    if reference.refusal:
        raise BrokenProblem(f"its reference is refused. {reference.refusal.feedback}")
    if problem.top is None or reference.ports is None:
        raise BrokenProblem(f"its reference has no module {problem.top}")
    inputs = [port for port in reference.ports if port.direction == "input"]
    outputs = [port for port in reference.ports if port.direction == "output"]
    if not outputs or len(inputs + outputs) < len(reference.ports) or not all(port.width for port in reference.ports):
        raise BrokenProblem("it needs a testbench, since its reference has no output, or an inout, array or real port")
    roles = bench.read(find_roles, "".join((bench.survey(problem).library, *reference.files.values())), problem.top)
    if TESTBENCH in problem.hidden:
        own = bench.read(read_testbench, problem.hidden[TESTBENCH], dict(problem.hidden))
        test = probe_test(problem.top, inputs, outputs, roles, Stimulus(own.text, {}, 0), own.tops)
    else:
        test = probe_test(problem.top, inputs, outputs, roles, make_stimulus(inputs, roles, seed))
    run = simulate(problem, reference, bench, test, REFERENCE_LIMITS if TESTBENCH in problem.hidden else _MADE_LIMITS)
    if isinstance(run, Verdict):
        raise BrokenProblem(f"its reference does not run. {run.feedback}")
    trace = Trace.of(inputs, outputs, run.written[TRACE], roles)
    if not trace.checks:
        raise BrokenProblem("its reference's outputs are always x, so there is nothing to compare")
    return Recording(test, trace, run.limits)

"""The reference's run under a stimulus: the test, the trace that answers must give, and their caps."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import without_endings
from rtlgym.grading.checks.design_check import admitted_reference, reference_design
from rtlgym.grading.checks.trace.probe import TRACE, probe_test, trace_text
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators.simulation import REFERENCE_LIMITS, Run, Test, simulate
from rtlgym.grading.stimulus.random_inputs import LONGEST_STEPS, Stimulus, make_stimulus, replayed
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import InputRoles, find_roles
from rtlgym.verilog.ports import Port, inputs_and_outputs, ports_under
from rtlgym.verilog.testbench import read_testbench

MADE_LIMITS = Limits(cpu_seconds=20)
"""A stimulus of ours is short, so a reference that takes longer has a loop that never ends."""

_POWER_UP_STEPS = 64
PATIENT_STEPS = 250_000
_TWO_STATES = str.maketrans("xz", "00")


@dataclass(frozen=True)
class Trial:
    """One comparison of a design with the reference. By default it is the problem's own test."""

    further: bool = False
    """It follows the problem's own test, which has judged the start and the design's own guards. We make its inputs."""
    seed: int = 0
    parameters: Mapping[str, object] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()
    """Those that are compared, if not all."""

    def subject(self, design: Design) -> Design:
        """Random inputs may break an assumption that the design guards with `$fatal`."""
        return replace(design, files=without_endings(design.files)) if self.further else design


@dataclass(frozen=True)
class ReferenceRun:
    test: Test
    trace: Trace
    limits: Limits


def reference_run(problem: Problem, context: GradingContext, trial: Trial | None = None) -> ReferenceRun:
    """Icarus records the reference where it can, since it knows best which outputs are don't-cares."""
    trial, context = trial or Trial(), context.with_simulator(SimulatorName.ICARUS)
    return context.cached(problem, repr(trial), lambda: _Recorder(problem, trial, context).record())


def reference_roles(problem: Problem, context: GradingContext) -> InputRoles:
    text = reference_design(problem, context).text
    return context.cached(problem, "roles", lambda: context.parse(find_roles, text, str(problem.top)))


class _Recorder:
    def __init__(self, problem: Problem, trial: Trial, context: GradingContext) -> None:
        reference = admitted_reference(problem, context)
        if problem.top is None or reference.ports is None:
            raise BrokenProblem(f"its reference has no module {problem.top}")
        ports: tuple[Port, ...] = reference.ports
        if trial.parameters:
            varied = context.parse(ports_under, reference.text, problem.top, trial.parameters)
            ports = varied or ()
        self.inputs, outputs = inputs_and_outputs(ports)
        if not outputs or len(self.inputs + outputs) < len(ports) or not all(port.width for port in ports):
            raise BrokenProblem(
                "it needs a testbench, since its reference has no output, or an inout, array or real port"
            )
        self.outputs = [port for port in outputs if port.name in trial.outputs or not trial.outputs]
        self.problem, self.trial, self.context, self.top = problem, trial, context, problem.top
        self.reference, self.roles = trial.subject(reference), reference_roles(problem, context)

    def record(self) -> ReferenceRun:
        if TESTBENCH in self.problem.hidden and not self.trial.further:
            return self._under_own_stimulus()
        recorded = self._under_made_stimulus(LONGEST_STEPS)
        # An output that never changes may be waiting for a long count.
        is_in_reach = LONGEST_STEPS < 2 * self.roles.horizon < PATIENT_STEPS
        if is_in_reach and not self.trial.further and (still := recorded.trace.constant_outputs()):
            longer = self._under_made_stimulus(PATIENT_STEPS)
            return longer if longer.trace.constant_outputs() < still else recorded
        return recorded

    def _under_made_stimulus(self, longest: int) -> ReferenceRun:
        try:
            return self._within(self.problem.input_limits, longest)
        except BrokenProblem:
            if self.trial.further or not self.problem.input_limits:
                raise
        # Limits may be too narrow for any random input to meet. They still serve a proof, and a problem needs a test.
        return self._within((), longest)

    def _within(self, input_limits: tuple[str, ...], longest: int) -> ReferenceRun:
        stimulus = make_stimulus(self.inputs, self.roles, self.trial.seed, input_limits, longest)
        if self.trial.further and self.roles.clocks:
            stimulus = replace(stimulus, skipped=max(stimulus.skipped, _POWER_UP_STEPS))
        run = self._run(stimulus, MADE_LIMITS)
        return self._recorded(stimulus, run, trace_text(run))

    def _under_own_stimulus(self) -> ReferenceRun:
        """Another simulator would draw other random numbers from a problem's own stimulus, so it gets a recording."""
        own = self.context.parse(read_testbench, self.problem.hidden[TESTBENCH], dict(self.problem.hidden))
        stimulus = Stimulus(own.text, {}, 0, own.tops)
        run = self._run(stimulus, REFERENCE_LIMITS)
        recorded = self._recorded(stimulus, run, run.written[TRACE])
        if run.simulator == self.context.simulator.name:
            played_back = partial(_played_back_test, self.top, recorded.trace)
            return replace(recorded, test=replace(recorded.test, for_two_states=played_back))
        run = self._run(stimulus := _played_back(recorded.trace), REFERENCE_LIMITS)
        return self._recorded(stimulus, run, trace_text(run))

    def _run(self, stimulus: Stimulus, limits: Limits) -> Run:
        run = simulate(self.problem, self.reference, self.context, self._test(stimulus), limits)
        if isinstance(run, Verdict):
            raise BrokenProblem(f"its reference does not run. {run.feedback}")
        return run

    def _recorded(self, stimulus: Stimulus, run: Run, text: bytes) -> ReferenceRun:
        trace = Trace.of(self.inputs, self.outputs, text, self.roles)
        if not trace.checks:
            raise BrokenProblem("its reference's outputs are always x, so there is nothing to compare")
        return ReferenceRun(self._test(stimulus, trace.floating_outputs()), trace, run.limits)

    def _test(self, stimulus: Stimulus, floating: Collection[str] = ()) -> Test:
        return probe_test(self.top, self.inputs, self.outputs, self.roles, stimulus, self.trial.parameters, floating)


def _played_back(trace: Trace) -> Stimulus:
    rows = [{name: bits.translate(_TWO_STATES) for name, bits in inputs.items()} for inputs, _ in trace.samples()]
    return replayed(trace.inputs, trace.roles, rows)


def _played_back_test(top: str, trace: Trace) -> Test:
    return probe_test(
        top, trace.inputs, trace.outputs, trace.roles, _played_back(trace), floating=trace.floating_outputs()
    )

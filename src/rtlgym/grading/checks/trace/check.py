"""The design runs under a stimulus with no reference in sight, and its outputs are compared here."""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.grading.checks.design_check import DesignCheck, admit_design, reference_design
from rtlgym.grading.checks.trace.mismatch_text import describe
from rtlgym.grading.checks.trace.reference_run import TRACE, ReferenceRun, reference_run
from rtlgym.grading.checks.trace.vcd import vcd_of_traces
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators.simulation import Test, simulate, wrong_ports
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Stage, Status, Verdict


class TraceCheck(DesignCheck):
    def scope(self, problem: Problem, context: GradingContext) -> AdmissionScope:
        """A stimulus instantiates the probe, so none of its words names one of the design's modules."""
        return replace(super().scope(problem, context), wanted=frozenset())

    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` varies a stimulus that we make. A problem's own is fixed."""
        expected_run = reference_run(problem, context, 0 if TESTBENCH in problem.hidden else seed)
        expected = expected_run.trace
        verdict = _judge(problem, submission, context, expected_run)
        baseline = expected.baseline
        if verdict.status is Status.MISMATCH and all(target in problem.context for target in problem.targets):
            baseline = max(
                baseline, context.cached(problem, "unchanged", lambda: _unchanged(problem, context, expected_run))
            )
        return replace(verdict, checks_total=expected.checks, baseline=baseline)

    def verilog_test(self, problem: Problem, context: GradingContext) -> tuple[Test, Limits]:
        reference = reference_run(problem, context)
        return reference.test, reference.limits

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        ports = reference_design(problem, context).ports or ()
        return super().required_names(problem, context) | {port.name for port in ports}

    def waveform(self, problem: Problem, submission: Design, verdict: Verdict, context: GradingContext) -> bytes | None:
        reference = reference_run(problem, context)
        run = simulate(problem, [submission], context, reference.test, reference.limits)
        return None if isinstance(run, Verdict) else vcd_of_traces(reference.trace, run.written[TRACE])


def _unchanged(problem: Problem, context: GradingContext, expected_run: ReferenceRun) -> int:
    design = admit_design(problem, problem.unchanged, context)
    return 0 if design.refusal else _judge(problem, design, context, expected_run).checks_passed


def _judge(problem: Problem, design: Design, context: GradingContext, expected_run: ReferenceRun) -> Verdict:
    expected = expected_run.trace
    found = {port.name: port for port in design.ports or ()}
    faults = [
        f"expected `{port}`, found {f'`{found[port.name]}`' if port.name in found else 'none'}"
        for port in (*expected.inputs, *expected.outputs)
        if found.get(port.name) != port
    ]
    if faults:
        return wrong_ports(problem, design, context, faults)
    run = simulate(problem, [design], context, expected_run.test, expected_run.limits)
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


CHECK = TraceCheck()

"""A design must give the reference's trace: under the problem's stimulus, a second one, and other parameters."""

from collections.abc import Iterator
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.grading.checks.design_check import DesignCheck, admit_design, reference_design
from rtlgym.grading.checks.further_tests import after_further_tests, introduced
from rtlgym.grading.checks.trace.comparison import compare, is_comparable, port_faults, run_trial, verdict_of
from rtlgym.grading.checks.trace.module.check import after_other_settings, first_verdict, module_waveform, recordings
from rtlgym.grading.checks.trace.parameter_trials import parameter_verdicts
from rtlgym.grading.checks.trace.probe import trace_text
from rtlgym.grading.checks.trace.reference_run import Trial, reference_run
from rtlgym.grading.checks.trace.vcd import vcd_of, vcd_of_traces
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators.compilation import wrong_ports
from rtlgym.grading.simulators.simulation import Test
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Status, Verdict


class TraceCheck(DesignCheck):
    judges_groups = True

    def scope(self, problem: Problem, context: GradingContext) -> AdmissionScope:
        """A stimulus instantiates the probe, so none of its words names one of the design's modules."""
        return replace(super().scope(problem, context), wanted=frozenset())

    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` varies a stimulus that we make. A problem's own is fixed."""
        trial = Trial(seed=0 if TESTBENCH in problem.hidden else seed)
        verdict = _first_verdict(problem, submission, context, trial)
        if verdict.passed and problem.module_test:
            return after_other_settings(problem, submission, context, verdict)
        if verdict.passed:
            return after_further_tests(verdict, _further_verdicts(problem, submission, context, verdict, seed))
        if verdict.status is Status.MISMATCH and all(target in problem.context for target in problem.targets):
            unchanged = context.cached(problem, "unchanged", lambda: _unchanged(problem, context, trial))
            return replace(verdict, baseline=max(verdict.baseline, unchanged))
        return verdict

    def verilog_test(self, problem: Problem, context: GradingContext) -> tuple[Test, Limits]:
        reference = recordings(problem, context)[0].run if problem.module_test else reference_run(problem, context)
        return reference.test, reference.limits

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        ports = reference_design(problem, context).ports or ()
        return super().required_names(problem, context) | {port.name for port in ports}

    def waveform(self, problem: Problem, submission: Design, verdict: Verdict, context: GradingContext) -> bytes | None:
        """Of a failure in a further trial, only the samples around the first wrong one."""
        if problem.module_test:
            return module_waveform(problem, submission, verdict, context)
        expected, run = reference_run(problem, context).trace, run_trial(problem, submission, context, Trial())
        if verdict.mismatch and verdict_of(run, expected).passed:
            return vcd_of(verdict.mismatch.window, verdict.mismatch.start)
        return None if isinstance(run, Verdict) else vcd_of_traces(expected, trace_text(run))


def _first_verdict(problem: Problem, design: Design, context: GradingContext, trial: Trial) -> Verdict:
    if problem.module_test:
        return first_verdict(problem, design, context)
    expected = reference_run(problem, context, trial).trace
    if faults := port_faults((*expected.inputs, *expected.outputs), design.ports):
        return verdict_of(wrong_ports(problem, design, context, faults), expected)
    return compare(problem, design, context, trial)


def _further_verdicts(
    problem: Problem, design: Design, context: GradingContext, passed: Verdict, seed: int
) -> Iterator[Verdict]:
    trial = Trial(further=True, seed=seed)
    if TESTBENCH in problem.hidden and is_comparable(problem, context, trial):
        yield introduced(compare(problem, design, context, trial), "Under a second stimulus")
    yield from parameter_verdicts(problem, design, context, passed, trial)


def _unchanged(problem: Problem, context: GradingContext, trial: Trial) -> int:
    design = admit_design(problem, problem.unchanged, context)
    return 0 if design.refusal else _first_verdict(problem, design, context, trial).checks_passed


CHECK = TraceCheck()

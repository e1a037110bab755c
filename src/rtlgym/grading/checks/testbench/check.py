"""The problem's own testbench judges, through a channel that the design cannot write to."""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import DesignCheck, admit_design
from rtlgym.grading.checks.further_tests import after_further_tests, failure, introduced
from rtlgym.grading.checks.testbench.further_tests import further_verdicts
from rtlgym.grading.checks.testbench.ports import checked_outputs, dut_instances
from rtlgym.grading.checks.testbench.reference_run import ReferenceRun, reference_run
from rtlgym.grading.checks.testbench.report import expected_files
from rtlgym.grading.checks.testbench.verdict import testbench_verdict
from rtlgym.grading.checks.trace.comparison import compare, is_comparable
from rtlgym.grading.checks.trace.reference_run import Trial
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators.simulation import WAVEFORM, Test, simulate
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Status, Verdict

_DUMP = f'\nmodule rtlgym_dump; initial begin $dumpfile("{WAVEFORM}"); $dumpvars; end endmodule\n'


class TestbenchCheck(DesignCheck):
    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` shifts the simulator's random numbers. With 0 they are its usual ones."""
        # Expected files were written under the usual ones.
        seed = 0 if expected_files(problem) else seed
        reference = reference_run(problem, context, seed)
        verdict = testbench_verdict(problem, submission, context, reference)
        if verdict.simulator not in (None, context.simulator.name) and reference.report and not verdict.passed:
            verdict = _in_fallback(problem, submission, context, verdict, seed)
        if verdict.passed and reference.report:
            try:
                return after_further_tests(verdict, further_verdicts(problem, submission, context, verdict, seed))
            except BrokenProblem as error:
                # The reference has been read and run, so this is the design's doing.
                return after_further_tests(verdict, [failure(f"The design cannot be examined: {error}.")])
        if verdict.status is Status.MISMATCH and verdict.checks_passed:
            baseline = context.cached(problem, f"baseline {seed}", lambda: _baseline(problem, context, reference))
            verdict = replace(verdict, baseline=baseline)
        return replace(verdict, checks_total=verdict.checks_total or reference.checks)

    def verilog_test(self, problem: Problem, context: GradingContext) -> tuple[Test, Limits]:
        reference = reference_run(problem, context)
        return reference.test, reference.limits

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        named = {name for dut in dut_instances(problem, context) for name in (dut.module, *dut.names)}
        return super().required_names(problem, context) | named

    def waveform(self, problem: Problem, submission: Design, verdict: Verdict, context: GradingContext) -> bytes | None:
        test, limits = self.verilog_test(problem, context)
        dumping = replace(test, text=test.text + _DUMP, tops=(*test.tops, "rtlgym_dump"), writes=[WAVEFORM])
        run = simulate(problem, submission, context, replace(dumping, for_two_states=None), limits)
        return None if isinstance(run, Verdict) else run.written[WAVEFORM] or None


def _in_fallback(problem: Problem, design: Design, context: GradingContext, verdict: Verdict, seed: int) -> Verdict:
    """A testbench may work in Icarus alone. A design that needs the fallback is then compared with the reference."""
    fallback = context.with_simulator(str(verdict.simulator))
    if reference_run(problem, fallback, seed).report:
        return verdict
    trial = Trial(further=True, seed=seed, outputs=checked_outputs(problem, context))
    if (
        not is_comparable(problem, context, trial)
        or not (compared := compare(problem, design, context, trial)).compiled
    ):
        return verdict
    return introduced(compared, "Icarus cannot run the design, nor Verilator the testbench. Beside the reference")


def _baseline(problem: Problem, context: GradingContext, reference: ReferenceRun) -> int:
    """What doing nothing passes. Where nothing gives the ports, no stub compiles and this is 0."""
    answers = [problem.unchanged, *(context.parse(stub_files, problem, bit) for bit in "01")]
    designs = [admit_design(problem, files, context) for files in answers if files]
    verdicts = (testbench_verdict(problem, design, context, reference) for design in designs if not design.refusal)
    return max((verdict.checks_passed for verdict in verdicts), default=0)


CHECK = TestbenchCheck()

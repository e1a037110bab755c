"""The problem's own testbench judges, through a channel that the design cannot write to."""

import re
from dataclasses import dataclass, replace

from rtlgym.formats.native import EXPECTED
from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import DesignCheck, admit_design, reference_design
from rtlgym.grading.checks.testbench.channel import with_own_channel
from rtlgym.grading.checks.testbench.report import Report, expected_files, read_report, written_files
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.simulation import (
    REFERENCE_LIMITS,
    UNTIMED_LIMITS,
    WAVEFORM,
    Test,
    compile_without_design,
    simulate,
    wrong_ports,
)
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.dut_instances import DutInstance, find_dut_instances
from rtlgym.verilog.testbench import Testbench, read_testbench

_TIME_CAP_FACTOR = 100
_DUMP = f'\nmodule rtlgym_dump; initial begin $dumpfile("{WAVEFORM}"); $dumpvars; end endmodule\n'
# vvp says this as it loads, before anything runs. A design may call no such task.
_UNKNOWN_TASK = re.compile(r"\A\./rtlgym_test\.sv:\d+: Error: System task/function (\$\w+)\(\) is not defined")


@dataclass(frozen=True)
class _ReferenceRun:
    """The test, with what a run of the reference has shown."""

    test: Test
    limits: Limits = UNTIMED_LIMITS
    checks: int = 0
    endings: tuple[str | None, ...] = ("finish", "done")
    """Those that count as the testbench's own end."""
    time: int = 0

    def was_cut_short(self, report: Report) -> bool:
        """A watchdog can look like the test's own end. It comes later than the reference's, after fewer checks."""
        is_late = report.time > self.time and report.passed < self.checks and not report.failed
        return is_late or report.ending not in (*self.endings, "fatal")


class TestbenchCheck(DesignCheck):
    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` shifts the simulator's random numbers. With 0 they are its usual ones."""
        # Expected files were written under the usual ones.
        seed = 0 if expected_files(problem) else seed
        reference = _reference_run(problem, context, seed)
        verdict = _judge(problem, submission, context, reference)
        if verdict.status is Status.MISMATCH and verdict.checks_passed:
            baseline = context.cached(problem, f"baseline {seed}", lambda: _baseline(problem, context, reference))
            verdict = replace(verdict, baseline=baseline)
        return replace(verdict, checks_total=verdict.checks_total or reference.checks)

    def verilog_test(self, problem: Problem, context: GradingContext) -> tuple[Test, Limits]:
        reference = _reference_run(problem, context, 0)
        return reference.test, reference.limits

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        named = {name for dut in dut_instances(problem, context) for name in (dut.module, *dut.names)}
        return super().required_names(problem, context) | named

    def waveform(self, problem: Problem, submission: Design, verdict: Verdict, context: GradingContext) -> bytes | None:
        test, limits = self.verilog_test(problem, context)
        dumping = replace(test, text=test.text + _DUMP, tops=(*test.tops, "rtlgym_dump"), writes=[WAVEFORM])
        run = simulate(problem, [submission], context, dumping, limits)
        return None if isinstance(run, Verdict) else run.written[WAVEFORM] or None


def _judge(problem: Problem, design: Design, context: GradingContext, reference: _ReferenceRun) -> Verdict:
    if faults := _turned_ports(problem, design, context) + _prying_ports(problem, design, context):
        return wrong_ports(problem, design, context, faults)
    run = simulate(problem, [design], context, reference.test, reference.limits)
    if isinstance(run, Verdict):
        if unknown := _UNKNOWN_TASK.search(run.messages):
            raise BrokenProblem(f"its testbench calls {unknown[1]}, which Icarus does not have")
        # A reference that passes shows that the testbench compiles.
        if run.stage is Stage.PORTS and not reference.checks:
            _check_compiles(problem, design.library, context, reference.test)
        return run
    report = read_report(problem, run)
    if report.ending == "capped":
        feedback = f"The test was still waiting for the design after {_TIME_CAP_FACTOR} times the reference's time."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback)
    verdict = Verdict(Status.MISMATCH, Stage.TEST, "", checks_passed=report.passed, messages=report.output[-2000:])
    total = max(report.passed + max(report.failed, 1), reference.checks)
    failures = f"{report.failed} of {total} checks failed. {report.first_failure[:300]}" if report.failed else ""
    if reference.was_cut_short(report):
        # Or a design could stall the test before the checks that it would fail, or before a summary turns bad.
        feedback = f"The test did not reach its end. It may be waiting for an output that never comes. {failures}"
        return replace(verdict, feedback=feedback.strip(), checks_passed=0, checks_total=total)
    if failures:
        feedback = failures
    elif not report.passed:
        feedback = "The testbench printed no line that starts with PASS or FAIL."
    else:
        feedback = f"All {report.passed} checks passed." if report.passed > 1 else "The testbench passed."
        return replace(verdict, status=Status.PASSED, feedback=feedback, checks_total=report.passed)
    return replace(verdict, feedback=feedback, checks_total=total)


def dut_instances(problem: Problem, context: GradingContext) -> list[DutInstance]:
    return context.cached(
        problem, "sockets", lambda: context.parse(find_dut_instances, _testbench(problem, context).text)
    )


def _testbench(problem: Problem, context: GradingContext) -> Testbench:
    testbench = context.parse(read_testbench, problem.hidden[TESTBENCH], {**problem.context, **problem.hidden})
    if testbench.error:
        raise BrokenProblem(f"its testbench cannot be read: {testbench.error}")
    return testbench


def _turned_ports(problem: Problem, design: Design, context: GradingContext) -> list[str]:
    """Inputs that are declared the other way, so that the design could drive them."""
    reference = reference_design(problem, context).modules if problem.reference else {}
    return [
        f"the testbench drives `{port}`, so it must be an input"
        for dut in dut_instances(problem, context)
        for index, (port, direction) in enumerate(design.modules.get(dut.module, {}).items())
        if {port, index} & dut.driven
        and direction != "input"
        and direction != reference.get(dut.module, {}).get(port, "inout" if dut.has_bus else "input")
    ]


def _prying_ports(problem: Problem, design: Design, context: GradingContext) -> list[str]:
    """Ports that the reference lacks, and that `.*` would join to the testbench's own variables."""
    reference = reference_design(problem, context).modules if problem.reference else {}
    return [
        f"the problem has no port `{port}`"
        for dut in dut_instances(problem, context)
        # The wrappers of our own repairs offer optional ports, and hold nothing else.
        if dut.module in reference and not dut.instance.startswith("rtlgym_")
        for port in design.modules.get(dut.module, {})
        if port in dut.driven - dut.names and port not in reference[dut.module]
    ]


def _check_compiles(problem: Problem, library: str, context: GradingContext, test: Test) -> None:
    """The control for a design that does not fit: the testbench, compiled with no design at all."""
    errors = context.cached(problem, "control", lambda: compile_without_design(library, context, test))
    # Without the design, a name of it or of something in it cannot be found.
    names = [form.format(dut.instance) for dut in dut_instances(problem, context) for form in ("{}.", "`{}'")]
    if errors and not any(name in errors for name in names):
        raise BrokenProblem(f"its testbench does not compile: {errors[:300]}")


def _reference_run(problem: Problem, context: GradingContext, seed: int) -> _ReferenceRun:
    return context.cached(problem, f"setting {seed}", lambda: _run_reference(problem, context, seed))


def _run_reference(problem: Problem, context: GradingContext, seed: int) -> _ReferenceRun:
    testbench = _testbench(problem, context)
    testbench = replace(testbench, text=context.parse(with_own_channel, testbench.text))
    reference = _ReferenceRun(_test(problem, testbench, None, seed))
    if not problem.reference or reference_design(problem, context).refusal:
        return reference
    # A reference that fails is for the audit to report. The testbench still judges.
    run = simulate(problem, [reference_design(problem, context)], context, reference.test, REFERENCE_LIMITS)
    if isinstance(run, Verdict) or (report := read_report(problem, run)).failed or not report.passed:
        return reference
    time_cap = _TIME_CAP_FACTOR * (report.time + 100) if report.ending in ("finish", "timeout") else None
    test = _test(problem, testbench, time_cap, seed)
    return _ReferenceRun(test, run.limits, report.passed, (*reference.endings, report.ending), report.time)


def _test(problem: Problem, testbench: Testbench, time_cap: int | None, seed: int) -> Test:
    text = f"{testbench.timescale} {testbench.text}{render('checks/testbench/log.sv', time_cap=time_cap, seed=seed)}"
    reads = {name: content for name, content in problem.hidden.items() if not name.endswith(EXPECTED)}
    return Test(text, (*testbench.tops, "rtlgym_log"), reads, written_files(problem))


def _baseline(problem: Problem, context: GradingContext, reference: _ReferenceRun) -> int:
    """What doing nothing passes. Where nothing gives the ports, no stub compiles and this is 0."""
    answers = [problem.unchanged, *(context.parse(stub_files, problem, bit) for bit in "01")]
    designs = [admit_design(problem, files, context) for files in answers if files]
    return max((_judge(problem, d, context, reference).checks_passed for d in designs if not d.refusal), default=0)


CHECK = TestbenchCheck()

"""From a design's run under a testbench to a verdict."""

import re
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.testbench.ports import dut_instances, port_faults
from rtlgym.grading.checks.testbench.reference_run import TIME_CAP_FACTOR, ReferenceRun
from rtlgym.grading.checks.testbench.report import Report, read_report
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.compilation import MESSAGE_CHARS, diagnostics_of, errors_in, write_sources, wrong_ports
from rtlgym.grading.simulators.simulation import TEST_FILE, Test, simulate
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict

# vvp says this as it loads, before anything runs. A design may call no such task.
_UNKNOWN_TASK = re.compile(r"\A\./rtlgym_test\.sv:\d+: Error: System task/function (\$\w+)\(\) is not defined")


def testbench_verdict(problem: Problem, design: Design, context: GradingContext, reference: ReferenceRun) -> Verdict:
    if faults := port_faults(problem, design, context):
        return wrong_ports(problem, design, context, faults)
    run = simulate(problem, design, context, reference.test, reference.limits)
    if isinstance(run, Verdict):
        if unknown := _UNKNOWN_TASK.search(run.messages):
            raise BrokenProblem(f"its testbench calls {unknown[1]}, which Icarus does not have")
        # A reference that passes shows that the testbench compiles.
        if run.stage is Stage.PORTS and not reference.report:
            context.cached(problem, "control", lambda: _check_compiles(problem, design, context, reference.test))
        return run
    reports = [read_report(problem, files, reference.report) for files in (run.written, *run.rewritten)]
    verdicts = [_verdict(report, reference.report) for report in reports]
    return replace(next((verdict for verdict in verdicts if not verdict.passed), verdicts[0]), simulator=run.simulator)


def _verdict(report: Report, reference: Report | None) -> Verdict:
    if report.ending == "capped":
        feedback = f"The test was still waiting for the design after {TIME_CAP_FACTOR} times the reference's time."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback)
    total = max(report.passed + max(report.failed, 1), reference.passed if reference else 0)
    messages = report.output[-MESSAGE_CHARS:]
    verdict = Verdict(
        Status.MISMATCH, Stage.TEST, "", checks_passed=report.passed, checks_total=total, messages=messages
    )
    failures = f"{report.failed} of {total} checks failed. {report.first_failure[:300]}" if report.failed else ""
    if _was_cut_short(report, reference):
        # Or a design could stall the test before the checks that it would fail, or before a summary turns bad.
        feedback = f"The test did not reach its end. It may be waiting for an output that never comes. {failures}"
        return replace(verdict, feedback=feedback.strip(), checks_passed=0)
    if reference and any(lasted and site not in reference.unknown for site, lasted in report.unknown.items()):
        feedback = f"An output is x or z where the testbench checks it. {failures}"
        return replace(verdict, feedback=feedback.strip(), checks_passed=report.passed if failures else 0)
    if failures:
        return replace(verdict, feedback=failures)
    if not report.passed:
        return replace(verdict, feedback="The testbench printed no line that starts with PASS or FAIL.")
    if reference and 2 * report.passed < reference.passed:
        feedback = f"The testbench could make only {report.passed} of its {reference.passed} checks."
        return replace(verdict, feedback=f"{feedback} An output that announces a result comes too seldom.")
    feedback = f"All {report.passed} checks passed." if report.passed > 1 else "The testbench passed."
    return replace(verdict, status=Status.PASSED, feedback=feedback, checks_total=report.passed)


def _was_cut_short(report: Report, reference: Report | None) -> bool:
    """A watchdog can look like the test's own end. It comes later than the reference's, after fewer checks."""
    if reference is None:
        return report.ending not in ("finish", "done", "fatal")
    is_late = report.time > reference.time and report.passed < reference.passed and not report.failed
    return is_late or report.ending not in ("finish", "done", "fatal", reference.ending)


def _check_compiles(problem: Problem, design: Design, context: GradingContext, test: Test) -> None:
    """The control for a design that does not fit: the testbench, compiled with no design at all."""
    files = {TEST_FILE: test.text, **design.library}
    with context.sandbox.job(context.simulator.folders()) as job:
        build = Build(write_sources(job, files, context), test.tops, allows_missing_modules=True)
        compiled = context.simulator.compile(job, build)
    if compiled.ok or not errors_in(files, test.tops, context, partial=True):
        return
    errors = "\n".join(f"line {error.line}: {error.message}" for error in diagnostics_of(compiled))
    # Without the design, a name of it or of something in it cannot be found.
    names = [form.format(dut.instance) for dut in dut_instances(problem, context) for form in ("{}.", "`{}'")]
    if not any(name in errors for name in names):
        raise BrokenProblem(f"its testbench does not compile: {errors[:300]}")

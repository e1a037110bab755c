"""The `testbench` check: the problem's own testbench judges, through a channel that the design cannot write to."""

import re
from dataclasses import dataclass, replace

from rtlgym.formats.native import EXPECTED
from rtlgym.grading.bench import Bench, BrokenProblem
from rtlgym.grading.design import Design
from rtlgym.grading.render import render
from rtlgym.grading.simulation import (
    REFERENCE_LIMITS,
    UNTIMED_LIMITS,
    Test,
    compile_without_design,
    simulate,
    wrong_ports,
)
from rtlgym.grading.testbench_report import Report, expected_files, read_report, written_files
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.sockets import Socket, find_sockets
from rtlgym.verilog.stubs import stub_files
from rtlgym.verilog.testbench import Testbench, read_testbench, with_own_channel

_TIME_CAP_FACTOR = 100
# vvp says this as it loads, before anything runs. A design may call no such task.
_UNKNOWN_TASK = re.compile(r"\A\./rtlgym_test\.sv:\d+: Error: System task/function (\$\w+)\(\) is not defined")


@dataclass(frozen=True)
class _Setting:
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


def judge(problem: Problem, design: Design, bench: Bench, seed: int = 0) -> Verdict:
    """`seed` shifts the simulator's random numbers. With 0 they are its usual ones."""
    # Expected files were written under the usual ones.
    seed = 0 if expected_files(problem) else seed
    setting = _setting(problem, bench, seed)
    verdict = _judge(problem, design, bench, setting)
    if verdict.status is Status.MISMATCH and verdict.checks_passed:
        baseline = bench.once(problem, f"baseline {seed}", lambda: _baseline(problem, bench, setting))
        verdict = replace(verdict, baseline=baseline)
    return replace(verdict, checks_total=verdict.checks_total or setting.checks)


def plain_test(problem: Problem, bench: Bench) -> tuple[Test, Limits]:
    """The test as `judge` runs it, and its caps."""
    setting = _setting(problem, bench, 0)
    return setting.test, setting.limits


def _judge(problem: Problem, design: Design, bench: Bench, setting: _Setting) -> Verdict:
    if faults := _turned_ports(problem, design, bench) + _prying_ports(problem, design, bench):
        return wrong_ports(problem, design, bench, faults)
    run = simulate(problem, design, bench, setting.test, setting.limits)
    if isinstance(run, Verdict):
        if unknown := _UNKNOWN_TASK.search(run.messages):
            raise BrokenProblem(f"its testbench calls {unknown[1]}, which Icarus does not have")
        # A reference that passes shows that the testbench compiles.
        if run.stage is Stage.PORTS and not setting.checks:
            _check_compiles(problem, bench, setting.test)
        return run
    report = read_report(problem, run)
    if report.ending == "capped":
        feedback = f"The test was still waiting for the design after {_TIME_CAP_FACTOR} times the reference's time."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback)
    verdict = Verdict(Status.MISMATCH, Stage.TEST, "", checks_passed=report.passed, messages=report.output[-2000:])
    total = max(report.passed + max(report.failed, 1), setting.checks)
    failures = f"{report.failed} of {total} checks failed. {report.first_failure[:300]}" if report.failed else ""
    if setting.was_cut_short(report):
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


def sockets(problem: Problem, bench: Bench) -> list[Socket]:
    return bench.once(problem, "sockets", lambda: bench.read(find_sockets, _testbench(problem, bench).text))


def _testbench(problem: Problem, bench: Bench) -> Testbench:
    testbench = bench.read(read_testbench, problem.hidden[TESTBENCH], {**problem.context, **problem.hidden})
    if testbench.error:
        raise BrokenProblem(f"its testbench cannot be read: {testbench.error}")
    return testbench


def _turned_ports(problem: Problem, design: Design, bench: Bench) -> list[str]:
    """Inputs that are declared the other way, so that the design could drive them."""
    reference = bench.reference(problem).modules if problem.reference else {}
    return [
        f"the testbench drives `{port}`, so it must be an input"
        for socket in sockets(problem, bench)
        for index, (port, direction) in enumerate(design.modules.get(socket.module, {}).items())
        if {port, index} & socket.driven
        and direction != "input"
        and direction != reference.get(socket.module, {}).get(port, "inout" if socket.has_bus else "input")
    ]


def _prying_ports(problem: Problem, design: Design, bench: Bench) -> list[str]:
    """Ports that the reference lacks, and that `.*` would join to the testbench's own variables."""
    reference = bench.reference(problem).modules if problem.reference else {}
    return [
        f"the problem has no port `{port}`"
        for socket in sockets(problem, bench)
        # The wrappers of our own repairs offer optional ports, and hold nothing else.
        if socket.module in reference and not socket.instance.startswith("rtlgym_")
        for port in design.modules.get(socket.module, {})
        if port in socket.driven - socket.names and port not in reference[socket.module]
    ]


def _check_compiles(problem: Problem, bench: Bench, test: Test) -> None:
    """The control for a design that does not fit: the testbench, compiled with no design at all."""
    errors = bench.once(problem, "control", lambda: compile_without_design(problem, bench, test))
    # Without the design, a name of it or of something in it cannot be found.
    names = [form.format(socket.instance) for socket in sockets(problem, bench) for form in ("{}.", "`{}'")]
    if errors and not any(name in errors for name in names):
        raise BrokenProblem(f"its testbench does not compile: {errors[:300]}")


def _setting(problem: Problem, bench: Bench, seed: int) -> _Setting:
    return bench.once(problem, f"setting {seed}", lambda: _run_reference(problem, bench, seed))


def _run_reference(problem: Problem, bench: Bench, seed: int) -> _Setting:
    testbench = _testbench(problem, bench)
    testbench = replace(testbench, text=bench.read(with_own_channel, testbench.text))
    setting = _Setting(_test(problem, testbench, None, seed))
    if not problem.reference or bench.reference(problem).refusal:
        return setting
    # A reference that fails is for the audit to report. The testbench still judges.
    run = simulate(problem, bench.reference(problem), bench, setting.test, REFERENCE_LIMITS)
    if isinstance(run, Verdict) or (report := read_report(problem, run)).failed or not report.passed:
        return setting
    time_cap = _TIME_CAP_FACTOR * (report.time + 100) if report.ending in ("finish", "timeout") else None
    test = _test(problem, testbench, time_cap, seed)
    return _Setting(test, run.limits, report.passed, (*setting.endings, report.ending), report.time)


def _test(problem: Problem, testbench: Testbench, time_cap: int | None, seed: int) -> Test:
    text = f"{testbench.timescale} {testbench.text}{render('log', time_cap=time_cap, seed=seed)}"
    reads = {name: content for name, content in problem.hidden.items() if not name.endswith(EXPECTED)}
    return Test(text, (*testbench.tops, "rtlgym_log"), reads, written_files(problem))


def _baseline(problem: Problem, bench: Bench, setting: _Setting) -> int:
    """What doing nothing passes. Where nothing gives the ports, no stub compiles and this is 0."""
    answers = [problem.unchanged, *(bench.read(stub_files, problem, bit) for bit in "01")]
    designs = [bench.admit_files(problem, files) for files in answers if files]
    return max((_judge(problem, d, bench, setting).checks_passed for d in designs if not d.refusal), default=0)

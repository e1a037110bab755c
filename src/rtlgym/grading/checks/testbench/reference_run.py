"""The testbench as it is simulated, and what a run of the reference under it shows."""

import re
from dataclasses import dataclass, replace

from rtlgym.formats.native import EXPECTED
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.testbench.channel import with_own_channel
from rtlgym.grading.checks.testbench.conditions import with_watched_conditions
from rtlgym.grading.checks.testbench.ports import testbench_of
from rtlgym.grading.checks.testbench.report import Report, read_report, written_files
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.simulation import REFERENCE_LIMITS, UNTIMED_LIMITS, Test, simulate
from rtlgym.problem import Problem
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Verdict

TIME_CAP_FACTOR = 100

_Z_LITERAL = re.compile(r"'s?[boh]? ?[\da-fx_]*z", re.IGNORECASE)


@dataclass(frozen=True)
class ReferenceRun:
    test: Test
    limits: Limits = UNTIMED_LIMITS
    report: Report | None = None
    """None unless there is a reference, and it passes."""

    @property
    def checks(self) -> int:
        return self.report.passed if self.report else 0


def reference_run(problem: Problem, context: GradingContext, seed: int = 0) -> ReferenceRun:
    return context.cached(problem, f"testbench run {seed}", lambda: _run_reference(problem, context, seed))


def _run_reference(problem: Problem, context: GradingContext, seed: int) -> ReferenceRun:
    untimed = ReferenceRun(_test(problem, context, seed, time_cap=None))
    if not problem.reference or reference_design(problem, context).refusal:
        return untimed
    # A reference that fails is for the audit to report. The testbench still judges.
    run = simulate(problem, reference_design(problem, context), context, untimed.test, REFERENCE_LIMITS)
    if isinstance(run, Verdict) or (report := read_report(problem, run.written)).failed or not report.passed:
        return untimed
    time_cap = TIME_CAP_FACTOR * (report.time + 100) if report.ending in ("finish", "timeout") else None
    return ReferenceRun(_test(problem, context, seed, time_cap), run.limits, report)


def _test(problem: Problem, context: GradingContext, seed: int, time_cap: int | None) -> Test:
    testbench = testbench_of(problem, context)
    routed = context.parse(with_own_channel, testbench.text)
    reads = {name: content for name, content in problem.hidden.items() if not name.endswith(EXPECTED)}
    texts = [testbench.text, *(reference_design(problem, context).files.values() if problem.reference else ())]
    expects_z = any(map(_Z_LITERAL.search, texts))

    def test(text: str, conditions: int) -> Test:
        log = render("checks/testbench/log.sv", time_cap=time_cap, seed=seed, conditions=conditions)
        tops = (*testbench.tops, "rtlgym_log")
        return Test(f"{testbench.timescale} {text}{log}", tops, reads, written_files(problem), expects_z=expects_z)

    if not problem.reference:
        return test(routed, 0)
    watched = context.parse(with_watched_conditions, routed)
    return replace(test(watched.text, watched.conditions), for_two_states=lambda: test(routed, 0))

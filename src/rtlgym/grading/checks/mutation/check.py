"""A written testbench must accept the reference and its rewrites, and earns a check for each mutant that it fails.

Each run has a folder and a process of its own, the same file names and the same seed. Only the design differs.
"""

import re
from collections import Counter
from dataclasses import replace

from rtlgym.grading.admission.design import Code, Design, unreadable
from rtlgym.grading.admission.scope import admission_scope
from rtlgym.grading.checks import Check
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.mutation.admission import WrittenTestbench, admit_testbench
from rtlgym.grading.checks.mutation.designs import design_problem, hidden_designs
from rtlgym.grading.checks.testbench.lines import new_errors
from rtlgym.grading.checks.testbench.report import Report, read_report, written_files
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.compilation import MESSAGE_CHARS
from rtlgym.grading.simulators.simulation import Run, Test, simulate, simulate_each
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.tools.limits import Limits
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.syntax import quote_line

_LIMITS = Limits(cpu_seconds=5)
_NATIVE = Problem("", "")
"""A written testbench reports by PASS and FAIL lines, whatever the problem's own does."""
_OPEN = "an output before the first reset, a don't-care, or an input that the specification rules out"


class MutationCheck(Check[WrittenTestbench]):
    def admit(self, problem: Problem, code: Code, context: GradingContext) -> WrittenTestbench:
        scope = context.cached(problem, "scope", lambda: context.parse(admission_scope, problem))
        try:
            return context.worker().call(admit_testbench, code if isinstance(code, str) else dict(code), scope)
        except WorkerFailed as error:
            return WrittenTestbench(refusal=unreadable(error))

    def judge(self, problem: Problem, submission: WrittenTestbench, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` shifts the simulator's random numbers, alike in all runs."""
        return replace(
            _judge(problem, submission, context, seed), checks_total=len(hidden_designs(problem, context).mutants)
        )

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        ports = reference_design(design_problem(problem), context).ports or ()
        return {str(problem.top), *(port.name for port in ports)}


def _judge(problem: Problem, testbench: WrittenTestbench, context: GradingContext, seed: int) -> Verdict:
    designs = hidden_designs(problem, context)
    # A cap on simulated time that came from the reference's run would set that run apart.
    text = testbench.text + render("checks/testbench/log.sv", time_cap=None, seed=seed)
    test = Test(f"{testbench.timescale}\n", (*testbench.tops, "rtlgym_log"), {}, written_files(_NATIVE))
    nameless = replace(problem, top=None)

    def with_testbench(design: Design) -> Design:
        # Among the design's files, the testbench is spared the simulator's gaps as a design is.
        return replace(design, files={**design.files, TESTBENCH: text}, ports=None)

    def report_of(run: Run | Verdict) -> Report | None:
        return None if isinstance(run, Verdict) else _with_errors(read_report(_NATIVE, run.written), report)

    run = simulate(nameless, with_testbench(designs.reference), context, test, _LIMITS)
    if isinstance(run, Verdict):
        return _did_not_run(run, testbench)
    report = read_report(_NATIVE, run.written)
    verdict = Verdict(Status.MISMATCH, Stage.TEST, "", messages=report.output[-MESSAGE_CHARS:], simulator=run.simulator)
    if not _accepts(report):
        return replace(verdict, feedback=_why_not_accepted(report))
    for rewrite in designs.rewrites:
        ended = report_of(simulate(nameless, with_testbench(rewrite), context, test, run.limits))
        if not (ended and _accepts(ended)):
            said = ended.first_failure[:300] if ended else "It does not reach its end."
            feedback = f"The testbench fails a correct design. It relies on what is left open: {_OPEN}. {said}"
            return replace(verdict, feedback=feedback.strip())
    limits = Limits(cpu_seconds=1 + 3 * run.cpu_seconds)
    missed, hung = Counter[str](), 0
    runs = simulate_each(nameless, [with_testbench(mutant.design) for mutant in designs.mutants], context, test, limits)
    for mutant, ended in zip(designs.mutants, map(report_of, runs), strict=True):
        if not (ended and _catches(ended, report)):
            missed[mutant.kind] += 1
            hung += not ended or (report.ending is not None and ended.ending is None)
    caught, total = len(designs.mutants) - missed.total(), len(designs.mutants)
    feedback = f"The testbench accepts the correct designs, and catches {caught} of {total} wrong ones."
    if missed:
        kinds = "; ".join(kind + f" ({count})" * (count > 1) for kind, count in missed.most_common())
        feedback += f" It misses: {kinds}." + f" On {hung} of them it does not reach its end." * bool(hung)
    status = Status.MISMATCH if missed else Status.PASSED
    return replace(verdict, status=status, feedback=feedback, checks_passed=caught)


def _with_errors(report: Report, on_reference: Report) -> Report:
    """`ERROR` lines are failures if the reference gets none. To compare the lines would be to do the checking."""
    errors = [] if new_errors(on_reference.lines, []) else new_errors(report.lines, [])
    return replace(report, failed=report.failed + len(errors))


def _accepts(report: Report) -> bool:
    return bool(report.passed) and not report.failed


def _catches(report: Report, on_reference: Report) -> bool:
    """It says FAIL, or ends without a PASS, or its watchdog ends it. To wait for ever is no report."""
    timed_out = report.ending == "timeout" != on_reference.ending
    return bool(report.failed) or timed_out or (report.ending is not None and not report.passed)


def _why_not_accepted(report: Report) -> str:
    if report.failed:
        return f"The testbench fails a correct design. {report.first_failure[:300]}".strip()
    return "On a correct design, the testbench prints no line that starts with PASS."


def _did_not_run(verdict: Verdict, testbench: WrittenTestbench) -> Verdict:
    """The tools' messages may quote the reference, so only those about the testbench are passed on."""
    if verdict.status is not Status.COMPILE_ERROR:
        cure = " A testbench must end with $finish." * (verdict.status is Status.RESOURCE_LIMIT)
        return replace(verdict, feedback=verdict.feedback + cure, messages="")
    errors = re.findall(rf"{re.escape(TESTBENCH)}:(\d+): *(?!warning| |:)(?:error: )?(.*)", verdict.messages)
    lines = [quote_line(testbench.files[TESTBENCH], int(line), message[:300]) for line, message in errors[:3]]
    feedback = "Compile error, " + ("\n".join(lines) or "in the design as the testbench instantiates it.")
    return replace(verdict, stage=Stage.SYNTAX, feedback=feedback, messages="\n".join(said for _, said in errors))


CHECK = MutationCheck()

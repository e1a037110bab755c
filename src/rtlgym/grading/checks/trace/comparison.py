"""Running a design in one trial, with no reference in sight, and comparing its trace with the reference's here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.trace.mismatch_text import describe
from rtlgym.grading.checks.trace.probe import trace_text
from rtlgym.grading.checks.trace.reference_run import ReferenceRun, Trial, reference_run
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.checks.trace.side_by_side import run_probe
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators.simulation import Run
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.ports import Port


def port_faults(expected: Sequence[Port], found: Sequence[Port] | None) -> list[str]:
    by_name = {port.name: port for port in found or ()}
    return [
        f"expected `{port}`, found {f'`{by_name[port.name]}`' if port.name in by_name else 'none'}"
        for port in expected
        if by_name.get(port.name) != port
    ]


def is_comparable(problem: Problem, context: GradingContext, trial: Trial) -> bool:
    """A further trial that the reference itself cannot run says nothing about a design."""
    with suppress(BrokenProblem):
        reference_run(problem, context, trial)
        return True
    return False


def run_trial(problem: Problem, design: Design, context: GradingContext, trial: Trial) -> Run | Verdict:
    return run_against(problem, trial.subject(design), context, reference_run(problem, context, trial))


def run_against(problem: Problem, design: Design, context: GradingContext, expected: ReferenceRun) -> Run | Verdict:
    return run_probe(problem, design, context, expected.test, expected.limits, expected.trace)


def compare(problem: Problem, design: Design, context: GradingContext, trial: Trial) -> Verdict:
    return verdict_of(run_trial(problem, design, context, trial), reference_run(problem, context, trial).trace)


def verdict_of(run: Run | Verdict, expected: Trace) -> Verdict:
    verdict = (
        run if isinstance(run, Verdict) else replace(_compared(trace_text(run), expected), simulator=run.simulator)
    )
    return replace(verdict, checks_total=expected.checks, baseline=expected.baseline)


def _compared(actual: bytes, expected: Trace) -> Verdict:
    if len(actual) != expected.size:
        return Verdict(Status.MISMATCH, Stage.TEST, "The simulation did not run to its end.")
    wrong, mismatch = expected.compare(actual)
    if mismatch is None:
        feedback = f"All {expected.checks} samples match."
        return Verdict(Status.PASSED, Stage.TEST, feedback, checks_passed=expected.checks)
    first = f"The first is sample {mismatch.sample}{describe(mismatch)}"
    feedback = f"{wrong} of {expected.checks} samples are wrong. {first}"
    return Verdict(Status.MISMATCH, Stage.TEST, feedback, checks_passed=expected.checks - wrong, mismatch=mismatch)

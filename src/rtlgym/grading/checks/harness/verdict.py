"""From the record of a run to a verdict."""

from collections.abc import Callable
from dataclasses import replace

from rtlgym.grading.checks.harness.faults import MESSAGE_CHARS, outright_failure, shortened
from rtlgym.grading.checks.harness.record import Case, Record
from rtlgym.verdict import Stage, Status, Verdict


def verdict_of(record: Record, control_run: Callable[[], Record]) -> Verdict:
    """`control_run` gives the control run, which is needed only for a design that compiles and does not pass."""
    if verdict := outright_failure(record):
        return replace(verdict, checks_total=control_run().checks[1]) if verdict.status is Status.MISMATCH else verdict
    passed, total = record.checks
    failed = [case for case in record.cases if case.failed]
    if passed and not failed:
        return Verdict(
            Status.PASSED, Stage.TEST, f"All {total} checks passed.", checks_passed=total, checks_total=total
        )
    control = control_run()
    if fault := _harness_fault(failed, control):
        return Verdict(Status.ERROR, Stage.EXTRACT, f"The harness fails whatever the design: {shortened(fault)}")
    total = max(total, control.checks[1])
    if not total:
        return Verdict(Status.ERROR, Stage.EXTRACT, "The harness runs no test, whatever the design.")
    passed = min(passed, total - 1)
    causes = list(dict.fromkeys(cause for case in failed for cause in _causes(case))) or ["No test ran."]
    return Verdict(
        Status.MISMATCH,
        Stage.TEST,
        f"{passed} of {total} checks passed. {shortened(causes[0], lines=4)}",
        checks_passed=passed,
        checks_total=total,
        messages="\n".join(causes)[:MESSAGE_CHARS],
    )


def _harness_fault(failed: list[Case], control: Record) -> str | None:
    without_design = {(case.service, case.early_fault) for case in control.cases if case.early_fault}
    return next((case.early_fault for case in failed if (case.service, case.early_fault) in without_design), None)


def _causes(case: Case) -> list[str]:
    tests = [f"{event.name} failed: {event.message}" for event in case.all("test") if not event.passed]
    tools = [
        f"{'Lint' if call.name == 'verilator' else 'Synthesis'} failed: {_findings(call.message)}"
        for call in case.calls("verilator", "yosys")
        if call.code
    ]
    others = [f"{case.name or case.service} failed: {event.message}" for event in case.all("unready", "failure")]
    return tests or tools or others or ["The simulation ended before its tests did."]


def _findings(log: str) -> str:
    return "\n".join(line for line in log.splitlines() if line.startswith("%") or "ERROR" in line) or log

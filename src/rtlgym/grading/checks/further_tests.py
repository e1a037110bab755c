"""A design that only fits its test must fail, so one that passes meets further tests. This joins their verdicts."""

from collections.abc import Iterable
from dataclasses import replace

from rtlgym.verdict import Stage, Status, Verdict


def after_further_tests(passed: Verdict, further: Iterable[Verdict]) -> Verdict:
    """`passed`, or else the first of `further` that fails, with the checks of both counted."""
    failed = next((verdict for verdict in further if not verdict.passed), None)
    if failed is None:
        return passed
    # A failure that counts no checks of its own shows that the first test's were worth nothing.
    earned = passed.checks_passed + failed.checks_passed if failed.checks_total else 0
    return replace(
        failed,
        status=Status.RESOURCE_LIMIT if failed.status is Status.RESOURCE_LIMIT else Status.MISMATCH,
        stage=Stage.TEST,
        checks_passed=earned,
        checks_total=passed.checks_total + failed.checks_total,
        baseline=passed.baseline + failed.baseline,
        simulator=failed.simulator or passed.simulator,
    )


def introduced(verdict: Verdict, words: str) -> Verdict:
    """`verdict`, with feedback that says which test it is of."""
    return replace(verdict, feedback=f"{words}: {verdict.feedback}")


def failure(feedback: str, checks: int = 0) -> Verdict:
    return Verdict(Status.MISMATCH, Stage.TEST, feedback, checks_total=checks)

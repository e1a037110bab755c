"""The questions that the audit puts only to a repository's module."""

from rtlgym.grading.checks.own_tests import MADE, skipped_tests, tests_of
from rtlgym.grading.checks.trace.module.check import recordings
from rtlgym.grading.checks.trace.module.kept import kept_test
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem

_ENOUGH_TO_TELL = 6
_LEAST_SHARE = 0.5


def module_findings(problem: Problem, context: GradingContext) -> dict[str, str]:
    """The reference must have passed."""
    skipped = {name: why for name, why in skipped_tests(problem, context).items() if name != MADE}
    found = {"own-test-skipped": " ".join(f"{name}: {why}" for name, why in skipped.items())} if skipped else {}
    tests = tests_of(problem, context)
    # A test of the team's own may see what the made one cannot.
    if len(tests) == 1 and tests[0].module_test and (why := _unobserved(tests[0], context)):
        found["unobserved"] = why
    return found


def _unobserved(problem: Problem, context: GradingContext) -> str | None:
    kept, runs = kept_test(problem, context), recordings(problem, context)
    outputs = {port.name for port in runs[0].bench.outputs}
    never = outputs - {name for recording in runs for name in recording.run.trace.compared_outputs()}
    if len(never) > _LEAST_SHARE * len(outputs):
        return f"The test never sees {', '.join(sorted(never)[:8])}: they stay x, or are never valid."
    if kept.mutants >= _ENOUGH_TO_TELL and kept.caught < _LEAST_SHARE * kept.mutants:
        return f"Even when strengthened, the test catches only {kept.caught} of {kept.mutants} mutants."
    if kept.branches >= _ENOUGH_TO_TELL and kept.reached < _LEAST_SHARE * kept.branches:
        return f"Even when strengthened, the test runs only {kept.reached} of {kept.branches} branches."
    return None

"""A repository's module is judged by the made test and by the repository's own, where the reference passes them."""

from dataclasses import replace

from rtlgym.errors import SetupError
from rtlgym.grading.checks import check_of
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.problem import CheckKind, Problem

MADE = "the made test"
_FIRST = "its testbench"


def tests_of(problem: Problem, context: GradingContext) -> list[Problem]:
    """A problem for each test that an answer must pass."""
    tests = _candidates(problem)
    skipped = skipped_tests(problem, context)
    return [test for name, test in tests.items() if name not in skipped] or [tests[MADE]]


def skipped_tests(problem: Problem, context: GradingContext) -> dict[str, str]:
    """Why the reference does not pass each, by name."""
    tests = _candidates(problem)
    if len(tests) == 1:
        return {}
    return context.cached(
        problem, "skipped tests", lambda: {name: why for name, test in tests.items() if (why := _fault(test, context))}
    )


def _candidates(problem: Problem) -> dict[str, Problem]:
    module = problem.module_test
    if module is None or problem.check not in (CheckKind.TRACE, CheckKind.TESTBENCH):
        return {MADE: problem}
    if problem.check is CheckKind.TRACE and not module.own_tests:
        return {MADE: problem}
    plain = replace(problem, module_test=None, parameter_values=())
    tests = {_FIRST: plain} if problem.check is CheckKind.TESTBENCH else {}
    made = replace(module, own_tests=())
    tests[MADE] = replace(problem, check=CheckKind.TRACE, hidden={}, pass_pattern=None, module_test=made)
    for test in module.own_tests:
        tests[test.name] = replace(
            plain, check=CheckKind(test.check), hidden=test.hidden, pass_pattern=test.pass_pattern
        )
    return tests


def _fault(test: Problem, context: GradingContext) -> str | None:
    check = check_of(test.check)
    try:
        reference = check.admit(test, test.reference, context)
        verdict = reference.refusal or check.judge(test, reference, context)
    except (BrokenProblem, SetupError) as error:
        return str(error)
    return None if verdict.passed else f"the reference fails it. {verdict.feedback}"

"""CVDP's rule: an answer passes if every service of its harness exits 0."""

from collections.abc import Mapping

from rtlgym.grading.checks.harness import compose
from rtlgym.grading.checks.harness.check import runner_for
from rtlgym.grading.checks.harness.faults import MESSAGE_CHARS, cap_met, outright_failure
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict


def judge(problem: Problem, files: Mapping[str, str], context: GradingContext, seed: int) -> Verdict:
    # CVDP makes each target file, even one that the reply leaves out.
    files = {name: problem.context.get(name, "") for name in problem.targets} | dict(files)
    if context.docker:
        return compose.run_services(problem, files)
    runner = runner_for(problem, context)
    record = runner.official_run(files, seed)
    total = len(runner.harness.services)
    passed = sum(outcome.ok for outcome in record.outcomes.values())
    if passed == total:
        # A harness may take no notice that we ended a simulation which would have run into CVDP's time limit.
        feedback = f"All {total} services exited 0."
        return cap_met(record) or Verdict(Status.PASSED, Stage.TEST, feedback, checks_passed=total, checks_total=total)
    name, outcome = next((name, outcome) for name, outcome in record.outcomes.items() if not outcome.ok)
    return outright_failure(record) or Verdict(
        Status.MISMATCH,
        Stage.TEST,
        f"The service {name} exited with status {outcome.code}.",
        checks_passed=passed,
        checks_total=total,
        messages=outcome.output[-MESSAGE_CHARS:],
    )

"""The check of the `official` protocol. None of our rules for a design applies, so only the sandbox holds it."""

from dataclasses import replace

from rtlgym.errors import InputError
from rtlgym.grading.admission.design import Code, Submission, unreadable
from rtlgym.grading.checks import Check, check_of
from rtlgym.grading.checks.official import cvdp_rule
from rtlgym.grading.checks.official.icarus_rules import ICARUS_RULES
from rtlgym.grading.checks.official.reply_files import reply_files
from rtlgym.grading.context import GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.problem import CheckKind, Problem
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Stage, Status, Verdict


class OfficialCheck(Check[Submission]):
    def prepare(self, problem: Problem, context: GradingContext) -> None:
        if problem.official is None:
            raise InputError(_no_official_test(problem))
        if problem.check is CheckKind.HARNESS:
            check_of(problem.check).prepare(problem, context)

    def admit(self, problem: Problem, code: Code, context: GradingContext) -> Submission:
        if problem.official is None:
            return Submission(refusal=Verdict(Status.UNSUPPORTED, Stage.EXTRACT, _no_official_test(problem)))
        code = code if isinstance(code, str) else dict(code)
        try:
            return context.worker().call(reply_files, code, problem.targets, problem.top, problem.header)
        except WorkerFailed as error:
            return Submission(refusal=unreadable(error))

    def judge(self, problem: Problem, submission: Submission, context: GradingContext, seed: int = 0) -> Verdict:
        assert problem.official is not None
        if problem.check is CheckKind.HARNESS:
            verdict = cvdp_rule.judge(problem, submission.files, context, seed)
        else:
            [answer] = submission.files.values()
            verdict = ICARUS_RULES[problem.official.rule].judge(answer, problem.official.files, context)
        return replace(verdict, simulator=SimulatorName.ICARUS)

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        return check_of(problem.check).required_names(problem, context)


def _no_official_test(problem: Problem) -> str:
    return (
        f"{problem.id} has no official test, since it is from no benchmark whose own test runs on open tools. "
        "Leave out --protocol official."
    )


CHECK = OfficialCheck()

"""From a problem's answers to their verdicts, on the calling thread: admission, the cache, the tests and analysis."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Any

from rtlgym.errors import SetupError
from rtlgym.grading.admission.design import Code, Design, Submission, refused
from rtlgym.grading.analysis import analyse as analysis
from rtlgym.grading.checks import Check, check_of
from rtlgym.grading.checks.design_check import design_check
from rtlgym.grading.checks.official.check import CHECK as OFFICIAL
from rtlgym.grading.checks.own_tests import tests_of
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import GraderSettings, Protocol
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict

MAX_REPLY_CHARS = 1_000_000

_NOT_THE_ANSWERS_FAULT = (BrokenProblem, SetupError, OSError)


def check_under(settings: GraderSettings, problem: Problem) -> Check[Any]:
    return OFFICIAL if settings.protocol == Protocol.OFFICIAL else check_of(problem.check)


@dataclass(frozen=True)
class Judge:
    settings: GraderSettings
    context: GradingContext
    versions: dict[str, str]
    seed: int
    analysed: bool
    """Whether the settings' analyses are added to a verdict."""

    def verdicts(self, problem: Problem, answers: Sequence[Code]) -> list[Verdict]:
        if problem.unsupported:
            return [Verdict(Status.UNSUPPORTED, Stage.EXTRACT, problem.unsupported)] * len(answers)
        try:
            first, *others = tests_of(problem, self.context)
        except _NOT_THE_ANSWERS_FAULT as error:
            return [_error(error)] * len(answers)
        verdicts = self._under(first, answers)
        for test in others:
            passed = [index for index, verdict in enumerate(verdicts) if verdict.passed]
            later = replace(self, analysed=False)._under(test, [answers[index] for index in passed])
            for index, verdict in zip(passed, later, strict=True):
                verdicts[index] = verdicts[index] if verdict.passed else verdict
        return verdicts

    def _under(self, test: Problem, answers: Sequence[Code]) -> list[Verdict]:
        """An `error` is tried once more, alone."""
        submissions: dict[int, Submission] = {}
        for index, answer in enumerate(answers if len(answers) > 1 else ()):
            with suppress(*_NOT_THE_ANSWERS_FAULT):
                submissions[index] = self._admit(test, answer)
        designs = [s for s in submissions.values() if isinstance(s, Design) and not s.refusal]
        cache = self.context.cache
        unknown = [d for d in designs if not (cache and cache.has([self._facts(test, d), self.versions]))]
        together = replace(self, context=self.context.with_group(unknown))
        verdicts = [together._attempt(test, answer, submissions.get(index)) for index, answer in enumerate(answers)]
        return [
            self._attempt(test, answer, None) if verdict.status is Status.ERROR else verdict
            for answer, verdict in zip(answers, verdicts, strict=True)
        ]

    def _admit(self, test: Problem, answer: Code) -> Submission:
        if isinstance(answer, str) and len(answer) > MAX_REPLY_CHARS:
            feedback = f"The reply has {len(answer):,} characters; the limit is {MAX_REPLY_CHARS:,}."
            return refused(Status.RESOURCE_LIMIT, Stage.EXTRACT, feedback)
        submission: Submission = check_under(self.settings, test).admit(test, answer, self.context)
        return submission

    def _attempt(self, test: Problem, answer: Code, submission: Submission | None) -> Verdict:
        try:
            submission = submission or self._admit(test, answer)
            facts = self._facts(test, submission)
            verdict = submission.refusal or self._cached(facts, partial(self._judge, test, submission))
            if self.analysed and isinstance(submission, Design) and analysis.applies(self.settings, verdict):
                verdict = self._analyse(test, answer, submission, verdict)
        except _NOT_THE_ANSWERS_FAULT as error:
            return _error(error)
        return replace(verdict, well_formed=submission.well_formed)

    def _judge(self, test: Problem, submission: Submission) -> Verdict:
        verdict = check_under(self.settings, test).judge(test, submission, self.context, self.seed)
        return replace(verdict, simulator=verdict.simulator or self.context.simulator.name)

    def _analyse(self, test: Problem, answer: Code, design: Design, verdict: Verdict) -> Verdict:
        view = design_check(test).admit_for_synthesis(test, answer, self.context) if self.settings.quality else design
        facts = [*self._facts(test, design), astuple(self.settings), view.files]
        return self._cached(facts, partial(analysis.analyse, test, design, view, verdict, self.settings, self.context))

    def _facts(self, test: Problem, submission: Submission) -> list[object]:
        tools = [self.context.docker, self.context.simulator.name, self.settings.protocol]
        return [test.digest, submission.files, self.seed, *tools]

    def _cached(self, facts: list[object], judge: Callable[[], Verdict]) -> Verdict:
        return self.context.cache.get([facts, self.versions], judge) if self.context.cache else judge()


def _error(error: Exception) -> Verdict:
    cause = "The problem cannot be graded" if isinstance(error, BrokenProblem) else "The grader could not run"
    return Verdict(Status.ERROR, Stage.EXTRACT, f"{cause}: {error}")

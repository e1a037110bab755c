"""What the checks share whose reply is a design: how it is admitted."""

from collections.abc import Callable

from rtlgym.grading.admission.admit import admit
from rtlgym.grading.admission.design import Code, Design, unreadable
from rtlgym.grading.admission.scope import AdmissionScope, admission_scope
from rtlgym.grading.admission.synthesis_view import admit_for_synthesis
from rtlgym.grading.checks import Check, check_of
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators.simulation import Test
from rtlgym.problem import Problem
from rtlgym.tools.limits import Limits
from rtlgym.tools.worker import WorkerFailed


class DesignCheck(Check[Design]):
    def scope(self, problem: Problem, context: GradingContext) -> AdmissionScope:
        """What admission must know of the problem. It is asked once."""
        return context.parse(admission_scope, problem)

    def verilog_test(self, problem: Problem, context: GradingContext) -> tuple[Test, Limits] | None:
        """The test as `judge` simulates it and its caps, for analyses that run it again. None if it is not Verilog."""
        return None

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        return {problem.top} if problem.top else set()

    def admit(self, problem: Problem, code: Code, context: GradingContext) -> Design:
        return self._admit(admit, problem, code, context)

    def admit_for_synthesis(self, problem: Problem, code: Code, context: GradingContext) -> Design:
        """The design as a synthesis tool would preprocess it."""
        return self._admit(admit_for_synthesis, problem, code, context)

    def _admit(
        self, function: Callable[[Code, AdmissionScope], Design], problem: Problem, code: Code, context: GradingContext
    ) -> Design:
        scope = context.cached(problem, "scope", lambda: self.scope(problem, context))
        try:
            return context.worker().call(function, code if isinstance(code, str) else dict(code), scope)
        except WorkerFailed as error:
            return Design(refusal=unreadable(error))


def design_check(problem: Problem) -> DesignCheck:
    """The check of a problem whose reply is a design."""
    check = check_of(problem.check)
    assert isinstance(check, DesignCheck)
    return check


def admit_design(problem: Problem, code: Code, context: GradingContext) -> Design:
    return design_check(problem).admit(problem, code, context)


def reference_design(problem: Problem, context: GradingContext) -> Design:
    """The problem's reference, admitted like any answer. It may have a refusal."""
    return context.cached(problem, "reference", lambda: admit_design(problem, problem.reference, context))


def admitted_reference(problem: Problem, context: GradingContext) -> Design:
    """As `reference_design`, for a test that is made from the reference and so cannot do without it."""
    reference = reference_design(problem, context)
    if reference.refusal:
        raise BrokenProblem(f"its reference is refused. {reference.refusal.feedback}")
    return reference

"""A design that compiles with the required top is `untested`."""

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import DesignCheck
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators.compilation import compile_alone
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict


class CompileOnlyCheck(DesignCheck):
    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        untested = Verdict(Status.UNTESTED, Stage.TEST, "The design compiles. The problem has no test.")
        return compile_alone(problem, submission, context) or untested


CHECK = CompileOnlyCheck()

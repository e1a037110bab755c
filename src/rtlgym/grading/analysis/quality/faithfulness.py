"""Whether what was measured is the circuit that passed the test.

Code can be right in simulation and nearly empty in synthesis: by a macro, a comment, a comparison with x or a
sensitivity list. Whatever the means, the gates then fail in simulation, so they are simulated.
"""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import baseline_design, one_file, parameters
from rtlgym.grading.analysis.quality.synthesis import Synthesis
from rtlgym.grading.checks.design_check import design_check, reference_design
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.verdict import Status, Verdict
from rtlgym.verilog.rewrites import with_last_item


def view_fault(problem: Problem, design: Design, view: Design, context: GradingContext) -> str | None:
    """Why the text that a synthesis tool would read is not as good as the one that was simulated."""
    if [text.split() for text in view.files.values()] == [text.split() for text in design.files.values()]:
        return None
    verdict = view.refusal or design_check(problem).judge(problem, view, context, 0)
    if verdict.status in (Status.PASSED, Status.UNTESTED):
        return None
    return f"With SYNTHESIS defined and translate_off obeyed, it fails. {verdict.feedback}"


def gates_fault(
    problem: Problem, design: Design, made: Synthesis, reference: Synthesis | None, context: GradingContext
) -> str | None:
    """Why the gates are not the design.

    They take the problem's test. A test that drives x or looks inside the design may suit no gates,
    not even the reference's. There they must match the design itself, under a stimulus of our own.
    """
    verdict = _under_test(problem, design, made, context)
    if verdict is None or not (verdict.passed or _suits_gates(problem, reference, context)):
        data = {name: text for name, text in problem.context.items() if not name.endswith((".v", ".sv"))}
        own = Problem("", "", CheckKind.TRACE, made.top, context=data, reference={DESIGN: one_file(design)})
        try:
            verdict = design_check(own).judge(
                own, replace(reference_design(own, context), files={DESIGN: made.gates}), context
            )
        except BrokenProblem:
            return "Its gates could not be compared with it in simulation."
    if verdict.status is Status.RESOURCE_LIMIT:
        return "Its gates did not finish the test within the caps."
    return None if verdict.passed else f"After synthesis it behaves differently. {verdict.feedback}"


def _suits_gates(problem: Problem, made: Synthesis | None, context: GradingContext) -> bool:
    """Whether the reference's gates, `made`, pass the problem's test."""
    if made is None or (reference := baseline_design(problem, context)) is None:
        return False
    verdict = context.cached(problem, "reference's gates", lambda: _under_test(problem, reference, made, context))
    return verdict is not None and verdict.passed


def _under_test(problem: Problem, design: Design, made: Synthesis, context: GradingContext) -> Verdict | None:
    if made.top not in design.modules or not made.gates or not design_check(problem).verilog_test(problem, context):
        return None
    # The testbench may still set the parameters, which no longer change anything.
    unused = "".join(f"parameter \\{name} = 0;" for name in parameters(problem, design, made.top, context))
    gates = context.parse(with_last_item, made.gates, made.top, unused) if unused else made.gates
    return design_check(problem).judge(problem, replace(design, files={DESIGN: gates}), context, 0)

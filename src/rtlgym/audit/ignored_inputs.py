"""Looking for an input that a design could ignore, because the test hardly ever makes it matter."""

from contextlib import suppress

from rtlgym.errors import SetupError
from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.grading.analysis.proof import prove
from rtlgym.grading.checks.design_check import admit_design, reference_design
from rtlgym.grading.checks.testbench.further_tests import reference_dependence
from rtlgym.grading.checks.trace.dependence import CLEARLY, changed_samples
from rtlgym.grading.checks.trace.reference_run import reference_roles
from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.rewrites import with_input_tied

_FEW_BITS = 10
"""With no clock and so few input bits, a made stimulus tries every input."""


def passing_without_an_input(problem: Problem, grader: Grader) -> str | None:
    """An input that can be tied to a constant in the reference, which is then wrong and still passes."""
    context = grader.context
    for name, count in _changed_samples(problem, grader).items():
        for bit in "01" if count < CLEARLY else ():
            files = context.parse(flat_reference, problem)
            tied = {
                file: context.parse(with_input_tied, text, str(problem.top), name, bit) for file, text in files.items()
            }
            if tied == files or not (verdict := grader.judge_files(problem, tied)).passed:
                continue
            # An input that changed nothing may truly not matter. Only the model checker can tell.
            with suppress(SetupError):
                if count or not prove(problem, admit_design(problem, tied, context), verdict, context).passed:
                    return name
    return None


def _changed_samples(problem: Problem, grader: Grader) -> dict[str, int]:
    context = grader.context
    ports = reference_design(problem, context).ports or ()
    if problem.check is CheckKind.TESTBENCH:
        return reference_dependence(problem, context) if ports else {}
    roles, inputs = reference_roles(problem, context), [port for port in ports if port.direction == "input"]
    if not roles.clocks and sum(port.width for port in inputs) <= _FEW_BITS:
        return {}
    names = [port.name for port in inputs]
    changed = changed_samples(problem, reference_design(problem, context), context, ports, roles, names, {})
    return {} if isinstance(changed, Verdict) else changed

"""What a test counts on and its prompt does not say: a starting value, or a parameter's default."""

import re

from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.harness.check import CHECK as HARNESS
from rtlgym.grading.checks.testbench.further_tests import tested_parameters
from rtlgym.grading.checks.trace.parameter_trials import parameter_choice
from rtlgym.grading.context import GradingContext
from rtlgym.problem import CheckKind, Problem

_SPEAKS_OF_A_START = re.compile(
    r"initial|power(s|ed)?[- ]?(up|on)|start-?up|time (0|zero)|at (the )?(start|beginning|first)"
    r"|\b(starts|starting|begins|(must|should|shall|to|all|both|they) start|(comes?|wakes?|boots?) up)( \w+)?"
    r" (at|from|as|out|off|with|in|low|high|cleared|value|state)\b",
    re.IGNORECASE,
)


def speaks_of_a_start(problem: Problem) -> bool:
    """In words, or by showing code that has starting values."""
    shown = "\n".join((problem.prompt, *problem.context.values()))
    return bool(_SPEAKS_OF_A_START.search(shown) or re.search(r"\b(reg|logic)\b[^;,=()]*=", shown))


def unstated_defaults(problem: Problem, context: GradingContext) -> list[str]:
    """The parameters that the prompt asks for, that the test leaves alone, and whose value nothing gives."""
    if problem.check is CheckKind.HARNESS:
        return HARNESS.unstated_defaults(problem, context)
    asked = parameter_choice(problem, context).asked
    if asked and problem.check is CheckKind.TESTBENCH:
        tested = tested_parameters(problem, reference_design(problem, context), context)
        asked = {name: default for name, default in asked.items() if name not in tested}
    shown = "\n".join((problem.prompt, *problem.context.values()))
    return [name for name, default in asked.items() if default is not None and not _gives(shown, name, default)]


def _gives(text: str, name: str, default: int) -> bool:
    """A default can be spelled in many ways, so any sign of one will do."""
    digits = {"[xh]": f"{default:x}", "b": f"{default:b}", "o": f"{default:o}", "d": f"{default}"}
    literals = (f"[0s]?{base}[0_]*{'_?'.join(number)}" for base, number in digits.items())
    spellings = "|".join((f"{default}|{default:_}|{default:,}", *literals))
    number, assigned = rf"(?<![\w.])({spellings})(?!\d)", rf"{re.escape(name)}\W*=\s*[\d']"
    in_words = r"default.{0,30}\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|twelve|sixteen)\b"
    return re.search(f"{number}|{assigned}|{in_words}", text, re.IGNORECASE) is not None

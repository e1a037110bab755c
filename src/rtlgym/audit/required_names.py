"""The modules, ports and parameters that a problem's test needs by name. An answer can only use names it was told."""

import re

from rtlgym.grading.checks import check_of
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem


def unnamed(problem: Problem, context: GradingContext) -> list[str]:
    """The names that the test needs and that neither the prompt nor the context holds."""
    return sorted(check_of(problem.check).required_names(problem, context) - shown_words(problem))


def shown_words(problem: Problem) -> set[str]:
    shown = "\n".join((problem.prompt, *problem.context.values(), *problem.context, *problem.targets))
    # Markdown may escape an underscore, or wrap a name in them.
    words = set(re.findall(r"[\w$]+", shown.replace("\\_", "_")))
    return words | {word.strip("_") for word in words}

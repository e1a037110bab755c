"""The audit's questions for a problem whose reply is a testbench."""

from rtlgym.audit.required_names import unnamed
from rtlgym.grading.checks.mutation.designs import hidden_designs
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem


def mutation_findings(problem: Problem, grader: Grader) -> dict[str, str]:
    """By cause. It raises `BrokenProblem` if the reference does not run, or no mutant differs from it."""
    found = {}
    counted = len(hidden_designs(problem, grader.context).mutants)
    if not problem.prompt.strip():
        found["no-prompt"] = "The prompt is empty."
    elif names := unnamed(problem, grader.context):
        found["unnamed"] = f"A testbench needs {', '.join(names)}, which the prompt and context never name."
    if counted < len(problem.mutants):
        found["mutants-left-out"] = (
            f"{len(problem.mutants) - counted} of {len(problem.mutants)} mutants do not run, "
            "or are not known to differ from the reference."
        )
    if problem.reply and not (verdict := grader.grade(problem, problem.reply)).passed:
        found["reply-fails"] = verdict.feedback
    return found

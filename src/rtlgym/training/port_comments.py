"""References with a comment above each port, for a model to imitate.

Verilog gives a port's direction and width before its name, so a model must choose them before it has said which port it
means. The comment gives the name first, and the model then has only to find that name in the prompt.
"""

from dataclasses import replace

from rtlgym.episodes.prompts import reference_reply
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verilog.port_comments import comment_ports


def with_port_comments(problem: Problem, context: GradingContext) -> Problem:
    """The comments are only in the problem's `reply`. One that has a reply already stays as it is."""
    if problem.reply or not problem.top:
        return problem
    files = {name: context.parse(comment_ports, text, problem.top) for name, text in problem.reference.items()}
    return replace(problem, reply=reference_reply(replace(problem, reference=files)))

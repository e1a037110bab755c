"""References with a comment above each port, for a model to imitate.

Verilog gives a port's direction and width before its name, so a model must choose them before it has said which port it
means. The comment gives the name first, and the model then has only to find that name in the prompt.
"""

from dataclasses import replace

from pyslang.syntax import SyntaxKind

from rtlgym.episodes.prompts import reference_reply
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Source, find_all


def with_port_comments(problem: Problem, context: GradingContext) -> Problem:
    """The comments are only in the problem's `reply`. One that has a reply already stays as it is."""
    if problem.reply or not problem.top:
        return problem
    files = {name: context.parse(commented, text, problem.top) for name, text in problem.reference.items()}
    return replace(problem, reply=reference_reply(replace(problem, reference=files)))


def commented(text: str, top: str) -> str:
    """A port gets a comment if the header of `top` declares it, and `text` alone gives its width."""
    source = Source(text)
    widths = {port.name: port.width for port in elaborate_ports(source, top) or ()}
    edits = []
    for port in find_all(source.units()[top].header, SyntaxKind.ImplicitAnsiPort) if widths else ():
        name = port.declarator.name.valueText
        if width := widths.get(name):
            edits.append(source.before(port, f"// {name}: {width} bit{'s' * (width > 1)}\n  "))
    return source.edited(edits)

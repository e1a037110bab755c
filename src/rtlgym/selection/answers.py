"""Answers as designs, admitted against a problem from which everything but the prompt has been taken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import admit_design
from rtlgym.grading.context import GradingContext
from rtlgym.grading.judge import MAX_REPLY_CHARS
from rtlgym.problem import Problem
from rtlgym.selection.interface import port_faults, prompted_ports, prompted_top
from rtlgym.verilog.names import top_modules
from rtlgym.verilog.ports import Port


@dataclass(frozen=True)
class Answer:
    sample: int
    problem: Problem
    """With no test and no reference, and with this answer's top."""
    design: Design
    faults: tuple[str, ...]
    """How its name and ports differ from the prompt's."""

    @property
    def ports(self) -> tuple[Port, ...]:
        return tuple(sorted(self.design.ports or (), key=lambda port: port.name))


def without_test(problem: Problem) -> Problem:
    """What a model is shown of `problem`, and the name of its top."""
    shown = {name: getattr(problem, name) for name in ("top", "top_alias", "targets", "context", "header", "defines")}
    return Problem(problem.id, problem.prompt, **shown)


def admit_answers(problem: Problem, replies: Sequence[str], context: GradingContext) -> list[Answer]:
    """Those of `replies` that hold a design which may be simulated."""
    problem = without_test(problem)
    designs = {
        sample: design
        for sample, reply in enumerate(replies)
        if len(reply) <= MAX_REPLY_CHARS and not (design := admit_design(problem, reply, context)).refusal
    }
    tops = {sample: top_modules("".join(design.files.values())) for sample, design in designs.items()}
    top = problem.top or prompted_top(problem.prompt, [name for names in tops.values() for name in names])
    asked = context.parse(prompted_ports, problem.prompt, top)
    answers = []
    for sample, design in designs.items():
        name = top if top in design.modules else next(reversed(tops[sample]), None)
        own = replace(problem, top=name)
        design = design if name == problem.top else admit_design(own, replies[sample], context)
        if design.ports is not None:
            misnamed = [f"the module must be named {top}"] * (top not in (None, name))
            answers.append(Answer(sample, own, design, (*misnamed, *port_faults(asked, design.ports, problem.prompt))))
    return answers

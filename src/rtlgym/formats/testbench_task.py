"""A problem turned round: the model sees the specification and the ports, and writes the testbench."""

from collections.abc import Sequence
from dataclasses import replace

from rtlgym.formats.interfaces import with_interface
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.verilog.outline import outline

TESTBENCH_TASK = "testbench"

_REQUEST = (
    "That is the specification of {top}. Do not write that module: write a Verilog testbench for it, which uses only "
    "its ports. Print FAIL if an output is wrong and PASS if none is, and end with $finish."
)
"""It comes last, since a specification often ends by asking for the design."""


def as_testbench_task(problem: Problem, mutants: Sequence[str] = ()) -> Problem:
    """`problem` has a reference. Of its tests only a Verilog testbench is kept, to say which mutants are wrong."""
    reference = "\n".join(problem.reference.values())
    parts = outline(reference)
    top = next((unit for unit in parts.units if unit.name == problem.top), None)
    prompt, request = problem.prompt, _REQUEST.format(top=problem.top)
    if top and prompt.strip() and not prompt.endswith(request):
        prompt = f"{with_interface(prompt.strip(), parts, top)}\n\n{request}"
    return replace(
        problem,
        prompt=prompt,
        check=CheckKind.MUTATION,
        targets=(DESIGN,),
        context={name: text for name, text in problem.context.items() if name not in problem.targets},
        hidden=problem.hidden if problem.check is CheckKind.TESTBENCH else {},
        reference={DESIGN: reference},
        mutants=tuple(mutants),
        header=None,
        official=None,
        module_test=None,
        unsupported=problem.unsupported or (None if top else "its reference has no one top module; name one in `top`"),
    )

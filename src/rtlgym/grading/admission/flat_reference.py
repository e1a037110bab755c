"""A problem's reference as flattened text, which is what mutants are made from."""

from rtlgym.problem import Problem
from rtlgym.verilog.flatten import flatten, join


def flat_reference(problem: Problem) -> dict[str, str]:
    files = {**problem.context, **problem.reference}
    flat = {name: flatten(text, files, problem.defines) for name, text in problem.reference.items()}
    return {name: f"{part.timescale} {join(part.items)}" for name, part in flat.items()}

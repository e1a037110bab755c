"""Answers that do nothing, for a problem. What they pass is the baseline of its test."""

from rtlgym.problem import Problem
from rtlgym.verilog.flatten import flatten, join
from rtlgym.verilog.names import unit_spans
from rtlgym.verilog.stubs import stub
from rtlgym.verilog.syntax import Source


def stub_files(problem: Problem, bit: str) -> dict[str, str]:
    """An answer with every output tied to `bit`: 0, 1, x or z. Empty if nothing names the module.

    The interface is the reference's, else the unchanged input's, else one that the prompt or context spells out,
    else there are no ports.
    """
    files = {**problem.context, **problem.reference}
    known = {target: files[target] for target in problem.targets if target in files}
    if not known and problem.top:
        known = {problem.targets[0]: _quoted_interface(problem, problem.top)}
    return {name: stub(join(flatten(text, files, problem.defines).items), bit) for name, text in known.items()}


def _quoted_interface(problem: Problem, top: str) -> str:
    for text in (problem.prompt, *problem.context.values()):
        for name, start, _ in unit_spans(text):
            header = f"{text[start:].partition(';')[0]}; endmodule"
            if name == top and not Source(header).errors():
                return header
    return f"module {top}; endmodule"

"""The prompt for one module of a repository: what it does, what it may use, what is compared, and its interface."""

from collections.abc import Sequence

from rtlgym.formats.handshakes import what_is_compared
from rtlgym.formats.interfaces import port_directions, with_interface
from rtlgym.problem import DESIGN, Problem
from rtlgym.verilog.outline import Unit, outline


def module_prompt(description: str, problem: Problem, top: Unit, helpers: Sequence[Unit]) -> str:
    """`problem` gives all but its prompt."""
    paragraphs = [description or f"Write the Verilog module {top.name}."]
    if helpers:
        paragraphs.append(f"You may use {', '.join(helper.name for helper in helpers)} from the files given.")
    if problem.defines:
        paragraphs.append(f"The build defines these macros: {', '.join(problem.defines)}.")
    if problem.input_limits:
        paragraphs.append(f"The inputs always keep to: {'; '.join(problem.input_limits)}.")
    if (test := problem.module_test) and test.channels:
        directions = port_directions(top, helpers, problem.defines)
        paragraphs.append(what_is_compared(test.channels, directions, test.in_order))
    return with_interface("\n\n".join(paragraphs), outline(problem.reference[DESIGN]), top)

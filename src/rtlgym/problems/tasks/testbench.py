"""The `testbench` kind of task, and the example that SFT imitates: a model, random and corner inputs, a comparison."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from rtlgym.formats.testbench_task import TESTBENCH_TASK, as_testbench_task
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.mutation.designs import design_problem, hidden_designs
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.problem import DESIGN, TESTBENCH, Problem
from rtlgym.problems.generate import from_id
from rtlgym.verilog.clocks import find_roles
from rtlgym.verilog.names import rename, top_modules, unit_spans
from rtlgym.verilog.ports import Port, elaborate_ports
from rtlgym.verilog.syntax import Source

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), undefined=jinja2.StrictUndefined, trim_blocks=True
)


def of_generated(problem: Problem) -> Problem:
    """The example is the task's own testbench too, so each mutant is one that it catches. Nothing is simulated."""
    task = _task(problem)
    example = _example(task, elaborate_ports(Source(task.reference[DESIGN]), str(task.top)) or (), operator.call)
    return replace(task, hidden={TESTBENCH: example}, reply=_fenced(example))


def attempt(problem: Problem, grader: Grader) -> Problem | str:
    """The task, or why there is none. It has an example only if that earns full marks."""
    if problem == from_id(problem.id):
        return of_generated(problem)
    if not problem.top and len(tops := top_modules("\n".join(problem.reference.values()))) == 1:
        problem = replace(problem, top=tops[0])
    task = _task(replace(problem, unsupported=None))
    if task.unsupported:
        return "no one top module"
    context = grader.context
    try:
        hidden_designs(task, context)
        example = _example(task, reference_design(design_problem(task), context).ports or (), context.parse)
    except BrokenProblem:
        return "a reference that fails, or has no mutant that its test catches"
    return replace(task, reply=_fenced(example)) if grader.judge_files(task, {DESIGN: example}).passed else task


def _task(problem: Problem) -> Problem:
    return replace(as_testbench_task(problem), id=f"{problem.id}+{TESTBENCH_TASK}-0", reply=None)


def _example(task: Problem, ports: Sequence[Port], parse: Callable[..., Any]) -> str:
    reference, top = task.reference[DESIGN], str(task.top)
    roles = parse(find_roles, reference, top)
    inputs = [port for port in ports if port.direction == "input"]
    data = [port for port in inputs if port.name not in (*roles.clocks, *roles.resets)]
    return _TEMPLATES.get_template("example_testbench.sv.jinja").render(
        top=top,
        model=rename(reference, {name: f"{name}_model" for name, _, _ in unit_spans(reference)}).strip(),
        inputs=inputs,
        outputs=[port for port in ports if port not in inputs],
        data=data,
        words=math.ceil(max((port.width for port in data), default=1) / 32),
        clocks=roles.clocks,
        resets=roles.resets,
    )


def _fenced(example: str) -> str:
    return f"```verilog\n{example.strip()}\n```"

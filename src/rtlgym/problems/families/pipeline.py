"""An arithmetic pipeline that carries a valid bit beside each result."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_OPERATIONS = {
    "sum": ("the sum of {a} and {b}", "{a} + {b}"),
    "product": ("the product of {a} and {b}", "{a} * {b}"),
    "distance": ("the absolute difference of {a} and {b}", "{a} > {b} ? {a} - {b} : {b} - {a}"),
    "least": ("the smaller of {a} and {b}", "{a} < {b} ? {a} : {b}"),
    "xor": ("the bitwise XOR of {a} and {b}", "{a} ^ {b}"),
}


class Spec(NamedTuple):
    control: Control
    width: int
    stages: int
    operation: str
    addend: int
    flushes: bool


def choose(rng: SeededRandom) -> Spec:
    width, operation = rng.between(4, 16), rng.pick(*_OPERATIONS)
    return Spec(Control.choose(rng), width, rng.between(2, 5), operation, rng.constant(width, low=1), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking, (a, b, _), out = Clocking(spec.control, style), style.operands(), style.result()
    issue, done, flush = style.pick(("in_valid", "out_valid", "flush"), ("issue", "done", "cancel"))
    words, value = (text.format(a=a, b=b) for text in _OPERATIONS[spec.operation])
    lines = [
        f"It is a pipeline of {spec.stages} {style.pick('stages', 'register stages')}, each empty or holding one job.",
        clocking.on_reset("empties every stage"),
        clocking.each_edge("it advances"),
        f"To advance, each job moves one stage on or leaves the last, and the first stage takes a new job if {issue} "
        "is 1 and becomes empty if not.",
        *[f"If {flush} is 1 as it advances, every stage becomes empty instead, the first included."] * spec.flushes,
        f"A job's result is {spec.addend} plus {words} as they were when it entered, unsigned and wrapping around.",
        f"{done} is 1 exactly while the last stage holds a job. {out} is then its result, and otherwise 0.",
    ]
    ports = [*[Port("input", flush)] * spec.flushes, Port("input", issue)]
    ports += [Port("input", a, spec.width), Port("input", b, spec.width)]
    names = {"issue": issue, "done": done, "flush": flush, "out": out, "value": value}
    return Module(
        style.pick("pipe_unit", "exec_pipe", "staged_math", "conveyor"),
        [*clocking.ports, *ports, Port("output", done), Port("output", out, spec.width)],
        "\n".join(lines),
        render("pipeline.sv.jinja", spec=spec, clocking=clocking, **names),
    )


FAMILY = Family(4, choose, write)

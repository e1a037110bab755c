"""A multiplexer of two or three ways over inputs and a constant."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    width: int
    ways: tuple[int | None, ...]
    """By the value of the select: a constant, or None for an input of its own."""


def choose(rng: SeededRandom) -> Spec:
    width, count = rng.between(2, 16), rng.between(2, 3)
    fixed = rng.between(0, count - 1) if rng.between(0, 7) else None
    return Spec(width, tuple(rng.constant(width) if way == fixed else None for way in range(count)))


def write(spec: Spec, style: Style) -> Module:
    select, out = style.pick("sel", "s", "choice"), style.result()
    inputs = style.operands()[: spec.ways.count(None)]
    names = iter(inputs)
    *firsts, last = (next(names) if way is None else str(way) for way in spec.ways)
    case = style.pick("{way} when {select} is {value}", "{way} if {select} equals {value}")
    cases = ", ".join(case.format(way=way, select=select, value=value) for value, way in enumerate(firsts))
    choices = "".join(f"{select} == {value} ? {way} : " for value, way in enumerate(firsts))
    return Module(
        style.pick("mux", "selector", "chooser", "data_mux"),
        [
            Port("input", select, len(firsts).bit_length()),
            *(Port("input", name, spec.width) for name in inputs),
            Port("output", out, spec.width),
        ],
        f"{out} is {cases}, and {last} otherwise.",
        f"assign {out} = {choices}{last};",
    )


FAMILY = Family(1, choose, write)

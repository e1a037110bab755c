"""The position of the first active bit, from either end of a vector."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    width: int
    highest: bool
    level: int
    idle: int
    reports: bool


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 10)
    idle = rng.constant((width - 1).bit_length())
    return Spec(width, rng.flip(), rng.between(0, 1), idle, rng.flip())


def write(spec: Spec, style: Style) -> Module:
    bits, index = style.pick("req", "lines", "flags", "irq"), style.pick("index", "pos", "code", "winner")
    found = style.pick("found", "valid", "any")
    ports = [Port("input", bits, spec.width), Port("output reg", index, (spec.width - 1).bit_length())]
    highest, lowest = style.pick(("highest", "lowest"), ("most significant", "least significant"))
    behaviour = (
        f"It is combinational. {index} is the index of the {highest if spec.highest else lowest} bit of {bits} "
        f"that is {spec.level}, or {spec.idle} if there is none."
    )
    if spec.reports:
        ports.append(Port("output", found))
        behaviour += f" {found} is 1 when there is such a bit, and 0 otherwise."
    return Module(
        style.pick("prio_enc", "find_first", "encoder", "locate"),
        ports,
        behaviour,
        render("priority_encoder.sv.jinja", spec=spec, bits=bits, index=index, found=found),
    )


FAMILY = Family(3, choose, write)

"""A binary number as a one-hot or a thermometer code."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    lines: int
    base: int
    thermometer: bool
    level: int
    gate: int | None
    """The level of the input that lets it decode, if it has one."""


def choose(rng: SeededRandom) -> Spec:
    base = rng.pick(0, rng.between(1, 12))
    return Spec(rng.between(3, 32), base, rng.flip(), rng.between(0, 1), rng.pick(None, 0, 1))


def write(spec: Spec, style: Style) -> Module:
    code, out = style.pick(("sel", "lines"), ("addr", "cs"), ("code", "y"), ("index", "mask"))
    gate = style.pick("en", "g", "strobe") + "_n" * (spec.gate == 0)
    number = f"i + {spec.base}" if spec.base else "i"
    relation = style.pick(("equals", "is at least"), ("is equal to", "is no less than"))[spec.thermometer]
    words, test = f"{code} {relation} {number}", f"{code} {'>=' if spec.thermometer else '=='} {number}"
    ports = [Port("input", code, (spec.base + spec.lines - 1).bit_length()), Port("output reg", out, spec.lines)]
    if spec.gate is not None:
        ports.insert(0, Port("input", gate))
        words, test = f"{gate} is {spec.gate} and {words}", f"{'' if spec.gate else '!'}{gate} && {test}"
    return Module(
        style.pick("decoder", "line_select", "expand", "addr_decode"),
        ports,
        f"Bit i of {out} is {spec.level} when {words}, and {1 - spec.level} otherwise.",
        f"always @*\n  for (int i = 0; i < {spec.lines}; i++) {out}[i] = {test if spec.level else f'!({test})'};",
    )


FAMILY = Family(2, choose, write, unseen=True)

"""One gate over a run of a vector's bits."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_GATES = {
    "&": ("AND", "all of {bits} are 1"),
    "|": ("OR", "any of {bits} is 1"),
    "^": ("XOR", "an odd number of {bits} are 1"),
    "~&": ("NAND", "any of {bits} is 0"),
    "~|": ("NOR", "all of {bits} are 0"),
    "~^": ("XNOR", "an even number of {bits} are 1"),
}


class Spec(NamedTuple):
    width: int
    high: int
    low: int
    operator: str


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(5, 16)
    span = rng.between(3, min(width, 7))
    low = rng.between(0, width - span)
    return Spec(width, low + span - 1, low, rng.pick(*_GATES))


def write(spec: Spec, style: Style) -> Module:
    (a, _, _), out = style.operands(), style.result()
    gate, condition = _GATES[spec.operator]
    wording = style.pick("{out} is the {gate} of {bits}.", "{out} is 1 exactly when " + condition + ".")
    return Module(
        style.pick("reduce", "bit_check", "flag_gen", "summary"),
        [Port("input", a, spec.width), Port("output", out)],
        wording.format(out=out, gate=gate, bits=f"bits {spec.high} down to {spec.low} of {a}"),
        f"assign {out} = {spec.operator}{a}[{spec.high}:{spec.low}];",
    )


FAMILY = Family(1, choose, write)

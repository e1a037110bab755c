"""One or two bitwise gates."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_GATES = {
    "AND": "{} & {}",
    "OR": "{} | {}",
    "XOR": "{} ^ {}",
    "NAND": "~({} & {})",
    "NOR": "~({} | {})",
    "XNOR": "~({} ^ {})",
}


class Spec(NamedTuple):
    width: int
    first: str
    second: str | None
    """Never an inverting gate: XNOR after XOR would be XOR after XNOR."""


def choose(rng: SeededRandom) -> Spec:
    return Spec(rng.between(1, 32), rng.pick(*_GATES), rng.pick(None, "AND", "OR", "XOR"))


def write(spec: Spec, style: Style) -> Module:
    (a, b, c), out = style.operands(), style.result()
    inputs, value = [a, b], _GATES[spec.first].format(a, b)
    words = f"the bitwise {spec.first} of {a} and {b}"
    if spec.second:
        inputs.append(c)
        value = _GATES[spec.second].format(f"({value})", c)
        words += f", then {spec.second}ed with {c}"
    return Module(
        style.pick("gates", "logic_unit", "bitwise", "combine"),
        [*(Port("input", name, spec.width) for name in inputs), Port("output", out, spec.width)],
        style.pick("{} is {}.", "Drive {} with {}.", "The output {} equals {}.").format(out, words),
        f"assign {out} = {value};",
    )


FAMILY = Family(1, choose, write)

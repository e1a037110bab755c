"""A register that folds each input into a running sum, difference or checksum."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_ACTIONS = {
    "+": ("{q} increases by {d}, wrapping around", "{d} is added to {q}, wrapping around"),
    "-": ("{q} decreases by {d}, wrapping around", "{d} is subtracted from {q}, wrapping around"),
    "^": ("{q} is XORed with {d}", "{q} becomes the bitwise XOR of itself and {d}"),
}


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    operator: str


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(3, 24)
    return Spec(Control.choose(rng), width, rng.reset_value(width), rng.pick(*_ACTIONS))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    d, q = style.pick("d", "data", "sample", "x"), style.pick("acc", "total", "q", "running")
    action = style.pick(*_ACTIONS[spec.operator]).format(q=q, d=d)
    name = style.pick("accumulator", "integrator", "tally", "fold")
    output = Port("output reg", q, spec.width)
    return clocking.one_register(
        name, [Port("input", d, spec.width)], output, spec.start, action, f"{q} {spec.operator} {d}"
    )


FAMILY = Family(2, choose, write)

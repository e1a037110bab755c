"""A shift register with a serial input and a parallel output."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    left: bool


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(3, 16)
    return Spec(Control.choose(rng), width, rng.reset_value(width), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    d, q = style.pick("sin", "d", "serial", "bit_in"), style.pick("q", "word", "taps", "data")
    top = spec.width - 1
    direction, end, value = ("left", 0, f"({q} << 1) | {d}") if spec.left else ("right", top, f"{{{d}, {q}[{top}:1]}}")
    action = style.pick(
        "{q} shifts {direction} by one and {d} enters at bit {end}",
        "{q} moves one place to the {direction} and bit {end} takes {d}",
    ).format(q=q, d=d, direction=direction, end=end)
    name = style.pick("shift_reg", "deserializer", "sipo", "history")
    output = Port("output reg", q, spec.width)
    return clocking.one_register(name, [Port("input", d)], output, spec.start, action, value)


FAMILY = Family(2, choose, write)

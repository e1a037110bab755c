"""A register that stores its input, or the inverse of it."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    inverts: bool


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(1, 32)
    return Spec(Control.choose(rng), width, rng.reset_value(width), rng.pick(False, False, True))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    d, q = style.pick(("d", "q"), ("din", "dout"), ("data", "stored"), ("x", "y"))
    words, value = (f"the bitwise inverse of {d}", f"~{d}") if spec.inverts else (d, d)
    action = f"{q} {style.pick('loads', 'captures', 'takes')} {words}"
    name = style.pick("register", "data_reg", "stage", "store")
    output = Port("output reg", q, spec.width)
    return clocking.one_register(name, [Port("input", d, spec.width)], output, spec.start, action, value)


FAMILY = Family(2, choose, write)

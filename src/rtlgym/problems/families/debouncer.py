"""An output that follows its input only once the input has been steady."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    start: int
    rise: int
    fall: int


def choose(rng: SeededRandom) -> Spec:
    return Spec(Control.choose(rng), rng.between(0, 1), rng.between(2, 7), rng.between(2, 7))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    raw, out = style.pick(("raw", "clean"), ("button", "pressed"), ("noisy", "stable"), ("din", "dout"))
    rule = style.pick(
        "{out} becomes 1 at the sample that makes {rise} ones in a row, and 0 at the one that makes {fall} zeros in a "
        "row. At any other it holds.",
        "{out} changes only to follow a run: to 1 as soon as the last {rise} samples are all ones, and to 0 as soon "
        "as the last {fall} samples are all zeros.",
    ).format(out=out, rise=spec.rise, fall=spec.fall)
    reset = clocking.on_reset(f"sets {out} to {spec.start} and forgets all samples")
    return Module(
        style.pick("debounce", "deglitch", "settle", "input_filter"),
        [*clocking.ports, Port("input", raw), Port("output reg", out)],
        f"{reset} {clocking.each_edge(f'it samples {raw}')} {rule}",
        render("debouncer.sv.jinja", spec=spec, clocking=clocking, raw=raw, out=out),
    )


FAMILY = Family(3, choose, write)

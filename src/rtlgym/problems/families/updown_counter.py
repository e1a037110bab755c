"""A counter that an input steers up or down between 0 and a limit."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    limit: int
    start: int
    saturates: bool
    loads: bool


def choose(rng: SeededRandom) -> Spec:
    limit = rng.between(5, 20)
    return Spec(Control.choose(rng), limit, rng.between(0, limit), rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking, q = Clocking(spec.control, style), style.pick("count", "q", "position", "level")
    up, (load, d) = style.pick("up", "dir", "inc"), style.pick(("load", "d"), ("ld", "value"), ("jump", "target"))
    width, limit = spec.limit.bit_length(), spec.limit
    inputs = [Port("input", up)]
    ends = (
        style.pick("It saturates at 0 and at {0}.", "It never steps below 0 or above {0}, and stays there instead.")
        if spec.saturates
        else style.pick("It wraps between {0} and 0 in both directions.", "Up from {0} is 0, and down from 0 is {0}.")
    )
    lines = [
        clocking.on_reset(f"sets {q} to {spec.start}"),
        clocking.each_edge(f"{q} steps by one, up when {up} is 1 and down when it is 0"),
        ends.format(limit),
    ]
    if spec.loads:
        inputs += [Port("input", load), Port("input", d, width)]
        lines.append(f"When {load} is 1, a load replaces that step: {q} takes the smaller of {d} and {limit}.")
    return Module(
        style.pick("updown", "tracker", "dial", "position_counter"),
        [*clocking.ports, *inputs, Port("output reg", q, width)],
        " ".join(lines),
        render("updown_counter.sv.jinja", spec=spec, clocking=clocking, q=q, up=up, load=load, d=d),
    )


FAMILY = Family(3, choose, write)

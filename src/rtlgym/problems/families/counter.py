"""A counter that goes up or down, and either wraps around or starts again at a limit."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    step: int
    """Negative to count down, and under half of the range, or a step up would be another step down."""
    limit: int | None


def choose(rng: SeededRandom) -> Spec:
    # Narrow enough for a test of a few thousand cycles to see the counter come round.
    control, width, sign = Control.choose(rng), rng.between(3, 6), rng.pick(1, -1)
    if rng.flip():
        step = rng.between(1, min(2 ** (width - 1) - 1, 9))
        return Spec(control, width, rng.reset_value(width), sign * step, None)
    # The span stops short of the whole range, which would be the counter that wraps around.
    span = rng.between(2, min(2**width - 2, 24))
    low = rng.between(0, 2**width - 1 - span)
    start, limit = (low, low + span)[::sign]
    return Spec(control, width, start, sign, limit)


def write(spec: Spec, style: Style) -> Module:
    clocking, q = Clocking(spec.control, style), style.pick("count", "q", "value", "ticks")
    up, down = style.pick(("increases", "decreases"), ("counts up", "counts down"))
    verb, operator = (up, "+") if spec.step > 0 else (down, "-")
    change, value = f"{verb} by {abs(spec.step)}", f"{q} {operator} {abs(spec.step)}"
    if spec.limit is None:
        action = f"{q} {change}, wrapping around"
    else:
        action = f"{q} goes from {spec.limit} back to {spec.start}, and from any other value {change}"
        value = f"{q} == {spec.limit} ? {spec.start} : {value}"
    name = style.pick("counter", "timer", "ticker", "stepper")
    output = Port("output reg", q, spec.width)
    return clocking.one_register(name, [], output, spec.start, action, value)


FAMILY = Family(2, choose, write)

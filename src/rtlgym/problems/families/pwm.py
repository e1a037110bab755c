"""A pulse-width modulator."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    period: int
    level: int
    buffered: bool
    """The duty is taken once a period, instead of acting at once."""


def choose(rng: SeededRandom) -> Spec:
    return Spec(Control.choose(rng), rng.between(4, 40), rng.between(0, 1), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    duty, out = style.pick(("duty", "pwm_out"), ("width", "pulse"), ("brightness", "led"))
    count = style.pick("the counter goes up by one, or from {last} back to 0", "the counter counts up modulo {period}")
    lines = [
        "It is a pulse-width modulator with an internal counter"
        + (f" and a buffer for {duty}." if spec.buffered else "."),
        clocking.on_reset("sets the counter and the buffer to 0" if spec.buffered else "sets the counter to 0"),
        clocking.each_edge(count.format(last=spec.period - 1, period=spec.period)),
        *[f"The buffer takes {duty} only at the step that wraps the counter to 0."] * spec.buffered,
        f"With no delay, {out} is {spec.level} while the counter is less than "
        f"{'the buffer' if spec.buffered else duty}, and {1 - spec.level} otherwise.",
    ]
    return Module(
        style.pick("pwm", "dimmer", "modulator", "duty_gen"),
        [*clocking.ports, Port("input", duty, spec.period.bit_length()), Port("output", out)],
        " ".join(lines),
        render("pwm.sv.jinja", spec=spec, clocking=clocking, duty=duty, out=out),
    )


FAMILY = Family(3, choose, write, unseen=True)

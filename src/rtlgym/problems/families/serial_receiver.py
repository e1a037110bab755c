"""A receiver of framed words that arrive one bit a step."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    bits: int
    high_first: bool
    parity: str | None
    idle: int
    reports: bool


def choose(rng: SeededRandom) -> Spec:
    parity = rng.pick(None, "even", "odd")
    return Spec(Control.choose(rng), rng.between(4, 9), rng.flip(), parity, rng.between(0, 1), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    rx, data, good, bad = style.pick(("rx", "data", "valid", "error"), ("line", "word", "got", "broken"))
    check = style.pick(" and the data and parity bits hold an {0} number of ones", " and its parity is {0}")
    ports = [Port("input", rx), Port("output reg", data, spec.bits), Port("output reg", good)]
    lines = [
        f"It receives serial frames. {clocking.on_reset('makes it idle and sets all outputs to 0')}",
        clocking.each_edge(f"it takes one sample of {rx}"),
        f"While it is idle, a sample of {1 - spec.idle} is a start bit. The next samples are {spec.bits} data bits, "
        f"{'most' if spec.high_first else 'least'} significant first, {'a parity bit, ' * bool(spec.parity)}"
        "and a stop bit. After the stop bit it is idle again, whatever that bit was.",
        f"A frame is good if its stop bit is {spec.idle}{check.format(spec.parity) if spec.parity else ''}.",
        f"On sampling the stop bit of a good frame, {data} takes the data bits and {good} becomes 1. "
        f"At any other sample, {data} holds and {good} becomes 0.",
    ]
    if spec.reports:
        ports.append(Port("output reg", bad))
        lines.append(f"{bad} becomes 1 on sampling the stop bit of any other frame, and 0 at all other samples.")
    return Module(
        style.pick("serial_rx", "deframer", "receiver", "line_reader"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("serial_receiver.sv.jinja", spec=spec, clocking=clocking, rx=rx, data=data, good=good, bad=bad),
    )


FAMILY = Family(5, choose, write)

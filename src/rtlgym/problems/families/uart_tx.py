"""A transmitter of asynchronous serial frames."""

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
    stops: int
    cycles: int


def choose(rng: SeededRandom) -> Spec:
    control, parity = Control.choose(rng, may_enable=False), rng.pick(None, "even", "odd")
    return Spec(control, rng.between(4, 9), rng.flip(), parity, rng.between(1, 2), rng.between(1, 4))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    send, d, tx, busy = style.pick(("send", "data", "tx", "busy"), ("start", "char", "line", "sending"))
    parity = style.pick(
        "a parity bit that makes the number of ones in the data and itself {0}, ",
        "an {0} parity bit for the data, ",
    ).format(spec.parity)
    lines = [
        f"It is a UART transmitter. {clocking.on_reset('makes it idle')}",
        clocking.each_edge(f"an idle transmitter that sees {send} at 1 takes {d} and starts a frame at once"),
        f"A frame is a start bit of 0, the data with its {'most' if spec.high_first else 'least'} significant bit "
        f"first, {parity if spec.parity else ''}and {('one stop bit', 'two stop bits')[spec.stops - 1]} of 1.",
        f"Each bit is on {tx} for {spec.cycles} clock cycle{'s' * (spec.cycles > 1)}. While it is idle, {tx} is 1.",
        f"{busy} is 1 exactly during a frame. {send} is ignored during a frame, and at the edge that ends it.",
    ]
    fields = ["1'b0", *(f"{d}[{bit}]" for bit in range(spec.bits))] if not spec.high_first else ["1'b0", d]
    fields += [{"even": "^", "odd": "~^"}[spec.parity] + d] if spec.parity else []
    names = {"send": send, "tx": tx, "busy": busy, "fields": fields, "size": 1 + spec.bits + bool(spec.parity)}
    return Module(
        style.pick("uart_tx", "serial_out", "framer", "transmitter"),
        [*clocking.ports, Port("input", send), Port("input", d, spec.bits), Port("output", tx), Port("output", busy)],
        "\n".join(lines),
        render("uart_tx.sv.jinja", spec=spec, clocking=clocking, **names),
    )


FAMILY = Family(5, choose, write)

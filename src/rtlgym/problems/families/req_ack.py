"""The answering side of a two-phase or four-phase request/acknowledge handshake."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    width: int
    delay: int
    four_phase: bool
    aborts: bool


def choose(rng: SeededRandom) -> Spec:
    control = Control.choose(rng, may_enable=False)
    return Spec(control, rng.between(2, 16), rng.between(2, 6), rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    req, ack, din, dout = style.pick(("req", "ack", "din", "dout"), ("ask", "reply", "payload", "latched"))
    pending = f"{req} is 1 and {ack} is 0" if spec.four_phase else f"{req} differs from {ack}"
    answer = style.pick(
        "If it became busy {delay} edges before this one, {ack} is inverted and it becomes idle.",
        "It stays busy for {delay} clock cycles. The edge that ends them inverts {ack} and makes it idle.",
    ).format(delay=spec.delay, ack=ack)
    lines = [
        f"It answers a {'four' if spec.four_phase else 'two'}-phase handshake. A request is pending while {pending}.",
        clocking.on_reset(f"makes it idle and sets {ack} and {dout} to 0"),
        clocking.each_edge("it follows these rules, by the values before that edge, and all else holds"),
        f"- Idle: if a request is pending, {dout} takes {din} and it becomes busy."
        + f" If {req} is 0, {ack} becomes 0." * spec.four_phase,
        f"- Busy: {answer} "
        + (
            f"But at any edge at which no request is pending, that one included, it becomes idle and {ack} holds."
            if spec.aborts
            else f"It ignores {req} meanwhile."
        ),
    ]
    ports = [Port("input", req), Port("input", din, spec.width)]
    ports += [Port("output reg", ack), Port("output reg", dout, spec.width)]
    return Module(
        style.pick("responder", "handshake_rx", "mailbox", "acceptor"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("req_ack.sv.jinja", spec=spec, clocking=clocking, req=req, ack=ack, din=din, dout=dout),
    )


FAMILY = Family(4, choose, write)

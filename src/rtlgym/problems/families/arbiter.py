"""A round-robin arbiter with a registered one-hot grant."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    clients: int
    start: int
    upward: bool
    holds: bool
    """A client keeps its grant for as long as it asks."""


def choose(rng: SeededRandom) -> Spec:
    clients = rng.between(3, 8)
    return Spec(Control.choose(rng), clients, rng.between(0, clients - 1), rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    req, grant = style.pick(("req", "gnt"), ("request", "grant"), ("want", "owner"))
    direction, side = ("upward", "above") if spec.upward else ("downward", "below")
    lines = [
        f"It is a round-robin arbiter for {spec.clients} clients, and client i asks by setting bit i of {req}.",
        f"It has two registers: {grant}, and a pointer to the client that is searched first.",
        clocking.on_reset(f"sets {grant} to 0 and the pointer to {spec.start}"),
        clocking.each_edge("it arbitrates"),
        f"To arbitrate, it searches {direction} from the pointer, wrapping around, for the first client that asks.",
        f"{grant} becomes 1 in that client's bit alone, and the pointer moves to the client just {side} that one, "
        "wrapping around.",
        f"If no client asks, {grant} becomes 0 and the pointer stays.",
    ]
    if spec.holds:
        lines.append(f"As an exception, if the client that {grant} names still asks, both registers stay as they are.")
    return Module(
        style.pick("arbiter", "rr_arbiter", "bus_share", "scheduler"),
        [*clocking.ports, Port("input", req, spec.clients), Port("output reg", grant, spec.clients)],
        "\n".join(lines),
        render("arbiter.sv.jinja", spec=spec, clocking=clocking, req=req, grant=grant),
    )


FAMILY = Family(4, choose, write, unseen=True)

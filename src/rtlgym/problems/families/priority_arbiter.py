"""An arbiter with a fixed order of priority and a registered one-hot grant."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    order: tuple[int, ...]
    holds: bool
    parks: bool
    """The grant stays where it is while nobody asks."""


def choose(rng: SeededRandom) -> Spec:
    clients = rng.between(3, 6)
    return Spec(Control.choose(rng), rng.sample(range(clients), clients), rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking, clients = Clocking(spec.control, style), len(spec.order)
    req, grant = style.pick(("req", "gnt"), ("irq", "serving"), ("bus_req", "bus_ack"))
    ranking, direction = style.pick(("From the highest priority down", 1), ("From the lowest priority up", -1))
    lines = [
        f"It is an arbiter, and client i asks by setting bit i of {req}.",
        f"{ranking}, the clients are {', '.join(map(str, spec.order[::direction]))}.",
        clocking.on_reset(f"sets {grant} to 0"),
        clocking.each_edge(f"{grant} becomes 1 in just the bit of the asking client of highest priority"),
        f"If no client asks, {grant} {'keeps its value' if spec.parks else 'becomes 0'}.",
        *["As an exception, a client that has the grant keeps it as long as it asks."] * spec.holds,
    ]
    return Module(
        style.pick("prio_arbiter", "bus_control", "granter", "irq_select"),
        [*clocking.ports, Port("input", req, clients), Port("output reg", grant, clients)],
        "\n".join(lines),
        render("priority_arbiter.sv.jinja", spec=spec, clocking=clocking, req=req, grant=grant),
    )


FAMILY = Family(3, choose, write)

"""A two-bit register whose next value is shown only by a waveform that takes every transition."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render
from rtlgym.problems.families._waves import draw

_STATES = range(4)
Successors = tuple[tuple[int, int], ...]


class Spec(NamedTuple):
    control: Control
    start: int
    successors: Successors


def _routes(successors: Successors, start: int) -> dict[int, list[int]]:
    """The shortest inputs that lead to each state in reach, nearest first."""
    routes: dict[int, list[int]] = {start: []}
    for _ in _STATES:
        for state, route in list(routes.items()):
            for bit, successor in enumerate(successors[state]):
                routes.setdefault(successor, [*route, bit])
    return routes


def _tour(spec: Spec) -> tuple[list[int], list[int]]:
    """Inputs that take every transition, and the states that they lead through."""
    bits: list[int] = []
    states, taken = [spec.start], set[tuple[int, int]]()
    while len(taken) < 2 * len(_STATES):
        routes = _routes(spec.successors, states[-1])
        for bit in next(
            [*route, bit] for state, route in routes.items() for bit in (0, 1) if (state, bit) not in taken
        ):
            taken.add((states[-1], bit))
            bits.append(bit)
            states.append(spec.successors[states[-1]][bit])
    return [*bits, 0], states


def choose(rng: SeededRandom) -> Spec:
    while True:
        successors = tuple((rng.pick(*_STATES), rng.pick(*_STATES)) for _ in _STATES)
        if all(len(_routes(successors, state)) == len(_STATES) for state in _STATES):
            return Spec(Control.choose(rng), rng.pick(*_STATES), successors)


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    x, q = style.pick(("x", "q"), ("din", "code"), ("key", "mode"), ("a", "s"))
    bits, states = _tour(spec)
    lines = [
        f"{q} is its only register, and the next value of {q} depends on {q} and {x} alone.",
        f"{clocking.on_reset(f'sets {q} to {spec.start}')} {clocking.each_edge(f'{q} takes its next value')}",
        "This waveform gives the values just before each of a run of such steps, and shows every case:",
        draw(style, {x: bits, q: states}),
    ]
    return Module(
        style.pick("traced", "captured", "unknown_seq", "logged"),
        [*clocking.ports, Port("input", x), Port("output reg", q, 2)],
        "\n".join(lines),
        render("clocked_waveform.sv.jinja", spec=spec, clocking=clocking, x=x, q=q),
    )


FAMILY = Family(4, choose, write)

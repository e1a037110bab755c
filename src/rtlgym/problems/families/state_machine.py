"""A random Moore or Mealy machine with one input and one output."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

Pairs = tuple[tuple[int, int], ...]
"""By state, then by the input's value."""


class Spec(NamedTuple):
    """The machine is minimal and its states are numbered as a search from reset finds them, so it has one spec."""

    control: Control
    successors: Pairs
    outputs: Pairs


def _reached(successors: Pairs, start: int) -> list[int]:
    order = [start]
    for state in order:
        order.extend(successor for successor in dict.fromkeys(successors[state]) if successor not in order)
    return order


def _is_minimal(successors: Pairs, outputs: Pairs) -> bool:
    classes = [outputs.index(pair) for pair in outputs]
    for _ in successors:
        marks = [(classes[state], classes[low], classes[high]) for state, (low, high) in enumerate(successors)]
        classes = [marks.index(mark) for mark in marks]
    return len(set(classes)) == len(successors)


def choose(rng: SeededRandom) -> Spec:
    control, states, mealy = Control.choose(rng), range(rng.between(3, 6)), rng.flip()
    while True:
        successors = tuple((rng.pick(*states), rng.pick(*states)) for _ in states)
        # With no trap to fall into, random inputs keep visiting every state.
        if any(len(_reached(successors, state)) < len(states) for state in states):
            continue
        outputs = tuple(rng.pick((0, 0), (1, 1), *([(0, 1), (1, 0)] if mealy else [])) for _ in states)
        if _is_minimal(successors, outputs):
            break
    order = _reached(successors, 0)
    renumbered = tuple((order.index(successors[state][0]), order.index(successors[state][1])) for state in order)
    return Spec(control, renumbered, tuple(outputs[state] for state in order))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    x, y = style.pick(("x", "y"), ("din", "dout"), ("go", "active"), ("sense", "alarm"))
    pool = style.pick("A B C D E F", "S0 S1 S2 S3 S4 S5", "IDLE LOAD RUN WAIT SEND DONE").split()
    names = style.shuffled(pool[: len(spec.successors)])
    states = sorted(range(len(names)), key=lambda state: pool.index(names[state]))
    mealy = any(low != high for low, high in spec.outputs)
    if mealy:
        kind = f"It is a Mealy machine: {y} depends on the present state and on {x}, with no delay."
        row = style.pick(
            "{state}: if {x} is 0, {y} is {y0} and the next state is {next0}; "
            "if {x} is 1, {y} is {y1} and the next state is {next1}",
            "{state}: {x}=0 gives {y}={y0} and leads to {next0}, {x}=1 gives {y}={y1} and leads to {next1}",
        )
    else:
        kind = f"It is a Moore machine: {y} depends on the present state alone."
        row = style.pick(
            "{state}: {y} is {y0}; the next state is {next0} if {x} is 0 and {next1} if {x} is 1",
            "{state} ({y}={y0}): {x}=0 leads to {next0}, {x}=1 leads to {next1}",
        )
    rows = []
    for state in states:
        (low, high), (y0, y1) = spec.successors[state], spec.outputs[state]
        rows.append({"state": names[state], "next0": names[low], "next1": names[high], "y0": y0, "y1": y1})
    timing = f"{clocking.on_reset(f'sets the state to {names[0]}')} {clocking.each_edge('it takes its next state')}"
    return Module(
        style.pick("fsm", "controller", "sequencer", "machine"),
        [*clocking.ports, Port("input", x), Port("output reg", y)],
        "\n".join([f"{kind} {timing}", *(row.format(x=x, y=y, **cells) for cells in rows)]),
        render("state_machine.sv.jinja", clocking=clocking, rows=rows, start=names[0], x=x, y=y),
    )


FAMILY = Family(4, choose, write)

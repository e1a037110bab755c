"""A last-in, first-out store."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_BOTH = {
    "replace": "the new entry replaces the top one, and an empty stack just takes the push",
    "push": "it acts as if only the push were requested",
    "pop": "it acts as if only the pop were requested",
}


class Spec(NamedTuple):
    control: Control
    width: int
    depth: int
    both: str
    counts: bool
    """A fill level takes the place of the two flags."""


def choose(rng: SeededRandom) -> Spec:
    control = Control.choose(rng, may_enable=False)
    return Spec(control, rng.between(2, 16), rng.between(2, 8), rng.pick(*_BOTH), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking, level = Clocking(spec.control, style), style.pick("depth", "height", "used")
    push, pop, din, top = style.pick(("push", "pop", "din", "top"), ("call", "ret", "link", "target"))
    ports = [Port("input", push), Port("input", pop), Port("input", din, spec.width), Port("output", top, spec.width)]
    flags = [Port("output", "empty"), Port("output", "full")]
    ports += [Port("output reg", level, spec.depth.bit_length())] if spec.counts else flags
    lines = [
        f"It is a {style.pick('stack', 'LIFO stack')} of up to {spec.depth} entries.",
        clocking.on_reset("empties it"),
        clocking.each_edge(f"a 1 on {push} requests a push of {din}, and a 1 on {pop} requests a pop"),
        "Alone, a push is ignored while it is full, and a pop is ignored while it is empty.",
        f"When both are requested, {_BOTH[spec.both]}.",
        f"{top} always shows the top entry, or 0 while there is none.",
        f"{level} is the number of entries." if spec.counts else "empty and full are 1 exactly while it is so.",
    ]
    return Module(
        style.pick("stack", "lifo", "return_stack", "pile"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("stack.sv.jinja", spec=spec, clocking=clocking, push=push, pop=pop, din=din, top=top, level=level),
    )


FAMILY = Family(4, choose, write, unseen=True)

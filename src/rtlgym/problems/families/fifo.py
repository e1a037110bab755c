"""A first-in, first-out queue on one clock."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    width: int
    depth: int
    registered: bool
    """Read data comes after the read, instead of showing the oldest entry ahead of it."""
    swaps: bool
    """A full queue takes a write in the cycle of a read."""
    counts: bool


def choose(rng: SeededRandom) -> Spec:
    control = Control.choose(rng, may_enable=False)
    return Spec(control, rng.between(2, 16), rng.between(2, 8), rng.flip(), rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    push, pop = style.pick(("push", "pop"), ("wr_en", "rd_en"), ("put", "take"))
    din, dout = style.pick(("din", "dout"), ("wr_data", "rd_data"), ("data_in", "data_out"))
    level = style.pick("level", "count", "used")
    ports = [*clocking.ports, Port("input", push), Port("input", pop), Port("input", din, spec.width)]
    ports += [Port("output reg" if spec.registered else "output", dout, spec.width)]
    ports += [Port("output", "empty"), Port("output", "full")]
    lines = [
        f"It is a {style.pick('FIFO', 'first-in, first-out')} queue that holds up to {spec.depth} entries.",
        clocking.on_reset(f"empties the queue and sets {dout} to 0" if spec.registered else "empties the queue"),
        clocking.each_edge("a read, a write or both may happen, as decided by the state before that edge"),
        f"A read happens if {pop} is 1 and it is not empty, and removes the oldest entry.",
        f"A write happens if {push} is 1 and it is not full, and adds {din}.",
        "While it is full, a write also happens if requested at the same edge as a read."
        if spec.swaps
        else "While it is full, a write is ignored even at the same edge as a read.",
        f"{dout} is a register that takes the entry that a read removes, and otherwise holds its value."
        if spec.registered
        else f"{dout} always shows the oldest entry, or 0 while there is none.",
        "empty and full are 1 exactly while it is empty and full.",
    ]
    if spec.counts:
        ports.append(Port("output reg", level, spec.depth.bit_length()))
        lines.append(f"{level} is the number of entries that it holds.")
    return Module(
        style.pick("fifo", "queue_buf", "sync_fifo", "elastic"),
        ports,
        "\n".join(lines),
        render("fifo.sv.jinja", spec=spec, clocking=clocking, push=push, pop=pop, din=din, dout=dout, level=level),
    )


FAMILY = Family(5, choose, write)

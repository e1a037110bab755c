"""A register stage between two valid/ready handshakes."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_READY = {
    "half": "It holds up to one word, and {ready} is 1 exactly while it holds none.",
    "through": "It holds up to one word, and {ready} is 1 exactly while it holds none or {taken} is 1, with no delay.",
    "skid": "It holds up to two words, and {ready} is 1 exactly while it holds fewer than two.",
}


class Spec(NamedTuple):
    control: Control
    width: int
    kind: str
    addend: int
    drops_zero: bool


def choose(rng: SeededRandom) -> Spec:
    control, width = Control.choose(rng, may_enable=False), rng.between(2, 16)
    # Random words of more than a few bits would seldom be zero.
    return Spec(control, width, rng.pick(*_READY), rng.reset_value(width), width <= 6 and rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    sides = style.pick(("in", "out"), ("s", "m"), ("up", "down"))
    offered, ready, din, valid, taken, dout = (
        f"{side}_{role}" for side in sides for role in ("valid", "ready", "data")
    )
    stored = f"{din} plus {spec.addend}, wrapping around" if spec.addend else din
    lines = [
        f"It is a stage of a valid/ready stream. {_READY[spec.kind].format(ready=ready, taken=taken)}",
        clocking.on_reset("empties it"),
        clocking.each_edge("a word may leave, a word may enter, or both"),
        f"The oldest word leaves if {valid} and {taken} are both 1.",
        f"A word enters if {offered} and {ready} are both 1, and is stored as {stored}.",
        *[f"As an exception, nothing is stored when {din} is 0."] * spec.drops_zero,
        f"{valid} is 1 exactly while it holds a word. {dout} shows the oldest word, or 0 while there is none.",
    ]
    ports = [Port("input", offered), Port("output", ready), Port("input", din, spec.width)]
    ports += [Port("output reg", valid), Port("input", taken), Port("output", dout, spec.width)]
    names = {"offered": offered, "ready": ready, "din": din, "valid": valid, "taken": taken, "dout": dout}
    return Module(
        style.pick("stream_stage", "reg_slice", "relay", "link_buffer"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("stream_stage.sv.jinja", spec=spec, clocking=clocking, **names),
    )


FAMILY = Family(4, choose, write)

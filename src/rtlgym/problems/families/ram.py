"""A small memory with one write port and one read port."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    address_bits: int
    lane: int
    lanes: int
    shares_address: bool
    read: str
    """`direct` has no register. `old` and `new` say what the register takes from a word that is being written."""


def choose(rng: SeededRandom) -> Spec:
    control, read = Control.choose(rng, may_enable=False), rng.pick("direct", "old", "new")
    return Spec(control, rng.between(2, 4), rng.between(2, 12), rng.between(1, 2), rng.flip(), read)


def write(spec: Spec, style: Style) -> Module:
    clocking, width, direct = Clocking(spec.control, style), spec.lane * spec.lanes, spec.read == "direct"
    we, din, dout = style.pick(("we", "wdata", "rdata"), ("write", "din", "dout"), ("wr", "d", "q"))
    shared, *separate = style.pick(("addr", "waddr", "raddr"), ("index", "wr_index", "rd_index"))
    addresses = [shared] if spec.shares_address else separate
    to, source = addresses[0], addresses[-1]
    storing = (
        f"the word at {to} takes {din} when {we} is 1"
        if spec.lanes == 1
        else f"the lower half of the word at {to} takes that of {din} when {we}[0] is 1, "
        f"and the upper half likewise when {we}[1] is 1"
    )
    moment = style.pick(
        {"old": "as it was before that edge's write", "new": "as it is after that edge's write"},
        {"old": "without any change that the same edge makes", "new": "with any change that the same edge makes"},
    )
    lines = [
        f"It is a {style.pick('memory', 'RAM', 'register file')} of {2**spec.address_bits} words.",
        clocking.on_reset("sets every word to 0" if direct else f"sets every word and {dout} to 0"),
        clocking.each_edge(storing),
        f"With no delay, {dout} shows the word at {source}."
        if direct
        else f"{dout} is a register that at every such edge takes the word at {source}, {moment[spec.read]}.",
    ]
    ports = [Port("input", we, spec.lanes), *(Port("input", name, spec.address_bits) for name in addresses)]
    ports += [Port("input", din, width), Port("output" if direct else "output reg", dout, width)]
    return Module(
        style.pick("ram", "scratchpad", "word_store", "reg_bank"),
        [*clocking.ports, *ports],
        "\n".join(lines),
        render("ram.sv.jinja", spec=spec, clocking=clocking, we=we, din=din, dout=dout, to=to, source=source),
    )


FAMILY = Family(4, choose, write)
